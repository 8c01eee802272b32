"""Divide the documents of a topic into groups, for finer topics."""

from math import ceil
from typing import NamedTuple

import numpy as np

from .._core._parallel import Workers, single_threaded_blas
from .._core.linalg._membership import membership
from .._core.linalg._ward import ward_merges
from .._fitted._measures import as_distributions
from ._batch import Batch

# Clusters per part that is wanted. Merging the closest of a surplus shows where a topic really
# divides, but the smaller the clusters, the more their distances are noise.
_SURPLUS = 1.5


class Dendrogram(NamedTuple):
    """Ever coarser divisions of one topic's documents."""

    rows: np.ndarray
    clusters: np.ndarray  # of each row, in the finest division
    merges: list[tuple[float, np.ndarray]]

    @property
    def most_parts(self) -> int:
        return len(self.merges) + 1

    def cut(self, n_parts: int) -> np.ndarray:
        """Each row's part, with the largest part first."""
        n_merges = self.most_parts - n_parts
        labels = self.merges[n_merges - 1][1][self.clusters] if n_merges > 0 else self.clusters
        return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def dendrogram(
    batch: Batch, rows: np.ndarray, n_parts: float, rng: np.random.Generator
) -> Dendrogram:
    """Cluster these documents into more than about ``n_parts``, and merge them step by step."""
    n_clusters = min(ceil(_SURPLUS * n_parts) + 1, len(rows))
    if n_clusters < 2:
        return Dendrogram(rows, np.zeros(len(rows), int), [])
    sample = batch.sample.take(rows)
    with single_threaded_blas(), Workers(getattr(batch.topics.estimator, "n_jobs", 1)) as workers:
        found = batch.topics.family.cluster(sample, n_clusters, rng, workers)
        is_placed = found >= 0
        clusters = np.unique(found[is_placed], return_inverse=True)[1]
        if not clusters.any():
            return Dendrogram(rows, np.zeros(len(rows), int), [])
        members = membership(clusters)
        occurs = sample.corpus.to_csr()[is_placed].sign()
        weights = members * np.maximum(occurs.sum(axis=1), 1) ** -0.5
        # Distances between square roots, Hellinger's, do not hang on the commonest words.
        profiles = np.sqrt(as_distributions((weights @ occurs).toarray()))
        merges = list(ward_merges(profiles @ profiles.T, members.sum(axis=1)))
    return Dendrogram(rows[is_placed], clusters, merges)


def divide_all(
    batch: Batch, labels: np.ndarray, n_groups: int, n_parts: int, rng: np.random.Generator
) -> list[tuple[Dendrogram, int]]:
    """Share ``n_parts`` among groups of documents, by how much each gains from being divided.

    Every group gets one. The sum falls short if there are too few distinct documents.
    """
    groups = [np.flatnonzero(labels == group) for group in range(n_groups)]
    parts_per_document = n_parts / max(sum(map(len, groups)), 1)
    trees = [dendrogram(batch, rows, parts_per_document * len(rows), rng) for rows in groups]
    gains = sorted((-cost, group) for group, tree in enumerate(trees) for cost, _ in tree.merges)
    winners = [group for _, group in gains[: n_parts - n_groups]]
    return [(tree, 1 + winners.count(group)) for group, tree in enumerate(trees)]
