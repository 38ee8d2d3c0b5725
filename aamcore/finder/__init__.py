"""Find the object and its points anywhere in an image: heatmaps on frozen features, under a loose shape prior."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
