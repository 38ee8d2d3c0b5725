"""Starting a blind repeat, and comparing two sets of labels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from aamcore import morphometry
from aamcore.labelset import REPEAT, LabelSet, Snapshot
from aamcore.support.progress import Progress
from annotator import theme
from annotator.dialogs.form import FormDialog
from annotator.qt import Qt, QtWidgets
from annotator.theme.files import ask_for_folder, ask_to_save
from annotator.workflows import Workflows

_SAMPLE = 10


class RepeatDialog(FormDialog):
    def __init__(self, parent: QtWidgets.QWidget, workflows: Workflows, open_set: Callable[[Path], object]) -> None:
        self.count = QtWidgets.QSpinBox()
        super().__init__(parent, "Label a sample again", "Start", {"How many": self.count})
        self._workflows, self._open_set = workflows, open_set
        self.count.setRange(1, max(1, workflows.document.snapshot.label_count))
        self.count.setValue(_SAMPLE)
        self.say("They are drawn at random, and open with no labels or proposals. Your first labels stay.", ready=True)

    def accept(self) -> None:
        snapshot, count = self._workflows.document.snapshot, self.count.value()
        super().accept()
        self._workflows.jobs.run("Starting", lambda _: morphometry.start_repeat(snapshot, count), self._open_set)


def compare_labels(parent: QtWidgets.QWidget, workflows: Workflows, open_set: Callable[[Path], object]) -> None:
    """A repeat is compared with the labels that it repeats. Any other set asks for the second labels' folder."""
    document, snapshot = workflows.document, workflows.document.snapshot

    def with_first(_: Progress) -> morphometry.Repeatability:
        with LabelSet.open(_repeated(snapshot), read_only=True) as first:
            return morphometry.compare_labels(first, snapshot)

    def with_second(folder: Path) -> morphometry.Repeatability:
        with morphometry.open_second_labels(snapshot, folder) as second:
            return morphometry.compare_labels(snapshot, second)

    def start(work: Callable[[Progress], morphometry.Repeatability]) -> None:
        workflows.jobs.run(
            "Comparing the labels", work, lambda found: ComparisonDialog(parent, workflows, found, open_set).open()
        )

    if document.is_blind:
        start(with_first)
    else:
        title = "The folder of a repeat, or of a second person's labels"
        ask_for_folder(parent, title, lambda folder: start(lambda _: with_second(folder)))


def _repeated(snapshot: Snapshot) -> Path:
    return (snapshot.files.folder / str(snapshot.project.settings[REPEAT]["of"])).resolve()


class ComparisonDialog(QtWidgets.QDialog):
    def __init__(
        self,
        parent: QtWidgets.QWidget,
        workflows: Workflows,
        found: morphometry.Repeatability,
        open_set: Callable[[Path], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Repeatability")
        self.summary, self.table = theme.Label(found.summary(), wrap=True), QtWidgets.QTreeWidget()
        lengths = (f"{title} ({found.unit})" for title in ("Mean distance", "Error", "Between specimens"))
        self.table.setHeaderLabels(["Point", *lengths, "Error ÷ between"])
        self.table.setRootIsDecorated(False)
        for name, _, *numbers in found.rows()[1:]:
            item = QtWidgets.QTreeWidgetItem(self.table, [str(name)])
            for column, number in enumerate(numbers, 1):
                item.setData(column, Qt.ItemDataRole.DisplayRole, number)
        self.table.sortByColumn(4, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        for column in range(self.table.columnCount()):
            self.table.resizeColumnToContents(column)

        def save(path: Path) -> None:
            workflows.jobs.run("Saving", lambda _: found.write(path), lambda _: workflows.document.say(f"Saved {path}"))

        export = theme.button(
            "Export…", lambda: ask_to_save(self, "Save the table", "repeatability", {".csv": "CSV table"}, save)
        )
        is_repeat = workflows.document.is_blind
        buttons = [theme.button("Close", self.reject, primary=not is_repeat)]
        if is_repeat:  # or the person would go on labelling in the repeat's folder
            buttons.append(theme.button("Back to my first labels", self.accept, primary=True))
            self.accepted.connect(theme.slot(partial(open_set, _repeated(workflows.document.snapshot))))
        ending = theme.row(export, None, *buttons)
        self.setLayout(theme.column(self.summary, self.table, ending, margin=theme.MARGIN))
        self.resize(760, 460)
