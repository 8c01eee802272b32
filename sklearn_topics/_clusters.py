"""Quick clusters of documents: spherical k-means on a rough LSI of TF-IDF."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ._corpus import Corpus
from ._dense import orthonormalize, row_blocks
from ._parallel import Workers
from ._tables import as_table, multiply, multiply_transposed

_MAX_WORDS = 30_000
_MAX_DIMENSIONS = 96
_POWER_ITERATIONS = 3
_KMEANS_ITERATIONS = 8


def cluster_documents(
    corpus: Corpus, n_clusters: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """Each document's cluster, or -1 if it is empty. Some clusters may go unused."""
    labels = np.full(corpus.n_documents, -1)
    if corpus.n_entries:
        n_dimensions = min(n_clusters + 8, _MAX_DIMENSIONS)
        points = _embed(_tfidf(corpus), n_dimensions, rng, workers)
        labels = _kmeans(points, _seed_centers(points, n_clusters, rng), workers)
        labels[corpus.document_totals == 0] = -1
    return labels


def _tfidf(corpus: Corpus) -> Corpus:
    """Rows of unit length over the most widespread words, which are renumbered."""
    frequencies = corpus.document_frequencies
    idf = np.log((corpus.n_documents + 1) / np.maximum(frequencies, 1)).astype(np.float32)
    weights = np.sqrt(corpus.counts) * idf[corpus.words]
    lengths = np.sqrt(corpus.with_counts(weights * weights).document_totals)
    weights /= np.repeat(np.maximum(lengths, 1e-30).astype(np.float32), np.diff(corpus.indptr))
    weighted = corpus.with_counts(weights)
    if corpus.n_words <= _MAX_WORDS:
        return weighted
    kept = np.sort(np.argsort(-frequencies, kind="stable")[:_MAX_WORDS])
    return Corpus.from_matrix(weighted.to_csr()[:, kept])


def _embed(
    corpus: Corpus, n_dimensions: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """Documents along their strongest directions. A short row is a poorly explained document."""
    n_dimensions = min(-(-n_dimensions // 8) * 8, corpus.n_words)
    points = as_table(rng.random((corpus.n_documents, n_dimensions), np.float32) - 0.5)
    for _ in range(_POWER_ITERATIONS):
        axes, _ = orthonormalize(
            multiply_transposed(corpus, points, workers), n_dimensions, workers
        )
        points = multiply(corpus, axes, workers)
    return points


def _unit_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.maximum(lengths, 1e-30)[:, None], lengths


def _seed_centers(points: np.ndarray, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++ on a sample. Judging candidates by their gain passes over outliers."""
    sample = rng.permutation(len(points))[: max(1000, min(20 * n_clusters, 2000 + 2 * n_clusters))]
    directions, lengths = _unit_rows(points[sample])
    similarities = np.zeros(len(sample), np.float32)
    chosen = []
    for draws in rng.random((n_clusters, 8)):
        odds = np.cumsum(lengths * np.maximum(1 - similarities, 0), dtype=float)
        candidates = odds.searchsorted(draws * odds[-1])
        trials = np.maximum(directions[candidates] @ directions.T, similarities)
        best = (trials @ lengths).argmax()
        similarities = trials[best]
        chosen.append(candidates[best])
    return directions[chosen]


def _kmeans(points: np.ndarray, centers: np.ndarray, workers: Workers) -> np.ndarray:
    labels = _nearest(points, centers, workers)
    ones, offsets = np.ones(len(points), np.float32), np.arange(len(points) + 1)
    for _ in range(_KMEANS_ITERATIONS):
        members = sp.csc_array((ones, labels, offsets), (len(centers), len(points)))
        centers, _ = _unit_rows(members @ points)
        previous, labels = labels, _nearest(points, centers, workers)
        if np.mean(labels != previous) < 0.01:
            break
    return labels


def _nearest(points: np.ndarray, centers: np.ndarray, workers: Workers) -> np.ndarray:
    blocks = row_blocks(len(points), centers.size)
    return np.concatenate(workers.map(lambda r: (points[r] @ centers.T).argmax(axis=1), blocks))
