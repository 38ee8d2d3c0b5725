"""The file of view-based models: a zip of `views.json` and an ordinary model file for each."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from aamcore import atomic
from aamcore.errors import FileError, FormatError, LimitError, StorageError
from aamcore.model import Model, load_model, save_model
from aamcore.shapes import Scheme
from aamcore.views.view import Views
from aamcore.views.view_model import ViewModel

VIEWS_SUFFIX = ".views"
FORMAT = "aam-workbench views"
VERSION = 1
MOST_UNPACKED_BYTES = 4 << 30
MOST_INDEX_BYTES = 128 << 20

_INDEX = "views.json"
_MOST_MODELS = 5
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


def save_views(views: Views, path: str | os.PathLike[str]) -> None:
    """It replaces only a file of its own kind."""
    check_replaceable(path)
    index = {"format": FORMAT, "version": VERSION, "models": [_entry(source) for source in views.models]}
    with (
        atomic.replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w") as archive,
        tempfile.TemporaryDirectory() as aside,
    ):
        archive.writestr(_INDEX, json.dumps(index, allow_nan=False))
        for number, source in enumerate(views.models):
            save_model(source.model, Path(aside, "model.amf"))
            archive.write(Path(aside, "model.amf"), f"{number}.amf")


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """A slip on the command line must not cost the table of angles, a label or a model."""
    try:
        if Path(path).stat().st_size == 0:
            return
        with zipfile.ZipFile(path) as archive:
            archive.getinfo(_INDEX)
    except FileNotFoundError:
        return
    except _DAMAGE:
        kind = "a folder" if os.path.isdir(path) else "a file of another kind"  # noqa: PTH112
        raise StorageError(path, f"is {kind}, and is not replaced. Choose another name for the models.") from None


def load_views(path: str | os.PathLike[str]) -> Views:
    try:
        file = Path(path).open("rb")  # noqa: SIM115 - a file that will not open is not a damaged one
    except OSError as error:
        raise FormatError(path, f"could not be opened: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read(archive, path)
    except _DAMAGE as error:
        cause = f"is damaged, or is not a file of view-based models, which `aamc views build` makes: {error}"
        raise FormatError(path, cause) from error


def _entry(source: ViewModel) -> dict[str, Any]:
    return {
        "name": source.name,
        "low": source.low,
        "high": source.high,
        "scheme": source.scheme.to_json(),
        "shown": source.shown.tolist(),
        "counterparts": None if source.counterparts is None else source.counterparts.tolist(),
        "angles": source.angles.tolist(),
        "labels": np.where(np.isnan(source.labels), np.array(None), source.labels).tolist(),
    }


def _read(archive: zipfile.ZipFile, path: str | os.PathLike[str]) -> Views:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise LimitError(path, f"unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GiB.")
    if archive.getinfo(_INDEX).file_size > MOST_INDEX_BYTES:
        raise LimitError(path, f"has an index of more than {MOST_INDEX_BYTES >> 20} MiB.")
    index = json.loads(archive.read(_INDEX))
    if index["format"] != FORMAT or not 0 < len(index["models"]) <= _MOST_MODELS:
        raise ValueError("its index is of another kind")
    if index["version"] != VERSION:
        raise FormatError(path, f"has format version {index['version']}. Update AAM Workbench to open it.")
    return Views([_view_model(entry, _model(archive, number)) for number, entry in enumerate(index["models"])])


def _model(archive: zipfile.ZipFile, number: int) -> Model:
    with tempfile.TemporaryDirectory() as aside:
        path = Path(aside, "model.amf")
        with archive.open(f"{number}.amf") as member, path.open("wb") as copy:
            shutil.copyfileobj(member, copy)
        try:
            return load_model(path)
        except FileError as error:
            raise ValueError(f"model {number} {error.cause}") from error


def _view_model(entry: dict[str, Any], model: Model) -> ViewModel:
    scheme, count = Scheme.from_json(entry["scheme"]), len(model.exemplars)
    points = np.arange(scheme.size)
    shown, angles = points[entry["shown"]], np.array(entry["angles"], float).reshape(count)
    labels = np.array(entry["labels"], float).reshape(count, scheme.size, 2)
    order = None if entry["counterparts"] is None else points[entry["counterparts"]]
    low, high = float(entry["low"]), float(entry["high"])
    if shown.shape != (model.scheme.size,) or (order is not None and not np.array_equal(order[order], points)):
        raise ValueError("a view's points do not match its model")
    if not (np.abs([low, high, *angles]) <= 360).all() or low > high or np.isinf(labels).any():
        raise ValueError("an angle or a point is out of range")
    return ViewModel(str(entry["name"]), model, scheme, shown, labels, angles, low, high, order)
