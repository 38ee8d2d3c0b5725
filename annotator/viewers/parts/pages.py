"""A view is a row of tabs over pages, and a page works only while it can be seen."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator import theme
from annotator.qt import Qt, QtGui, QtWidgets, Signal
from annotator.workflows import Workflows

Result = TypeVar("Result")


class Page(QtWidgets.QWidget):
    """Shows its content, or else says why it cannot. Connect `invalidate` to whatever the content depends on."""

    open_requested = Signal()
    content_shown = Signal(bool)

    def __init__(self, workflows: Workflows, icon: str, *remedies: QtWidgets.QWidget) -> None:
        """`remedies` are buttons for the empty state."""
        super().__init__()
        self.workflows, self.document = workflows, workflows.document
        self.content, self.empty = QtWidgets.QWidget(), theme.EmptyState(icon, "", "", *remedies)
        self.controls = QtWidgets.QWidget()
        """The view shows it beside the tabs."""
        self._stack = QtWidgets.QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.content)
        self._stack.currentChanged.connect(lambda place: self.content_shown.emit(place > 0))
        self._stale = True
        self._key = f"{type(self).__name__} {id(self)}"
        workflows.training.changed.connect(self._training_changed)

    def refresh(self) -> None:
        """Bring the content up to date."""
        raise NotImplementedError

    def toggle_playing(self) -> None:
        """What Space does here."""

    def invalidate(self) -> None:
        if self.isVisible():
            self.refresh()
        self._stale = not self.isVisible()

    @property
    def has_content(self) -> bool:
        return self._stack.currentWidget() is self.content

    def show_content(self) -> None:
        self._stack.setCurrentWidget(self.content)

    def say(self, title: str, advice: str) -> None:
        self.empty.say(title, advice)
        self._stack.setCurrentWidget(self.empty)

    def say_no_model(self) -> None:
        self.stop()
        training = self.workflows.training
        if training.busy:
            self.say("Learning from the labels…", "This page fills in when the model is ready.")
        elif training.error:
            self.say("The model could not be trained", training.error)
        else:
            self.say("No model yet", "Label a few images in the Label view, or load a model in its Model panel.")

    def compute(self, title: str, work: Callable[[Progress], Result], then: Callable[[Result], object]) -> None:
        """Run the page's one job, in place of any that it had. What is on show stays until the result is in."""

        def ended() -> None:
            self._stale |= job.cancelled
            if job.cancelled and not self.has_content:
                self.say_stopped()

        self.stop()
        if not self.has_content:
            self.say(f"{title}…", "Esc stops it.")
        job = self.workflows.jobs.run(title, work, then, on_error=self._fail, on_end=ended, key=self._key)

    def say_stopped(self) -> None:
        self.say("Stopped", "Come back to this page to start again.")

    @property
    def computing(self) -> bool:
        return self.workflows.jobs.find(self._key) is not None

    def stop(self) -> None:
        self.workflows.jobs.cancel(self._key)

    def save(self, what: str, path: Path, write: Callable[[Progress], object]) -> None:
        """Write a file in the background, and say when it is done."""
        self.workflows.jobs.run(f"Saving {what}", write, lambda _: self.document.say(f"Saved {path}"))

    def open_image(self, name: str, points: tuple[int, ...] = ()) -> None:
        """Go to that label in the editor, with those points selected."""
        key = self.document.snapshot.key_of(name)
        if key is None:
            self.document.say(f"{name or 'This blend of labels'} came with the loaded model, and is not in this set.")
            return
        self.document.go_to(*key)
        self.document.select(points)
        self.open_requested.emit()

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        if self._stale:
            self.invalidate()

    def _training_changed(self) -> None:
        if self.document.model is None and not self.has_content and not self.computing:
            self.invalidate()

    def _fail(self, error: Exception) -> None:
        self.say("This cannot be shown", str(error))
        if not isinstance(error, AamError):
            raise error


class PagedView(QtWidgets.QWidget):
    open_requested = Signal()
    """The document is on a frame that the user wants to edit."""

    def __init__(self, pages: dict[str, Page]) -> None:
        super().__init__()
        self.pages = pages
        self.tabs = QtWidgets.QTabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._stack, self._controls = QtWidgets.QStackedWidget(), QtWidgets.QStackedWidget()
        self._controls.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Fixed)
        for title, page in pages.items():
            self.tabs.addTab(title)
            self._stack.addWidget(page)
            self._controls.addWidget(page.controls)
            page.open_requested.connect(self.open_requested)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs.currentChanged.connect(self._controls.setCurrentIndex)
        layout = theme.column(theme.row(self.tabs, self._controls), self._stack)
        layout.setContentsMargins(theme.MARGIN, theme.GAP // 2, theme.MARGIN, theme.MARGIN)
        self.setLayout(layout)

    @property
    def page(self) -> Page:
        return list(self.pages.values())[self.tabs.currentIndex()]

    def toggle_playing(self) -> None:
        self.page.toggle_playing()
