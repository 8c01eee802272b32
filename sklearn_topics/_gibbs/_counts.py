"""Tables of counts in fixed point, as the sampler keeps them."""

from __future__ import annotations

import numpy as np

from .._kernels import gibbs_counts
from .._linalg._tables import zero_table
from .._utils._parallel import Workers
from ._grid import Tokens
from ._priors import Histogram

_CELLS_PER_TASK = 1 << 19


class CountTable:
    """Rows by topics. A power of two scales each row, so that its limit nearly fills int32."""

    def __init__(self, row_limits: np.ndarray, n_topics: int, workers: Workers) -> None:
        self.values = zero_table(len(row_limits), n_topics).view(np.int32)
        self.scales = np.ldexp(np.float32(1), 30 - np.frexp(np.maximum(row_limits, 1))[1])
        self._n_topics = n_topics
        self._n_bins = np.searchsorted(gibbs_counts.BIN_VALUES, row_limits.max()) + 1
        self._workers = workers

    def add_tokens(self, rows: np.ndarray, cell: Tokens) -> None:
        gibbs_counts.add_tokens(rows, cell.weights, cell.topics, self.scales, self.values)

    def add_counts(self, counts: np.ndarray, factor: float) -> None:
        """Add ``factor * counts``. The opposite factor undoes this exactly."""

        def add(rows: slice) -> None:
            scaled = counts[rows] * (factor * self.scales[rows, None].astype(float))
            self.values[rows, : self._n_topics] += scaled.astype(np.int32)

        self._workers.map(add, self._runs())

    def add_prior(
        self, by_row: np.ndarray | float, by_topic: np.ndarray | float, sign: int
    ) -> None:
        """Add or subtract the outer product."""
        scaled = (self.scales * by_row).astype(np.float32)
        columns = np.full(self._n_topics, by_topic, np.float32)
        self._workers.map(
            lambda rows: gibbs_counts.add_prior(scaled[rows], columns, sign, self.values[rows]),
            self._runs(),
        )

    def histogram(self) -> Histogram:
        def count(rows: slice) -> np.ndarray:
            out = np.zeros((self._n_bins, self._n_topics), np.int64)
            gibbs_counts.add_histograms(self.values[rows], self.scales[rows], out)
            return out

        # Sums of integers do not depend on how the rows are shared out.
        share = min(self.values.size // self._workers.n_threads + 1, 256 * _CELLS_PER_TASK)
        runs = self._runs(max(share, _CELLS_PER_TASK // 4))
        frequencies = np.sum(self._workers.map(count, runs), axis=0)
        bins, topics = np.nonzero(frequencies)
        return Histogram(topics, gibbs_counts.BIN_VALUES[bins], frequencies[bins, topics])

    def _runs(self, n_cells: int = _CELLS_PER_TASK) -> list[slice]:
        step = -(-n_cells // self.values.shape[1])
        return [slice(start, start + step) for start in range(0, len(self.values), step)]
