"""Find the affine pose at which an image's wavelet weights are nearest the template's."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.support.arrays import Floats
from aamcore.wavelets.marquardt import minimise
from aamcore.wavelets.network import Network
from aamcore.wavelets.region import SearchWindow

_MOVES = np.array(
    [
        [[0, 0, 1], [0, 0, 0]],
        [[0, 0, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 1, 0]],
        [[0, -1, 0], [1, 0, 0]],
        [[1, 0, 0], [0, -1, 0]],
        [[0, 1, 0], [1, 0, 0]],
    ]
)
"""The six affine parameters: two shifts, scale, rotation, stretch and shear."""
_TOLERANCE = 0.1
"""In samples of the grid."""
_LONGEST_STEP = 4.0
_MOST_CYCLES = 12
_STIFFNESS = 10.0
"""The energy is multiplied by 1 + this times the squares of the distortion and of the change in size and angle. These
then cost nothing where they explain the picture, and are held back where the object has only changed its look."""


class Subspace:
    """The search for an affine pose in a network's subspace.

    Sampling the image through the pose is the same as deforming the wavelets, and keeps their Gram matrix as it is.

    So one matrix, made here, takes a sampled picture to its weights and to their derivatives by the six parameters.
    """

    def __init__(self, network: Network, blur: float = 0) -> None:
        """With `blur`, in samples, the search reaches further and is less precise."""
        region = network.region
        centre = region.corners[2] / 2
        offsets = region.places - centre[:, None, None]
        radius = np.sqrt(region.inner(offsets, offsets).trace())
        # About the centre, and scaled so that a unit of any of them moves the samples by 1, RMS.
        moves = _MOVES @ np.array(
            [[1 / radius, 0, -centre[0] / radius], [0, 1 / radius, -centre[1] / radius], [0, 0, 1]]
        )
        self._moves, self._radius = np.pad(moves, ((0, 0), (0, 1), (0, 0))).reshape(6, 9), float(radius)

        basis = network.orthonormal
        if blur:
            basis = region.unshaded(np.array([cv2.GaussianBlur(each * region.window, (0, 0), blur) for each in basis]))
        filters = basis * region.shares
        flows = np.tensordot(moves, [*region.places, np.ones_like(region.window)], 1)[:, :, None]
        # By parts: differentiating the filters here spares differentiating each picture.
        slopes = [-np.gradient(x * filters, axis=2) - np.gradient(y * filters, axis=1) for x, y in flows]
        self._bank = np.array([filters, *slopes], np.float32).reshape(-1, region.window.size)
        wanted = region.inner(network.template, basis)
        self._wanted = wanted / np.linalg.norm(wanted)

    def search(self, window: SearchWindow, start: Floats) -> tuple[Floats, int]:
        """The best (3, 3) pose near `start`, and the cycles of Levenberg-Marquardt that it took."""
        count, first_turn = len(self._wanted), _parts(start)[0]

        def linearise(pose: Floats) -> tuple[Floats, Floats]:
            picture = window.sample(pose)
            picture -= picture[0, 0]  # or a bright picture's rounding errors would swamp faint detail
            responses = (self._bank @ picture.ravel()).reshape(7, count).astype(float)
            responses /= np.sqrt(responses[0] @ responses[0]) + 1e-30  # contrast does not count
            found = responses[0]
            residual, slopes = np.empty(count + 4), np.zeros((6, count + 4))
            residual[:count] = found - self._wanted
            slopes[:, :count] = responses[1:] - (responses[1:] @ found)[:, None] * found
            stiffness = np.sqrt(_STIFFNESS * (residual[:count] @ residual[:count]))
            turn, skew = _parts(pose)
            change, distorted = turn / first_turn - 1, skew / turn
            residual[count:] = stiffness * np.array([change, distorted]).view(float)
            np.fill_diagonal(slopes[2:, count:], stiffness / self._radius)
            return residual, slopes

        return minimise(linearise, start, self._advance, tolerance=_TOLERANCE, most_cycles=_MOST_CYCLES)

    def _advance(self, pose: Floats, step: Floats) -> Floats:
        step = step / max(1.0, float(step @ step) ** 0.5 / _LONGEST_STEP)
        return np.asarray(pose + pose @ (step @ self._moves).reshape(3, 3))


def distortion(pose: Floats) -> float:
    """How much it stretches and shears: 0 for a similarity, and 1 when squashed flat."""
    turn, skew = _parts(pose)
    return abs(skew / turn)


def _parts(pose: Floats) -> tuple[complex, complex]:
    """The linear part as z -> turn * z + skew * conj(z)."""
    (a, b), (c, d) = pose[:2, :2].tolist()
    return complex(a + d, c - b) / 2, complex(a - d, b + c) / 2
