"""What to do next, in one line. `{accept}` stands for whichever key that command has."""

from __future__ import annotations

import re

import numpy as np

from aamcore.labelset import Flag, Instance, Status, TrackLabels
from aamcore.shapes import PointState
from aamcore.support.wording import counted
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.shell.keymap import Keymap, spell
from annotator.tools import Editor, ToolMode
from annotator.tools.doubtful_points import absent_points, doubtful_points, is_on_its_object
from annotator.workflows import Workflows


def next_step(workflows: Workflows, editor: Editor, playing: bool) -> str:
    document = workflows.document
    if playing:
        return "{play} pauses." + ("" if document.frame_range else " Shift+drag on the timeline loops a range.")
    if problem := document.labels.problem(document.index):
        return problem.replace("{", "(")
    if not document.writable:
        return "{previous} {next} step through the frames."
    if editor.mode is not ToolMode.SELECT:
        return _with_tool(editor)
    if workflows.propagation.running_on_request:
        return "Propagating. {stop} stops, and keeps what is done."
    if document.frame_range and workflows.clips.are_videos:
        return "{play} plays the range. {accept_range} accepts it. {stop} deselects it."
    if document.selected_frames:
        return (
            f"{len(document.selected_frames):,} frames are selected, and commands act on them all. {{stop}} deselects."
        )
    if document.is_blind and document.shown is None:
        return "{tool_in_order} takes the points in order. {next_attention} goes to the next image of the sample."
    if document.shown is None:
        return _with_nothing(workflows)
    if document.labels.flags[document.index] & Flag.EXCLUDED.value:
        return "This frame is excluded. {exclude} includes it again."
    if workflows.accepting.reviewed_point is not None:
        return "Put the selected point right. {accept} confirms it. {stop} ends the review."
    return _with_shape(workflows, document.shown)


def _with_tool(editor: Editor) -> str:
    if editor.mode is ToolMode.PLACE:
        return "Click where the point belongs. {missing} if it is not there. {tool_place} skips it. {stop} stops."
    if editor.mode is ToolMode.IN_ORDER:
        if editor.document.scheme is None:
            return "Click each landmark, in order. {accept} accepts them, and goes on. {stop} stops."
        if editor.asks_for_a_point:
            return "Click the points in order. {accept} once the rest are right. {missing} if one is not there."
        return "Drag any point. {accept} accepts, and goes on in order. {stop} stops."
    if editor.mode is ToolMode.SCALE:
        return "Click both ends of something whose length you know. {stop} stops."
    if editor.mode is ToolMode.EDGE:
        if editor.scheme_commands.shape.scheme.size < 2:
            return "Click along a limb, joint by joint. {stop} stops."
        return "Click a point to branch from it. {accept} accepts. {add_instance} adds the next object."
    if editor.mode is ToolMode.POINT:
        return "Click to add single points. {tool_select} goes back to moving them. {accept} accepts."
    if editor.path_tool.drawing:
        return "Click the next point, or the first to close the path. {accept} finishes it."
    if editor.document.shown:
        return "Click to start another path, or {accept} to accept. {path_smooth} makes this one smooth or straight."
    return "Click along the outline, point by point."


def _with_nothing(workflows: Workflows) -> str:
    if workflows.document.instances:
        return "This object is not on this frame yet. {fit} looks for it. {tool_place} places it by hand."
    if workflows.document.model:
        return "{fit} fits the model here."
    if workflows.training.busy:
        return "Learning from your labels…"
    if (offered := workflows.frame_suggestions.suggested) and workflows.document.index not in offered:
        return "{next_attention} goes to a frame worth labelling. {tool_draw} draws a path, {tool_edge} a skeleton."
    return "Press {tool_draw} to draw an outline, {tool_in_order} to click landmarks, or {tool_edge} for a skeleton."


def _with_shape(workflows: Workflows, shown: Instance) -> str:
    labels = workflows.document.labels
    if labels.flags[workflows.document.index] & Flag.HALF_DONE.value:
        return "Left half done. Finish it and press {accept}, or {half_done} clears the mark."
    if shown.status is Status.LOST and is_on_its_object(shown):
        return "Too unsure to accept. Drag the worst point. {next_doubtful} goes through the doubts."
    if shown.status is Status.LOST:
        return "Drag two or three points home, or {tool_place} to click them. {next_attention} moves on."
    if shown.status is Status.PROPOSED:
        if labels.flags[workflows.document.index] & Flag.IDENTITY_IN_DOUBT.value and not shown.pins:
            return "Have the objects changed places? {swap_tracks_onwards} swaps them from here on. {accept} if not."
        if shown.pins:
            return "Drag another point, or {accept} to accept. " + (_doubts(workflows, shown) or "{unpin} frees a pin.")
        return "Drag the worst point, then press {accept}. " + _doubts(workflows, shown) + _what_else(workflows)
    if shown.status is Status.DRAFT:
        if shown.label and (shown.shape.states == PointState.ESTIMATED).any():
            return "Drag any estimated point that is off. {accept} confirms them."
        if shown.label:
            return "{accept} replaces the label with this draft. {stop} drops it."
        if workflows.document.scheme is None:
            return (
                "{accept} accepts. {name} names a point. {space_evenly} spaces points evenly. {tool_draw} adds a path."
            )
        if not shown.shape.present.all():
            return "{tool_place} places the points that are left. {accept} accepts."
        return "{accept} accepts this shape as a label."
    if labels.flags[workflows.document.index] & Flag.ESTIMATED.value:
        return "Check the estimated points. {fit} fits only them. {accept} confirms them."
    if shown.status is Status.ACCEPTED:
        return "{accept} makes this a label that the model learns from."
    if _awaits_propagation(labels):
        key = "{propagate_range}" if workflows.document.index or workflows.clips.several else "{propagate_forwards}"
        return f"Press {key} to propagate the labels through the clip."
    if (labels.status < Status.ACCEPTED.value).any():
        return "{next_attention} goes to the next frame that needs you. {play} plays."
    return "Every frame has a label. {view_review} looks for mistakes. {export} exports."


def _doubts(workflows: Workflows, shown: Instance) -> str:
    spare, absent = workflows.proposals.spare.get(workflows.document.index), len(absent_points(shown))
    sentences = [
        f"{{find_objects}} adds {counted(spare, 'more object')}. " if spare else "",
        f"{{bring_back}} brings back {counted(absent, 'absent point')}. " if absent else "",
        "{next_doubtful} goes through the doubts. " if any(map(doubtful_points, workflows.document.instances)) else "",
    ]
    return "".join(sentences)


def _what_else(workflows: Workflows) -> str:
    document, offered = workflows.document, workflows.frame_suggestions.suggested
    if not workflows.clips.are_videos:
        return ""
    if not _awaits_propagation(document.labels):
        return "{next_attention} finds the worst frame." + " {next_clip}: next clip." * workflows.clips.several
    if document.index in offered:
        return ""
    return "{next_attention} goes to a varied frame." if offered else "{propagate_range} propagates."


def _awaits_propagation(labels: TrackLabels) -> bool:
    return labels.frames.frame_number(0) is not None and bool(np.count_nonzero(labels.status) < len(labels) / 2)


class HintLine(QtWidgets.QWidget):
    """Shows a hint with its keys as key caps. A sentence that does not fit is left out whole."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._keymap = keymap
        self.hint = ""
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Preferred)
        keymap.rebound.connect(self.update)

    def say(self, hint: str) -> None:
        if hint != self.hint:
            self.hint = hint
            self.setToolTip(theme.tooltip(self.text()))
            self.update()

    def text(self) -> str:
        return "".join(text for text, _ in self._pieces(self.hint))

    def _pieces(self, hint: str) -> list[tuple[str, bool]]:
        """Each piece of text, and whether it is a key. A command with no key goes by its name."""
        pieces = []
        for place, piece in enumerate(re.split(r"\{(\w+)\}", hint)):
            is_key = place % 2 == 1
            if is_key:
                keys = self._keymap.keys(piece)
                piece = spell(keys[0]) if keys else self._keymap.commands[piece].name
            pieces.append((piece, is_key))
        return pieces

    def _width(self, text: str, is_key: bool) -> int:
        width = self.fontMetrics().horizontalAdvance(text)
        return max(width + 12, 20) if is_key else width

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        colours, metrics, x = theme.colours(), self.fontMetrics(), 0
        with QtGui.QPainter(self) as painter:
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            painter.setBrush(QtGui.QColor(colours.surface))
            for sentence in re.split(r"(?<=\. )", self.hint):
                pieces = self._pieces(sentence)
                if x and x + sum(self._width(*piece) for piece in pieces) > self.width():
                    return
                for text, is_key in pieces:
                    box = QtCore.QRectF(
                        x, (self.height() - metrics.height()) // 2, self._width(text, is_key), metrics.height()
                    )
                    if is_key:
                        painter.setPen(QtGui.QColor(colours.faint))
                        painter.drawRoundedRect(box.adjusted(0.5, -2.5, -0.5, 2.5), 4, 4)
                    painter.setPen(QtGui.QColor(colours.text if is_key else colours.muted))
                    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() - x)
                    across = Qt.AlignmentFlag.AlignHCenter if is_key else Qt.AlignmentFlag.AlignLeft
                    painter.drawText(box, across | Qt.TextFlag.TextDontClip, shown)
                    x += int(box.width())
