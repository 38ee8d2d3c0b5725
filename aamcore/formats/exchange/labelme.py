"""LabelMe's JSON: a file for each image, with labelled points and lines, which a group ID ties into objects."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from aamcore.formats.exchange.drawings import Drawing, objects_from
from aamcore.formats.exchange.records import (
    Annotation,
    Export,
    ExportEntry,
    Format,
    Keeps,
    Source,
    from_corner,
    origin_named,
)
from aamcore.formats.exchange.schemes import OWN_SCHEME, point_names
from aamcore.formats.exchange.text import json_document
from aamcore.shapes import PointState, Scheme, Shape

_LINES = ("polygon", "linestrip", "line")
_OBJECTS = "aam_objects"


def read(source: Source) -> Iterator[Annotation]:
    with json_document(source.text, source.path, "LabelMe") as document:
        drawn = [(found.get("shape_type") or "polygon", found) for found in document["shapes"] if found["points"]]
        boxes = [np.array(found["points"], float).reshape(-1, 2) for kind, found in drawn if kind == "rectangle"]
        boxes = [np.array([corners.min(axis=0), corners.max(axis=0)]) for corners in boxes]
        # Beside named points, a polygon is an outline for segmentation, with any number of corners.
        kinds = {"point", "points", *_LINES} - ({"polygon"} if any(kind == "point" for kind, _ in drawn) else set())
        drawings = [_drawing(kind, found) for kind, found in drawn if kind in kinds]
        for kind in {kind for kind, _ in drawn} - kinds:
            source.remark(f"Shapes of the type {str(kind)[:20]} are left out.")
        size = int(document.get("imageWidth") or 0), int(document.get("imageHeight") or 0)
        image = PureWindowsPath(str(document["imagePath"])).as_posix()
        own = Scheme.from_json(document[OWN_SCHEME]) if OWN_SCHEME in document else None
        for group, shape in objects_from(drawings, boxes, source.path):
            described = document.get(_OBJECTS, {}).get(group, {})
            yield Annotation(
                replace(_in_own_scheme(shape, own), origin=origin_named(described.get("origin"))),
                posixpath.normpath(posixpath.join(posixpath.dirname(source.name), image)),
                name=str(described.get("track", group)),
                alias=source.stem,  # for files that were renamed with their images
                size=size if all(size) else None,
                to_pixels=from_corner,
            )


def write(export: Export) -> None:
    """Every point is a shape of its own, since only those have names. LabelMe keeps our other fields as they are."""
    for entries in export.by_frame():
        index = entries[0].index
        width, height = export.frames.size(index)
        document = {
            "version": "5.4.1",
            "flags": {},
            "shapes": [shape for entry in entries for shape in _shapes(entry)],
            "imagePath": posixpath.basename(entries[0].image),
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
            OWN_SCHEME: export.scheme.to_json(),
            _OBJECTS: {
                str(entry.track_number) if entry.track else "": {
                    "track": entry.track,
                    "origin": entry.shape.origin.value,
                }
                for entry in entries
            },
        }
        export.write(f"{export.frames.stem(index)}.json", [json.dumps(document)], index)


def _drawing(kind: str, found: dict[str, Any]) -> Drawing:
    group = "" if found.get("group_id") is None else str(found["group_id"])
    state = PointState.OCCLUDED if (found.get("flags") or {}).get("occluded") else PointState.PLACED
    points = np.array(found["points"], float).reshape(len(found["points"]), 2)
    return Drawing(str(found["label"]), points, group, kind in _LINES, kind == "polygon", state)


def _in_own_scheme(shape: Shape, own: Scheme | None) -> Shape:
    places = {landmark.name: place for place, landmark in enumerate(shape.scheme.landmarks)}
    if own is None or not places.keys() <= set(point_names(own)):
        return shape
    return shape.take([places.get(name, -1) for name in point_names(own)], own)


def _shapes(entry: ExportEntry) -> Iterator[dict[str, Any]]:
    shape = entry.shape
    for name, point, placed in zip(point_names(shape.scheme), entry.known_points + 0.5, shape.placed, strict=True):
        if not np.isnan(point[0]):
            yield {
                "label": name,
                "points": [point.round(4).tolist()],
                "group_id": entry.track_number if entry.track else None,
                "description": entry.track,
                "shape_type": "point",
                "flags": {} if placed else {"occluded": True},
            }


FORMAT = Format(
    "labelme",
    "LabelMe JSON",
    write,
    read,
    (".json",),
    r'"imagePath"\s*:',
    Keeps.NAMES | Keeps.EDGES | Keeps.TRACKS,
    one_layout=True,
)
