"""Phrases that messages share."""

from collections.abc import Iterable
from itertools import islice


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def and_more(first: str, count: int) -> str:
    """Names the first of `count` things."""
    return f"{first} and {count - 1:,} more" if count > 1 else first


def listed(names: Iterable[str], most: int) -> str:
    """The first `most`, and an ellipsis if there are more."""
    first = list(islice(names, most + 1))
    return ", ".join(first[:most] + ["…"] * (len(first) > most))
