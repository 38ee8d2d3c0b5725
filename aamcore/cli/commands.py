"""The table of commands. It imports nothing heavy, so that help comes at once."""

from typing import NamedTuple


class Subcommand(NamedTuple):
    """The module's docstring describes it. It has `EXAMPLE`, `add_arguments(parser)` and `run(args, console)`."""

    name: str
    """Two words for a command within a group."""
    module: str
    """A leading dot stands for `aamcore.cli`. Empty for the row that names a group."""
    summary: str
    mode: str = ""
    """Its short name in Stegmann's thesis."""


COMMANDS = (
    Subcommand("propagate", ".propagate", "carry the labels beside a video to its other frames"),
    Subcommand("import", ".import_", "bring in landmarks from DeepLabCut, SLEAP, COCO, TPS, CSV and others"),
    Subcommand("export", ".export", "write the labels in another tool's format, as masks, or as an overlay"),
    Subcommand("measure", ".measure", "print distances, angles, areas and sizes as CSV"),
    Subcommand("scale", ".scale", "say how many mm a pixel spans"),
    Subcommand("attributes", ".attributes", "give images a species, a person or any other attribute"),
    Subcommand("analyse", ".analyse", "write Procrustes coordinates, scores, deformation grids and mean images"),
    Subcommand("repeat", ".repeat", "start a blind repeat, or compare two labellings"),
    # The AAM-API's modes
    Subcommand("build", ".build", "build a model from labelled images", "b"),
    Subcommand("info", ".info", "describe a model and the variance of its modes"),
    Subcommand("modes", ".modes", "write movies of a model's modes", "m"),
    Subcommand("search", ".search", "find the object in an image, or in a folder of them", "s"),
    Subcommand("track", ".track", "follow the object through a movie that has no labels", "t"),
    Subcommand("evaluate", ".evaluate", "score a model's searches against labels", "e"),
    Subcommand("loo", ".loo", "cross-validate, leaving out one label or one group at a time"),
    Subcommand("quality", ".quality", "measure compactness, generalisation and specificity"),
    Subcommand("convergence", ".convergence", "find how far from the object a search may start"),
    Subcommand("predict", ".predict", "test the classic search's predictions of pose", "r"),
    Subcommand("plot", ".plot", "draw a label on its image", "w"),
    Subcommand("convert", ".convert", "convert an image, and reduce it", "c"),
    Subcommand("split", ".split", "write a movie's frames as images", "sm"),
    Subcommand("debug", ".debug", "report versions and the environment, for a bug report", "d"),
    Subcommand("audit", ".audit", "rank the labels of a set, worst first, and say what is wrong"),
    Subcommand("views", "", "view-based models, which cover a turn from profile to profile"),
    Subcommand("views build", ".views.build", "build them from a table of labels, people and angles"),
    Subcommand("views angle", ".views.angle", "estimate the angle in each image"),
    Subcommand("views track", ".views.track", "track through a turn, changing models on the way"),
    Subcommand("views predict", ".views.predict", "show the person in one image from other angles"),
    Subcommand("behaviour", "", "learn how an object moves in a video, and generate new motion"),
    Subcommand("behaviour learn", ".behaviour.learn", "learn from a video that has a few labels, or from two jointly"),
    Subcommand("behaviour generate", ".behaviour.generate", "render new motion of any length from a seed"),
    Subcommand("wavelets", "", "Gabor wavelet networks, which follow one label or a box by affine motion"),
    Subcommand("wavelets track", ".wavelets.track", "follow the first label, or a box, through a video"),
    Subcommand("wavelets reconstruct", ".wavelets.reconstruct", "draw a label's region from more and more wavelets"),
)
