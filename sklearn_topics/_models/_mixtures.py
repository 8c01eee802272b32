"""Documents' mixtures under fixed topics: the inner loop of EM, and the fold-in."""

import numpy as np

from .. import _kernels
from .._core._corpus import Corpus
from .._core._parallel import Workers
from .._core.linalg._padded import as_padded, padded_empty, task_blocks
from ._priors import N_COEFFICIENTS, OFFSET, SLOPE, DocumentPrior

# Cap the work per entry, so that a block holds enough documents to group them by length.
_MOST_WORK_PER_ENTRY = 2048


class FoldIn:
    """Finds mixtures under a prior, starting from equal weights on the ``living`` topics.

    Each iteration sets θ_td ∝ max(n_td + r_td, 0), where r_td is all that the prior adds.
    """

    def __init__(
        self, prior: DocumentPrior, n_iterations: int, living: np.ndarray | None = None
    ) -> None:
        self.prior, self.n_iterations, self.n_topics = prior, n_iterations, len(prior.alpha)
        self._living = np.ones(self.n_topics, bool) if living is None else living
        self._start = as_padded(self._living[None])
        self._coefficients = np.zeros((self._start.shape[1], N_COEFFICIENTS), np.float32)
        if prior.coefficients is not None:
            self._coefficients[: self.n_topics] = prior.coefficients
        self._coefficients[: self.n_topics, OFFSET] += prior.alpha
        self._adds_nothing = not self._coefficients.any()
        self._coefficients[:, SLOPE] += 1
        self._coefficients *= self._start.T

    def mixtures(self, corpus: Corpus, phi: np.ndarray, workers: Workers) -> np.ndarray:
        """Documents by topics. A document that no topic explains gets zeros."""
        theta = padded_empty(corpus.n_documents, self.n_topics)
        blocks = self.blocks(corpus)
        workers.map(lambda rows: self.infer(corpus.rows(rows), phi, theta[rows]), blocks)
        return theta[:, : self.n_topics]

    def blocks(self, corpus: Corpus) -> list[slice]:
        """The documents of each task."""
        work_per_entry = (self._start.shape[1] + 16) * (self.n_iterations + 3) // 2
        return task_blocks(corpus, min(work_per_entry, _MOST_WORK_PER_ENTRY))

    def infer(
        self, block: Corpus, phi: np.ndarray, theta: np.ndarray, p: np.ndarray | None = None
    ) -> None:
        """Fill the padded array ``theta``, and ``p`` with each entry's probability p_dw."""
        start, n_iterations, offsets = self._start, self.n_iterations, self.prior.offsets(block)
        if self.prior.additions:
            self._iterate_in_numpy(block, phi, offsets, theta)
            start, n_iterations = theta, 0
        own = as_padded((offsets - self.prior.alpha) * self._living) if offsets.ndim == 2 else None
        coefficients = None if self._adds_nothing and own is None else self._coefficients
        _kernels.em.infer(
            *block.arrays, phi, self.n_topics, n_iterations, start, theta, p, coefficients, own
        )

    def _iterate_in_numpy(
        self, block: Corpus, phi: np.ndarray, offsets: np.ndarray, theta: np.ndarray
    ) -> None:
        theta[:] = self._start
        mixtures, lengths = theta[:, : self.n_topics], block.document_totals[:, None]
        for _ in range(self.n_iterations):
            _kernels.em.infer(*block.arrays, phi, self.n_topics, 1, theta, theta, normalize=False)
            counts = mixtures * lengths
            total = counts + offsets + sum(addition(counts) for addition in self.prior.additions)
            total = np.maximum(total, 0) * self._living * (lengths > 0)
            mixtures[:] = total / np.maximum(total.sum(axis=1, keepdims=True), 1e-300)
