"""The topics from which the probabilistic models start."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._core._corpus import used_words
from .._core._dask import AnyCorpus
from .._core._parallel import Workers, single_threaded_blas
from .._core._validation import check_option
from .._core.linalg._padded import as_padded, padded_empty, padded_zeros
from ._rare_subjects import cluster_with_rare_subjects

SAMPLED_DOCUMENTS_PER_TOPIC = 20  # at least, so that a cluster is more than a few documents
_UNIGRAM_SHARE = 0.3  # of each first topic, since EM cannot give weight to a word that has none
_NOISE_ROWS = 4099  # a prime, so that repeats fall out of step with any pattern in the vocabulary


def resolve_init(
    init: Any, corpus: AnyCorpus, n_topics: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """The padded array of words by topics that an estimator's ``init`` parameter asks for."""
    if not isinstance(init, str):
        return _given_topics(init, n_topics, corpus.n_words)
    if check_option(init, "init", ("auto", "random")) == "auto":
        return initial_topics(corpus, n_topics, rng, workers)
    is_used, phi = used_words(corpus.word_totals), padded_zeros(corpus.n_words, n_topics)
    phi[is_used, :n_topics] = 1 - rng.random((is_used.sum(), n_topics), np.float32)
    phi[:, :n_topics] /= phi[:, :n_topics].sum(axis=0, dtype=float).astype(np.float32)
    return phi


def initial_topics(
    corpus: AnyCorpus, n_topics: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """A padded array of words by topics, from clusters of a bounded sample of the documents."""
    sample = corpus.sample(SAMPLED_DOCUMENTS_PER_TOPIC * n_topics, rng)
    with single_threaded_blas():
        labels = cluster_with_rare_subjects(sample, n_topics, rng, workers)
        totals = np.bincount(labels + 1, sample.document_totals, n_topics + 1)[1:]
        phi = _noisy_unigram(corpus, np.where(totals > 0, _UNIGRAM_SHARE, 1), rng, workers)
    factors = (1 - _UNIGRAM_SHARE) / np.where(totals > 0, totals, 1)
    topics = labels.astype(np.int32).repeat(np.diff(sample.indptr))
    shares = (sample.counts * np.append(factors, 0)[topics]).astype(np.float32)  # -1 adds nothing
    np.add.at(phi.ravel(), sample.words * np.int64(phi.shape[1]) + topics, shares)
    return phi


def _noisy_unigram(
    corpus: AnyCorpus, shares: np.ndarray, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """Columns that sum to ``shares``. The noise tells apart topics that no cluster does."""
    is_used = used_words(corpus.word_totals)
    totals = corpus.word_totals[is_used] if corpus.n_entries else np.ones(corpus.n_words)
    unigram, n_words = np.maximum(totals / totals.sum(), 1e-20).astype(np.float32), len(totals)
    # Drawing noise would cost more than all the rest, so one block of it is repeated.
    n_rows = min(_NOISE_ROWS, n_words)
    noise = 0.5 + rng.random((n_rows, len(shares)), np.float32)
    sums = np.bincount(np.arange(n_words) % n_rows, unigram) @ noise
    noise = as_padded(noise * (shares / sums).astype(np.float32))
    phi = padded_empty(n_words, len(shares))

    def fill(start: int) -> None:
        weights = unigram[start : start + n_rows, None]
        np.multiply(weights, noise[: len(weights)], out=phi[start : start + n_rows])

    workers.map(fill, range(0, n_words, n_rows))
    if n_words == corpus.n_words:
        return phi
    everything = padded_zeros(corpus.n_words, len(shares))
    everything[is_used] = phi
    return everything


def _given_topics(init: Any, n_topics: int, n_words: int) -> np.ndarray:
    if np.shape(init) != (n_topics, n_words):
        raise ValueError(
            "init must be 'auto', 'random' or an array of shape (n_components, n_words) = "
            f"({n_topics}, {n_words}), got shape {np.shape(init)}."
        )
    topics = check_array(init, dtype=np.float64, ensure_non_negative=True, input_name="init")
    largest = topics.max(axis=1, keepdims=True)
    if not largest.all():
        raise ValueError(f"Topic {largest.argmin()} of init is all zeros; give it some words.")
    topics = topics / largest  # so that the sums cannot overflow
    topics /= topics.sum(axis=1, keepdims=True)
    return as_padded(topics.T)
