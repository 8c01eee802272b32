"""The sampler that weighs every topic for every token."""

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds
from ..._kernels import gibbs_counts
from ._chain import START_SWEEPS, Chain
from ._counts import FixedPointCounts, FrozenCounts
from ._grid import Tokens, make_grid, token_unit
from ._priors import Histogram, Priors
from ._seeding import seed_mass

# In a smaller corpus, tokens drawn side by side would miss too much of each other.
_MIN_BATCHED_TOKENS = 5000
_COUNTS_PER_TOKEN = 4  # reading this many counts in order costs as much as adding one token
# A larger corpus scores only some of its tokens, which is precise enough and saves time.
_FULLY_SCORED_TOKENS = 500_000
# Added to α in a block's first sweep, or a short document would cling to its random topics.
_FIRST_SMOOTHING = 0.3


class FullChain(Chain):
    """The tokens' first topics are drawn under ``start``, or else at random.

    If ``keep_start``, its counts are other documents', and stay among the words' throughout.
    """

    def __init__(
        self,
        corpus: Corpus,
        start: FrozenCounts | None,
        priors: Priors,
        seeds: Seeds,
        rng: np.random.Generator,
        workers: Workers,
        *,
        keep_start: bool = False,
    ) -> None:
        # The start may outweigh the tokens by more than float32 spans.
        unit = max(token_unit(corpus), 1e-20 * start.topic_totals.max() if start else 0)
        super().__init__(corpus, unit, priors, rng, workers)
        self._grid = make_grid(corpus, self._n_topics, unit, rng, workers)
        limits = self._lengths + self._alpha_limit + _FIRST_SMOOTHING
        self._documents = FixedPointCounts(limits, self._n_topics, workers)
        self._grid.map(lambda cell: self._documents.add_tokens(cell.documents, cell), workers)
        self._has_priors, self._total_weight = False, self._lengths.sum()

        # Seeds stay out of the totals, where they would drive a subject's other words away.
        n_tokens = corpus.word_totals.sum() + (
            start.word_totals.sum() if start and keep_start else 0
        )
        self._seeds, self._seed_mass = seeds, seed_mass(n_tokens, self._n_topics) / unit
        self._make_word_counts(corpus, start)
        if start is not None:
            # The documents find their topics before the tokens join the words' counts.
            if keep_start:
                alpha, self._alpha = self._alpha, self._alpha + _FIRST_SMOOTHING
                self._sweep(np.zeros(self._n_topics), move_words=False)
                self._set_priors(False)
                self._alpha = alpha
            for _ in range(1 if keep_start else START_SWEEPS):
                self._sweep(np.zeros(self._n_topics), move_words=False)
            if not keep_start:
                self._set_priors(False)
                del self._words
                self._make_word_counts(corpus, None)
        gains = self._grid.map(lambda cell: self._words.add_tokens(cell.words, cell), workers)
        self._topic_totals = np.sum(gains, axis=0)

    def sweep(self) -> float:
        return self._sweep(self._topic_totals, move_words=True)

    def document_statistics(self) -> np.ndarray:
        self._set_priors(False)
        factors = self._unit / self._documents.scales[:, None].astype(float)
        counts = self._documents.values[:, : self._n_topics] * factors
        return self.priors.document.statistics(self._corpus, counts)

    def _document_histogram(self) -> Histogram:
        self._set_priors(False)
        return self._documents.histogram()

    def _word_histogram(self) -> Histogram:
        self._set_priors(False)
        return self._words.histogram()

    def _add_sample(self) -> None:
        tokens = self._grid.tokens
        # If the counts are few and hold nothing else, reading them saves 5% of a fit.
        is_exact = tokens.weights is None and self._frozen is None and not self._seeds
        if is_exact and self._sample_sum.size < _COUNTS_PER_TOKEN * len(tokens.topics):
            self._set_priors(True)
            self._words.add_to(self._sample_sum, self._beta)
            return
        self._grid.map(
            lambda cell: gibbs_counts.add_weights(*cell[1:], self._sample_sum), self._workers
        )

    def _make_word_counts(self, corpus: Corpus, frozen: FrozenCounts | None) -> None:
        self._frozen = frozen
        self._frozen_totals = frozen.topic_totals / self._unit if frozen else np.zeros(1)
        totals = corpus.word_totals + (frozen.word_totals if frozen else 0)
        limits = totals / self._unit + self._beta_limit
        for _, words in self._seeds:
            limits[words] += self._seed_mass
        self._words = FixedPointCounts(limits, self._n_topics, self._workers)

    def _set_priors(self, present: bool) -> None:
        """Put in, or take out, all that the counts hold besides the tokens."""
        if present == self._has_priors:
            return
        self._has_priors, sign = present, 1 if present else -1
        self._documents.add(self._alpha, 1, 0, sign)
        self._document_masses = (self._lengths + self._alpha.sum(axis=-1)).astype(np.float32)
        self._word_prior_total = self._beta.sum()
        if self._frozen is None:
            self._words.add(np.zeros(self._n_topics), 0, self._beta, sign)
        else:
            offsets = self._frozen.floors / self._unit + self._beta
            self._words.add(self._frozen.counts, self._frozen.shares / self._unit, offsets, sign)
        for topic, words in self._seeds:
            steps = self._words.scales[words] * np.float64(self._seed_mass / len(words))
            self._words.values[words, topic] += sign * steps.astype(np.int32)

    def _sweep(self, totals: np.ndarray, *, move_words: bool) -> float:
        """Redraw every token, and keep its topic's ``totals`` up to date."""
        self._set_priors(True)
        n_tokens = len(self._grid.tokens.topics)
        batched = n_tokens >= _MIN_BATCHED_TOKENS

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
                self._word_prior_total,
                self._total_weight,
                n_tokens // _FULLY_SCORED_TOKENS | 1,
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
            before = totals + self._frozen_totals + self._word_prior_total
            masses[:] = before
            scores += self._workers.map(sample, list(zip(diagonal, masses, seeds, strict=True)))
            if move_words:
                totals += (masses - before).sum(axis=0)
        log_likelihood, weight = map(sum, zip(*scores, strict=True))
        return log_likelihood / weight if weight else 0.0
