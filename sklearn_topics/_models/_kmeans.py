"""Quick clusters of documents: spherical k-means on a rough LSI of TF-IDF."""

import numpy as np
import scipy.sparse as sp

from .._core._corpus import Corpus
from .._core._parallel import Workers
from .._core.linalg._dense import row_blocks, unit_rows
from .._core.linalg._ranking import largest
from .._core.linalg._svd import rough_projections, simple_rotation
from .._kernels import csr

# The SVD keeps the words that cover this share of the entries, within bounds on its cost.
_COVERED_SHARE = 0.8
_MIN_WORDS, _WORDS_PER_CLUSTER, _MAX_WORDS = 4000, 50, 30_000
_MAX_DIMENSIONS = 128  # the SVD's cost grows as their square
_SVD_PASSES, _KMEANS_ITERATIONS = 3, 4  # few, since the fit corrects rough clusters
_CANDIDATES_PER_CENTER = 8  # about the 2 + ln k of greedy k-means++, for hundreds of clusters


def cluster_documents(
    corpus: Corpus, n_clusters: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """Each document's cluster, or -1 if it has no common word. Some clusters may go unused."""
    return clusters_and_fit(corpus, n_clusters, rng, workers)[0]


def clusters_and_fit(
    corpus: Corpus, n_clusters: int, rng: np.random.Generator, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """The same, and the share of each document's squared norm that the SVD keeps."""
    if not corpus.n_entries:
        return np.full(corpus.n_documents, -1), np.zeros(corpus.n_documents)
    weights = _tfidf(corpus, n_clusters)
    n_dimensions = min(n_clusters, _MAX_DIMENSIONS)
    points, strengths = rough_projections(weights, n_dimensions, _SVD_PASSES, rng, workers)
    points = np.ascontiguousarray(points)
    # Unlike random seeds, rotated axes seldom miss a small subject or split a large one.
    centers = simple_rotation(points / strengths.astype(np.float32), workers).T.astype(np.float32)
    labels = _nearest(points, centers, workers)
    for iteration in range(_KMEANS_ITERATIONS):
        centers = _mean_directions(points, labels)
        # At first for want of axes, and later for clusters that have emptied.
        if len(centers) < n_clusters and iteration in (0, 2):
            centers = _add_centers(points, centers, n_clusters - len(centers), rng)
        labels = _nearest(points, centers, workers)
    labels[~points.any(axis=1)] = -1
    squared_norms = weights.with_counts(weights.counts**2).document_totals
    return labels, np.einsum("ij,ij->i", points, points) / (squared_norms + 1e-30)


def _tfidf(corpus: Corpus, n_clusters: int) -> Corpus:
    """Weights of the most widespread words, which are renumbered."""
    frequencies = np.maximum(corpus.document_frequencies, 1)
    # A word of one document links it to no other, so it gets little weight.
    idf = np.log((corpus.n_documents + 1) / frequencies) * (1 - 0.9 / frequencies)
    kept = _widespread_words(corpus.document_frequencies, n_clusters)
    numbers = np.full(corpus.n_words, -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    arrays = csr.weigh_for_clustering(
        *corpus.arrays,
        (idf / np.sqrt(corpus.counts.max())).astype(np.float32),
        numbers,
        corpus.document_frequencies[kept].sum(),
    )
    return Corpus(*arrays, len(kept))


def _widespread_words(frequencies: np.ndarray, n_clusters: int) -> np.ndarray:
    """Rare words are most of the SVD's arrays, and add little to the clusters."""
    descending = np.sort(frequencies[frequencies > 0])[::-1]
    n_covering = np.searchsorted(np.cumsum(descending), _COVERED_SHARE * descending.sum()) + 1
    n_kept = max(int(n_covering), _MIN_WORDS + _WORDS_PER_CLUSTER * n_clusters)
    return np.sort(largest(frequencies, min(n_kept, _MAX_WORDS), above=0))


def _add_centers(
    points: np.ndarray, centers: np.ndarray, n_more: int, rng: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++ on a sample. Judging candidates by their gain passes over outliers."""
    sample = points[rng.permutation(len(points))[: 2000 + 2 * n_more]]
    directions, lengths = unit_rows(sample), np.linalg.norm(sample, axis=1)
    similarities = (directions @ centers.T).max(axis=1)
    chosen = []
    for draws in rng.random((n_more, _CANDIDATES_PER_CENTER)):
        odds = np.cumsum(lengths * np.maximum(1 - similarities, 0), dtype=float)
        candidates = odds.searchsorted(draws * odds[-1])
        trials = np.maximum(directions[candidates] @ directions.T, similarities)
        best = (trials @ lengths).argmax()
        similarities = trials[best]
        chosen.append(candidates[best])
    return np.vstack([centers, directions[chosen]])


def _mean_directions(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of the clusters that have members."""
    # By columns, which unlike ``membership`` needs no sorting.
    members = sp.csc_array((np.ones(len(points), np.float32), labels, np.arange(len(points) + 1)))
    return unit_rows((members @ points)[np.bincount(labels) > 0])


def _nearest(points: np.ndarray, centers: np.ndarray, workers: Workers) -> np.ndarray:
    blocks = row_blocks(len(points), centers.size)
    return np.concatenate(workers.map(lambda r: (points[r] @ centers.T).argmax(axis=1), blocks))
