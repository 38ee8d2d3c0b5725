"""A label set's part in propagation: what its tracks are given, and which other labels teach their model."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from aamcore.labelset import LabelSet, Pins, Snapshot, TrackLabels
from aamcore.shapes import Example, Shape
from aamcore.support.errors import ShapeError

LEARN_FROM = "learn_from"
"""The project's setting that lists other labelled folders, from the project's own folder."""


def keyframes_by_track(snapshot: Snapshot) -> dict[str, dict[int, Shape]]:
    """By track key. Of several tracks, one with no label is left out, since nothing says which object it is."""
    keyframes = {track.key: TrackLabels(snapshot, track.key).keyframes() for track in snapshot.tracks}
    return {track: own for track, own in keyframes.items() if own} or keyframes


def pins_by_track(snapshot: Snapshot, tracks: Iterable[str]) -> dict[str, dict[int, Pins]]:
    return {track: TrackLabels(snapshot, track).pins for track in tracks}


def study_folder(labels: LabelSet) -> Path | None:
    """The folder of the study, where the set is only a part of it that was opened alone."""
    in_use, folder = labels.store.projects.in_use, labels.store.project_folder
    is_shared = in_use is not None and Path(in_use).name == "aam-project.json"
    return folder if is_shared and folder != labels.frames.path.resolve() and folder.is_dir() else None


def teaching_folders(labels: LabelSet) -> list[Path]:
    """Those that the project names, besides its own."""
    listed = labels.snapshot.project.settings.get(LEARN_FROM)
    return [labels.store.project_folder / str(name) for name in listed] if isinstance(listed, list) else []


def study_examples(snapshot: Snapshot, study: Path | None, others: Iterable[Path] = ()) -> list[Example]:
    """The set's labels, amid those of the rest of its `study`, and then those of `others`.

    They come in the same order whether a clip is opened alone or from the study's folder, and so teach the same model.
    """
    examples = snapshot.examples()
    if study and snapshot.frames.path.resolve().is_relative_to(study):
        whole, own = _read(study), snapshot.frames.path.resolve()
        if whole.scheme and snapshot.scheme and whole.scheme.layout == snapshot.scheme.layout:
            is_own = [whole.frames.host(key.frame).resolve().is_relative_to(own) for key in whole.usable_labels]
            rest = [example for example, mine in zip(whole.examples(), is_own, strict=True) if not mine]
            place = is_own.index(True) if any(is_own) else len(rest)
            examples = rest[:place] + examples + rest[place:]
    for folder in others:
        other = _read(folder)
        if not other.usable_labels:
            raise ShapeError(f"{folder} has no labels to learn from.")
        if other.scheme and snapshot.scheme and other.scheme.size != snapshot.scheme.size:
            raise ShapeError(f"The labels of {folder} have {other.scheme.size} points, not {snapshot.scheme.size}.")
        examples += other.examples()
    return examples


def _read(folder: Path) -> Snapshot:
    with LabelSet.open(folder, read_only=True) as labels:
        _ = labels.snapshot.usable_labels  # read while the set is open
        return labels.snapshot
