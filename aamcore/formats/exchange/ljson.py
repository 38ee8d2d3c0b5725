"""menpo's LJSON: one file for each image, with groups of (y, x) points, their edges and labelled subsets."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.formats.exchange.records import Annotation, Export, ExportEntry, Format, Keeps, Source, origin_named
from aamcore.formats.exchange.schemes import OWN_SCHEME, own_fields, point_names, scheme_from, with_own_fields
from aamcore.formats.exchange.text import json_document
from aamcore.shapes import Scheme, Shape
from aamcore.support.errors import FormatError


def read(source: Source) -> Iterator[Annotation]:
    path = source.path
    with json_document(source.text, path, "LJSON") as document:
        version = float(document["version"])
        if version not in (2, 3):
            raise FormatError(
                path, f"is LJSON version {version:g}. Versions 2 and 3 are read, and menpo converts to 3."
            )
        for name, group in (document["groups"] if version == 3 else {"": document}).items():
            points = np.array(group["landmarks"]["points"], float)
            if not points.size:
                continue
            if points.ndim != 2 or points.shape[1] != 2:
                raise FormatError(path, f"holds {points.shape[-1]}-D points, and only 2-D landmarks can be imported.")
            shape = Shape(points[:, ::-1], _scheme(group, len(points), path), origin=origin_named(group.get("origin")))
            yield Annotation(shape, name=str(group.get("track", "")), category=name)


def write(export: Export) -> None:
    for entries in export.by_frame():
        index, groups = entries[0].index, {entry.track or "LJSON": _group(entry) for entry in entries}
        export.write(f"{export.frames.stem(index)}.ljson", [json.dumps({"version": 3, "groups": groups})], index)


def _group(entry: ExportEntry) -> dict[str, Any]:
    scheme, points = entry.shape.scheme, entry.known_points[:, ::-1].round(4)
    landmarks = {
        "connectivity": scheme.lines.tolist(),
        "points": [[None, None] if math.isnan(y) else [y, x] for y, x in points.tolist()],
    }
    group = {"labels": _labels(scheme), "landmarks": landmarks, "origin": entry.shape.origin.value}
    return group | {"track": entry.track} | ({OWN_SCHEME: own_fields(scheme)} if scheme.edges else {})


def _labels(scheme: Scheme) -> list[dict[str, Any]]:
    """One for each path, and one for each named point. menpo wants every point under some label."""
    names = point_names(scheme)
    masks = {
        names[index]: [index]
        for index, landmark in enumerate(scheme.landmarks)
        if landmark.name or scheme.paths[scheme.path_of[index]].size == 1
    }
    for number, (path, span) in enumerate(zip(scheme.paths, scheme.spans, strict=True)):
        name = path.name or f"path {number}"
        while name in masks and path.size > 1:
            name = f"{name} ({number})"
        if path.size > 1:
            masks[name] = list(span)
    return [{"label": name, "mask": mask} for name, mask in masks.items()]


def _scheme(group: dict[str, Any], count: int, path: Path) -> Scheme:
    labels = {tuple(map(int, label["mask"])): str(label["label"]) for label in group.get("labels") or ()}
    edges = np.array(group["landmarks"].get("connectivity") or (), int).reshape(-1, 2).tolist()
    scheme = scheme_from(count, path, [labels.get((index,), "") for index in range(count)], edges)
    names = [labels.get(tuple(span), "") if len(span) > 1 else "" for span in scheme.spans]
    paths = (
        replace(run, name="" if name == f"path {number}" else name)
        for number, (run, name) in enumerate(zip(scheme.paths, names, strict=True))
    )
    return with_own_fields(replace(scheme, paths=tuple(paths)), group.get(OWN_SCHEME))


FORMAT = Format(
    "ljson",
    "LJSON (menpo)",
    write,
    read,
    (".ljson", ".json"),
    r'"connectivity"\s*:',
    Keeps.NAMES | Keeps.EDGES | Keeps.TRACKS,
    most_megabytes=16,
)
