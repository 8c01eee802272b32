"""Held-out likelihood by document completion."""

from functools import partial

import numpy as np

from .. import _kernels
from .._core._corpus import Corpus
from .._core._dask import AnyCorpus
from .._core._modalities import Modalities
from .._core._parallel import Workers
from .._core._topic_words import rescale
from .._core.linalg._padded import padded_empty
from .._kernels import halves
from ._mixtures import FoldIn
from ._priors import DocumentPrior

# Each topic yields this share to the uniform distribution, so that no word is impossible.
BACK_OFF = 1e-3
# The mixture is smoothed by this many tokens, spread over the topics.
PRIOR_TOKENS = 2.0
N_ITERATIONS = 15  # of the fold-in; part of the score's definition, like the two above


def held_out_log_likelihood(corpus: AnyCorpus, components: np.ndarray, workers: Workers) -> float:
    """The mean per token, where each half of a document's tokens predicts the other.

    The rows of ``components`` (each modality's block of them) must sum to 1.
    """
    prior, weight = completion_prior(corpus, np.ones(len(components), bool), workers)
    return float(corpus.total(partial(complete, components, prior), workers)[0] / weight)


def completion_prior(
    corpus: AnyCorpus, living: np.ndarray, workers: Workers
) -> tuple[DocumentPrior, float]:
    """The prior under which documents are completed, and the total weight of their tokens."""
    if not corpus.n_entries:
        raise ValueError("X has no known words, so there is nothing to score.")
    weight, n_tokens = corpus.total(_count_tokens, workers)
    return DocumentPrior(living * (PRIOR_TOKENS * weight / n_tokens / living.sum())), weight


def _count_tokens(corpus: Corpus, workers: Workers) -> tuple[float, float]:
    return corpus.counts.sum(dtype=float), np.ceil(corpus.counts).sum(dtype=float)


def complete(
    components: np.ndarray, prior: DocumentPrior, corpus: Corpus, workers: Workers
) -> tuple[float]:
    """The log-likelihood of a block. Topics that the prior leaves out take no part."""
    n_topics, n_words = components.shape
    phi, plain = padded_empty(n_words, n_topics), Modalities.from_names(None, n_words)
    uniform = np.full(n_words, 1 / n_words, np.float32)
    rescale(components.T, phi, 1 - BACK_OFF, plain, workers, uniform, BACK_OFF)
    fold_in = FoldIn(prior, N_ITERATIONS, prior.alpha > 0)

    def complete_rows(rows: slice) -> float:
        block = corpus.rows(rows)
        parts = [Corpus(*part, n_words, block.row_data) for part in halves.split(*block.arrays)]
        theta = padded_empty(block.n_documents, n_topics)
        expected = prior.expected(block) / prior.alpha.max()
        log_likelihood = 0.0
        for shown, hidden in (parts, parts[::-1]):
            fold_in.infer(shown, phi, theta)
            empty = np.flatnonzero(np.diff(shown.indptr) == 0)
            theta[empty, :n_topics] = expected[empty] if expected.ndim == 2 else expected
            probabilities = np.empty_like(hidden.counts)
            _kernels.em.infer(*hidden.arrays, phi, n_topics, 0, theta, theta, probabilities)
            log_likelihood += _kernels.em.weigh_entries(
                hidden.words, hidden.counts, uniform, probabilities
            )
        return log_likelihood

    return (sum(workers.map(complete_rows, fold_in.blocks(corpus))),)
