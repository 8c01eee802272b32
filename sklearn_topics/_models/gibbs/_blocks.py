"""Sampling a corpus that comes in blocks, from a stream or on a cluster.

No token's topic is kept. Each block gets a short chain of its own, beside the counts of the others.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._seed_words import Seeds
from ._counts import FixedCounts, row_sums
from ._grid import token_unit
from ._priors import Priors
from ._solver import Estimate, join_histories, make_history, run_chain
from ._table_chain import TableChain

_START_SWEEPS, BATCH_SWEEPS = 1, 4
_PASSES, _AVERAGED_PASSES, _PASS_SWEEPS = 6, 3, 20
# Earlier counts are never redrawn. At full strength they would lock in the first batch's mistakes.
_TRUST = 0.3
# For the same reason, a word is drawn as if this share of its tokens, up to that many for each
# topic, had also been spread evenly over the topics. A few sweeps then do the work of many.
_FLOOR_SHARE, _FLOOR_TOKENS = 0.1, 1


class Step(NamedTuple):
    """What every block is given."""

    counts: np.ndarray  # of other documents: float32, words by topics
    priors: Priors
    seeds: Seeds
    seed: int
    n_sweeps: int
    is_counted: bool  # whether the counts include the block's own, from an earlier pass


class BlockSums(NamedTuple):
    """Each field adds up over blocks. The last three are multiplied by the number of tokens."""

    counts: np.ndarray
    document_prior: np.ndarray
    word_prior: np.ndarray
    log_likelihoods: np.ndarray


def sample_block(block: Corpus, step: Step, dtype: type, workers: Workers) -> BlockSums:
    """The stateless step: a block's own counts, given those of other documents."""
    own = block.word_totals
    if not block.n_entries:
        nothing: np.ndarray = np.zeros(step.counts.shape, dtype)
        return BlockSums(nothing, 0 * step.priors.document, own, np.zeros(step.n_sweeps))
    rng = np.random.default_rng([step.seed, block.n_entries])
    others = _other_counts(block, step)
    chain = TableChain(
        block,
        others,
        step.priors,
        step.seeds,
        rng,
        workers,
        n_start_sweeps=_START_SWEEPS,
        keep_start=True,
    )
    mean, _, history = run_chain(chain, step.n_sweeps, tol=0)
    chain.learn_priors()
    figures = chain.priors.document, chain.priors.word, -np.log(history["perplexity"])
    return BlockSums(mean.astype(dtype, copy=False), *(own.sum() * figure for figure in figures))


def _other_counts(block: Corpus, step: Step) -> FixedCounts:
    totals, own, n_topics = row_sums(step.counts), block.word_totals, step.counts.shape[1]
    if step.is_counted:
        shares, floors = np.maximum(totals - own, 0) / np.maximum(totals, 1e-300), 0 * own
    else:
        shares, seen = np.full(len(own), _TRUST), totals + own
        floors = _FLOOR_SHARE * seen / (1 + seen / (_FLOOR_TOKENS * n_topics * token_unit(block)))
    return FixedCounts(step.counts, n_topics, shares, floors / n_topics, shares * totals + floors)


def sample_blocks(corpus: AnyCorpus, step: Step, workers: Workers) -> Estimate:
    """One step on every block: the corpus's own counts."""
    dtype = np.float64 if isinstance(corpus, Corpus) else np.float32  # half as much to send
    own, *sums = corpus.total(partial(sample_block, step=step, dtype=dtype), workers)
    document, word, log_likelihoods = (total / corpus.word_totals.sum() for total in sums)
    learned = step.priors.with_learned(replace(step.priors, document=document, word=word), 1)
    return Estimate(own.astype(float, copy=False), learned, make_history(log_likelihoods))


def refine_on_blocks(
    corpus: AnyCorpus,
    start: Estimate,
    seeds: Seeds,
    rng: np.random.Generator,
    workers: Workers,
    verbose: int,
) -> Estimate:
    """Carry an estimate from a sample of the documents over to all of them."""
    counts, history = start.counts, start.history
    # A block meets traces of itself in the counts, so priors learned from it would drift.
    priors = start.priors.frozen()
    mean = np.zeros(counts.shape)
    for number in progress(range(_PASSES), verbose, "Sampling blocks", "pass"):
        seed = int(rng.integers(2**62))
        step = Step(counts.astype(np.float32), priors, seeds, seed, _PASS_SWEEPS, number > 0)
        counts, _, latest = sample_blocks(corpus, step, workers)
        history = join_histories(history, latest)
        if number >= _PASSES - _AVERAGED_PASSES:
            mean += counts / _AVERAGED_PASSES
    return Estimate(mean, start.priors, history)


def fading(n_earlier: int, n_new: int, total_samples: float | None) -> float:
    """The share of a stream's counts that outlasts a new batch.

    Later documents were drawn under better topics, so each weighs as its place in the stream. That
    keeps half of the stream's counts, until they amount to the whole corpus.
    """
    if total_samples is None or n_earlier < 2 * total_samples:
        return n_earlier / (n_earlier + n_new)
    return max(1 - n_new / total_samples, 0)
