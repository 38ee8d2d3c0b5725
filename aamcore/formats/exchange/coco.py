"""COCO keypoints: x, y and a visibility of 0 (not labelled), 1 (hidden) or 2 (seen) for each point."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.formats.exchange.records import (
    WRITER,
    Annotation,
    Export,
    ExportEntry,
    Format,
    Keeps,
    Source,
    origin_named,
    scored,
)
from aamcore.formats.exchange.schemes import OWN_SCHEME, own_fields, point_names, scheme_from, with_own_fields
from aamcore.formats.exchange.text import cvat_frame, json_document
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.support.arrays import Floats
from aamcore.support.errors import FormatError


def read(source: Source) -> Iterator[Annotation]:
    path = source.path
    with json_document(source.text, path, "COCO") as document:
        if isinstance(document, list):
            _refuse_list(source)
        images = {str(image["id"]): image for image in document["images"]}
        categories = {str(category["id"]): category for category in document.get("categories") or ()}
        objects = [
            (found, np.array(found.get("keypoints") or (), float).reshape(-1, 3)) for found in document["annotations"]
        ]
        objects = [(found, rows) for found, rows in objects if (rows[:, 2] > 0).any()]
        if not objects:
            raise FormatError(path, "has no landmarks: none of its annotations has keypoints.")
        # Some sets, such as MMPose's faces, use 1 for every point that is there.
        ours = (document.get("info") or {}).get("description") == WRITER
        marks_hidden = ours or any((rows[:, 2] == 2).any() for _, rows in objects)
        scheme_of = cache(lambda category, count: _scheme(categories.get(category, {}), count, path))
        source.findings.tracks.update(dict.fromkeys(map(str, document.get("tracks", ()) if ours else ())))
        # CVAT lists every frame of a video, from 0. FFmpeg gives extracted frames the same names, but from 1.
        is_video = any(cvat_frame(str(image["file_name"])) == 0 for image in images.values())

        for found, rows in objects:
            image, category = images[str(found["image_id"])], str(found.get("category_id"))
            hidden = np.where(marks_hidden & (rows[:, 2] == 1), PointState.OCCLUDED, PointState.PLACED)
            states = np.where(rows[:, 2] > 0, hidden, PointState.MISSING)
            shape = Shape(rows[:, :2], scheme_of(category, len(rows)), states)
            shape = scored(shape, _scores(found, rows), np.nan if found.get("score") is None else float(found["score"]))
            size, name = (int(image.get("width") or 0), int(image.get("height") or 0)), str(image["file_name"])
            yield Annotation(
                replace(shape, origin=origin_named(found["origin"])) if "origin" in found else shape,
                name,
                cvat_frame(name) if is_video else None,
                name=_track(found),
                category=str(categories.get(category, {}).get("name", "")),
                alias=str((image.get("extra") or {}).get("name", "")),  # Roboflow's note of the name that it replaced
                size=size if all(size) else None,
            )


def write(export: Export) -> None:
    scheme = export.scheme
    category = {"id": 1, "name": "object", "supercategory": "object", "keypoints": point_names(scheme)}
    images, annotations = [], list[str]()
    for entries in export.by_frame():
        width, height = export.frames.size(index := entries[0].index)
        images.append({"id": index + 1, "file_name": entries[0].image, "width": width, "height": height})
        for entry in entries:
            annotations.append(json.dumps(_annotation(entry, len(annotations) + 1)))
    head = {
        "info": {"description": WRITER},
        "licenses": [],
        "categories": [category | {"skeleton": (scheme.lines + 1).tolist(), OWN_SCHEME: own_fields(scheme)}],
        "tracks": export.tracks,
        "images": images,
    }
    export.write("landmarks.json", [f'{json.dumps(head)[:-1]}, "annotations": [', ",\n".join(annotations), "]}"])


def _refuse_list(source: Source) -> None:
    if re.search(r'"keypointlabels"', source.text):
        raise FormatError(source.path, "is Label Studio's JSON, in per cent and not pixels. Export it as COCO.")
    cause = 'is a list of results, which names no images. Put it under "annotations" in the file that does.'
    raise FormatError(source.path, cause)


def _track(found: dict[str, Any]) -> str:
    """As we write it, as PoseTrack and sleap-io do, or as CVAT does."""
    given = found.get("track"), found.get("track_id"), (found.get("attributes") or {}).get("track_id")
    return next((str(name) for name in given if name not in (None, -1)), "")


def _scores(found: dict[str, Any], rows: Floats) -> Floats | None:
    """MMPose has a list for them. Other models put them in the place of the visibility."""
    if len(found.get("keypoint_scores") or ()) == len(rows):
        return np.array(found["keypoint_scores"], float).reshape(len(rows))
    return None if np.isin(rows[:, 2], (0, 1, 2, 3)).all() else rows[:, 2]


def _scheme(category: dict[str, Any], count: int, path: Path) -> Scheme:
    names = [str(name) for name in category.get("keypoints") or ()]
    edges = np.array(category.get("skeleton") or (), int).reshape(-1, 2)
    first = 0 if (edges == 0).any() else 1  # COCO counts from 1, but not all of its writers do
    scheme = scheme_from(count, path, names if len(names) == count else (), (edges - first).tolist())
    return with_own_fields(scheme, category.get(OWN_SCHEME))


def _annotation(entry: ExportEntry, number: int) -> dict[str, Any]:
    shape, points = entry.shape, entry.known_points.round(4)
    known = ~np.isnan(points[:, 0])
    corner, extent = points[known].min(axis=0), np.ptp(points[known], axis=0).round(4)
    keypoints: list[float] = [0] * (3 * len(points))
    keypoints[0::3], keypoints[1::3] = np.nan_to_num(points).T.tolist()
    keypoints[2::3] = (known * (1 + shape.placed)).tolist()
    fields = {
        "id": number,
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
    if entry.track:
        fields |= {"track_id": entry.track_number, "track": entry.track}
    if shape.scores is not None:
        fields["keypoint_scores"] = shape.scores.round(4).tolist()
    return fields if shape.confidence is None else fields | {"score": round(float(shape.confidence), 4)}


FORMAT = Format(
    "coco", "COCO keypoints", write, read, (".json",), r'"(annotations|keypoints)"\s*:', Keeps.ALL, one_layout=True
)
