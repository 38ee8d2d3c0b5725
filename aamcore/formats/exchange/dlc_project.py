"""Writing a DeepLabCut project: `config.yaml`, and a folder of pictures and tables for each video or folder."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain, groupby

import numpy as np

from aamcore.formats.exchange import pandas_hdf, records
from aamcore.formats.exchange.pandas_hdf import Table
from aamcore.formats.exchange.records import Export, ExportEntry
from aamcore.formats.exchange.schemes import point_names
from aamcore.formats.exchange.settings_files import write_settings
from aamcore.formats.table import cell
from aamcore.media import Frames

_SCORER = "AAM"
_LABELS = f"CollectedData_{_SCORER}"


def picture_name(frames: Frames, index: int) -> str:
    """`labeled-data/<folder>/<image>`, with exactly one folder."""
    if (number := frames.frame_number(index)) is None:
        folder, _, image = records.picture_name(frames, index).rpartition("/")
    else:
        folder, image = frames.stem(index).rpartition(".")[0], f"img{number:04d}.png"
    return f"labeled-data/{folder.replace('/', '%2F') or '_images'}/{image}"


def write(export: Export) -> None:
    """One table of everything lies at the top, in the layout of DeepLabCut's predictions if it has proposals."""
    _write_csv(export, f"{_LABELS}.csv", _table(export, list(export)), split_names=False)
    folders = defaultdict[str, list[ExportEntry]](list)
    for entry in export.entries if export.with_images else ():
        folders[entry.image.split("/")[1]].append(entry)
    for folder, entries in folders.items():
        for is_proposal, csv, h5 in (False, _LABELS, _LABELS), (True, "machinelabels", "machinelabels-iter0"):
            if chosen := [entry for entry in entries if entry.is_proposal == is_proposal]:
                table, start = _table(export, chosen), f"labeled-data/{folder}"
                _write_csv(export, f"{start}/{csv}.csv", table, split_names=True)
                pandas_hdf.write_table(export.path(f"{start}/{h5}.h5"), "df_with_missing", table, _level_names(export))
    sizes = {folder: export.frames.size(entries[0].index) for folder, entries in folders.items()}
    write_settings(export, "config.yaml", _settings(export, sizes))


def _level_names(export: Export) -> list[str]:
    return ["scorer", *["individuals"] * bool(export.tracks), "bodyparts", "coords"]


def _table(export: Export, entries: Sequence[ExportEntry]) -> Table:
    names, tracks = point_names(export.scheme), export.tracks or [""]
    axes = ["x", "y", *["likelihood"] * any(entry.is_proposal for entry in entries)]
    columns = [(_SCORER, *[track] * bool(track), name, axis) for track in tracks for name in names for axis in axes]
    rows, values, places = [], [], {track: place for place, track in enumerate(tracks)}
    for image, on_image in groupby(entries, lambda entry: entry.image):
        row = np.full((len(tracks), len(names), 3), np.nan)
        for entry in on_image:  # DeepLabCut's way to say that a point is hidden is to leave it out
            placed = entry.shape.placed
            row[places[entry.track], placed] = np.column_stack([entry.shape.points, entry.scores])[placed]
        rows.append(tuple(image.split("/")))
        values.append(row[..., : len(axes)].ravel().round(4))
    return Table(rows, columns, np.array(values))


def _write_csv(export: Export, name: str, table: Table, split_names: bool) -> None:
    header = [
        [level, *[""] * 2 * split_names, *map(cell, words)]
        for level, words in zip(_level_names(export), zip(*table.columns, strict=True), strict=True)
    ]

    def rows() -> Iterator[list[str]]:
        for parts, values in zip(table.rows, table.values, strict=True):
            numbers = ("" if math.isnan(value) else f"{value:.4f}" for value in values.tolist())
            yield [*map(cell, parts if split_names else ["/".join(parts)]), *numbers]

    export.write(name, map(",".join, chain(header, rows())))


def _settings(export: Export, sizes: dict[str, tuple[int, int]]) -> dict[str, object]:
    """DeepLabCut finds each folder through a video of its name, which need not exist."""
    names, today = point_names(export.scheme), date.today()
    animals = {"individuals": export.tracks, "uniquebodyparts": [], "multianimalbodyparts": list(names)}
    return {
        "Task": "landmarks",
        "scorer": _SCORER,
        "date": f"{today:%b}{today.day}",
        "multianimalproject": bool(export.tracks),
        "identity": False,
        "project_path": str(export.destination),
        "engine": "pytorch",
        "video_sets": {f"videos/{name}.mp4": {"crop": f"0, {size[0]}, 0, {size[1]}"} for name, size in sizes.items()},
        **(animals if export.tracks else {}),
        "bodyparts": "MULTI!" if export.tracks else list(names),
        "skeleton": [[names[one], names[other]] for one, other in export.scheme.lines.tolist()],
        **{"start": 0, "stop": 1, "numframes2pick": 20, "TrainingFraction": [0.95], "iteration": 0},
        **{"skeleton_color": "black", "pcutoff": 0.6, "dotsize": 12, "alphavalue": 0.7, "colormap": "rainbow"},
        **{"default_net_type": "resnet_50", "default_augmenter": "default", "default_track_method": "ellipse"},
        **{"snapshotindex": -1, "detector_snapshotindex": -1, "batch_size": 8, "detector_batch_size": 1},
        **{"cropping": False, "x1": 0, "x2": 640, "y1": 0, "y2": 480, "corner2move2": [50, 50], "move2corner": True},
    }
