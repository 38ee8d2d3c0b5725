"""What `evaluate` and `loo` have in common: the thesis's optional words, and the files for each search."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

import aamcore
from aamcore import evaluation, fitting, formats
from aamcore.cli.console import Console, UsageError, counted, table
from aamcore.cli.inputs import Labelled
from aamcore.cli.options import add_json, made
from aamcore.cli.searching import add_search, numbered, write_search_movie, write_stills
from aamcore.parallel import in_parallel

PICTURES = ("still", "movie", "both", "none")
WORDS_HELP = """
  still|movie|both|none  write pictures of each start and result, movies of each search, both, or neither (the default)
  pseudo|auto            start eight times near the label, or search the whole image (the default)
  SM, FT                 as --measure and --tuning; either one selects the classic search
"""


def add_scoring(parser: ArgumentParser) -> None:
    add_json(parser)
    add_search(parser)
    parser.set_defaults(pictures="none", starts="auto")


def read_words(words: list[str], args: Namespace) -> None:
    """Put what the thesis's optional words say into `args`."""
    numbers = [("measure", fitting.SIMILARITY_MEASURES), ("tuning", fitting.TUNINGS)]
    for word in words:
        if word.lower() in PICTURES:
            args.pictures = word.lower()
        elif word.lower() in evaluation.STARTS:
            args.starts = word.lower()
        elif word.isdecimal() and numbers:
            name, choices = numbers.pop(0)
            try:
                setattr(args, name, numbered(choices)(word))
            except ArgumentTypeError as error:
                raise UsageError(f"For the {name}, {error}") from error
        else:
            raise UsageError(f"{word!r} is not an image type, nor one of {', '.join(PICTURES + evaluation.STARTS)}")


def write_searches(
    folder: Path, result: evaluation.Evaluation, labelled: Labelled, pictures: str, console: Console
) -> None:
    frames = labelled.frames

    def write(trial: evaluation.Trial) -> None:
        index, scheme, found = labelled.index(trial.example), trial.example.shape.scheme, trial.appraisal
        base = folder / f"{frames.stem(index)}_exp{trial.start_number}"
        made(base.parent)
        shape = aamcore.Shape(trial.points, scheme, origin=aamcore.Origin.PROPOSAL)
        formats.write_result(Path(f"{base}.asf"), shape, frames.host(index), frames.size(index))
        for variable, values in (("c", found.c), ("b_s", found.shape_scores), ("b_g", found.texture_scores)):
            formats.write_matlab(f"{base}_{variable}.m", variable, values)
        if pictures != "none":
            image = trial.example.pixels()
            if pictures in ("still", "both"):
                write_stills(base, image, scheme, trial.start, trial.points)
            if pictures in ("movie", "both"):
                write_search_movie(Path(f"{base}.avi"), image, scheme, [trial.start, *trial.steps])

    for error in console.progress.over(in_parallel(write, result.trials), "Writing", len(result.trials)):
        if error:
            console.fail(error)


def report(result: evaluation.Evaluation, path: Path, console: Console) -> None:
    """Write the table of searches and the plots beside the report at `path`, and print the summary."""
    for problem in result.problems:
        console.fail(problem)
    evaluation.write_trials(path.with_name(f"{path.stem}_by_search.csv"), result)
    evaluation.write_plots(path.with_name(f"{path.stem}_plots.svg"), result.plots())
    summary = result.summary()
    rows = [("", "Mean", "Std.err", "Median", "Min", "Max")]
    text = table([*rows, *((title, *summary[measure].values()) for measure, title in evaluation.MEASURES.items())])
    figures = {
        "images": len(result.bounds),
        "summary": summary,
        "searches": evaluation.trial_records(result),
        "results": path,
    }
    console.report(figures, f"{text}\n\n{counted(len(result.bounds), 'image')}. Wrote {path}.")
