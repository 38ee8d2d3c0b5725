"""The tool that selects points and moves them."""

from __future__ import annotations

from collections.abc import Iterable

from aamcore.shapes import Shape, editing
from annotator.document import Document, edits
from annotator.tools.drags import BoxDrag, HandleDrag, PointDrag, as_moves
from annotator.tools.handles import Handle, SelectionBox
from annotator.tools.pointer import Drag, Pointer, Tool, edge_at, line_at, point_at
from annotator.tools.scheme_commands import SchemeCommands
from annotator.tools.selection import positioned, shown_shape


class SelectTool(Tool):
    def __init__(self, document: Document, structure: SchemeCommands) -> None:
        self._document, self._structure = document, structure

    def box(self, zoom: float) -> SelectionBox | None:
        shape = shown_shape(self._document)
        return SelectionBox.around(shape.points[list(self._document.selection)], zoom) if shape else None

    def press(self, pointer: Pointer) -> Drag | None:
        if not (pointer.shift or pointer.ctrl):
            self._select_instance(pointer)
        document, shape = self._document, shown_shape(self._document)
        if shape is None:
            return None
        if pointer.shift or pointer.ctrl:
            kept = document.selection if pointer.ctrl else ()
            return BoxDrag(document, pointer, kept, lambda: self._toggle(self._under(shape, pointer)))
        point, box = point_at(shape, pointer, document.selection), self.box(pointer.zoom)
        if point is not None and (box is None or point not in document.selection):
            document.select([point])
            return PointDrag(document, pointer, point, shape.points[point])
        handle = box.handle_at(pointer) if box else None
        if box is None or handle is None:
            return None
        on_click = (lambda: self.click(pointer)) if handle is Handle.MOVE else None
        return HandleDrag(document, pointer, positioned(shape, document.selection), box, handle, on_click)

    def click(self, pointer: Pointer) -> None:
        shape, selection = shown_shape(self._document), self._document.selection
        if shape and len(selection) == 1 and not shape.present[selection[0]]:
            edits.move_points(self._document, as_moves(selection, pointer.at[None]), "Place point")
        elif shape:
            self._document.select(self._under(shape, pointer))

    def double_click(self, pointer: Pointer) -> bool:
        """On a point it selects the path, and on a line it inserts a point."""
        shape = shown_shape(self._document)
        if shape is None or pointer.shift or pointer.ctrl:
            return False
        if (point := point_at(shape, pointer)) is not None:
            self._document.select(shape.scheme.spans[shape.scheme.path_of[point]])
        elif hit := line_at(shape, pointer):
            self._structure.change(editing.insert_points(shape, *hit))
        else:
            return False
        return True

    def fetch(self, point: int, pointer: Pointer) -> Drag:
        """A drag that brings a point from out of view to the pointer. A click only selects it."""
        self._document.select([])
        return PointDrag(self._document, pointer, point, pointer.at, lambda: self._document.select([point]))

    def aim(self, pointer: Pointer) -> None:
        """Select what a context menu opened here should act on."""
        self._select_instance(pointer)
        shape = shown_shape(self._document)
        under = self._under(shape, pointer) if shape else []
        if not set(under) <= set(self._document.selection):
            self._document.select(under)

    def _under(self, shape: Shape, pointer: Pointer) -> list[int]:
        if (point := point_at(shape, pointer, self._document.selection)) is not None:
            return [point]
        hit = line_at(shape, pointer)
        return list(shape.scheme.spans[hit.path] if hit else edge_at(shape, pointer) or ())

    def _select_instance(self, pointer: Pointer) -> None:
        """Another instance under the pointer is selected, unless the press means something for this one."""
        document, shape, box = self._document, shown_shape(self._document), self.box(pointer.zoom)
        if shape and (point_at(shape, pointer) is not None or (box and box.handle_at(pointer))):
            return
        if shape and len(document.selection) == 1 and not shape.present[document.selection[0]]:
            return
        others = [each for each in document.instances if each.track != document.key.track and each.shape.scheme.size]
        nearest = min(others, key=lambda each: pointer.distance(each.shape.points).min(), default=None)
        if nearest and self._under(nearest.shape, pointer):
            document.select([])
            document.go_to(document.index, nearest.track)

    def _toggle(self, indices: Iterable[int]) -> None:
        selection, chosen = self._document.selection, list(indices)
        if set(chosen) <= set(selection):
            self._document.select([index for index in selection if index not in chosen])
        else:
            self._document.select(dict.fromkeys([*selection, *chosen]))
