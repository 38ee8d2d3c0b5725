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
    Command("propagate", "propagate", "carry the labels beside a video to its other frames"),
    Command("import", "import_", "bring in landmarks from PTS, TPS, dlib, COCO, DeepLabCut, LJSON or CSV"),
    Command("export", "export", "write the labels in another tool's format, as masks, or as an overlay"),
    # The AAM-API's modes
    Command("build", "build", "build a model from labelled images", "b"),
    Command("info", "info", "describe a model and the variance of its modes"),
    Command("modes", "modes", "write movies of a model's modes", "m"),
    Command("search", "search", "find the object in an image, or in a folder of them", "s"),
    Command("track", "track", "follow the object through a movie that has no labels", "t"),
    Command("evaluate", "evaluate", "score a model's searches against labels", "e"),
    Command("loo", "loo", "cross-validate, leaving out one label or one group at a time"),
    Command("quality", "quality", "measure compactness, generalisation and specificity"),
    Command("convergence", "convergence", "find how far from the object a search may start"),
    Command("predict", "predict", "test the classic search's predictions of pose", "r"),
    Command("plot", "plot", "draw a label on its image", "w"),
    Command("convert", "convert", "convert an image, and reduce it", "c"),
    Command("split", "split", "write a movie's frames as images", "sm"),
    Command("debug", "debug", "report versions and the environment, for a bug report", "d"),
    Command("audit", "audit", "rank the labels of a set, worst first, and say what is wrong"),
    Command("views", "", "view-based models, which cover a turn from profile to profile"),
    Command("views build", "views.build", "build them from a table of labels, people and angles"),
    Command("views angle", "views.angle", "estimate the angle in each image"),
    Command("views track", "views.track", "track through a turn, changing models on the way"),
    Command("views predict", "views.predict", "show the person in one image from other angles"),
    Command("behaviour", "", "learn how an object moves in a video, and generate new motion"),
    Command("behaviour learn", "behaviour.learn", "learn from a video that has a few labels, or from two jointly"),
    Command("behaviour generate", "behaviour.generate", "render new motion of any length from a seed"),
    Command("wavelets", "", "Gabor wavelet networks, which follow one label or a box by affine motion"),
    Command("wavelets track", "wavelets.track", "follow the first label, or a box, through a video"),
    Command("wavelets reconstruct", "wavelets.reconstruct", "draw a label's region from more and more wavelets"),
)
