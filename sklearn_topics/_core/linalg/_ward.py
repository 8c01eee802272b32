"""Ward's clustering of weighted points, which SciPy's lacks."""

from collections.abc import Iterator
from itertools import islice

import numpy as np


def ward_merges(products: np.ndarray, weights: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """From the points' inner products: each merge's cost, which never falls, and the labels after.

    A cluster's label is its first point.
    """
    # A point without weight, such as a dead topic, joins its nearest neighbour first.
    weights, points = (weights + 1e-12).astype(products.dtype), np.arange(len(weights))
    costs = products.diagonal() + products.diagonal()[:, None] - 2 * products
    costs /= 1 / weights + 1 / weights[:, None]
    np.fill_diagonal(costs, np.inf)
    labels, nearest = points, costs.argmin(axis=1)
    for _ in range(len(points) - 1):
        closest = costs[points, nearest].argmin()
        i, j = sorted((closest, nearest[closest]))
        cost = costs[i, j]
        # The Lance-Williams formula. No cost falls, so only the pair's neighbours need a search.
        merged = (weights + weights[i]) * costs[i] + (weights + weights[j]) * costs[j]
        costs[i] = costs[:, i] = (merged - weights * cost) / (weights + weights[i] + weights[j])
        costs[j] = costs[:, j] = np.inf
        weights[i] += weights[j]
        labels = np.where(labels == j, i, labels)
        is_stale = ((nearest == i) | (nearest == j) | (points == i)) & (labels == points)
        nearest[is_stale] = costs[is_stale].argmin(axis=1)
        yield cost, labels


def ward_clusters(products: np.ndarray, weights: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each point's cluster, numbered from 0, once ``n_clusters`` are left."""
    labels = np.arange(len(weights))
    for _, merged in islice(ward_merges(products, weights), len(weights) - n_clusters):
        labels = merged
    return np.unique(labels, return_inverse=True)[1]
