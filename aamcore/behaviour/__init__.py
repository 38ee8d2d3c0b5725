"""Learn how an object moves, and generate new motion."""

from aamcore.behaviour.file import BEHAVIOUR_SUFFIX, check_replaceable, load_behaviour, save_behaviour
from aamcore.behaviour.generation import Motion, generate
from aamcore.behaviour.groups import Group
from aamcore.behaviour.learnt import MOST_GROUPS, Behaviour, check_options, learn, regroup
from aamcore.behaviour.markov import DEPTH, Context, MarkovTree
from aamcore.behaviour.movies import movie_paths, write_movies
from aamcore.behaviour.takes import Take, check_video
from aamcore.behaviour.trajectory import Trajectory
from aamcore.behaviour.video_model import VideoModel

__all__ = [
    "BEHAVIOUR_SUFFIX",
    "DEPTH",
    "MOST_GROUPS",
    "Behaviour",
    "Context",
    "Group",
    "MarkovTree",
    "Motion",
    "Take",
    "Trajectory",
    "VideoModel",
    "check_options",
    "check_replaceable",
    "check_video",
    "generate",
    "learn",
    "load_behaviour",
    "movie_paths",
    "regroup",
    "save_behaviour",
    "write_movies",
]
