"""Give spare clusters to subjects that are too small for k-means to see.

A cluster's *exclusivity* is the chance that a word of one of its documents, followed to another
document that has it, leads back into the cluster, less the chance of that at random. It is near 1
for a subject with words of its own, however small, and near 0 for leftovers.
"""

import numpy as np
import scipy.sparse as sp

from .._core._corpus import Corpus
from .._core._parallel import Workers
from .._core.linalg._membership import membership
from ._kmeans import cluster_documents, clusters_and_fit

# Fewer topics are each needed for a large part of the corpus.
_FEWEST_CLUSTERS = 10
# A cluster is spare below this share of the median exclusivity. A higher one finds more rare
# subjects, and displaces broad ones that share their words.
_SPARE = 0.6
# A rare subject needs this exclusivity. Threads and single authors, who quote and repeat
# themselves, mostly stay under it.
_LEAST_EXCLUSIVITY = 0.18
# It holds between these shares of the documents: fewer are noise, and k-means sees more.
_SHARES, _FEWEST_DOCUMENTS = (0.003, 0.015), 10
# It is sought in this many clusters of the share of documents that the SVD explains worst. A
# larger search misses less, and takes longer.
_N_CANDIDATES, _SEARCHED_SHARE = 12, 0.25
# Added to each word's documents and each document's weight, so that rare ones count for little.
_PRIOR_DOCUMENTS, _PRIOR_WEIGHT = 2, 10


def cluster_with_rare_subjects(
    corpus: Corpus, n_clusters: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """As ``cluster_documents``, but the least exclusive clusters may yield to rare subjects."""
    labels, fit = clusters_and_fit(corpus, n_clusters, rng, workers)
    fewest, most = np.maximum(np.multiply(_SHARES, corpus.n_filled), [_FEWEST_DOCUMENTS, 0])
    if n_clusters < _FEWEST_CLUSTERS or most < fewest:
        return labels
    everything = _Links(corpus, corpus)
    exclusivities = everything.exclusivities(labels, n_clusters)
    usual = np.median(exclusivities)
    spare = np.argsort(exclusivities)[: np.count_nonzero(exclusivities < _SPARE * usual)]
    linked = np.flatnonzero(np.diff(corpus.indptr) > 1)
    if not (len(spare) and len(linked) > most):
        return labels

    searched = corpus.take(linked[fit[linked] <= np.quantile(fit[linked], _SEARCHED_SHARE)])
    links = _Links(searched, corpus)
    candidates = cluster_documents(searched, _N_CANDIDATES, rng, workers)
    for _ in range(2):
        candidates = links.gather(links.affinities(candidates))
    # A subject's other documents may double its figures, but seldom more.
    if not len(_best(links, candidates, _LEAST_EXCLUSIVITY / 2, fewest / 2, most)):
        return labels
    candidates = everything.gather(links.affinities(candidates))
    found = _best(everything, candidates, _LEAST_EXCLUSIVITY, fewest, most)
    for candidate, cluster in zip(found, spare, strict=False):
        labels[labels == cluster] = -1
        labels[candidates == candidate] = cluster
    return labels


def _best(
    links: _Links, labels: np.ndarray, least: float, fewest: float, most: float
) -> np.ndarray:
    """The candidates that are exclusive enough and of a fitting size, the best first."""
    exclusivities = links.exclusivities(labels, _N_CANDIDATES)
    sizes = np.bincount(labels + 1, minlength=_N_CANDIDATES + 1)[1:]
    order = np.argsort(-exclusivities)
    return order[((exclusivities >= least) & (fewest <= sizes) & (sizes <= most))[order]]


class _Links:
    """Which words some documents of a corpus have, with each word weighted by its IDF."""

    def __init__(self, documents: Corpus, corpus: Corpus) -> None:
        self.presence = documents.with_counts(np.ones(documents.n_entries, np.float32)).to_csr()
        self.frequencies = corpus.document_frequencies
        idf = np.log(corpus.n_documents / np.maximum(self.frequencies, 1))
        self.idf = (idf * (self.frequencies > 1)).astype(np.float32)
        self.total = max(self.idf @ self.frequencies, 1)

    def exclusivities(self, labels: np.ndarray, n_clusters: int) -> np.ndarray:
        counts, chances = self._chances(labels, n_clusters)
        weights = counts @ self.idf
        chances.data *= counts.data
        return chances @ self.idf / np.maximum(weights, 1) - weights / self.total

    def affinities(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's weight for each candidate, and the mean weight that makes a member."""
        counts, chances = self._chances(labels, _N_CANDIDATES)
        weights = (chances.T.toarray() - counts @ self.idf / self.total) * self.idf[:, None]
        weights = np.ascontiguousarray(weights, np.float32)
        members = np.flatnonzero(labels >= 0)
        own = np.maximum(self._scores(weights)[members, labels[members]], 0)
        # Half of the score that is typical of the cluster's core, which its best members set.
        squares, sums = (np.bincount(labels[members], s, _N_CANDIDATES) for s in (own**2, own))
        return weights, np.where(sums > 0, squares / np.maximum(2 * sums, 1e-30), np.inf)

    def gather(self, affinities: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Each document's candidate, or -1."""
        weights, thresholds = affinities
        scores = self._scores(weights)
        best = scores.argmax(axis=1)
        return np.where(scores.max(axis=1) > thresholds[best], best, -1)

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        return self.presence @ weights / (self.presence @ self.idf + _PRIOR_WEIGHT)[:, None]

    def _chances(self, labels: np.ndarray, n_clusters: int) -> tuple[sp.csr_array, sp.csr_array]:
        """By cluster and word: its documents, and the chance that another with it is one too."""
        counts = membership(labels, n_clusters) @ self.presence
        chances = counts.copy()
        chances.data = (counts.data - 1) / (self.frequencies[counts.indices] + _PRIOR_DOCUMENTS)
        return counts, chances
