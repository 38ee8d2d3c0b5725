"""The questions that the commands on tracks ask."""

from __future__ import annotations

import numpy as np

from aamcore.support.wording import counted
from annotator import theme
from annotator.dialogs.describing import ask_for_text, choose_colour
from annotator.qt import QtGui, QtWidgets
from annotator.tools import Editor


def ask_for_track_name(parent: QtWidgets.QWidget, editor: Editor) -> None:
    track = editor.document.labels.track
    ask_for_text(
        parent, "Name of the object", track.title, lambda name: editor.instance_commands.rename(name, track.key)
    )


def ask_for_track_colour(parent: QtWidgets.QWidget, editor: Editor) -> None:
    now = theme.track_colour(editor.document.snapshot.tracks, editor.document.key.track)
    choose_colour(parent, now, editor.instance_commands.set_colour)


def confirm_deleting_track(parent: QtWidgets.QWidget, editor: Editor) -> None:
    labels = editor.document.labels
    if count := int(np.count_nonzero(labels.label_status)):
        text = f"This deletes {labels.track.title} and its {counted(count, 'label')}. One Undo brings it all back."
        theme.confirm(parent, "Delete the track", text, "Delete", editor.instance_commands.delete_track)
    else:
        editor.instance_commands.delete_track()


def choose_track_to_swap(parent: QtWidgets.QWidget, editor: Editor, *, onwards: bool) -> None:
    """With only one other track, there is nothing to ask."""
    commands, others = editor.instance_commands, editor.instance_commands.other_tracks
    if len(others) == 1:
        commands.swap(others[0].key, onwards=onwards)
        return
    menu = QtWidgets.QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    for track in others:
        swap = theme.slot(lambda key=track.key: commands.swap(key, onwards=onwards))  # type: ignore[misc]
        menu.addAction(f"Swap with {theme.menu_text(track.title)}", swap)
    menu.popup(QtGui.QCursor.pos())
