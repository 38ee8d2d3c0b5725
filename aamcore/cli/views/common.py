"""What the commands that use view-based models share."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

from aamcore import views
from aamcore.support.arrays import Image
from aamcore.support.errors import FileError


def add_views(parser: ArgumentParser) -> None:
    parser.add_argument("views", type=Path, metavar="VIEWS", help="the file that `aamc views build` wrote")


def found_in(models: views.Views, image: Image, name: str | Path) -> views.ViewFit:
    found = views.locate(models, image)
    if found.fit.lost:
        raise FileError(name, "none of the views finds the object in this image.")
    return found
