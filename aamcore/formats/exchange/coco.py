"""COCO keypoints: x, y and a visibility of 0 (not labelled), 1 (hidden) or 2 (seen) for each point."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.formats.exchange.records import Annotation, Entry, Export, Format, origin_named
from aamcore.formats.exchange.schemes import point_names, scheme_from
from aamcore.formats.exchange.text import json_document
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.errors import FormatError

_WRITER = "AAM Workbench"


def read(text: str, path: Path) -> Iterator[Annotation]:
    with json_document(text, path, "COCO") as document:
        if isinstance(document, list):
            raise FormatError(
                path, 'is a list of results, which names no images. Put it under "annotations" in the file that does.'
            )
        images = {str(image["id"]): image for image in document["images"]}
        categories = {str(category["id"]): category for category in document.get("categories") or ()}
        objects = [
            (found, np.array(found.get("keypoints") or (), float).reshape(-1, 3)) for found in document["annotations"]
        ]
        objects = [(found, rows) for found, rows in objects if (rows[:, 2] > 0).any()]
        if not objects:
            raise FormatError(path, "has no landmarks: none of its annotations has keypoints.")
        # Some sets, such as MMPose's faces, use 1 for every point that is there.
        ours = (document.get("info") or {}).get("description") == _WRITER
        marks_hidden = ours or any((rows[:, 2] == 2).any() for _, rows in objects)
        scheme_of = cache(lambda category, count: _scheme(categories.get(category, {}), count, path))

        for found, rows in objects:
            image, category = images[str(found["image_id"])], str(found.get("category_id"))
            hidden = np.where(marks_hidden & (rows[:, 2] == 1), PointState.OCCLUDED, PointState.PLACED)
            states = np.where(rows[:, 2] > 0, hidden, PointState.MISSING)
            score = None if found.get("score") is None else min(max(0.0, float(found["score"])), 1.0)
            origin = origin_named(found.get("origin", Origin.LABEL.value if score is None else Origin.PROPOSAL.value))
            size = int(image.get("width") or 0), int(image.get("height") or 0)
            yield Annotation(
                Shape(rows[:, :2], scheme_of(category, len(rows)), states, origin, score),
                str(image["file_name"]),
                name=str(categories.get(category, {}).get("name", "")),
                size=size if all(size) else None,
            )


def write(export: Export) -> None:
    scheme = export.entries[0].shape.scheme
    category = {"id": 1, "name": "object", "supercategory": "object", "keypoints": point_names(scheme)}
    images, annotations = [], []
    for entry in export:
        width, height = export.frames.size(entry.index)
        images.append({"id": entry.index + 1, "file_name": entry.image, "width": width, "height": height})
        annotations.append(json.dumps(_annotation(entry)))
    head = {
        "info": {"description": _WRITER},
        "licenses": [],
        "categories": [category | {"skeleton": (scheme.segments + 1).tolist()}],
        "images": images,
    }
    export.write("landmarks.json", [f'{json.dumps(head)[:-1]}, "annotations": [', ",\n".join(annotations), "]}"])


def _scheme(category: dict[str, Any], count: int, path: Path) -> Scheme:
    names = [str(name) for name in category.get("keypoints") or ()]
    edges = np.array(category.get("skeleton") or (), int).reshape(-1, 2)
    first = 0 if (edges == 0).any() else 1  # COCO counts from 1, but not all of its writers do
    return scheme_from(count, path, names if len(names) == count else (), (edges - first).tolist())


def _annotation(entry: Entry) -> dict[str, Any]:
    shape, points = entry.shape, entry.known_points.round(4)
    known = ~np.isnan(points[:, 0])
    corner, extent = points[known].min(axis=0), np.ptp(points[known], axis=0).round(4)
    keypoints: list[float] = [0] * (3 * len(points))
    keypoints[0::3], keypoints[1::3] = np.nan_to_num(points).T.tolist()
    keypoints[2::3] = (known * (1 + shape.placed)).tolist()
    fields = {
        "id": entry.index + 1,
        "image_id": entry.index + 1,
        "category_id": 1,
        "iscrowd": 0,
        "bbox": [*corner.tolist(), *extent.tolist()],
        "area": round(float(extent.prod()), 4),
        "segmentation": [],
        "num_keypoints": int(known.sum()),
        "keypoints": keypoints,
        "origin": shape.origin.value,
    }
    return fields if shape.confidence is None else fields | {"score": round(float(shape.confidence), 4)}


FORMAT = Format("coco", "COCO keypoints", write, read, ".json", r'"(annotations|keypoints)"\s*:', one_layout=True)
