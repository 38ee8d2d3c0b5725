"""What is offered when a set has opened: to take another tool's labels and videos, or mend release 0.1's labels."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aamcore import formats, labelset, media
from aamcore.support.wording import and_more, counted
from annotator.dialogs.importing import open_import
from annotator.qt import QtWidgets

if TYPE_CHECKING:
    from annotator.workflows import Workflows

Say = Callable[[str, str, Callable[[], object] | None], object]
"""Shows a message, with a button's text and what it does."""


def make_offers(
    parent: QtWidgets.QWidget,
    workflows: Workflows,
    say: Say,
    dismiss: Callable[[], object],
    open_set: Callable[[Path], object],
) -> None:
    document, snapshot = workflows.document, workflows.document.snapshot

    def offer(text: str, verb: str, act: Callable[[], object] | None) -> None:
        say(text, verb, act and (lambda: (dismiss(), act())))

    def offer_import(found: tuple[object, formats.Format] | None) -> None:
        if found and not document.snapshot.label_count:
            text = f"There are labels here from another tool: {found[1].title}."
            offer(text, "Import…", lambda: open_import(parent, workflows, str(found[0])).finished.connect(offer_videos))

    def offer_videos() -> None:
        if videos := _videos_left_out(snapshot.frames):
            teach = " These labels then teach the model that tracks there." * bool(document.snapshot.label_count)
            home = Path(os.path.commonpath(videos))
            opens_images = any(
                snapshot.frames.root.joinpath(name).is_relative_to(home) for name in snapshot.frames.hosts
            )
            text = f"The project also holds {counted(len(videos), 'video')}.{teach}"
            offer(
                text,
                "Open the first" if opens_images else "Open",
                partial(open_set, videos[0] if opens_images else home),
            )

    def offer_move(found: list[labelset.Misnumbered]) -> None:
        if found:
            text = f"Release 0.1 numbered some frames otherwise. {and_more(found[0].file.name, len(found))} may be on "
            text += "the wrong picture, and will neither train nor be exported until moved, or checked and accepted."
            move = partial(
                document.apply_long, lambda labels, _: labelset.move_to_their_pictures(labels), "Move labels"
            )
            offer(text, "Move to their pictures", move if any(each.drawn_on is not None for each in found) else None)

    if snapshot.files.by_name:
        workflows.jobs.run("Checking the labels", lambda _: labelset.misnumbered(snapshot), offer_move, quiet=True)
    if document.writable and not snapshot.label_count:
        look = partial(formats.annotations_beside, snapshot.frames)
        workflows.jobs.run("Looking for labels", lambda _: look(), offer_import, quiet=True)


def _videos_left_out(frames: media.Frames) -> list[Path]:
    """A folder that has images opens without its unlabelled videos."""
    names = frames.files if isinstance(frames, media.Folder) else []
    return [frames.root / n for n in names if media.suffix_of(n) in media.VIDEO_SUFFIXES and n not in frames.hosts]
