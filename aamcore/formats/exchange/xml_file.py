"""XML that is not trusted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

from aamcore.formats.exchange.text import fields_expected
from aamcore.support.errors import FormatError, LimitError

MOST_NESTING = 100

# dlib neither escapes a file's name nor understands one that is escaped.
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,40};)")


@contextmanager
def xml_document(text: str, path: Path, kind: str) -> Iterator[Element]:
    """The root, with tags in lower case. Within the block, a missing or mistyped field is a fault of the file."""
    if (entity := text.find("<!ENTITY")) >= 0:
        raise FormatError(path, f"declares XML entities, which {kind} never writes.", text.count("\n", 0, entity) + 1)
    with fields_expected(path, kind):
        try:
            root = fromstring(_BARE_AMPERSAND.sub("&amp;", text.lstrip()))
        except ParseError as error:
            raise FormatError(path, f"is not valid XML: {ErrorString(error.code)}.", error.position[0]) from error
        level = [root]
        for _ in range(MOST_NESTING):
            for element in level:
                element.tag = _plain_tag(element.tag)
            level = [child for element in level for child in element]
        if level:
            raise LimitError(path, f"is nested more than {MOST_NESTING} deep.")
        yield root


def size_of(element: Element) -> tuple[int, int] | None:
    size = int(element.get("width", 0)), int(element.get("height", 0))
    return size if all(size) else None


@lru_cache(maxsize=64)
def _plain_tag(tag: str) -> str:
    return tag.rpartition("}")[2].lower()
