"""Pictures of a network, to look at."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from aamcore.support.arrays import Array, Floats
from aamcore.wavelets.network import Network

_ZOOM = 4


class NetworkPictures:
    """RGBA uint8 pictures, enlarged. They fade out with the window, and their colour is premultiplied."""

    def __init__(self, network: Network) -> None:
        self.network, self._growth = network, network.growth()
        greys = network.template[network.region.window > 0]
        self._levels = float(greys.min()), float(greys.max())
        self._opacity = _enlarged(np.sqrt(network.region.window)).clip(0, 1)

    def template(self) -> Array:
        return self._shown(self.network.template, *self._levels)

    def reconstruction(self, count: int) -> Array:
        """From the first `count` wavelets."""
        return self._shown(self._growth[count - 1], *self._levels)

    def newest(self, count: int) -> Array:
        """The last of those wavelets, on mid grey."""
        wavelet = self.network.wavelets[count - 1] * np.sign(self.network.weights[count - 1])
        peak = np.abs(wavelet * self.network.region.window).max() + 1e-30
        return self._shown(wavelet, -peak, peak)

    def strip(self, counts: Sequence[int]) -> Array:
        """RGB on black: the reconstruction from each number of wavelets, and then the template."""
        return np.hstack([*map(self.reconstruction, counts), self.template()])[..., :3].copy()

    def _shown(self, picture: Floats, black: float, white: float) -> Array:
        grey = ((_enlarged(picture) - black) / (white - black)).clip(0, 1) * self._opacity
        return np.asarray(255 * np.dstack([grey, grey, grey, self._opacity]), np.uint8)


def _enlarged(picture: Array) -> Array:
    return cv2.resize(picture, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
