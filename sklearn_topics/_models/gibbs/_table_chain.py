"""The sampler that weighs every topic for every token, from tables of counts."""

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds
from ..._kernels import gibbs_counts
from ._chain import START_SWEEPS, Chain
from ._counts import CountTable, FixedCounts
from ._grid import Tokens, make_grid, token_unit
from ._priors import Histogram, Priors
from ._seeding import seed_mass

# In a smaller corpus, tokens drawn side by side would miss too much of each other.
_MIN_BATCHED_TOKENS = 5000
_CELLS_PER_TOKEN = 4
# A larger corpus scores only some of its rounds, which is precise enough and saves time.
_TOKENS_SCORED_IN_EACH_ROUND = 500_000


class TableChain(Chain):
    """The tokens' first topics are drawn under ``start``, or else at random.

    If ``keep_start``, its counts are other documents', and stay in the words' table throughout.
    """

    def __init__(
        self,
        corpus: Corpus,
        start: FixedCounts | None,
        priors: Priors,
        seeds: Seeds,
        rng: np.random.Generator,
        workers: Workers,
        *,
        n_start_sweeps: int = START_SWEEPS,
        keep_start: bool = False,
    ) -> None:
        # The start may outweigh the tokens by more than float32 spans.
        unit = max(token_unit(corpus), 1e-20 * start.topic_totals.max() if start else 0)
        super().__init__(corpus, unit, priors, rng, workers)
        self._grid = make_grid(corpus, self._n_topics, unit, rng, workers)
        limits = self._lengths + self._priors.document_limit
        self._documents = CountTable(limits, self._n_topics, workers)
        self._grid.map(lambda cell: self._documents.add_tokens(cell.documents, cell), workers)
        self._has_priors, self._total_weight = False, self._lengths.sum()

        # Seeds stay out of the totals, where they would drive a subject's other words away.
        n_tokens = corpus.word_totals.sum() + (
            start.word_totals.sum() if start and keep_start else 0
        )
        self._seeds, self._seed_mass = seeds, seed_mass(n_tokens, self._n_topics) / unit
        self._make_word_table(corpus, start)
        if start is not None:
            # The documents find their topics before the tokens join the words' table.
            for _ in range(n_start_sweeps):
                self._sweep(np.zeros(self._n_topics), move_words=False)
            if not keep_start:
                self._set_priors(False)
                del self._words
                self._make_word_table(corpus, None)
        gains = self._grid.map(lambda cell: self._words.add_tokens(cell.words, cell), workers)
        self._topic_totals = np.sum(gains, axis=0)

    def sweep(self) -> float:
        return self._sweep(self._topic_totals, move_words=True)

    def _document_histogram(self) -> Histogram:
        self._set_priors(False)
        return self._documents.histogram()

    def _word_histogram(self) -> Histogram:
        self._set_priors(False)
        return self._words.histogram()

    def _add_sample(self) -> None:
        tokens = self._grid.tokens
        # The table is quicker to read than the tokens, if it is small and holds nothing else.
        is_exact = tokens.weights is None and self._fixed is None and not self._seeds
        if is_exact and self._sample_sum.size < _CELLS_PER_TOKEN * len(tokens.topics):
            self._set_priors(True)
            self._words.add_to(self._sample_sum, self._priors.word)
            return
        self._grid.map(
            lambda cell: gibbs_counts.add_weights(*cell[1:], self._sample_sum), self._workers
        )

    def _make_word_table(self, corpus: Corpus, fixed: FixedCounts | None) -> None:
        self._fixed = fixed
        self._fixed_totals = fixed.topic_totals / self._unit if fixed else np.zeros(1)
        totals = corpus.word_totals + (fixed.word_totals if fixed else 0)
        limits = totals / self._unit + self._priors.word_limit
        for _, words in self._seeds:
            limits[words] += self._seed_mass
        self._words = CountTable(limits, self._n_topics, self._workers)

    def _set_priors(self, present: bool) -> None:
        """Put in, or take out, all that the tables hold besides the tokens."""
        if present == self._has_priors:
            return
        self._has_priors, sign = present, 1 if present else -1
        self._documents.add_prior(1.0, self._priors.document, sign)
        self._document_masses = (self._lengths + self._priors.document.sum()).astype(np.float32)
        self._word_prior_total = self._priors.word.sum()
        if self._fixed is None:
            self._words.add_prior(self._priors.word, 1.0, sign)
        else:
            self._words.add_counts(self._fixed, self._unit, self._priors.word, sign)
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
                n_tokens // _TOKENS_SCORED_IN_EACH_ROUND | 1,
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
            before = totals + self._fixed_totals + self._word_prior_total
            masses[:] = before
            scores += self._workers.map(sample, list(zip(diagonal, masses, seeds, strict=True)))
            if move_words:
                totals += (masses - before).sum(axis=0)
        log_likelihood, weight = map(sum, zip(*scores, strict=True))
        return log_likelihood / weight if weight else 0.0
