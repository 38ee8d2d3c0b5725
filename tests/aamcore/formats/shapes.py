"""Shapes for the tests of formats."""

import numpy as np
from hypothesis import strategies as st

from aamcore.shapes import Landmark, LandmarkPath, Origin, Scheme, Shape

NAMES = ("=1+1", "<b>x", 'é, "图"', "'@quoted", "", "", "", "tip")
SCHEME = Scheme((LandmarkPath(4, closed=True), LandmarkPath(3), LandmarkPath(1)), tuple(map(Landmark, NAMES)))
POINTS = np.array([[10, 10], [40.25, 10], [40.25, 30.5], [10, 30.5], [50, 5], [60.123, 20], [70, 45.678], [0, 0]])
SHAPE = Shape(POINTS, SCHEME)


@st.composite
def paths(draw):
    size, (closed, connected, *flags) = draw(st.integers(1, 5)), draw(st.tuples(*[st.booleans()] * 5))
    return LandmarkPath(size, closed and connected and size > 1, *flags, connected or size == 1)


@st.composite
def shapes(draw):
    scheme = Scheme(tuple(draw(st.lists(paths(), min_size=1, max_size=4))))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    return Shape(
        random.uniform(-100, 3000, (scheme.size, 2)),
        scheme,
        random.choice(4, scheme.size, p=[0.55, 0.15, 0.15, 0.15]),
        draw(st.sampled_from(Origin)),
        draw(st.none() | st.floats(0, 1)),
        random.normal(size=(scheme.size, 3)) if draw(st.booleans()) else None,
    )
