"""What a row of the table of actions holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Generic, TypeVar

Window = TypeVar("Window")
"""What a command acts on. The table of actions knows the window, and the window does not know the table."""


class Tab(Enum):
    """The views of the main window."""

    START = "Start"
    LABEL = "Label"
    MODES = "Modes"
    REVIEW = "Review"
    STUDIES = "Studies"


class Needs(IntEnum):
    """The state of the window in which a command is enabled."""

    NOTHING = auto()
    SET = auto()
    """A set is open."""
    VIEW = auto()
    """A view of the set is in front, and not the Start view."""
    FRAME = auto()
    """The view in front shows the current frame, as Label and Modes do."""
    LABEL_VIEW = auto()
    """The Label view is in front. Elsewhere, the command's keys are left to the view."""


@dataclass(frozen=True)
class Command(Generic[Window]):
    """One action of the user's. Its menu item, button, keys and line in the `?` list all come from this."""

    id: str
    """The name under which rebound keys are stored."""
    text: str
    run: Callable[[Window], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    needs: Needs = Needs.LABEL_VIEW
    enabled: Callable[[Window], object] | None = None
    """Asked only where `needs` is met, and after every edit, so it must be quick."""
    checked: Callable[[Window], object] | None = None
    repeats: bool = False
    """A held key runs it again and again."""
    release: Callable[[Window], object] | None = None
    """Runs when the key comes up, for a command that lasts while its key is held."""
    checked_icon: str = ""
    short: str = ""
    """The text of its button, where `text` is too long for one."""

    @property
    def name(self) -> str:
        return self.text.replace("&", "").removesuffix("…")


@dataclass(frozen=True)
class Menu(Generic[Window]):
    title: str
    entries: Sequence[Command[Window] | Menu[Window] | None]
    """None is a separator."""

    def commands(self) -> Iterator[Command[Window]]:
        for entry in self.entries:
            if isinstance(entry, Menu):
                yield from entry.commands()
            elif entry:
                yield entry
