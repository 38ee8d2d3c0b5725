"""The rows of the table of actions that edit a shape, or change how it is shown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from aamcore.shapes import LandmarkPath, PointState
from annotator import dialogs
from annotator.canvas import Layer
from annotator.document import edits
from annotator.shell.measure_actions import ADD_MEASUREMENT
from annotator.shell.object_actions import OBJECTS
from annotator.shell.proposal_actions import FIT_SELECTED
from annotator.shell.window import MainWindow
from annotator.shell.window import WindowCommand as Command
from annotator.shell.window import WindowMenu as Menu
from annotator.tools import Editor, ToolMode

Question = Callable[[Editor], object]
_ZOOM_STEP = 1.5
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


def _always(e: Editor) -> bool:
    return True


def _shape(e: Editor) -> int:
    return e.scheme_commands.shape.scheme.size


def _selected(e: Editor) -> int:
    return len(e.document.selection) if e.document.shown else 0


def _line(e: Editor) -> LandmarkPath | None:
    """The path that the selection touches, where that is one path and more than an isolated point."""
    return next(iter(e.scheme_commands.lines), None) if len(e.scheme_commands.paths) == 1 else None


def _one_path(e: Editor) -> bool:
    return len(e.scheme_commands.paths) == 1


def _closed(e: Editor) -> bool:
    path = _line(e)
    return path is not None and path.closed


def _on_a_line(e: Editor) -> bool:
    path = _line(e)
    return _selected(e) == 1 and path is not None and path.connected


def _proposal(e: Editor) -> bool:
    shown = e.document.shown
    return shown is not None and shown.status.is_proposal


@cache
def _can(when: Question) -> Callable[[MainWindow], object]:
    """Every edit also needs a set that can be written to."""
    return lambda w: w.document.writable and when(w.canvas.editor)


def _edit(
    name: str,
    text: str,
    run: Question,
    when: Question = _selected,
    keys: tuple[str, ...] = (),
    icon: str = "",
    checked: Question | None = None,
    repeats: bool = False,
) -> Command:
    return Command(
        name,
        text,
        lambda w: run(w.canvas.editor),
        keys,
        icon,
        enabled=_can(when),
        checked=(lambda w: checked(w.canvas.editor)) if checked else None,
        repeats=repeats,
    )


def _dialog(name: str, text: str, show: Callable[[MainWindow], object], when: Question, *keys: str) -> Command:
    def run(w: MainWindow) -> None:
        w.label.timeline.player.pause()
        show(w)

    return Command(name, text, run, keys, enabled=_can(when))


def _tool(name: str, text: str, mode: ToolMode, key: str, icon: str, when: Question = _always) -> Command:
    return _edit(name, text, lambda e: e.use(mode), when, (key,), icon, lambda e: e.mode is mode)


def _role(name: str, text: str, *, inside: bool, hole: bool) -> Command:
    def checked(e: Editor) -> bool:
        path = _line(e)
        return path is not None and path.hole == hole and (hole or path.inside == inside)

    when = _closed if hole else _line
    return _edit(name, text, lambda e: e.scheme_commands.set_role(inside=inside, hole=hole), when, checked=checked)


def _nudge(arrow: str) -> Command:
    return Command(
        f"nudge_{arrow.lower()}",
        f"Nudge {arrow.lower()}",
        lambda w: w.canvas.nudge(*_ARROWS[arrow]),
        (f"Shift+{arrow}",),
        enabled=_can(_selected),
        repeats=True,
        release=lambda w: w.canvas.editor.point_commands.end_nudge(),
    )


def _layer(layer: Layer, text: str, *keys: str) -> Command:
    return Command(
        f"show_{layer.name.lower()}",
        text,
        lambda w: w.canvas.display.toggle(layer),
        keys,
        checked=lambda w: layer in w.canvas.display.layers,
    )


def _toggle_first_number(e: Editor) -> None:
    if scheme := e.document.scheme:
        edits.set_scheme(e.document, replace(scheme, first_number=1 - scheme.first_number), "Change the numbering")


def _toggle_review(w: MainWindow) -> None:
    accepting = w.workflows.accepting
    accepting.review_point(w.document.selection[0] if accepting.reviewed_point is None else None)


# fmt: off
_POINTS = [
    _edit("occlude", "&Occluded", lambda e: e.toggle_occluded(), keys=("Q",), icon="eye-off-outline",
          checked=lambda e: e.point_commands.are(PointState.OCCLUDED)),
    _edit("missing", "Mark as &missing", lambda e: e.mark_missing(), keys=("Shift+H",)),
    _edit("pin", "Pin here", lambda e: e.point_commands.pin(), lambda e: _proposal(e) and _selected(e), ("Shift+U",)),
    _edit("unpin", "&Unpin", lambda e: edits.unpin(e.document, e.document.selection or None),
          lambda e: e.document.shown and e.document.shown.pins, ("U",), "pin-off-outline"),
    Command("snap", "Snap to the nearest &edge", lambda w: w.canvas.editor.point_commands.snap(w.canvas.viewport.zoom),
            ("E",), "magnet", enabled=_can(_selected)),
]
_RARER_POINTS = [
    _edit("bring_back", "&Bring back missing points", lambda e: e.doubt_commands.bring_back(),
          lambda e: not e.scheme_commands.shape.present.all(), ("Shift+Q",)),
    _edit("confirm", "Confirm the estimate", lambda e: e.point_commands.confirm(),
          lambda e: (e.scheme_commands.shape.states == PointState.ESTIMATED).any()),
    _edit("even_out", "Even out the spacing", lambda e: e.point_commands.even_out(),
          lambda e: any(each.spaced for each in e.scheme_commands.shape.scheme.landmarks), ("Shift+E",)),
    FIT_SELECTED,
    Command("review_point", "&Review this point", _toggle_review, ("R",),
            enabled=lambda w: _selected(w.canvas.editor) == 1 or w.workflows.accepting.reviewed_point is not None,
            checked=lambda w: w.workflows.accepting.reviewed_point is not None),
]

_NAME = _dialog("name", "&Name…", lambda w: dialogs.ask_for_name(w, w.canvas.editor), _one_path, "F2")
_COLOUR = _dialog("colour", "Co&lour…", lambda w: dialogs.ask_for_colour(w, w.canvas.editor), _selected)
_DELETE = _edit("delete", "&Delete", lambda e: e.delete(), lambda e: _selected(e) or e.path_tool.drawing,
                ("Del", "Backspace"), "delete-outline")
_PASTE = _edit("paste", "&Paste", lambda e: e.point_commands.paste(), lambda e: e.point_commands.copied, ("Ctrl+V",),
               "content-paste")
_COPY = Command("copy", "&Copy", lambda w: w.canvas.editor.point_commands.copy(), ("Ctrl+C",), "content-copy",
                enabled=lambda w: w.document.shown)

_PATH = Menu("Pa&th", [
    _edit("path_smooth", "&Smooth curve", lambda e: e.scheme_commands.toggle_smooth(),
          lambda e: e.scheme_commands.lines, ("S",),
          "vector-curve", lambda e: e.scheme_commands.lines and all(path.smooth for path in e.scheme_commands.lines)),
    _edit("path_closed", "&Closed path", lambda e: e.scheme_commands.toggle_closed(), _line, ("Shift+C",),
          checked=_closed),
    _dialog("space_evenly", "Space points &evenly…", lambda w: dialogs.SpacingDialog(w, w.canvas.editor).open(), _line,
            "Shift+S"),
    None,
    _edit("insert", "&Insert a point after this one", lambda e: e.scheme_commands.insert_after(), _on_a_line, ("Ins",)),
    _edit("path_split", "S&plit the path after this point", lambda e: e.scheme_commands.split(),
          lambda e: _line(e) and _selected(e) <= 2),
    _edit("path_join", "&Join paths or points", lambda e: e.scheme_commands.join(), lambda e: _selected(e) > 1,
          ("Ctrl+J",)),
    _edit("toggle_edge", "Ed&ge between the selected points", lambda e: e.scheme_commands.toggle_edge(),
          lambda e: _selected(e) > 1, ("Ctrl+K",), checked=lambda e: e.scheme_commands.selected_edges),
    None,
    _edit("path_reverse", "&Reverse the path's numbering", lambda e: e.scheme_commands.reverse(), _line),
    _edit("path_start", "Number the path from this point", lambda e: e.scheme_commands.start_here(),
          lambda e: _closed(e) and _selected(e) == 1),
    _edit("path_earlier", "Move the path earlier", lambda e: e.scheme_commands.reorder(-1), _one_path),
    _edit("path_later", "Move the path later", lambda e: e.scheme_commands.reorder(1), _one_path),
    None,
    _role("path_outer", "&Outer edge", inside=False, hole=False),
    _role("path_inside", "Insi&de path", inside=True, hole=False),
    _role("path_hole", "&Hole", inside=True, hole=True),
])

_MEND = Menu("Mend on this &frame only", [
    _edit("reverse_here", "&Reverse a path that was traced backwards", lambda e: e.point_commands.reverse(), _line),
    _edit("swap", "&Swap the two selected points", lambda e: e.point_commands.swap(), lambda e: _selected(e) == 2),
    _edit("swap_sides", "Swap &left and right", lambda e: e.point_commands.swap_sides(),
          lambda e: e.scheme_commands.shape.scheme.mirror_pairs),
])

_SCHEME = Menu("Sc&heme", [
    _edit("number_from_one", "Number the points from &1", _toggle_first_number, lambda e: e.document.scheme,
          checked=lambda e: e.document.scheme and e.document.scheme.first_number),
    _dialog("mirror_pairs", "&Mirror pairs…",
            lambda w: dialogs.MirrorPairsDialog(w, w.workflows, w.canvas.editor).open(), _shape),
    _dialog("use_scheme", "&Use a scheme…", lambda w: dialogs.SchemeChooser(w, w.canvas.editor).open(), _always),
    Command("save_scheme", "S&ave the scheme…", lambda w: dialogs.save_scheme(w, w.canvas.editor),
            enabled=lambda w: w.document.shown),
])

SHAPE = Menu("&Shape", [
    Command("tool_select", "Select and mo&ve", lambda w: w.canvas.editor.use(ToolMode.SELECT), ("V",),
            "cursor-default-outline", checked=lambda w: w.canvas.editor.mode is ToolMode.SELECT),
    _tool("tool_draw", "Dra&w paths", ToolMode.PATH, "P", "vector-polyline"),
    _tool("tool_point", "Add &isolated points", ToolMode.POINT, "Shift+P", "dots-triangle"),
    _tool("tool_edge", "Draw a s&keleton", ToolMode.EDGE, "K", "graph-outline"),
    _tool("tool_place", "Place the shape point &by point", ToolMode.PLACE, "L", "map-marker-outline",
          lambda e: _shape(e) or e.document.scheme),
    _tool("tool_in_order", "Click the points in order", ToolMode.IN_ORDER, "C", "numeric"),
    None,
    Menu("&Select", [
        Command("select_all", "Select &all points", lambda w: w.canvas.editor.select_all(), ("Ctrl+A",)),
        Command("select_path", "Select the whole &path", lambda w: w.canvas.editor.select_paths(), ("Shift+A",),
                enabled=lambda w: w.document.selection),
        Command("next_point", "Select the &next point", lambda w: w.canvas.editor.select_next(1), (".",), repeats=True),
        Command("previous_point", "Select the p&revious point", lambda w: w.canvas.editor.select_next(-1), (",",),
                repeats=True),
        Command("next_doubtful", "Select the next &doubtful point",
                lambda w: w.canvas.editor.doubt_commands.next_doubtful(), ("W",),
                enabled=lambda w: w.document.instances),
    ]),
    _COPY,
    _PASTE,
    _edit("copy_previous", "Copy from the previous frame", lambda e: e.point_commands.copy_previous(),
          lambda e: e.document.index, ("Ctrl+D",)),
    _DELETE,
    None,
    Menu("P&oint", [*_POINTS, None, *_RARER_POINTS, None, *map(_nudge, _ARROWS)]),
    _PATH,
    _MEND,
    OBJECTS,
    None,
    _NAME,
    _COLOUR,
    _SCHEME,
])

CONTEXT = Menu("", [*_POINTS, None, _NAME, _COLOUR, _PATH, _MEND, OBJECTS, ADD_MEASUREMENT, None,
                    _COPY, _PASTE, _DELETE])

DISPLAY = Menu("&Display", [
    Command("zoom_fit", "&Fit the image", lambda w: w.canvas.fit(), ("Ctrl+0",), "fit-to-screen-outline"),
    Command("zoom_actual", "&Actual size", lambda w: w.canvas.zoom_to_actual_size(), ("Ctrl+1",),
            "numeric-1-box-outline"),
    Command("zoom_shape", "&Zoom to the shape", lambda w: w.canvas.zoom_to_shape(), ("Z",), "image-filter-center-focus",
            enabled=lambda w: w.document.shown),
    Command("zoom_in", "Zoom in", lambda w: w.canvas.zoom_by(_ZOOM_STEP), ("Ctrl++", "Ctrl+="), repeats=True),
    Command("zoom_out", "Zoom out", lambda w: w.canvas.zoom_by(1 / _ZOOM_STEP), ("Ctrl+-",), repeats=True),
    Command("zoom_lock", "Loc&k the view on the shape", lambda w: w.canvas.display.toggle_lock(), ("Shift+Z",),
            checked=lambda w: w.canvas.display.locked),
    None,
    Command("invert", "&Invert the image", lambda w: w.canvas.display.toggle_inverted(), ("Shift+I",),
            checked=lambda w: w.canvas.display.tone.inverted),
    Command("reset_contrast", "&Reset the contrast", lambda w: w.canvas.display.reset_tone(), ("Shift+W",)),
    None,
    Command("hide_overlay", "Hide the overlay while held", lambda w: w.canvas.display.hide_overlay(True), ("H",),
            release=lambda w: w.canvas.display.hide_overlay(False)),
    _layer(Layer.LINES, "Show &lines"),
    _layer(Layer.NUMBERS, "Show point &numbers", "T"),
    _layer(Layer.NAMES, "Show point nam&es", "Shift+T"),
    _layer(Layer.UNCERTAINTY, "Show the model's do&ubts"),
    _layer(Layer.MESH, "Show the &mesh", "M"),
    _layer(Layer.GHOSTS, "Show &ghosts of the neighbouring frames", "G"),
    _layer(Layer.LOUPE, "Show a lou&pe while dragging"),
])
# fmt: on
