"""What the commands that search have in common: the choice of search."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from aamcore import fitting, formats
from aamcore.cli.console import UsageError
from aamcore.cli.options import positive


def add_search(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the search")
    group.add_argument(
        "--search", choices=fitting.SEARCHES, help="classic is that of Cootes et al.; the default is more accurate"
    )
    for option, metavar, about, names in (
        ("--measure", "SM", "the classic search's similarity measure", fitting.SIMILARITY_MEASURES),
        ("--tuning", "FT", "its fine tuning", fitting.TUNINGS),
    ):
        listed = ", ".join(f"{number} {name}" for number, name in enumerate(names))
        group.add_argument(option, type=numbered(names), metavar=metavar, help=f"{about}: {listed}")
    group.add_argument("--aof", type=Path, metavar="FILE", help="the sizes, rotations and modes to try at the start")


def numbered(names: Sequence[str]) -> Callable[[str], int]:
    """An argument type: one of the names, or its number."""
    numbers = {word: number for number, name in enumerate(names) for word in (name, str(number))}

    def number_of(word: str) -> int:
        if word.lower() not in numbers:
            raise ArgumentTypeError(
                f"{word!r} is not a number from 0 to {len(names) - 1}, or one of {', '.join(names)}"
            )
        return numbers[word.lower()]

    return number_of


def chosen_search(args: Namespace) -> fitting.Search | None:
    grid = formats.read_aof(args.aof) if args.aof else None
    classic_only = args.measure is not None or args.tuning is not None
    if classic_only and args.search == "default":
        raise UsageError("A similarity measure and fine tuning belong to the classic search, not to the default one")
    if classic_only or args.search == "classic":
        return fitting.ClassicSearch(fitting.SIMILARITY_MEASURES[args.measure or 0], args.tuning or 0, grid)
    return fitting.GridStart(grid) if grid else None


def add_wavelets(parser: ArgumentParser, help: str, default: int | None) -> None:
    help += f" (default {default})" if default else ""
    parser.add_argument("--wavelets", type=_wavelet_count, default=default, metavar="N", help=help)


def _wavelet_count(word: str) -> int:
    from aamcore import wavelets

    if (count := positive(word)) > wavelets.MOST_WAVELETS:
        raise ArgumentTypeError(f"a network has at most {wavelets.MOST_WAVELETS} wavelets")
    return count
