"""Cross-validate: leave each label out in turn, build a model of the rest, and score it on that label.

It writes loo_results.txt, lbs.txt, a table and plots, and a folder for each label that was left out.
"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import fmean

import aamcore
from aamcore import evaluation, formats, model
from aamcore.cli.console import Console
from aamcore.cli.inputs import take_extension
from aamcore.cli.labelled import LabelledImages, open_labelled
from aamcore.cli.options import add_out, made_apart, positive
from aamcore.cli.scoring import WORDS, Report, add_scoring, read_words, write_searches
from aamcore.cli.searching import chosen_search

EXAMPLE = "aamc loo heart pseudo\naamc loo faces jpg --group '^\\d+' --folds 5 --out scores"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR [EXT] [ACF] [still|movie|both|none] [pseudo|auto] [SM] [FT] [options]"
    parser.add_argument("folder", type=Path, metavar="DIR", help="the images and their ASF files")
    parser.add_argument("words", nargs="*", metavar="EXT ...", help="the image type, an ACF file, then the words above")
    parser.add_argument(
        "--group", metavar="REGEX", help="leave out together the images in whose names this finds the same text"
    )
    parser.add_argument("--folds", type=positive, metavar="K", help="deal the labels or groups into K parts")
    add_out(parser, "where to write; by default, DIR/loo_results")
    add_scoring(parser)


def run(args: Namespace, console: Console) -> None:
    began = time.perf_counter()
    suffix, words = take_extension(args.words)
    settings = None
    if words and words[0].lower() not in WORDS and (Path(words[0]).suffix or Path(words[0]).is_file()):
        settings = aamcore.Settings(appearance=model.AppearanceSettings.from_acf(formats.read_acf(words.pop(0))))
    read_words(words, args)
    search, pooled = chosen_search(args), evaluation.Evaluation()
    counts: list[tuple[int, int]] = []
    with open_labelled(args.folder, suffix, console) as labelled:
        examples = labelled.readable_examples()
        examples = evaluation.grouped(examples, args.group) if args.group else examples
        out = made_apart(args.out or labelled.frames.root / "loo_results")
        report = Report(out, "loo_results", "lbs.txt", console)
        for fold in evaluation.each_fold(
            examples, folds=args.folds, settings=settings, starts=args.starts, search=search, progress=console.progress
        ):
            folder = out / _fold_name(fold, len(counts) + 1, labelled)
            described, scores = (console.outputs.claim(folder / name) for name in ("model.txt", "results.txt"))
            evaluation.write_report(described, "model", evaluation.model_report(fold.model))
            evaluation.write_results_table(scores, fold.evaluation)
            write_searches(folder, fold.evaluation, labelled, args.pictures, console)
            pooled.add(fold.evaluation)
            counts.append((len(fold.model.appearance.combined), len(fold.model.appearance.texture.reference)))
    parameters, samples = map(fmean, zip(*counts, strict=True))
    notes = [
        f"Total time (s)\t{time.perf_counter() - began:.1f}",
        f"Mean number of parameters\t{parameters:.1f}",
        f"Mean number of texture samples\t{samples:.0f}",
    ]
    report.write(pooled, notes)


def _fold_name(fold: evaluation.Fold, number: int, labelled: LabelledImages) -> str:
    if len(fold.evaluation.bounds) > 1:
        return f"fold{number:02d}"
    return labelled.frames.stem(labelled.index(fold.evaluation.trials[0].example))
