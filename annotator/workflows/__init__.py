"""What the workbench does for the person. Each workflow takes a snapshot, runs a job, and makes one edit."""

from annotator.workflows.bundle import Workflows
from annotator.workflows.training import LabelChanges

__all__ = ["LabelChanges", "Workflows"]
