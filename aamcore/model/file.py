"""The model file. It holds the exemplars and their held-out trials; all else is learnt again from those."""

from __future__ import annotations

import os
from collections.abc import Hashable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.model.appearance_settings import AppearanceSettings
from aamcore.model.calibration import Calibration, HeldOutFit
from aamcore.model.exemplar import Exemplar, checked_image, is_trainable
from aamcore.model.model import Model, check_size
from aamcore.model.settings import Settings
from aamcore.shapes import Scheme, Shape
from aamcore.support.archive import ArchiveKind, ReadArray, require
from aamcore.support.arrays import Array


def model_index_v2(index: dict[str, Any]) -> dict[str, Any]:
    """A model's index of version 1 as version 2, in which the scheme has edges and each exemplar a source.

    Views and behaviour files hold models too, so a step here needs a step in their chains.
    """
    exemplars = [entry | {"source": ""} for entry in index["exemplars"]]
    return index | {"scheme": index["scheme"] | {"edges": []}, "exemplars": exemplars}


_MODEL = ArchiveKind(
    "model",
    migrations=[model_index_v2],
    advice="The layout of the original AAM-API's .amf files is not known: "
    "build the model again from its images and ASF files, with `aamc build`.",
)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """The file holds the part of each training image around its label."""
    _MODEL.write(path, *model_contents(model))


def load_model(path: str | os.PathLike[str]) -> Model:
    with _MODEL.reading(path) as (index, array):
        return model_from(index, array)


def model_contents(model: Model, prefix: str = "") -> tuple[dict[str, Any], dict[str, Array]]:
    """The index and the arrays that stand for a model in an archive. `prefix` starts each array's name."""
    exemplars, calibration = model.exemplars, model.calibration
    index: dict[str, Any] = {
        "scheme": model.scheme.to_json(),
        "settings": asdict(model.settings),
        "exemplars": [
            {"name": e.name, "group": e.group, "source": e.source, "inherited": e.inherited} for e in exemplars
        ],
    }
    arrays = {
        "labels": np.array([e.shape.points for e in exemplars]),
        "states": np.array([e.shape.states for e in exemplars]),
        "points": np.array([e.points for e in exemplars]),
        "placements": np.array([(e.placement.turn, e.placement.shift) for e in exemplars], complex),
        **{f"images/{number}": e.image for number, e in enumerate(exemplars)},
    }
    if calibration:
        scores = [trial.score for trial in calibration.trials]
        index["calibration"] = {"weight": calibration.weight, "finest": calibration.finest, "scores": scores}
        arrays["trials"] = np.array([(trial.errors, trial.ncc) for trial in calibration.trials])
        arrays["information"] = calibration.information
    return index, {prefix + name: array for name, array in arrays.items()}


def model_from(index: dict[str, Any], array: ReadArray, prefix: str = "") -> Model:
    """The inverse of `model_contents`, for use while an archive is being read."""
    scheme = Scheme.from_json(index["scheme"])
    check_size(scheme)
    appearance = AppearanceSettings(**index["settings"]["appearance"])
    settings = Settings(**index["settings"] | {"appearance": appearance})
    columns = [array(prefix + name) for name in ("labels", "states", "points", "placements")]
    exemplars = [
        _exemplar(scheme, array(f"{prefix}images/{number}"), *row)
        for number, row in enumerate(zip(index["exemplars"], *columns, strict=True))
    ]
    require(exemplars, "it has no examples")
    corners = np.max([e.placement.inverse(np.array([e.image.shape[1::-1]]))[0] for e in exemplars], axis=0)
    exemplars = [replace(e, extent=(int(corners[0]) + 1, int(corners[1]) + 1)) for e in exemplars]
    parts: dict[Hashable, Any] = {}
    if "calibration" in index:
        trials, information = array(f"{prefix}trials"), array(f"{prefix}information")
        parts["calibration"] = _calibration(
            index["calibration"], trials.reshape(-1, 2, scheme.size), information.reshape(scheme.size, 2, 2)
        )
    return Model(scheme, exemplars, settings, parts=parts)


def _exemplar(
    scheme: Scheme, image: Array, entry: dict[str, Any], label: Array, states: Array, points: Array, placement: Array
) -> Exemplar:
    shape, kept, into = Shape(label, scheme, states), Shape(points, scheme), Similarity(*map(complex, placement))
    require(is_trainable(shape) and kept.present.all() and diagonal(kept.points) > 1e-3, "a shape has no extent")
    require(1e-6 < into.scale <= 1 and abs(into.shift) < 1e8, "an image has no scale")
    name, group, inherited = str(entry["name"]), str(entry["group"]), entry["inherited"] is True
    return Exemplar(name, group, "", shape, checked_image(image), into, kept.points, inherited, str(entry["source"]))


def _calibration(entry: dict[str, Any], rows: Array, information: Array) -> Calibration:
    scored = zip(rows.astype(float), entry["scores"], strict=True)
    trials = tuple(HeldOutFit(errors, ncc, float(score)) for (errors, ncc), score in scored)
    require(all(np.isfinite(t.errors).any() and np.abs([t.score, *t.ncc]).max() < 2 for t in trials), "bad trials")
    require(0 < entry["weight"] < 1e3 and np.abs(information).max() < 1e12, "bad calibration")
    return Calibration(trials, information.astype(float), float(entry["weight"]), entry["finest"] is True)
