"""The questions that the File and Help menus ask."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Callable
from pathlib import Path

import aamcore.media
from annotator import desktop, theme
from annotator.qt import Qt, QtWidgets
from annotator.shell.start import RECENT


def choose_folder(
    parent: QtWidgets.QWidget, then: Callable[[Path], object], title: str = "Open a folder of images"
) -> None:
    _chooser(parent, title, QtWidgets.QFileDialog.FileMode.Directory, then).open()


def choose_video(parent: QtWidgets.QWidget, then: Callable[[Path], object]) -> None:
    chooser = _chooser(parent, "Open a video or an image stack", QtWidgets.QFileDialog.FileMode.ExistingFile, then)
    patterns = " ".join(f"*{suffix}" for suffix in sorted(aamcore.media.VIDEO_SUFFIXES | aamcore.media.IMAGE_SUFFIXES))
    chooser.setNameFilters([f"Videos, stacks and images ({patterns})", "All files (*)"])
    chooser.setOption(QtWidgets.QFileDialog.Option.HideNameFilterDetails)
    chooser.open()


def about(parent: QtWidgets.QWidget) -> None:
    text = (
        f"{desktop.APP_NAME} {importlib.metadata.version(desktop.APP_ID)}\n\n"
        "Label landmarks by hand, with an Active Appearance Model that learns from each label.\n\n"
        "Its own code is under the MIT licence. This window uses PyQt5, which is under the GPL, version 3."
    )
    box = theme.message_box(parent, f"About {desktop.APP_NAME}", text)
    box.setIconPixmap(parent.windowIcon().pixmap(64, 64))
    box.open()


def _chooser(
    parent: QtWidgets.QWidget, title: str, mode: QtWidgets.QFileDialog.FileMode, then: Callable[[Path], object]
) -> QtWidgets.QFileDialog:
    start = next((Path(path).parent for path in RECENT.get()), Path.home())
    chooser = QtWidgets.QFileDialog(parent, title, str(start))
    chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    chooser.setFileMode(mode)
    chooser.accepted.connect(theme.slot(lambda: then(Path(chooser.selectedFiles()[0]))))
    return chooser
