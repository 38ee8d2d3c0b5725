"""What an import or export passed over, told in a few lines however much it was."""

from __future__ import annotations

from collections import defaultdict

_NAMED = 3


class LeftOut(defaultdict[str, list[str]]):
    """The names that were left out, by cause."""

    def __init__(self) -> None:
        super().__init__(list)

    def lines(self) -> list[str]:
        return [f"{len(names):,} left out ({_some(names)}): {cause}." for cause, names in self.items()]


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + ", …" * (len(names) > _NAMED)
