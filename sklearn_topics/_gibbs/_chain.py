"""The state of a collapsed Gibbs sampler, and its moves."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import _kernels
from .._corpus import Corpus
from .._kernels import gibbs_counts
from .._parallel import Workers
from .._tables import as_table, zero_table
from ._counts import CountTable
from ._grid import Tokens, make_grid, token_unit
from ._priors import LARGEST, SMALLEST, Priors, learn_document_prior, learn_word_prior

# In a smaller corpus, tokens drawn side by side would miss too much of each other.
_MIN_BATCHED_TOKENS = 5000
_START_SWEEPS = 5
_SMOOTH, _DECAY = 1, 4


class Chain:
    """Every token's topic, the counts that follow from them, and the priors.

    The tokens' first topics are drawn under ``start``. ``fixed`` counts, such as those of other
    documents, stay in the words' table throughout. Both are words by topics.

    Inside, weights are measured in typical tokens, so that the scale of the data does not matter.
    """

    def __init__(
        self,
        corpus: Corpus,
        start: np.ndarray,
        fixed: np.ndarray | None,
        priors: Priors,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._rng, self._workers, self._fixed = rng, workers, fixed
        self._unit = unit = token_unit(corpus)
        self._n_topics = n_topics = start.shape[1]
        self._word_totals = corpus.word_totals
        self._grid = make_grid(corpus, n_topics, unit, workers)
        self._lengths = (corpus.document_totals / unit).astype(np.float32)
        self._length_histogram = np.unique(self._lengths.astype(float), return_counts=True)

        self._documents = CountTable(corpus.document_totals / unit, n_topics, workers)
        totals = self._word_totals + (0 if fixed is None else fixed.sum(axis=1, dtype=float))
        totals = np.maximum(totals, start.sum(axis=1, dtype=float))
        self._words = CountTable(totals / unit, n_topics, workers)
        self._topic_totals: np.ndarray = np.zeros(n_topics)
        self._sample_sum: np.ndarray | None = None

        self._fill_words(start)
        priors = priors.scaled(1 / unit)
        for sweep in range(_START_SWEEPS):
            # Under a small α, a document's first few tokens would decide all the rest.
            smoothing = self._lengths.mean(dtype=float) / n_topics * _SMOOTH / _DECAY**sweep
            self._set_priors(replace(priors, document=priors.document + smoothing))
            self._sweep(in_documents=sweep > 0, in_words=False)
        self._set_priors(priors)
        self._fill_words(fixed)
        self._fixed_totals = self._topic_totals
        for diagonal in self._grid.diagonals:
            self._topic_totals = self._topic_totals + np.sum(
                workers.map(self._add_to_words, diagonal), axis=0
            )

    @property
    def priors(self) -> Priors:
        return self._priors.scaled(self._unit)

    def sweep(self) -> float:
        """Redraw every token. Returns their mean log-likelihood, each given all the others."""
        return self._sweep(in_documents=True, in_words=True)

    def learn_priors(self) -> None:
        priors = self._priors
        if priors.learn_document:
            histogram = self._documents.histogram()
            document = learn_document_prior(priors.document, histogram, *self._length_histogram)
            priors = replace(priors, document=document)
        if priors.learn_word:
            # Fixed counts are no sample of a Dirichlet-multinomial, so they are left out.
            self._shift_by_fixed(-1)
            histogram = self._words.histogram()
            self._shift_by_fixed(1)
            totals = np.maximum(self._topic_totals - self._fixed_totals, 0)
            word = learn_word_prior(priors.word[0], histogram, totals, len(priors.word))
            priors = replace(priors, word=np.full_like(priors.word, word))
        self._set_priors(priors)

    def keep_sample(self) -> None:
        """Add the words' present counts to the average."""
        if self._sample_sum is None:
            self._sample_sum = zero_table(len(self._word_totals), self._n_topics)
        total = self._sample_sum

        def add(rows: slice) -> None:
            counts = self._words.values[rows]
            if self._fixed is not None:
                counts = counts.copy()
                counts[:, : self._n_topics] -= self._words.encode(self._fixed, rows, self._unit)
            np.add(total[rows], counts, out=total[rows], dtype=np.float32)

        self._words.for_rows(add)

    def finish(self) -> np.ndarray:
        """End the chain with the mean of the kept samples. A row sums to its word's total."""
        assert self._sample_sum is not None
        del self._grid, self._documents, self._words  # to make room
        counts = self._sample_sum[:, : self._n_topics].astype(float)
        counts *= (self._word_totals / np.maximum(counts.sum(axis=1), 1))[:, None]
        return counts

    def _set_priors(self, priors: Priors) -> None:
        self._priors = priors
        word = np.clip(priors.word, SMALLEST, LARGEST)
        self._word_prior, self._word_prior_total = word.astype(np.float32), word.sum()
        self._document_prior = as_table(np.clip(priors.document, SMALLEST, LARGEST)[None])[0]

    def _fill_words(self, counts: np.ndarray | None) -> None:
        self._words.fill(counts, self._unit)
        totals = np.zeros(self._n_topics) if counts is None else counts.sum(axis=0, dtype=float)
        self._topic_totals = totals / self._unit

    def _shift_by_fixed(self, sign: int) -> None:
        if (fixed := self._fixed) is None:
            return

        def shift(rows: slice) -> None:
            encoded = self._words.encode(fixed, rows, self._unit)
            self._words.values[rows, : self._n_topics] += sign * encoded

        self._words.for_rows(shift)

    def _add_to_words(self, cell: Tokens) -> np.ndarray:
        totals = np.zeros(self._n_topics)
        gibbs_counts.add_to_words(*cell[1:], self._words.values, self._words.scales, totals)
        return totals

    def _sweep(self, *, in_documents: bool, in_words: bool) -> float:
        batched = len(self._grid.tokens.topics) >= _MIN_BATCHED_TOKENS

        def sample(task: tuple[Tokens, np.ndarray, int]) -> tuple[float, float]:
            cell, masses, seed = task
            return _kernels.gibbs.sample(
                *cell,
                self._documents.values,
                self._documents.scales,
                self._words.values,
                self._words.scales,
                masses,
                self._lengths,
                self._document_prior,
                self._word_prior,
                self._word_prior_total,
                seed,
                batched,
                in_documents,
                in_words,
            )

        n_groups = len(self._grid.diagonals)
        all_seeds = self._rng.bit_generator.random_raw((n_groups, n_groups)).tolist()
        scores = []
        for diagonal, seeds in zip(self._grid.diagonals, all_seeds, strict=True):
            # Each cell follows its own changes to the totals, and learns of the others' afterwards.
            before = self._topic_totals + self._word_prior_total
            masses = np.tile(before, (n_groups, 1))
            scores += self._workers.map(sample, list(zip(diagonal, masses, seeds, strict=True)))
            self._topic_totals = self._topic_totals + (masses - before).sum(axis=0)
        log_likelihood, weight = np.sum(scores, axis=0)
        return float(log_likelihood / weight)
