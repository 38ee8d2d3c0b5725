"""The page that measures the model, and plots the results."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aamcore import evaluation
from aamcore.evaluation import Evaluation, Plot
from aamcore.fitting import Search
from aamcore.model import Model, Settings
from aamcore.shapes import Example
from aamcore.support.progress import Progress
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.theme.files import ask_to_save
from annotator.viewers.parts.cards import Card, ChartCard, scrolling
from annotator.viewers.parts.pages import Page
from annotator.workflows import Workflows

_FOLDS = 5
_STARTS = {"Start near the label": "pseudo", "Start unaided": "auto"}
_GROUPS_TIP = "A regular expression that finds the person or patient in a name. Each is left out as a whole."
_HEADLINES = ("point_to_point", "point_to_curve", "relative_error", "overlap", "texture_error")


class _Subject(NamedTuple):
    model: Model
    settings: Settings
    examples: list[Example]
    search: Search | None
    starts: str
    groups: str


class _Report(NamedTuple):
    plots: Sequence[Plot]
    trials: Evaluation | None = None


class _Test(NamedTuple):
    title: str
    about: str
    run: Callable[[_Subject, Progress], _Report]
    holds_out: bool = False


def _cross_validate(subject: _Subject, folds: int | None, progress: Progress) -> _Report:
    model = subject.model
    inherited = [exemplar for exemplar in model.exemplars if exemplar.inherited]
    result = evaluation.cross_validate(
        evaluation.grouped(subject.examples, subject.groups) if subject.groups else subject.examples,
        folds=folds,
        settings=subject.settings,
        base=model.retrained(inherited) if inherited else None,
        starts=subject.starts,
        search=subject.search,
        progress=progress,
    )
    return _Report(result.plots(), result)


_TESTS = (
    _Test(
        "Cross-validation",
        f"Each of {_FOLDS} parts of the set is fitted by a model of the rest.",
        lambda subject, progress: _cross_validate(subject, _FOLDS, progress),
        holds_out=True,
    ),
    _Test(
        "Leave one out",
        "Each label is fitted by a model of all the others. It trains a model for each, so it suits small sets.",
        lambda subject, progress: _cross_validate(subject, None, progress),
        holds_out=True,
    ),
    _Test(
        "Model quality",
        "Compactness, generalisation and specificity against the number of modes.",
        lambda subject, progress: _Report(evaluation.model_quality(subject.model, progress=progress).plots()),
    ),
    _Test(
        "Convergence",
        "How far from the label the search can start, and still come home. It uses the training images.",
        lambda subject, progress: _Report(
            evaluation.convergence(subject.model, subject.examples, search=subject.search, progress=progress).plots()
        ),
    ),
    _Test(
        "Prediction",
        "The displacement that the classic search's update matrix predicts, against the true one.",
        lambda subject, progress: _Report(
            evaluation.prediction_test(subject.model, subject.examples, progress=progress).plots()
        ),
    ),
)


class EvaluationPage(Page):
    """A test can take a while, so it runs only when asked. Its last result stays until it is run again."""

    def __init__(self, workflows: Workflows) -> None:
        start = theme.button("Run", lambda: self.run(), "play", primary=True)
        super().__init__(workflows, "chart-line", start)
        self.start, self.again = start, theme.button("Run again", self.run, "refresh")
        self.tests, self.starts, self.groups = QtWidgets.QComboBox(), QtWidgets.QComboBox(), QtWidgets.QLineEdit()
        self.tests.addItems(test.title for test in _TESTS)
        self.starts.addItems(_STARTS)
        self.groups.setPlaceholderText("Group by, as in ^\\d+")
        self.groups.setToolTip(theme.tooltip(_GROUPS_TIP))
        self.groups.setFixedWidth(170)
        for widget, name in (self.tests, "Test"), (self.starts, "Start"), (self.groups, "Group by"):
            widget.setAccessibleName(name)
        for box in self.tests, self.starts:
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.save_table = theme.icon_button("table-arrow-down", "Save every search as CSV", self._save_table)
        self.note = theme.Label(role="muted", wrap=True)
        self.cards: list[ChartCard] = []
        self._results: dict[_Test, tuple[_Subject, _Report]] = {}
        self._drawn: _Report | None = None
        self._scroller = scrolling(QtWidgets.QWidget())
        self.controls.setLayout(theme.row(None, self.groups, self.starts, self.tests, self.again))
        caption = theme.row(self.note, self.save_table)
        caption.setStretch(0, 1)
        self.content.setLayout(theme.column(caption, self._scroller))
        self.again.setEnabled(False)
        self.content_shown.connect(self.again.setEnabled)
        self.tests.currentIndexChanged.connect(self._choose)
        for signal in (
            self.document.model_changed,
            workflows.proposals.search_changed,
            self.starts.currentIndexChanged,
            self.groups.textChanged,
        ):
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        test, model = _TESTS[self.tests.currentIndex()], self.document.model
        for widget in self.starts, self.groups:
            widget.setVisible(test.holds_out)
        if model is None:
            self.say_no_model()
        elif test in self._results:
            subject, report = self._results[test]
            current = subject == self._subject(model, subject.examples)
            skipped = [str(problem) for problem in report.trials.problems[:3]] if report.trials else []
            age = [] if current else ["The model or a choice has changed since this was run."]
            self.note.setText(" ".join([test.about, *skipped, *age]))
            self._draw(report)
        elif not self.computing:
            self.say(test.title, test.about)

    def run(self) -> None:
        test, model = _TESTS[self.tests.currentIndex()], self.document.model
        assert model
        subject = self._subject(model, self.document.snapshot.examples())

        def keep(report: _Report) -> None:
            self._results[test] = subject, report
            self.invalidate()

        self.compute(test.title, lambda progress: test.run(subject, progress), keep)
        self.start.hide()

    def say_stopped(self) -> None:
        self.invalidate()

    def say(self, title: str, advice: str) -> None:
        super().say(title, advice)
        self.start.setVisible(self.document.model is not None and not self.computing)

    def _subject(self, model: Model, examples: list[Example]) -> _Subject:
        starts, search = _STARTS[self.starts.currentText()], self.workflows.proposals.search
        settings = self.workflows.training.settings if self.workflows.training.preliminary else model.settings
        return _Subject(model, settings, examples, search, starts, self.groups.text().strip())

    def _choose(self) -> None:
        self.stop()
        self.invalidate()

    def _draw(self, report: _Report) -> None:
        if report is not self._drawn:
            self._drawn, self.cards = report, [self._card(plot, report.trials) for plot in report.plots]
            grid, across = QtWidgets.QGridLayout(), 2 if len(self.cards) in (2, 4) else 3
            for place, card in enumerate(self.cards):
                grid.addWidget(card, *divmod(place, across))
                grid.setColumnStretch(place % across, 1)
            body, layout = QtWidgets.QWidget(), theme.column(theme.row(*_tiles(report.trials)), grid)
            layout.setStretch(1, 1)
            body.setLayout(layout)
            self._scroller.setWidget(body)
        self.save_table.setVisible(report.trials is not None)
        self.show_content()

    def _card(self, plot: Plot, result: Evaluation | None) -> ChartCard:
        """Where there is a dot for each search, a click opens its image."""
        if result is None or plot.series[0].style != "points":
            return ChartCard(plot)
        names = [trial.name for trial in result.trials]
        card = ChartCard(plot, [f"Open {name}" for name in names])
        card.chart.picked.connect(lambda place: self.open_image(names[place]))
        return card

    def _save_table(self) -> None:
        assert self._drawn and self._drawn.trials
        result = self._drawn.trials

        def save(path: Path) -> None:
            self.save("the table", path, lambda _: evaluation.write_trials(path, result))

        ask_to_save(self, "Save every search", "evaluation", {".csv": "CSV table"}, save)


def _tiles(result: Evaluation | None) -> Iterator[Card]:
    for measure, row in result.summary().items() if result else ():
        if measure in _HEADLINES and math.isfinite(row["mean"]):
            detail = f"± {row['standard_error']:.2g}; the median is {row['median']:.3g}"
            yield Card(
                evaluation.MEASURES[measure], theme.Label(f"{row['mean']:.3g}", "title"), theme.Label(detail, "muted")
            )
