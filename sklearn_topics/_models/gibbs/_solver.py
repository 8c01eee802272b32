"""Run a chain until it settles, then average it. Counts here are words by topics."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._seed_words import Seeds
from .._start import resolve_init
from ._chain import Chain
from ._counts import FixedCounts
from ._list_chain import ListChain, suits_lists
from ._priors import Priors
from ._seeding import steer_start
from ._table_chain import TableChain

SWEEPS_PER_PRIOR_UPDATE = 10
# Progress is the difference between the mean log-likelihoods of two such runs of sweeps.
_WINDOW = 20
_AVERAGED_SHARE = 0.4

type History = dict[str, list[Any]]


class Estimate(NamedTuple):
    counts: np.ndarray  # mean tokens of each word in each topic, without any prior
    priors: Priors
    history: History


def starting_counts(
    init: Any,
    corpus: Corpus,
    n_topics: int,
    seeds: Seeds,
    rng: np.random.Generator,
    workers: Workers,
) -> np.ndarray | None:
    """The table of counts that ``init`` asks for, in topics of equal size. None is random."""
    if isinstance(init, str) and init == "random" and not seeds:
        return None
    table = resolve_init(init, corpus, n_topics, rng, workers)
    if isinstance(init, str):
        steer_start(table, n_topics, corpus, seeds)
    table *= corpus.word_totals.sum() / n_topics
    return table


def make_chain(
    corpus: Corpus,
    start: np.ndarray | None,
    priors: Priors,
    seeds: Seeds,
    rng: np.random.Generator,
    workers: Workers,
) -> Chain:
    if not seeds and suits_lists(corpus, priors):
        return ListChain(corpus, start, priors, rng, workers)
    fixed = None if start is None else FixedCounts.whole(start, len(priors.document))
    return TableChain(corpus, fixed, priors, seeds, rng, workers)


def run_chain(chain: Chain, max_iter: int, tol: float, verbose: int = 0) -> Estimate:
    """Sweep until the likelihood stops rising or time is short, then average the last sweeps."""
    log_likelihoods: list[float] = []
    burn_in, n_sweeps = _longest_burn_in(max_iter), max_iter
    for sweep in progress(range(1, max_iter + 1), verbose, "Sampling", "sweep"):
        if sweep > n_sweeps:
            break
        log_likelihoods.append(chain.sweep())
        if sweep % SWEEPS_PER_PRIOR_UPDATE == SWEEPS_PER_PRIOR_UPDATE // 2:
            chain.learn_priors()
        if sweep > burn_in:
            chain.keep_sample()
        elif tol and _has_settled(log_likelihoods, tol):
            burn_in, n_sweeps = sweep, min(int(sweep / (1 - _AVERAGED_SHARE)), max_iter)
    return Estimate(chain.finish(), chain.priors, make_history(log_likelihoods, burn_in))


def _has_settled(log_likelihoods: list[float], tol: float) -> bool:
    if len(log_likelihoods) < 2 * _WINDOW:
        return False
    gain = sum(log_likelihoods[-_WINDOW:]) - sum(log_likelihoods[-2 * _WINDOW : -_WINDOW])
    return gain / _WINDOW**2 < tol


def make_history(log_likelihoods: ArrayLike, burn_in: int | None = None) -> History:
    perplexities = np.exp(np.negative(log_likelihoods)).tolist()
    if burn_in is None:
        burn_in = _longest_burn_in(len(perplexities))
    averaged = [sweep >= burn_in for sweep in range(len(perplexities))]
    return {"perplexity": perplexities, "averaged": averaged}


def join_histories(earlier: History, later: History) -> History:
    return {name: earlier[name] + later[name] for name in later}


def _longest_burn_in(n_sweeps: int) -> int:
    return int(n_sweeps * (1 - _AVERAGED_SHARE))
