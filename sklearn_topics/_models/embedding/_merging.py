"""Bringing the clusters that were found to the number that was asked for."""

import numpy as np
from scipy.cluster import hierarchy
from sklearn.cluster import DBSCAN, KMeans

from ..._core.linalg._dense import unit_rows
from ..._core.linalg._membership import membership
from ._geometry import NOISE, centroids, relabel

# Closer than this by cosine distance, two vectors differ only by rounding.
SAME_DIRECTION = 1e-5


def are_copies(embeddings: np.ndarray) -> bool:
    return bool((embeddings @ embeddings[0]).min() > 1 - SAME_DIRECTION)


def merge_duplicates(embeddings: np.ndarray, labels: np.ndarray, distance: float) -> np.ndarray:
    """Join clusters whose centroids are within a cosine distance of one another."""
    grouping = DBSCAN(max(distance, SAME_DIRECTION), min_samples=1, metric="cosine")
    return relabel(labels, grouping.fit_predict(centroids(embeddings, labels)))


def merge_by_linkage(embeddings: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """Cut the average-linkage tree of the centroids."""
    tree = hierarchy.linkage(centroids(embeddings, labels), "average", "cosine")
    return relabel(labels, hierarchy.cut_tree(tree, n_clusters).ravel())


def merge_smallest(embeddings: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """Repeatedly join the smallest cluster to its nearest."""
    members = membership(labels)
    sums, sizes = members @ embeddings, members.sum(axis=1)
    directions = unit_rows(sums)
    owners = np.arange(len(sizes))
    for _ in range(len(sizes) - n_clusters):
        smallest = sizes.argmin()
        size, sizes[smallest] = sizes[smallest], np.inf
        nearest = np.where(np.isfinite(sizes), directions @ directions[smallest], -np.inf).argmax()
        sizes[nearest] += size
        sums[nearest] += sums[smallest]
        directions[nearest] = unit_rows(sums[[nearest]])
        owners[owners == smallest] = nearest
    return relabel(labels, np.unique(owners, return_inverse=True)[1])


def split_loosest(
    embeddings: np.ndarray, labels: np.ndarray, n_clusters: int, rng: np.random.Generator
) -> np.ndarray:
    """Repeatedly halve the most scattered cluster, until there are enough or all hold copies."""

    def scatter(cluster: int) -> float:
        rows = embeddings[labels == cluster]
        return 0.0 if are_copies(rows) else float(len(rows) * rows.var(axis=0).sum())

    labels = labels.copy()
    scatters = [scatter(cluster) for cluster in range(labels.max() + 1)]
    while len(scatters) < n_clusters and max(scatters) > 0:
        loosest, new = int(np.argmax(scatters)), len(scatters)
        members = np.flatnonzero(labels == loosest)
        halves = KMeans(2, random_state=rng.integers(2**31)).fit_predict(embeddings[members])
        labels[members[halves == 1]] = new
        scatters[loosest] = scatter(loosest)
        scatters.append(scatter(new))
    return labels


def number_consecutively(labels: np.ndarray) -> np.ndarray:
    """A clusterer's labels as 0, 1, ... and noise. If all is noise, all is one cluster."""
    is_member = labels >= 0
    if not is_member.any():
        return np.zeros(len(labels), np.intp)
    numbers = np.full(len(labels), NOISE, np.intp)
    numbers[is_member] = np.unique(labels[is_member], return_inverse=True)[1]
    return numbers
