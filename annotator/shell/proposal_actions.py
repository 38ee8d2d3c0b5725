"""The rows of the table of actions for fitting, the order of labelling and the pretrained weights."""

from __future__ import annotations

from annotator.shell import choosers
from annotator.shell.command import Needs
from annotator.shell.window import WindowCommand as Command

# fmt: off
FIT = Command("fit", "&Fit the model here", lambda w: w.workflows.fitting.fit(), ("F",), "auto-fix", Needs.FRAME,
              enabled=lambda w: w.document.model, short="Fit")
FIT_SELECTED = Command(
    "fit_selected", "&Fit only the selected points", lambda w: w.workflows.fitting.fit(w.document.selection),
    ("Shift+F",), enabled=lambda w: w.document.model and w.document.shown and w.document.selection)
INFORMATIVE_FIRST = Command(
    "informative_first", "&Enter goes to the image that would teach the most",
    lambda w: w.workflows.order.set_informative(not w.workflows.order.is_informative), needs=Needs.SET,
    enabled=lambda w: w.workflows.order.are_stills, checked=lambda w: w.workflows.order.is_informative)
WEIGHTS = [
    Command("download_weights", "&Download the pretrained weights", lambda w: w.workflows.weights.download(),
            needs=Needs.SET),
    Command("weights_folder", "Take the weights from a &folder…",
            lambda w: choosers.choose_folder(w, w.workflows.weights.use_folder, "The folder that holds the weights"),
            needs=Needs.SET),
]
# fmt: on
