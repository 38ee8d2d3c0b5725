"""The questions that the File and Help menus ask."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Callable
from pathlib import Path

import aamcore.media
from annotator import desktop, theme
from annotator.qt import QtWidgets
from annotator.shell.start import RECENT
from annotator.theme.files import ask_for_folder, ask_to_open


def choose_folder(
    parent: QtWidgets.QWidget, then: Callable[[Path], object], title: str = "Open a folder of images or videos"
) -> None:
    ask_for_folder(parent, title, then, _beside_the_last_set())


def choose_video(parent: QtWidgets.QWidget, then: Callable[[Path], object]) -> None:
    suffixes, start = sorted(aamcore.media.VIDEO_SUFFIXES | aamcore.media.IMAGE_SUFFIXES), _beside_the_last_set()
    ask_to_open(parent, "Open a video or an image stack", "Videos, stacks and images", suffixes, then, start)


def about(parent: QtWidgets.QWidget) -> None:
    text = (
        f"{desktop.APP_NAME} {importlib.metadata.version(desktop.APP_ID)}\n\n"
        "Label landmarks by hand, with an Active Appearance Model that learns from each label.\n\n"
        "Its own code is under the MIT licence. This window uses PyQt5, which is under the GPL, version 3."
    )
    box = theme.message_box(parent, f"About {desktop.APP_NAME}", text)
    box.setIconPixmap(parent.windowIcon().pixmap(64, 64))
    box.open()


def _beside_the_last_set() -> Path:
    return next((Path(path).parent for path in RECENT.get()), Path.home())
