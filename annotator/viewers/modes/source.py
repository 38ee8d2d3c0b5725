"""The modes that the pages share, and the base of the pages that show them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from aamcore.evaluation import Modes
from aamcore.model import KINDS, Model
from annotator.theme.files import ask_to_save
from annotator.viewers.parts.cards import Choice
from annotator.viewers.parts.pages import Page
from annotator.workflows import Workflows

_MEANINGS = {
    "shape": "How the points vary, once position, size and rotation are taken out",
    "texture": "How the pixels vary, once every image is warped to the mean shape",
    "combined": "How shape and texture vary together",
}


@dataclass
class ModeSource:
    kind: str = "combined"
    modes: dict[str, Modes] = field(default_factory=dict)
    """Of each kind, for the newest model that has been looked at."""


class ModesPage(Page):
    def __init__(self, workflows: Workflows, source: ModeSource, icon: str) -> None:
        super().__init__(workflows, icon)
        self.modes: Modes | None = None
        self._source = source
        self.kinds = Choice(_MEANINGS, source.kind)
        self.kinds.changed.connect(self._choose)
        self.document.model_changed.connect(self.invalidate)

    def present(self, modes: Modes) -> None:
        """Show these modes, of which there is at least one."""
        raise NotImplementedError

    def refresh(self) -> None:
        model, known = self.document.model, dict(self._source.modes)
        if model is None:
            self.say_no_model()
        elif known and known[self._source.kind].model is model:
            self._receive(known)
        else:
            self.compute("Building the appearance model", lambda _: _modes_of(model, known), self._receive)

    def follow_kind(self) -> None:
        """Another page has chosen the kind."""
        self.kinds.buttons[self._source.kind].setChecked(True)
        self.invalidate()

    def export_scores(self) -> None:
        modes = self.modes
        assert modes

        def save(path: Path) -> None:
            self.save("the scores", path, lambda _: modes.write_scores(path))

        ask_to_save(self, "Save the scores", f"{modes.kind}-scores", {".csv": "CSV table"}, save)

    def _choose(self, kind: str) -> None:
        self._source.kind = kind
        self.invalidate()

    def _receive(self, modes: dict[str, Modes]) -> None:
        self._source.modes = modes
        chosen = modes[self._source.kind]
        if len(chosen):
            self.modes = chosen
            self.present(chosen)
            self.show_content()
        else:
            self.modes = None
            advice = "Modes are the ways in which labels differ. Label another image, and they appear here."
            self.say(f"No {chosen.kind} modes yet", advice)


def _modes_of(model: Model, previous: dict[str, Modes]) -> dict[str, Modes]:
    return {kind: Modes.of(model, kind, previous.get(kind)) for kind in KINDS}
