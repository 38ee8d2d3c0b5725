"""The panels on either side of the canvas."""

from annotator.panels.display import DisplayPanel
from annotator.panels.model.panel import ModelPanel
from annotator.panels.points import PointsPanel
from annotator.panels.reference import ReferenceInset
from annotator.panels.thumbnails import ThumbnailsPanel
from annotator.panels.tracks import TracksPanel

__all__ = [
    "DisplayPanel",
    "ModelPanel",
    "PointsPanel",
    "ReferenceInset",
    "ThumbnailsPanel",
    "TracksPanel",
]
