"""What `evaluate` and `loo` have in common: the thesis's optional words, and the files for each search."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

import aamcore
from aamcore import evaluation, fitting, formats
from aamcore.cli.console import Console, UsageError, table
from aamcore.cli.labelled import LabelledImages
from aamcore.cli.options import add_json
from aamcore.cli.search_pictures import SearchPictures
from aamcore.cli.searching import add_search, numbered
from aamcore.support.parallel import in_parallel
from aamcore.support.wording import counted

PICTURES = ("still", "movie", "both", "none")
WORDS = (*PICTURES, *evaluation.STARTS)
_HEADINGS = ("", "Mean", "Std.err", "Median", "Min", "Max")
_WORDS_HELP = """
  still|movie|both|none  write pictures of each start and result, movies of each search, both, or neither (the default)
  pseudo|auto            start eight times near the label, or search the whole image (the default)
  SM, FT                 as --measure and --tuning; either one selects the classic search
"""


def add_scoring(parser: ArgumentParser) -> None:
    parser.description = f"{parser.description}\n{_WORDS_HELP}"
    add_json(parser)
    add_search(parser)
    parser.set_defaults(pictures=None, starts=None)


def read_words(words: list[str], args: Namespace) -> None:
    """Put what the thesis's optional words say into `args`."""
    numbers = [("measure", fitting.SIMILARITY_MEASURES), ("tuning", fitting.TUNINGS)]
    for word in words:
        value: str | int = word.lower()
        if value in WORDS:
            name = "pictures" if value in PICTURES else "starts"
        elif word.isdecimal() and numbers:
            name, choices = numbers.pop(0)
            try:
                value = numbered(choices)(word)
            except ArgumentTypeError as error:
                raise UsageError(f"For the {name}, {error}") from error
        else:
            raise UsageError(f"{word!r} is not an image type, nor one of {', '.join(WORDS)}")
        if getattr(args, name) not in (None, value):
            raise UsageError(f"There are two choices for the {name}: {getattr(args, name)} and {value}")
        setattr(args, name, value)
    args.starts = args.starts or "auto"


def write_searches(
    folder: Path, result: evaluation.Evaluation, labelled: LabelledImages, pictures: str | None, console: Console
) -> None:
    def write(trial: evaluation.Trial) -> None:
        index, scheme, found = labelled.index(trial.example), trial.example.shape.scheme, trial.measures
        base = folder / f"{labelled.frames.stem(index)}_exp{trial.start_number}"
        shape = aamcore.Shape(trial.points, scheme, origin=aamcore.Origin.PROPOSAL)
        formats.write_result(Path(f"{base}.asf"), shape, labelled.frames.host(index), labelled.frames.size(index))
        for variable, values in (("c", found.c), ("b_s", found.shape_scores), ("b_g", found.texture_scores)):
            formats.write_matlab(console.outputs.claim(Path(f"{base}_{variable}.m")), variable, values)
        if pictures in ("still", "movie", "both"):
            drawn = SearchPictures(trial.example.pixels(), scheme, [trial.start, *trial.steps], base, console.outputs)
            if pictures != "movie":
                drawn.write_stills()
            if pictures != "still":
                drawn.write_movie()

    list(console.passing(in_parallel(write, result.trials), "Writing", len(result.trials)))


class Report:
    """The files of the pooled scores. They are claimed at once, so that no search is run in vain."""

    def __init__(self, folder: Path, stem: str, bounds: str, console: Console) -> None:
        names = f"{stem}.txt", bounds, f"{stem}_by_search.csv", f"{stem}_plots.svg"
        self._results, self._bounds, self._searches, self._plots = (console.outputs.claim(folder / n) for n in names)
        self._console = console

    def write(self, result: evaluation.Evaluation, notes: Sequence[str] = ()) -> None:
        """Write them, and print the summary."""
        for problem in result.problems:
            self._console.fail(problem)
        evaluation.write_results_table(self._results, result, notes)
        evaluation.write_lower_bounds(self._bounds, result)
        evaluation.write_trials(self._searches, result)
        evaluation.write_plots(self._plots, result.plots())
        summary, images = result.summary(), len(result.bounds)
        rows = ((title, *summary[measure].values()) for measure, title in evaluation.MEASURES.items())
        self._console.report(
            {
                "images": images,
                "summary": summary,
                "searches": evaluation.trial_records(result),
                "results": self._results,
            },
            f"{table([_HEADINGS, *rows])}\n\n{counted(images, 'image')}. Wrote {self._results}.",
        )
