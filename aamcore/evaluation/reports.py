"""The AAM-API's text reports, with its file names and columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from aamcore.evaluation.displacement import POSE_PARTS, Predictions
from aamcore.evaluation.scores import MEASURES, STATISTICS, Evaluation
from aamcore.formats import write_matlab, write_table
from aamcore.model import KINDS, Model
from aamcore.support.atomic import write_bytes

Place = Callable[[str], Path]
"""Where the file of this name goes, as `folder.joinpath` would say."""

_RULE = "#" * 70
_COLUMNS = {
    "Pt.pt.": "point_to_point",
    "Pt.crv.": "point_to_curve",
    "Overlap": "overlap",
    "Iter": "iterations",
    "Maha": "mahalanobis",
    "Error": "error",
    "Time": "milliseconds",
}


def write_report(path: Path, title: str, lines: Iterable[str]) -> None:
    banner = f"{_RULE}\n#\n#    AAM Workbench: {title}  -  written: {datetime.now():%Y-%m-%d %H:%M}\n#\n{_RULE}\n"
    write_bytes(path, "\n".join([banner, *lines, ""]).encode(errors="replace"), durable=False)


def tabbed(cells: Iterable[object]) -> str:
    return "\t".join(f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in cells)


def write_results_table(path: Path, evaluation: Evaluation, notes: Sequence[str] = ()) -> None:
    """results.txt: a row for each search, then the summary."""
    summary = evaluation.summary()
    rows: list[Sequence[object]] = [
        ["Exp", *_COLUMNS],
        *([number, *(getattr(t, m) for m in _COLUMNS.values())] for number, t in enumerate(evaluation.trials, 1)),
        [],
        ["SUMMARY"],
        ["", "Mean", "Std.err", "Median", "Min", "Max"],
        *([title, *(summary[measure][name] for name in STATISTICS)] for title, measure in _COLUMNS.items()),
    ]
    write_report(path, "evaluation", [*map(tabbed, rows), *([""] if notes else []), *notes])


def write_lower_bounds(path: Path, evaluation: Evaluation) -> None:
    rows = (
        [n, b.point_to_point, b.point_to_curve, b.overlap, b.texture_residual]
        for n, b in enumerate(evaluation.bounds, 1)
    )
    write_report(path, "lower bounds", ["Exp\tPt.pt.\tPt.crv.\tOverlap\tErrorSep", *map(tabbed, rows)])


def trial_records(evaluation: Evaluation) -> list[dict[str, Any]]:
    return [
        {"image": t.name, "start": t.start_number, **{m: getattr(t, m) for m in MEASURES}} for t in evaluation.trials
    ]


def write_trials(path: Path, evaluation: Evaluation) -> None:
    """CSV. Unlike results.txt, it names the images."""
    write_table(path, [["image", "start", *MEASURES], *(record.values() for record in trial_records(evaluation))])


def write_predictions(place: Place, predictions: Predictions) -> None:
    """The files of mode `r`. They hold the coarsest level's predictions, which is where a search begins."""
    matrices = {"dxy_rel": predictions.relative}
    for part in POSE_PARTS:
        matrices |= {f"d{part}": predictions.applied[part], f"dr{part}": predictions.predicted[part][0]}
    for variable, values in matrices.items():
        write_matlab(place(f"f{variable}.m"), variable, values)


def describe_model(model: Model) -> dict[str, Any]:
    """The `*_variance_percent` lists cover all the modes, before truncation."""
    appearance = model.appearance
    return {
        "examples": model.label_count,
        "points": model.scheme.size,
        "paths": len(model.scheme.paths),
        "bands": 3 if appearance.texture.colour else 1,
        "texture_samples": len(appearance.texture.reference),
        "mean_shape_area": appearance.mesh.area * appearance.size**2,
        "held_out_error_percent": None if model.held_out is None else float(model.held_out.mean()),
        **{f"{kind}_modes": len(appearance.pca(kind)) for kind in KINDS},
        **{f"{kind}_variance_percent": appearance.pca(kind).percent.tolist() for kind in KINDS},
        "settings": asdict(model.settings),
    }


def model_report(model: Model, most_modes: int | None = None) -> list[str]:
    """`label : value` lines, then the variance of each kept mode."""
    facts, settings = describe_model(model), model.settings.appearance
    levels = {kind: getattr(settings, f"{kind}_variance") for kind in KINDS}
    held_out = facts["held_out_error_percent"]
    values = {
        "Shapes": facts["examples"],
        "Shape points": facts["points"],
        "Texture bands": facts["bands"],
        "Texture samples": facts["texture_samples"],
        "Model reduction": settings.reduction,
        "Shape extents": f"{settings.extents:g}",
        "Convex hull": "yes" if settings.hull else "only for an open outline",
        "Tangent space": "yes" if settings.tangent else "no",
        "Learning method": settings.learning,
        **{
            f"{kind.title()} truncation": {-1: "parallel analysis", -2: "no combined PCA"}.get(level, f"{level:g}%")
            for kind, level in levels.items()
        },
        "Parameters used": facts["combined_modes"],
        "Mean shape area": f"{facts['mean_shape_area']:.0f} pixels",
        "Held-out error": "not known" if held_out is None else f"{held_out:.2f}% of the diagonal",
    }
    lines = [f"{label:20}: {value}" for label, value in values.items()]
    for kind in ("combined", "shape", "texture"):
        pca = model.appearance.pca(kind)
        shares = pca.percent[: len(pca)][:most_modes]
        lines += ["", f"{kind.title()} modes: {len(pca)}", "Mode  Percent  Cumulative"]
        lines += [
            f"{n:4}{share:9.2f}{total:12.2f}"
            for n, (share, total) in enumerate(zip(shares, shares.cumsum(), strict=True), 1)
        ]
    return lines
