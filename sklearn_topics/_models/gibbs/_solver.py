"""Fit by Gibbs sampling: start a chain, run it until it settles, and average it.

Counts are arrays of words by topics. Of a corpus that comes in blocks, from a stream or on a
cluster, no token's topic is kept: each block gets a short chain beside the counts of the others.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core._corpus import Corpus, keep_words, used_words
from ..._core._dask import AnyCorpus
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._seed_words import Seeds
from ..._core._warnings import warn_unconverged
from .._start import SAMPLED_DOCUMENTS_PER_TOPIC, resolve_init
from .._streams import Batch
from ._chain import Chain
from ._counts import FrozenCounts, row_sums
from ._full import FullChain
from ._grid import token_unit
from ._importance import ImportanceChain, choose_algorithm
from ._priors import Priors, learn_word_prior
from ._seeding import steer_start

_SWEEPS_PER_UPDATE = 10  # of the priors, as in tomotopy; an update costs about one sweep
_WINDOW = 20  # sweeps whose log-likelihoods are averaged, so that noise cannot end the burn-in
_AVERAGED_SHARE = 0.4  # of the sweeps; more smooths the topics, but leaves less time to find them
# On a cluster each pass sends the counts to every worker, so the passes are few and long.
_PASSES, _AVERAGED_PASSES, _PASS_SWEEPS = 6, 3, 20
_BATCH_SWEEPS = 4  # a stream gains more from another pass than from a longer chain for each batch
# Earlier batches' counts are never redrawn. At full strength they would lock in early mistakes.
_TRUST = 0.15
# For the same reason, a word is drawn as if this share of its tokens, up to one for each topic,
# had also been spread evenly over the topics.
_FLOOR_SHARE = 0.15
# Both, for a batch that has too few documents to find any structure of its own.
_TINY_TRUST, _TINY_FLOOR_SHARE = 1, 0.5
# For each topic. Priors learned from less are so far off that a stream does not recover.
FEWEST_DOCUMENTS_FOR_PRIORS = 10
# A stream's growth between updates of β, which changes slowly and is learned from all the counts.
_GROWTH_PER_UPDATE = 1.3


@dataclass(frozen=True)
class Settings:
    algorithm: str
    seeds: Seeds
    max_iter: int
    tol: float = 0
    verbose: int = 0
    learn_priors: bool = True


class Estimate(NamedTuple):
    counts: np.ndarray  # mean tokens of each word in each topic, without any prior
    priors: Priors
    log_likelihoods: np.ndarray  # per token, in each sweep
    averaged: np.ndarray  # whether each sweep is part of the mean


def solve(
    corpus: AnyCorpus,
    init: Any,
    priors: Priors,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Estimate, str]:
    """The estimate, and the algorithm that found it.

    ``init`` is the estimator's parameter, or the ``FrozenCounts`` of a fit to resume.
    """
    if not (is_used := used_words(corpus.word_totals)).all():
        return _solve_without_empty_columns(corpus, is_used, init, priors, settings, rng, workers)
    n_topics, seeds = priors.n_topics, settings.seeds
    at_least = SAMPLED_DOCUMENTS_PER_TOPIC * n_topics
    sample = corpus if isinstance(corpus, Corpus) else corpus.sample(at_least, rng)
    if not isinstance(init, FrozenCounts):
        init = _starting_counts(init, sample, n_topics, seeds, rng, workers)
    if not corpus.n_entries:
        return Estimate(np.zeros((corpus.n_words, n_topics)), priors, *np.zeros((2, 0))), "full"
    algorithm = choose_algorithm(settings.algorithm, sample, priors, seeds)
    if algorithm == "importance":
        chain: Chain = ImportanceChain(sample, init, priors, rng, workers)
    else:
        chain = FullChain(sample, init, priors, seeds, rng, workers)
    del init
    estimate = _run_chain(chain, settings)
    del chain
    if sample.n_entries < corpus.n_entries:
        estimate = _refine_on_blocks(corpus, estimate, settings, rng, workers)
    return estimate, algorithm


def _solve_without_empty_columns(
    corpus: AnyCorpus,
    is_used: np.ndarray,
    init: Any,
    priors: Priors,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Estimate, str]:
    """Their pseudo-counts would swell every topic's mass, and drive the learned β down."""
    if isinstance(init, FrozenCounts):
        init = FrozenCounts.whole(init.counts[is_used])
    elif not isinstance(init, str):
        phi = resolve_init(init, corpus, priors.n_topics, rng, workers)
        init = FrozenCounts.even(phi[is_used], priors.n_topics, corpus.word_totals.sum())
    numbers = np.cumsum(is_used) - 1
    seeds = [
        (t, numbers[words[is_used[words]]]) for t, words in settings.seeds if is_used[words].any()
    ]
    corpus = corpus.map(partial(keep_words, is_kept=is_used))
    word, priors = priors.word, priors._replace(word=priors.word[is_used])
    estimate, algorithm = solve(corpus, init, priors, replace(settings, seeds=seeds), rng, workers)
    counts = np.zeros((len(is_used), priors.n_topics))
    counts[is_used] = estimate.counts
    if priors.learn_word:
        word = np.full_like(word, estimate.priors.word[0])
    return estimate._replace(counts=counts, priors=estimate.priors._replace(word=word)), algorithm


def _starting_counts(
    init: Any,
    corpus: Corpus,
    n_topics: int,
    seeds: Seeds,
    rng: np.random.Generator,
    workers: Workers,
) -> FrozenCounts | None:
    """The counts that ``init`` asks for, in topics of equal size. None is a random start."""
    if isinstance(init, str) and init == "random" and not seeds:
        return None
    phi = resolve_init(init, corpus, n_topics, rng, workers)
    if isinstance(init, str):
        steer_start(phi, n_topics, corpus, seeds)
    return FrozenCounts.even(phi, n_topics, corpus.word_totals.sum())


def _run_chain(chain: Chain, settings: Settings) -> Estimate:
    """Sweep until the likelihood stops rising or time is short, then average the last sweeps."""
    log_likelihoods: list[float] = []
    n_sweeps = settings.max_iter
    burn_in, is_settled = _longest_burn_in(n_sweeps), False
    for sweep in progress(range(1, n_sweeps + 1), settings.verbose, "Sampling", "sweep"):
        if sweep > n_sweeps:
            break
        log_likelihoods.append(chain.sweep())
        if settings.learn_priors and sweep % _SWEEPS_PER_UPDATE == _SWEEPS_PER_UPDATE // 2:
            chain.learn_priors()
        is_settled = is_settled or _has_settled(log_likelihoods, settings.tol)
        if sweep > burn_in:
            chain.keep_sample()
        elif is_settled:
            burn_in, n_sweeps = sweep, min(int(sweep / (1 - _AVERAGED_SHARE)), n_sweeps)
    if settings.tol and not is_settled:
        warn_unconverged("GibbsLDA", settings.max_iter)
    averaged = np.arange(n_sweeps) >= burn_in
    return Estimate(chain.finish(), chain.priors, np.array(log_likelihoods), averaged)


def _has_settled(log_likelihoods: list[float], tol: float) -> bool:
    if not tol or len(log_likelihoods) < 2 * _WINDOW:
        return False
    gain = sum(log_likelihoods[-_WINDOW:]) - sum(log_likelihoods[-2 * _WINDOW : -_WINDOW])
    return gain / _WINDOW**2 < tol


def _longest_burn_in(n_sweeps: int) -> int:
    return int(n_sweeps * (1 - _AVERAGED_SHARE))


class Step(NamedTuple):
    """What every block is given."""

    counts: np.ndarray  # of other documents, in float32
    priors: Priors
    settings: Settings
    seed: int
    is_counted: bool  # whether the counts include the block's own, from an earlier pass


def update(
    batch: Batch,
    counts: np.ndarray,
    priors: Priors,
    seeds: Seeds,
    n_earlier: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Estimate:
    """A batch's own counts, given the ``counts`` of the earlier documents."""
    corpus, n_topics = batch.corpus, priors.n_topics
    n_seen = n_earlier + corpus.n_documents
    weight = batch.prior_weight * n_seen / (n_seen + FEWEST_DOCUMENTS_FOR_PRIORS * n_topics)
    settings, seed = Settings("full", seeds, _BATCH_SWEEPS), int(rng.integers(2**62)) + n_earlier
    is_used = batch.word_totals > 0
    step = Step(counts, priors._replace(word=_TRUST * priors.word * is_used), settings, seed, False)
    estimate, word = _sample_blocks(corpus, step, workers, weight), priors.word
    stages, unit = np.log([n_earlier, n_seen]) // np.log(_GROWTH_PER_UPDATE), token_unit(corpus)
    # A batch on a wholly different scale does not tell what the earlier tokens weigh.
    if priors.learn_word and stages[0] < stages[1] and unit > 1e-3 * word[0]:
        word = np.full_like(word, _word_prior_of(counts, word[is_used], unit, rng)[0])
    return estimate._replace(priors=estimate.priors._replace(word=word))


def _word_prior_of(
    counts: np.ndarray, prior: np.ndarray, unit: float, rng: np.random.Generator
) -> np.ndarray:
    """β from averaged counts. Rounded at random, they are like those of one sample."""
    tokens = counts[counts > 1e-3 * unit] / np.float64(unit)
    histogram = np.unique(np.floor(tokens + rng.random(len(tokens))), return_counts=True)
    totals = np.einsum("wt->t", counts, dtype=float) / unit
    return unit * learn_word_prior(prior / unit, *histogram, totals)


def _refine_on_blocks(
    corpus: AnyCorpus,
    start: Estimate,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
) -> Estimate:
    """Carry an estimate from a sample of the documents over to all of them."""
    counts, priors, *history = start
    # A block meets traces of itself in the counts, so priors learned from it would drift.
    short = Settings("full", settings.seeds, _PASS_SWEEPS, learn_priors=False)
    mean = np.zeros(counts.shape)
    for number in progress(range(_PASSES), settings.verbose, "Sampling blocks", "pass"):
        step = Step(counts.astype(np.float32), priors, short, int(rng.integers(2**62)), number > 0)
        counts, _, *latest = _sample_blocks(corpus, step, workers)
        history = list(map(np.append, history, latest, strict=True))
        if number >= _PASSES - _AVERAGED_PASSES:
            mean += counts / _AVERAGED_PASSES
    return Estimate(mean, priors, *history)


def _sample_blocks(corpus: AnyCorpus, step: Step, workers: Workers, weight: float = 0) -> Estimate:
    """The corpus's own counts, given those of other documents.

    The document prior moves by ``weight`` towards the one that suits it.
    """
    dtype = np.float64 if isinstance(corpus, Corpus) else np.float32  # half as much to send
    own, sums, statistics = corpus.total(partial(_sample_block, step=step, dtype=dtype), workers)
    log_likelihoods, priors = sums / corpus.word_totals.sum(), step.priors
    if weight and priors.document.learns:
        priors = priors._replace(document=priors.document.updated(statistics, weight))
    averaged = np.arange(len(log_likelihoods)) >= _longest_burn_in(len(log_likelihoods))
    return Estimate(own.astype(float, copy=False), priors, log_likelihoods, averaged)


def _sample_block(block: Corpus, step: Step, dtype: type, workers: Workers) -> tuple[Any, ...]:
    """The counts, the log-likelihoods times the tokens, and the document prior's statistics."""
    if not block.n_entries:
        return np.zeros(step.counts.shape, dtype), 0, 0
    rng = np.random.default_rng([step.seed, block.n_entries])
    others, seeds = _other_counts(block, step), step.settings.seeds
    chain = FullChain(block, others, step.priors, seeds, rng, workers, keep_start=True)
    counts, _, log_likelihoods, _ = _run_chain(chain, step.settings)
    learns = step.settings.learn_priors and step.priors.document.learns
    statistics = chain.document_statistics() if learns else 0
    return counts.astype(dtype, copy=False), block.word_totals.sum() * log_likelihoods, statistics


def _other_counts(block: Corpus, step: Step) -> FrozenCounts:
    totals, own, n_topics = row_sums(step.counts), block.word_totals, step.counts.shape[1]
    if step.is_counted:
        shares, floors = np.maximum(totals - own, 0) / np.maximum(totals, 1e-300), 0 * own
        # A block that is most of the corpus would otherwise start afresh in every pass.
        shares = np.maximum(shares, _TRUST * min(own.sum() / totals.sum(), 1) ** 2)
    else:
        sizes = 0, FEWEST_DOCUMENTS_FOR_PRIORS * n_topics
        trust = np.interp(block.n_documents, sizes, (_TINY_TRUST, _TRUST))
        floor = np.interp(block.n_documents, sizes, (_TINY_FLOOR_SHARE, _FLOOR_SHARE))
        shares, seen = np.full(len(own), trust), totals + own
        floors = floor * seen / (1 + seen / (n_topics * token_unit(block)))
    return FrozenCounts(step.counts, n_topics, shares, floors / n_topics, shares * totals + floors)
