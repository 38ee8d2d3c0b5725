"""One open set: its document, its workflows and its views. It lives until the set is closed."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from aamcore.labelset import Access, LabelSet
from aamcore.support.arrays import Floats
from annotator import theme
from annotator.dialogs import ScaleDialog, WaitingDialog, make_offers
from annotator.document import Document, edits
from annotator.jobs import JobRunner
from annotator.qt import QtCore, QtWidgets, Signal
from annotator.shell.banner import Banner
from annotator.shell.command import Tab
from annotator.shell.keymap import Keymap
from annotator.shell.label_view import LabelView
from annotator.timeline import Curve
from annotator.tools import ToolMode
from annotator.workflows import Workflows

if TYPE_CHECKING:
    from annotator.viewers import PagedView


class OpenSet(QtWidgets.QWidget):
    """The widget that holds one set's document, workflows and views."""

    changed = Signal()
    """Something that the commands depend on."""
    label_view_wanted = Signal()
    set_wanted = Signal(object)
    """The path of another set, to be opened in place of this one."""

    def __init__(self, labels: LabelSet, jobs: JobRunner, keymap: Keymap) -> None:
        super().__init__()
        self._keymap = keymap
        self.document = document = Document(labels)
        self.workflows = workflows = Workflows(document, jobs)
        for part in document, workflows:  # Their connections, and so their memory, then go with this widget.
            part.setParent(self)
        self.label = LabelView(workflows, keymap)
        self.viewers: dict[Tab, PagedView] = {}
        """Each is built when it is first shown."""
        self.storage_banner = Banner("content-save-alert-outline", "proposed", closable=False)
        self.offer_banner = Banner("lightbulb-on-outline", "proposed")
        self._pages = QtWidgets.QStackedWidget()
        self._pages.addWidget(self.label)
        self.setLayout(theme.column(self.storage_banner, self.offer_banner, self._pages, gap=0))

        for signal in (
            document.shown_changed,
            document.frames_edited,
            document.selection_changed,
            document.range_changed,
            document.project_changed,
            document.model_changed,
            document.undo_stack.indexChanged,
            workflows.training.changed,
            workflows.propagation.changed,
            workflows.frame_suggestions.changed,
            workflows.proposals.changed,
            workflows.views.changed,
            workflows.accepting.review_changed,
            self.label.canvas.state_changed,
            self.label.timeline.player.changed,
        ):
            signal.connect(self._announce)
        document.waiting.connect(lambda edit: WaitingDialog(edit, self).open())
        self.label.canvas.editor.length_clicked.connect(lambda pixels: ScaleDialog(self, workflows, pixels).open())
        document.save_state_changed.connect(self._show_storage)
        workflows.order.offer_due.connect(self._offer_order)
        document.undone.connect(lambda step: document.say(f"Undone: {step.text}."))
        self._show_storage()

    def make_offers(self) -> None:
        if self.document.is_blind:
            text = "This is a blind repeat. Label the starred images, and then compare them with your first labels."
            self.offer_banner.say(text, "Compare", self._keymap["compare"].trigger)
            if self.document.writable and self.document.shown is None:
                self.label.canvas.editor.use(ToolMode.IN_ORDER)
        else:
            make_offers(self, self.workflows, self.offer_banner.say, self.offer_banner.hide, self.set_wanted.emit)

    def show_view(self, view: Tab) -> None:
        if view is not Tab.LABEL and view not in self.viewers:
            self.viewers[view] = self._build(view)
            self._pages.addWidget(self.viewers[view])
        page = self.viewers.get(view, self.label)
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(page)

    def toggle_playing(self, view: Tab) -> None:
        if view in self.viewers:
            self.viewers[view].toggle_playing()
        else:
            self.label.timeline.player.toggle()

    def accept(self, *, every_instance: bool = False) -> None:
        """Enter. It finishes what is under way before it accepts anything."""
        editor, workflows, here = self.label.canvas.editor, self.workflows, self.document.key
        if self.label.timeline.player.pause() or editor.finish():
            return
        was_offered = bool(workflows.frame_suggestions.suggested)
        if not workflows.accepting.accept(every_instance=every_instance, not_there=editor.doubt_commands.not_there):
            return
        if self.document.is_blind and was_offered and not workflows.frame_suggestions.suggested:
            self._keymap["compare"].trigger()
        elif self.document.key != here:
            workflows.fitting.fit_estimates(workflows.accepting.reviewed_point)

    def add_object(self, *, as_copy: bool = False) -> None:
        """A set's first drawing is accepted first, since that makes the scheme which the next object needs."""
        editor = self.label.canvas.editor
        editor.finish()
        if self.document.scheme or self.workflows.accepting.accept(stay=True):
            (editor.duplicate_instance if as_copy else editor.add_instance)()

    def save(self) -> None:
        """Ctrl+S is a habit, and deserves an answer."""
        if self.document.save():
            self.document.say("Everything is saved. Each edit is written as you make it.")

    @property
    def can_undo(self) -> bool:
        return self.document.undo_stack.canUndo() or self.label.canvas.editor.path_tool.drawing

    def undo(self) -> None:
        if not self.label.canvas.editor.undo_last_point():
            self.document.undo()

    def cancel_innermost(self) -> None:
        """Esc in the Label view, with no job to stop: each press undoes the innermost of these."""
        document = self.document
        if self.label.timeline.player.pause() or self.workflows.stop() or self.label.canvas.cancel():
            return
        if document.selected_frames:
            document.select_range(None)
        elif document.shown and document.shown.draft and document.shown.label:
            edits.set_draft(document, None, "Drop draft")

    def finish_edits(self) -> None:
        """Store whatever is half typed or half drawn."""
        self.label.timeline.player.pause()
        self.label.frame_bar.store_note()
        self.label.canvas.editor.finish()

    def release(self) -> None:
        self.blockSignals(True)
        self.hide()
        self.workflows.close()
        self.workflows.jobs.shutdown()
        self.document.close()
        for timer in self.findChildren(QtCore.QTimer):  # Deletion comes later, and none may start a job before it.
            timer.stop()
        self.deleteLater()

    def _announce(self) -> None:
        if not (self.document.gesture or self._keymap.running):  # Each is followed by one refresh when it ends.
            self.changed.emit()

    def _offer_order(self) -> None:
        def choose() -> None:
            self.offer_banner.hide()
            self.workflows.order.set_informative(True)

        text = "Enter can go to the image that would teach the model most, instead of the next. It is in the Go menu."
        self.offer_banner.say(text, "Turn it on", choose)

    def _build(self, view: Tab) -> PagedView:
        from annotator import viewers  # Start-up does not wait for their plots.

        kinds: dict[Tab, Callable[[Workflows], PagedView]] = {
            Tab.MODES: viewers.ModesView,
            Tab.REVIEW: viewers.ReviewView,
            Tab.STUDIES: viewers.StudiesView,
        }
        built = kinds[view](self.workflows)
        built.open_requested.connect(self.label_view_wanted)
        if isinstance(built, viewers.StudiesView):
            built.curve_changed.connect(self._show_curve)
        return built

    def _show_curve(self, name: str, values: Floats | None) -> None:
        self.label.timeline.set_curve(None if values is None else Curve(name, values))

    def _show_storage(self) -> None:
        document, banner = self.document, self.storage_banner
        if document.save_error:
            banner.say(f"Your latest edits are not saved yet. {document.save_error}", "Try again", document.save)
        elif (access := document.label_set.access) is Access.UNWRITABLE:
            text = "This folder cannot be written. You can look and train, but not label."
            banner.say(text, "Keep labels elsewhere…", self._keymap["label_folder"].trigger)
        elif not document.writable:
            banner.say(
                f"{document.title} cannot be changed. {access.value}", "Try again", self._keymap["reopen"].trigger
            )
        else:
            banner.hide()
