"""The sampler for many topics. It keeps the tokens listed by document and by word, and no table.

A sweep goes through each list in turn, while the other stands still. So threads share nothing that
changes, and their number cannot change a result.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ... import _kernels
from ..._core._corpus import Corpus, even_slices
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._kernels import gibbs_counts
from ._chain import START_SWEEPS, Chain
from ._counts import count_histogram
from ._grid import has_whole_tokens
from ._priors import Histogram, Priors

# From here on, a sweep of lists is quicker than a sweep of tables.
_FEWEST_TOPICS = 600
# On short texts lists cost 2% of perplexity, which only a much larger gain in speed is worth.
_SHORT_TEXT_TOKENS, _FEWEST_TOPICS_OF_SHORT_TEXTS = 10, 2000
# In a smaller corpus time is no concern, and tokens would miss too much of each other's moves.
_TOKEN_RANGE = 20_000, 2**30
_TOKENS_PER_TASK = 1 << 15
_SCORED_TOKENS = 20_000
_PRIOR_SLOTS_PER_TOPIC = 16  # at least


class TokenList(NamedTuple):
    """The tokens, row by row. The rows are either documents or words."""

    starts: np.ndarray
    topics: np.ndarray  # and after them, slots that are shared out as the rows' prior is
    sources: np.ndarray  # each token's row in the other list
    places: np.ndarray  # and its place there
    tasks: list[slice]

    def starts_of(self, rows: slice) -> np.ndarray:
        return self.starts[rows.start : rows.stop + 1]


def suits_lists(corpus: Corpus, priors: Priors) -> bool:
    """A copied token stands for a count only if all weigh 1, and the slots serve a single β."""
    n_tokens = corpus.word_totals.sum()
    is_short = n_tokens < _SHORT_TEXT_TOKENS * corpus.n_filled
    return (
        len(priors.document) >= (_FEWEST_TOPICS_OF_SHORT_TEXTS if is_short else _FEWEST_TOPICS)
        and _TOKEN_RANGE[0] <= n_tokens < _TOKEN_RANGE[1]
        and priors.word.min() == priors.word.max()
        and has_whole_tokens(corpus)
    )


class ListChain(Chain):
    """The tokens' first topics are drawn under ``start`` (words by topics), or else at random."""

    def __init__(
        self,
        corpus: Corpus,
        start: np.ndarray | None,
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
            self._draw_by_word(start)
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
            self._words, self._word_prior, self._documents, self._priors.document, True, period
        )
        return log_likelihood / -(-self._n_tokens // period)

    @property
    def _word_prior(self) -> np.ndarray:
        return np.full(self._n_topics, self._priors.word[0])

    def _sample_documents(self, *, inherit: bool) -> np.ndarray:
        return self._sample(
            self._documents, self._priors.document, self._words, self._word_prior, inherit, 0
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
        reciprocals = 1 / (self._topic_totals + self._priors.word.sum())
        prior, source_prior, reciprocals = np.array([prior, source_prior, reciprocals], np.float32)
        results = self._map_seeded(
            lambda task, seed: _kernels.gibbs_lists.sample(
                rows.starts_of(task),
                rows.topics,
                rows.sources,
                rows.places,
                sources.starts,
                sources.topics,
                prior,
                source_prior,
                reciprocals,
                seed,
                inherit,
                score_period,
            ),
            rows.tasks,
        )
        totals, log_likelihoods = zip(*results, strict=True)
        return np.sum(totals, axis=0), sum(log_likelihoods)

    def _draw_by_word(self, counts: np.ndarray) -> None:
        words, prior = self._words, self._priors.word[0]
        self._map_seeded(
            lambda task, seed: gibbs_counts.draw_by_row(
                words.starts_of(task), counts[task, : self._n_topics], prior, seed, words.topics
            ),
            words.tasks,
        )

    def _map_seeded[Result](
        self, function: Callable[[slice, int], Result], tasks: list[slice]
    ) -> list[Result]:
        seeds = self._rng.integers(2**64, size=len(tasks), dtype=np.uint64).tolist()
        return self._workers.map(lambda i: function(tasks[i], seeds[i]), range(len(tasks)))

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
        words = self._words
        self._workers.map(
            lambda rows: gibbs_counts.add_list_counts(
                words.starts_of(rows), words.topics, self._sample_sum[rows]
            ),
            words.tasks,
        )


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
