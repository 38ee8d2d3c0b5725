"""Models of the sample heads, built once for all the tests that use them."""

from functools import cache

import aamcore
import sample_sets
from aamcore import views
from sample_sets.render import portrait
from tests.benchmarks.view_figures import sample_labels

labels = cache(sample_labels)
stranger = cache(lambda angle, person=100: portrait(person, angle))


def of_people(count):
    return [label for label in labels() if int(label.person[-2:]) <= count]


@cache
def models():
    return views.build_views(labels())


@cache
def turn():
    """Every other frame: (images, true shapes, true angles)."""
    with aamcore.open_frames(sample_sets.folder("turn")) as frames:
        return list(frames)[::2], list(sample_sets.truth("turn").values())[::2], sample_sets.angles("turn")[::2]
