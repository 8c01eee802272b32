"""How good a fitted topic model is."""

import lazy_loader

# Solvers and inspection use this package's formulas, and its public functions use inspection.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
