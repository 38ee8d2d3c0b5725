"""Dense image features for the finder: frozen pretrained networks, or built-in ones where those cannot be had."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
