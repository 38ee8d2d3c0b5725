"""New views of a person, as a picture or a movie."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np

from aamcore.media import VIDEO_SUFFIXES, suffix_of, write_image, write_video
from aamcore.support.progress import Progress
from aamcore.views.prediction import Predictor

_SIZE = 320, 320
_IN_A_PICTURE, _IN_A_MOVIE = 7, 91
_FPS = 25


def write_new_views(
    path: str | os.PathLike[str],
    predictor: Predictor,
    angles: Sequence[float] | None = None,
    progress: Progress | None = None,
) -> list[float]:
    """Side by side, or a frame each where the suffix is a video's. Returns the angles, by default the whole range."""
    is_movie = suffix_of(os.fspath(path)) in VIDEO_SUFFIXES
    if not angles:
        angles = np.linspace(*predictor.views.span, _IN_A_MOVIE if is_movie else _IN_A_PICTURE).tolist()
    wanted = (progress or Progress()).over(angles, "Predicting views")
    pictures = (np.ascontiguousarray(predictor.at(angle).render(_SIZE)[..., :3]) for angle in wanted)
    if is_movie:
        write_video(path, pictures, _FPS)
    else:
        write_image(path, np.hstack(list(pictures)))
    return list(angles)
