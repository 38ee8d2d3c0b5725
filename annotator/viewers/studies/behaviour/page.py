"""Learnt behaviour: the path and its groups, the tree, a group's members, and new motion."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import sample_sets
from aamcore import LabelSet, behaviour
from aamcore.behaviour import Behaviour, Motion, Take
from aamcore.media import VIDEO_SUFFIXES
from aamcore.support.progress import Progress
from annotator import theme
from annotator.qt import QtWidgets
from annotator.theme.files import ask_to_open, ask_to_save
from annotator.viewers.parts.cards import Card
from annotator.viewers.studies.behaviour.path import PathCard
from annotator.viewers.studies.behaviour.player import MotionPlayer
from annotator.viewers.studies.behaviour.tree import TreeView
from annotator.viewers.studies.page import StudyPage
from annotator.workflows import Workflows

_FILES = {behaviour.BEHAVIOUR_SUFFIX: "Behaviour"}
_MOVIES = {".mp4": "MP4 movie", ".avi": "AVI movie", ".gif": "GIF animation"}
_MOST_FRAMES = 50_000


class BehaviourPage(StudyPage):
    def __init__(self, workflows: Workflows) -> None:
        remedies = (
            theme.button("Try the sample clip", self.learn_sample, primary=True),
            theme.button("Use this video", self.learn_own),
            theme.button("Load…", self._choose_file),
        )
        super().__init__(workflows, "motion-play-outline", *remedies)
        self.behaviour: Behaviour | None = None
        self.motion: Motion | None = None
        self.group_count = _spin("Groups: ", 1, behaviour.MOST_GROUPS, 1, self._regroup)
        self.group = _spin("Group ", 1, 1, 1, self._show_group)
        self.frames = _spin("Frames: ", 2, _MOST_FRAMES, 500, self._generate)
        self.seed = _spin("Seed: ", 0, 999_999, 0, self._generate)
        self.frames.setSingleStep(100)
        self.path, self.tree = PathCard(), TreeView()
        self.members = MotionPlayer("Members", self.group)
        export = theme.icon_button("tray-arrow-down", "Save as a movie", self._export)
        options = QtWidgets.QWidget()
        options.setLayout(theme.row(self.frames, self.seed, export))
        self.generated = MotionPlayer("New motion", options)
        players = theme.column(self.members, self.generated)
        layout = theme.row(self.path, Card("Markov tree", self.tree, controls=[self.group_count]), players)
        for place, stretch in enumerate((4, 3, 4)):
            layout.setStretch(place, stretch)
        self.content.setLayout(layout)
        for picker in self.path, self.tree:
            picker.group_picked.connect(lambda group: self.group.setValue(group + 1))

        self.summary, self.menu = theme.ElidedLabel(role="muted"), QtWidgets.QMenu(self)
        self.menu.addAction("Learn from this video", self.learn_own)
        self.menu.addAction("Learn from this video and another…", self._choose_other)
        self.menu.addAction("Learn from the sample clip", self.learn_sample)
        self.menu.addSeparator()
        self.menu.addAction("Load…", self._choose_file)
        self._saving = QtWidgets.QAction("Save…", self.menu)
        self._saving.triggered.connect(self._save)
        self._saving.setEnabled(False)
        self.menu.addAction(self._saving)
        opener = theme.button(
            "Behaviour", lambda: self.menu.popup(opener.mapToGlobal(opener.rect().bottomLeft())), "motion-play-outline"
        )
        self.controls.setLayout(theme.row(None, self.summary, opener, gap=2 * theme.GAP))

    def refresh(self) -> None:
        if self.behaviour:
            self.show_content()
        elif not self.computing:
            self.say(
                "Learnt behaviour",
                "It cuts a tracked video into short movements, groups those that are alike, and learns which follows "
                "which. From that it makes new video of any length. A few labelled frames are enough.",
            )

    def say_stopped(self) -> None:
        self.invalidate()

    def toggle_playing(self) -> None:
        playbacks = self.members.playback, self.generated.playback
        playing = any(playback.playing for playback in playbacks)
        for playback in playbacks:
            if self.has_content and playback.playing == playing:
                playback.toggle()

    def learn_sample(self) -> None:
        self._learn(sample_sets.folder("talking"), own=False)

    def learn_own(self) -> None:
        self._learn(None, own=True)

    def load(self, path: Path) -> None:
        self._obtain("Loading the behaviour", lambda _: behaviour.load_behaviour(path))

    def _choose_file(self) -> None:
        ask_to_open(self, "Load a behaviour", "Behaviours", _FILES, self.load)

    def _choose_other(self) -> None:
        ask_to_open(self, "Choose a labelled video of the same length", "Videos", sorted(VIDEO_SUFFIXES), self._learn)

    def _learn(self, other: Path | None, *, own: bool = True) -> None:
        sets = [(self.document.labels, self.document.model)] if own else []

        def work(progress: Progress) -> Behaviour:
            with ExitStack() as stack:
                if other:
                    sets.append((stack.enter_context(LabelSet.open(other, read_only=True)).track(), None))
                behaviour.check_video(*(labels.frames for labels, _ in sets))
                return behaviour.learn(*(Take.tracked(*each, progress) for each in sets), progress=progress)

        self._obtain("Learning the behaviour", work)

    def _regroup(self) -> None:
        learnt, count = self.behaviour, self.group_count.value()
        if learnt:
            self._obtain("Grouping", lambda _: behaviour.regroup(learnt.trajectory, learnt.fps, count))

    def _obtain(self, title: str, work: Callable[[Progress], Behaviour]) -> None:
        """A failure does not take the place of what was learnt before: the window reports it."""
        if self.behaviour:
            self.workflows.jobs.run(title, work, self._take, key=self._key)
        else:
            self.compute(title, work, self._take)

    def _take(self, learnt: Behaviour) -> None:
        self.behaviour, count = learnt, len(learnt.tree.counts[()])
        self.summary.setText(
            f"{' and '.join(video_model.name for video_model in learnt.video_models)}: {learnt.summary}"
        )
        self._saving.setEnabled(True)
        _set(self.group_count, count, min(len(learnt.spans), behaviour.MOST_GROUPS))
        _set(self.group, 1, count)
        self.show_content()
        self.tree.fill(learnt.tree)
        self._show_group()
        self._generate()

    def _show_group(self) -> None:
        learnt, group = self.behaviour, self.group.value() - 1
        assert learnt
        spans = learnt.spans[learnt.symbols == group].tolist()
        steps = [(member, frame) for member, (first, last) in enumerate(spans, 1) for frame in range(first, last + 1)]
        rows = learnt.trajectory.rows[np.array(steps)[:, 1]]
        self.members.load(learnt, rows, lambda at: f"Member {steps[at][0]} of {len(spans)}, frame {steps[at][1]:,}")
        self.path.draw(learnt, group)
        self.tree.select(group)

    def _generate(self) -> None:
        learnt, frames, seed = self.behaviour, self.frames.value(), self.seed.value()
        assert learnt

        def show(motion: Motion) -> None:
            self.motion = motion
            self.generated.load(learnt, motion.rows, lambda at: f"Group {motion.symbols[at] + 1}, frame {at:,}")

        def work(progress: Progress) -> Motion:
            return behaviour.generate(learnt, frames, seed, progress=progress)

        self.workflows.jobs.run("Generating", work, show, key=f"{self._key} motion")

    def _save(self) -> None:
        learnt = self.behaviour
        assert learnt

        def save(path: Path) -> None:
            self.save("the behaviour", path, lambda _: behaviour.save_behaviour(learnt, path))

        ask_to_save(self, "Save the behaviour", Path(learnt.video_models[0].name).stem, _FILES, save)

    def _export(self) -> None:
        learnt, frames, seed = self.behaviour, self.frames.value(), self.seed.value()
        assert learnt

        def save(path: Path) -> None:
            self.save("the movie", path, lambda job: behaviour.write_movies(learnt, path, frames, seed, progress=job))

        ask_to_save(self, "Save the new motion", f"generated-{seed}", _MOVIES, save)


def _spin(prefix: str, least: int, most: int, value: int, changed: Callable[[], None]) -> QtWidgets.QSpinBox:
    box = QtWidgets.QSpinBox()
    box.setPrefix(prefix)
    box.setAccessibleName(prefix.rstrip(": "))
    box.setRange(least, most)
    box.setValue(value)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(lambda _: changed())
    return box


def _set(box: QtWidgets.QSpinBox, value: int, most: int) -> None:
    box.blockSignals(True)
    box.setMaximum(most)
    box.setValue(value)
    box.blockSignals(False)
