"""Lets the labels of another recording teach the model that propagation uses."""

from __future__ import annotations

import os
from pathlib import Path

from aamcore.labelset import Edit
from aamcore.shapes import Example
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.workflows.workflow import Workflow

_TEXT = "Choose what propagation learns from"


class Teaching(Workflow):
    @property
    def folders(self) -> list[Path]:
        from aamcore import tracking

        return tracking.teaching_folders(self.document.label_set)

    def learn_from(self, folder: Path) -> None:
        """The folder is read now, so that one that will not do is refused now. A set with no scheme takes its."""
        from aamcore import tracking

        document, snapshot = self.document, self.document.snapshot
        home = document.label_set.store.project_folder
        name = Path(os.path.relpath(folder, home) if folder.drive == home.drive else folder).as_posix()

        def read(_: Progress) -> list[Example]:
            return tracking.study_examples(snapshot, None, [folder])[len(snapshot.usable_labels) :]

        def store(examples: list[Example]) -> None:
            scheme = None if document.scheme else examples[0].shape.scheme
            if document.apply(Edit(scheme=scheme, settings={tracking.LEARN_FROM: [name]}), _TEXT):
                document.say(f"Propagation will learn from the {counted(len(examples), 'label')} in {folder.name} too.")

        self.run("read", f"Reading {folder.name}", read, store)

    def stop(self) -> None:
        from aamcore import tracking

        self.document.apply(Edit(settings={tracking.LEARN_FROM: None}), _TEXT)
