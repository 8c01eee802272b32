"""Offline and online EM. A pass is ``expect``, then the φ regularizers, then normalization."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core._dask import AnyCorpus
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._seed_words import arrange_topics
from ..._core._topic_words import blend, clip, multiply, normalize, reciprocals, rescale
from ..._core._validation import is_auto
from ..._core._warnings import warn_unconverged
from ..._core.linalg._padded import as_padded, padded_empty
from .._mixtures import FoldIn
from .._priors import DocumentPrior
from .._start import resolve_init
from .._streams import Batch
from ._diagnostics import diagnose, warn_if_degraded
from ._expectation import expect
from ._regularization import Regularization
from ._settings import Settings, seeds_of, weigh_words
from ._stopping import Stopping

# A topic with less than this share of the tokens is dead, whatever smoothing keeps in its φ.
_DEAD_SHARE = 1e-12
# Online, each word is weighed as if it had also occurred this often, evenly over the topics. So a
# zero need not last, and a rare word is not pinned to the topics of its first documents.
_PRIOR_OCCURRENCES = 100

type Figures = dict[str, float]


class Solution(NamedTuple):
    components: np.ndarray  # topics by words; a dead topic shows the unigram
    totals: np.ndarray  # n_t, before regularization; 0 for a dead topic
    word_totals: np.ndarray
    history: list[Figures]  # of the latest call's passes
    n_iter: int  # of all calls


class Problem:
    """Documents to explain, which stand for ``n_documents`` with these ``word_totals``."""

    def __init__(
        self,
        corpus: AnyCorpus,
        settings: Settings,
        word_totals: np.ndarray,
        n_documents: float,
        workers: Workers,
    ) -> None:
        self.corpus, self.settings, self.workers = corpus, settings, workers
        self.word_totals, self.n_documents = word_totals, n_documents
        self.unigram = settings.modalities.unigram(word_totals).astype(np.float32)
        if settings.word_weights is not None:
            self.corpus = corpus.map(partial(weigh_words, settings.word_weights))
            word_totals = word_totals * settings.word_weights
        self.regularization = Regularization(settings, corpus, word_totals, n_documents, workers)


def solve(
    problem: Problem, start: Solution | Any, prior: DocumentPrior, rng: np.random.Generator
) -> tuple[Solution, DocumentPrior]:
    """Offline EM, from an earlier solution or from what ``init`` asks for."""
    settings, workers = problem.settings, problem.workers
    if isinstance(start, Solution):
        phi, totals, first_pass = _resumed_topics(problem, start), start.totals, start.n_iter
    else:
        phi, first_pass = _first_topics(problem, start, rng), 0
        mean_total = problem.regularization.word_totals.sum() / settings.n_topics
        totals = np.full(settings.n_topics, mean_total)
    regularizers = [item.regularizer for item in settings.regularizers]
    stopping = Stopping(problem.corpus, regularizers, settings.tol, workers)
    history = []
    passes = range(first_pass, first_pass + settings.max_iter)
    for n_pass in progress(passes, settings.verbose, "EM", "pass"):
        phi, sums, prior, figures = _regularized_counts(problem, phi, totals, prior, n_pass)
        totals = sums.sum(axis=0)[: settings.n_topics]
        if regularizers:
            sums = clip(phi, settings.modalities, workers)
        normalize(phi, sums, settings.modalities, workers)
        if settings.diagnostics:
            figures |= diagnose(phi, totals, settings.background, figures.pop("theta_sparsity"))
        history.append(figures)
        if stopping.is_done(n_pass, figures["perplexity"], phi[:, : settings.n_topics].T):
            break
    else:
        if settings.tol:
            warn_unconverged("EM", settings.max_iter)
    topics = _finished(problem, phi, clip(phi, settings.modalities, workers), totals)
    return Solution(*topics, problem.word_totals, history, first_pass + len(history)), prior


def update(
    problem: Problem, earlier: Solution, prior: DocumentPrior, batch: Batch
) -> tuple[Solution, DocumentPrior]:
    """One step of online EM: the batch's n_wt + r_wt join φ n_t.

    The batch is scaled to the corpus for the regularizers, so that τ means what it does offline.
    """
    settings, word_totals = problem.settings, problem.regularization.word_totals
    modalities, workers = settings.modalities, problem.workers
    phi = np.ascontiguousarray(earlier.components.T)
    floored = _floored(problem, phi, earlier.totals > 0)
    counts, sums, prior, figures = _regularized_counts(
        problem, floored, earlier.totals, prior, earlier.n_iter, batch.prior_weight
    )
    del floored  # before the new topics are allocated
    shares = modalities.totals(word_totals) / (word_totals.sum() or 1)
    added = batch.added * (problem.corpus.n_documents / problem.n_documents)
    # The totals leave out what regularizers add, so they cannot be read from the result.
    kept = (batch.kept * shares[modalities.of_column]).astype(phi.dtype) @ phi
    own = problem.corpus.word_totals
    totals = kept * batch.topic_totals + own @ added / (own.sum() or 1) * sums.sum(0)[: len(kept)]
    masses = np.outer(shares, batch.topic_totals)
    sums = blend(counts, phi, masses, (batch.kept, added), modalities, workers)
    topics = _finished(problem, counts, sums, totals)
    if settings.diagnostics:
        normalize(counts, sums, modalities, workers)
        figures |= diagnose(counts, totals, settings.background, figures.pop("theta_sparsity"))
    return Solution(*topics, problem.word_totals, [figures], earlier.n_iter + 1), prior


def _regularized_counts(
    problem: Problem,
    phi: np.ndarray,
    totals: np.ndarray,
    prior: DocumentPrior,
    n_pass: int,
    weight: float = 1,
) -> tuple[np.ndarray, np.ndarray, DocumentPrior, Figures]:
    """The padded n_wt + r_wt, the sums of n_wt, the next prior, and the pass's figures."""
    corpus, settings, regularization = problem.corpus, problem.settings, problem.regularization
    fold_in = FoldIn(regularization.add_to_prior(prior, n_pass, totals), settings.n_inner)
    step = partial(expect, phi, fold_in, problem.unigram, settings.diagnostics)
    counts, log_likelihood, n_zeros, statistics = corpus.total(step, problem.workers)
    scale = problem.n_documents / corpus.n_documents
    sums = multiply(counts, phi, scale, settings.modalities, problem.workers)
    regularization.add_to_counts(n_pass, phi, counts, sums)
    figures = {"perplexity": float(np.exp(-log_likelihood / (corpus.word_totals.sum() or 1)))}
    if settings.diagnostics:
        figures["theta_sparsity"] = n_zeros / (corpus.n_documents * settings.n_topics)
    return counts, sums, prior.updated(statistics, weight) if prior.learns else prior, figures


def _first_topics(problem: Problem, init: Any, rng: np.random.Generator) -> np.ndarray:
    settings, modalities, workers = problem.settings, problem.settings.modalities, problem.workers
    n_subjects = settings.n_topics - len(settings.background)
    if settings.background and is_auto(init):
        subjects = resolve_init(init, problem.corpus, n_subjects, rng, workers)[:, :n_subjects]
        noise = np.ones((len(subjects), len(settings.background)), np.float32)
        is_used = problem.word_totals > 0
        noise[is_used] = rng.uniform(0.5, 1.5, noise[is_used].shape)
        phi = as_padded(np.hstack([subjects, problem.unigram[:, None] * noise]))
    else:
        phi = resolve_init(init, problem.corpus, settings.n_topics, rng, workers)
    normalize(phi, clip(phi, modalities, workers), modalities, workers)
    if isinstance(init, str):
        regularizers = [item.regularizer for item in settings.regularizers]
        arrange_topics(phi, n_subjects, seeds_of(regularizers, modalities, n_subjects))
    return phi


def _resumed_topics(problem: Problem, earlier: Solution) -> np.ndarray:
    """Undo ``_finished``, and give some weight to words that the model has never seen."""
    phi = as_padded(earlier.components.T)
    unseen = np.flatnonzero(earlier.word_totals == 0)
    phi[unseen, : len(earlier.totals)] += problem.unigram[unseen, None]
    if earlier.word_totals.any():
        phi[:, np.flatnonzero(earlier.totals == 0)] = 0
    return phi


def _floored(problem: Problem, phi: np.ndarray, living: np.ndarray) -> np.ndarray:
    """The topics as a padded array, each with a little of every word."""
    corpus, modalities = problem.corpus, problem.settings.modalities
    prior = _PRIOR_OCCURRENCES * corpus.word_totals.sum() / (corpus.n_entries or 1)
    floor = problem.unigram * prior / (prior + problem.regularization.word_totals + 1e-300)
    factors = reciprocals(living + modalities.totals(floor)[:, None])
    floored = padded_empty(*phi.shape)
    rescale(phi, floored, living * factors, modalities, problem.workers, floor, factors)
    return floored


def _finished(
    problem: Problem, phi: np.ndarray, sums: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The topics divided by their ``sums``, with the unigram where there is nothing, and totals."""
    modalities, unigram, phi = problem.settings.modalities, problem.unigram, phi[:, : len(totals)]
    factors = reciprocals(sums[:, : len(totals)]) * (totals > _DEAD_SHARE * totals.sum())
    fillers = (factors == 0) / modalities.totals(unigram)[:, None]
    components: np.ndarray = np.empty(phi.shape, problem.settings.dtype)
    rescale(phi, components, factors, modalities, problem.workers, unigram, fillers)
    living = factors.any(axis=0)
    warn_if_degraded(phi, totals, int(np.count_nonzero(~living)), problem.regularization)
    return components.T, totals * living
