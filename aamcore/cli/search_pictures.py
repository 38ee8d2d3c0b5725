"""Pictures of what one search did."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import aamcore
from aamcore import media
from aamcore.cli.outputs import Outputs
from aamcore.support.arrays import Image, Points

_MOVIE_FPS = 5


@dataclass(frozen=True)
class SearchPictures:
    image: Image
    scheme: aamcore.Scheme
    steps: Sequence[Points]
    """From the start to the answer."""
    base: Path
    """What the files' names begin with."""
    outputs: Outputs

    def write_stills(self) -> None:
        for ending, points in (("init", self.steps[0]), ("opt", self.steps[-1])):
            media.write_image(self.outputs.claim(Path(f"{self.base}_{ending}.bmp")), self._drawn(self.image, points))

    def write_movie(self, path: Path | None = None) -> None:
        """By default it is not named as the ASF file is, or it would be taken for that file's host."""
        path, shown = self.outputs.claim(path or Path(f"{self.base}_search.avi")), media.to_display(self.image)
        media.write_video(path, (self._drawn(shown, points) for points in self.steps), _MOVIE_FPS)

    def _drawn(self, image: Image, points: Points) -> Image:
        return media.draw_shape(image, aamcore.Shape(points, self.scheme, origin=aamcore.Origin.PROPOSAL))
