"""The rows of the table of actions for ranges and clips."""

from __future__ import annotations

from aamcore.support.wording import counted
from annotator import theme
from annotator.qt import QtWidgets
from annotator.shell import choosers
from annotator.shell.window import MainWindow
from annotator.shell.window import WindowCommand as Command


def _has_range(w: MainWindow) -> bool:
    return bool(w.document.selected_frames) and w.document.writable


def _accept_range(w: MainWindow) -> None:
    """Asks first, if some of the frames are doubtful."""
    ranges, span = w.workflows.ranges, w.document.selected_frames
    if not (span and (count := ranges.count_doubtful())):
        ranges.accept()
        return
    swapped = ", the objects may have changed places," * (len(w.document.snapshot.tracks) > 1)
    text = (
        f"Of the range's {counted(len(span), 'frame')}, {count:,} {'is' if count == 1 else 'are'} doubtful: a point is "
        f"likely wrong{swapped} or a label has changed since."
    )
    box, role = theme.message_box(w, "Accept the range", text), QtWidgets.QMessageBox.ButtonRole
    others, everything = (
        box.addButton("Leave them out", role.AcceptRole),
        box.addButton("Accept them too", role.YesRole),
    )
    assert others and everything
    box.addButton(QtWidgets.QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(others)
    others.clicked.connect(theme.slot(lambda: ranges.accept(span)))
    everything.clicked.connect(theme.slot(lambda: ranges.accept(span, with_doubtful=True)))
    box.open()


def _toggle_learning(w: MainWindow) -> None:
    teaching = w.workflows.teaching
    if teaching.folders:
        teaching.stop()
    else:
        choosers.choose_folder(w, teaching.learn_from, "A folder whose labels have the same points")


# fmt: off
RANGES = [
    Command("accept_range", "Accept the proposals in the range", _accept_range, ("Shift+Return",), "check-all",
            enabled=_has_range, short="Accept range"),
    Command("clear_range", "Clear the proposals in the range", lambda w: w.workflows.ranges.clear(), icon="eraser",
            enabled=_has_range, short="Clear"),
]
CLIPS = [
    Command("next_clip", "Next &clip", lambda w: w.workflows.clips.step(1), ("J",), repeats=True,
            enabled=lambda w: w.workflows.clips.several),
    Command("previous_clip", "Previous clip", lambda w: w.workflows.clips.step(-1), ("Shift+J",), repeats=True,
            enabled=lambda w: w.workflows.clips.several),
]
LEARN_FROM_FOLDER = Command("learn_from", "The labels of another &folder too…", _toggle_learning,
                            enabled=lambda w: w.document.writable, checked=lambda w: w.workflows.teaching.folders)
# fmt: on
