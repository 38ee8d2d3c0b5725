"""The page that works through the audit's list. It changes a label only when a button says so."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aamcore.evaluation import FEWEST_LABELS, Finding, audit_set
from aamcore.geometry import diagonal
from aamcore.labelset import Edit, Key, Snapshot, Status
from aamcore.shapes import Shape
from aamcore.support.arrays import Image
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator import theme
from annotator.document import edits
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.pages import Page
from annotator.viewers.review.findings_list import FindingDelegate, FindingsModel
from annotator.workflows import Workflows

_CLOSE_UP = 0.1  # a close-up reaches at least this share of the diagonal each way
_ROOM_FOR_TAGS = 1.3


class SuspectsPage(Page):
    def __init__(self, workflows: Workflows) -> None:
        start = theme.button("Check the labels", lambda: self.check(), primary=True)
        super().__init__(workflows, "clipboard-check-outline", start)
        self.start = start
        self._audited: dict[Key, Shape | None] = {}
        """Each label as it was when it was judged."""
        self._checked = ""
        self._pixels: tuple[int, Image] | None = None
        self.model, self.list = FindingsModel(self._outcome, self), QtWidgets.QListView()
        self.list.setModel(self.model)
        self.list.setItemDelegate(FindingDelegate(self.list))
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Labels, worst first")
        self.view, self.close_up = FigureView(zoomable=True), FigureView(zoomable=True)
        self.title, self.reason = theme.ElidedLabel(role="title"), theme.Label(wrap=True)
        self.key, self.status = theme.ElidedLabel(role="muted"), theme.ElidedLabel(role="muted")
        self.again = theme.button("Check again", self.check, "refresh", tip="Judge the labels as they are now")
        self.edit = theme.button("Open in the editor", self._edit, "pencil", primary=True)
        self.adopt = theme.button(
            "Use the suggestion", self._adopt, "auto-fix", tip="Make it the label. Ctrl+Z takes that back."
        )
        self.exclude = theme.button("Exclude", lambda: self._mark("excluded"), "cancel", tip="Keep it out of training")
        self.approve = theme.button(
            "Unusual but right", lambda: self._mark("unusual"), "check", tip="Stop asking about it"
        )
        for button in self.exclude, self.approve:
            button.setCheckable(True)
        self._lay_out()
        selection = self.list.selectionModel()
        assert selection
        selection.currentChanged.connect(self._load)
        self.list.doubleClicked.connect(self._edit)
        self.list.installEventFilter(self)
        self.document.frames_edited.connect(self._labels_edited)
        self.document.project_changed.connect(self.invalidate)

    @property
    def _labels(self) -> Snapshot:
        return self.document.snapshot

    @property
    def finding(self) -> Finding | None:
        row = self.list.currentIndex().row()
        return self.model.findings[row] if row >= 0 else None

    def refresh(self) -> None:
        if self.has_content:
            self._describe()
        elif not self.computing:
            self.check()

    def check(self) -> None:
        self.start.hide()
        if self._labels.label_count < FEWEST_LABELS:
            advice = f"Each label is judged by the others. Make at least {FEWEST_LABELS} in the Label view."
            self.say("Too few labels to compare", advice)
            return
        labels, model = self._labels, self.document.model

        def work(progress: Progress) -> tuple[list[Finding], dict[Key, Shape | None]]:
            findings = audit_set(labels, model=model, progress=progress)
            return findings, {found.key: labels.label(found.key) for found in findings}

        self.compute("Checking the labels", work, lambda result: self._receive(*result))

    def say_stopped(self) -> None:
        self.say("Stopped", "The check takes a few seconds, and changes nothing.")
        self.start.show()

    def eventFilter(self, watched: QtCore.QObject | None, event: QtCore.QEvent | None) -> bool:
        pressed = isinstance(event, QtGui.QKeyEvent) and event.type() == QtCore.QEvent.Type.KeyPress and event.key()
        if pressed in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._edit()
            return True
        return False

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        super().showEvent(event)
        QtCore.QTimer.singleShot(0, self.list.setFocus)

    def _lay_out(self) -> None:
        self.controls.setLayout(theme.row(None, self.status, self.again, gap=theme.MARGIN))
        self.again.setEnabled(False)
        self.content_shown.connect(self.again.setEnabled)
        self._list_card = Card("Worst first", self.list)
        self._list_card.setFixedWidth(300)
        actions = theme.row(self.edit, self.adopt, None, self.exclude, self.approve)
        self._detail = Card("", self.title, self.reason, theme.row(self.view, self.close_up), self.key, actions)
        self.content.setLayout(theme.row(self._list_card, self._detail))

    def _receive(self, findings: list[Finding], audited: dict[Key, Shape | None]) -> None:
        self._audited, summaries = audited, self._labels.track_summaries
        accepted = sum(int((each.label_status == Status.ACCEPTED).sum()) for each in summaries.values())
        labels = sum(
            summaries[each.track].label_status[each.index] != Status.ACCEPTED
            for each in findings
            if each.track in summaries
        )
        self._checked = counted(int(labels), "label") + f" and {counted(accepted, 'accepted frame')}" * bool(accepted)
        self.model.show(sorted(findings, key=lambda finding: self._labels.review(finding.key).unusual))
        self.show_content()
        self.list.setCurrentIndex(self.model.index(0))
        if self.isVisible():
            self.list.setFocus()

    def _changed(self, finding: Finding) -> bool:
        """A new name or colour for a point is no change."""
        now, then = self._labels.label(finding.key), self._audited.get(finding.key)
        alike = now and then and now.scheme.layout == then.scheme.layout
        return now != (replace(then, scheme=now.scheme) if now and then and alike else then)

    def _suggestion(self, finding: Finding) -> Shape | None:
        label = self._labels.label(finding.key)
        if label is None or finding.suggestion is None or self._changed(finding):
            return None
        return replace(finding.suggestion, scheme=label.scheme)

    def _outcome(self, finding: Finding) -> str:
        excluded, unusual = self._verdicts(finding)
        if excluded or unusual:
            return "Excluded" if excluded else "Unusual but right"
        return "Changed since the check" if self._changed(finding) else ""

    def _verdicts(self, finding: Finding) -> tuple[bool, bool]:
        """Whether a person has excluded its frame, and whether they found it unusual but right."""
        return self._labels.marks(finding.index).excluded, self._labels.review(finding.key).unusual

    def _labels_edited(self) -> None:
        if self.has_content or not self.start.isVisibleTo(self):
            self.invalidate()

    def _load(self) -> None:
        self._describe()
        if finding := self.finding:
            self.workflows.jobs.run(
                "Reading the image",
                lambda _: self.workflows.images.read(finding.index),
                lambda image: self._loaded(finding.index, image),
                on_error=lambda error: self.key.setText(str(error)),
                key="review image",
                quiet=True,
            )

    def _loaded(self, index: int, image: Image) -> None:
        self._pixels = index, image
        self._describe()

    def _describe(self) -> None:
        suspects = [finding for finding in self.model.findings if finding.suspect]
        waiting = sum(not self._outcome(finding) for finding in suspects)
        summary = f"{len(suspects)} suspect, {waiting} still to look at" if suspects else "none is suspect"
        self.status.setText(f"{self._checked} checked: {summary}")
        self.list.doItemsLayout()
        if not (finding := self.finding):
            return
        label = self._labels.label(finding.key)
        suggestion = self._suggestion(finding)
        self._detail.set_title(
            f"Score {finding.score:.1f}: {'suspect' if finding.suspect else 'normal, as it is below 1'}"
        )
        self.title.setText(f"{finding.name}: {finding.fault.value}")
        self.reason.setText("The label has changed since it was judged." if self._changed(finding) else finding.reason)
        self.key.setText(_key(label, suggestion))
        self.adopt.setEnabled(suggestion is not None and self.document.writable)
        for button, down in zip((self.exclude, self.approve), self._verdicts(finding), strict=True):
            button.setChecked(down)
            button.setEnabled(self.document.writable)
        self._draw(finding, label, suggestion)

    def _draw(self, finding: Finding, label: Shape | None, suggestion: Shape | None) -> None:
        if self._pixels is None or self._pixels[0] != finding.index:
            whole, close = None, None
        else:
            whole, close = _scenes(self._pixels[1], label, suggestion, finding.points)
            self.close_up.setVisible(close is not None)
        self.view.show_figure(whole)
        self.close_up.show_figure(close)

    def _edit(self) -> None:
        if finding := self.finding:
            self.open_image(finding.name, () if self._changed(finding) else finding.points)

    def _adopt(self) -> None:
        finding = self.finding
        suggestion = self._suggestion(finding) if finding else None
        if finding and suggestion and self.document.apply(Edit(labels={finding.key: suggestion}), "Use the suggestion"):
            self._go_on()

    def _mark(self, mark: str) -> None:
        if finding := self.finding:
            excluded, unusual = self._verdicts(finding)
            if mark == "excluded":
                edits.set_marks(self.document, [finding.index], excluded=not excluded)
            else:
                edits.set_unusual(self.document, finding.key, not unusual)
            if self._verdicts(finding) > (excluded, unusual):
                self._go_on()
            self._describe()

    def _go_on(self) -> None:
        """To the next suspect that nothing has been done about."""
        later = enumerate(self.model.findings)
        here = self.list.currentIndex().row()
        row = next((row for row, found in later if row > here and found.suspect and not self._outcome(found)), here)
        self.list.setCurrentIndex(self.model.index(row))


def _scenes(
    image: Image, label: Shape | None, suggestion: Shape | None, points: tuple[int, ...]
) -> tuple[Figure, Figure | None]:
    """The whole label and, where the points concerned are a small part of it, a close-up."""
    if label is None:
        return Figure(image), None
    points = tuple(point for point in points if point < label.scheme.size and label.present[point])
    numbers = _new_numbers(label, suggestion)
    name, number, ghost = label.scheme.point_name, label.scheme.number, None if numbers else suggestion
    tags = {point: f"{number(point)} → {number(numbers[point])}" if numbers else name(point) for point in points}
    shapes = np.array([shape.points for shape in (label, ghost) if shape])
    whole = Figure(image, label, ghost, points, tags, focus=shapes.reshape(-1, 2))
    near, size = shapes[:, list(points)].reshape(-1, 2), diagonal(label.points)
    if not points or diagonal(near) > size / 2:
        return whole, None
    centre = np.nanmean(near, axis=0)
    focus = centre + np.vstack([_ROOM_FOR_TAGS * (near - centre), _CLOSE_UP * size * np.array([[-1, -1], [1, 1]])])
    return replace(whole, tags={}), replace(whole, focus=focus)


def _new_numbers(label: Shape, suggestion: Shape | None) -> list[int]:
    """The number that each point would have, if the suggestion only renumbers them."""
    if suggestion is None:
        return []
    old, new = np.lexsort(label.points.T), np.lexsort(suggestion.points.T)
    same_places = np.array_equal(label.points[old], suggestion.points[new], equal_nan=True)
    return list(new[np.argsort(old)].tolist()) if same_places else []


def _key(label: Shape | None, suggestion: Shape | None) -> str:
    if label is None or suggestion is None:
        return ""
    if _new_numbers(label, suggestion):
        return "The suggestion keeps every place, and renumbers the ringed points as shown."
    return "The label is blue, and the suggestion pink."
