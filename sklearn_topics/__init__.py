"""Fast topic models that are scikit-learn estimators."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, which keeps this import quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
