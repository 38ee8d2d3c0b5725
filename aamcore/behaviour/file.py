"""The behaviour file: the models, the path, its cuts and groups, and the tree. The Gaussians follow from those."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from aamcore.behaviour.learnt import MOST_DEPTH, MOST_GROUPS, Behaviour
from aamcore.behaviour.markov import MarkovTree
from aamcore.behaviour.nodes import LONGEST, SHORTEST
from aamcore.behaviour.takes import MOST_FRAMES
from aamcore.behaviour.trajectory import Trajectory
from aamcore.behaviour.video_model import POSE, VideoModel, anonymous
from aamcore.support.archive import ArchiveKind, ReadArray, require
from aamcore.support.arrays import Array, Floats
from aamcore.training import model_contents, model_from, model_index_v2

BEHAVIOUR_SUFFIX = ".behaviour"


def _index_v2(index: dict[str, Any]) -> dict[str, Any]:
    """The models' schemes gained edges."""
    return index | {"actors": [entry | {"model": model_index_v2(entry["model"])} for entry in index["actors"]]}


_BEHAVIOUR = ArchiveKind(
    "behaviour file", migrations=[_index_v2], advice="`aamc behaviour learn` makes one from a video."
)
_MOST_PIXELS = 1 << 27

check_replaceable = _BEHAVIOUR.check_replaceable


def save_behaviour(behaviour: Behaviour, path: str | os.PathLike[str]) -> None:
    """It replaces only a file of its own kind. It holds the modes and the path through them, but no frame or name."""
    check_replaceable(path)
    trajectory, counts = behaviour.trajectory, behaviour.tree.counts
    arrays: dict[str, Array] = {
        "spans": behaviour.spans,
        "symbols": behaviour.symbols,
        "counts": np.array(list(counts.values()), np.int32),
    }
    video_models = []
    for number, (video_model, rows) in enumerate(trajectory.parts(trajectory.rows)):
        model, contents = model_contents(video_model.model, f"{number}/model/", searches=False)
        video_models.append({"name": anonymous(video_model.name), "size": video_model.size, "model": model})
        arrays |= contents | {f"{number}/rows": rows}
    _BEHAVIOUR.write(path, {"fps": behaviour.fps, "actors": video_models, "contexts": list(counts)}, arrays)


def load_behaviour(path: str | os.PathLike[str]) -> Behaviour:
    with _BEHAVIOUR.reading(path) as (index, array):
        video_models, parts = zip(
            *(_video_model(entry, array, n) for n, entry in enumerate(index["actors"])), strict=True
        )
        trajectory, fps = Trajectory(video_models, np.hstack(parts)), float(index["fps"])
        spans, symbols, counts = (
            array(name).astype(np.intp, casting="safe") for name in ("spans", "symbols", "counts")
        )
        require(0 < fps < 1e6, "its frame rate is out of range")
        require(spans.shape == (len(symbols), 2) and len(spans) <= MOST_FRAMES, "its groups do not match its path")
        for first, last in spans:
            fits = first > 0 and SHORTEST <= last - first <= LONGEST and last < len(trajectory.rows)
            require(fits and trajectory.known[first - 1 : last + 1].all(), "a sub-trajectory is not on the path")
        require(trajectory.places.shape[1], "nothing moves in it")
        alphabet = counts.shape[1]
        require(alphabet <= MOST_GROUPS and set(symbols.tolist()) == set(range(alphabet)), "a group has no members")
        return Behaviour(trajectory, fps, spans, symbols, _tree(index["contexts"], counts))


def _exemplar_parameters(video_model: VideoModel) -> Floats:
    appearance = video_model.model.appearance
    return appearance.scores("combined") * appearance.combined.deviations


def _video_model(entry: dict[str, Any], array: ReadArray, number: int) -> tuple[VideoModel, Floats]:
    width, height = map(int, entry["size"])
    require(min(width, height) > 0 and width * height <= _MOST_PIXELS, "a video's size is out of range")
    video_model = VideoModel(str(entry["name"]), (width, height), model_from(entry["model"], array, f"{number}/model/"))
    rows = array(f"{number}/rows").astype(float, casting="safe")
    require(len(rows) <= MOST_FRAMES, "its path is too long")
    require(not (np.abs(rows) > 1e9).any() and not (np.abs(rows[:, -POSE]) > 20).any(), "its path is out of range")
    if "exemplars" not in entry["model"]:
        require(rows.shape[1] == video_model.width, "its path does not match its model")
        return video_model, rows
    # Version 1 holds frames, whose modes may now turn out otherwise. Their parameters tell how to carry c across.
    stored = array(f"{number}/exemplars").astype(float, casting="safe")
    require(np.isfinite(stored).all(), "its parameters are out of range")
    carried = np.linalg.lstsq(stored, _exemplar_parameters(video_model))[0]
    return video_model, np.hstack([rows[:, :-POSE] @ carried, rows[:, -POSE:]])


def _tree(contexts: list[list[int]], counts: Array) -> MarkovTree:
    totals = counts.sum(axis=1, dtype=float)
    require((counts >= 0).all() and (totals > 0).all() and (totals <= MOST_FRAMES).all(), "a count is out of range")
    nodes = {tuple(map(int, context)): row for context, row in zip(contexts, counts.astype(float), strict=True)}
    groups = set(range(counts.shape[1]))
    whole = all(context[1:] in nodes and len(context) <= MOST_DEPTH and groups >= set(context) for context in nodes)
    require(nodes and whole, "its tree is not a tree of its groups")
    return MarkovTree(nodes)
