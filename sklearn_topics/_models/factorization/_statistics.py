"""What NMF remembers of earlier documents, and how it merges topics to make room for new ones."""

from dataclasses import dataclass, replace

import numpy as np

# From this cosine up, a spare topic is a named one found again, and may be merged into it.
_SAME_SUBJECT = 0.5


@dataclass(frozen=True)
class Statistics:
    """Sums over documents X with weights W, which give the squared error of any topics."""

    overlaps: np.ndarray  # W'W
    products: np.ndarray  # X'W, words by topics
    sums: np.ndarray  # of the columns of W
    squared_norm: float  # of X

    def stretched(self, factors: np.ndarray) -> Statistics:
        """For W with each column multiplied by its factor."""
        return replace(
            self,
            overlaps=self.overlaps * np.outer(factors, factors),
            products=np.multiply(self.products, factors, out=np.empty_like(self.products)),
            sums=self.sums * factors,
        )

    def mixed(self, mixing: np.ndarray) -> Statistics:
        """For ``W @ mixing``."""
        return replace(
            self,
            overlaps=mixing.T @ self.overlaps @ mixing,
            products=self.products @ mixing.astype(np.float32),
            sums=self.sums @ mixing,
        )


def merge_spare_topics(
    weight_overlaps: np.ndarray, topic_overlaps: np.ndarray, is_named: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Merge the pairs that lose least, until the topics are as many as ``is_named`` has entries.

    The arguments are W'W and HH', with the spare topics last. Returns the matrices that mix the
    columns of W, and the topics, into those that remain. Old topics keep their numbers.
    """
    n_topics, n_all = len(is_named), len(topic_overlaps)
    grams = weight_overlaps.copy(), topic_overlaps.copy()
    mixings = np.eye(n_all), np.eye(n_all)
    is_left, is_spare = np.ones(n_all, bool), np.arange(n_all) >= n_topics
    is_named = np.pad(is_named, (0, n_all - n_topics))
    while is_left.sum() > n_topics:
        losses, squares = _merging_losses(*grams), grams[1].diagonal()
        is_same = grams[1] ** 2 >= _SAME_SUBJECT**2 * np.outer(squares, squares)
        is_barred = is_named[:, None] & ~(is_spare & is_same) | ~is_left[:, None]
        losses[is_barred | is_barred.T | np.eye(n_all, dtype=bool)] = np.inf
        strengths = grams[0].diagonal() * squares
        if np.isinf(losses.min()):  # Every old topic is named, and one spare is left.
            is_left[is_spare] = False
            break
        pair = sorted(np.unravel_index(losses.argmin(), losses.shape))
        if not is_spare[pair[1]] and strengths[pair[1]] > strengths[pair[0]]:
            pair.reverse()
        blocks = (gram[np.ix_(pair, pair)] for gram in grams)
        for gram, mixing, shares in zip(grams, mixings, _best_single_topic(*blocks), strict=True):
            mixing[:, pair[0]] = mixing[:, pair] @ shares
            gram[:, pair[0]] = gram[:, pair] @ shares
            gram[pair[0]] = shares @ gram[pair]
        is_left[pair[1]] = False
    order = np.arange(n_topics)
    order[~is_left[:n_topics]] = np.flatnonzero(is_left & is_spare)
    return mixings[0][:, order], mixings[1][:, order]


def _merging_losses(weights: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """For each pair, the second squared singular value of its part of WH, from the two Grams."""
    strengths = weights.diagonal() * topics.diagonal()
    trace = strengths[:, None] + strengths + 2 * weights * topics
    determinant = np.ones_like(trace)
    for gram in weights, topics:
        determinant *= np.maximum(np.outer(gram.diagonal(), gram.diagonal()) - gram**2, 0)
    return (trace - np.sqrt(np.maximum(trace**2 - 4 * determinant, 0))) / 2


def _best_single_topic(weights: np.ndarray, topics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How to mix a pair's weights, and its topics, for the leading singular vectors of its part."""
    values, vectors = np.linalg.eig(weights @ topics)
    shares = abs(vectors[:, values.real.argmax()])
    shares /= np.sqrt(shares @ topics @ shares) or 1
    return topics @ shares, shares
