"""How good a fitted topic model is."""

import lazy_loader

# Lazily, so that the solvers can use this package's formulas without loading the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
