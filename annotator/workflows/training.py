"""Keeps the model in step with the labels."""

from __future__ import annotations

import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import aamcore
from aamcore.errors import AamError, FileError, ModelError
from aamcore.labelset import Edit, LabelSet, Status
from aamcore.progress import Progress
from aamcore.shapes import Example, Shape
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.workflows.base_model import converted
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.model import Model, Settings


@dataclass(frozen=True)
class Staleness:
    """Frame names: what the model learnt from, and how the labels differ from that now."""

    trained: list[str]
    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


class Training(Workflow):
    """One training runs at a time. Labels that change meanwhile are learnt by the next, which follows at once."""

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__(document, jobs)
        self.automatic = bool(self.labels.recall("retrain automatically", True))
        self.error: str | None = None
        self._base: dict[str, str] | None = self.labels.recall("base model")
        self._loaded: Model | None = None
        """The base as it was loaded, before any change of scheme."""
        self._again = False
        self._staleness: Staleness | None = None
        document.examples_changed.connect(self._labels_changed)
        document.renumbered.connect(self._restart)
        document.model_changed.connect(self._forget_staleness)
        self._start(asked=False)

    @property
    def busy(self) -> bool:
        return self.job("train") is not None

    @property
    def settings(self) -> Settings:
        from aamcore.model import AppearanceSettings

        with suppress(AamError, TypeError, LookupError):
            fields = self.labels.recall("model settings")
            return aamcore.Settings(**{**fields, "appearance": AppearanceSettings(**fields["appearance"])})
        return self.document.base_model.settings if self.document.base_model else aamcore.Settings()

    @property
    def base_name(self) -> str:
        return self._base["name"] if self._base else ""

    def set_settings(self, settings: Settings) -> None:
        self.labels.remember("model settings", asdict(settings))
        self.retrain()

    def set_automatic(self, automatic: bool) -> None:
        self.automatic = automatic
        self.labels.remember("retrain automatically", automatic)
        self._labels_changed()

    def retrain(self) -> None:
        self._start(asked=True)

    def staleness(self) -> Staleness:
        model = self.document.model
        if model is None:  # the labels may not have been read yet, and that is a job's work
            labelled = np.flatnonzero(self.labels.status == Status.LABELLED).tolist()
            return Staleness([], [self.labels.frames.name(index) for index in labelled], [], [])
        if self._staleness is None:
            labels = {self.labels.frames.name(index): shape for index, shape in self.labels.keyframes().items()}
            self._staleness = _compare(model, labels)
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
        copy = self.labels.place.home / f"base-{uuid.uuid4().hex[:12]}.amf"

        def work(_: Progress) -> Model:
            model = aamcore.load_model(path)
            self._check_fit(model, Path(path).name)
            if self.labels.writable:
                aamcore.save_model(model, copy)
            return model

        self.run("load", "Loading the model", work, lambda model: self._adopt(model, Path(path).name, copy))

    def drop_base(self) -> None:
        self._set_base(None, None)

    def _check_fit(self, model: Model, name: str) -> None:
        scheme = self.labels.scheme
        if scheme and scheme.layout != model.scheme.layout and (self.labels.status >= Status.ACCEPTED).any():
            difference = "its points are joined into other paths than the labels'"
            if scheme.size != model.scheme.size:
                difference = f"it has {model.scheme.size} points, and the labels have {scheme.size}"
            raise ModelError(f"{name} does not fit this set: {difference}.")

    def _adopt(self, model: Model, name: str, copy: Path) -> None:
        scheme = self.labels.scheme
        try:
            self._check_fit(model, name)
        except ModelError as error:  # a first label was drawn while it loaded
            self.document.failed.emit(str(error))
            return
        fits = scheme is not None and scheme.layout == model.scheme.layout
        if fits or self.document.apply(Edit(scheme=model.scheme), "Use the model's scheme"):
            self.labels.drop_anchor()
            self._set_base({"name": name, "file": copy.name}, model)

    def _set_base(self, base: dict[str, str] | None, model: Model | None) -> None:
        self._base, self._loaded = base, model
        self.labels.remember("base model", base)
        if self.document.save() and self.labels.writable:
            for old in self.labels.place.home.glob("base-*.amf"):
                if not base or old.name != base["file"]:
                    old.unlink()
        self.document.set_models(self.document.model, self.document.previous_model, None)
        self.retrain()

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
        document, labels = self.document, self.labels
        if not (self._base or document.model or (labels.status == Status.LABELLED).any()):
            self.jobs.cancel(self.key("train"))
            if asked:
                document.message.emit("There is nothing to learn from yet. Label an image first.")
            return
        current, base, loaded, scheme = document.model, document.base_model, self._loaded, labels.scheme
        stored, changes = self._base, labels.changes_since_anchor()

        def work(progress: Progress) -> tuple[Model | None, Model | None, Model | None, str | None]:
            original, fitted, trouble = loaded, base, None
            if stored and fitted is None and changes is not None:
                try:
                    original = original or aamcore.load_model(labels.place.home / Path(stored["file"]).name)
                    fitted = converted(original, changes)
                except FileError as error:
                    trouble = f"The loaded model is left out. {error}"
            elif stored and fitted is None:
                trouble = f"The loaded model is left out: {stored['name']} has other points than the set has now."
            same_start = current is not None and not asked and fitted is base and current.scheme == scheme
            if same_start and current and not _compare(current, {each.name: each.shape for each in labels.examples()}):
                return current, original, fitted, trouble
            settings = self.settings if labels.recall("model settings") else None
            return _train(labels, fitted, settings, current, progress), original, fitted, trouble

        self.run("train", "Training", work, self._trained, on_error=self._failed, on_end=self._ended, quiet=not asked)
        self.changed.emit()

    def _trained(self, outcome: tuple[Model | None, Model | None, Model | None, str | None]) -> None:
        model, self._loaded, base, self.error = outcome
        document = self.document
        if model is not document.model:
            document.set_models(model, document.model or document.previous_model, base)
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
    labels: LabelSet, base: Model | None, settings: Settings | None, reuse: Model | None, progress: Progress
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


def _compare(model: Model, labels: dict[str, Shape]) -> Staleness:
    learnt = {exemplar.name: exemplar.shape for exemplar in model.exemplars if not exemplar.inherited}
    return Staleness(
        trained=list(learnt),
        added=[name for name in labels if name not in learnt],
        changed=[name for name, shape in labels.items() if name in learnt and not _alike(shape, learnt[name])],
        removed=[name for name in learnt if name not in labels],
    )


def _alike(label: Shape, learnt: Shape) -> bool:
    return label is learnt or (
        np.array_equal(label.states, learnt.states) and np.array_equal(label.points, learnt.points, equal_nan=True)
    )
