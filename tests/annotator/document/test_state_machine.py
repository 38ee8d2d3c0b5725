"""Random edits, undo, redo and reopening, against a plain model in memory."""

import copy
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from aamcore.formats import read_shape
from aamcore.labelset import Edit, Marks, Proposal, Status, accept, accept_range, clear_range
from aamcore.shapes import Origin, PointState, Shape, editing
from annotator.document import Document, edits
from tests.aamcore.labelset.sets import SIZE, make_folder, truth

COUNT = 4
frames = st.integers(0, COUNT - 1)
numbers = st.integers(0, 90)


@dataclass
class Frame:
    """A shape is a list of (x, y, occluded)."""

    label: list | None = None
    bulk: bool = False
    draft: list | None = None
    proposal: list | None = None
    pins: set = field(default_factory=set)
    note: str = ""

    @property
    def layer(self):
        return next((name for name in ("draft", "label", "proposal") if getattr(self, name)), None)

    @property
    def status(self):
        label = Status.ACCEPTED if self.bulk else Status.LABELLED
        return {"draft": Status.DRAFT, "label": label, "proposal": Status.PROPOSED, None: Status.EMPTY}[self.layer]


def plain(shape):
    if shape is None:
        return None
    return [
        (*at, state == PointState.OCCLUDED)
        for at, state in zip(shape.points.round(3).tolist(), shape.states, strict=True)
    ]


class Workbench(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = make_folder(Path(self.scratch.name), COUNT, labelled=[0])
        self.document = Document.open(self.folder)
        self.model = [Frame(plain(truth(0))), *(Frame() for _ in range(COUNT - 1))]
        self.past, self.future = [], []

    def teardown(self):
        self.document.close()
        self.scratch.cleanup()

    def edited(self, index):
        self.past.append(copy.deepcopy(self.model))
        self.future.clear()
        self.document.go_to(index)
        return self.model[index]

    def made_up(self, seed, origin=Origin.LABEL):
        scheme = self.document.scheme
        return Shape(np.random.default_rng(seed).integers(0, 90, (scheme.size, 2)), scheme, origin=origin)

    @rule(index=frames, seed=numbers)
    def paste(self, index, seed):
        self.edited(index).draft = plain(self.made_up(seed))
        edits.set_draft(self.document, self.made_up(seed), "Paste")

    @rule(first=frames, seed=numbers)
    def propose(self, first, seed):
        shapes = {i: self.made_up(seed + i, Origin.PROPOSAL) for i in range(first, COUNT) if not self.model[i].layer}
        if shapes:
            self.edited(first)
            for index, shape in shapes.items():
                self.model[index].proposal = plain(shape)
            self.document.apply(Edit(proposals={i: Proposal(shape) for i, shape in shapes.items()}), "Propagate")

    @rule(index=frames, point=numbers)
    def drag(self, index, point):
        if layer := self.model[index].layer:
            frame = self.edited(index)
            shape = getattr(frame, layer)
            point %= len(shape)
            x, y, occluded = shape[point]
            shape[point] = round(x + 1, 3), y, occluded
            frame.pins |= {point} if layer == "proposal" else set()
            assert edits.move_points(self.document, {point: shape[point][:2]})

    @rule(index=frames, point=numbers)
    def occlude(self, index, point):
        if layer := self.model[index].layer:
            shape = getattr(self.edited(index), layer)
            point %= len(shape)
            shape[point] = *shape[point][:2], not shape[point][2]
            assert edits.set_state(
                self.document, [point], PointState.OCCLUDED if shape[point][2] else PointState.PLACED
            )

    @rule(index=frames)
    def enter(self, index):
        if layer := self.model[index].layer:
            frame = self.edited(index)
            self.model[index] = Frame(getattr(frame, layer), note=frame.note)
            self.document.apply(accept(self.document.snapshot, index, self.document.shown.shape), "Accept")

    @rule(index=frames)
    def delete(self, index):
        if layer := self.model[index].layer:
            frame = self.edited(index)
            setattr(frame, layer, None)
            frame.pins -= frame.pins if layer == "proposal" else set()
            edits.set_shape(self.document, None, "Delete")

    @rule(first=frames, accepting=st.booleans())
    def accept_or_clear(self, first, accepting):
        self.edited(first)
        for frame in self.model[first:]:
            if frame.status == Status.PROPOSED or (frame.status == Status.ACCEPTED and not accepting):
                frame.label, frame.bulk = frame.proposal if accepting else None, True
                frame.proposal, frame.pins = None, set()
        operation = accept_range if accepting else clear_range
        self.document.apply(operation(self.document.labels, range(first, COUNT)), "Range")

    @rule(index=frames, note=st.text(max_size=4).map(lambda text: Marks(text).note))
    def write_note(self, index, note):
        if note != self.model[index].note:
            self.edited(index).note = note
            edits.set_marks(self.document, note=note)

    @rule(index=frames, point=numbers, operation=st.sampled_from(["delete", "reverse", "reorder"]))
    def change_scheme(self, index, point, operation):
        if not self.model[index].layer or self.document.scheme.size < 4:
            return
        self.edited(index)
        shape = self.document.shown.shape
        change = {
            "delete": lambda: editing.delete_points(shape, [point % shape.scheme.size]),
            "reverse": lambda: editing.reverse_path(shape, 0),
            "reorder": lambda: editing.move_path(shape, 0, len(shape.scheme.paths) - 1),
        }[operation]()
        for frame in self.model:
            for layer in "label", "draft", "proposal":
                if old := getattr(frame, layer):
                    setattr(frame, layer, [old[source] for source in change.sources])
            frame.pins = {new for new, source in enumerate(change.sources) if source in frame.pins}
        edits.change_scheme(self.document, change)

    @precondition(lambda self: self.past)
    @rule(steps=st.integers(1, 3))
    def undo(self, steps):
        for _ in self.past[:steps]:
            self.future.append(self.model)
            self.model = self.past.pop()
            self.document.undo()

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        self.past.append(self.model)
        self.model = self.future.pop()
        self.document.redo()

    @rule()
    def reopen(self):
        self.document.close()
        self.document = Document.open(self.folder)
        self.past, self.future = [], []

    @invariant()
    def agrees_with_the_model(self):
        labels = self.document.labels
        assert self.document.save()
        for index, frame in enumerate(self.model):
            path, proposal = self.folder / f"{index}.asf", labels.proposal(index)
            assert plain(labels.label(index)) == frame.label
            assert plain(read_shape(path, SIZE) if path.exists() else None) == frame.label
            assert plain(labels.snapshot.draft(index)) == frame.draft
            assert plain(proposal and proposal.shape) == frame.proposal
            assert (set(labels.snapshot.pins(index)), labels.marks(index).note) == (frame.pins, frame.note)
            assert labels.status[index] == frame.status
        here, shown = self.model[self.document.index], self.document.shown
        assert plain(shown and shown.shape) == (here.layer and getattr(here, here.layer))
        assert self.document.undo_stack.index() == len(self.past)


TestWorkbench = Workbench.TestCase
TestWorkbench.settings = settings(max_examples=20, stateful_step_count=40)
