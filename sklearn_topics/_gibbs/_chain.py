"""The state of a collapsed Gibbs sampler, and its moves."""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from .. import _kernels
from .._corpus._matrix import Corpus
from .._kernels import gibbs_counts
from .._start._seeds import Seeds
from .._utils._parallel import Workers
from ._counts import CountTable
from ._grid import Tokens, make_grid, token_unit
from ._priors import Priors, learn_document_prior, learn_word_prior
from ._seeding import add_seed_counts

# In a smaller corpus, tokens drawn side by side would miss too much of each other.
_MIN_BATCHED_TOKENS = 5000
_START_SWEEPS = 5


class Chain:
    """Every token's topic, the counts that follow from them, and the priors.

    The tokens' first topics are drawn under ``start``, or else at random. ``fixed`` counts, such
    as those of other documents, stay in the words' table throughout. Both are words by topics.

    Inside, weights are measured in typical tokens, so that the scale of the data does not matter.
    """

    def __init__(
        self,
        corpus: Corpus,
        start: np.ndarray | None,
        fixed: np.ndarray | None,
        priors: Priors,
        seeds: Seeds,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._rng, self._workers = rng, workers
        # The start may outweigh the tokens by more than float32 spans.
        self._unit = unit = max(token_unit(corpus), 1e-20 * _sum(start, axis=0).max())
        self._given_priors = priors
        self._priors = priors = priors.in_tokens(unit)
        self._n_topics = n_topics = len(priors.document)
        self._grid = make_grid(corpus, n_topics, unit, workers)
        for cell in itertools.chain(*self._grid.diagonals):
            cell.topics[:] = rng.integers(n_topics, size=len(cell.topics), dtype=np.uint16)
        self._lengths = corpus.document_totals / unit
        self._length_histogram = np.unique(self._lengths, return_counts=True)
        self._sample_sum, self._n_samples = np.zeros((corpus.n_words, n_topics)), 0

        self._documents = CountTable(self._lengths + priors.document_limit, n_topics, workers)
        self._grid.map(lambda cell: self._documents.add_tokens(cell.documents, cell), workers)
        self._add_document_prior(1)

        if start is not None:
            self._draw_under(start)

        # Seeds stay out of the totals, where they would drive a subject's other words away.
        self._fixed_totals = _sum(fixed, axis=0) / unit
        if seeds:
            fixed = np.zeros(self._sample_sum.shape, np.float32) if fixed is None else fixed.copy()
            add_seed_counts(
                fixed, seeds, corpus.word_totals.sum() + unit * self._fixed_totals.sum()
            )
        self._fixed = fixed
        self._words = self._word_table(corpus.word_totals + _sum(fixed, axis=1))
        self._topic_totals: np.ndarray = np.sum(self._grid.map(self._join_words, workers), axis=0)
        self._add_word_prior(1)

    @property
    def priors(self) -> Priors:
        return self._given_priors.with_learned(self._priors, self._unit)

    def sweep(self) -> float:
        """Redraw every token. Returns their mean log-likelihood, each given all the others."""
        return self._sweep(self._topic_totals, self._fixed_totals, move_words=True)

    def learn_priors(self) -> None:
        if self._priors.learn_document:
            self._add_document_prior(-1)
            document = learn_document_prior(
                self._priors.document, self._documents.histogram(), *self._length_histogram
            )
            self._priors = replace(self._priors, document=document)
            self._add_document_prior(1)
        if self._priors.learn_word:
            self._add_word_prior(-1)
            totals = np.maximum(self._topic_totals, 0)
            word = learn_word_prior(
                self._priors.word, self._words.histogram(), totals, self._fixed_totals.sum()
            )
            self._priors = replace(self._priors, word=word)
            self._add_word_prior(1)

    def keep_sample(self) -> None:
        """Add the words' present counts to the average."""
        self._n_samples += 1
        self._grid.map(
            lambda cell: gibbs_counts.add_weights(*cell[1:], self._sample_sum), self._workers
        )

    def finish(self) -> np.ndarray:
        """End the chain with the mean of the kept samples, words by topics."""
        self._sample_sum *= self._unit / self._n_samples
        return self._sample_sum

    def _add_document_prior(self, sign: int) -> None:
        self._documents.add_prior(1.0, self._priors.document, sign)
        self._document_masses = (self._lengths + self._priors.document.sum()).astype(np.float32)

    def _add_word_prior(self, sign: int) -> None:
        """Add or subtract all that the words' table holds besides the tokens."""
        self._words.add_prior(self._priors.word, 1.0, sign)
        if self._fixed is not None:
            self._words.add_counts(self._fixed, sign / self._unit)

    def _word_table(self, totals: np.ndarray) -> CountTable:
        limits = totals / self._unit + self._priors.word_limit
        return CountTable(limits, self._n_topics, self._workers)

    def _draw_under(self, counts: np.ndarray) -> None:
        """Let the documents find their topics before the tokens join the words' table."""
        self._words = self._word_table(_sum(counts, axis=1))
        self._words.add_prior(self._priors.word, 1.0, 1)
        self._words.add_counts(counts, 1 / self._unit)
        totals = _sum(counts, axis=0) / self._unit
        for _ in range(_START_SWEEPS):
            self._sweep(np.zeros(self._n_topics), totals, move_words=False)
        del self._words

    def _join_words(self, cell: Tokens) -> np.ndarray:
        self._words.add_tokens(cell.words, cell)
        return np.bincount(cell.topics, cell.weights, self._n_topics).astype(float)

    def _sweep(self, totals: np.ndarray, fixed_totals: np.ndarray, *, move_words: bool) -> float:
        """Redraw every token, and keep its topic's ``totals`` up to date."""
        batched = len(self._grid.tokens.topics) >= _MIN_BATCHED_TOKENS
        word_prior_total = self._priors.word.sum()

        def sample(task: tuple[Tokens, np.ndarray, int]) -> tuple[float, float]:
            cell, masses, seed = task
            return _kernels.gibbs.sample(
                *cell,
                self._documents.values,
                self._documents.scales,
                self._document_masses,
                self._words.values,
                self._words.scales,
                masses,
                word_prior_total,
                seed,
                batched,
                move_words,
            )

        n_groups = len(self._grid.diagonals)
        all_seeds = self._rng.integers(2**64, size=(n_groups, n_groups), dtype=np.uint64).tolist()
        # Threads that write to one cache line slow each other down.
        masses = np.empty((n_groups, self._n_topics + 16))[:, : self._n_topics]
        scores = []
        for diagonal, seeds in zip(self._grid.diagonals, all_seeds, strict=True):
            # Each cell follows its own changes to the totals, and learns of the others' afterwards.
            before = totals + fixed_totals + word_prior_total
            masses[:] = before
            scores += self._workers.map(sample, list(zip(diagonal, masses, seeds, strict=True)))
            if move_words:
                totals += (masses - before).sum(axis=0)
        log_likelihood, weight = map(sum, zip(*scores, strict=True))
        return log_likelihood / weight if weight else 0.0


def _sum(counts: np.ndarray | None, axis: int) -> np.ndarray:
    return np.zeros(1) if counts is None else counts.sum(axis=axis, dtype=float)
