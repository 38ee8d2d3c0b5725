"""The file of view-based models: an archive of each distinct view's model, range, points, labels and angles."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from aamcore.model import model_contents, model_from, model_index_v2
from aamcore.shapes import Scheme
from aamcore.support.archive import ArchiveKind, ReadArray, require
from aamcore.support.arrays import Array
from aamcore.views.view import Views
from aamcore.views.view_model import ViewModel

VIEWS_SUFFIX = ".views"


def _index_v2(index: dict[str, Any]) -> dict[str, Any]:
    """Schemes gained edges."""
    models = [e | {"scheme": e["scheme"] | {"edges": []}, "model": model_index_v2(e["model"])} for e in index["models"]]
    return index | {"models": models}


_VIEWS = ArchiveKind("views file", migrations=[_index_v2], advice="`aamc views build` makes one.")
_MOST_MODELS = 5

check_replaceable = _VIEWS.check_replaceable


def save_views(views: Views, path: str | os.PathLike[str]) -> None:
    """It replaces only a file of its own kind."""
    check_replaceable(path)
    entries, arrays = [], dict[str, Array]()
    for number, source in enumerate(views.models):
        model, own = model_contents(source.model, f"{number}/model/")
        arrays |= own | {f"{number}/labels": source.labels}
        entries.append(
            {
                "name": source.name,
                "low": source.low,
                "high": source.high,
                "scheme": source.scheme.to_json(),
                "shown": source.shown.tolist(),
                "counterparts": None if source.counterparts is None else source.counterparts.tolist(),
                "angles": source.angles.tolist(),
                "model": model,
            }
        )
    _VIEWS.write(path, {"models": entries}, arrays)


def load_views(path: str | os.PathLike[str]) -> Views:
    with _VIEWS.reading(path) as (index, array):
        require(0 < len(index["models"]) <= _MOST_MODELS, "it has no models, or too many")
        return Views([_view_model(entry, array, number) for number, entry in enumerate(index["models"])])


def _view_model(entry: dict[str, Any], array: ReadArray, number: int) -> ViewModel:
    model, scheme = model_from(entry["model"], array, f"{number}/model/"), Scheme.from_json(entry["scheme"])
    points, count = np.arange(scheme.size), len(model.exemplars)
    shown, angles = points[entry["shown"]], np.array(entry["angles"], float).reshape(count)
    labels = array(f"{number}/labels").astype(float).reshape(count, scheme.size, 2)
    order = None if entry["counterparts"] is None else points[entry["counterparts"]]
    low, high = float(entry["low"]), float(entry["high"])
    is_mirror = order is None or np.array_equal(order[order], points)
    require(shown.shape == (model.scheme.size,) and is_mirror, "a view's points do not match its model")
    in_range = (np.abs([low, high, *angles]) <= 360).all() and low <= high and not np.isinf(labels).any()
    require(in_range, "an angle or a point is out of range")
    return ViewModel(str(entry["name"]), model, scheme, shown, labels, angles, low, high, order)
