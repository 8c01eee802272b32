"""Read a fitted topic model, and search documents with it."""

from ._matching import match_topics
from ._words import top_words

__all__ = ["match_topics", "top_words"]
