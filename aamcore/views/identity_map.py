"""What a person's look in one view says of their look in another: b_j = r_jk + R_jk b_k."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress

import numpy as np

from aamcore.stats import grouped_folds, ridge
from aamcore.support.arrays import Array, Floats
from aamcore.views.view_model import ViewModel

LEAST_PEOPLE = 3
"""With fewer, a link gives the mean person."""

_DAMPINGS = (1e3, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1)
_MOST_FOLDS = 8


@dataclass(frozen=True, eq=False)
class IdentityMap:
    """An affine map from one model's angle-free parameters to another's."""

    matrix: Floats
    offset: Floats

    @classmethod
    def between(cls, source: ViewModel, target: ViewModel) -> IdentityMap:
        """A ridge regression from each label in `source` to its person's mean in `target`.

        The paper regresses mean on mean, through a PCA. Single labels vary as the pictures that the link will be given
        do, so light and expression are not taken for identity. People who are left out choose the damping.
        """
        people = people_in_both(source, target)
        if len(people) < LEAST_PEOPLE or not source.angle_free.size:
            sizes = source.angle_free.shape[1], target.angle_free.shape[1]
            return cls(np.zeros(sizes), np.zeros(sizes[1]))
        means = np.array([target.angle_free[np.equal(target.people, person)].mean(axis=0) for person in people])
        known = np.isin(source.people, people)
        whose = np.searchsorted(people, np.array(source.people)[known])
        inputs, outputs = source.angle_free[known], means[whose]
        folds = grouped_folds(list(compress(source.model.exemplars, known)), _MOST_FOLDS, split_lone_group=True)

        def learnt(rows: Array, damping: float) -> IdentityMap:
            centre, aim = inputs[rows].mean(axis=0), outputs[rows].mean(axis=0)
            matrix = ridge(inputs[rows] - centre, outputs[rows] - aim, damping)
            return cls(matrix, aim - centre @ matrix)

        def held_out_error(damping: float) -> float:
            misses = (learnt(folds != f, damping)(inputs[folds == f]) - outputs[folds == f] for f in np.unique(folds))
            return sum(float((miss**2).sum()) for miss in misses)

        # Where all the people share one image, none can be left out.
        return learnt(folds >= 0, min(_DAMPINGS, key=held_out_error) if folds.any() else max(_DAMPINGS))

    def __call__(self, angle_free: Floats) -> Floats:
        return angle_free @ self.matrix + self.offset


def people_in_both(one: ViewModel, other: ViewModel) -> list[str]:
    return sorted(set(one.people).intersection(other.people) - {""})
