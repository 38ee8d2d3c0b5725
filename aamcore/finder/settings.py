"""The constants of the finder. They are the same for every set."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class FinderSettings:
    """Lengths are in the pixels of the picture that the backbone sees, unless they are shares of the object's size."""

    overview_areas: tuple[int, ...] = (60_000, 100_000, 150_000)
    """The pixels that a whole image is reduced to. The largest keeps a proposal within its time."""
    overview_size: float = 200
    """The first of those areas is used in which the object is this large."""
    crop_size: float = 280
    """The object's size in a crop."""
    crop_margin: float = 40
    """Round the points: more than the overview's usual error."""
    crop_area: int = 110_000
    """The most pixels in a crop."""
    jitter: float = 0.08
    """Of a training crop, in log size and angle, and half that in place: about the error of the overview's pose."""
    free_angle: float = 0.25
    """Labels whose angles have this σ, in radians, are taken to turn freely."""
    loose: float = 0.3
    """Shapes that differ by this share of their spread say little of the object's size."""
    recrop: float = 0.15
    """A crop is made again if the object in it is off by this much, in log size and angle."""
    second_view: complex = -0.07 + 0.06j
    """The log size and the angle of a second crop, against the first."""
    pin_deviation: float = 0.015
    """Of a pin about the place that the image shows, as a share of the size."""
    error_reach: float = 0.12
    """Over which points' errors are assumed to be alike, as a share of the size."""
    other_peak: float = 0.12
    """A point that pins move by this share of the diagonal has gone to another peak."""
    peak_width: float = 8
    """The σ of the peak that a heatmap is taught."""
    near_samples: int = 300
    far_samples: int = 300
    """Cells that are learnt from each picture, round the points and anywhere. More did not help."""
    sample_spread: float = 2
    """Of the near samples, in peak widths."""
    ridge: float = 0.2
    """Against features of length 1."""
    views: int = 12
    """Pictures that are learnt at each stage, as long as labels are few. Each label gives at least two."""
    most_points: int = 80
    """That get a heatmap. Any others follow from these, and from the patch search."""
    sharpness: float = 10
    floor: float = 0.2
    """A place's likelihood is (floor + heat) ** sharpness, where a training label's own heat is 1."""
    overview_share: float = 0.5
    """Of the overview's log likelihood that is added to a crop's."""
    contour_share: float = 0.4
    contour_points: int = 5
    """Of its log likelihood that a point keeps on a path of at least so many. One stretch of an outline looks like the
    next, so its heatmap is surer than it should be, and would tie the path in a knot."""
    tail: float = 1.5
    """The degrees of freedom of the shape prior's Student t, which lets a clear peak win against it."""
    looseness: float = 8
    """How much variance is added to the labels' own. A few labels show little of what limbs can do."""
    rounds: int = 4
    """Of expectation propagation."""
    poses: int = 3
    """The most that get a crop in one search."""
    doubtful: float = 0.7
    """Under this share of the usual heat, an object is sought at angles that no label has."""
    convincing: float = 0.9
    """With this share of the usual heat, a crop needs no second try..."""
    close_second: float = 0.05
    """...unless another pose scored within this much of its own in the overview."""
    sure: float = 0.7
    """Below this confidence, the template scan is asked too."""
    faintest_instance: float = 0.4
    """Of the best pose's score, for another instance to be worth a crop."""
    trials: int = 15
    """Held-out searches, which each cost as much as a proposal."""
    pose_weight: float = 0.03
    """Heat that a pose must gain to make up for one unit of its log prior."""


METHOD = FinderSettings()
