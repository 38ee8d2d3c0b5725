"""The tools that add points: along a path, or one at a time."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from aamcore.labelset import Key
from aamcore.shapes import LandmarkPath, SchemeChange, Shape, editing
from aamcore.support.arrays import Floats
from annotator.document import Document
from annotator.tools.drags import PointDrag
from annotator.tools.pointer import POINT_REACH, Drag, Pointer, Tool, line_at, point_at
from annotator.tools.scheme_commands import SchemeCommands


@dataclass
class _Stroke:
    """The path that is being drawn or extended."""

    key: Key
    base: Shape
    """The shape without the waiting points."""
    path: int
    """One past the last path, while a new one has only waiting points."""
    backwards: bool = False
    waiting: list[Floats] = field(default_factory=list)
    """Points that are held back so that the other labels change once, and after one question."""
    others: int = 0
    """How many such labels there are."""

    def change(self, *, close: bool = False) -> SchemeChange:
        paths = self.base.scheme.paths
        if self.path == len(paths):
            smooth = any(path.smooth for path in paths[-1:])
            return editing.add_path(self.base, self.waiting, LandmarkPath(1, closed=close, smooth=smooth))
        place, points = (0, self.waiting[::-1]) if self.backwards else (paths[self.path].size, self.waiting)
        return editing.insert_points(self.base, self.path, place, points, close=close)

    @property
    def shape(self) -> Shape:
        return self.change().after if self.waiting else self.base

    def ends(self, shape: Shape) -> tuple[int, int]:
        """The point that the stroke goes on from, and the one at the other end of its path."""
        span = shape.scheme.spans[self.path]
        return (span[0], span[-1]) if self.backwards else (span[-1], span[0])


class PathTool(Tool):
    def __init__(self, document: Document, structure: SchemeCommands) -> None:
        self._document, self._structure = document, structure
        self._stroke: _Stroke | None = None

    @property
    def drawing(self) -> bool:
        return self._live_stroke() is not None

    @property
    def preview(self) -> Shape | None:
        """The shape with the points that are not stored yet, where there are any."""
        stroke = self._live_stroke()
        return stroke.shape if stroke and stroke.waiting else None

    @property
    def tip(self) -> int | None:
        """The point that the next line starts from."""
        stroke = self._live_stroke()
        return stroke.ends(stroke.shape)[0] if stroke else None

    def press(self, pointer: Pointer) -> Drag | None:
        shape = self._structure.shape
        point = None if self.preview or pointer.ctrl else point_at(shape, pointer)
        if point is None:
            return None
        return PointDrag(self._document, pointer, point, shape.points[point], lambda: self.click(pointer))

    def click(self, pointer: Pointer) -> None:
        """Ctrl adds a point even on top of another, or on a line."""
        stroke = self._live_stroke()
        shape = stroke.shape if stroke else self._structure.shape
        point = None if pointer.ctrl else point_at(shape, pointer)
        if stroke:
            self._go_on(stroke, shape, point, pointer)
        elif point is not None:
            self._document.select([point])
            if editing.is_end(shape.scheme, point):
                path = int(shape.scheme.path_of[point])
                self._stroke = _Stroke(self._document.key, shape, path, point != shape.scheme.spans[path][-1])
        elif not pointer.ctrl and (hit := line_at(shape, pointer)):
            self._structure.change(editing.insert_points(shape, *hit))
        else:
            self._add(_Stroke(self._document.key, shape, len(shape.scheme.paths)), pointer)

    def double_click(self, pointer: Pointer) -> bool:
        self.finish()
        return True

    def finish(self, *, close: bool = False) -> bool:
        """End the path. False if none was being drawn."""
        stroke, self._stroke = self._live_stroke(), None
        if stroke and stroke.waiting:
            self._structure.change_on(stroke.key, stroke.change(close=close), stroke.others)
        elif stroke and close:
            self._structure.change(editing.close_path(stroke.base, stroke.path))
        return stroke is not None

    def cancel(self) -> bool:
        """Stop drawing, and drop the points that are not stored yet."""
        stroke, self._stroke = self._live_stroke(), None
        return stroke is not None

    def undo_last_point(self) -> bool:
        """Drop the last point that is not stored yet. False if there is none."""
        stroke = self._live_stroke()
        if not (stroke and stroke.waiting):
            return False
        stroke.waiting.pop()
        return True

    def _go_on(self, stroke: _Stroke, shape: Shape, point: int | None, pointer: Pointer) -> None:
        tip, far_end = stroke.ends(shape)
        on_it = point is not None and pointer.distance(shape.points[point]) <= POINT_REACH * 2 / 3
        if point == far_end and shape.scheme.paths[stroke.path].size > 2:
            self._document.select([] if stroke.waiting else [far_end])
            self.finish(close=True)
        elif on_it and point == tip:
            self.finish()
        elif on_it and point is not None and self._can_join(stroke, shape, point):
            self._stroke = None
            self._structure.change(editing.join_paths(shape, tip, point))
        else:
            self._add(stroke, pointer)

    @staticmethod
    def _can_join(stroke: _Stroke, shape: Shape, point: int) -> bool:
        elsewhere = shape.scheme.path_of[point] != stroke.path
        return bool(elsewhere and not stroke.waiting and editing.is_end(shape.scheme, point))

    def _add(self, stroke: _Stroke, pointer: Pointer) -> None:
        stroke.waiting.append(pointer.at)
        stroke.others = self._structure.others()
        if stroke.others:
            self._document.select([])
        else:
            self._structure.change(stroke.change())
            stroke.waiting.clear()
        self._stroke = stroke

    def _live_stroke(self) -> _Stroke | None:
        """The stroke, brought up to date with edits and undoing, which may have ended it."""
        stroke = self._stroke
        if stroke and stroke.key == self._document.key:
            stroke.base = self._structure.shape
            paths = stroke.base.scheme.paths
            open_path = stroke.path < len(paths) and not paths[stroke.path].closed
            if not (open_path or (stroke.waiting and stroke.path == len(paths))):
                self._stroke = None
        return self._stroke


class PointTool(Tool):
    """Each click adds an isolated point."""

    def __init__(self, document: Document, structure: SchemeCommands) -> None:
        self._document, self._structure = document, structure

    def press(self, pointer: Pointer) -> Drag | None:
        shape = self._structure.shape
        point = None if pointer.ctrl else point_at(shape, pointer)
        if point is None:
            return None
        self._document.select([point])
        return PointDrag(self._document, pointer, point, shape.points[point])

    def click(self, pointer: Pointer) -> None:
        self._structure.change(editing.add_path(self._structure.shape, np.array([pointer.at])))
