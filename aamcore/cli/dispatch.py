"""From a command line to an exit status: finding the command, help, and errors."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import Any, NoReturn

from aamcore import backbone
from aamcore.cli.commands import COMMANDS, Subcommand
from aamcore.cli.console import Console, UsageError
from aamcore.support.errors import AamError

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
_HELP = ("-h", "-help", "--help")


class _ParseError(UsageError):
    def __init__(self, message: str, prog: str) -> None:
        super().__init__(message)
        self.prog = prog


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, add_help=False, **options
        )

    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"argument COMMAND: invalid choice: (.*) \(choose from (.*)\)", message):
            close = get_close_matches(unknown[1].strip("'"), re.findall(r"\w+", unknown[2]), 1)
            message = f"There is no command {unknown[1]}" + "".join(f" (did you mean {name}?)" for name in close)
        raise _ParseError(message, self.prog)


def main(arguments: Sequence[str] | None = None, commands: Sequence[Subcommand] = COMMANDS) -> int:
    """Run `aamc` with these arguments, or the process's own, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # on Windows, a pipe or a file has no σ
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in (*_HELP, "help"):
        words = [*words[1:], "--help"]
    console, title = Console(), "aamc"
    try:
        with console:
            chosen, rest = _chooser(commands).parse_known_args(words)
            title = chosen.parser.prog
            if chosen.command:
                _run(chosen.command, rest, console)
                if notice := backbone.fallback_notice():
                    console.warn(notice)
            else:
                _describe_group(chosen, rest, commands)
            sys.stdout.flush()
    except UsageError as error:
        title = error.prog if isinstance(error, _ParseError) else title
        console.fail(f"{str(error).rstrip('.')}. See `{title} --help`.")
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


def _chooser(commands: Sequence[Subcommand]) -> _Parser:
    """The tree of commands, without their arguments: learning those would import every command's module."""

    def members_of(group: _Parser, about: str) -> Any:
        group.description = f"{about[0].upper()}{about[1:]}."
        group.epilog = f"`{group.prog} COMMAND --help` describes one command, with an example."
        group.add_argument(*_HELP, action="store_true", dest="help", help="show this help")
        group.add_argument("-full", "--full", action="store_true", help="describe every command")
        group.add_argument("--version", action="store_true", help="show the version")
        group.set_defaults(parser=group, command=None)
        return group.add_subparsers(title="commands", metavar="COMMAND", prog=group.prog)

    root = _Parser(prog="aamc")
    groups = {"": members_of(root, "Active Appearance Models from the console")}
    for command in commands:
        group, _, name = command.name.rpartition(" ")
        parser = groups[group].add_parser(name, aliases=command.mode.split(), help=command.summary)
        if command.module:
            parser.set_defaults(parser=parser, command=command)
        else:
            groups[name] = members_of(parser, command.summary)
    return root


def _parser_of(command: Subcommand) -> _Parser:
    module = import_module(command.module, __package__)
    short = f"\n\nShort name: aamc {command.mode}" if command.mode else ""
    parser = _Parser(
        prog=f"aamc {command.name}",
        description=f"{module.__doc__}".strip() + short,
        epilog="example:\n" + "\n".join(f"  {line}" for line in module.EXAMPLE.splitlines()),
    )
    module.add_arguments(parser)
    parser.add_argument(*_HELP, action="help", help="show this help")
    return parser


def _run(command: Subcommand, words: list[str], console: Console) -> None:
    parser = _parser_of(command)
    if set(words) & set(_HELP):
        parser.print_help()
        return
    args = parser.parse_intermixed_args(words)
    console.json = getattr(args, "json", False)
    import_module(command.module, __package__).run(args, console)


def _describe_group(chosen: argparse.Namespace, rest: list[str], commands: Sequence[Subcommand]) -> None:
    """Answer a command line that names no command."""
    if rest:
        raise UsageError(f"There is no option {rest[0]!r}")
    if chosen.version:
        from importlib.metadata import version

        print("aamc", version("aam-workbench"))
        return
    members = [
        c for c in commands if chosen.full and c.module and f"aamc {c.name}".startswith(f"{chosen.parser.prog} ")
    ]
    print(chosen.parser.format_help(), *(_parser_of(c).format_help() for c in members), sep=f"\n{'-' * 79}\n")
