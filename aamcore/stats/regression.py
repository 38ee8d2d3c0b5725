"""Linear regression for many more inputs than observations, or the reverse."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Array


def ridge(inputs: Array, outputs: Array, damping: float) -> Array:
    """The (d, k) matrix that best maps (m, d) `inputs` to (m, k) `outputs`, with no intercept.

    The penalty is `damping` times the inputs' mean square, summed over the rows: it is free of their units.
    """
    rows, columns = inputs.shape
    scatter = (inputs @ inputs.T if rows < columns else inputs.T @ inputs).astype(np.float64)
    scatter[np.diag_indices_from(scatter)] += damping * (scatter.trace() / columns or 1)
    if rows < columns:
        return np.asarray(inputs.T @ np.linalg.solve(scatter, outputs).astype(inputs.dtype))
    return np.linalg.solve(scatter, inputs.T @ outputs.astype(inputs.dtype)).astype(inputs.dtype)
