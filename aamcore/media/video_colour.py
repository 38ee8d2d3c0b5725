"""RGB from the colour encodings that FFmpeg's converter refuses. The equations are those of ITU-T H.273 and BT.2100."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Array

YCGCO, BT2020_CONSTANT_LUMINANCE, ICTCP = 8, 10, 14
CONVERTED_BY_FFMPEG = frozenset({0, 1, 2, 3, 4, 5, 6, 7, 9})
CONVERTED_HERE = frozenset({YCGCO, BT2020_CONSTANT_LUMINANCE, ICTCP})

_HLG = 18
_LMS_TO_RGB = np.linalg.inv(np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096)
_PQ_TO_LMS = np.linalg.inv(np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096)
_HLG_TO_LMS = np.linalg.inv(np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096)
_M1, _M2, _C1, _C2, _C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
_A, _B, _C = 0.17883277, 0.28466892, 0.55991073


def to_rgb(encoded: Array, matrix: int, transfer: int) -> Array:
    """(h, w, 3) from 0 to 1, from (h, w, 3) of luma from 0 to 1 and chroma about 0. The transfer curve stays."""
    luma, first, second = np.moveaxis(encoded, -1, 0)
    if matrix == YCGCO:
        rgb = np.dstack([luma - first + second, luma + first, luma - first - second])
    elif matrix == BT2020_CONSTANT_LUMINANCE:
        red = luma + second * np.where(second > 0, np.float32(0.9936), np.float32(1.7184))
        blue = luma + first * np.where(first > 0, np.float32(1.5816), np.float32(1.9404))
        green = (_from_gamma(luma) - 0.2627 * _from_gamma(red) - 0.0593 * _from_gamma(blue)) / 0.678
        rgb = np.dstack([red, _to_gamma(green.clip(0, 1)), blue])
    else:
        to_lms, linear, curved = (
            (_HLG_TO_LMS, _from_hlg, _to_hlg) if transfer == _HLG else (_PQ_TO_LMS, _from_pq, _to_pq)
        )
        lms = linear((encoded @ to_lms.T.astype(np.float32)).clip(0, 1))
        rgb = curved((lms @ _LMS_TO_RGB.T.astype(np.float32)).clip(0, 1))
    return np.asarray(rgb.clip(0, 1))


def _from_gamma(signal: Array) -> Array:
    return np.where(signal < 0.081, signal / 4.5, ((signal.clip(0) + 0.099) / 1.099) ** (1 / 0.45))


def _to_gamma(light: Array) -> Array:
    return np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)


def _from_pq(signal: Array) -> Array:
    root = signal ** (1 / _M2)
    return np.asarray(((root - _C1).clip(0) / (_C2 - _C3 * root)) ** (1 / _M1))


def _to_pq(light: Array) -> Array:
    power = light**_M1
    return np.asarray(((_C1 + _C2 * power) / (1 + _C3 * power)) ** _M2)


def _from_hlg(signal: Array) -> Array:
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - _C) / _A) + _B) / 12)


def _to_hlg(light: Array) -> Array:
    return np.asarray(np.where(light <= 1 / 12, np.sqrt(3 * light), _A * np.log((12 * light - _B).clip(1e-6)) + _C))
