"""Writing CVAT's XML: a skeleton for each instance, by image, or for a video by track."""

from __future__ import annotations

from itertools import groupby
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent
from xml.sax.saxutils import escape

import numpy as np

from aamcore.formats.exchange.records import Export, ExportEntry
from aamcore.formats.exchange.schemes import point_names

TRACK = "track"
"""The attribute that holds a track's name, since CVAT only numbers them."""
_LABEL = "object"


def write(export: Export) -> None:
    root, frames = Element("annotations"), export.frames
    _fields(root, version="1.1")
    task = SubElement(SubElement(root, "meta"), "task")
    _fields(task, mode="interpolation" if frames.is_sequence else "annotation")
    _labels(SubElement(task, "labels"), export)
    if frames.is_sequence:
        width, height = map(str, frames.size(0))
        _fields(SubElement(task, "original_size"), width=width, height=height)
        _fields(task, source=frames.path.name)
        _tracks(root, export)
    else:
        for number, entries in enumerate(export.by_frame()):
            width, height = map(str, frames.size(entries[0].index))
            image = SubElement(root, "image", id=str(number), name=entries[0].image, width=width, height=height)
            for entry in entries:
                _skeleton(image, entry, {"label": _LABEL, "source": _source(entry)}, {})
    indent(root)
    ElementTree(root).write(export.path("annotations.xml"), "utf-8", xml_declaration=True)


def _tracks(root: Element, export: Export) -> None:
    """CVAT notes who made a whole track, so proposals get one of their own. It would interpolate across a gap."""

    def owner(entry: ExportEntry) -> tuple[int, bool]:
        return entry.track_number, entry.is_proposal

    for number, (_, run) in enumerate(groupby(sorted(export, key=owner), owner)):
        entries = {entry.index: entry for entry in run}
        track = SubElement(root, "track", id=str(number), label=_LABEL, source=_source(next(iter(entries.values()))))
        for index, entry in entries.items():
            _skeleton(track, entry, {"frame": str(index), "keyframe": "1"}, {"keyframe": "1"})
            if index + 1 not in entries and index + 1 < len(export.frames):
                _skeleton(track, entry, {"frame": str(index + 1), "keyframe": "1"}, {"keyframe": "1", "outside": "1"})


def _source(entry: ExportEntry) -> str:
    return "auto" if entry.is_proposal else "manual"


def _skeleton(parent: Element, entry: ExportEntry, attributes: dict[str, str], of_points: dict[str, str]) -> None:
    skeleton, shape = SubElement(parent, "skeleton", attributes, z_order="0"), entry.shape
    for name, point, placed in zip(point_names(shape.scheme), entry.known_points + 0.5, shape.placed, strict=True):
        known = not np.isnan(point[0])
        fields = {"label": name, "outside": f"{not known:d}", "occluded": f"{known and not placed:d}", **of_points}
        SubElement(skeleton, "points", fields, points="{:.4f},{:.4f}".format(*np.nan_to_num(point)))
    SubElement(skeleton, "attribute", name=TRACK).text = entry.track


def _labels(labels: Element, export: Export) -> None:
    names, points = point_names(export.scheme), export.entries[0].shape.points
    low, extent = np.nanmin(points, axis=0), np.ptp(points[~np.isnan(points[:, 0])], axis=0).max() or 1
    places = (10 + 80 * np.nan_to_num((points - low) / extent, nan=0.5)).round(2).tolist()
    lines = [
        f'<line x1="{places[one][0]}" y1="{places[one][1]}" x2="{places[other][0]}" y2="{places[other][1]}" '
        f'data-type="edge" data-node-from="{one + 1}" data-node-to="{other + 1}"></line>'
        for one, other in export.scheme.lines.tolist()
    ]
    circles = [
        f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" data-element-id="{number}" '
        f'data-node-id="{number}" data-label-name="{escape(name, {chr(34): "&quot;"})}"></circle>'
        for number, (name, (x, y)) in enumerate(zip(names, places, strict=True), 1)
    ]
    skeleton = SubElement(labels, "label")
    _fields(skeleton, name=_LABEL, type="skeleton", svg="\n".join(lines + circles))
    attribute = SubElement(SubElement(skeleton, "attributes"), "attribute")
    _fields(attribute, name=TRACK, mutable="False", input_type="text", default_value="", values="")
    for name in names:
        _fields(SubElement(labels, "label"), name=name, type="points", attributes="", parent=_LABEL)


def _fields(element: Element, /, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(element, tag).text = text
