"""Sampling, warping, features and optical flow."""

from aamcore.imaging.edges import snap_to_edges
from aamcore.imaging.features import HUES, ORIENTATIONS, Features
from aamcore.imaging.flow import FLOW_PATCH, DenseFlow, match_patches, patch_similarity, read_at
from aamcore.imaging.sampling import Pyramid, as_filterable, cut, has_colour, shrink, to_grey
from aamcore.imaging.warp import Warp, crop_scaled

__all__ = [
    "FLOW_PATCH",
    "HUES",
    "ORIENTATIONS",
    "DenseFlow",
    "Features",
    "Pyramid",
    "Warp",
    "as_filterable",
    "crop_scaled",
    "cut",
    "has_colour",
    "match_patches",
    "patch_similarity",
    "read_at",
    "shrink",
    "snap_to_edges",
    "to_grey",
]
