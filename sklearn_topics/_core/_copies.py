"""Exact and near copies among documents: retweets, stock answers, reposted articles."""

import numpy as np

from .._kernels import copies
from ._corpus import Corpus

# The Jaccard index of near copies. A text of five words reaches it with two more, such as
# "RT" and a name, while texts that only share a subject stay far below.
_PAIR_SIMILARITY = 0.7
# Groups merge only if their first documents are this alike, or chains of short texts that each
# differ by a word would join unrelated ones.
_GROUP_SIMILARITY = 0.5


def copy_groups(corpus: Corpus) -> np.ndarray:
    """Number the documents so that copies share a number, from 0 in order of first appearance.

    Exact copies are always found, and near copies about 99 times in 100. An empty document is a
    copy of nothing. Time and memory are linear in the corpus.
    """
    arrays = corpus.arrays
    keys = copies.band_keys(*arrays)
    first = copies.first_copies(*arrays, keys, _PAIR_SIMILARITY, _GROUP_SIMILARITY)
    return (np.cumsum(first == np.arange(len(first))) - 1)[first]


def first_of_each(groups: np.ndarray) -> np.ndarray:
    """The positions at which each group first appears, in increasing order."""
    return np.sort(np.unique(groups, return_index=True)[1])
