"""The frames with their shapes drawn on them."""

from __future__ import annotations

from dataclasses import replace

from aamcore.formats.exchange.records import Export, Format
from aamcore.media import display_window, draw_shape, stem_of, to_display, write_image, write_video


def write(export: Export) -> None:
    """A video of every frame of a video or stack, and otherwise an image of each frame that has a shape."""
    frames = export.frames
    if not frames.is_sequence:
        write_images(export)
        return
    shapes, first = {entry.index: entry.shape for entry in export.entries}, frames[export.entries[0].index]
    window = None if first.dtype == "uint8" else display_window(first)  # one for all, or the video would flicker
    images = export.progress.over(frames.stream(range(len(frames))), "Exporting", len(frames))
    drawn = (draw_shape(to_display(image, window), shapes.get(index)) for index, image in images)
    write_video(export.path(f"{stem_of(frames.path.name)}.overlay.mp4"), drawn, frames.fps)


def write_images(export: Export) -> None:
    for entry in export:
        drawn = draw_shape(export.frames[entry.index], entry.shape)
        write_image(export.path(f"{export.frames.stem(entry.index)}.overlay.png"), drawn)


FORMAT = Format(
    "overlay", "Overlay video (images, for a folder)", write, with_images=False, makes_pictures=True, tells_lost=True
)
IMAGES = replace(FORMAT, name="overlay-images", title="Overlay images", write=write_images)
