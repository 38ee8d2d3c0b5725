"""Places surfaces before a camera, lights them, and draws them over a backdrop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from aamcore.support.arrays import Array, Mask
from sample_sets.render.fields import blur, look_up, ramp, vector
from sample_sets.render.raster import FAR, rasterise

_CAMERA_DISTANCE = 1000
_SHADOW_MAP, _SHADOW_CELL = 128, 3.0


@dataclass(frozen=True)
class Surface:
    points: Array
    """(rows, columns, 3). Seen from outside, columns run to the right and rows downwards."""
    texture: Array
    """Linear RGB of any size, stretched over the grid."""
    gloss: float = 0
    sheer: bool = False
    """The texture has a fourth channel, its opacity, and the inside shows too."""
    openness: Array | float = 1
    """(rows, columns): the share of light that reaches into the surface's hollows."""
    paint: Callable[[Array, Array], None] | None = None
    """Changes the pixels' colours in place, given their places in the grid."""


def rotation(yaw: float, pitch: float = 0, roll: float = 0) -> Array:
    """Degrees that turn a face to the picture's right, upwards and clockwise, as a matrix for row vectors."""
    about_x, about_y, about_z = (cv2.Rodrigues(axis)[0] for axis in np.diag(np.radians([pitch, yaw, roll])))
    return np.asarray((about_z @ about_y @ about_x).T, np.float32)


@dataclass(frozen=True)
class Light:
    frame: Array
    """A rotation whose last row points at the lamp."""
    key: Array
    ambient: Array

    @classmethod
    def draw(cls, random: Generator) -> Light:
        warmth = np.exp(np.array([1, 0, -1.3]) * random.normal(0.02, 0.06))
        key, ambient = random.uniform(0.6, 0.95) * warmth, random.uniform(0.22, 0.38) / np.sqrt(warmth)
        frame = rotation(random.uniform(-58, 58), random.uniform(10, 36))
        return cls(frame, key.astype(np.float32), ambient.astype(np.float32))


@dataclass(frozen=True)
class Camera:
    centre: tuple[float, float]
    """The pixel that shows the origin."""
    scale: float
    """Pixels to a millimetre there."""

    def project(self, points: Array) -> Array:
        """(..., 3) points as pixel x, pixel y and depth."""
        seen = points.copy()
        zoom = self.scale * _CAMERA_DISTANCE / (_CAMERA_DISTANCE - points[..., 2])
        for axis in range(2):
            seen[..., axis] = points[..., axis] * zoom + self.centre[axis]
        return seen


class Stage:
    """`colour` is the picture of the surfaces in linear light, and `depth` their z. Sheer surfaces come last."""

    def __init__(self, backdrop: Array, camera: Camera, light: Light, surfaces: Sequence[Surface]) -> None:
        self.colour, self.depth = backdrop.copy(), np.full(backdrop.shape[:2], FAR, np.float32)
        self._camera, self._light = camera, light
        self._lamp_depth = np.full((_SHADOW_MAP, _SHADOW_MAP), FAR, np.float32)
        for surface in surfaces:
            self._cast_shadow(surface)
        for surface in surfaces:
            lit = self._illuminate(surface)
            if surface.sheer:
                self._draw(surface, np.full_like(lit, 0.16) * vector(1, 1, 1, 0), facing=-1)
            self._draw(surface, lit, facing=1)

    def hides(self, points: Array) -> Mask:
        """Which (n, 3) points lie well behind all that is drawn around them. One on a silhouette still shows."""
        seen = self._camera.project(points)
        reach = 2 * round(1.5 * self._camera.scale) + 1
        farthest = cv2.erode(self.depth, np.ones((reach, reach), np.uint8))
        columns, rows = np.rint(seen[:, :2]).astype(int).clip(0, np.array(farthest.shape[::-1]) - 1).T
        return np.asarray(farthest[rows, columns] > seen[:, 2] + 7)

    def _from_lamp(self, points: Array) -> Array:
        cells = self._light.frame.T / vector(_SHADOW_CELL, _SHADOW_CELL, 1)
        return np.asarray(points @ cells + vector(0.5 * _SHADOW_MAP, 0.4 * _SHADOW_MAP, 0))

    def _cast_shadow(self, surface: Surface) -> None:
        grid = np.ascontiguousarray(surface.points[::2, ::2])
        if fragments := rasterise(self._from_lamp(grid), self._lamp_depth.shape, facing=1):
            solid = _texture_at(surface, fragments.places * 2)[..., 3] > 0.5 if surface.sheer else True
            nearest = self._lamp_depth[fragments.window]
            np.maximum(nearest, fragments.depth, out=nearest, where=solid)

    def _illuminate(self, surface: Surface) -> Array:
        """(rows, columns, 4): the light that each point scatters, and its white highlight."""
        light, (down, across) = self._light, np.gradient(surface.points, axis=(0, 1))
        normals = np.cross(across, down)
        normals /= np.sqrt(np.einsum("ijk,ijk->ij", normals, normals))[..., None] + 1e-9
        seen = self._from_lamp(surface.points + 3 * normals)
        taps = vector(1.2, 0.4), vector(-0.4, 1.2), vector(-1.2, -0.4), vector(0.4, -1.2)
        lamp = np.mean([ramp(look_up(self._lamp_depth, seen[..., :2] + tap) - seen[..., 2], 14, 1) for tap in taps], 0)
        lamp, facing = blur(lamp, 1.2), normals @ light.frame[2]
        # Red light travels farthest under the skin, and so farthest round into the shade.
        wraps = (0.24, 0.15, 0.12)
        sky = (0.72 - 0.22 * normals[..., 1] + 0.36 * normals[..., 2]) * surface.openness
        direct = (0.2 + 0.8 * lamp) * np.sqrt(surface.openness)
        scattered = [
            key * direct * np.maximum(facing + wrap, 0) / (1 + wrap) + ambient * sky
            for key, ambient, wrap in zip(light.key, light.ambient, wraps, strict=True)
        ]
        halfway = light.frame[2] + vector(0, 0, 1)
        shine = np.maximum(normals @ (halfway / np.linalg.norm(halfway)), 0.3) ** 28
        return np.dstack([*scattered, surface.gloss * lamp * shine]).astype(np.float32)

    def _draw(self, surface: Surface, lit: Array, facing: int) -> None:
        fragments = rasterise(self._camera.project(surface.points), self.depth.shape, facing)
        if not fragments:
            return
        texels, lit = _texture_at(surface, fragments.places), look_up(lit, fragments.places)
        depth, colour = self.depth[fragments.window], self.colour[fragments.window]
        cover = (fragments.depth > depth).astype(np.float32)
        if surface.sheer:
            cover *= texels[..., 3]
            texels = cv2.cvtColor(texels, cv2.COLOR_RGBA2RGB)
        if surface.paint:
            surface.paint(texels, fragments.places)
        shaded = texels * cv2.cvtColor(lit, cv2.COLOR_RGBA2RGB) + cv2.cvtColor(lit[..., 3], cv2.COLOR_GRAY2RGB)
        colour[:] = cv2.blendLinear(shaded, colour, cover, 1 - cover)
        np.copyto(depth, fragments.depth, where=cover > 0.5)


def _texture_at(surface: Surface, places: Array) -> Array:
    across, down = np.divide(surface.texture.shape[1::-1], surface.points.shape[1::-1])
    to_texels = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
    return look_up(surface.texture, cv2.transform(places, to_texels))
