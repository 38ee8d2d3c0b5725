"""The pictures and MATLAB files with which the AAM-API documents a model."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from aamcore.evaluation.reports import Place, tabbed, write_report
from aamcore.fitting import trained_levels
from aamcore.formats import write_matlab, write_result
from aamcore.geometry import procrustes
from aamcore.media import to_display, write_image, write_video
from aamcore.model import KINDS, AppearanceModel, Model
from aamcore.shapes import Origin, Shape
from aamcore.support.arrays import Array, Image

_REGISTRATION_FPS = 4


def write_registration_movie(path: Path, model: Model) -> None:
    """Each example's shape-free texture. Where the labels correspond, nothing in it moves."""
    appearance = model.appearance
    textures = (appearance.sample(exemplar.image, exemplar.points)[0] for exemplar in model.exemplars)
    write_video(
        path, (_framed(appearance, appearance.texture.shown(texture)) for texture in textures), _REGISTRATION_FPS
    )


def write_variance_image(path: Path, model: Model) -> None:
    variances = model.appearance.texture.pixel_variances
    write_image(path, _framed(model.appearance, variances, (0, float(variances.max()))))


def write_documentation(place: Place, model: Model) -> None:
    """Shapes are columns, all x then all y. As in the AAM-API, eigenvalues rise, so mode 1 comes last."""
    appearance = model.appearance
    shapes = np.array([exemplar.placement.inverse(exemplar.points) for exemplar in model.exemplars])
    aligned, _ = procrustes(shapes, tangent=model.settings.appearance.tangent)
    mean = appearance.size * appearance.shape.mean
    matrices = {
        "shapes": _columns(shapes),
        "ashapes": _columns(aligned),
        "meanshape": _columns(mean[None]),
        "delaunay": appearance.mesh.triangles + 1,
        "shape_evec": _columns(appearance.shape.pca.components[::-1].reshape(-1, len(mean), 2)),
    }
    for kind in KINDS:
        pca = appearance.pca(kind)
        matrices[f"{kind}_ev"] = pca.variances[::-1]
        matrices[f"{kind}_pc"] = (appearance.scores(kind) * pca.deviations).T[::-1]
    for variable, values in matrices.items():
        write_matlab(place(f"{variable}.m"), variable, values)
    write_result(place("meanshape.asf"), Shape(mean, model.scheme, origin=Origin.PROPOSAL), None, (1, 1))
    poses = [appearance.shape.pose(shape) for shape in shapes]
    rows = [(pose.scale / appearance.size, pose.angle, pose.shift.real, pose.shift.imag) for pose in poses]
    write_report(place("ts_pose.txt"), "poses of the examples", map(tabbed, [("scale", "angle", "x", "y"), *rows]))

    finest = trained_levels(model, colour=appearance.texture.colour)[-1]
    modes, level = len(finest.level.deviations), finest.level.model
    for prefix, frame, vectors in (
        ("eigen", appearance, appearance.texture.pca.components),
        ("Rc", level, finest.update[:modes]),
        ("Rt", level, finest.update[modes : modes + 4]),
    ):
        for number, vector in enumerate(vectors, 1):
            reach = float(np.abs(vector).max())
            write_image(place(f"{prefix}_image{number:02d}.bmp"), _framed(frame, vector, (-reach, reach)))


def _columns(shapes: Array) -> Array:
    return shapes.transpose(2, 1, 0).reshape(2 * shapes.shape[1], len(shapes))


def _framed(appearance: AppearanceModel, texture: Array, window: tuple[float, float] | None = None) -> Image:
    picture = appearance.warp.picture(texture)
    shown = np.array(to_display(picture if picture.shape[2] == 3 else picture[..., 0], window))
    shown[~appearance.warp.mask] = 0
    return shown
