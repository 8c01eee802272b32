"""The loops of offline and online EM."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._core._dask import AnyCorpus
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._topic_words import blend, clip, multiply, normalize, reciprocals, rescale
from ..._core.linalg._padded import padded_empty
from ._regularization import Regularization
from ._steps import expect
from ._stopping import Stopping

# The online statistics remember about the last 1 / _FORGETTING of the stream.
_FORGETTING = 4
# Online, each word is weighed as if it had also occurred this often, evenly over the topics.
_PRIOR_OCCURRENCES = 100


class Topics(NamedTuple):
    phi: np.ndarray  # a table of words by topics; a dead topic is all zeros
    totals: np.ndarray  # n_t, before regularization


type Figures = dict[str, float]


@dataclass(frozen=True, eq=False)
class Problem:
    """Documents to explain, which stand for ``regularization.n_documents``."""

    corpus: AnyCorpus
    regularization: Regularization
    n_inner_iterations: int
    diagnose: Callable[[Topics, float], Figures] | None  # also given the share of zeros in θ
    workers: Workers


def solve(
    problem: Problem, topics: Topics, first_pass: int, max_iter: int, tol: float, verbose: int
) -> tuple[Topics, list[Figures]]:
    """Offline EM: the topics, and the figures of each pass."""
    modalities, workers = problem.regularization.modalities, problem.workers
    regularizers = [named.regularizer for named in problem.regularization.regularizers]
    stopping = Stopping(problem.corpus, regularizers, tol, workers)
    history: list[Figures] = []
    for n_pass in progress(range(first_pass, first_pass + max_iter), verbose, "EM", "pass"):
        counts, sums, figures = _regularized_counts(problem, topics, n_pass)
        topics = Topics(counts, sums.sum(axis=0)[: len(topics.totals)])
        if regularizers:
            sums = clip(counts, modalities, workers)
        normalize(counts, sums, modalities, workers)
        history.append(figures(topics))
        if stopping.is_done(n_pass, history[-1]["perplexity"], counts[:, : len(topics.totals)].T):
            break
    return topics, history


def batch_weight(n_batch: int, n_seen: int) -> float:
    """ρ for the last ``n_batch`` of ``n_seen`` documents. How a stream is cut does not matter."""
    return 1 - (1 - n_batch / n_seen) ** _FORGETTING


def update(
    problem: Problem,
    components: np.ndarray,
    living: np.ndarray,
    totals: np.ndarray,
    weight: float,
    n_pass: int,
) -> tuple[Topics, np.ndarray, Figures]:
    """One step of online EM: φ n_t moves toward the batch's n_wt + r_wt by ``weight``.

    The batch is scaled to the corpus, so τ means what it does offline. Passes over the table are
    much of a batch's cost, so the fitted ``components`` are read as they are, and the new topics
    are left for the caller to divide by the sums that come with them.
    """
    modalities, word_totals = problem.regularization.modalities, problem.regularization.word_totals
    phi, workers = np.ascontiguousarray(components.T), problem.workers
    floored = Topics(_floored(problem, phi, living), totals)
    counts, sums, figures = _regularized_counts(problem, floored, n_pass)

    shares = modalities.totals(word_totals) / (word_totals.sum() or 1)
    kept = (1 - weight) * totals
    topics = Topics(counts, kept + weight * sums.sum(axis=0)[: len(totals)])
    sums = blend(counts, phi, np.outer(shares, living * kept / weight), modalities, workers)
    if problem.diagnose is None:
        return topics, sums, figures(topics)
    normalized = counts.copy()
    normalize(normalized, sums, modalities, workers)
    return topics, sums, figures(Topics(normalized, topics.totals))


def _floored(problem: Problem, phi: np.ndarray, living: np.ndarray) -> np.ndarray:
    """A table of the topics, each with a little of every word.

    So a zero need not be for ever, and the many updates do not pin a rare word to the topics of
    its first documents.
    """
    corpus, regularization = problem.corpus, problem.regularization
    prior = _PRIOR_OCCURRENCES * corpus.word_totals.sum() / (corpus.n_entries or 1)
    floor = regularization.unigram * prior / (prior + regularization.word_totals + 1e-300)
    modalities, table = regularization.modalities, padded_empty(*phi.shape)
    factors = reciprocals(living + modalities.totals(floor)[:, None])
    rescale(phi, table, living * factors, modalities, problem.workers, floor, factors)
    return table


def _regularized_counts(
    problem: Problem, topics: Topics, n_pass: int
) -> tuple[np.ndarray, np.ndarray, Callable[[Topics], Figures]]:
    """The table of n_wt + r_wt, the sums of n_wt, and the pass's figures given its result."""
    corpus, regularization = problem.corpus, problem.regularization
    rule = regularization.mixture_rule(n_pass, topics.totals, problem.n_inner_iterations)
    diagnose, unigram = problem.diagnose, regularization.unigram
    step = partial(expect, phi=topics.phi, rule=rule, unigram=unigram, count_zeros=bool(diagnose))
    counts, log_likelihood, n_zero_weights = corpus.total(step, problem.workers)
    scale = regularization.n_documents / corpus.n_documents
    sums = multiply(counts, topics.phi, scale, regularization.modalities, problem.workers)
    regularization.add_to_counts(n_pass, topics.phi, counts, sums)
    perplexity = float(np.exp(-log_likelihood / (corpus.word_totals.sum() or 1)))
    zero_share = n_zero_weights / (corpus.n_documents * len(topics.totals))

    def figures(new: Topics) -> Figures:
        return {"perplexity": perplexity, **(diagnose(new, zero_share) if diagnose else {})}

    return counts, sums, figures
