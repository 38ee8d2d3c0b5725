"""What is offered when a set has opened: to import another tool's labels, or to mend those of release 0.1."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from aamcore import formats, labelset
from aamcore.support.wording import and_more
from annotator.dialogs.importing import open_import
from annotator.qt import QtWidgets

if TYPE_CHECKING:
    from annotator.workflows import Workflows

Say = Callable[[str, str, Callable[[], object] | None], object]
"""Shows a message, with a button's text and what it does."""


def make_offers(parent: QtWidgets.QWidget, workflows: Workflows, say: Say, dismiss: Callable[[], object]) -> None:
    document, snapshot = workflows.document, workflows.document.snapshot

    def offer(text: str, verb: str, act: Callable[[], object] | None) -> None:
        say(text, verb, act and (lambda: (dismiss(), act())))

    def offer_import(found: tuple[object, formats.Format] | None) -> None:
        if found and not document.snapshot.label_count:
            text = f"There are labels here from another tool: {found[1].title}."
            offer(text, "Import…", partial(open_import, parent, workflows, str(found[0])))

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
