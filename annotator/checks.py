"""What Qt needs of the system, checked first because Qt aborts without naming it.

Standard library only: run.py uses this before anything is installed.
"""

import ctypes
import os
import sys
from pathlib import Path

OFFSCREEN_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1 fonts-dejavu-core",
    "libXext.so.6": "libxext6",
}
"""The Debian packages that bring each library."""

WINDOW_LIBRARIES = OFFSCREEN_LIBRARIES | {
    "libdbus-1.so.3": "libdbus-1-3",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xinerama.so.0": "libxcb-xinerama0",
}


def missing_packages(libraries: dict[str, str]) -> list[str]:
    if sys.platform != "linux":
        return []
    return [name for library, names in libraries.items() if not _load(library) for name in names.split()]


def apt_advice(packages: list[str]) -> str:
    return (
        "Some system packages are missing. On Debian or Ubuntu, this installs them:\n\n"
        f"    sudo apt-get update && sudo apt-get install -y {' '.join(packages)}\n"
    )


def has_display() -> bool:
    if sys.platform != "linux" or os.environ.get("WAYLAND_DISPLAY"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    xcb = _load("libxcb.so.1")
    if xcb is None:
        return True
    # The connection stays open, since an X server that loses its only client resets and turns the next one away.
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def obstacle() -> str | None:
    """Why a window cannot open here, with the cure."""
    platform = os.environ.get("QT_QPA_PLATFORM") or "xcb"
    if platform == "xcb" and not has_display():
        return "There is no display to open a window on. Run this on a desktop or through `ssh -X`, or use `aamc`."
    if packages := missing_packages(WINDOW_LIBRARIES if platform == "xcb" else OFFSCREEN_LIBRARIES):
        return apt_advice(packages)
    return None


def mend_environment() -> None:
    # The OpenCV wheel that is not headless points Qt at its own plugins, which PyQt5 cannot load.
    for name in "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR":
        if "cv2" in Path(os.environ.get(name, "")).parts:
            del os.environ[name]
    if os.environ.get("WAYLAND_DISPLAY") and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "wayland")


def _load(library: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(library)
    except OSError:
        return None
