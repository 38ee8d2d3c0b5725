"""Matrices as MATLAB scripts, the way that the AAM-API writes them."""

from __future__ import annotations

import os

import numpy as np
from numpy.typing import ArrayLike

from aamcore.support.atomic import write_bytes


def write_matlab(path: str | os.PathLike[str], variable: str, values: ArrayLike) -> None:
    """A script that sets `variable`. A vector becomes a column."""
    matrix = np.atleast_1d(np.asarray(values, np.float64))
    rows = (
        " ".join(f"{value:.9g}" for value in row) + ";" for row in matrix.reshape(len(matrix), matrix[:1].size).tolist()
    )
    lines = [f"{variable}=[", *rows, "];", ""]
    write_bytes(path, "\n".join(lines).encode(), durable=False)
