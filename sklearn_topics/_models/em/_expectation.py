"""The E-step of a block of documents. It keeps no state."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ... import _kernels
from ..._core._blocks import even_slices
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._sample_weights import scaled
from ..._core.linalg._padded import multiply, padded_empty
from .._mixtures import FoldIn

# A word in more documents is summed in float32 only within a chunk, and then in float64.
_DOCUMENTS_PER_SUM = 1 << 16
# The mixtures and ratios held at one time: memory, against the number of times that threads wait.
_FLOATS_PER_CHUNK = 1 << 21


class Expectation(NamedTuple):
    """What the E-step finds. Each field adds up over blocks of documents."""

    ratio_sums: np.ndarray  # padded: Σ_d θ_td n_dw / p_dw, which φ turns into n_wt
    log_likelihood: float
    n_zero_weights: int  # in θ, if they are counted
    prior_statistics: Any  # an array, or 0 if the prior does not learn


def expect(
    phi: np.ndarray,
    fold_in: FoldIn,
    unigram: np.ndarray,
    count_zeros: bool,
    corpus: Corpus,
    workers: Workers,
) -> Expectation:
    """The E-step.

    Threads first share out the documents, to find their mixtures, and then the words, to sum
    over documents. So they need no arrays of their own, and the order of summation is fixed.
    """
    n_topics = fold_in.n_topics
    word_blocks = even_slices(corpus.document_frequencies, workers.n_threads)
    sums = padded_empty(*phi.shape)
    widespread = np.flatnonzero(corpus.document_frequencies > _DOCUMENTS_PER_SUM)
    wide_sums = np.zeros((len(widespread), phi.shape[1]))
    log_likelihood, n_zero_weights = 0.0, 0
    statistics: Any = 0
    floats_per_document = max(phi.shape[1], _FLOATS_PER_CHUNK // _DOCUMENTS_PER_SUM)
    for rows in corpus.blocks(_FLOATS_PER_CHUNK, floats_per_document):
        chunk = corpus.rows(rows)
        theta, ratios, chunk_log_likelihood = _explain(chunk, phi, fold_in, unigram, workers)
        log_likelihood += chunk_log_likelihood
        if count_zeros:
            n_zero_weights += chunk.n_documents * n_topics - int(np.count_nonzero(theta > 1e-16))
        if fold_in.prior.learns:
            counts = (theta * multiply(ratios, phi, workers))[:, :n_topics]
            statistics = statistics + fold_in.prior.statistics(chunk, counts)
        workers.map(partial(_add, ratios, theta, sums, rows.start == 0), word_blocks)
        wide_sums += sums[widespread]
        sums[widespread] = 0
        del theta, ratios  # before the next chunk's are made
    sums[widespread] = wide_sums
    return Expectation(sums, log_likelihood, n_zero_weights, statistics)


def _add(ratios: Corpus, theta: np.ndarray, sums: np.ndarray, is_first: bool, words: slice) -> None:
    if is_first:
        sums[words] = 0  # by the thread whose cache should hold them
    _kernels.products.add_transposed(*ratios.arrays, theta, sums, words.start, words.stop)


def _explain(
    chunk: Corpus, phi: np.ndarray, fold_in: FoldIn, unigram: np.ndarray, workers: Workers
) -> tuple[np.ndarray, Corpus, float]:
    """The mixtures, each entry's n_dw / p_dw, and the log-likelihood."""
    theta = padded_empty(chunk.n_documents, phi.shape[1])
    ratios = np.empty(chunk.n_entries, np.float32)

    def explain(rows: slice) -> float:
        block = chunk.rows(rows).converted()
        probabilities = ratios[chunk.indptr[rows.start] : chunk.indptr[rows.stop]]
        fold_in.infer(scaled(block, -1), phi, theta[rows], probabilities)
        return _kernels.em.weigh_entries(block.words, block.counts, unigram, probabilities)

    log_likelihood = sum(workers.map(explain, fold_in.blocks(chunk)))
    return theta, chunk.with_counts(ratios), log_likelihood
