"""The fit: collapsed sweeps on a sample, which is the whole of most corpora, and then EM on all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._seed_words import Seeds, arrange_topics
from ..._core._validation import is_auto
from ..._core.linalg._padded import as_padded
from .._start import SAMPLED_DOCUMENTS_PER_TOPIC, resolve_init
from ..gibbs._seeding import add_seed_counts, seed_mass
from ._chain import Chain, Priors
from ._posterior import Classifier
from ._smoothing import Smoothing
from ._start import first_responsibilities, label_seeded

# Bounds on the sample, which one thread sweeps: about 200,000 titles, and 128 MB of their weights.
_SAMPLE_ENTRIES, _SAMPLE_WEIGHTS = 1 << 20, 1 << 25
# The limits of the sweeps on a sample that only starts the fit. They are the estimator's defaults.
_START_LIMITS: dict[str, Any] = {"max_iter": 100, "tol": 1e-3, "verbose": 0}
# Looking for duplicates costs as much as a few sweeps.
_SWEEPS_PER_MERGE = 5


@dataclass(frozen=True)
class Settings:
    n_topics: int
    seeds: Seeds
    token_weight: float  # in the units of X
    word_prior: float  # in tokens
    document_prior: float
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


def smooth(counts: np.ndarray, settings: Settings) -> tuple[np.ndarray, Smoothing]:
    """The topics that these counts and the seed words give, as words by topics."""
    tokens = counts / settings.token_weight
    is_dead = ~tokens.any(axis=0)
    word_totals = np.einsum("wt->w", tokens) if not is_dead.all() else np.ones(len(tokens))
    add_seed_counts(tokens, settings.seeds, word_totals.sum())
    totals = np.maximum(np.einsum("wt->w", tokens), word_totals)
    smoothing = Smoothing.learn(tokens.max(axis=1), totals, settings.word_prior)
    phi = smoothing.topics(tokens)
    phi[:, is_dead] = word_totals[:, None] / word_totals.sum()
    return phi, smoothing


def unsmooth(
    phi: np.ndarray, topic_totals: np.ndarray, smoothing: Smoothing, settings: Settings
) -> np.ndarray:
    """The counts from which ``smooth`` made these topics."""
    totals = topic_totals / settings.token_weight
    n_tokens, seeded = totals.sum(), [topic for topic, _ in settings.seeds]
    totals[seeded] += seed_mass(n_tokens, settings.n_topics) * (totals[seeded] > 0)
    tokens = smoothing.counts(phi, totals)
    add_seed_counts(tokens, settings.seeds, -n_tokens)
    return tokens * settings.token_weight


def topic_shares(sizes: np.ndarray, document_prior: float) -> np.ndarray:
    """The probability of each topic for a new document. It is 0 for a dead one, unless all are."""
    shares = (sizes + document_prior) * (sizes > 0) + (not sizes.any())
    return shares / shares.sum()


def _sweep(
    sample: Corpus, init: Any, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Estimate:
    # In a random order, lest a sorted corpus favour its first subjects.
    sample = sample.take(rng.permutation(np.flatnonzero(np.diff(sample.indptr))))
    seen = np.flatnonzero(sample.word_totals)
    corpus, seeds = _in_tokens(sample, seen, settings)
    n_topics, priors = settings.n_topics, Priors(settings.word_prior, settings.document_prior)
    check_memory(16 * corpus.n_documents * n_topics, f"Weighing {n_topics:,} topics")
    if is_auto(init):
        responsibilities = first_responsibilities(corpus, n_topics, seeds, priors, rng, workers)
    else:
        classifier = _classifier(init, sample, settings, rng, workers)
        responsibilities = as_padded(classifier.transform(sample, workers))
        labels = label_seeded(corpus, seeds)
        responsibilities[labels >= 0] = 0
        responsibilities[labels >= 0, labels[labels >= 0]] = 1
    chain = Chain(corpus, responsibilities, n_topics, priors, np.array([t for t, _ in seeds], int))
    if seeds:
        chain.add_seed_counts(seeds)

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
    counts = np.zeros((sample.n_words, n_topics))
    counts[seen], sizes = chain.totals()
    counts *= settings.token_weight
    return Estimate(counts, sizes, history, is_level)


def _in_tokens(sample: Corpus, seen: np.ndarray, settings: Settings) -> tuple[Corpus, Seeds]:
    """The documents in units of tokens, and the seeds, with only the ``seen`` words numbered."""
    numbers = np.full(sample.n_words, -1, np.int32)
    numbers[seen] = np.arange(len(seen))
    corpus = Corpus(sample.indptr, numbers[sample.words], sample.counts, len(seen))
    seeds = [(topic, numbers[np.intersect1d(words, seen)]) for topic, words in settings.seeds]
    tokens = corpus.with_counts(corpus.counts / np.float64(settings.token_weight))
    return tokens, [(topic, words) for topic, words in seeds if len(words)]


def _classifier(
    init: Any, sample: Corpus, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Classifier:
    if isinstance(init, Classifier):
        return init
    phi = resolve_init(init, sample, settings.n_topics, rng, workers)
    arrange_topics(phi, settings.n_topics, settings.seeds)
    return Classifier.of(phi, np.ones(settings.n_topics), settings.token_weight)


def _pass_over(
    corpus: AnyCorpus, start: Estimate, settings: Settings, workers: Workers
) -> Estimate:
    """EM, which keeps nothing of a document. Among so many, its own words hardly matter."""
    counts, sizes, history = start.counts, start.sizes, []
    n_tokens = corpus.word_totals.sum() / settings.token_weight
    for _ in _steps(settings, "pass"):
        prior = topic_shares(sizes, settings.document_prior)
        classifier = Classifier.of(
            as_padded(smooth(counts, settings)[0]), prior, settings.token_weight
        )
        counts, sizes, log_likelihood = corpus.total(classifier.expect, workers)
        history.append(log_likelihood / n_tokens)
        if _has_converged(history, settings.tol):
            return Estimate(counts, sizes, history, True)
    return Estimate(counts, sizes, history, False)


def _steps(settings: Settings, unit: str) -> Iterable[int]:
    return progress(range(settings.max_iter), settings.verbose, "DMM", unit)


def _has_converged(history: list[float], tol: float) -> bool:
    return len(history) > 1 and abs(history[-1] - history[-2]) < tol
