"""Documents' mixtures under fixed topics: the inner loop of EM, and the fold-in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import _kernels
from .._core._corpus import Corpus
from .._core._parallel import Workers
from .._core.linalg._padded import as_padded, padded_empty, task_blocks

# However many the topics, a task needs enough documents to find some of like length.
_MOST_WORK_PER_ENTRY = 2048


def make_terms(
    n_topics: int,
    *,
    slope: Any = 0,
    offset: Any = 0,
    offset_per_token: Any = 0,
    sparsing: Any = 0,
    limit: Any = 0,
) -> np.ndarray:
    terms = np.empty((n_topics, 5))
    for column, term in enumerate((slope, offset, offset_per_token, sparsing, limit)):
        terms[:, column] = term
    return terms


@dataclass(eq=False)
class MixtureRule:
    """How a mixture is found. From equal weights on the ``living`` topics, each iteration sets

        θ_td ∝ max(n_td + r_td, 0), where
        r_td = slope_t n_td + offset_t + offset_per_token_t n_d
               − min(sparsing_t, max_s limit_s n_sd) + additions

    The kernel applies the ``terms``; each of ``additions`` maps a block's n_td to an array like it.
    """

    living: np.ndarray
    n_iterations: int
    terms: np.ndarray | None = None
    additions: list[Callable[[np.ndarray], np.ndarray]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._start = as_padded(self.living[None])
        self._coefficients = None
        if self.terms is not None and self.terms.any():
            self._coefficients = np.zeros((self._start.shape[1], 5), np.float32)
            self._coefficients[: len(self.living)] = self.terms * self.living[:, None]
            self._coefficients[:, 0] += self._start[0]

    def infer(
        self,
        block: Corpus,
        phi: np.ndarray,
        theta: np.ndarray,
        probabilities: np.ndarray | None = None,
    ) -> None:
        """Fill the table ``theta``, and ``probabilities`` with each entry's p_dw."""
        start, n_iterations = self._start, self.n_iterations
        if self.additions:
            self._iterate_in_numpy(block, phi, theta)
            start, n_iterations = theta, 0
        rule = len(self.living), self._coefficients, n_iterations
        _kernels.em.infer(*block.arrays, phi, *rule, start, theta, probabilities)

    def _iterate_in_numpy(self, block: Corpus, phi: np.ndarray, theta: np.ndarray) -> None:
        n_topics, lengths = len(self.living), block.document_totals[:, None]
        theta[:] = self._start
        mixtures = theta[:, :n_topics]
        for _ in range(self.n_iterations):
            _kernels.em.infer(*block.arrays, phi, n_topics, None, 1, theta, theta, normalize=False)
            counts = mixtures * lengths
            total = counts + sum(addition(counts) for addition in self.additions)
            if self.terms is not None:
                total += apply_terms(self.terms, counts, lengths)
            total = np.maximum(total, 0) * self.living * (lengths > 0)
            mixtures[:] = total / np.maximum(total.sum(axis=1, keepdims=True), 1e-300)

    def blocks(self, corpus: Corpus, phi: np.ndarray) -> list[slice]:
        """The documents of each task."""
        work_per_entry = (phi.shape[1] + 16) * (self.n_iterations + 3) // 2
        return task_blocks(corpus, min(work_per_entry, _MOST_WORK_PER_ENTRY))


def apply_terms(terms: np.ndarray, counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The r_td that the kernel would add."""
    slope, offset, offset_per_token, sparsing, limit = terms.T
    most = (limit * counts).max(axis=1, keepdims=True)
    return slope * counts + offset + offset_per_token * lengths - np.minimum(sparsing, most)


def fold_in(corpus: Corpus, phi: np.ndarray, rule: MixtureRule, workers: Workers) -> np.ndarray:
    """A table of documents by topics. A document that no topic explains gets zeros."""
    theta = padded_empty(corpus.n_documents, phi.shape[1])
    workers.map(
        lambda rows: rule.infer(corpus.rows(rows), phi, theta[rows]), rule.blocks(corpus, phi)
    )
    return theta
