"""Choose among topic models."""

from ._folds import DocumentKFold
from ._n_topics import select_n_topics
from ._tradeoff import best_tradeoff

__all__ = ["DocumentKFold", "best_tradeoff", "select_n_topics"]
