"""The workbench's icon, and its entry in a Linux desktop's list of applications."""

import re
import sys
from pathlib import Path

import platformdirs

from aamcore.support.atomic import write_bytes

APP_NAME = "AAM Workbench"
APP_ID = "aam-workbench"
RESOURCES = Path(__file__).parent / "resources"
ICON = RESOURCES / "icon.svg"

_ENTRY = """\
[Desktop Entry]
Type=Application
Name={name}
GenericName=Landmark annotator
Comment=Label landmarks with a model that learns from each label
Exec="{python}" -m annotator %f
Icon={id}
Categories=Graphics;2DGraphics;
Keywords=landmark;annotation;shape;morphometrics;
StartupWMClass={name}
"""


def install_entry() -> Path:
    """For this user alone, and for the Python that is running."""
    data = platformdirs.user_data_path()
    # Escaped once as an argument, and once more as a value, as the Desktop Entry Specification asks.
    python = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    entry = data / "applications" / f"{APP_ID}.desktop"
    for path, content in (
        (data / "icons" / "hicolor" / "scalable" / "apps" / f"{APP_ID}.svg", ICON.read_bytes()),
        (entry, _ENTRY.format(name=APP_NAME, id=APP_ID, python=python).encode()),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, content)
    return entry
