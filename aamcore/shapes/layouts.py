"""Layouts: schemes that are kept for reuse, each with example positions to start a first label from."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.geometry import Similarity
from aamcore.shapes.faces import face_58, face_68
from aamcore.shapes.scheme import Scheme
from aamcore.shapes.shape import Origin, Shape
from aamcore.support.atomic import write_bytes
from aamcore.support.errors import FormatError, LimitError
from aamcore.support.migrations import current_version, migrated

LAYOUTS: Mapping[str, Callable[[], Shape]] = {"Face, 58 points (IMM)": face_58, "Face, 68 points (300-W)": face_68}

_FORMAT = "aam-scheme"
_MOST_BYTES = 20_000_000
_SHARE_OF_IMAGE = 0.5


def _with_edges(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"scheme": fields["scheme"] | {"edges": []}}


_MIGRATIONS = [_with_edges]


def save_layout(shape: Shape, path: str | os.PathLike[str]) -> None:
    """Write the shape's scheme, with its points as the example."""
    points = [[round(x, 3), round(y, 3)] if np.isfinite(x) else None for x, y in shape.points.tolist()]
    fields = {
        "format": _FORMAT,
        "version": current_version(_MIGRATIONS),
        "scheme": shape.scheme.to_json(),
        "points": points,
    }
    write_bytes(path, json.dumps(fields, indent=1, ensure_ascii=False).encode())


def load_layout(path: str | os.PathLike[str]) -> Shape:
    try:
        if Path(path).stat().st_size > _MOST_BYTES:
            raise LimitError(path, f"is larger than the {_MOST_BYTES // 10**6} MB that a scheme may have")
        fields = json.loads(Path(path).read_bytes())
        if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
            raise FormatError(path, "is not a saved scheme")
        fields = migrated(fields, fields["version"], _MIGRATIONS, path)
        points = [(np.nan, np.nan) if point is None else point for point in fields["points"]]
        return Shape(np.array(points, np.float64), Scheme.from_json(fields["scheme"]))
    except OSError as error:
        raise FormatError(path, f"could not be read: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise FormatError(path, f"is not valid JSON: {error.msg}", error.lineno) from error
    except KeyError as error:
        raise FormatError(path, f"has no {error}") from error
    except (OverflowError, RecursionError, TypeError, ValueError) as error:
        raise FormatError(path, f"is a damaged scheme: {error}") from error


def place_layout(layout: Shape, size: tuple[int, int]) -> Shape:
    """The layout in the middle of an image of (width, height), as a guess that a few pins will bring home."""
    points = layout.points
    if layout.present.any():
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        scale = _SHARE_OF_IMAGE * float(np.min(np.divide(size, np.maximum(high - low, 1e-9))))
        points = Similarity(scale, complex(*np.subtract(size, 1)) / 2)(points - (low + high) / 2)
    return Shape(points, layout.scheme, origin=Origin.PROPOSAL)
