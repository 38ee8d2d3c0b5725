"""The dialogs that the table of actions opens."""

from annotator.dialogs.attributes import AttributesDialog
from annotator.dialogs.describing import ask_for_colour, ask_for_name
from annotator.dialogs.exporting import open_export, open_measurement_export
from annotator.dialogs.history import HistoryDialog
from annotator.dialogs.importing import open_import
from annotator.dialogs.measurement import MeasurementDialog
from annotator.dialogs.mirror_pairs import MirrorPairsDialog
from annotator.dialogs.offers import make_offers
from annotator.dialogs.recovery import choose_label_folder, confirm_close
from annotator.dialogs.repeatability import RepeatDialog, compare_labels
from annotator.dialogs.scale import ScaleDialog
from annotator.dialogs.schemes import SchemeChooser, save_scheme
from annotator.dialogs.spacing import SpacingDialog
from annotator.dialogs.tracks import (
    ask_for_track_colour,
    ask_for_track_name,
    choose_track_to_swap,
    confirm_deleting_track,
)
from annotator.dialogs.waiting import WaitingDialog

__all__ = [
    "AttributesDialog",
    "HistoryDialog",
    "MeasurementDialog",
    "MirrorPairsDialog",
    "RepeatDialog",
    "ScaleDialog",
    "SchemeChooser",
    "SpacingDialog",
    "WaitingDialog",
    "ask_for_colour",
    "ask_for_name",
    "ask_for_track_colour",
    "ask_for_track_name",
    "choose_label_folder",
    "choose_track_to_swap",
    "compare_labels",
    "confirm_close",
    "confirm_deleting_track",
    "make_offers",
    "open_export",
    "open_import",
    "open_measurement_export",
    "save_scheme",
]
