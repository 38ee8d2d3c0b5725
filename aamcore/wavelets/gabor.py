"""The odd Gabor wavelet, and the one that best fits a picture.

A wavelet is exp(-(u² + v²) / 2) sin u, where u runs across its edge and v along it. Its five parameters are the x and
y of its centre, the angle of u in radians, and the lengths of a unit of u and of v, all in the region's grid.
"""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from aamcore.support.arrays import Array, Floats
from aamcore.wavelets.marquardt import minimise
from aamcore.wavelets.region import Region

_NARROWEST, _WIDEST = 1.0, 16.0
_ANGLES = np.arange(6) * np.pi / 6
_START_WIDTH, _START_LENGTH, _START_REACH = 1.2, 2.0, 5
_OCTAVES = 3


def gabor(parameters: Floats, places: Floats) -> Floats:
    """The wavelet's values at (2, ...) places."""
    u, v = _own_axes(parameters, places)
    return np.asarray(np.exp(-(u * u + v * v) / 2) * np.sin(u), float)


def best_wavelet(residual: Floats, region: Region) -> Floats:
    """The parameters of the wavelet that, with its best weight, leaves least of the (h, w) residual."""
    used = region.window > 0
    places, roots = region.places[:, used], np.sqrt(region.shares[used])
    target, shadings = roots * residual[used], roots * region.shadings[:, used]
    low, high = (0, 0, -np.inf, _NARROWEST, _NARROWEST), (*region.corners[2], np.inf, _WIDEST, _WIDEST)

    def linearise(parameters: Floats) -> tuple[Floats, Floats]:
        rows = roots * _with_slopes(parameters, places)
        rows -= rows @ shadings.T @ shadings
        wavelet, slopes = rows[0], rows[1:]
        projector = wavelet / (wavelet @ wavelet + 1e-30)
        weight = projector @ target
        return weight * wavelet - target, weight * (slopes - np.outer(slopes @ projector, wavelet))

    def advance(parameters: Floats, step: Floats) -> Floats:
        x, y, angle, width, length = parameters
        centre = complex(x, y) + np.exp(1j * angle) * complex(width * step[0], length * step[1])
        widths = parameters[3:] * np.exp(step[3:].clip(-1, 1))
        return np.array([centre.real, centre.imag, angle + step[2], *widths]).clip(low, high)

    return minimise(linearise, _strongest(residual, region), advance, tolerance=0.02, most_cycles=12)[0]


def _own_axes(parameters: Floats, places: Floats) -> tuple[Array, Array]:
    x, y, angle, width, length = parameters
    across, down = places[0] - x, places[1] - y
    cos, sin = np.cos(angle), np.sin(angle)
    u, v = across * (cos / width) + down * (sin / width), down * (cos / length) - across * (sin / length)
    # Single precision is quicker, and far from the centre is 0 without passing through slow denormal numbers.
    return u.clip(-8, 8).astype(np.float32), v.clip(-8, 8).astype(np.float32)


def _with_slopes(parameters: Floats, places: Floats) -> Array:
    """The wavelet, then its derivatives by a shift along u and v, by its angle, and by the logarithms of its widths."""
    u, v = _own_axes(parameters, places)
    envelope, aspect = np.exp(-(u * u + v * v) / 2), float(parameters[4] / parameters[3])
    wavelet = envelope * np.sin(u)
    by_u, by_v = envelope * np.cos(u) - u * wavelet, -v * wavelet
    return np.array([wavelet, -by_u, -by_v, by_u * v * aspect - by_v * u / aspect, -by_u * u, -by_v * v], float)


def _strongest(residual: Floats, region: Region) -> Floats:
    """A start for the optimiser: of a few angles and sizes at every place, the wavelet that responds most."""
    picture: Array = (residual * region.window).astype(np.float32)
    candidates = []
    for scale in 2 ** np.arange(_OCTAVES):
        for angle, kernel in zip(_ANGLES, _kernels(), strict=True):
            _, response, _, (x, y) = cv2.minMaxLoc(
                np.abs(cv2.filter2D(picture, -1, kernel, borderType=cv2.BORDER_CONSTANT))
            )
            candidates.append(
                (scale * response, scale * x, scale * y, angle, scale * _START_WIDTH, scale * _START_LENGTH)
            )
        picture = cv2.pyrDown(picture)
    return np.array(max(candidates)[1:])


@cache
def _kernels() -> Array:
    places = np.indices((2 * _START_REACH + 1,) * 2, float)[::-1] - _START_REACH
    return np.array([gabor(np.array([0, 0, a, _START_WIDTH, _START_LENGTH]), places) for a in _ANGLES], np.float32)
