"""The main window. It wires the parts together, and does none of their work."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import sample_sets
from aamcore.labelset import Access, LabelSet
from aamcore.support.progress import Progress
from annotator import desktop, dialogs, theme
from annotator.canvas import Canvas
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import QtCore, QtGui, QtWidgets
from annotator.settings import Setting
from annotator.shell.banner import Banner
from annotator.shell.command import Command, Menu, Needs, Tab
from annotator.shell.keymap import Keymap, TypingGuard
from annotator.shell.label_view import LabelView
from annotator.shell.open_set import OpenSet
from annotator.shell.start import StartView, add_recent
from annotator.shell.status_bar import StatusBar
from annotator.shell.toolbar import Toolbar
from annotator.workflows import Workflows

GEOMETRY = Setting("window_geometry", "")
_TITLE_BAR = 32
"""A widget's size leaves it out. Without room for it, a small screen would hide the status bar."""


class MainWindow(QtWidgets.QMainWindow):
    def __init__(self, menus: Sequence[Menu[MainWindow]], context_menu: Menu[MainWindow]) -> None:
        super().__init__()
        self.jobs = JobRunner(self)
        self.current_set: OpenSet | None = None
        self.view: Tab = Tab.START
        self.keymap: Keymap = Keymap(self, menus, self._needs_met)
        self.toolbar = Toolbar(self.keymap)
        self.status = StatusBar(self.jobs, self.keymap.button("stop"))
        self.banner = Banner("alert-circle-outline", "lost")
        self.start = StartView(self.keymap, self.jobs)
        self._opening = theme.EmptyState("folder-open-outline", "", "")
        self._pages = QtWidgets.QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self._opening)
        centre = QtWidgets.QWidget()
        centre.setLayout(theme.column(self.banner, self._pages, gap=0))
        self.setCentralWidget(centre)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setMenuBar(self.keymap.menu_bar())
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QtCore.QByteArray.fromHex(GEOMETRY.get().encode())):
            room = self.screen().availableSize() - QtCore.QSize(0, _TITLE_BAR)  # type: ignore[union-attr]
            self.resize(QtCore.QSize(1440, 900).boundedTo(room))

        self.context_menu = QtWidgets.QMenu(self)
        self.keymap.fill(self.context_menu, context_menu.entries)
        self.start.path_chosen.connect(self.open)
        self.start.sample_chosen.connect(self.open_sample)
        self.keymap.ran.connect(self._show_state)
        self.jobs.failed.connect(self._report_failure)
        TypingGuard(self).finished.connect(self._take_keyboard_back)
        self.show_view(Tab.START)

    # The commands that need an open set reach its parts through these.

    @property
    def open_set(self) -> OpenSet:
        assert self.current_set is not None
        return self.current_set

    @property
    def document(self) -> Document:
        return self.open_set.document

    @property
    def workflows(self) -> Workflows:
        return self.open_set.workflows

    @property
    def label(self) -> LabelView:
        return self.open_set.label

    @property
    def canvas(self) -> Canvas:
        return self.label.canvas

    @property
    def labelling(self) -> bool:
        return self.view is Tab.LABEL

    def open(self, path: Path) -> None:
        self._open(path.absolute().name, lambda: path)

    def open_sample(self, name: str) -> None:
        self._open("the sample set", lambda: sample_sets.copy(name))

    def reopen(self) -> None:
        path = self.document.label_set.path
        if self.close_set():
            self.open(path)

    def close_set(self) -> bool:
        """False if the user would rather keep it open, because some edits could not be saved."""
        if current_set := self.current_set:
            current_set.finish_edits()
            if not dialogs.confirm_close(self, current_set.document):
                return False
            self.current_set, self.view = None, Tab.START
            for dialog in self.findChildren(QtWidgets.QDialog):
                dialog.reject()
            self.show_view(Tab.START)
            current_set.release()
        return True

    def show_view(self, view: Tab) -> None:
        if self.current_set and view is not Tab.START:
            self.current_set.show_view(view)
            self._pages.setCurrentWidget(self.current_set)
            self.current_set.setFocus()
        else:
            self._pages.setCurrentWidget(self.start)
        self.view = view
        self.toolbar.show_view(view, self.current_set is not None)
        title = f"{self.document.title} – {desktop.APP_NAME}" if self.current_set else desktop.APP_NAME
        self.setWindowTitle(title.replace("[*]", "[*][*]"))
        self._show_saving()
        self._show_state()

    def stop(self) -> None:
        """Esc."""
        if self.labelling and self.document.gesture:
            self.canvas.cancel()
        elif self.labelling and self.workflows.propagation.stop():  # With any runs that wait behind it.
            self.status.say("Stopped. What was done is kept.")
        elif job := self.jobs.stop_newest():
            self.status.say(f"Stopped: {job.title}.")
        elif not self.banner.dismiss() and self.labelling:
            self.open_set.cancel_innermost()

    def report_bug(self, summary: str, details: str) -> None:
        def show_details() -> None:
            box = theme.message_box(self, "Unexpected error", summary)
            box.setDetailedText(details)
            box.open()

        unsaved = self.current_set and self.document.save_error
        text = "Something went wrong" + ("." if unsaved else ", but your finished edits are saved.")
        self.banner.say(f"{text} {summary}", "Details", show_details)

    def _open(self, name: str, locate: Callable[[], Path]) -> None:
        def work(progress: Progress) -> LabelSet:
            labels = LabelSet.open(locate())
            if progress.cancelled:
                labels.close()
            return labels

        def take(labels: LabelSet) -> None:
            # The set that is open stays so until another has been read. It may be the one that holds the lock.
            again = self.current_set is not None and labels.access in (Access.LOCKED, Access.NESTED)
            if not self.close_set():
                labels.close()
            elif again:
                labels.close()
                self._open(name, locate)
            else:
                self._adopt(labels)

        def end() -> None:
            if self.current_set is None and not self.jobs.find("open"):
                self.show_view(Tab.START)

        self.banner.hide()
        self.jobs.run(f"Opening {name}", work, take, on_end=end, key="open")
        if self.current_set is None:
            self._opening.say(f"Opening {name}…", "")
            self._pages.setCurrentWidget(self._opening)

    def _adopt(self, labels: LabelSet) -> None:
        self.current_set = current_set = OpenSet(labels, self.jobs, self.keymap)
        self._pages.addWidget(current_set)
        self.status.message.clear()
        current_set.changed.connect(self._show_state)
        current_set.set_wanted.connect(self.open)
        current_set.label_view_wanted.connect(self.keymap["view_label"].trigger)
        self.document.message.connect(self.status.say)
        self.document.frame_changed.connect(self.status.message.clear)
        self.document.failed.connect(self.banner.say)
        self.document.save_state_changed.connect(self._show_saving)
        self.canvas.context_menu_requested.connect(self.context_menu.popup)
        add_recent(labels.path)
        self.show_view(Tab.LABEL)
        current_set.make_offers()

    def _needs_met(self) -> dict[Needs, bool]:
        return {
            Needs.NOTHING: True,
            Needs.SET: self.current_set is not None,
            Needs.VIEW: self.view is not Tab.START,
            Needs.FRAME: self.view in (Tab.LABEL, Tab.MODES),
            Needs.LABEL_VIEW: self.labelling,
        }

    def _show_state(self) -> None:
        self.keymap.refresh()
        self.keymap.specify("undo", self.document.undo_stack.undoText() if self.current_set else "")
        self.keymap.specify("redo", self.document.undo_stack.redoText() if self.current_set else "")
        if self.labelling:
            self.label.show_hint()

    def _show_saving(self) -> None:
        if self.current_set is None:
            self.status.saving.clear()
        elif self.document.save_error:
            self.status.saving.setText("Not saved")
        else:
            self.status.saving.setText("Saved as you work" if self.document.writable else "Read-only")

    def _report_failure(self, title: str, reason: str) -> None:
        self.banner.say(f"{title} failed. {reason}")

    def _take_keyboard_back(self) -> None:
        if self.labelling:
            self.canvas.setFocus()

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent | None) -> None:
        if event and _dropped_paths(event):
            event.setDropAction(QtCore.Qt.DropAction.CopyAction)  # After a move, the source would delete its files.
            event.accept()

    def dropEvent(self, event: QtGui.QDropEvent | None) -> None:
        if event and (paths := _dropped_paths(event)):
            event.setDropAction(QtCore.Qt.DropAction.CopyAction)
            event.accept()
            self.open(Path(os.path.commonpath(paths)))

    def keyPressEvent(self, event: QtGui.QKeyEvent | None) -> None:
        if event:
            self.keymap.run_typed_with_altgr(event)

    def keyReleaseEvent(self, event: QtGui.QKeyEvent | None) -> None:
        if event and not event.isAutoRepeat():
            self.keymap.release_held()

    def changeEvent(self, event: QtCore.QEvent | None) -> None:
        if event and event.type() == QtCore.QEvent.Type.ActivationChange:
            self.keymap.release_held()
        super().changeEvent(event)

    def closeEvent(self, event: QtGui.QCloseEvent | None) -> None:
        assert event is not None
        event.setAccepted(self.close_set())
        if event.isAccepted():
            self.jobs.shutdown()
            GEOMETRY.set(self.saveGeometry().toHex().data().decode())


def _dropped_paths(event: QtGui.QDropEvent) -> list[str]:
    data = event.mimeData()
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []


WindowCommand = Command[MainWindow]
WindowMenu = Menu[MainWindow]
