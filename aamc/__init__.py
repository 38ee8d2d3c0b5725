"""The `aamc` program: the commands of `aamcore.cli`, and the demo, which needs the sample sets too."""

from collections.abc import Sequence

from aamcore import cli

COMMANDS = (cli.Subcommand("demo", "aamc.demo", "train, propagate and score on the sample clip"), *cli.COMMANDS)


def main(arguments: Sequence[str] | None = None) -> int:
    return cli.main(arguments, COMMANDS)
