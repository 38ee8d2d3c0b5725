"""The finder's two stages: the whole image, then a crop round what was found there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.finder.heatmaps import Heatmaps
from aamcore.finder.inference import log_likelihood, posterior
from aamcore.finder.learning import CROP, OVERVIEW, Finder
from aamcore.finder.poses import likely_poses
from aamcore.finder.search_image import SearchImage
from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity
from aamcore.support.arrays import Array, Floats, Indices

NOTHING_PINNED: tuple[Indices, Array] = np.empty(0, np.intp), np.empty(0, complex)
_MOST_CROPS = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    """One object as the finder sees it in a crop. Its arrays have a row for each of the framing's points."""

    maps: Heatmaps
    evidence: Array
    """(n, cells): log likelihoods."""
    pose: Similarity
    shape: Array
    """Complex, in the image."""
    spread: Floats
    """The expected distance from the true place, in pixels, going by the heatmaps alone."""
    heat: Floats
    ncc: Floats
    """Both at the points."""

    @property
    def nbytes(self) -> int:
        return 3 * int(self.evidence.nbytes)


def overview_of(finder: Finder, image: SearchImage) -> Heatmaps:
    return finder.heatmaps(OVERVIEW, image, finder.framing.overview(image.extent))


def rough_shapes(
    finder: Finder, image: SearchImage, overview: Heatmaps, count: int, pins: tuple[Indices, Array] = NOTHING_PINNED
) -> list[tuple[float, Similarity]]:
    return likely_poses(finder, overview, image.extent, count, *pins)


def from_pose(
    finder: Finder, image: SearchImage, overview: Heatmaps, pose: Similarity, pins: tuple[Indices, Array] = NOTHING_PINNED
) -> Candidate:
    """The object that the overview shows in about this pose."""
    evidence = log_likelihood(overview.heat.reshape(len(overview.heat), -1))
    shape = posterior(finder.layout, pose, overview, evidence, *pins).shape
    return from_shape(finder, image, shape, pins, overview, pose)


def from_shape(
    finder: Finder,
    image: SearchImage,
    shape: Array,
    pins: tuple[Indices, Array] = NOTHING_PINNED,
    overview: Heatmaps | None = None,
    pose: Similarity | None = None,
    crops: int = _MOST_CROPS,
) -> Candidate:
    """The object in a crop round this shape. It is cropped again as long as it turns out to lie otherwise."""
    framing, presence = finder.framing, finder.layout.presence + 1e-3
    seen = framing.pose_of(shape, image.size, presence)
    if pose is not None and pose.scale * overview.window.into.scale < METHOD.overview_size / 2:
        # The points of so small an object blur together in the overview, which would shrink it.
        shape = (shape - seen.shift) / seen.turn * pose.turn + seen.shift
        seen = Similarity(pose.turn, seen.shift)
    for _ in range(crops):
        maps = finder.heatmaps(CROP, image, framing.crop(shape, seen))
        evidence = log_likelihood(maps.heat.reshape(len(shape), -1))
        if overview is not None:
            evidence += np.float32(METHOD.overview_share) * log_likelihood(overview.at(overview.heat, maps.places))
        found = inferred(finder, maps, evidence, seen, pins)
        shape, before, seen = found.shape, seen, framing.pose_of(found.shape, image.size, presence)
        if abs(np.log(seen.turn / before.turn)) < METHOD.recrop and maps.window.holds(shape[presence > 0.5], METHOD.crop_margin / 3).all():
            break
    return found


def inferred(finder: Finder, maps: Heatmaps, evidence: Array, pose: Similarity, pins: tuple[Indices, Array]) -> Candidate:
    """The object in heatmaps that are at hand."""
    found = posterior(finder.layout, pose, maps, evidence, *pins)
    heat, ncc = (maps.at(planes, found.shape[:, None])[:, 0].astype(float) for planes in (maps.heat, maps.ncc))
    return Candidate(maps, evidence, pose, found.shape, found.spread, heat, ncc)
