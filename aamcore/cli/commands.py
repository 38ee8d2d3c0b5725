"""The table of commands. It imports nothing heavy, so that help comes at once."""

from typing import NamedTuple


class Command(NamedTuple):
    """The module's docstring describes it. It has `EXAMPLE`, `add_arguments(parser)` and `run(args, console)`."""

    name: str
    """Two words for a command within a group."""
    module: str
    """Within `aamcore.cli`. Empty for the row that names a group."""
    summary: str
    mode: str = ""
    """Its short name in Stegmann's thesis."""


COMMANDS = (
    Command("demo", "demo", "train, propagate and score on the sample clip"),
    Command("import", "import_", "bring in landmarks from PTS, TPS, dlib, COCO, DeepLabCut, LJSON or CSV"),
    Command("export", "export", "write the labels in another tool's format, as masks, or as an overlay"),
    # The AAM-API's modes
    Command("debug", "debug", "report versions and the environment, for a bug report", "d"),
    Command("audit", "audit", "rank the labels of a set, worst first, and say what is wrong"),
)
