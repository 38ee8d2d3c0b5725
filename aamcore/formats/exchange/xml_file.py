"""XML that is not trusted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from aamcore.formats.exchange.text import fields_expected
from aamcore.support.errors import FormatError, LimitError

MOST_NESTING = 100

# dlib neither escapes a file's name nor understands one that is escaped.
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,40};)")


@contextmanager
def xml_document(text: str, path: Path, kind: str) -> Iterator[Element]:
    """The root, with tags in lower case. Within the block, a missing or mistyped field is a fault of the file."""
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MOST_NESTING:
            raise LimitError(path, f"is nested more than {MOST_NESTING} deep.", parser.CurrentLineNumber)
        builder.start(tag.lower(), attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.lower())

    def refuse_entity(*_: object) -> None:
        raise FormatError(path, f"declares XML entities, which {kind} never writes.", parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    with fields_expected(path, kind):
        try:
            parser.Parse(_BARE_AMPERSAND.sub("&amp;", text.lstrip()), True)
        except expat.ExpatError as error:
            raise FormatError(path, f"is not valid XML: {expat.ErrorString(error.code)}.", error.lineno) from error
        yield builder.close()


def size_of(element: Element) -> tuple[int, int] | None:
    size = int(element.get("width", 0)), int(element.get("height", 0))
    return size if all(size) else None
