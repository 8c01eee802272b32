"""Sampling a corpus that comes in blocks, from a stream or on a cluster.

No token's topic is kept. Each block gets a short chain of its own, beside the counts of the others.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .._corpus._dask import AnyCorpus
from .._corpus._matrix import Corpus
from .._start._seeds import Seeds
from .._utils._parallel import Workers
from .._utils._progress import progress
from ._chain import Chain
from ._priors import Priors
from ._solver import Estimate, join_histories, make_history, run_chain

_BLOCK_SWEEPS = 20
_PASSES, _AVERAGED_PASSES = 6, 3
# Earlier counts are never redrawn. At full strength they would lock in the first batch's mistakes.
_TRUST = 0.3


class BlockSums(NamedTuple):
    """Each field adds up over blocks. The last three are multiplied by the number of tokens."""

    counts: np.ndarray
    document_prior: np.ndarray
    word_prior: np.ndarray
    log_likelihoods: np.ndarray


def sample_block(
    block: Corpus,
    counts: np.ndarray,
    priors: Priors,
    seeds: Seeds,
    seed: int,
    is_counted: bool,
    workers: Workers,
) -> BlockSums:
    """The stateless step: a block's own counts, given the ``counts`` of other documents.

    If ``is_counted``, they include the block's from an earlier pass, whose share each word sheds.
    """
    own = block.word_totals
    if not block.n_entries:
        zeros = np.zeros_like
        return BlockSums(zeros(counts), zeros(priors.document), own, np.zeros(_BLOCK_SWEEPS))
    shares = np.full(len(own), _TRUST)
    if is_counted:
        totals = counts.sum(axis=1, dtype=float)
        shares = np.maximum(totals - own, 0) / np.maximum(totals, 1e-300)
    others = counts * shares.astype(np.float32)[:, None]
    rng = np.random.default_rng([seed, block.n_entries])
    mean, priors, history = run_chain(
        Chain(block, counts, others, priors, seeds, rng, workers), _BLOCK_SWEEPS, tol=0
    )
    figures = priors.document, priors.word, -np.log(history["perplexity"])
    return BlockSums(mean.astype(np.float32), *(own.sum() * figure for figure in figures))


def sample_blocks(
    corpus: AnyCorpus,
    counts: np.ndarray,
    priors: Priors,
    seeds: Seeds,
    seed: int,
    workers: Workers,
    *,
    is_counted: bool,
) -> Estimate:
    """One step on every block: the corpus's own counts."""
    step = partial(
        sample_block,
        counts=counts.astype(np.float32),
        priors=priors,
        seeds=seeds,
        seed=seed,
        is_counted=is_counted,
    )
    own, *sums = corpus.total(step, workers)
    document, word, log_likelihoods = (total / corpus.word_totals.sum() for total in sums)
    learned = priors.with_learned(replace(priors, document=document, word=word), 1)
    return Estimate(own, learned, make_history(log_likelihoods))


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
    priors = replace(start.priors, learn_document=False, learn_word=False)
    mean = np.zeros(counts.shape)
    for number in progress(range(_PASSES), verbose, "Sampling blocks", "pass"):
        seed = int(rng.integers(2**62))
        counts, _, latest = sample_blocks(
            corpus, counts, priors, seeds, seed, workers, is_counted=number > 0
        )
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
