"""The model file: a zip of `model.json` and NumPy arrays. It holds data only, and never runs code."""

from __future__ import annotations

import json
import math
import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from aamcore import atomic
from aamcore.arrays import Array
from aamcore.errors import FormatError, LimitError
from aamcore.geometry import Similarity, diagonal
from aamcore.model.appearance_settings import AppearanceSettings
from aamcore.model.exemplar import Exemplar
from aamcore.model.model import Model
from aamcore.model.settings import Settings
from aamcore.shapes import Scheme, Shape

FORMAT = "aam-workbench model"
VERSION = 1
MOST_UNPACKED_BYTES = 4 << 30
MOST_INDEX_BYTES = 16 << 20

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),  # the archive
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError, SyntaxError, TokenError),  # what it holds
)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    exemplars = model.exemplars
    index = {
        "format": FORMAT,
        "version": VERSION,
        "scheme": model.scheme.to_json(),
        "settings": asdict(model.settings),
        "exemplars": [{"name": e.name, "group": e.group, "inherited": e.inherited} for e in exemplars],
    }
    arrays = {
        "labels": np.array([e.shape.points for e in exemplars]),
        "states": np.array([e.shape.states for e in exemplars]),
        "points": np.array([e.points for e in exemplars]),
        "placements": np.array([(e.placement.turn, e.placement.shift) for e in exemplars], complex),
        **{f"images/{number}": e.image for number, e in enumerate(exemplars)},
    }
    with atomic.replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr("model.json", json.dumps(index, indent=1))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        file = Path(path).open("rb")  # noqa: SIM115 - a file that will not open is not a damaged one
    except OSError as error:
        raise FormatError(path, f"could not be opened: {error.strerror}") from error
    with file:
        if file.read(2) != b"PK":
            raise FormatError(
                path,
                "is not an AAM Workbench model. The layout of the original AAM-API's .amf files is not known: "
                "build the model again from its images and ASF files, with `aamc build`.",
            )
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_model(archive, path)
        except _DAMAGE as error:
            raise FormatError(path, f"is damaged, or is not a model: {error}") from error


def _read_model(archive: zipfile.ZipFile, path: str | os.PathLike[str]) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise LimitError(path, f"unpacks to more than the {MOST_UNPACKED_BYTES >> 30} GiB that a model may hold.")
    if archive.getinfo("model.json").file_size > MOST_INDEX_BYTES:
        raise LimitError(path, f"has an index of more than {MOST_INDEX_BYTES >> 20} MiB.")
    index = json.loads(archive.read("model.json"))
    _require(index["format"] == FORMAT, "it is of another kind")
    if index["version"] != VERSION:
        raise FormatError(path, f"has format version {index['version']}. Update AAM Workbench to open it.")
    scheme = Scheme.from_json(index["scheme"])
    appearance = AppearanceSettings(**index["settings"].pop("appearance"))
    settings = Settings(**index["settings"], appearance=appearance)
    columns = [_read_array(archive, name) for name in ("labels", "states", "points", "placements")]
    exemplars = [
        _exemplar(scheme, _read_array(archive, f"images/{number}"), *row)
        for number, row in enumerate(zip(index["exemplars"], *columns, strict=True))
    ]
    _require(bool(exemplars), "it has no examples")
    return Model(scheme, exemplars, settings)


def _exemplar(
    scheme: Scheme, image: Array, entry: dict[str, Any], label: Array, states: Array, points: Array, placement: Array
) -> Exemplar:
    is_picture = image.size > 0 and image.dtype.kind != "c" and image.ndim > 1 and image.shape[2:] in ((), (3,))
    _require(is_picture, "an image has the wrong form")
    kept = Shape(points, scheme)
    _require(bool(kept.present.all()) and diagonal(kept.points) > 1e-6, "a shape has no extent")
    _require(bool(np.isfinite(placement).all() and placement[0] != 0), "an image has no scale")
    into = Similarity(*map(complex, placement))
    shape = Shape(label, scheme, states)
    return Exemplar(
        str(entry["name"]), str(entry["group"]), "", shape, image, into, kept.points, entry["inherited"] is True
    )


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """Unlike `np.load`, this allocates no more than the member really holds."""
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
        _require(dtype.kind in "buifc" and not fortran_order, f"{name} is not an array of numbers")
        return np.frombuffer(member.read(), dtype, math.prod(shape)).reshape(shape)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
