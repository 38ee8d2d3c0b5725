"""Commands that change the scheme. Where other labels would change too, the user is told how many first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from aamcore.labelset import Edit, Key, Proposal
from aamcore.shapes import LandmarkPath, PointState, Scheme, SchemeChange, Shape, editing, place_layout
from aamcore.support.errors import ShapeError
from aamcore.support.wording import counted
from annotator import theme
from annotator.document import Document, edits
from annotator.qt import QtWidgets
from annotator.tools.pointer import midway
from annotator.tools.selection import blank, selected_paths, shown_shape

_NOTHING = blank(Scheme())


class SchemeCommands:
    def __init__(self, document: Document, window: QtWidgets.QWidget) -> None:
        self._document, self._window = document, window

    @property
    def shape(self) -> Shape:
        """What is shown, or a shape with no points."""
        return shown_shape(self._document) or _NOTHING

    @property
    def paths(self) -> list[int]:
        """The paths that the selection touches."""
        return selected_paths(self.shape.scheme, self._document.selection) if self._document.shown else []

    @property
    def lines(self) -> list[LandmarkPath]:
        """Those of them that are more than an isolated point."""
        return [path for path in map(self.shape.scheme.paths.__getitem__, self.paths) if path.size > 1]

    @property
    def labelled_scheme(self) -> Scheme | None:
        """The set's scheme, once a label holds it to that."""
        return self._document.scheme if self._document.snapshot.label_count else None

    def others(self) -> int:
        """How many other labels a change to the shown shape's structure would touch."""
        return edits.labels_changed_by_scheme(self._document) if self._document.shown else 0

    def change(self, change: SchemeChange) -> None:
        self.change_on(self._document.key, change, 0 if change.keeps_layout else self.others())

    def change_on(self, made_on: Key, change: SchemeChange, others: int) -> None:
        """Make a change that was drawn on an instance which the user may have left since."""
        if not others:
            self._commit(change, made_on)
            return
        box = theme.message_box(self._window, change.title, consequences(change, others))
        roles = QtWidgets.QMessageBox.ButtonRole
        go_ahead = box.addButton("Change all labels", roles.AcceptRole)
        choices: dict[object, Callable[[], object]] = {go_ahead: lambda: self._commit(change, made_on, others)}
        if change.removed and not change.added:
            here = box.addButton("Mark missing here only", roles.ActionRole)
            choices[here] = lambda: edits.set_state(self._document, change.removed, PointState.MISSING)
        cancel = box.addButton(QtWidgets.QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(cancel if change.removed and not change.added else go_ahead)

        def act() -> None:
            if chosen := choices.get(box.clickedButton()):
                chosen()

        box.finished.connect(act)
        box.open()

    def attempt(self, operation: Callable[..., SchemeChange], *arguments: Any, **fields: Any) -> None:
        """Make the change that one of `aamcore.shapes.editing` gives for the shown shape, or say why it cannot."""
        try:
            change = operation(self.shape, *arguments, **fields)
        except ShapeError as error:
            self._document.warn(str(error))
        else:
            self.change(change)

    def insert_after(self) -> None:
        """A point halfway along the line from the selected point to the next, or from the one before an end."""
        shape, point = self.shape, self._document.selection[0]
        scheme = shape.scheme
        start = point if scheme.neighbours[point, 1] != point else int(scheme.neighbours[point, 0])
        number = int(scheme.path_of[start])
        place = start - scheme.spans[number].start
        self.attempt(editing.insert_points, number, place + 1, midway(shape, number, place))

    def toggle_closed(self) -> None:
        scheme, number = self.shape.scheme, self.paths[0]
        if scheme.paths[number].closed:
            self.attempt(editing.split_path, scheme.spans[number][-1])
        else:
            self.attempt(editing.close_path, number)

    def split(self) -> None:
        """Cut the line between two selected neighbours, or the one after a single selected point."""
        selection, following = self._document.selection, self.shape.scheme.neighbours[:, 1]
        starts = [index for index in selection if following[index] != index and following[index] in selection]
        self.attempt(editing.split_path, (starts or selection)[0])

    def join(self) -> None:
        """Two selected ends, the nearest ends of two selected paths, or loose points in the order selected."""
        shape, selection = self.shape, self._document.selection
        scheme = shape.scheme
        if all((scheme.neighbours[index] == index).all() for index in selection):
            self.attempt(editing.connect_points, selection)
            return
        ends = [index for index in selection if editing.is_end(scheme, index)]
        apart = len(self.paths) > 1
        pairs = [(a, b) for a in ends for b in ends if a < b and (scheme.path_of[a] != scheme.path_of[b]) == apart]
        if not pairs or len(self.paths) > 2:
            self._document.warn("To join paths, select an end of each of two open paths.")
            return
        self.attempt(editing.join_paths, *min(pairs, key=lambda pair: np.hypot(*np.ptp(shape.points[[*pair]], axis=0))))

    @property
    def selected_edges(self) -> list[tuple[int, int]]:
        """The edges of the skeleton whose two ends are selected."""
        return [edge for edge in self.shape.scheme.edges if set(edge) <= set(self._document.selection)]

    def toggle_edge(self) -> None:
        """Delete the selected edges, or else join the first selected point to each of the others."""
        first, *others = self._document.selection
        if edges := self.selected_edges:
            self.attempt(editing.delete_edges, edges)
        else:
            self.attempt(editing.add_edges, [(first, other) for other in others])

    def reverse(self) -> None:
        self.attempt(editing.reverse_path, self.paths[0])

    def start_here(self) -> None:
        self.attempt(editing.start_path_at, self._document.selection[0])

    def reorder(self, step: int) -> None:
        number = self.paths[0]
        if 0 <= number + step < len(self.shape.scheme.paths):
            self.attempt(editing.move_path, number, number + step)

    def toggle_smooth(self) -> None:
        smooth = not all(path.smooth for path in self.lines)
        self.attempt(editing.describe_paths, self.paths, "Smooth path" if smooth else "Straighten path", smooth=smooth)

    def set_role(self, *, inside: bool, hole: bool) -> None:
        self.attempt(editing.describe_paths, self.paths, "Mark path", inside=inside, hole=hole)

    def rename(self, name: str, *, point: int | None = None, path: int | None = None) -> None:
        """Also on a frame that has no shape."""
        document, name = self._document, " ".join(name.split())
        shape = shown_shape(document) or blank(document.scheme or Scheme())
        if point is not None:
            change = editing.describe_points(shape, [point], "Name point", name=name)
        else:
            change = editing.describe_paths(shape, self.paths if path is None else [path], "Name path", name=name)
        if change.scheme != shape.scheme and document.shown:
            self.change(change)
        elif change.scheme != shape.scheme:
            edits.set_scheme(document, change.scheme, change.title)

    def set_colour(self, colour: str) -> None:
        """Of the selected paths where they are selected whole, else of the points."""
        selection = self._document.selection
        if len(selection) == sum(self.shape.scheme.paths[number].size for number in self.paths):
            plain = editing.describe_points(self.shape, selection, "", colour="").after
            scheme = editing.describe_paths(plain, self.paths, "", colour=colour).scheme
            self.attempt(editing.redescribe, scheme, "Change colour")
        else:
            self.attempt(editing.describe_points, selection, "Change colour", colour=colour)

    def use_layout(self, layout: Shape) -> None:
        """Start a set from the layout. A set that has labels takes only its names, colours and mirror pairs."""
        document = self._document
        if scheme := self.labelled_scheme:
            self._name_from(layout.scheme, scheme)
        elif document.image is not None:
            height, width = document.image.shape[:2]
            proposal, here = Proposal(place_layout(layout, (width, height))), document.key
            edit = Edit(scheme=layout.scheme, drafts={here: None}, proposals={here: proposal}, pins={here: {}})
            if document.apply(edit, "Use scheme"):
                document.select([])
                document.say(
                    "Drag any point to its place, and the shape comes along. A second one turns and scales it."
                )

    def _name_from(self, given: Scheme, scheme: Scheme) -> None:
        if given.size != scheme.size:
            self._document.warn(f"That scheme has {given.size} points, and these labels have {scheme.size}.")
            return
        if given.layout != scheme.layout:
            self.attempt(editing.redescribe, given, "Use scheme")
        else:
            edits.set_scheme(self._document, replace(given, paths=_named_like(scheme.paths, given.paths)), "Use scheme")

    def _commit(self, change: SchemeChange, made_on: Key, others: int = 0) -> None:
        document = self._document
        document.go_to(*made_on)
        selection = [change.targets[index] for index in document.selection if index in change.targets]

        def follow() -> None:
            if not change.keeps_layout:
                document.select(change.added[-1:] if change.drawn else selection)
            if others and change.drawn:
                advice = "R reviews just this point." if len(change.added) == 1 else "N goes to each."
                document.say(f"The other labels have an estimate. {advice}")

        if not change.scheme.size:
            edits.set_shape(document, None, change.title)
        elif change.before.scheme.size:
            edits.change_scheme(document, change, follow)
        elif edits.set_draft(document, change.after, change.title):
            follow()


def _named_like(paths: Sequence[LandmarkPath], given: Sequence[LandmarkPath]) -> tuple[LandmarkPath, ...]:
    """Whether a path is inside or a hole is part of the labels, and stays as it is."""
    if [path.size for path in paths] != [path.size for path in given]:
        return tuple(paths)
    return tuple(
        replace(path, name=other.name, colour=other.colour, smooth=other.smooth)
        for path, other in zip(paths, given, strict=True)
    )


def consequences(change: SchemeChange, others: int) -> str:
    """What the change does to the other labels, as the question before it."""
    if change.spacing:
        effect = "Each keeps its anchors, and gets the new points on its own curve."
    elif change.added:
        effect = f"Each gets an estimate of the new {_points(len(change.added))}, for you to review."
    elif len(change.removed) == 1:
        effect = f"Each loses point {change.before.scheme.point_name(change.removed[0])}."
    elif change.removed:
        effect = f"Each loses {_points(len(change.removed))}."
    else:
        effect = "Their points stay where they are, and are connected or numbered anew."
    return f"This also changes {counted(others, 'other label')}.\n\n{effect} One Undo takes it all back."


def _points(count: int) -> str:
    return "point" if count == 1 else f"{count} points"
