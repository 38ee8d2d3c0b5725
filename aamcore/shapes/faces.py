"""The two common face schemes, each on a schematic face.

The numbering is that of the IMM Face Database (Nordstrøm, Larsen, Sierakowski and Stegmann 2004) and of 300-W
(Sagonas, Tzimiropoulos, Zafeiriou and Pantic 2013). Left and right are the person's own.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.shapes.scheme import Landmark, LandmarkPath, Scheme
from aamcore.shapes.shape import Shape

_Mark = tuple[str, float, float]
"""A name, with `{}` for the side, and a place on the person's right or on the midline, where x is 0."""


def face_58() -> Shape:
    jaw = _numbered("{} jaw", (-100, 40), (-96, 64), (-88, 88), (-74, 110), (-53, 129), (-28, 141))
    eye = [
        ("{} eye outer corner", -68, 0),
        *_numbered("{} upper lid", (-58, -8), (-46, -11), (-34, -8)),
        ("{} eye inner corner", -24, 1),
        *_numbered("{} lower lid", (-35, 5), (-46, 7), (-58, 5)),
    ]
    brow = _numbered("{} brow", (-14, -22), (-28, -32), (-49, -36), (-69, -31), (-82, -18))
    lips = [
        ("{} mouth corner", -40, 88),
        ("{} lip peak", -12, 78),
        ("cupid's bow", 0, 81),
        ("{} lower lip", -17, 101),
        ("lower lip centre", 0, 104),
    ]
    nose = _numbered("{} nose", (-12, 2), (-14, 26), (-25, 44), (-26, 56), (-14, 62))
    return _face(
        ("jaw", False, _across([*jaw, ("chin", 0, 145)])),
        ("left eye", True, _left(eye)),
        ("right eye", True, _right(eye)),
        ("left brow", False, _left(brow)),
        ("right brow", False, _right(brow)),
        ("mouth", True, _across(lips[:3]) + _across(lips[3:])[::-1]),
        ("nose", False, _across([*nose, ("nose base", 0, 64)])),
    )


def face_68() -> Shape:
    jaw = _numbered(
        "{} jaw", (-104, 2), (-103, 28), (-99, 54), (-92, 79), (-81, 101), (-65, 119), (-46, 133), (-24, 142)
    )
    brow = _numbered("{} brow", (-82, -18), (-69, -31), (-51, -35), (-32, -32), (-15, -25))
    bridge = [("nasion", 0, 0), *_numbered("nose bridge", (0, 16), (0, 32)), ("nose tip", 0, 48)]
    nostril = [*_numbered("{} nostril", (-21, 58), (-11, 62)), ("nose base", 0, 64)]
    eye = [
        ("{} eye outer corner", -68, 0),
        *_numbered("{} upper lid", (-54, -9), (-38, -9)),
        ("{} eye inner corner", -24, 1),
        *_numbered("{} lower lid", (-38, 6), (-54, 6)),
    ]
    upper = [("{} mouth corner", -42, 90), ("{} upper lip", -27, 82), ("{} lip peak", -11, 77), ("cupid's bow", 0, 80)]
    lower = [*_numbered("{} lower lip", (-28, 103), (-13, 109)), ("lower lip centre", 0, 110)]
    inner_upper = [("{} inner mouth corner", -34, 90), ("{} inner upper lip", -12, 87), ("inner upper lip", 0, 88)]
    inner_lower = [("{} inner lower lip", -12, 97), ("inner lower lip", 0, 98)]
    return _face(
        ("jaw", False, _across([*jaw, ("chin", 0, 145)])),
        ("right brow", False, _right(brow)),
        ("left brow", False, _left(brow)[::-1]),
        ("nose bridge", False, bridge),
        ("nostrils", False, _across(nostril)),
        ("right eye", True, _right(eye)),
        ("left eye", True, _left([eye[index] for index in (3, 2, 1, 0, 5, 4)])),
        ("outer lips", True, _across(upper) + _across(lower)[::-1]),
        ("inner lips", True, _across(inner_upper) + _across(inner_lower)[::-1]),
    )


def _numbered(name: str, *places: tuple[float, float]) -> list[_Mark]:
    return [(f"{name} {number}", x, y) for number, (x, y) in enumerate(places, 1)]


def _right(marks: Sequence[_Mark]) -> list[_Mark]:
    return [(name.format("right"), x, y) for name, x, y in marks]


def _left(marks: Sequence[_Mark]) -> list[_Mark]:
    return [(name.format("left"), -x, y) for name, x, y in marks]


def _across(marks: Sequence[_Mark]) -> list[_Mark]:
    """A run that ends on the midline, continued by its mirror image."""
    return _right(marks) + _left(marks[:-1])[::-1]


def _face(*paths: tuple[str, bool, list[_Mark]]) -> Shape:
    marks = [mark for _, _, run in paths for mark in run]
    index_at = {(x, y): index for index, (_, x, y) in enumerate(marks)}
    scheme = Scheme(
        tuple(LandmarkPath(len(run), closed=closed, name=name) for name, closed, run in paths),
        tuple(Landmark(name) for name, _, _ in marks),
        tuple((index, index_at[-x, y]) for (x, y), index in index_at.items() if x < 0),
    )
    return Shape(np.array(list(index_at), np.float64), scheme)
