"""The reference shape, which defines the model's frame: the coordinates of its shapes and patches."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.geometry import Similarity, as_complex, diagonal, reflection_order
from aamcore.shapes import Scheme
from aamcore.support.arrays import Indices, Mask, Points

_MOST_DRIFT = 0.05
_MOST_MISFIT = 0.25


@dataclass(frozen=True, eq=False)
class ReferenceShape:
    """The mean shape in a fixed pose, to which every label is aligned."""

    reference: Points
    """Centred, with unit diagonal. With a `mirror`, it is symmetric about the y axis."""
    mirror: Indices | None
    """Each point's counterpart, where the shape is symmetric. Whether the pictures are is another question."""

    @classmethod
    def of(cls, mean: Points, scheme: Scheme) -> ReferenceShape:
        mirror = find_mirror_order(mean, scheme)
        if mirror is None:
            return cls(mean, None)
        reflected = (mean * [-1, 1])[mirror]
        upright = Similarity.about(np.zeros(2), angle=Similarity.between(mean, reflected).angle / 2)(mean)
        symmetric = upright + (upright * [-1, 1])[mirror]
        return cls(symmetric / diagonal(symmetric), mirror)

    def is_valid_for(self, mean: Points, scheme: Scheme) -> bool:
        """Whether what was learnt in this frame can be kept for a model with this mean."""
        if len(mean) != len(self.reference):
            return False
        if self.mirror is None or scheme.mirror_pairs:
            wanted = find_mirror_order(mean, scheme)
            if _listed(wanted) != _listed(self.mirror):
                return False
        drift = as_complex(Similarity.between(mean, self.reference)(mean) - self.reference)
        return bool(np.abs(drift).mean() < _MOST_DRIFT)

    def pose_of(self, points: Points, used: Mask | None = None) -> Similarity:
        """The map from the frame onto these points, or onto those of them that are `used`."""
        pose = Similarity.between(self.reference, points, used)
        least = 0.3 * diagonal(
            points if used is None else points[used]
        )  # scrambled points fit the reference best by shrinking it to nothing
        return pose if pose.scale > least else Similarity(max(least, 1e-6), pose.shift)


def find_mirror_order(mean: Points, scheme: Scheme) -> Indices | None:
    """The order of the points in a mirror: by the scheme's pairs, or those under which the mean shape is symmetric.

    Pairs that are still incomplete are completed if they can be. Pairs that the shape contradicts are not used.
    """
    runs = []
    for path, span in zip(scheme.paths, scheme.spans, strict=True):
        runs += [(span, path.closed)] if path.connected else [(range(i, i + 1), False) for i in span]
    found, given = reflection_order(mean, runs), scheme.mirror_order
    if given is None or (found is not None and all(found[left] == right for left, right in scheme.mirror_pairs)):
        return found
    reflected = (mean * [-1, 1])[given]
    misfit = np.abs(as_complex(Similarity.between(reflected, mean)(reflected) - mean)).max() / diagonal(mean)
    return given if misfit < _MOST_MISFIT else None


def _listed(order: Indices | None) -> list[int]:
    return [] if order is None else list(order)
