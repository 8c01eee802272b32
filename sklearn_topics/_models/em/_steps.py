"""The E-step of a block of documents. It keeps no state."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus, even_slices
from ..._core._parallel import Workers
from ..._core.linalg._padded import padded_empty
from .._mixtures import MixtureRule

# A word in more documents is summed in float32 only within a chunk, and then in float64.
_DOCUMENTS_PER_SUM = 1 << 16
# The mixtures and ratios held at one time.
_FLOATS_PER_CHUNK = 1 << 21


class Expectation(NamedTuple):
    """What the E-step finds. Each field adds up over blocks of documents."""

    ratio_sums: np.ndarray  # a table of Σ_d θ_td n_dw / p_dw, which φ turns into n_wt
    log_likelihood: float
    n_zero_weights: int  # in θ, if they are counted


def expect(
    corpus: Corpus,
    phi: np.ndarray,
    rule: MixtureRule,
    unigram: np.ndarray,
    count_zeros: bool,
    workers: Workers,
) -> Expectation:
    """The E-step.

    Threads first share out the documents, to find their mixtures, and then the words, to sum
    over documents. So they need no tables of their own, and the order of summation is fixed.
    """
    n_topics = len(rule.living)
    runs = even_slices(corpus.document_frequencies, workers.n_threads)
    sums = padded_empty(*phi.shape)
    widespread = np.flatnonzero(corpus.document_frequencies > _DOCUMENTS_PER_SUM)
    wide_sums = np.zeros((len(widespread), phi.shape[1]))
    log_likelihood, n_zero_weights = 0.0, 0
    floats_per_document = max(phi.shape[1], _FLOATS_PER_CHUNK // _DOCUMENTS_PER_SUM)
    for rows in corpus.blocks(_FLOATS_PER_CHUNK, floats_per_document):
        chunk = corpus.rows(rows)
        theta, ratios, chunk_log_likelihood = _explain(chunk, phi, rule, unigram, workers)
        log_likelihood += chunk_log_likelihood
        if count_zeros:
            n_zero_weights += chunk.n_documents * n_topics - int(np.count_nonzero(theta > 1e-16))
        workers.map(partial(_add, chunk.with_counts(ratios), theta, sums, rows.start == 0), runs)
        wide_sums += sums[widespread]
        sums[widespread] = 0
        del theta, ratios  # before the next chunk's are made
    sums[widespread] = wide_sums
    return Expectation(sums, log_likelihood, n_zero_weights)


def _add(ratios: Corpus, theta: np.ndarray, sums: np.ndarray, is_first: bool, words: slice) -> None:
    if is_first:
        sums[words] = 0  # by the thread whose cache should hold them
    _kernels.products.add_transposed(*ratios.arrays, theta, sums, words.start, words.stop)


def _explain(
    chunk: Corpus, phi: np.ndarray, rule: MixtureRule, unigram: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray, float]:
    """The mixtures, each entry's n_dw / p_dw, and the log-likelihood."""
    theta = padded_empty(chunk.n_documents, phi.shape[1])
    ratios = np.empty(chunk.n_entries, np.float32)

    def explain(rows: slice) -> float:
        block = chunk.rows(rows).converted()
        probabilities = ratios[chunk.indptr[rows.start] : chunk.indptr[rows.stop]]
        rule.infer(block, phi, theta[rows], probabilities)
        return _kernels.em.weigh_entries(block.words, block.counts, unigram, probabilities)

    return theta, ratios, sum(workers.map(explain, rule.blocks(chunk, phi)))
