"""What an import or export passed over, told in a few lines however much it was."""

from __future__ import annotations

from collections import defaultdict

from aamcore.support.wording import listed

_NAMED = 3


class LeftOut(defaultdict[str, list[str]]):
    """The names that were left out, by cause."""

    def __init__(self) -> None:
        super().__init__(list)

    def lines(self) -> list[str]:
        return [f"{len(names):,} left out ({listed(names, _NAMED)}): {cause}." for cause, names in self.items()]
