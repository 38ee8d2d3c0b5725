"""The XML of dlib's imglab: boxes, each with named parts at whole pixels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

import numpy as np

from aamcore.formats.exchange.records import Annotation, Entry, Export, Format, Size, origin_named
from aamcore.formats.exchange.schemes import check_count, scheme_from
from aamcore.shapes import Origin, Shape
from aamcore.support.errors import FormatError, LimitError

MOST_NESTING = 100

# dlib neither escapes a file's name nor understands one that is escaped.
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,40};)")

# Parts that are missing are left out, so the comment gives the full count.
_OUR_COMMENT = re.compile(r"<comment>AAM Workbench: (\d{1,9}) points")


@dataclass
class _Box:
    image: str
    size: Size | None
    ignored: bool
    label: str = ""
    parts: dict[str, tuple[float, float]] = field(default_factory=dict)


class _Boxes:
    """Collects boxes as the parser passes them. No tree is built, and entities are refused."""

    def __init__(self, text: str, path: Path) -> None:
        self.found: list[_Box] = []
        self._path, self._open, self._image = path, [""], dict[str, str]()
        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, lambda _: self._open.pop()
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._characters, self._refuse_entity
        try:
            parser.Parse(_BARE_AMPERSAND.sub("&amp;", text.lstrip()), True)
        except expat.ExpatError as error:
            raise FormatError(path, f"is not valid XML: {expat.ErrorString(error.code)}.", error.lineno) from error
        except KeyError as error:
            raise FormatError(path, f"the attribute {error} is missing.", parser.CurrentLineNumber) from error
        except ValueError as error:
            raise FormatError(path, f"a number belongs here: {str(error)[:80]}.", parser.CurrentLineNumber) from error

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(tag.lower())
        if len(self._open) > MOST_NESTING:
            raise LimitError(self._path, f"is nested more than {MOST_NESTING} deep.", self._parser.CurrentLineNumber)
        if self._open[-1] == "image":
            self._image = attributes
        elif self._open[-2:] == ["image", "box"]:
            size = int(self._image.get("width", 0)), int(self._image.get("height", 0))
            self.found.append(_Box(self._image["file"], size if all(size) else None, attributes.get("ignore") == "1"))
        elif self._open[-3:] == ["image", "box", "part"]:
            x, y = (float(attributes[axis].replace(",", ".")) for axis in "xy")
            self.found[-1].parts[attributes["name"].strip()] = x, y
            check_count(len(self.found[-1].parts), self._path, self._parser.CurrentLineNumber)

    def _characters(self, text: str) -> None:
        if self._open[-1] == "label" and self._open[-3:-1] == ["image", "box"]:
            self.found[-1].label += text.strip()

    def _refuse_entity(self, *_: object) -> None:
        raise FormatError(self._path, "declares XML entities, which dlib never writes.", self._parser.CurrentLineNumber)


def read(text: str, path: Path) -> Iterator[Annotation]:
    boxes = [box for box in _Boxes(text, path).found if box.parts and not box.ignored]
    if not boxes:
        raise FormatError(path, "has no landmarks: none of its boxes has parts.")
    names = sorted({name for box in boxes for name in box.parts})
    if all(re.fullmatch(r"[0-9]{1,9}", name) for name in names) and len(set(map(int, names))) == len(names):
        stated = _OUR_COMMENT.search(text)
        first = 0 if stated else min(1, *map(int, names))
        places = {name: int(name) - first for name in names}
        scheme = scheme_from(max(max(places.values()) + 1, int(stated[1]) if stated else 0), path)
    else:
        places, scheme = {name: place for place, name in enumerate(names)}, scheme_from(len(names), path, names)
    for box in boxes:
        points = np.full((scheme.size, 2), np.nan)
        points[[places[name] for name in box.parts]] = list(box.parts.values())
        yield Annotation(
            Shape(points, scheme, origin=origin_named(box.label)), box.image, name=box.label, size=box.size
        )


def write(export: Export) -> None:
    comment = f"<comment>AAM Workbench: {export.entries[0].shape.scheme.size} points</comment>"
    head = ["<?xml version='1.0' encoding='UTF-8'?>", "<dataset>", "<name>Landmarks</name>", comment, "<images>"]
    images = ("\n".join(_image(entry, export.frames.size(entry.index))) for entry in export)
    export.write("landmarks.xml", [*head, *images, "</images>", "</dataset>"])


def _image(entry: Entry, size: Size) -> Iterator[str]:
    points = np.rint(entry.known_points)
    known = np.flatnonzero(~np.isnan(points[:, 0]))
    whole = points[known].astype(int)
    (left, top), (width, height) = whole.min(axis=0), np.ptp(whole, axis=0) + 1
    digits = max(2, len(str(len(points) - 1)))  # dlib sorts the names as text
    yield f"  <image file={quoteattr(entry.image)} width='{size[0]}' height='{size[1]}'>"
    yield f"    <box top='{top}' left='{left}' width='{width}' height='{height}'>"
    if entry.shape.origin is not Origin.LABEL:
        yield f"      <label>{entry.shape.origin.value}</label>"
    for index, (x, y) in zip(known.tolist(), whole.tolist(), strict=True):
        yield f"      <part name='{index:0{digits}d}' x='{x}' y='{y}'/>"
    yield "    </box>\n  </image>"


FORMAT = Format("dlib", "dlib XML", write, read, ".xml", r"<dataset[\s>]", one_layout=True, forbidden='&<>"')
