"""From a command line to an exit status: finding the command, help, and errors."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from aamcore.cli.commands import COMMANDS, Command
from aamcore.cli.console import Console, UsageError
from aamcore.support.errors import AamError

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
_HELP = ("-h", "-help", "--help")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `aamc` with these arguments, or the process's own, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # on Windows, a pipe or a file has no σ
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in (*_HELP, "help"):
        words = [*words[1:], "--help"]
    command = _named(words)
    console = Console()
    try:
        with console:
            if command and command.module:
                _run(command, words[len(command.name.split()) :], console)
            else:
                _explain(command, words[1:] if command else words)
            sys.stdout.flush()
    except UsageError as error:
        console.fail(f"{str(error).rstrip('.')}. See `{_title(command)} --help`.")
        return MISUSED
    except BrokenPipeError:  # the reader has seen enough; stop Python from flushing into the pipe again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (AamError, OSError) as error:
        console.fail(error)
    except MemoryError:
        console.fail("There is not enough memory for this.")
    except KeyboardInterrupt:
        console.fail("Stopped.")
        return INTERRUPTED
    return FAILED if console.failed else 0


def _named(words: list[str]) -> Command | None:
    """The command, or failing that the group, that the first words name."""
    matches = [
        c for c in COMMANDS if words[: len(c.name.split())] == c.name.split() or (c.mode and [c.mode] == words[:1])
    ]
    return max(matches, key=lambda command: len(command.name), default=None)


def _title(command: Command | None) -> str:
    return f"aamc {command.name}" if command else "aamc"


def _load(command: Command) -> tuple[ModuleType, argparse.ArgumentParser]:
    module = import_module(f"aamcore.cli.{command.module}")
    short = f"\n\nShort name: aamc {command.mode}" if command.mode else ""
    parser = _Parser(
        prog=_title(command),
        description=f"{module.__doc__}".strip() + short,
        epilog="example:\n" + "\n".join(f"  {line}" for line in module.EXAMPLE.splitlines()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        add_help=False,
    )
    module.add_arguments(parser)
    parser.add_argument(*_HELP, action="help", help="show this help")
    return module, parser


def _run(command: Command, words: list[str], console: Console) -> None:
    module, parser = _load(command)
    if set(words) & set(_HELP):
        parser.print_help()
        return
    args = parser.parse_intermixed_args(words)
    console.json = getattr(args, "json", False)
    module.run(args, console)


def _explain(group: Command | None, words: list[str]) -> None:
    """Answer a command line that names no command."""
    prefix = f"{group.name} " if group else ""
    members = {c.name.removeprefix(prefix): c for c in COMMANDS if c.name.startswith(prefix)}
    listed = {name: command for name, command in members.items() if " " not in name}
    if not words or words[0] in _HELP:
        print(_overview(group, listed))
    elif words[0] in ("-full", "--full"):
        pages = [_load(command)[1].format_help() for command in members.values() if command.module]
        print(_overview(group, listed), *pages, sep=f"\n{'-' * 79}\n")
    elif words[0] == "--version":
        from importlib.metadata import version

        print("aamc", version("aam-workbench"))
    else:
        guess = "".join(f" (did you mean {name}?)" for name in get_close_matches(words[0], listed, 1))
        raise UsageError(f"There is no command {words[0]!r}{guess}")


def _overview(group: Command | None, listed: dict[str, Command]) -> str:
    names = [f"{name}, {command.mode}" if command.mode else name for name, command in listed.items()]
    width = max(map(len, names), default=0)
    about = group.summary if group else "Active Appearance Models from the console"
    title = _title(group)
    return "\n".join(
        [
            f"usage: {title} COMMAND [ARGUMENTS]\n\n{about[0].upper()}{about[1:]}.\n\ncommands:",
            *(f"  {name:{width}}  {command.summary}" for name, command in zip(names, listed.values(), strict=True)),
            f"\n`{title} COMMAND --help` describes one command, with an example. `{title} -full` describes them all.",
        ]
    )
