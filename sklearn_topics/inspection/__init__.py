"""Read a fitted topic model, and search documents with it."""

from ._words import top_words

__all__ = ["top_words"]
