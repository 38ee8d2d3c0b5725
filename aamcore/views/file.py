"""The file of view-based models: each distinct view's model, range, points and regressions, and the maps between."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from aamcore.shapes import Scheme
from aamcore.support.archive import ArchiveKind, ReadArray, require
from aamcore.support.arrays import Array
from aamcore.support.records import packed, unpacked
from aamcore.training import model_contents, model_from, model_index_v2
from aamcore.views.angle_model import AngleModel
from aamcore.views.identity_map import IdentityMap
from aamcore.views.view import Views
from aamcore.views.view_model import ViewModel, ViewRegressions

VIEWS_SUFFIX = ".views"


def _index_v2(index: dict[str, Any]) -> dict[str, Any]:
    """Schemes gained edges. A view of version 1 has labels and angles where later ones have regressions and links."""
    models = [
        e
        | {"scheme": e["scheme"] | {"edges": []}, "model": model_index_v2(e["model"]), "regressions": None, "links": []}
        for e in index["models"]
    ]
    return index | {"models": models}


_VIEWS = ArchiveKind("views file", migrations=[_index_v2], advice="`aamc views build` makes one.")
_MOST_MODELS = 5

check_replaceable = _VIEWS.check_replaceable


def save_views(views: Views, path: str | os.PathLike[str]) -> None:
    """It replaces only a file of its own kind. It holds no label, picture, angle or person's name."""
    check_replaceable(path)
    entries, arrays = [], dict[str, Array]()
    for number, source in enumerate(views.models):
        model, own = model_contents(source.model, f"{number}/model/", extensible=False)
        arrays |= own
        entries.append(
            {
                "name": source.name,
                "low": source.low,
                "high": source.high,
                "scheme": source.scheme.to_json(),
                "shown": source.shown.tolist(),
                "counterparts": None if source.counterparts is None else source.counterparts.tolist(),
                "regressions": packed(source.regressions, f"{number}/regressions", arrays),
                "links": packed(
                    [None if other is source else views.link(source, other) for other in views.models],
                    f"{number}/links",
                    arrays,
                ),
                "model": model,
            }
        )
    _VIEWS.write(path, {"models": entries}, arrays)


def load_views(path: str | os.PathLike[str]) -> Views:
    with _VIEWS.reading(path) as (index, array):
        require(0 < len(index["models"]) <= _MOST_MODELS, "it has no models, or too many")
        models, links = [_view_model(entry, array, number) for number, entry in enumerate(index["models"])], {}
        for source, entry in zip(models, index["models"], strict=True):
            for target, link in zip(models, unpacked(entry["links"], array, [IdentityMap]), strict=False):
                if link:
                    sizes = len(source.model.appearance.combined), len(target.model.appearance.combined)
                    require(
                        (link.matrix.shape, link.offset.shape) == (sizes, sizes[1:]), "a link does not match its views"
                    )
                    links[source, target] = link
        return Views(models, links)


def _view_model(entry: dict[str, Any], array: ReadArray, number: int) -> ViewModel:
    model, scheme = model_from(entry["model"], array, f"{number}/model/"), Scheme.from_json(entry["scheme"])
    points, count = np.arange(scheme.size), len(model.exemplars)
    shown, angles, labels = points[entry["shown"]], np.empty(0), np.empty((0, scheme.size, 2))
    if (saved := unpacked(entry["regressions"], array, [ViewRegressions, AngleModel])) is None:
        angles = np.array(entry["angles"], float).reshape(count)
        labels = array(f"{number}/labels").astype(float).reshape(count, scheme.size, 2)
    order = None if entry["counterparts"] is None else points[entry["counterparts"]]
    low, high = float(entry["low"]), float(entry["high"])
    is_mirror = order is None or np.array_equal(order[order], points)
    require(shown.shape == (model.scheme.size,) and is_mirror, "a view's points do not match its model")
    in_range = (np.abs([low, high, *angles]) <= 360).all() and low <= high and not np.isinf(labels).any()
    require(in_range, "an angle or a point is out of range")
    source = ViewModel(str(entry["name"]), model, scheme, shown, labels, angles, low, high, order, saved)
    if saved:  # these fail unless the regressions fit the model
        source.completed(model.mean)
        require(
            np.isfinite([source.angle_of(model.mean), source.angle_model.angle_of(source.parameters[0])]).all(),
            "bad angles",
        )
    return source
