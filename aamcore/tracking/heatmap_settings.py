"""The constants of the second pass. They are the same for every video."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class HeatmapSettings:
    """Lengths are in the pixels of an upright crop."""

    size: float = 125
    """The object's diagonal in a crop. Half as large again cost twice the time, and gained little."""
    most_zoom: float = 2.5
    """A tiny object is enlarged no more than this."""
    margin: float = 34
    """Round the point that lies farthest out, so that a limb has room to swing."""
    views: int = 24
    """Crops that are learnt, at least. Each keyframe gives two or more. An object with limbs gets twice as many."""
    most_keyframes: int = 32
    jitter: float = 0.08
    """Of a training crop, in log size and angle: about the error of a tracked pose."""
    blur: float = 1.5
    tone: float = 0.3
    """Half the training crops are blurred by up to this σ, as motion does, and all get this σ of log gamma."""
    samples: int = 400
    """Cells that are learnt from each crop round the points, and as many anywhere."""
    peak_width: float = 3
    """The σ of the peak that a heatmap is taught. The finder's is wider, since it must serve unlike images."""
    smoothing: float = 2.4
    smoothing_gain: float = 1.3
    """The σ by which heatmaps are blurred, since their noise is finer than their peaks; and what restores the peaks."""
    most_points: int = 80
    """That get a heatmap. A shape with more is only checked."""
    sharpness: float = 8
    floor: float = 0.3
    """A place's likelihood is (floor + heat) ** sharpness, where a keyframe's own heat is 1."""
    looseness: tuple[float, float] = (4, 0.22)
    """The σ of a point about its place in a keyframe: this, and that share of its distance from the centre."""
    symmetric: float = 0.6
    """The correlation of a crop with its reflection, from which mirrored crops are learnt too."""

    peaks: int = 4
    carried: int = 2
    """A point's candidates on a frame: these many peaks, these many of the frame before, and the flow's place."""
    peak_error: float = 2
    """The σ of a right peak about the true place."""
    flow_odds: float = 1
    """That the flow's place is right, against the keyframes' layout, before the picture is seen."""
    exclusion: tuple[float, float] = (2.5, 5)
    claim_width: tuple[float, float] = (5, 10)
    """What it costs a point, in log odds, to lie within about this σ of a peak that is another point's. The second
    of each is for two limbs: a folded wing suits both tips, and must not keep one from the wing that is spread."""
    stride: float = 14
    """The σ of a point's step where flow cannot follow it."""
    least_slip: float = 1e-4
    """The chance that a point leaves a place where the picture has not changed."""
    fresh: float = 0.03
    """A look counts in full where that chance is at least this, over the point's candidates."""

    agreement: tuple[float, float] = (0.6, 0.9)
    """As the heat at the flow's place rises between these shares of its peak's, that place is kept as it is."""
    usual_miss: float = 22
    """Of a point that is on the wrong peak."""
    dispute: float = 0.25
    """The share of a weak peak's distance from the flow's place that is added to its expected error."""

    change: float = 0.06
    """Of a crop's range of grey. A frame in which some spot has changed by this much is looked at."""
    gross_change: float = 0.08
    """The same for the crop's mean change, where the points are only checked."""
    longest_gap: int = 16
    """Frames that may pass without a look."""

    setback: float = 0.9
    """A match under this share of the recent ones has the crop tried in the flow's pose too."""
    turns: tuple[float, ...] = (3.14, 0.7, -0.7, 1.4, -1.4)
    turn_every: int = 3
    upright: float = 0.82
    """With a match under this, one look in so many also tries the crop turned by the next of these angles.
    A crop that lies along a spread wing, or head to tail, matches well enough to stay there."""
    zoom_rate: float = 0.1
    """The share of the way to the flow's size that a crop goes at each look."""
    faint: float = 0.3
    """A point with less heat is out of sight, if it is under another object or some keyframe lacks it."""
    absent: tuple[float, float] = (0.25, 0.05)
    present: tuple[float, float] = (0.55, 0.3)
    """Mean correlations with the keyframes: under the first the object is gone, and over the second it is there.
    Each is given as its least value, and its least lead over what chance gives."""
    covered: tuple[float, float] = (0.4, 0.1)
    """A group of neighbouring points that correlates less than this is hidden."""
    blotches: tuple[float, ...] = (2, 4, 8)
    """The sizes of the blotches in the pictures that show what chance gives."""
    most_chance: float = 0.42
    """An object that is blotchy itself, as in ultrasound, must not be taken for chance."""
    least_inside: float = 0.6
    """The share of the points that must be in the picture for the object to be found."""
    pinned_frames: int = 5
    """On each side of a pin, its point keeps the first pass's way to it, since the heatmaps have not learnt the pin."""


HEATMAPS = HeatmapSettings()
