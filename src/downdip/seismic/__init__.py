"""Seismic modelling and inversion. Each ``downdip seismic`` command is a function here.

The torch functions are in ``downdip.seismic.autograd``.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
