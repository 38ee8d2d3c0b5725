"""Keeps the model in step with the labels."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import aamcore
from aamcore import backbone, training
from aamcore.labelset import BASE_MODEL, MODEL_SETTINGS, Edit, Problems, Snapshot, prepare, with_readable_examples
from aamcore.shapes import Example, Shape
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.workflows.base_model import BaseModel
from annotator.workflows.weights import Weights, features_at_hand, features_of
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.model import Model, Settings

_DELAY_MS = 30
"""Time for the window to paint the frame, before training competes with it for the interpreter."""
_REST_MS = 120
"""A label that is changed may be changed again at once, as by a held key. It is learnt once it is left alone."""
_MANY_LABELS, _FIRST_LABELS = 16, 4
"""Pretrained features take so long on many labels that a preliminary model comes first: of about the first
number, with a finder of the second."""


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
    problems: Problems | None = None
    lacking: str | None = None
    """The features that were asked for, if their weights have yet to be downloaded."""
    preliminary: bool = False


class Training(Workflow):
    """Retrains the model in the background.

    One training runs at a time. Labels that change meanwhile are learnt by the next, which follows at once.
    """

    def __init__(self, document: Document, jobs: JobRunner, weights: Weights) -> None:
        super().__init__(document, jobs)
        self._weights = weights
        weights.arrived.connect(self._restart)
        self.automatic: bool = self.document.label_set.recall("retrain automatically", True)
        self.error: str | None = None
        self.preliminary = False
        """The model's finder has learnt only a few of the labels. The whole training is under way."""
        self._base = BaseModel.of(document.label_set)
        self._bases = [self._base] if self._base else []
        """All that this set has had since it was opened, since undo may bring any back."""
        self._trial_settings: Settings | None = None
        """Those chosen in a set that can only be viewed."""
        self._again, self._label_count = False, 0
        self._staleness: LabelChanges | None = None
        document.examples_changed.connect(self._labels_changed)
        document.renumbered.connect(self._restart)
        document.project_changed.connect(self._follow_project)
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
        if self.document.writable:
            self.document.apply(Edit(settings={MODEL_SETTINGS: asdict(settings)}), "Change the model's settings")
        else:
            self._trial_settings = settings
        self.retrain()

    def set_automatic(self, automatic: bool) -> None:
        self.automatic = automatic
        self.document.label_set.remember("retrain automatically", automatic)
        self._labels_changed()

    def retrain(self) -> None:
        self._start(asked=True)

    def staleness(self) -> LabelChanges:
        model = self.document.model
        if model is None:  # the labels may not have been read yet, and that is a job's work
            return LabelChanges(
                [], list(map(self.document.snapshot.name_of, self.document.snapshot.keyframe_keys)), [], []
            )
        if self._staleness is None:
            self._staleness = _compare(model, self.document.snapshot)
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
        if (model := self.document.model) and not self.preliminary:
            self.run(
                f"save {path}",
                "Saving the model",
                lambda _: aamcore.save_model(model, path),
                lambda _: self.document.say(f"Saved the model as {Path(path).name}.{training.sharing_caution(model)}"),
            )

    def load(self, path: str | os.PathLike[str]) -> None:
        """Make it the base, which this set's labels extend."""
        snapshot, folder = (
            self.document.snapshot,
            self.document.label_set.store.project_folder if self.document.writable else None,
        )
        self.run("load", "Loading the model", lambda _: BaseModel.load(Path(path), snapshot, folder), self._adopt)

    def drop_base(self) -> None:
        if not self.document.writable or self.document.apply(
            Edit(settings={BASE_MODEL: None}), "Drop the loaded model"
        ):
            self._base = None
            self.retrain()

    def close(self) -> None:
        """The copies of models that the set no longer extends go."""
        super().close()
        if self.document.writable and self.document.save():
            for base in self._bases:
                if base is not self._base:
                    with suppress(OSError):
                        base.copy.unlink()

    def _adopt(self, base: BaseModel) -> None:
        document, scheme, wanted = self.document, self.document.scheme, base.original.scheme
        self._bases += [base] * document.writable
        if misfit := base.misfit(document.snapshot):  # a first label was drawn while it loaded
            document.warn(misfit)
            return
        edit = prepare(document.snapshot, Edit(scheme=None if scheme and scheme.layout == wanted.layout else wanted))
        base.point_ids = (edit.generations or document.snapshot.generations)[-1].point_ids
        is_trial = edit.is_empty and not document.writable
        if is_trial or document.apply(replace(edit, settings={BASE_MODEL: base.setting}), "Use the model"):
            self._base = base
            self.retrain()

    def _follow_project(self) -> None:
        """After undo, or a change from outside."""
        if self.document.writable:
            named = BaseModel.of(self.document.label_set)
            self._base = named and next((base for base in self._bases if base.setting == named.setting), named)

    def _chosen_settings(self) -> Settings | None:
        from aamcore.model import AppearanceSettings

        if self._trial_settings:
            return self._trial_settings
        with suppress(AamError, TypeError, LookupError):
            fields = self.document.snapshot.project.settings[MODEL_SETTINGS]
            return aamcore.Settings(**{**fields, "appearance": AppearanceSettings(**fields["appearance"])})
        return None

    def _forget_staleness(self) -> None:
        self._staleness = None

    def _labels_changed(self) -> None:
        self._staleness = None
        if self.automatic or self.document.model is None:
            if (job := self.job("train")) and not job.delayed:
                self._again = True
            else:
                self._start(asked=False)
        self.changed.emit()

    def _restart(self) -> None:
        self._start(asked=False)

    def _start(self, *, asked: bool) -> None:
        self._again = False
        document, labels, base, chosen = self.document, self.document.snapshot, self._base, self._chosen_settings
        if not (base or document.model or labels.keyframe_keys):
            self.jobs.cancel(self.key("train"))
            if asked:
                document.say("There is nothing to learn from yet. Label an image first.")
            return
        current, current_base, scheme = document.model, document.base_model, labels.scheme
        reusable = None if self.preliminary else current
        count_before, self._label_count = self._label_count, labels.label_count

        def work(progress: Progress) -> _Outcome:
            start, warning = None, None
            try:
                start = base.model(labels) if base else None
            except AamError as error:
                warning = f"The loaded model is left out. {error}"
            settings = chosen() or (start.settings if start else aamcore.Settings())
            features, lacking = features_at_hand(settings.features), None
            if features is None:  # labelling does not wait for a download
                features, lacking = backbone.BUILT_IN, settings.features
                settings = replace(settings, features=features)
            reuse = reusable if reusable and features_of(reusable) == features else None
            is_alike = reuse and (reuse.scheme, reuse.settings, current_base) == (scheme, settings, start)
            if reuse and is_alike and not asked and not _compare(reuse, labels):
                return _Outcome(reuse, start, warning, lacking=lacking)

            is_slow = features != backbone.BUILT_IN and len(labels.keyframe_keys) > _MANY_LABELS
            if preliminary := is_slow and not (current or start):
                settings = replace(settings, finder_labels=_FIRST_LABELS)

            def train(examples: list[Example]) -> Model | None:
                if not (examples or start):
                    return None
                some = examples[:: max(len(examples) // _MANY_LABELS, 1)] if preliminary else examples
                return aamcore.train(some, base=start, settings=settings, reuse=reuse, progress=progress)

            model, problems = with_readable_examples(labels, train)
            return _Outcome(model, start, warning, problems, lacking, preliminary)

        self.run(
            "train",
            "Training",
            work,
            self._trained,
            on_error=self._failed,
            on_end=self._ended,
            quiet=not asked,
            delay_ms=0 if asked else _REST_MS if current and labels.label_count == count_before else _DELAY_MS,
        )
        self.changed.emit()

    def _trained(self, outcome: _Outcome) -> None:
        document, self.error = self.document, outcome.warning
        replaced, self.preliminary = None if self.preliminary else document.model, outcome.preliminary
        self._again |= outcome.preliminary
        if outcome.model is not document.model:
            document.set_models(outcome.model, replaced or document.previous_model, outcome.base)
        if outcome.problems:
            document.note_problems(outcome.problems)
        self._weights.after_training(outcome.lacking)

    def _failed(self, error: Exception) -> None:
        """The model that there was stays."""
        if not isinstance(error, AamError | MemoryError):
            raise error
        self.error = str(error) or "There is not enough memory to train."
        self.document.say(f"The model could not be trained. {self.error}")

    def _ended(self) -> None:
        if self._again and not self.closed:
            self._start(asked=False)
        self.changed.emit()


def _compare(model: Model, snapshot: Snapshot) -> LabelChanges:
    labels = {snapshot.name_of(key): shape for key, shape in snapshot.usable_labels.items()}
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
