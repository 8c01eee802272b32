"""The loops of offline and online EM."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .. import _kernels
from .._corpus._dask import AnyCorpus
from .._linalg._tables import as_table
from .._utils._parallel import Workers
from .._utils._progress import progress
from ._regularization import Regularization
from ._steps import clip, count, expect, normalize
from ._stopping import Stopping

# The online statistics remember about the last 1 / _FORGETTING of the stream.
_FORGETTING = 4
# Online, each word is weighed as if it had also occurred this often, evenly over the topics.
_PRIOR_OCCURRENCES = 100


class Topics(NamedTuple):
    phi: np.ndarray  # a table of words by topics; a dead topic is all zeros
    totals: np.ndarray  # n_t, before regularization


Figures = dict[str, float]


@dataclass(frozen=True, eq=False)
class Problem:
    """Documents to explain, which may stand for ``scale`` times as many."""

    corpus: AnyCorpus
    scale: float
    regularization: Regularization
    n_inner_iterations: int
    diagnose: Callable[[Topics, float], Figures]  # also given the share of θ that is zero
    workers: Workers


def solve(
    problem: Problem, topics: Topics, first_pass: int, max_iter: int, tol: float, verbose: int
) -> tuple[Topics, list[Figures]]:
    """Offline EM: the topics, and the figures of each pass."""
    modalities = problem.regularization.modalities
    regularizers = [named.regularizer for named in problem.regularization.regularizers]
    stopping = Stopping(problem.corpus, regularizers, tol, problem.workers)
    history: list[Figures] = []
    for n_pass in progress(range(first_pass, first_pass + max_iter), verbose, "EM", "pass"):
        counts, sums, figures = _regularized_counts(problem, topics, n_pass)
        normalize(counts, clip(counts, modalities) if regularizers else sums, modalities)
        topics = Topics(counts, sums.sum(axis=0)[: len(topics.totals)])
        history.append(figures(topics))
        if stopping.is_done(n_pass, history[-1]["perplexity"], counts[:, : len(topics.totals)].T):
            break
    return topics, history


def batch_weight(n_batch: int, n_seen: int) -> float:
    """ρ for the last ``n_batch`` of ``n_seen`` documents. How a stream is cut does not matter."""
    return 1 - (1 - n_batch / n_seen) ** _FORGETTING


def update(problem: Problem, topics: Topics, weight: float, n_pass: int) -> tuple[Topics, Figures]:
    """One step of online EM: φ n_t moves toward the batch's n_wt + r_wt by ``weight``.

    The batch is scaled to the corpus, so τ means what it does offline.
    """
    modalities, word_totals = problem.regularization.modalities, problem.regularization.word_totals
    n_topics = len(topics.totals)
    # So a zero need not be for ever, and the many updates do not pin a rare word to the topics
    # of its first documents.
    prior = _PRIOR_OCCURRENCES * problem.corpus.word_totals.sum() / (problem.corpus.n_entries or 1)
    floor = (problem.regularization.unigram * prior / (prior + word_totals + 1e-300)).astype(
        np.float32
    )
    floored = as_table(topics.phi)
    _kernels.m_step.add_scaled(floored[:, :n_topics], floor[:, None], np.ones(n_topics, np.float32))
    normalize(floored, clip(floored, modalities), modalities)
    counts, sums, figures = _regularized_counts(problem, Topics(floored, topics.totals), n_pass)

    shares = modalities.totals(word_totals) / (word_totals.sum() or 1)
    kept = (1 - weight) * topics.totals
    for columns, share in zip(modalities.columns, shares, strict=True):
        block, factors = counts[columns, :n_topics], (kept * share / weight).astype(np.float32)
        _kernels.m_step.add_scaled(block, topics.phi[columns, :n_topics], factors)
        counts[columns, :n_topics] = block
    normalize(counts, clip(counts, modalities), modalities)
    topics = Topics(counts, kept + weight * sums.sum(axis=0)[:n_topics])
    return topics, figures(topics)


def _regularized_counts(
    problem: Problem, topics: Topics, n_pass: int
) -> tuple[np.ndarray, np.ndarray, Callable[[Topics], Figures]]:
    """The table of n_wt + r_wt, the sums of n_wt, and the pass's figures given its result."""
    corpus, regularization = problem.corpus, problem.regularization
    rule = regularization.mixture_rule(n_pass, topics.totals, problem.n_inner_iterations)
    step = partial(expect, phi=topics.phi, rule=rule, unigram=regularization.unigram)
    counts, log_likelihood, n_zero_weights = corpus.total(step, problem.workers)
    if problem.scale != 1:
        counts *= problem.scale
    sums = count(counts, topics.phi, regularization.modalities)
    regularization.add_to_counts(n_pass, topics.phi, counts, sums)
    perplexity = float(np.exp(-log_likelihood / (corpus.word_totals.sum() or 1)))
    zero_share = n_zero_weights / (corpus.n_documents * len(topics.totals))
    return counts, sums, lambda new: {"perplexity": perplexity, **problem.diagnose(new, zero_share)}
