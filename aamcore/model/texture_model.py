"""The model of shape-free texture: g = ḡ + Pg bg, seen in an image with a gain and an offset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import Warp, crop_scaled, has_colour, to_grey
from aamcore.stats import Pca
from aamcore.support.arrays import Array, Floats, Image, Mask, Points

_ROUNDS = 10
_LEAST_LIKENESS = 0.5
"""Scaling into the mean's tangent plane would blow up a texture that is nothing like the mean."""


def texture_under(warp: Warp, image: Image, points: Points, pose: Similarity, colour: bool) -> Array:
    """(pixels, 3) where colour is wanted and the image has it; otherwise (pixels, 1)."""
    vertices, scale = warp.mesh.carried(points), warp.scale / pose.scale
    rim = 2 + 2 / scale
    part, into = crop_scaled(image, vertices.min(axis=0) - rim, vertices.max(axis=0) + rim, scale)
    return warp.sample(part if colour and has_colour(part) else to_grey(part), into(points))


@dataclass(frozen=True, eq=False)
class TextureModel:
    """A PCA of shape-free textures.

    Its vectors are flat float32, pixel by pixel, with mean 0 and about variance 1.
    """

    pca: Pca
    scores: Floats
    """(examples, modes)"""
    reference: Array
    """What textures are scaled to match."""
    tint: Array | None
    """(pixels, 3): the mean colour less its grey, which is lent to grey images. None for a grey model."""
    pixel_variances: Array
    """With a floor, since a few examples may agree on a pixel by chance."""
    display: tuple[float, float]
    """The gain and offset that bring a texture to 0..255."""

    @classmethod
    def build(
        cls, samples: Sequence[Array], hidden: Mask, warp: Warp, percent: float, *, eight_bit: bool
    ) -> TextureModel:
        """From (pixels, 1 or 3) samples, whose (examples, pixels) `hidden` parts do not show the object.

        With `eight_bit`, textures are shown as bright as these were.
        """
        tint = _mean_tint([sample for sample in samples if sample.shape[1] == 3])
        rows = np.array([_tinted(sample, tint) for sample in samples])
        offsets, gains = rows.mean(axis=1), _spread(rows)
        rows -= offsets[:, None]
        rows /= gains[:, None]
        ncc = np.ones(len(rows), np.float32)
        for _ in range(_ROUNDS):
            reference = (1 / ncc) @ rows
            reference /= _spread(reference)
            previous, ncc = ncc, _likeness(rows, reference)
            if np.abs(ncc - previous).max() < 1e-4:
                break
        rows /= ncc[:, None]
        _fill_with_mean(rows.reshape(*hidden.shape, -1), hidden)
        if eight_bit:
            display = float(np.median(gains * ncc)), float(np.median(offsets))
        else:
            low, high = np.percentile(rows[:, :: 1 + rows.size // 100_000], [0.1, 99.9]).tolist()
            gain = 255 / (high - low or 1)
            display = gain, -gain * low
        pca = Pca.fit(rows, percent, probe=_probe(warp, rows.shape[1] // warp.pixels))
        variances = rows.var(axis=0)
        variances += 0.05 * variances.mean() or 1
        return cls(pca, pca.project(rows).astype(np.float64), reference, tint, variances, display)

    @property
    def colour(self) -> bool:
        return self.tint is not None

    def normalise(self, sample: Array) -> tuple[Array, float, float]:
        """The vector of a (pixels, 1 or 3) sample, then its gain and offset."""
        values = _tinted(sample, self.tint)
        offset, gain = float(values.mean()), float(_spread(values))
        unit = (values - offset) / gain
        ncc = float(_likeness(unit, self.reference))
        return unit / ncc, gain * ncc, offset

    def shown(self, texture: Array) -> Array:
        gain, offset = self.display
        return np.asarray((texture * np.float32(gain) + np.float32(offset + 0.5)).clip(0, 255).astype(np.uint8))


def _spread(values: Array) -> Array:
    """The standard deviation of each row, or 1 where the row is flat but for rounding."""
    spread = values.std(axis=-1)
    return np.where(spread > 1e-6 * np.abs(values.mean(axis=-1)), spread, np.float32(1))


def _likeness(unit: Array, reference: Array) -> Array:
    return np.asarray(np.maximum(unit @ reference / len(reference), _LEAST_LIKENESS))


def _fill_with_mean(textures: Array, hidden: Mask) -> None:
    """In place. A pixel that is hidden in most examples stays as it is, since that is how it usually looks."""
    for pixel_run in np.array_split(np.flatnonzero(hidden.any(axis=0) & (hidden.mean(axis=0) < 0.5)), 16):
        part, unseen = textures[:, pixel_run], hidden[:, pixel_run, None]
        textures[:, pixel_run] = np.where(unseen, part.mean(axis=0, where=~unseen), part)


def _mean_tint(coloured: Sequence[Array]) -> Array | None:
    if not coloured:
        return None
    tint = np.zeros_like(coloured[0])
    for sample in coloured:
        grey = to_grey(sample[None])[0]
        tint += (sample - grey[:, None]) / _spread(grey)
    return np.asarray(tint / np.float32(len(coloured)))


def _tinted(sample: Array, tint: Array | None) -> Array:
    """Flat. A grey sample takes the usual colours, or its greyness would be the model's first mode."""
    if tint is None or sample.shape[1] == 3:
        return sample.ravel()
    return np.asarray(sample + tint * _spread(sample[:, 0])).ravel()


def _probe(warp: Warp, channels: int) -> Array:
    """A smooth pattern with no symmetry, which sets the modes' signs alike at any size of frame."""
    y, x = np.array(np.nonzero(warp.mask)) / max(warp.mask.shape)
    pattern = np.sin(3 * x + 1.3 * y) + np.sin(7 * y - 4 * x + 1) + np.sin(11 * x * y + 9 * x + 2)
    return np.asarray(pattern[:, None] + 0.3 * np.arange(channels)).ravel()
