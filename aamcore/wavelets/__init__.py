"""Gabor wavelet networks and tracking in their subspace."""

from aamcore.wavelets.network import MOST_WAVELETS, USUAL_WAVELETS, Network, build_network
from aamcore.wavelets.pictures import NetworkPictures
from aamcore.wavelets.region import Region, box
from aamcore.wavelets.tracking import AffineFit, WaveletTracker, track

__all__ = [
    "MOST_WAVELETS",
    "USUAL_WAVELETS",
    "AffineFit",
    "Network",
    "NetworkPictures",
    "Region",
    "WaveletTracker",
    "box",
    "build_network",
    "track",
]
