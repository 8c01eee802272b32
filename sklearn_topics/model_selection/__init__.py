"""Choose among topic models."""

from ._n_topics import select_n_topics
from ._tradeoff import best_tradeoff

__all__ = ["best_tradeoff", "select_n_topics"]
