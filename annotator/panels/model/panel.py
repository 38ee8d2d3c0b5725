"""What the model was trained on, how good it is, and the controls that change it."""

from __future__ import annotations

from pathlib import Path

from aamcore import backbone
from aamcore.support.wording import counted
from annotator import theme
from annotator.panels.model.progress import CorrectionsPanel, HeldOutPanel
from annotator.panels.model.search import SearchChoice
from annotator.panels.model.settings import SettingsDialog
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.theme.files import ask_to_open, ask_to_save
from annotator.workflows import Workflows
from annotator.workflows.weights import features_of

_MODEL_FILES = {".amf": "Model"}
_SETTLE_MS = 60  # Accepting a label sends several signals, and the next frame is painted first.


class ModelPanel(QtWidgets.QScrollArea):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document, self._training = workflows.document, workflows.training
        self.summary, self.changes = theme.Label(wrap=True), theme.Label(role="muted", wrap=True)
        self.problem = theme.Label(role="error", wrap=True)
        self.retrain = theme.button(
            "Retrain", self._training.retrain, "refresh", tip="Learn from the labels as they are now"
        )
        self.automatic = QtWidgets.QCheckBox("After each label")
        self.automatic.setToolTip("Retrain in the background whenever the labels change")
        self.automatic.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.automatic.clicked.connect(self._training.set_automatic)
        self.list_labels = theme.icon_button(
            "format-list-bulleted", "List the labels that it was trained on", self._toggle_list
        )
        self.list_labels.setCheckable(True)
        self.settings = theme.icon_button("tune", "Model settings…", self.edit_settings)
        self.load = theme.icon_button(
            "folder-open-outline", "Load a model, which these labels then extend…", self.load_model
        )
        self.save = theme.icon_button("content-save-outline", "Save the model…", self.save_model)
        self.labels = QtWidgets.QListWidget()
        self.labels.setFixedHeight(150)
        self.labels.setUniformItemSizes(True)
        self.labels.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.labels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.labels.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.labels.hide()
        self.labels.itemClicked.connect(self._go_to)
        self.base = theme.ElidedLabel(role="muted")
        self.drop_base = theme.icon_button("close", "Stop using the loaded model", self._training.drop_base)
        self._weights = workflows.weights
        self.features = theme.Label(role="muted", wrap=True)
        self.download = theme.button("Download the weights", self._weights.download, "download", tip="135 MB")
        self.held_out, self.corrections = HeldOutPanel(workflows), CorrectionsPanel(self._document)
        self.search = SearchChoice(workflows)
        self._lay_out()
        self._timer = QtCore.QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(_SETTLE_MS)
        self._timer.timeout.connect(self.refresh)
        for signal in self._training.changed, self._document.model_changed, self._document.undo_stack.indexChanged:
            signal.connect(self._refresh_soon)
        self._weights.changed.connect(self._refresh_soon)

    def edit_settings(self) -> None:
        SettingsDialog(self._training.settings, self._training.set_settings, self.window()).open()

    def load_model(self) -> None:
        ask_to_open(self, "Load a model", "Models", _MODEL_FILES, self._training.load)

    def save_model(self) -> None:
        ask_to_save(self, "Save the model", Path(self._document.title).stem, _MODEL_FILES, self._training.save)

    def refresh(self) -> None:
        training, model, stale = self._training, self._document.model, self._training.staleness()
        news = {"new": stale.added, "changed": stale.changed, "removed": stale.removed}
        if model:
            own = sum(not exemplar.inherited for exemplar in model.exemplars)
            inherited = model.label_count - own
            more = f", and {inherited:,} from the loaded model" if inherited else ""
            self.summary.setText(f"Trained on {counted(own, 'label')}{more}.")
            since = ", ".join(f"{len(names):,} {what}" for what, names in news.items() if names)
            state = f"Since then: {since}." if since else "It is up to date."
        else:
            self.summary.setText("No model yet.")
            state = "Press Retrain." if stale.added else "Label one image, or load a model."
        self.changes.setText("Learning…" if training.busy else state)
        self.problem.setText(training.error or "")
        self.problem.setVisible(bool(training.error))
        self.base.setText(f"Extends {training.base_name}")
        for widget in self.base, self.drop_base:
            widget.setVisible(self._document.base_model is not None)
        self.automatic.setChecked(training.automatic)
        lacks_weights = model is not None and features_of(model) == backbone.BUILT_IN != training.settings.features
        until = " until the pretrained weights are here." if self._weights.busy else ", which need more corrections."
        self.features.setText(f"It uses built-in features{until}")
        self.features.setVisible(lacks_weights)
        self.download.setVisible(lacks_weights and not self._weights.busy)
        self.retrain.setEnabled(bool(model or stale.added))
        self.save.setEnabled(model is not None and not training.preliminary)
        if self.list_labels.isChecked():
            self._list({**news, "": stale.trained})
        self.held_out.refresh()
        self.corrections.refresh()

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        self.refresh()

    def _lay_out(self) -> None:
        status = theme.column(
            theme.SectionHeader("Training", self.list_labels, self.settings, self.load, self.save),
            self.summary,
            self.changes,
            theme.row(self.base, None, self.drop_base),
            self.problem,
            self.features,
            theme.row(self.download, None),
            self.labels,
            theme.row(self.retrain, self.automatic, None),
            gap=theme.GAP // 2,
        )
        body = QtWidgets.QWidget()
        sections = status, self.held_out, self.corrections, self.search
        body.setLayout(theme.column(*sections, None, gap=theme.MARGIN, margin=theme.MARGIN))
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _toggle_list(self) -> None:
        self.labels.setVisible(self.list_labels.isChecked())
        self.refresh()

    def _list(self, groups: dict[str, list[str]]) -> None:
        """Each name once, under the first group that has it."""
        states: dict[str, str] = {}
        for state, names in groups.items():
            for name in names:
                states.setdefault(name, state)
        self.labels.clear()
        for name, state in states.items():
            item = QtWidgets.QListWidgetItem(f"{name}  ({state})" if state else name, self.labels)
            item.setData(Qt.ItemDataRole.UserRole, name)

    def _go_to(self, item: QtWidgets.QListWidgetItem) -> None:
        if key := self._document.snapshot.key_of(item.data(Qt.ItemDataRole.UserRole)):
            self._document.go_to(*key)
