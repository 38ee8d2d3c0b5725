"""The dialogs that the table of actions opens."""

from annotator.dialogs.describing import ask_for_colour, ask_for_name
from annotator.dialogs.mirror_pairs import MirrorPairsDialog
from annotator.dialogs.schemes import SchemeChooser, save_scheme
from annotator.dialogs.spacing import SpacingDialog

__all__ = [
    "MirrorPairsDialog",
    "SchemeChooser",
    "SpacingDialog",
    "ask_for_colour",
    "ask_for_name",
    "save_scheme",
]
