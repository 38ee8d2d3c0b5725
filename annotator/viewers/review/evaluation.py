"""The page that measures the model, and plots the results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from aamcore import evaluation
from aamcore.evaluation import Plot
from aamcore.fitting import Search
from aamcore.model import Model
from aamcore.progress import Progress
from aamcore.shapes import Example
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.viewers.parts.cards import Card, ChartCard, scrolling
from annotator.viewers.parts.pages import Page
from annotator.workflows import Workflows

_FOLDS = 5


class _Subject(NamedTuple):
    model: Model
    examples: list[Example]
    search: Search | None


class _Report(NamedTuple):
    plots: Sequence[Plot]
    figures: Sequence[tuple[str, str, str]] = ()
    """The name of a measure, its mean, and a line of detail."""
    note: str = ""


class _Test(NamedTuple):
    title: str
    about: str
    run: Callable[[_Subject, Progress], _Report]


def _cross_validate(subject: _Subject, folds: int | None, progress: Progress) -> _Report:
    model = subject.model
    inherited = [exemplar for exemplar in model.exemplars if exemplar.inherited]
    result = evaluation.cross_validate(
        subject.examples,
        folds=folds and min(folds, len(subject.examples)),
        settings=model.settings,
        base=model.retrained(inherited) if inherited else None,
        search=subject.search,
        progress=progress,
    )
    summary = result.summary()
    figures = [
        (title, f"{row['mean']:.2f} ± {row['standard_error']:.2f}", f"median {row['median']:.2f}")
        for measure, title in evaluation.MEASURES.items()
        if measure in _HEADLINES and (row := summary[measure])
    ]
    return _Report(result.plots(), figures, " ".join(map(str, result.problems[:3])))


_HEADLINES = ("point_to_point", "point_to_curve", "relative_error", "overlap", "texture_error")
_TESTS = (
    _Test(
        "Cross-validation",
        f"Each of {_FOLDS} parts of the set is fitted by a model of the rest, from starts near the labels.",
        lambda subject, progress: _cross_validate(subject, _FOLDS, progress),
    ),
    _Test(
        "Leave one out",
        "Each label is fitted by a model of all the others. It trains a model for each, so it suits small sets.",
        lambda subject, progress: _cross_validate(subject, None, progress),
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
        self.tests, self.note = QtWidgets.QComboBox(), theme.Label(role="muted", wrap=True)
        self.tests.addItems(test.title for test in _TESTS)
        self.tests.setAccessibleName("Test")
        self.tests.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.cards: list[ChartCard] = []
        self._results: dict[_Test, tuple[_Subject, _Report]] = {}
        self._drawn: _Report | None = None
        self._scroller = scrolling(QtWidgets.QWidget())
        self.controls.setLayout(theme.row(None, theme.Label("Test"), self.tests, self.again))
        self.content.setLayout(theme.column(self.note, self._scroller))
        self.again.setEnabled(False)
        self.content_shown.connect(self.again.setEnabled)
        self.tests.currentIndexChanged.connect(self._choose)
        self.document.model_changed.connect(self.invalidate)
        workflows.proposals.search_changed.connect(self.invalidate)

    def refresh(self) -> None:
        test, model = _TESTS[self.tests.currentIndex()], self.document.model
        self.start.setVisible(model is not None and not self.computing)
        if model is None:
            self.say_no_model()
        elif test in self._results:
            subject, report = self._results[test]
            current = subject.model is model and subject.search == self.workflows.proposals.search
            age = "" if current else "The model or the search has changed since this was run."
            self.note.setText(" ".join(filter(None, (test.about, report.note, age))))
            self._draw(report)
        elif not self.computing:
            self.say(test.title, test.about)

    def run(self) -> None:
        test, model = _TESTS[self.tests.currentIndex()], self.document.model
        assert model
        subject = _Subject(model, self.document.labels.examples(), self.workflows.proposals.search)

        def keep(report: _Report) -> None:
            self._results[test] = subject, report
            self.invalidate()

        self.compute(test.title, lambda progress: test.run(subject, progress), keep)
        self.start.hide()

    def say_stopped(self) -> None:
        self.invalidate()

    def _choose(self) -> None:
        self.stop()
        self.invalidate()

    def _draw(self, report: _Report) -> None:
        if report is not self._drawn:
            self._drawn, self.cards = report, [ChartCard(plot) for plot in report.plots]
            grid, across = QtWidgets.QGridLayout(), 2 if len(self.cards) in (2, 4) else 3
            for place, card in enumerate(self.cards):
                grid.addWidget(card, *divmod(place, across))
                grid.setColumnStretch(place % across, 1)
            tiles = [
                Card(name, theme.Label(mean, "title"), theme.Label(detail, "muted"))
                for name, mean, detail in report.figures
            ]
            body, layout = QtWidgets.QWidget(), theme.column(theme.row(*tiles), grid)
            layout.setStretch(1, 1)
            body.setLayout(layout)
            self._scroller.setWidget(body)
        self.show_content()
