"""One landmark's surroundings in every label, where a misplaced point stands out."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import to_grey
from aamcore.media import to_display
from aamcore.model import Exemplar, Model
from aamcore.support.arrays import Array, Image
from aamcore.support.progress import Progress

_COMPARED_SIZE = 20
_MOST_COMPARED = 500
_NEIGHBOURS = 0.1  # the share of the other patches, likest first, that a patch should resemble


@dataclass(frozen=True, eq=False)
class LandmarkPatch:
    name: str
    image: Image
    """uint8 and square, with the point at its centre, turned and scaled as the mean shape is."""
    outlier_score: float
    """From 0, where other labels have just this patch, to about 1, where none is like it."""


def landmark_patches(
    model: Model, point: int, *, width: float = 0.2, size: int = 96, progress: Progress | None = None
) -> list[LandmarkPatch]:
    """A patch for each of the set's own labels that places the point. `width` is a share of the shape's diagonal."""
    exemplars = [e for e in model.exemplars if not e.inherited and e.shape.placed[point]]
    images = [_patch(model, e, point, width, size) for e in (progress or Progress()).over(exemplars, "Cutting patches")]
    if len(images) < 2:
        return [LandmarkPatch(e.name, image, 0.0) for e, image in zip(exemplars, images, strict=True)]
    slopes = np.array([_slopes(image) for image in images])
    others = np.arange(0, len(slopes), -(-len(slopes) // _MOST_COMPARED))
    similarity = slopes @ slopes[others].T
    similarity[others, np.arange(len(others))] = -1
    nearest = np.sort(similarity, axis=1)[:, -min(max(2, round(_NEIGHBOURS * len(others))), len(others) - 1) :]
    outlier_score = (1 - nearest.mean(axis=1)).tolist()
    return [LandmarkPatch(e.name, image, odd) for e, image, odd in zip(exemplars, images, outlier_score, strict=True)]


def _patch(model: Model, exemplar: Exemplar, point: int, width: float, size: int) -> Image:
    turn = Similarity.between(model.mean, exemplar.points).turn * width / size
    back = Similarity(turn, complex(*exemplar.points[point]) - turn * (size - 1) / 2 * (1 + 1j))
    shown = to_display(exemplar.image)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(shown, back.matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _slopes(patch: Image) -> Array:
    """A unit vector of the patch's gradients, those near the point counting most."""
    small = cv2.resize(to_grey(patch), (_COMPARED_SIZE, _COMPARED_SIZE), interpolation=cv2.INTER_AREA)
    window = np.hanning(_COMPARED_SIZE)
    slopes = (np.array(np.gradient(cv2.GaussianBlur(small, (0, 0), 1))) * np.outer(window, window)).ravel()
    return np.asarray(slopes / max(float(np.linalg.norm(slopes)), 1e-9), np.float32)
