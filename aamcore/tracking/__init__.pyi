from .advice import next_to_label as next_to_label
from .advice import varied_frames as varied_frames
from .propagation import propagate as propagate
from .spans import span_between as span_between
from .trackers import Tracker as Tracker
