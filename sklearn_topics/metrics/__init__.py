"""How good a fitted topic model is."""

from ._coherence import coherence
from ._perplexity import perplexity
from ._scorers import CoherenceScorer
from ._structure import background_ratio, diversity, sparsity, topic_kernels

__all__ = [
    "CoherenceScorer",
    "background_ratio",
    "coherence",
    "diversity",
    "perplexity",
    "sparsity",
    "topic_kernels",
]
