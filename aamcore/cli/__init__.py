"""The console, `aamc`: one module a command, listed in `commands.py` and imported only when it is run."""

from aamcore.cli.dispatch import main

__all__ = ["main"]
