"""Corpora that need no download."""

from ._docstrings import load_docstrings
from ._planted import make_topics

__all__ = ["load_docstrings", "make_topics"]
