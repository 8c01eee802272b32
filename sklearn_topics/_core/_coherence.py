"""The formulas of coherence.

Each takes ``together``, of shape (n_topics, top_n, top_n), which counts the windows that hold
both of two top words, with each word's own count on the diagonal; and ``total``, the number of
windows. Each returns one value per topic and pair of words (for C_v, per topic and word).
"""

from collections.abc import Callable

import numpy as np

# What the textbook measures add to a joint probability.
EPSILON = 1e-12
# What smoothed NPMI adds to a pair's observed and expected counts.
PSEUDO_COUNT = 0.25


def smoothed_npmi(together: np.ndarray, total: int) -> np.ndarray:
    seen = together + PSEUDO_COUNT
    expected = _outer(_alone(together)) / total + PSEUDO_COUNT
    return _pairs(np.log(seen / expected) / -np.log(seen / (total + 2 * PSEUDO_COUNT)))


def npmi(together: np.ndarray, total: int) -> np.ndarray:
    return _pairs(_npmi(together, total))


def uci(together: np.ndarray, total: int) -> np.ndarray:
    return _pairs(_pmi(together, total))


def umass(together: np.ndarray, total: int) -> np.ndarray:
    higher_ranked = _probabilities(together, total)[:, :, None]
    values = np.log((together / total + EPSILON) / higher_ranked)
    return _pairs(np.where(_both_occur(together), values, np.log(EPSILON)))


def cv(together: np.ndarray, total: int) -> np.ndarray:
    known = _both_occur(together)
    # A lone word would agree perfectly with itself.
    words = _npmi(together, total) * (known & (known.sum(axis=2, keepdims=True) > 1))
    topics = words.sum(axis=1, keepdims=True)
    norms = np.linalg.norm(words, axis=2) * np.linalg.norm(topics, axis=2)
    return (words * topics).sum(axis=2) / np.where(norms > 0, norms, 1)


MEASURES: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    measure.__name__: measure for measure in (smoothed_npmi, npmi, uci, umass, cv)
}


def _pmi(together: np.ndarray, total: int) -> np.ndarray:
    values = np.log((together / total + EPSILON) / _outer(_probabilities(together, total)))
    return np.where(_both_occur(together), values, np.log(EPSILON))


def _npmi(together: np.ndarray, total: int) -> np.ndarray:
    values = _pmi(together, total) / -np.log(together / total + EPSILON)
    # Two words that are everywhere give 0/0, and say nothing about each other.
    return np.where(together == total, 0, values)


def _alone(together: np.ndarray) -> np.ndarray:
    return together.diagonal(axis1=1, axis2=2).astype(np.float64)


def _probabilities(together: np.ndarray, total: int) -> np.ndarray:
    """Each word's probability, kept above 0 so that it can divide."""
    return np.maximum(_alone(together), 1) / total


def _both_occur(together: np.ndarray) -> np.ndarray:
    return _outer(_alone(together)) > 0


def _outer(values: np.ndarray) -> np.ndarray:
    return values[:, :, None] * values[:, None, :]


def _pairs(values: np.ndarray) -> np.ndarray:
    higher, lower = np.triu_indices(values.shape[1], 1)
    return values[:, higher, lower]
