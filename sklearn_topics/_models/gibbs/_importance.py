"""The sampler for many topics. It lists the tokens by document and by word, and keeps no counts.

A sweep goes through each list in turn, while the other stands still. So threads share nothing that
changes, and their number cannot change a result.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ... import _kernels
from ..._core._blocks import even_slices
from ..._core._corpus import Corpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds
from ..._kernels import gibbs_counts
from .._priors import DocumentPrior
from ._chain import START_SWEEPS, Chain
from ._counts import FrozenCounts, count_histogram
from ._grid import has_whole_tokens
from ._priors import Histogram, LearnedPrior, Priors

_FEWEST_TOPICS = 600  # from which a sweep is quicker than one that weighs every topic
# On short texts this sampler costs 2% of perplexity, which only a much larger gain is worth.
_SHORT_TEXT_TOKENS, _FEWEST_TOPICS_OF_SHORT_TEXTS = 10, 2000
# In a smaller corpus time is no concern, and tokens would miss too much of each other's moves.
_FEWEST_TOKENS = 20_000
_TOKENS_PER_TASK = 1 << 15  # enough to hide a task's Python overhead
_SCORED_TOKENS = 20_000  # each costs a pass over the topics; these few are precise enough to stop
_PRIOR_SLOTS_PER_TOPIC = 16  # at least; more follow the prior more finely, but leave the cache


class TokenList(NamedTuple):
    """The tokens, row by row. The rows are either documents or words."""

    starts: np.ndarray
    topics: np.ndarray  # and after them, slots that are shared out as the rows' prior is
    sources: np.ndarray  # each token's row in the other list
    places: np.ndarray  # and its place there
    tasks: list[slice]

    def starts_of(self, rows: slice) -> np.ndarray:
        return self.starts[rows.start : rows.stop + 1]

    def tokens_of(self, rows: slice) -> tuple[slice, np.ndarray]:
        """Where the rows' tokens lie, and the row of each, counted from the first of these."""
        starts = self.starts_of(rows)
        numbers = np.arange(len(starts) - 1, dtype=np.int32)
        return slice(starts[0], starts[-1]), np.repeat(numbers, np.diff(starts))


def choose_algorithm(algorithm: str, corpus: Corpus, priors: Priors, seeds: Seeds) -> str:
    """Resolve ``"auto"``, and refuse input that importance resampling cannot serve."""
    n_tokens = corpus.word_totals.sum()
    is_short = n_tokens < _SHORT_TEXT_TOKENS * corpus.n_filled
    fewest_topics = _FEWEST_TOPICS_OF_SHORT_TEXTS if is_short else _FEWEST_TOPICS
    pays = priors.n_topics >= fewest_topics and n_tokens >= _FEWEST_TOKENS
    if algorithm == "full" or (algorithm == "auto" and not pays):
        return "full"
    # A copied token stands for a count only if all weigh 1, and the slots serve a single prior.
    needs = {
        "whole counts that average 16 at most": has_whole_tokens(corpus),
        "fewer than a billion tokens": n_tokens < 2**30,
        "one topic_word_prior for all words": priors.word.min() == priors.word.max(),
        "a model without covariates": type(priors.document) in (DocumentPrior, LearnedPrior),
        "a model without seed_words": not seeds,
    }
    unmet = " and ".join(need for need, is_met in needs.items() if not is_met)
    if unmet and algorithm == "importance":
        raise ValueError(f"algorithm='importance' needs {unmet}. Use 'full' or 'auto'.")
    return "full" if unmet else "importance"


class ImportanceChain(Chain):
    """The tokens' first topics are drawn under ``start``, or else at random."""

    def __init__(
        self,
        corpus: Corpus,
        start: FrozenCounts | None,
        priors: Priors,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        super().__init__(corpus, 1, priors, rng, workers)
        n_slots = 1 << (_PRIOR_SLOTS_PER_TOPIC * self._n_topics - 1).bit_length()
        self._documents, self._words = _list_tokens(corpus, n_slots)
        self._n_tokens = len(self._words.places)
        topics = self._words.topics[: self._n_tokens]
        if start is None:
            topics[:] = rng.integers(self._n_topics, size=len(topics), dtype=np.uint16)
        else:
            self._draw_by_word(start.counts)
        self._topic_totals = np.bincount(topics, minlength=self._n_topics)
        if start is not None:
            # The words' list stands for the start, while the documents find their topics.
            for sweep in range(2 * START_SWEEPS):
                self._sample_documents(inherit=sweep == 0)
            topics[:] = self._documents.topics[self._words.places]

    def sweep(self) -> float:
        self._topic_totals = self._sample_documents(inherit=True)
        period = max(self._n_tokens // _SCORED_TOKENS, 8)
        self._topic_totals, log_likelihood = self._sample(
            self._words, self._word_prior, self._documents, self._alpha, True, period
        )
        return log_likelihood / -(-self._n_tokens // period)

    @property
    def _word_prior(self) -> np.ndarray:
        return np.full(self._n_topics, self._beta[0])

    def _sample_documents(self, *, inherit: bool) -> np.ndarray:
        return self._sample(
            self._documents, self._alpha, self._words, self._word_prior, inherit, 0
        )[0]

    def _sample(
        self,
        rows: TokenList,
        prior: np.ndarray,
        sources: TokenList,
        source_prior: np.ndarray,
        inherit: bool,
        score_period: int,
    ) -> tuple[np.ndarray, float]:
        """Redraw one list. Returns the topics' totals, and the scored tokens' log-likelihood."""
        slots = sources.topics[self._n_tokens :]
        slots[:] = _share_out(source_prior, len(slots), self._rng)
        reciprocals = 1 / (self._topic_totals + self._beta.sum())
        prior, source_prior, reciprocals = np.array([prior, source_prior, reciprocals], np.float32)
        seeds = self._rng.integers(2**64, size=len(rows.tasks), dtype=np.uint64).tolist()
        results = self._workers.map(
            lambda i: _kernels.gibbs_importance.sample(
                rows.starts_of(rows.tasks[i]),
                rows.topics,
                rows.sources,
                rows.places,
                sources.starts,
                sources.topics,
                prior,
                source_prior,
                reciprocals,
                seeds[i],
                inherit,
                score_period,
            ),
            range(len(seeds)),
        )
        totals, log_likelihoods = zip(*results, strict=True)
        return np.sum(totals, axis=0), sum(log_likelihoods)

    def _draw_by_word(self, counts: np.ndarray) -> None:
        for rows in self._words.tasks:
            span, words = self._words.tokens_of(rows)
            # One running sum over the task's words lets a single search draw all their tokens.
            weights = counts[rows, : self._n_topics] + self._beta[0]
            ends = np.cumsum(weights / weights.sum(axis=1, keepdims=True))
            places = ends.searchsorted(words + self._rng.random(len(words)))
            self._words.topics[span] = (places - words * np.int64(self._n_topics)).clip(
                0, self._n_topics - 1
            )

    def _document_histogram(self) -> Histogram:
        # The words' list has the latest topics.
        self._documents.topics[: self._n_tokens] = self._words.topics[self._documents.places]
        return self._histogram(self._documents)

    def _word_histogram(self) -> Histogram:
        return self._histogram(self._words)

    def _histogram(self, tokens: TokenList) -> Histogram:
        sizes = np.diff(tokens.starts)
        return count_histogram(
            lambda rows, out: gibbs_counts.add_list_histograms(
                tokens.starts_of(rows), tokens.topics, out
            ),
            even_slices(sizes, self._workers.n_threads),
            sizes.max(),
            self._n_topics,
            self._workers,
        )

    def _add_sample(self) -> None:
        def add(rows: slice) -> None:
            span, words = self._words.tokens_of(rows)
            gibbs_counts.add_weights(words, None, self._words.topics[span], self._sample_sum[rows])

        self._workers.map(add, self._words.tasks)


def _list_tokens(corpus: Corpus, n_slots: int) -> tuple[TokenList, TokenList]:
    """By document, and by word."""
    n_tokens = int(corpus.word_totals.sum())
    check_memory(24 * n_tokens, f"Sampling {n_tokens:,} tokens")
    starts = np.cumsum(np.r_[0, corpus.document_totals]).astype(np.int32)
    words = np.repeat(corpus.words, corpus.counts.astype(np.int32))
    numbers = np.arange(n_tokens, dtype=np.int32)
    # Transposing is a counting sort, and it keeps repeated entries.
    by_word = sp.csr_array((numbers, words, starts), (corpus.n_documents, corpus.n_words)).tocsc()
    places = np.empty_like(numbers)
    places[by_word.data] = numbers

    def token_list(*arrays: np.ndarray) -> TokenList:
        starts, sources, places = (array.astype(np.int32, copy=False) for array in arrays)
        tasks = even_slices(np.diff(starts), n_tokens // _TOKENS_PER_TASK + 2)
        return TokenList(starts, np.zeros(n_tokens + n_slots, np.uint16), sources, places, tasks)

    return token_list(starts, words, places), token_list(
        by_word.indptr, by_word.indices, by_word.data
    )


def _share_out(prior: np.ndarray, n_slots: int, rng: np.random.Generator) -> np.ndarray:
    """Each slot's topic. Shares are rounded up or down at random, so that on average they hold."""
    ends = np.cumsum(prior)
    sizes = np.diff(
        (ends / ends[-1] * n_slots + rng.random(dtype=np.float32)).astype(int), prepend=0
    )
    return np.repeat(np.arange(len(prior), dtype=np.uint16), sizes)
