"""The commands of `aamc`: one module each, listed in `commands.py` and imported only when it is run."""

from aamcore.cli.commands import COMMANDS, Subcommand
from aamcore.cli.dispatch import main

__all__ = ["COMMANDS", "Subcommand", "main"]
