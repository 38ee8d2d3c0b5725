"""Align the labels by Procrustes analysis, and write their coordinates, scores, figures and mean images.

No label is changed. Statistical tests are left to geomorph and MorphoJ, which read these tables.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from aamcore import evaluation, media, morphometry
from aamcore.cli.console import Console, UsageError, table
from aamcore.cli.options import add_json, add_out, made_apart, positive
from aamcore.labelset import LabelSet
from aamcore.labelset.project import key_for
from aamcore.morphometry import ShapeAnalysis
from aamcore.support.arrays import Points
from aamcore.support.wording import counted

EXAMPLE = "aamc analyse heart --out shapes --slide --regress centroid_size --mean-images"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="DIR", help="the folder, or the video")
    add_out(parser, "where to write", required=True)
    parser.add_argument("--by", metavar="NAME", help="colour the scatter by this attribute or measurement")
    parser.add_argument(
        "--between", nargs=2, metavar=("A", "B"), help="draw the way from one group's mean to another's"
    )
    parser.add_argument("--regress", metavar="NAME", help="draw the change along the regression on this number")
    parser.add_argument("--modes", type=positive, default=3, metavar="N", help="how many to draw (default 3)")
    parser.add_argument("--slide", action="store_true", help="let semilandmarks slide, by least bending energy")
    parser.add_argument("--mean-images", action="store_true", help="of the set, each group, and each mode at ±3σ")
    parser.add_argument("--transparent", action="store_true", help="fade the mean images out beyond the outline")
    parser.add_argument("--figures", choices=("svg", "png"), default="svg")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    if args.between and not args.by:
        raise UsageError("--between needs --by, to say what its groups are of")
    with LabelSet.open(args.set, read_only=True) as labels:
        analysis = morphometry.analyse(labels, sliding=args.slide, progress=console.progress)
        modes, by = range(min(args.modes, len(analysis.pca))), analysis.variable(args.by) if args.by else None
        figures = {
            name: [morphometry.deformation_plot(*part, analysis.scheme) for part in parts]
            for name, parts in _deformations(analysis, modes, args)
        }
        if len(analysis.pca) > 1:
            figures["scatter"] = [
                morphometry.scatter_plot(analysis.scores[:, :2], analysis.mode_title(0), analysis.mode_title(1), by)
            ]
        out, claim = made_apart(args.out), console.outputs.claim
        analysis.write_coordinates(claim(out / "procrustes.csv"))
        analysis.write_scores(claim(out / "scores.csv"))
        analysis.write_variances(claim(out / "variances.csv"))
        for name, plots in figures.items():
            evaluation.write_plots(claim(out / f"{name}.{args.figures}"), plots)
        if args.mean_images:
            mean = morphometry.mean_image(analysis.examples(labels), console.progress)
            shapes = {
                f"mode{mode + 1}{sigmas:+}sd": analysis.mode_shape(mode, sigmas) for mode in modes for sigmas in (-3, 3)
            }
            for name, shape in {"mean": None, **shapes}.items():
                media.write_image(claim(out / f"{name}.png"), mean.picture(shape, transparent=args.transparent))
            for number, (group, members) in enumerate(by.groups.items() if by else (), 1):
                own = morphometry.mean_image(analysis.examples(labels, members), console.progress)
                name = f"mean-{number}-{key_for(group).removeprefix('track_')}.png"
                media.write_image(claim(out / name), own.picture(transparent=args.transparent))
    percent = analysis.pca.percent
    lines = [f"{counted(len(analysis.keys), 'specimen')}, written to {out}.", *analysis.remarks]
    lines += [table([["mode", "percent"], *([mode + 1, float(percent[mode])] for mode in modes)])]
    console.report(
        {"specimens": len(analysis.keys), "variances": analysis.pca.variances, "percent": percent}, "\n".join(lines)
    )


def _deformations(
    analysis: ShapeAnalysis, modes: range, args: Namespace
) -> Iterator[tuple[str, list[tuple[str, Points, Points]]]]:
    """Each figure's name, and the title, start and end of its panels."""
    for mode in modes:
        yield (
            f"mode{mode + 1}",
            [(f"Mode {mode + 1}, {sigmas:+}σ", analysis.mean, analysis.mode_shape(mode, sigmas)) for sigmas in (-3, 3)],
        )
    if args.between:
        start, end = (analysis.group_mean(args.by, group) for group in args.between)
        yield "between", [(" to ".join(args.between), start, end)]
    if args.regress:
        line = analysis.regression(args.regress)
        yield (
            "regression",
            [(f"{args.regress} {value:.4g}", analysis.mean, line(value)) for value in (line.lowest, line.highest)],
        )
