"""The counts of the sampler that weighs every topic, and histograms of counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._core._blocks import even_slices
from ..._core._parallel import Workers
from ..._core.linalg._padded import padded_zeros
from ..._kernels import gibbs_counts
from ._grid import Tokens
from ._priors import Histogram

_COUNTS_PER_TASK = 1 << 18  # enough to hide a task's Python overhead


@dataclass(frozen=True, eq=False)
class FrozenCounts:
    """Counts that a chain does not redraw: each word's ``share`` of its row, plus its ``floor``."""

    counts: np.ndarray  # words by topics: float32, C-ordered, and perhaps padded
    n_topics: int
    shares: np.ndarray
    floors: np.ndarray
    word_totals: np.ndarray

    @classmethod
    def whole(cls, counts: np.ndarray, n_topics: int | None = None) -> FrozenCounts:
        n_words, n_topics = len(counts), n_topics or counts.shape[1]
        return cls(counts, n_topics, np.ones(n_words), np.zeros(n_words), row_sums(counts))

    @classmethod
    def even(cls, phi: np.ndarray, n_topics: int, n_tokens: float) -> FrozenCounts:
        """Topics of equal size. This uses up ``phi``."""
        phi *= n_tokens / n_topics
        return cls.whole(phi, n_topics)

    @cached_property
    def topic_totals(self) -> np.ndarray:
        totals = np.einsum("w,wt->t", self.shares.astype(np.float32), self.counts)
        return totals[: self.n_topics].astype(float) + self.floors.sum()


def row_sums(counts: np.ndarray) -> np.ndarray:
    return np.einsum("wt->w", counts).astype(float)


class FixedPointCounts:
    """Rows by topics. A power of two scales each row, so that its limit nearly fills int32."""

    def __init__(self, row_limits: np.ndarray, n_topics: int, workers: Workers) -> None:
        self.values = padded_zeros(len(row_limits), n_topics).view(np.int32)
        self.scales = np.ldexp(np.float32(1), 30 - np.frexp(np.maximum(row_limits, 1))[1])
        self._n_topics = n_topics
        self._limit = row_limits.max()
        self._workers = workers

    def add_tokens(self, rows: np.ndarray, cell: Tokens) -> np.ndarray:
        """Returns what each topic gains."""
        gains = gibbs_counts.add_tokens(rows, cell.weights, cell.topics, self.scales, self.values)
        return gains[: self._n_topics]

    def add(self, values: np.ndarray, factors: Any, offsets: Any, sign: int) -> None:
        """Add or subtract ``values`` times each row's factor, plus its offset.

        A single row of ``values`` serves all rows.
        """
        values = np.asarray(values, np.float32, order="C")[..., : self._n_topics]
        values = np.broadcast_to(values, (len(self.values), self._n_topics))
        # A row of zeros can have any factor, even one that float32 cannot hold.
        factors = np.minimum(self.scales * factors, 1e38).astype(np.float32)
        offsets = (self.scales * offsets).astype(np.float32)
        self._workers.map(
            lambda rows: gibbs_counts.add_scaled(
                values[rows], factors[rows], offsets[rows], sign, self.values[rows]
            ),
            self._blocks(),
        )

    def add_to(self, out: np.ndarray, prior: np.ndarray | float) -> None:
        """Add the counts to ``out``, without each row's ``prior``."""
        scaled = (self.scales * prior).astype(np.float32)
        self._workers.map(
            lambda rows: gibbs_counts.add_whole_counts(
                self.values[rows], self.scales[rows], scaled[rows], out[rows]
            ),
            self._blocks(),
        )

    def histogram(self) -> Histogram:
        return count_histogram(
            lambda rows, out: gibbs_counts.add_histograms(
                self.values[rows], self.scales[rows], out
            ),
            self._blocks(self._workers.n_threads),
            self._limit,
            self._n_topics,
            self._workers,
        )

    def _blocks(self, at_most: int = 2**31) -> list[slice]:
        return even_slices(len(self.values), min(self.values.size // _COUNTS_PER_TASK + 1, at_most))


def count_histogram(
    add: Callable[[slice, np.ndarray], None],
    blocks: list[slice],
    limit: float,
    n_topics: int,
    workers: Workers,
) -> Histogram:
    """Sums of integers do not depend on how the rows are shared out, so any ``blocks`` will do."""

    def count(rows: slice) -> np.ndarray:
        out = np.zeros((np.searchsorted(gibbs_counts.BIN_VALUES, limit) + 1, n_topics), np.int64)
        add(rows, out)
        return out

    frequencies = np.sum(workers.map(count, blocks), axis=0)
    bins, topics = np.nonzero(frequencies)
    return Histogram(topics, gibbs_counts.BIN_VALUES[bins], frequencies[bins, topics])
