"""Work that happens off the GUI thread."""

from annotator.jobs.frame_loader import FrameLoader
from annotator.jobs.runner import Job, JobRunner

__all__ = ["FrameLoader", "Job", "JobRunner"]
