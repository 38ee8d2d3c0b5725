"""Names for the kinds of array that the packages exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

Points = NDArray[np.float64]
"""(n, 2): x then y, y downwards, with pixel centres on the integers from 0."""

Image = NDArray[Any]
"""(h, w) or (h, w, 3) RGB, upright, in the source's own bit depth."""
