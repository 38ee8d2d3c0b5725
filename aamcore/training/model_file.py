"""The model file. By default it holds what was learnt from all the labels together, and no label or image."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from aamcore.fitting import trained_finder
from aamcore.geometry import Similarity, diagonal
from aamcore.model.appearance_settings import AppearanceSettings
from aamcore.model.calibration import Calibration, HeldOutFit
from aamcore.model.exemplar import Exemplar, checked_image, is_trainable
from aamcore.model.model import Model, check_size
from aamcore.model.settings import Settings
from aamcore.model.synthetic import MOST_SYNTHETIC, Blends
from aamcore.shapes import Scheme, Shape
from aamcore.support.archive import ArchiveKind, ReadArray, require
from aamcore.support.arrays import Array
from aamcore.support.records import packed, unpacked
from aamcore.support.wording import counted
from aamcore.training.stored_parts import (
    KINDS,
    appearance_from,
    check_mesh,
    filter_parts,
    finder_from,
    moment_parts,
    prior_parts,
    stored_appearance,
    stored_filters,
    stored_finder,
    stored_moments,
)


def model_index_v2(index: dict[str, Any]) -> dict[str, Any]:
    """A model's index of version 1 as version 2, in which the scheme has edges and each exemplar a source.

    A model of version 1 always has its examples. Version 2 may have blends and sums in their place.

    Views and behaviour files hold models too, so a step here needs a step in their chains.
    """
    exemplars = [entry | {"source": "", "extent": None} for entry in index["exemplars"]]
    return index | {"scheme": index["scheme"] | {"edges": []}, "exemplars": exemplars}


_MODEL = ArchiveKind(
    "model",
    migrations=[model_index_v2],
    advice="The layout of the original AAM-API's .amf files is not known: "
    "build the model again from its images and ASF files, with `aamc build`.",
)

_ANONYMOUS_LABELS = 10
_EXEMPLAR_KEYS = ("name", "group", "source", "inherited", "extent")


def save_model(model: Model, path: str | os.PathLike[str], *, with_examples: bool = False) -> None:
    """Write the model, with no picture, crop, feature map, points or name of any single label.

    `with_examples` adds the labels, their names and the part of each image around them: for your own use only.
    """
    _MODEL.write(path, *model_contents(model, with_examples=with_examples))


def sharing_caution(model: Model) -> str:
    """A sentence to follow the news that the model was saved, with its leading space. Most models need none."""
    if model.label_count >= _ANONYMOUS_LABELS:
        return ""
    return f" With only {counted(model.label_count, 'label')}, what the images show can be made out in it."


def load_model(path: str | os.PathLike[str]) -> Model:
    with _MODEL.reading(path) as (index, array):
        return model_from(index, array)


def model_contents(
    model: Model, prefix: str = "", *, with_examples: bool = False, searches: bool = True, extensible: bool = True
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The index and the arrays that stand for a model in an archive. `prefix` starts each array's name.

    A model that never `searches` needs only its modes. One that is not `extensible` needs its patches' filters but
    not their sums, and only the blends that a finder learns from where the pretrained weights are missing.
    """
    index: dict[str, Any] = {"scheme": model.scheme.to_json(), "settings": asdict(model.settings)}
    arrays: dict[str, Array] = {}
    records: dict[str, Any] = {"mean": model.mean}
    if with_examples and not any(exemplar.synthetic for exemplar in model.exemplars):
        index["exemplars"] = [{key: getattr(e, key) for key in _EXEMPLAR_KEYS} for e in model.exemplars]
        arrays = _exemplar_arrays(model.exemplars)
        finder = model.known("finder") or model.known("saved finder")
    else:
        most = MOST_SYNTHETIC if extensible else min(model.settings.finder_labels, MOST_SYNTHETIC)
        blends, shares = model.known("blends") or Blends.of(model, most if searches else 1)
        records |= {"blends": blends, "appearance": stored_appearance(model.appearance, shares)}
        finder = (model.known("saved finder") or trained_finder(model)) if searches else None
        if searches:
            records["prior"] = model.reference_shape, model.prior
            records |= {"moments": stored_moments(model)} if extensible else {"filters": stored_filters(model)}
    if finder:
        records["finder"] = stored_finder(finder)
    if calibration := model.calibration:
        scores = [trial.score for trial in calibration.trials]
        index["calibration"] = {"weight": calibration.weight, "finest": calibration.finest, "scores": scores}
        arrays["trials"] = np.array([(trial.errors, trial.ncc) for trial in calibration.trials])
        arrays["information"] = calibration.information
    index |= {name: packed(record, name, arrays) for name, record in records.items()}
    return index, {prefix + name: array for name, array in arrays.items()}


def model_from(index: dict[str, Any], read: ReadArray, prefix: str = "") -> Model:
    """The inverse of `model_contents`, for use while an archive is being read."""

    def array(name: str) -> Array:
        return read(prefix + name)

    def record(name: str) -> Any:
        return unpacked(index[name], array, KINDS)

    scheme = Scheme.from_json(index["scheme"])
    check_size(scheme)
    appearance = AppearanceSettings(**index["settings"]["appearance"])
    settings = Settings(**index["settings"] | {"appearance": appearance})
    parts: dict[Hashable, Any] = {}
    if "exemplars" in index:
        exemplars = _exemplars(scheme, index["exemplars"], array)
    else:
        blends = record("blends")
        check_mesh(blends.mesh, blends.scale)
        require(0 < len(blends.shapes) <= MOST_SYNTHETIC <= 1e9 / blends.labels and blends.scale < 1e3, "bad blends")
        exemplars = blends.exemplars(scheme)
        parts |= {
            "blends": (blends, np.eye(len(exemplars))),
            "appearance": appearance_from(record("appearance"), exemplars),
        }
    if "mean" in index:
        parts["mean"] = record("mean").reshape(scheme.size, 2)
    for name, parts_of in ("prior", prior_parts), ("moments", moment_parts), ("filters", filter_parts):
        if name in index:
            parts |= parts_of(record(name), scheme.size)
    if "finder" in index:
        parts["saved finder"] = finder_from(record("finder"), exemplars)
    if "calibration" in index:
        trials, information = (
            array("trials").reshape(-1, 2, scheme.size),
            array("information").reshape(scheme.size, 2, 2),
        )
        known = frozenset(exemplar.fingerprint for exemplar in exemplars)
        parts["calibration"] = replace(
            _calibration(index["calibration"], trials, information), fingerprints=known, validated_size=len(known)
        )
    return Model(scheme, exemplars, settings, parts=parts)


def _exemplar_arrays(exemplars: Sequence[Exemplar]) -> dict[str, Array]:
    return {
        "labels": np.array([e.shape.points for e in exemplars]),
        "states": np.array([e.shape.states for e in exemplars]),
        "points": np.array([e.points for e in exemplars]),
        "placements": np.array([(e.placement.turn, e.placement.shift) for e in exemplars], complex),
        **{f"images/{number}": e.image for number, e in enumerate(exemplars)},
    }


def _exemplars(scheme: Scheme, entries: list[dict[str, Any]], array: ReadArray) -> list[Exemplar]:
    columns = [array(name) for name in ("labels", "states", "points", "placements")]
    rows = enumerate(zip(entries, *columns, strict=True))
    exemplars = [_exemplar(scheme, array(f"images/{number}"), *row) for number, row in rows]
    require(exemplars, "it has no examples")
    # Version 1 did not keep the images' sizes. They reached at least as far as any crop does.
    reach = np.max([e.placement.inverse(np.array([e.image.shape[1::-1]]))[0] for e in exemplars], axis=0) + 1
    extents = np.clip([entry["extent"] or reach for entry in entries], 1, 1e6).astype(int).tolist()
    return [
        replace(exemplar, extent=(width, height)) for exemplar, (width, height) in zip(exemplars, extents, strict=True)
    ]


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
