"""Work that happens off the GUI thread."""

from annotator.jobs.frame_loader import FrameLoader
from annotator.jobs.runner import Job, JobRunner
from annotator.jobs.thumbnailer import Thumbnailer, small_picture

__all__ = ["FrameLoader", "Job", "JobRunner", "Thumbnailer", "small_picture"]
