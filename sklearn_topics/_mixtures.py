"""Documents' mixtures under fixed topics: the inner loop of EM, and the fold-in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from . import _kernels
from ._corpus import Corpus
from ._parallel import Workers
from ._tables import task_blocks, zero_table


@dataclass(eq=False)
class MixtureRule:
    """How a mixture is found. From equal weights on the ``living`` topics, each iteration sets

        θ_td ∝ max(n_td + slope_t n_td + offset_t + offset_per_token_t n_d + additions, 0)

    where each of ``additions`` maps the n_td of a block of documents to an array like it.
    """

    living: np.ndarray
    n_iterations: int
    slope: np.ndarray | float = 0.0
    offset: np.ndarray | float = 0.0
    offset_per_token: np.ndarray | float = 0.0
    additions: list[Callable[[np.ndarray], np.ndarray]] = field(default_factory=list)

    @cached_property
    def _table(self) -> np.ndarray:
        """The kernel's three rows of coefficients, then the first mixture."""
        table = zero_table(4, len(self.living))
        rows = table[:, : len(self.living)]
        rows[0], rows[1], rows[2], rows[3] = 1 + self.slope, self.offset, self.offset_per_token, 1
        rows *= self.living
        return table

    def infer(
        self,
        block: Corpus,
        phi: np.ndarray,
        theta: np.ndarray,
        probabilities: np.ndarray | None = None,
    ) -> None:
        """Fill the table ``theta``, and ``probabilities`` with each entry's p_dw."""
        theta[:] = self._table[3]
        n_iterations = self.n_iterations
        if self.additions:
            self._iterate_in_numpy(block, phi, theta)
            n_iterations = 0
        _kernels.em.infer(*block.arrays, phi, self._table, n_iterations, theta, probabilities)

    def _iterate_in_numpy(self, block: Corpus, phi: np.ndarray, theta: np.ndarray) -> None:
        plain = MixtureRule(self.living, 1)._table
        lengths = block.document_totals[:, None]
        mixtures = theta[:, : len(self.living)]
        for _ in range(self.n_iterations):
            _kernels.em.infer(*block.arrays, phi, plain, 1, theta, normalize=False)
            counts = mixtures * lengths
            total = (1 + self.slope) * counts + self.offset + self.offset_per_token * lengths
            total += sum(addition(counts) for addition in self.additions)
            total = np.maximum(total, 0) * self.living * (lengths > 0)
            mixtures[:] = total / np.maximum(total.sum(axis=1, keepdims=True), 1e-300)

    def blocks(self, corpus: Corpus, phi: np.ndarray) -> list[slice]:
        """The documents of each task."""
        return task_blocks(corpus, (phi.shape[1] + 16) * (self.n_iterations + 3) // 4)


def fold_in(corpus: Corpus, phi: np.ndarray, rule: MixtureRule, workers: Workers) -> np.ndarray:
    """A table of documents by topics. A document that no topic explains gets zeros."""
    theta = zero_table(corpus.n_documents, phi.shape[1])
    workers.map(
        lambda rows: rule.infer(corpus.rows(rows), phi, theta[rows]), rule.blocks(corpus, phi)
    )
    return theta
