"""The XML of dlib's imglab: boxes, each with named parts at whole pixels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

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
)
from aamcore.formats.exchange.schemes import scheme_from
from aamcore.formats.exchange.xml_file import size_of, xml_document
from aamcore.geometry import as_points
from aamcore.shapes import Origin, Shape
from aamcore.support.errors import FormatError

# Parts that are missing are left out, so the comment gives the full count.
_OUR_COMMENT = re.compile(rf"{WRITER}: (\d{{1,9}}) points")
_OUR_LABEL = re.compile(rf"(.*?)(?:(?:^|: )({'|'.join(origin.value for origin in Origin)}))?", re.DOTALL)


def read(source: Source) -> Iterator[Annotation]:
    path = source.path
    with xml_document(source.text, path, "dlib") as root:
        boxes = [(image, box, _parts(box)) for image in root.iter("image") for box in image.findall("box")]
        boxes = [(image, box, parts) for image, box, parts in boxes if parts and box.get("ignore") != "1"]
        if not boxes:
            raise FormatError(path, "has no landmarks: none of its boxes has parts.")
        names = sorted({name for _, _, parts in boxes for name in parts})
        ours = _OUR_COMMENT.match(root.findtext("comment", ""))
        if all(re.fullmatch(r"[0-9]{1,9}", name) for name in names) and len(set(map(int, names))) == len(names):
            first = 0 if ours else min(1, *map(int, names))
            places = {name: int(name) - first for name in names}
            scheme = scheme_from(max(max(places.values()) + 1, int(ours[1]) if ours else 0), path)
        else:
            places, scheme = {name: place for place, name in enumerate(names)}, scheme_from(len(names), path, names)
        for image, box, parts in boxes:
            points = np.full((scheme.size, 2), np.nan)
            points[[places[name] for name in parts]] = as_points(np.array(list(parts.values())))
            label = box.findtext("label", "").strip()
            track, origin = match.groups("") if ours and (match := _OUR_LABEL.fullmatch(label)) else ("", "")
            shape = Shape(points, scheme, origin=origin_named(origin))
            yield Annotation(shape, image.attrib["file"], None, track, "" if ours else label, size=size_of(image))


def write(export: Export) -> None:
    comment = f"<comment>{WRITER}: {export.scheme.size} points</comment>"
    lines = ["<?xml version='1.0' encoding='UTF-8'?>", "<dataset>", "<name>Landmarks</name>", comment, "<images>"]
    for entries in export.by_frame():
        width, height = export.frames.size(entries[0].index)
        lines.append(f"  <image file={quoteattr(entries[0].image)} width='{width}' height='{height}'>")
        lines += [*("\n".join(_box(entry)) for entry in entries), "  </image>"]
    export.write("landmarks.xml", [*lines, "</images>", "</dataset>"])


def _parts(box: Element) -> dict[str, complex]:
    parts = (part.attrib for part in box.findall("part"))
    return {
        part["name"].strip(): complex(float(part["x"].replace(",", ".")), float(part["y"].replace(",", ".")))
        for part in parts
    }


def _box(entry: ExportEntry) -> Iterator[str]:
    points, origin = np.rint(entry.known_points), entry.shape.origin
    known = np.flatnonzero(~np.isnan(points[:, 0]))
    whole = points[known].astype(int)
    (left, top), (width, height) = whole.min(axis=0), np.ptp(whole, axis=0) + 1
    digits = max(2, len(str(len(points) - 1)))  # dlib sorts the names as text
    yield f"    <box top='{top}' left='{left}' width='{width}' height='{height}'>"
    if label := ": ".join(filter(None, (entry.track, "" if origin is Origin.LABEL else origin.value))):
        yield f"      <label>{escape(label)}</label>"
    for index, (x, y) in zip(known.tolist(), whole.tolist(), strict=True):
        yield f"      <part name='{index:0{digits}d}' x='{x}' y='{y}'/>"
    yield "    </box>"


FORMAT = Format(
    "dlib", "dlib XML", write, read, (".xml",), r"<dataset[\s>]", Keeps.TRACKS, one_layout=True, forbidden='&<>"'
)
