"""Tables of counts in fixed point, as the sampler keeps them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .._kernels import gibbs_counts
from .._parallel import Workers
from .._tables import zero_table
from ._priors import Histogram

_CELLS_PER_TASK = 1 << 18


class CountTable:
    """Rows by topics. A power of two scales each row, so that its total nearly fills int32."""

    def __init__(self, row_totals: np.ndarray, n_topics: int, workers: Workers) -> None:
        self.values = zero_table(len(row_totals), n_topics).view(np.int32)
        exponents = np.frexp(np.maximum(row_totals, 1))[1]
        self.scales = np.ldexp(np.float32(1), 30 - exponents)
        self.n_topics = n_topics
        self._n_bins = np.searchsorted(gibbs_counts.BIN_VALUES, row_totals.max()) + 1
        self._workers = workers

    def for_rows(self, function: Callable[[slice], object]) -> None:
        """Call the function on runs of rows that fit the cache, in threads."""
        step = max(_CELLS_PER_TASK // self.n_topics, 1)
        self._workers.map(function, [slice(i, i + step) for i in range(0, len(self.values), step)])

    def encode(self, counts: np.ndarray, rows: slice, unit: float) -> np.ndarray:
        """Some rows of ``counts / unit`` in fixed point."""
        return (counts[rows] * (self.scales[rows, None].astype(float) / unit)).astype(np.int32)

    def fill(self, counts: np.ndarray | None, unit: float) -> None:
        def fill_rows(rows: slice) -> None:
            encoded = 0 if counts is None else self.encode(counts, rows, unit)
            self.values[rows, : self.n_topics] = encoded

        self.for_rows(fill_rows)

    def histogram(self) -> Histogram:
        def count(rows: slice) -> np.ndarray:
            out = np.zeros((self._n_bins, self.n_topics), np.int64)
            gibbs_counts.add_histograms(self.values[rows], self.scales[rows], out)
            return out

        # Sums of integers do not depend on how the rows are shared out.
        step = max(
            -(-len(self.values) // self._workers.n_threads), _CELLS_PER_TASK // self.n_topics
        )
        shares = [slice(i, i + step) for i in range(0, len(self.values), step)]
        frequencies = np.sum(self._workers.map(count, shares), axis=0)
        bins, topics = np.nonzero(frequencies)
        return Histogram(topics, gibbs_counts.BIN_VALUES[bins], frequencies[bins, topics])
