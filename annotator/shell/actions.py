"""The one table of actions. Menus, buttons, keys and the `?` list are all built from it."""

from __future__ import annotations

import sample_sets
from annotator import dialogs, theme
from annotator.document import edits
from annotator.shell import choosers
from annotator.shell.command import Needs, Tab
from annotator.shell.keys_dialog import KeysDialog
from annotator.shell.measure_actions import MEASURE
from annotator.shell.proposal_actions import FIT, INFORMATIVE_FIRST, WEIGHTS
from annotator.shell.shape_actions import CONTEXT, DISPLAY, SHAPE
from annotator.shell.video_actions import CLIPS, LEARN_FROM_FOLDER, RANGES
from annotator.shell.window import MainWindow
from annotator.shell.window import WindowCommand as Command
from annotator.shell.window import WindowMenu as Menu
from annotator.timeline import SPEEDS

ANYWHERE, SET = Needs.NOTHING, Needs.SET


def _writable(w: MainWindow) -> bool:
    return w.document.writable


def _can_propagate(w: MainWindow) -> bool:
    return _writable(w) and w.document.scheme is not None


def _step(name: str, text: str, by: int, keys: tuple[str, ...], icon: str = "") -> Command:
    return Command(name, text, lambda w: w.document.step(by), keys, icon, Needs.FRAME, repeats=True)


def _mark(name: str, field: str, text: str, key: str, icon: str) -> Command:
    def marked(w: MainWindow) -> bool:
        return bool(getattr(w.document.labels.marks((w.document.selected_frames or [w.document.index])[0]), field))

    def toggle(w: MainWindow) -> None:
        edits.set_marks(w.document, w.document.selected_frames or None, **{field: not marked(w)})

    return Command(name, text, toggle, (key,), icon, enabled=_writable, checked=marked)


def _sample(sample: sample_sets.SampleSet) -> Command:
    return Command(
        f"sample_{sample.name}", f"{sample.title} sample", lambda w: w.open_sample(sample.name), needs=ANYWHERE
    )


def _view(number: int, view: Tab) -> Command:
    name, needs = f"view_{view.name.lower()}", ANYWHERE if view is Tab.START else SET
    return Command(
        name,
        f"{view.value} view",
        lambda w: w.show_view(view),
        (f"Alt+{number}",),
        needs=needs,
        checked=lambda w: w.view is view,
    )


def _appearance(name: str, text: str) -> Command:
    return Command(
        f"theme_{name}", text, lambda w: theme.choose(name), needs=ANYWHERE, checked=lambda w: theme.chosen() == name
    )


def _speed(speed: float) -> Command:
    return Command(
        f"speed_{speed:g}",
        f"Play at {speed:g}×",
        lambda w: w.label.timeline.player.set_speed(speed),
        checked=lambda w: w.label.timeline.player.speed == speed,
    )


# One row a command reads better than the formatter's one argument a line.
# fmt: off
FILE = Menu("&File", [
    Command("open_folder", "Open a &folder…", lambda w: choosers.choose_folder(w, w.open), ("Ctrl+O",),
            "folder-open-outline", ANYWHERE),
    Command("open_video", "Open a &video…", lambda w: choosers.choose_video(w, w.open), ("Ctrl+Shift+O",),
            "filmstrip", ANYWHERE),
    Menu("Open a &sample set", [_sample(sample) for sample in sample_sets.SETS]),
    Command("reopen", "&Reload from disk", lambda w: w.reopen(), ("F5",), needs=SET),
    None,
    Command("import", "&Import labels…", lambda w: dialogs.open_import(w, w.workflows), ("Ctrl+I",), "import", SET,
            _writable),
    Command("export", "&Export…", lambda w: dialogs.open_export(w, w.workflows), ("Ctrl+E",), "export", SET),
    None,
    Command("save", "S&ave", lambda w: w.open_set.save(), ("Ctrl+S",), needs=SET, enabled=_writable),
    Command("label_folder", "&Keep labels elsewhere…",
            lambda w: dialogs.choose_label_folder(w, w.document, w.reopen), needs=SET,
            enabled=lambda w: not _writable(w)),
    None,
    Command("close", "&Close the set", lambda w: w.close_set(), ("Ctrl+W",), needs=SET),
    Command("quit", "&Quit", lambda w: w.close(), ("Ctrl+Q",), needs=ANYWHERE),
])

EDIT = Menu("&Edit", [
    Command("undo", "&Undo", lambda w: w.open_set.undo(), ("Ctrl+Z",), "undo", Needs.VIEW, repeats=True,
            enabled=lambda w: w.open_set.can_undo),
    Command("redo", "&Redo", lambda w: w.document.redo(), ("Ctrl+Shift+Z", "Ctrl+Y"), "redo", Needs.VIEW, repeats=True,
            enabled=lambda w: w.document.undo_stack.canRedo()),
    Command("history", "Earlier &versions of this label…", lambda w: dialogs.HistoryDialog(w.document, w).open(),
            icon="history"),
    None,
    Command("accept", "&Accept and go on", lambda w: w.open_set.accept(), ("Return",), "check", enabled=_writable,
            short="Accept"),
    Command("stop", "&Stop, cancel or deselect", lambda w: w.stop(), ("Esc",), "close", ANYWHERE),
    None,
    Command("note", "Write a &note on this frame", lambda w: w.label.frame_bar.edit_note(), ("Ctrl+T",),
            "note-text-outline", enabled=_writable),
    _mark("half_done", "half_done", "&Half done: come back to this frame", "Ctrl+B", "circle-half-full"),
    _mark("exclude", "excluded", "E&xclude this frame from training and export", "Ctrl+Shift+X", "cancel"),
    _mark("no_training", "no_training", "&Keep this frame out of training only", "Shift+R", "school-outline"),
    None,
    MEASURE,
    Menu("Ran&ge", [
        Command("range_start", "Start a range here", lambda w: w.label.timeline.start_range_here(), ("I",)),
        Command("range_end", "End a range here", lambda w: w.label.timeline.end_range_here(), ("O",)),
        Command("range_all", "Select all the listed frames", lambda w: w.label.thumbnails.list.select_all(),
                ("Ctrl+Shift+A",)),
        Command("deselect_range", "Deselect the range", lambda w: w.document.select_range(None), icon="close",
                enabled=lambda w: w.document.selected_frames),
        *RANGES,
    ]),
])

GO = Menu("&Go", [
    _step("previous", "&Previous frame", -1, ("Left", "A"), "chevron-left"),
    _step("next", "&Next frame", 1, ("Right", "D"), "chevron-right"),
    Command("first", "&First frame", lambda w: w.document.go_to(w.workflows.clips.current[0]), ("Home",)),
    Command("last", "&Last frame", lambda w: w.document.go_to(w.workflows.clips.current[-1]), ("End",)),
    Menu("&Jump", [
        _step("back_ten", "Back ten frames", -10, ("Ctrl+Left",)),
        _step("forward_ten", "Forward ten frames", 10, ("Ctrl+Right",)),
        *CLIPS,
    ]),
    None,
    Command("previous_label", "Previous label", lambda w: w.label.timeline.go_to_label(-1), ("PgUp",), "page-first",
            repeats=True),
    Command("next_label", "Next label", lambda w: w.label.timeline.go_to_label(1), ("PgDown",), "page-last",
            repeats=True),
    Command("next_attention", "Next frame that needs &attention", lambda w: w.workflows.frame_suggestions.next(),
            ("N",)),
    Command("previous_attention", "Previous frame that needs attention",
            lambda w: w.workflows.frame_suggestions.previous(),
            ("Shift+N",)),
    Command("suggest", "&Offer the most varied frames", lambda w: w.workflows.frame_suggestions.suggest(), ("Ctrl+G",),
            "star-outline"),
    INFORMATIVE_FIRST,
    None,
    Command("play", "Pla&y or pause", lambda w: w.open_set.toggle_playing(w.view), ("Space",), "play", Needs.VIEW,
            checked=lambda w: w.label.timeline.player.playing, checked_icon="pause"),
    Command("loop", "Loop", lambda w: w.label.timeline.player.toggle_looping(), ("Ctrl+L",), "repeat",
            checked=lambda w: w.label.timeline.player.looping),
    Menu("&Speed", [_speed(speed) for speed in SPEEDS]),
])

MODEL = Menu("&Model", [
    FIT,
    None,
    Command("propagate_forwards", "&Propagate forwards", lambda w: w.workflows.propagation.forwards(), ("]",),
            "chevron-triple-right", enabled=_can_propagate, short="Propagate"),
    Command("propagate_backwards", "Propagate &backwards", lambda w: w.workflows.propagation.backwards(), ("[",),
            "chevron-triple-left", enabled=_can_propagate),
    Command("propagate_range", "Propagate over the &range, or over every frame",
            lambda w: w.workflows.propagation.over(), ("Ctrl+P",), "arrow-expand-horizontal",
            enabled=_can_propagate, short="Propagate"),
    Menu("Propagate &with", [
        Command("tracker_default", "The &default tracker", lambda w: w.workflows.propagation.choose_tracker(None),
                needs=SET, checked=lambda w: w.workflows.propagation.tracker is None),
        Command("tracker_views", "The &view-based models of the Studies view",
                lambda w: w.workflows.views.set_propagates(True), needs=SET,
                enabled=lambda w: w.workflows.views.can_propagate, checked=lambda w: w.workflows.views.propagates),
        Command("tracker_wavelets", "&Wavelets, which move each label as one piece",
                lambda w: w.workflows.propagation.use_wavelets(), needs=SET,
                checked=lambda w: w.workflows.propagation.uses_wavelets),
        None,
        LEARN_FROM_FOLDER,
    ]),
    Command("stop_at_failure", "Stop propagating where the object is &lost",
            lambda w: setattr(w.workflows.propagation, "stop_at_failure", not w.workflows.propagation.stop_at_failure),
            checked=lambda w: w.workflows.propagation.stop_at_failure),
    None,
    Command("retrain", "Re&train", lambda w: w.workflows.training.retrain(), ("Ctrl+R",), "refresh", SET),
    Command("retrain_automatically", "Retrain after each &accepted label",
            lambda w: w.workflows.training.set_automatic(not w.workflows.training.automatic), needs=SET,
            checked=lambda w: w.workflows.training.automatic),
    Command("previous_model", "&Go back to the previous model", lambda w: w.workflows.training.go_back(), needs=SET,
            enabled=lambda w: w.document.previous_model),
    Menu("S&ettings", [
        Command("model_settings", "Model s&ettings…", lambda w: w.label.model_panel.edit_settings(), needs=SET),
        *WEIGHTS,
    ]),
    None,
    Command("load_model", "L&oad a model…", lambda w: w.label.model_panel.load_model(), needs=SET),
    Command("save_model", "&Save the model…", lambda w: w.label.model_panel.save_model(), needs=SET,
            enabled=lambda w: w.document.model and not w.workflows.training.preliminary),
])

VIEW = Menu("&View", [
    *(_view(number, view) for number, view in enumerate(Tab, 1)),
    None,
    Menu("&Theme", [
        _appearance("system", "The system's theme"),
        _appearance("light", "Light theme"),
        _appearance("dark", "Dark theme"),
    ]),
    Command("full_screen", "&Full screen", lambda w: w.showNormal() if w.isFullScreen() else w.showFullScreen(),
            ("F11",), needs=ANYWHERE),
])

HELP = Menu("&Help", [
    Command("keys", "&Keys and mouse", lambda w: KeysDialog(w.keymap, w).open(), ("?", "F1"), "keyboard-outline",
            ANYWHERE),
    Command("about", "&About", choosers.about, needs=ANYWHERE),
])
# fmt: on

MENUS = FILE, EDIT, SHAPE, GO, MODEL, DISPLAY, VIEW, HELP


def main_window() -> MainWindow:
    """The main window, with this table for its menus and keys."""
    return MainWindow(MENUS, CONTEXT)
