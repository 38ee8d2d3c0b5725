"""Photographs a person: puts the parts of the head together, and gives the picture with its exact landmarks."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache

import cv2
import numpy as np

from aamcore.shapes import PointState, Shape
from aamcore.support.arrays import Array, Image
from sample_sets.render.body import ear, torso
from sample_sets.render.contours import Contours
from sample_sets.render.features import paint_features
from sample_sets.render.fields import GAMMA, blur, look_up
from sample_sets.render.hair import hair
from sample_sets.render.hand import draw_hand
from sample_sets.render.landmarks import FACE, locate
from sample_sets.render.person import Expression, Person
from sample_sets.render.room import room
from sample_sets.render.skin import skin_texture
from sample_sets.render.skull import Skull
from sample_sets.render.stage import Camera, Light, Stage, Surface, rotation

_OVERSAMPLING = 2
_FIELD = 325
"""Millimetres from the top of the picture to the bottom."""
_PIVOT = np.array([0, 55, -10], np.float32)


@dataclass(frozen=True)
class Pose:
    """Degrees that turn the face to the picture's right, upwards and clockwise; then millimetres right and down."""

    angle: float = 0
    pitch: float = 0
    roll: float = 0
    shift: tuple[float, float] = (0, 0)
    zoom: float = 1
    expression: Expression = field(default_factory=Expression)
    hand: tuple[float, float] | None = None
    """Where a hand is held before the face, in millimetres from between the eyes."""


@dataclass(frozen=True, eq=False)
class Picture:
    image: Image
    shape: Shape
    """Hidden points are marked occluded, and lie where they would be seen."""
    angle: float = 0
    covered: bool = False
    """A hand hides some of the points."""


class Subject:
    """The parts of a person that are the same in every picture."""

    def __init__(self, seed: int) -> None:
        self.person = Person(seed)
        self._skull = Skull(self.person)
        self._skin = skin_texture(self.person, self._skull)
        self.torso = torso(self.person)
        ears = [] if self.person.hair_length else [ear(self.person, side) for side in (-1, 1)]
        self._fixed = [*ears, hair(self.person)]

    def head(self, expression: Expression) -> tuple[list[Surface], Array]:
        """The surfaces of the head, and its (n, 3) landmarks."""
        contours = Contours(self.person, expression)
        points, relief = self._skull.posed(contours)
        frontal = np.dstack([points[..., :2], np.broadcast_to(self._skull.front, relief.shape)])

        def paint(colour: Array, places: Array) -> None:
            x, y, front = cv2.split(look_up(frontal, places))
            paint_features(colour, x, y, front > 0.5, contours)

        openness = np.exp(0.2 * np.clip(relief - blur(relief, 3), -3, 0.3))
        face = Surface(points, self._skin, gloss=0.05, openness=openness, paint=paint)
        return [face, *self._fixed], locate(contours, points)


_sitter = lru_cache(maxsize=4)(Subject)


class Studio:
    """One person in the room and the light that `seed` stands for. `size` is the pictures' width and height."""

    def __init__(self, person: int, seed: int, size: tuple[int, int]) -> None:
        self._sitter, self._size = _sitter(person), size
        self._random = np.random.default_rng([person, seed])
        self._light = Light.draw(self._random)
        self._backdrop = room(self._random, (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))

    def shoot(self, pose: Pose) -> Picture:
        camera = self._camera(pose)
        head, landmarks = self._sitter.head(pose.expression)
        neck, waist = rotation(pose.angle, pose.pitch, pose.roll), rotation(0.6 * pose.angle, 0, 0.2 * pose.roll)
        surfaces = [replace(self._sitter.torso, points=_turned(self._sitter.torso.points, waist))]
        surfaces += [replace(part, points=_turned(part.points, neck)) for part in head]
        stage = Stage(self._backdrop, camera, self._light, surfaces)

        landmarks = _turned(landmarks, neck)
        points, colour, covered = camera.project(landmarks)[:, :2], stage.colour, np.zeros(FACE.size, bool)
        if pose.hand:
            colour, cover = draw_hand(colour, camera, self._light, self._sitter.person.skin, pose.hand)
            covered = look_up(cover, points[None])[0] > 0.5
        states = np.where(stage.hides(landmarks) | covered, PointState.OCCLUDED, PointState.PLACED)
        points = (points + 0.5) / _OVERSAMPLING - 0.5
        return Picture(self._develop(colour), Shape(points, FACE, states), pose.angle, bool(covered.any()))

    def _camera(self, pose: Pose) -> Camera:
        height, width = self._backdrop.shape[:2]
        scale = pose.zoom * height / _FIELD
        right = pose.shift[0] - 18 * float(np.sin(np.radians(pose.angle)))  # leaves room for the nose
        return Camera((0.5 * width + scale * right, 0.45 * height + scale * pose.shift[1]), scale)

    def _develop(self, light: Array) -> Image:
        """What a sensor makes of the light: fewer pixels, soft highlights and a little noise."""
        light = cv2.resize(light, self._size, interpolation=cv2.INTER_AREA).clip(1e-5)
        levels = 255 * cv2.pow(1.08 * light / (1 + 0.25 * light), 1 / GAMMA)
        levels = levels + 1.3 * self._random.standard_normal((*levels.shape[:2], 1), np.float32)
        return np.asarray(np.rint(levels).clip(0, 255), np.uint8)


def _turned(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix + (_PIVOT - _PIVOT @ matrix))


def portrait(
    person: int, angle: float = 0, expression: Expression | None = None, *, seed: int = 0, size: int = 288
) -> Picture:
    """The person whom a number stands for, turned `angle` degrees to the picture's right.

    `seed` chooses the room, the light, the framing, a slight tilt and, unless one is given, the expression.
    """
    random = np.random.default_rng([person, seed, 1])
    pitch, roll, right, down, zoom = random.uniform((-5, -5, -14, -8, 0.92), (5, 5, 14, 8, 1.06)).tolist()
    pose = Pose(angle, pitch, roll, (right, down), zoom, expression or Expression.draw(random))
    return Studio(person, seed, (size, size)).shoot(pose)
