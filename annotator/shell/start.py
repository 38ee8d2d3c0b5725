"""The Start view: open or drop a set, go back to a recent one, or try a sample."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import aamcore.media
import sample_sets
from aamcore.support.progress import Progress
from annotator import desktop, theme
from annotator.jobs import JobRunner, small_picture
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.settings import Setting
from annotator.shell.keymap import Keymap

RECENT: Setting[list[str]] = Setting("recent", [])
MOST_RECENT = 5
PREVIEW = QtCore.QSize(46, 46)


def add_recent(path: Path) -> None:
    RECENT.set([str(path), *(other for other in RECENT.get() if other != str(path))][:MOST_RECENT])


class Tile(QtWidgets.QPushButton):
    """A button with a picture, a title and a line about it."""

    def __init__(self, picture: QtWidgets.QWidget, title: str, detail: QtWidgets.QLabel) -> None:
        super().__init__()
        self.setProperty("role", "tile")
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        heading = theme.ElidedLabel(title)
        heading.setFont(theme.scaled_font(self.font(), 1, bold=True))
        self._layout = theme.row(picture, theme.column(None, heading, detail, None, gap=1), gap=12, margin=7)
        self._layout.setStretch(1, 1)
        self._layout.addStrut(PREVIEW.height())
        self.setLayout(self._layout)

    def sizeHint(self) -> QtCore.QSize:
        return self._layout.sizeHint()


class StartView(QtWidgets.QScrollArea):
    path_chosen = Signal(object)
    sample_chosen = Signal(str)

    def __init__(self, keymap: Keymap, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.recent_tiles: list[Tile] = []
        self.sample_tiles: dict[str, Tile] = {}
        self._previews: dict[str, QtWidgets.QLabel] = {}
        self._recent = theme.column(gap=6)
        self._nothing_recent = theme.Label("The sets that you open will be listed here.", "muted")

        recent = theme.column(theme.SectionHeader("Recent"), self._recent, self._nothing_recent, None, gap=6)
        tiles = map(self._sample_tile, sample_sets.SETS)
        samples = theme.column(theme.SectionHeader("Sample sets"), *tiles, None, gap=6)
        lists = theme.row(recent, samples, gap=24)
        lists.setStretch(0, 2)
        lists.setStretch(1, 3)
        page = QtWidgets.QWidget()
        page.setMaximumWidth(940)
        page.setLayout(theme.column(self._heading(), self._drop_zone(keymap), lists, gap=20))
        across = theme.row(None, page, None)
        across.setStretchFactor(page, 100)
        backdrop = QtWidgets.QWidget()
        backdrop.setLayout(theme.column(None, across, None, margin=theme.MARGIN))
        self.setWidget(backdrop)
        self.setWidgetResizable(True)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        self._list_recent()
        if self._previews:
            work = partial(_first_pictures, list(self._previews), PREVIEW * self.devicePixelRatioF())
            self._jobs.stream("Sample sets", work, self._show_previews, key="previews", quiet=True)

    def _heading(self) -> QtWidgets.QLayout:
        logo, name = theme.Label(), theme.Label(desktop.APP_NAME)
        logo.setPixmap(QtGui.QIcon(str(desktop.ICON)).pixmap(56, 56))
        name.setFont(theme.scaled_font(self.font(), 2, bold=True))
        promise = theme.Label("Label a few images. The model learns from each, and proposes the rest.", "muted")
        return theme.row(logo, theme.column(None, name, promise, None, gap=2), None, gap=14)

    def _drop_zone(self, keymap: Keymap) -> QtWidgets.QWidget:
        folder = theme.button("Open a folder…", keymap["open_folder"].trigger, "folder-open-outline", primary=True)
        video = theme.button("Open a video…", keymap["open_video"].trigger, "filmstrip")
        lines = (
            theme.Label("Drop a folder of images or a video here", "title"),
            theme.Label(
                "There is nothing to import or save: labels are written beside your files as you work.", "muted"
            ),
        )
        zone = QtWidgets.QFrame()
        zone.setProperty("role", "drop")
        rows = (theme.row(None, line, None) for line in lines)
        zone.setLayout(
            theme.column(theme.column(*rows, gap=4), theme.row(None, folder, video, None), gap=14, margin=22)
        )
        return zone

    def _sample_tile(self, sample: sample_sets.SampleSet) -> Tile:
        preview = self._previews[sample.name] = theme.Label()
        preview.setFixedSize(PREVIEW)
        preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        tile = self.sample_tiles[sample.name] = Tile(
            preview, sample.title, theme.ElidedLabel(sample.description, "muted")
        )
        tile.clicked.connect(partial(self.sample_chosen.emit, sample.name))
        return tile

    def _show_previews(self, pictures: list[tuple[str, QtGui.QImage]]) -> None:
        for name, picture in pictures:
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            self._previews.pop(name).setPixmap(QtGui.QPixmap.fromImage(picture))

    def _list_recent(self) -> None:
        for tile in self.recent_tiles:
            tile.hide()
            tile.deleteLater()
        self.recent_tiles = [self._recent_tile(Path(path)) for path in RECENT.get()]
        self._nothing_recent.setVisible(not self.recent_tiles)

    def _recent_tile(self, path: Path) -> Tile:
        # Judged by its name alone: a look at a drive that has gone away can take a minute.
        icon = "filmstrip" if path.suffix.lower() in aamcore.media.VIDEO_SUFFIXES else "folder-outline"
        place = theme.ElidedLabel(str(path.parent), "muted", Qt.TextElideMode.ElideMiddle)
        tile = Tile(theme.IconLabel(icon, 24), path.name, place)
        tile.clicked.connect(partial(self.path_chosen.emit, path))
        self._recent.addWidget(tile)
        return tile


def _first_pictures(names: list[str], size: QtCore.QSize, progress: Progress) -> Iterator[tuple[str, QtGui.QImage]]:
    for name in names:
        with aamcore.media.open_frames(sample_sets.folder(name)) as frames:
            height, width = frames[0].shape[:2]
            margin = max(0, width - height) // 2
            yield name, small_picture(frames[0][:, margin : width - margin], size)
