"""The rows of the table of actions for several objects in a frame."""

from __future__ import annotations

from annotator import dialogs
from annotator.shell.window import MainWindow
from annotator.shell.window import WindowCommand as Command
from annotator.shell.window import WindowMenu as Menu


def _several(w: MainWindow) -> bool:
    return w.canvas.editor.instance_commands.several


def _can_change_tracks(w: MainWindow) -> bool:
    return w.document.writable and not w.workflows.propagation.running


def _can_swap(w: MainWindow) -> bool:
    return _several(w) and _can_change_tracks(w)


def _has_shape(w: MainWindow) -> bool:
    return w.document.writable and w.document.shown is not None


# fmt: off
OBJECTS = Menu("Ob&jects", [
    Command("add_instance", "&Add an object", lambda w: w.open_set.add_object(), ("Shift+O",), "plus",
            enabled=lambda w: w.document.writable and (w.document.scheme or w.document.shown)),
    Command("find_objects", "&Find every object here", lambda w: w.workflows.fitting.find_every_object(), ("B",),
            enabled=lambda w: w.document.model and not w.workflows.propagation.running),
    Command("duplicate_instance", "Du&plicate this object", lambda w: w.open_set.add_object(as_copy=True),
            ("Ctrl+Shift+D",), enabled=_has_shape),
    Command("delete_instance", "&Delete this object from the frame",
            lambda w: w.canvas.editor.instance_commands.delete(), ("Shift+Del",), enabled=_has_shape),
    None,
    Command("next_instance", "Select the &next object", lambda w: w.canvas.editor.instance_commands.cycle(1), ("Tab",),
            enabled=_several, repeats=True),
    Command("previous_instance", "Select the p&revious object", lambda w: w.canvas.editor.instance_commands.cycle(-1),
            ("Shift+Tab",), enabled=_several, repeats=True),
    Command("accept_all", "A&ccept all the objects and go on", lambda w: w.open_set.accept(every_instance=True),
            ("Ctrl+Return",), enabled=lambda w: w.document.writable and _several(w)),
    None,
    Command("swap_tracks", "&Swap with another track here, or over the range",
            lambda w: dialogs.choose_track_to_swap(w, w.canvas.editor, onwards=False), ("Shift+Y",), enabled=_can_swap),
    Command("swap_tracks_onwards", "Swap with another track from here &on",
            lambda w: dialogs.choose_track_to_swap(w, w.canvas.editor, onwards=True), ("Shift+X",), "swap-horizontal",
            enabled=_can_swap),
    None,
    Command("rename_track", "Na&me the track…", lambda w: dialogs.ask_for_track_name(w, w.canvas.editor), ("Shift+F2",),
            enabled=_can_change_tracks),
    Command("colour_track", "Co&lour the track…", lambda w: dialogs.ask_for_track_colour(w, w.canvas.editor),
            enabled=lambda w: w.document.writable and _several(w)),
    Command("delete_track", "Delete the whole &track…", lambda w: dialogs.confirm_deleting_track(w, w.canvas.editor),
            enabled=_can_swap),
])
# fmt: on
