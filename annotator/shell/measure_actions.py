"""The rows of the table of actions that lead from labels to answers."""

from __future__ import annotations

from annotator import dialogs
from annotator.canvas import Layer
from annotator.shell.command import Needs, Tab
from annotator.shell.window import MainWindow
from annotator.shell.window import WindowCommand as Command
from annotator.shell.window import WindowMenu as Menu
from annotator.tools import ToolMode


def _writable(w: MainWindow) -> bool:
    return w.document.writable


def _can_measure(w: MainWindow) -> bool:
    document, shown = w.document, w.document.shown
    return bool(_writable(w) and len(document.selection) > 1 and shown and document.snapshot.conforms(shown.shape))


def _show_groups(w: MainWindow) -> None:
    from annotator.viewers import ModesView

    w.show_view(Tab.MODES)
    if isinstance(view := w.open_set.viewers[Tab.MODES], ModesView):
        view.show_groups()


# fmt: off
ADD_MEASUREMENT = Command("add_measurement", "&Measure the selected points…",
                          lambda w: dialogs.MeasurementDialog(w, w.workflows).open(), ("Ctrl+M",), "ruler-square",
                          enabled=_can_measure)

MEASURE = Menu("&Measure", [
    Command("tool_scale", "Set the &scale from two clicks", lambda w: w.canvas.editor.use(ToolMode.SCALE),
            ("Shift+L",), "ruler", enabled=_writable, checked=lambda w: w.canvas.editor.mode is ToolMode.SCALE),
    Command("type_scale", "&Type the scale…", lambda w: dialogs.ScaleDialog(w, w.workflows, 1).open(),
            enabled=_writable),
    ADD_MEASUREMENT,
    Command("show_measurements", "Show the measurements on the &image",
            lambda w: w.canvas.display.toggle(Layer.MEASUREMENTS),
            checked=lambda w: Layer.MEASUREMENTS in w.canvas.display.layers),
    None,
    Command("attributes", "&Attributes, such as species…", lambda w: dialogs.AttributesDialog(w, w.workflows).open(),
            ("Shift+M",), "tag-outline", Needs.VIEW, _writable),
    Command("groups", "Compare shapes and &groups", _show_groups, needs=Needs.SET),
    None,
    Command("repeat", "&Label a sample again, blind…", lambda w: dialogs.RepeatDialog(w, w.workflows, w.open).open(),
            needs=Needs.SET, enabled=lambda w: w.document.snapshot.label_count and not w.document.is_blind),
    Command("compare", "&Compare with a repeat or a second person…",
            lambda w: dialogs.compare_labels(w, w.workflows, w.open),
            needs=Needs.SET, enabled=lambda w: w.document.snapshot.label_count),
])
# fmt: on
