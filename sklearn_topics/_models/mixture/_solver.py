"""The fit: collapsed sweeps on a sample, which is the whole of most corpora, and then EM on all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..._core._copies import copy_groups, first_of_each
from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._seed_words import arrange_topics
from ..._core._validation import is_auto
from ..._core.linalg._padded import as_padded
from .._start import SAMPLED_DOCUMENTS_PER_TOPIC, resolve_init
from ._chain import Chain, count_words
from ._posterior import Classifier
from ._start import first_responsibilities, label_seeded
from ._topics import Priors, topic_shares, topics_from_counts

# Bounds on the sample, which one thread sweeps: about 200,000 titles, and 128 MB of their weights.
_SAMPLE_ENTRIES, _SAMPLE_WEIGHTS = 1 << 20, 1 << 25
# The limits of the sweeps on a sample that only starts the fit. They are the estimator's defaults.
_START_LIMITS: dict[str, Any] = {"max_iter": 100, "tol": 1e-3, "verbose": 0}
# Looking for duplicates costs as much as a few sweeps.
_SWEEPS_PER_MERGE = 5
# With fewer distinct documents for each topic, their copies are the evidence that there is.
_FEWEST_DISTINCT = 5


@dataclass(frozen=True)
class Settings:
    n_topics: int
    priors: Priors
    max_iter: int
    tol: float
    verbose: int


class Estimate(NamedTuple):
    counts: np.ndarray  # words by topics, in the units of X
    sizes: np.ndarray  # the documents in each topic
    log_likelihoods: list[float]  # per token, of each sweep or pass
    has_converged: bool


def solve(
    corpus: AnyCorpus, init: Any, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Estimate:
    """``init`` is the estimator's parameter, or a ``Classifier`` to continue from."""
    n_topics = settings.n_topics
    if not corpus.n_entries:
        return Estimate(np.zeros((corpus.n_words, n_topics)), np.zeros(n_topics), [], True)
    size = min(_SAMPLE_ENTRIES * corpus.n_filled // corpus.n_entries, _SAMPLE_WEIGHTS // n_topics)
    sample = corpus.sample(max(size, SAMPLED_DOCUMENTS_PER_TOPIC * n_topics), rng)
    if sample.n_filled == corpus.n_filled:
        return _sweep(sample, init, settings, rng, workers)
    start = _sweep(sample, init, replace(settings, **_START_LIMITS), rng, workers)
    return _pass_over(corpus, start, settings, workers)


def _sweep(
    sample: Corpus, init: Any, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Estimate:
    # In a random order, lest a sorted corpus favour its first subjects.
    sample = sample.take(rng.permutation(np.flatnonzero(np.diff(sample.indptr))))
    # Copies would vouch for one another and become topics, so one is swept for all.
    groups = copy_groups(sample)
    if groups.max() < _FEWEST_DISTINCT * settings.n_topics:
        groups = np.arange(len(groups))
    chain = _start_chain(sample.take(first_of_each(groups)), init, settings, rng, workers)
    history, has_converged = _converge(chain, settings)

    weights, columns = chain.responsibilities[groups], slice(len(chain.topics))
    counts, sizes = np.zeros((sample.n_words, settings.n_topics)), np.zeros(settings.n_topics)
    counts[:, chain.topics] = count_words(sample, weights)[:, columns]
    sizes[chain.topics] = np.einsum("dt->t", weights, dtype=float)[columns]
    return Estimate(counts, sizes, history, has_converged)


def _start_chain(
    sample: Corpus, init: Any, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Chain:
    seen = np.flatnonzero(sample.word_totals)
    corpus, priors = _in_tokens(sample, seen, settings.priors)
    n_topics = settings.n_topics
    check_memory(16 * corpus.n_documents * n_topics, f"Weighing {n_topics:,} topics")
    if is_auto(init):
        responsibilities = first_responsibilities(corpus, n_topics, priors, rng, workers)
    else:
        classifier = _classifier(init, sample, settings, rng, workers)
        responsibilities = as_padded(classifier.transform(sample, workers))
        labels = label_seeded(corpus, priors.seeds)
        responsibilities[labels >= 0] = 0
        responsibilities[labels >= 0, labels[labels >= 0]] = 1
    chain = Chain(corpus, responsibilities, n_topics, priors)
    if priors.seeds:
        chain.add_seed_counts()
    return chain


def _converge(chain: Chain, settings: Settings) -> tuple[list[float], bool]:
    history: list[float] = []
    for sweep in _steps(settings, "sweep"):
        history.append(chain.sweep())
        is_level = _has_converged(history, settings.tol)
        if is_level and chain.is_settled:
            chain.merge_duplicates()
            # Only now, since a small subject takes some sweeps to gather its documents.
            chain.drop_useless()
        elif (sweep + 1) % _SWEEPS_PER_MERGE == 0:
            chain.merge_duplicates()
        if is_level and chain.is_settled:
            break
    return history, is_level


def _in_tokens(sample: Corpus, seen: np.ndarray, priors: Priors) -> tuple[Corpus, Priors]:
    """The documents in units of tokens, and the seeds, with only the ``seen`` words numbered."""
    numbers = np.full(sample.n_words, -1, np.int32)
    numbers[seen] = np.arange(len(seen))
    corpus = Corpus(sample.indptr, numbers[sample.words], sample.counts, len(seen))
    seeds = [(topic, numbers[np.intersect1d(words, seen)]) for topic, words in priors.seeds]
    tokens = corpus.with_counts(corpus.counts / np.float64(priors.token_weight))
    return tokens, replace(priors, seeds=[seed for seed in seeds if len(seed[1])])


def _classifier(
    init: Any, sample: Corpus, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Classifier:
    if isinstance(init, Classifier):
        return init
    phi = resolve_init(init, sample, settings.n_topics, rng, workers)
    arrange_topics(phi, settings.n_topics, settings.priors.seeds)
    none = np.zeros(len(phi))
    return Classifier.of(phi, none, none, np.ones(settings.n_topics), settings.priors.token_weight)


def _pass_over(
    corpus: AnyCorpus, start: Estimate, settings: Settings, workers: Workers
) -> Estimate:
    """EM, which keeps nothing of a document. Among so many, its own words hardly matter."""
    counts, sizes, history = start.counts, start.sizes, []
    priors, total = settings.priors, corpus.word_totals.sum()
    for _ in _steps(settings, "pass"):
        phi, shrinkage = topics_from_counts(counts, priors)
        unigram, shares = np.einsum("wt->w", counts) / counts.sum(), topic_shares(sizes, priors)
        classifier = Classifier.of(as_padded(phi), shrinkage, unigram, shares, priors.token_weight)
        counts, sizes, log_likelihood = corpus.total(classifier.expect, workers)
        history.append(log_likelihood * priors.token_weight / total)
        if _has_converged(history, settings.tol):
            return Estimate(counts, sizes, history, True)
    return Estimate(counts, sizes, history, False)


def _steps(settings: Settings, unit: str) -> Iterable[int]:
    return progress(range(settings.max_iter), settings.verbose, "DMM", unit)


def _has_converged(history: list[float], tol: float) -> bool:
    return len(history) > 1 and abs(history[-1] - history[-2]) < tol
