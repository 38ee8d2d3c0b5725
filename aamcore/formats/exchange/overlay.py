"""The frames with their shapes drawn on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from aamcore.formats.exchange.records import Export, ExportEntry, Format, Keeps
from aamcore.media import display_window, draw_shape, stem_of, to_display, write_image, write_video
from aamcore.support.arrays import Image


def write(export: Export) -> None:
    """A video of every frame of a video or stack, and otherwise an image of each frame that has a shape."""
    frames = export.frames
    if not frames.is_sequence:
        write_images(export)
        return
    shapes, first = {entries[0].index: entries for entries in export.by_frame()}, frames[export.entries[0].index]
    window = None if first.dtype == "uint8" else display_window(first)  # one for all, or the video would flicker
    images = export.progress.over(frames.stream(range(len(frames))), "Exporting", len(frames))
    drawn = (_drawn(to_display(image, window), shapes.get(index, ())) for index, image in images)
    write_video(export.path(f"{stem_of(frames.path.name)}.overlay.mp4"), drawn, frames.fps)


def write_images(export: Export) -> None:
    for entries in export.by_frame():
        index = entries[0].index
        path = export.path(f"{export.frames.stem(index)}.overlay.png", index)
        write_image(path, _drawn(export.frames[index], entries))


def _drawn(image: Image, entries: Sequence[ExportEntry]) -> Image:
    """Each instance has its track's name above it."""
    canvas = draw_shape(image, None)
    size = max(0.4, max(canvas.shape[:2]) / 1800)
    for entry in entries:
        canvas = draw_shape(canvas, entry.shape)
        corner = np.nanmin(entry.shape.points, axis=0) - (0, 12 * size)
        x, y = corner.clip((0, 24 * size), canvas.shape[1::-1]).astype(int).tolist()
        for colour, weight in ((0, 0, 0), 3), ((255, 255, 255), 1):
            cv2.putText(canvas, entry.track, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, weight, cv2.LINE_AA)
    return canvas


FORMAT = Format(
    "overlay",
    "Overlay video (images, for a folder)",
    write,
    keeps=Keeps.ALL,
    with_images=False,
    makes_pictures=True,
    tells_lost=True,
)
IMAGES = replace(FORMAT, name="overlay-images", title="Overlay images", write=write_images)
