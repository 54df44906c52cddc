"""The whole analysis, usable from a notebook. `__init__.pyi` lists the public names, which load on use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
