"""The frame that is on the screen, and the order in which its layers are painted."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.labelset import Instance, Status
from aamcore.shapes import Origin, Scheme, Shape
from aamcore.support.arrays import Floats, Indices, Points
from aamcore.support.errors import AamError
from annotator import theme
from annotator.canvas import decorations, overlay
from annotator.canvas.display import DisplayOptions, Layer
from annotator.canvas.doubts import paint_doubts
from annotator.canvas.markers import INK, WHITE, pen, point_colour
from annotator.canvas.measurements import paint_measurements
from annotator.canvas.readout import Spacing
from annotator.canvas.screen_image import ScreenImage
from annotator.canvas.texts import paint_texts
from annotator.canvas.viewport import Viewport
from annotator.document import Document
from annotator.qt import Qt, QtCore, QtGui
from annotator.tools.doubtful_points import is_on_its_object

GHOST_COLOURS = {-1: "#ff8a65", 1: "#d59bff"}
"""Of the frame before, and of the frame after."""

_LOST_COLOUR = "#ff6f6f"
_LOUPE_RADIUS = 76
_LOUPE_POWER = 3.0
_LOUPE_ZOOMS = 2.0, 24.0
_EDGE = 12.0


class CanvasScene:
    """The image and shapes that the canvas paints.

    While the next image loads, it keeps the last one with its own shape, so that the two always belong together.
    """

    def __init__(self, document: Document, viewport: Viewport, display: DisplayOptions) -> None:
        self._document, self._viewport, self._display = document, viewport, display
        self.picture: ScreenImage | None = None
        self.shown: Instance | None = None
        self.others: list[tuple[Instance, str, str]] = []
        """The frame's other instances, each with its track's name and colour."""
        self._track: tuple[str, str] | None = None
        """The selected track's name and colour, where there are several."""
        self._index = -1
        self._taken_from: object = None
        self._host: Path | None = None
        self.spacing: Spacing = None
        self._followed: tuple[int, float] | None = None
        """The frame on whose shape the view last centred, and that shape's size."""
        self._keep_whole = False
        """The last frame's shape was wholly in view, and this frame's has yet to be brought there."""
        self._mesh: tuple[Scheme, Indices] | None = None

    @property
    def current(self) -> bool:
        """It shows the document's frame, and so may be edited."""
        return self.picture is not None and self._document.image is not None

    @property
    def shape_in_view(self) -> bool:
        """False where the view, kept from another frame, holds none of this shape's points."""
        shape = self.shown.shape if self.shown else None
        return shape is None or not shape.present.any() or bool(self._viewport.shows(shape.points).any())

    def refresh(self) -> None:
        document, image = self._document, self._document.image
        if image is None:
            if document.labels.problem(document.index):
                self.picture, self.shown, self.others = None, None, []
            return
        if self.picture is None or image is not self.picture.image or self._index != document.index:
            if self.shown and not self._keep_whole:
                self._keep_whole = not self._viewport.fitted and self._is_whole(self.shown.shape)
            host = document.frames.host(document.index)
            picture = ScreenImage(image)
            if self.picture and host == self._host:
                picture.full_range = self._shared_range(self.picture, picture)
            self.picture, self._index, self._host = picture, document.index, host
            self._viewport.set_image_size(*self.picture.size)
        if self._taken_from != (document.snapshot, document.key):
            self._take_frame()
        self.shown = document.shown
        self._follow()
        if self._keep_whole and self.shown:
            self._keep_whole = False
            if is_on_its_object(self.shown):
                self._bring_into_view(self.shown.shape)

    def reveal_next_shape(self) -> None:
        self._keep_whole, self._followed = True, self._followed and (-1, self._followed[1])

    def seen(self) -> list[Instance]:
        """The instances that have a point in view, or none at all."""
        instances = [*([self.shown] if self.shown else []), *(instance for instance, _, _ in self.others)]
        return [
            each for each in instances if not each.shape.present.any() or self._viewport.shows(each.shape.points).any()
        ]

    def strays(self) -> tuple[Indices, Points]:
        """The points that are off the image and out of view, and where on the widget's edge they are pointed to."""
        if self.shown is None or self.picture is None:
            return np.empty(0, np.intp), np.empty((0, 2))
        points, viewport = self.shown.shape.points, self._viewport
        off_image = ((points < -0.5) | (points > np.subtract(self.picture.size, 0.5))).any(axis=1)
        indices = np.flatnonzero(off_image & ~viewport.shows(points))
        return indices, np.clip(viewport.view(points[indices]), _EDGE, viewport.size - _EDGE)

    def paint(self, painter: QtGui.QPainter, area: QtCore.QRectF, preview: Shape | None) -> None:
        """`preview` stands in for the shown shape while a path is being added to it."""
        painter.fillRect(area, QtGui.QColor(theme.colours().stage))
        if self.picture:
            self.picture.paint(painter, self._viewport.view, area, self._display.tone)
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        if self.picture and not self._display.overlay_hidden:
            self._paint_ghosts(painter)
            for instance, _, colour in self.others:
                overlay.paint_shape(
                    painter,
                    instance.shape,
                    self._viewport.view,
                    colour=colour,
                    lines=Layer.LINES in self._display.layers,
                )
                if Layer.UNCERTAINTY in self._display.layers:
                    paint_doubts(painter, instance, self._viewport.view)
            if preview:
                overlay.paint_shape(painter, preview, self._viewport.view)
            elif self.shown:
                self._paint_shown(painter, self.shown)
            if self.shown and Layer.MEASUREMENTS in self._display.layers:
                paint_measurements(painter, self._document.snapshot, self._index, self.shown.shape, self._viewport.view)
            self._paint_track_names(painter)

    def paint_loupe(self, painter: QtGui.QPainter, focus: Floats, area: QtCore.QRectF) -> None:
        """Beside the point, and never over it. Its own mark is left out, since that would hide what it lies on."""
        viewport, radius = self._viewport, _LOUPE_RADIUS
        if not (self.picture and self.shown) or viewport.zoom > _LOUPE_ZOOMS[1] / 2:
            return
        place, away = viewport.view(focus), radius + 26
        centre = np.round(place + np.where(place < away + radius + 4, away, -away))
        centre = np.clip(centre, radius, np.maximum(viewport.size - radius, radius))
        zoom = float(np.clip(viewport.zoom * _LOUPE_POWER, *_LOUPE_ZOOMS))
        view = Similarity(zoom, complex(*centre) - zoom * complex(*focus))
        bounds = QtCore.QRectF(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius)
        painter.save()
        painter.setClipRegion(QtGui.QRegion(bounds.toRect(), QtGui.QRegion.RegionType.Ellipse))
        painter.fillRect(bounds, QtGui.QColor(theme.colours().stage))
        self.picture.paint(painter, view, bounds & area, self._display.tone, keep=False)
        for arm in np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]):
            overlay.stroke(painter, centre + arm * np.array([[4], [16]]), WHITE, shadow=True)
        painter.restore()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for ring in pen(INK, 4), pen(WHITE, 1.5):
            painter.setPen(ring)
            painter.drawEllipse(bounds)

    def _take_frame(self) -> None:
        document, tracks = self._document, self._document.snapshot.tracks
        self._taken_from, self.spacing = (document.snapshot, document.key), None
        with suppress(AamError):
            self.spacing = document.snapshot.scale(
                document.index, document.shown.shape.points if document.shown else None
            )
        looks = {track.key: (track.title, theme.track_colour(tracks, track.key)) for track in tracks}
        self._track = looks[document.key.track] if len(tracks) > 1 else None
        self.others = [(each, *looks[each.track]) for each in document.instances if each.track != document.key.track]

    def _paint_track_names(self, painter: QtGui.QPainter) -> None:
        chosen = [(self.shown, *self._track)] if self.shown and self._track else []
        for instance, name, colour in *self.others, *chosen:
            if instance.shape.present.any():
                places = self._viewport.view(instance.shape.points)
                above = np.array([np.nanmean(places[:, 0]), np.nanmin(places[:, 1])])
                text = f"{name} (lost)" if instance.status is Status.LOST else name
                decorations.paint_name(painter, text, above, colour, filled=instance is self.shown)

    def _shared_range(self, last: ScreenImage, new: ScreenImage) -> tuple[float, float]:
        """The frames of a video or stack share a range, or they would flicker.

        It widens with what is seen, since a first slice is often dark, until the user sets a window on it.
        """
        tone, (low, high) = self._display.tone, last.full_range
        if tone.limits((0, 1)) != (0, 1):
            return low, high
        return min(low, new.full_range[0]), max(high, new.full_range[1])

    def _paint_ghosts(self, painter: QtGui.QPainter) -> None:
        view = self._viewport.view
        for step, colour in GHOST_COLOURS.items() if Layer.GHOSTS in self._display.layers else ():
            near = self._index + step
            if 0 <= near < len(self._document.frames) and (
                neighbour := self._document.shown_at(self._document.labels.key(near))
            ):
                overlay.paint_ghost(painter, neighbour.shape, view, colour)
        if self.shown and self.shown.draft and self.shown.label:
            overlay.paint_ghost(painter, self.shown.label, view, WHITE)

    def _paint_shown(self, painter: QtGui.QPainter, shown: Instance) -> None:
        layers, view, shape = self._display.layers, self._viewport.view, shown.shape
        scheme, places = shape.scheme, view(shape.points)
        selection = self._document.selection if self.current else ()
        if Layer.MESH in layers:
            overlay.paint_mesh(painter, places, self._edges(shape))
        if Layer.UNCERTAINTY in layers:
            paint_doubts(painter, shown, view, selection)
        colour = _LOST_COLOUR if shape.origin is Origin.LOST else ""
        lines = Layer.LINES in layers
        overlay.paint_shape(
            painter,
            shape,
            view,
            pins=shown.pins,
            selection=selection,
            colour=colour,
            line_colour=self._track[1] if self._track else "",
            lines=lines,
        )
        if lines and len(selection) > 2 and scheme.path_of[min(selection)] == scheme.path_of[max(selection)]:
            overlay.paint_direction(painter, shape, int(scheme.path_of[selection[0]]), view)
        numbers, names = Layer.NUMBERS in layers, Layer.NAMES in layers
        if numbers or names:
            texts = [
                f"{scheme.number(index) if numbers else ''} {each.name * names}".strip()
                for index, each in enumerate(scheme.landmarks)
            ]
            others = np.vstack([np.empty((0, 2)), *(instance.shape.points for instance, _, _ in self.others)])
            paint_texts(painter, places, texts, view(others))
        for index, edge in zip(*self.strays(), strict=True):
            overlay.paint_arrowhead(
                painter, complex(*edge), complex(*places[index] - edge), point_colour(scheme, index)
            )

    def _edges(self, shape: Shape) -> Indices:
        """Found once for a scheme, as the model's are, so that a fold in one frame shows as crossing lines."""
        from aamcore.model import mesh_of

        if self._mesh is None or self._mesh[0] != shape.scheme:
            if not shape.present.all() or shape.scheme.size < 3:
                return np.empty((0, 2), np.intp)
            self._mesh = shape.scheme, mesh_of(shape.points, shape.scheme).edges
        return self._mesh[1]

    def _is_whole(self, shape: Shape) -> bool:
        return bool(self._viewport.shows(shape.points[shape.present]).all())

    def _bring_into_view(self, shape: Shape) -> None:
        """Someone who is judging whole shapes would otherwise accept a part of this one unseen."""
        viewport, zoom = self._viewport, self._viewport.zoom
        if not (viewport.fitted or self._is_whole(shape)):
            viewport.frame(shape.points)
            viewport.look_at(viewport.centre, zoom)
            if not self._is_whole(shape):
                viewport.frame(shape.points)

    def _follow(self) -> None:
        """Centre on each frame's shape once, so that the view holds still while it is edited."""
        if not self._display.locked:
            self._followed = None
        elif (
            self.shown and self.shown.shape.present.any() and not (self._followed and self._followed[0] == self._index)
        ):
            points, viewport = self.shown.shape.points, self._viewport
            size, zoom = diagonal(points), viewport.zoom
            if self._followed is None and viewport.fitted:
                viewport.frame(points)
                zoom = viewport.zoom
            elif self._followed and self._followed[1] and size and not self._document.frames.is_sequence:
                zoom *= self._followed[1] / size
            viewport.look_at(np.nanmean(points, axis=0), zoom)
            self._followed = self._index, size
