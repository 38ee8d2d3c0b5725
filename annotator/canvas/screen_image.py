"""An image made ready for the screen.

Only the pixels on the screen are resampled and windowed, so a pan or a change of contrast costs the same for an
image of any size.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import cut, shrink
from aamcore.media import display_window
from aamcore.support.arrays import Array, Floats, Image
from annotator.qt import QtCore, QtGui

_BLOCKY_ZOOM = 12.0
"""From here on, pixels are shown as squares."""
_NATIVE = (np.uint8, np.uint16, np.float32)


@dataclass(frozen=True)
class Tone:
    """Contrast settings.

    Window and level are shares of the image's own range, so that they carry over between 8, 12 and 16 bits.
    """

    window: float = 1.0
    level: float = 0.5
    gamma: float = 1.0
    inverted: bool = False

    def limits(self, full_range: tuple[float, float]) -> tuple[float, float]:
        """The darkest and brightest values that are told apart."""
        low, extent = full_range[0], full_range[1] - full_range[0]
        return low + extent * (self.level - self.window / 2), low + extent * (self.level + self.window / 2)

    def apply(self, pixels: Image, full_range: tuple[float, float]) -> Image:
        """As uint8. NaN is the darkest value."""
        low, high = self.limits(full_range)
        if pixels.dtype == np.float32:
            pixels = np.fmin(np.fmax(pixels, np.float32(low)), np.float32(high))
        if pixels.dtype != np.uint8 or (low, high) != (0, 255):
            gain = 255 / (high - low)
            pixels = cv2.addWeighted(pixels, gain, pixels, 0, -low * gain, dtype=cv2.CV_8U)
        if self.gamma != 1:
            pixels = cv2.LUT(pixels, np.rint(255 * np.linspace(0, 1, 256) ** (1 / self.gamma)).astype(np.uint8))
        return cv2.bitwise_not(pixels) if self.inverted else pixels


class ScreenImage:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.size = image.shape[1], image.shape[0]
        self._levels = [(image, Similarity())]
        self._kept: tuple[object, QtCore.QPointF, QtGui.QImage] | None = None

    @cached_property
    def full_range(self) -> tuple[float, float]:
        """What a `Tone` is relative to. It can be set."""
        return display_window(self.image)

    def value_at(self, at: Floats) -> Array | None:
        """The pixel's true value or values, or None off the image."""
        x, y = np.floor(at + 0.5)
        inside = 0 <= x < self.size[0] and 0 <= y < self.size[1]
        return np.atleast_1d(self.image[int(y), int(x)]) if inside else None

    def paint(
        self, painter: QtGui.QPainter, view: Similarity, area: QtCore.QRectF, tone: Tone, *, keep: bool = True
    ) -> None:
        """Draw what `view` maps into `area`. With `keep`, the same call next time only copies pixels."""
        device = painter.device()
        ratio = device.devicePixelRatioF() if device else 1.0
        key = view, area.getRect(), tone, ratio
        kept = self._kept if self._kept and self._kept[0] == key else (key, *self._render(view, area, tone, ratio))
        if keep:
            self._kept = kept
        painter.drawImage(kept[1], kept[2])

    def _render(
        self, view: Similarity, area: QtCore.QRectF, tone: Tone, ratio: float
    ) -> tuple[QtCore.QPointF, QtGui.QImage]:
        to_device = Similarity(ratio) @ view
        corners = np.rint(to_device(np.array([[0, 0], self.size]) - 0.5))
        bounds = ratio * np.array(area.getCoords()).reshape(2, 2)
        low, high = np.maximum(corners[0], np.floor(bounds[0])), np.minimum(corners[1], np.ceil(bounds[1]))
        if (high <= low).any():
            return QtCore.QPointF(), QtGui.QImage()
        width, height = (high - low).astype(int).tolist()
        level, into_level = self._level(to_device.scale)
        back = into_level @ to_device.inverse @ Similarity(1, complex(*low) + 0.5 + 0.5j)
        part, into_part = cut(level, back(np.zeros(2)) - 1, back(high - low) + 1)
        sampled = cv2.warpAffine(
            part if part.dtype in _NATIVE else part.astype(np.float32),
            (into_part @ back).matrix,
            (width, height),
            flags=(cv2.INTER_NEAREST if view.scale >= _BLOCKY_ZOOM else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        pixels = tone.apply(sampled, self.full_range)
        image = QtGui.QImage(width, height, QtGui.QImage.Format.Format_RGB32)
        conversion = cv2.COLOR_GRAY2BGRA if pixels.ndim == 2 else cv2.COLOR_RGB2BGRA
        cv2.cvtColor(pixels, conversion, dst=_pixels_of(image))
        image.setDevicePixelRatio(ratio)
        return QtCore.QPointF(*(low / ratio)), image

    def _level(self, zoom: float) -> tuple[Image, Similarity]:
        """The smallest halving that still has about a pixel for each on the screen, and the map into it."""
        wanted = max(0, int(np.floor(0.2 - np.log2(zoom))))
        while len(self._levels) <= wanted and min(self._levels[-1][0].shape[:2]) >= 4:
            larger, into_larger = self._levels[-1]
            smaller, into_smaller = shrink(larger, 0.5)
            self._levels.append((smaller, into_smaller @ into_larger))
        return self._levels[min(wanted, len(self._levels) - 1)]


def _pixels_of(image: QtGui.QImage) -> Array:
    bits = image.bits()
    assert bits is not None
    bits.setsize(image.sizeInBytes())
    return np.asarray(bits).reshape(image.height(), image.width(), 4)
