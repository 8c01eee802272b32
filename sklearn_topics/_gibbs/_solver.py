"""Run a chain until it settles, then average it. Counts here are words by topics."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._corpus import Corpus
from .._em._steps import refine_topics
from .._parallel import Workers
from .._progress import progress
from .._start import resolve_init
from .._validation import is_auto
from ._chain import Chain
from ._priors import Priors
from ._seeding import Seeds, steer_start

_EM_PASSES = 3
_SWEEPS_PER_PRIOR_UPDATE = 10
# Progress is the difference between the mean log-likelihoods of two such runs of sweeps.
_WINDOW = 20
_AVERAGED_SHARE = 0.4
_BLOCK_SWEEPS = 20
_T = 1
# Earlier counts are never redrawn. At full strength they would lock in the first batch's mistakes.
_TRUST = 0.3


class Estimate(NamedTuple):
    counts: np.ndarray  # mean tokens of each word in each topic, without any prior
    priors: Priors
    history: dict[str, list[Any]]


def starting_counts(
    init: Any,
    corpus: Corpus,
    n_topics: int,
    seeds: Seeds,
    rng: np.random.Generator,
    workers: Workers,
) -> np.ndarray | None:
    """The counts that the ``init`` parameter asks for, with topics of equal size; None if any."""
    if isinstance(init, str) and init == "random" and not seeds:
        return None
    table = resolve_init(init, corpus, n_topics, rng, workers)
    if isinstance(init, str):
        steer_start(table, n_topics, corpus, seeds)
    if is_auto(init) and _EM_PASSES:
        table = refine_topics(corpus, table, n_topics, _EM_PASSES, workers)[0]
    table *= corpus.word_totals.sum() / n_topics
    return table[:, :n_topics]


def run_chain(chain: Chain, max_iter: int, tol: float, verbose: int = 0) -> Estimate:
    """Sweep until the likelihood stops rising or time is short, then average the last sweeps."""
    log_likelihoods: list[float] = []
    burn_in, n_sweeps = int(max_iter * (1 - _AVERAGED_SHARE)), max_iter
    for sweep in progress(range(1, max_iter + 1), verbose, "Sampling", "sweep"):
        if sweep > n_sweeps:
            break
        log_likelihoods.append(chain.sweep())
        if sweep % _SWEEPS_PER_PRIOR_UPDATE == _SWEEPS_PER_PRIOR_UPDATE // 2:
            chain.learn_priors()
        if sweep > burn_in:
            chain.keep_sample()
        elif tol and _has_settled(log_likelihoods, tol):
            burn_in, n_sweeps = sweep, min(int(sweep / (1 - _AVERAGED_SHARE)), max_iter)
    history = {
        "perplexity": np.exp(np.negative(log_likelihoods)).tolist(),
        "averaged": [sweep >= burn_in for sweep in range(n_sweeps)],
    }
    return Estimate(chain.finish(), chain.priors, history)


def _has_settled(log_likelihoods: list[float], tol: float) -> bool:
    if len(log_likelihoods) < 2 * _WINDOW:
        return False
    gain = sum(log_likelihoods[-_WINDOW:]) - sum(log_likelihoods[-2 * _WINDOW : -_WINDOW])
    return gain / _WINDOW**2 < tol


def fading(n_earlier: int, n_new: int, total_samples: float | None) -> float:
    """The share of a stream's counts that outlasts a new batch.

    Later documents were drawn under better topics, so each weighs as its place in the stream. That
    keeps half of the stream's counts, until they amount to the whole corpus.
    """
    if total_samples is None or n_earlier < 2 * total_samples:
        return n_earlier / (n_earlier + n_new)
    return max(1 - n_new / total_samples, 0)


def sample_block(
    block: Corpus,
    counts: np.ndarray,
    priors: Priors,
    seeds: Seeds,
    seed: int,
    workers: Workers,
    *,
    is_counted: bool = False,
) -> Estimate:
    """The stateless step: a block's own counts, given ``counts`` of other documents.

    The blocks' counts add up, and their priors can be averaged. If ``is_counted``, then
    ``counts`` include the block's from an earlier pass, and each word sheds the block's share.
    """
    if is_counted:
        totals = counts.sum(axis=1, dtype=float)
        shares = np.maximum(totals - block.word_totals, 0) / np.maximum(totals, 1e-300)
        others = counts * (_T * shares[:, None])
    else:
        others = counts * _TRUST
    chain = Chain(block, counts, others, priors, seeds, np.random.default_rng(seed), workers)
    return run_chain(chain, _BLOCK_SWEEPS, tol=0)
