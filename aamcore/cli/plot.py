"""Draw an image's label on it, and write the picture as STEM.ann.bmp."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import formats, imaging, media
from aamcore.cli.console import Console
from aamcore.cli.inputs import image_file
from aamcore.cli.labelled import no_label
from aamcore.cli.options import add_out, add_reduction
from aamcore.support.errors import FormatError

EXAMPLE = "aamc plot scan42.bmp --out pictures\naamc w scan42.bmp 2"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help="an image with an ASF file beside it, or that file")
    add_reduction(parser)
    add_out(parser, "where to write; by default, beside the image")


def run(args: Namespace, console: Console) -> None:
    given = image_file(args.image)
    is_label = given.suffix.lower() in (".asf", ".m")
    stem = given.stem if is_label else media.stem_of(given.name)
    labels = (
        [given]
        if is_label
        else [given.with_name(f"{name}.{asf}") for name in (given.name, stem) for asf in ("asf", "ASF")]
    )
    label = next((path for path in labels if path.suffix != ".m" and path.exists()), None)
    if label is None:
        cause = "has no ASF file beside it." if given.exists() else "does not exist."
        if given.is_dir() or given.suffix.lower() in media.VIDEO_SUFFIXES:
            cause = "is not one image. Name an ASF file, or draw all the labels with `aamc export`."
        raise no_label(given, given.with_name(f"{stem}.m").exists(), cause)
    with media.open_frames(formats.find_host(label, formats.read_asf(label).host) if is_label else given) as frames:
        number = formats.frame_number_of(label) if frames.is_sequence else 0
        if number is None or number >= len(frames):
            raise FormatError(label, f"is not named for a frame of {frames.path.name}.")
        image = frames[number]
    shape = formats.read_shape(label, (image.shape[1], image.shape[0]))
    small, into = imaging.shrink(media.to_display(image), 1 / args.reduction)
    path = console.outputs.claim((args.out or given.parent) / f"{stem}.ann.bmp")
    media.write_image(path, media.draw_shape(small, shape.with_points(into(shape.points))))
    console.say(f"Wrote {path}.")
