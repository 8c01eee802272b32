"""Ward's clustering of weighted points, which SciPy's lacks."""

from collections.abc import Iterator

import numpy as np


def ward_merges(products: np.ndarray, weights: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """From the points' inner products: each merge's cost, which never falls, and the labels after.

    A cluster's label is its first point.
    """
    products, weights, labels = products.astype(float), weights + 1e-12, np.arange(len(weights))

    def costs_of(i: int) -> np.ndarray:
        distances = products[i, i] + products.diagonal() - 2 * products[i]
        costs = distances * weights[i] * weights / (weights[i] + weights)
        return np.where((labels == np.arange(len(labels))) & (labels != i), costs, np.inf)

    costs = np.array([costs_of(i) for i in range(len(labels))])
    for _ in range(len(labels) - 1):
        i, j = sorted(divmod(int(costs.argmin()), len(costs)))
        cost, mix = costs[i, j], weights[[i, j]] / (weights[i] + weights[j])
        products[i] = mix @ products[[i, j]]
        products[:, i] = products[:, [i, j]] @ mix
        weights[i] += weights[j]
        labels = np.where(labels == j, i, labels)
        costs[i] = costs[:, i] = costs_of(i)
        costs[j] = costs[:, j] = np.inf
        yield cost, labels
