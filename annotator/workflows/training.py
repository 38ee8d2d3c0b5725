"""Keeps the model in step with the labels."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import aamcore
from aamcore.labelset import Edit, LabelSet, Status
from aamcore.shapes import Example, Shape
from aamcore.support.errors import AamError, FileError
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.workflows.base_model import BaseModel
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.model import Model, Settings

_DELAY_MS = 30
"""Time for the window to paint the next frame, before training competes with it for the interpreter."""


@dataclass(frozen=True)
class LabelChanges:
    """Frame names: what the model learnt from, and how the labels differ from that now."""

    trained: list[str]
    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


class _Outcome(NamedTuple):
    model: Model | None
    base: Model | None
    warning: str | None


class Training(Workflow):
    """Retrains the model in the background.

    One training runs at a time. Labels that change meanwhile are learnt by the next, which follows at once.
    """

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__(document, jobs)
        self.automatic: bool = self.labels.recall("retrain automatically", True)
        self.error: str | None = None
        self._base = BaseModel.recall(self.labels)
        self._again = False
        self._staleness: LabelChanges | None = None
        document.examples_changed.connect(self._labels_changed)
        document.renumbered.connect(self._restart)
        document.model_changed.connect(self._forget_staleness)
        self._start(asked=False)

    @property
    def busy(self) -> bool:
        return self.job("train") is not None

    @property
    def settings(self) -> Settings:
        base = self.document.base_model
        return self._chosen_settings() or (base.settings if base else aamcore.Settings())

    @property
    def base_name(self) -> str:
        return self._base.name if self._base else ""

    def set_settings(self, settings: Settings) -> None:
        self.labels.remember("model settings", asdict(settings))
        self.retrain()

    def set_automatic(self, automatic: bool) -> None:
        self.automatic = automatic
        self.labels.remember("retrain automatically", automatic)
        self._labels_changed()

    def retrain(self) -> None:
        self._start(asked=True)

    def staleness(self) -> LabelChanges:
        model = self.document.model
        if model is None:  # the labels may not have been read yet, and that is a job's work
            labelled = np.flatnonzero(self.labels.status == Status.LABELLED).tolist()
            return LabelChanges([], [self.labels.name_of(index) for index in labelled], [], [])
        if self._staleness is None:
            self._staleness = _compare(model, self.labels)
        return self._staleness

    def go_back(self) -> None:
        """Swap the model with the one before it. It stays until the next training."""
        document = self.document
        if document.previous_model:
            self._again = False
            self.jobs.cancel(self.key("train"))
            document.set_models(document.previous_model, document.model, document.base_model)
            self.changed.emit()

    def save(self, path: str | os.PathLike[str]) -> None:
        if model := self.document.model:
            self.run(
                f"save {path}",
                "Saving the model",
                lambda _: aamcore.save_model(model, path),
                lambda _: self.document.message.emit(f"Saved the model as {Path(path).name}."),
            )

    def load(self, path: str | os.PathLike[str]) -> None:
        """Make it the base, which this set's labels extend."""
        self.run("load", "Loading the model", lambda _: BaseModel.load(self.labels, Path(path)), self._adopt)

    def drop_base(self) -> None:
        self._set_base(None)

    def _adopt(self, base: BaseModel) -> None:
        if misfit := base.misfit():  # a first label was drawn while it loaded
            self.document.failed.emit(misfit)
            return
        scheme, wanted = self.labels.scheme, base.original.scheme
        if (scheme and scheme.layout == wanted.layout) or self.document.apply(Edit(scheme=wanted), "Use the model"):
            self._set_base(base)

    def _set_base(self, base: BaseModel | None) -> None:
        self._base = base
        BaseModel.remember(self.labels, base)
        if self.document.save():
            BaseModel.remove_other_copies(self.labels, base)
        self.retrain()

    def _chosen_settings(self) -> Settings | None:
        from aamcore.model import AppearanceSettings

        with suppress(AamError, TypeError, LookupError):
            fields = self.labels.recall("model settings", {})
            return aamcore.Settings(**{**fields, "appearance": AppearanceSettings(**fields["appearance"])})
        return None

    def _forget_staleness(self) -> None:
        self._staleness = None

    def _labels_changed(self) -> None:
        self._staleness = None
        if self.automatic or self.document.model is None:
            if self.busy:
                self._again = True
            else:
                self._start(asked=False)
        self.changed.emit()

    def _restart(self) -> None:
        self._start(asked=False)

    def _start(self, *, asked: bool) -> None:
        self._again = False
        document, labels, base = self.document, self.labels, self._base
        if not (base or document.model or (labels.status == Status.LABELLED).any()):
            self.jobs.cancel(self.key("train"))
            if asked:
                document.message.emit("There is nothing to learn from yet. Label an image first.")
            return
        current, current_base, scheme = document.model, document.base_model, labels.scheme

        def work(progress: Progress) -> _Outcome:
            start, warning = None, None
            try:
                start = base.model() if base else None
            except AamError as error:
                warning = f"The loaded model is left out. {error}"
            settings = self._chosen_settings() or (start.settings if start else aamcore.Settings())
            is_alike = current and (current.scheme, current.settings, current_base) == (scheme, settings, start)
            if current and is_alike and not asked and not _compare(current, labels):
                return _Outcome(current, start, warning)
            return _Outcome(_train(labels, start, settings, current, progress), start, warning)

        self.run(
            "train",
            "Training",
            work,
            self._trained,
            on_error=self._failed,
            on_end=self._ended,
            quiet=not asked,
            delay_ms=_DELAY_MS if current and not asked else 0,
        )
        self.changed.emit()

    def _trained(self, outcome: _Outcome) -> None:
        document, self.error = self.document, outcome.warning
        if outcome.model is not document.model:
            document.set_models(outcome.model, document.model or document.previous_model, outcome.base)
        if unreadable := self.labels.unreadable:
            document.announce(unreadable)

    def _failed(self, error: Exception) -> None:
        """The model that there was stays."""
        if not isinstance(error, AamError | MemoryError):
            raise error
        self.error = str(error) or "There is not enough memory to train."
        self.document.message.emit(f"The model could not be trained. {self.error}")

    def _ended(self) -> None:
        if self._again and not self.closed:
            self._start(asked=False)
        self.changed.emit()


def _train(
    labels: LabelSet, base: Model | None, settings: Settings, reuse: Model | None, progress: Progress
) -> Model | None:
    """An image that turns out to be unreadable is marked and left out."""
    examples: Sequence[Example] = labels.examples()
    while examples or base:
        try:
            return aamcore.train(examples, base=base, settings=settings, reuse=reuse, progress=progress)
        except FileError:
            before, examples = len(examples), labels.examples()
            if len(examples) >= before:
                raise
    return None


def _compare(model: Model, label_set: LabelSet) -> LabelChanges:
    labels = {label_set.name_of(index): shape for index, shape in label_set.keyframes().items()}
    learnt = {exemplar.name: exemplar.shape for exemplar in model.exemplars if not exemplar.inherited}
    return LabelChanges(
        trained=list(learnt),
        added=[name for name in labels if name not in learnt],
        changed=[name for name, shape in labels.items() if name in learnt and not _alike(shape, learnt[name])],
        removed=[name for name in learnt if name not in labels],
    )


def _alike(label: Shape, learnt: Shape) -> bool:
    return label is learnt or (
        np.array_equal(label.states, learnt.states) and np.array_equal(label.points, learnt.points, equal_nan=True)
    )
