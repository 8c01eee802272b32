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
    if not corpus.n_entries:
        raise ValueError("X has no known words, so there is nothing to score.")
    n_topics, n_words = components.shape
    phi, plain = padded_empty(n_words, n_topics), Modalities.from_names(None, n_words)
    uniform = np.full(n_words, 1 / n_words, np.float32)
    rescale(components.T, phi, 1 - BACK_OFF, plain, workers, uniform, BACK_OFF)
    weight, n_tokens = corpus.total(_count_tokens, workers)
    prior = DocumentPrior(np.full(n_topics, PRIOR_TOKENS * weight / n_tokens / n_topics))
    step = partial(_complete, phi, FoldIn(prior, N_ITERATIONS))
    return float(corpus.total(step, workers)[0] / weight)


def _count_tokens(corpus: Corpus, workers: Workers) -> tuple[float, float]:
    return corpus.counts.sum(dtype=float), np.ceil(corpus.counts).sum(dtype=float)


def _complete(phi: np.ndarray, fold_in: FoldIn, corpus: Corpus, workers: Workers) -> tuple[float]:
    n_topics, n_words = fold_in.n_topics, corpus.n_words
    uniform = np.full(n_words, 1 / n_words, np.float32)

    def complete(rows: slice) -> float:
        parts = [Corpus(*part, n_words) for part in halves.split(*corpus.rows(rows).arrays)]
        theta = padded_empty(rows.stop - rows.start, n_topics)
        log_likelihood = 0.0
        for shown, hidden in (parts, parts[::-1]):
            fold_in.infer(shown, phi, theta)
            theta[np.diff(shown.indptr) == 0, :n_topics] = 1
            probabilities = np.empty_like(hidden.counts)
            _kernels.em.infer(*hidden.arrays, phi, n_topics, 0, theta, theta, probabilities)
            log_likelihood += _kernels.em.weigh_entries(
                hidden.words, hidden.counts, uniform, probabilities
            )
        return log_likelihood

    return (sum(workers.map(complete, fold_in.blocks(corpus))),)
