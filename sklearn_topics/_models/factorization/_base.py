"""What LSI and NMF have in common."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from ..._core._corpus import Corpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers, single_threaded_blas
from ..._core._validation import check_structure
from ..._core.linalg._dense import inner_products
from ..._core.linalg._padded import multiply, task_blocks
from .._base import GrowingVocabularyMixin, MatrixTopicModel
from .._streams import remembered


class Factorization(GrowingVocabularyMixin, MatrixTopicModel):
    """Models X as ``transform(X) @ components_``, with least squared error."""

    half_life: float | None
    n_samples_seen_: int
    _n_documents: float  # by weight

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Rebuild documents from their topic weights.

        Parameters
        ----------
        X : array-like of shape (n_documents, n_components)
            Weights, as ``transform`` gives them.

        Returns
        -------
        ndarray of shape (n_documents, n_words)
        """
        check_is_fitted(self, "components_")
        self._check_components()
        check_structure(X)
        weights = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
        if weights.shape[1] != len(self.components_):
            raise ValueError(
                f"X has {weights.shape[1]} columns, but {type(self).__name__} has "
                f"{len(self.components_)} components. Pass the output of transform."
            )
        return weights @ self.components_

    def score(self, X: Any, y: Any = None) -> float:
        """The share of the squared norm of X that the model reconstructs.

        It grows with ``n_components``, even on new documents, so choose that by coherence.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights.
        y : ignored

        Returns
        -------
        float
            At most 1, and 0 if X is all zeros.
        """
        check_is_fitted(self, "components_")
        corpus, _ = self._read_anywhere(X, reset=False)
        with Workers(self.n_jobs) as workers:
            step = partial(self._squared_norms, overlaps=self._overlaps(workers))
            reconstructed, whole = corpus.total(step, workers)
        return min(reconstructed / whole, 1.0) if corpus.n_entries else 0.0

    def _fade(self, n_new: int) -> float:
        """Weigh the earlier documents against new ones that count as 1. Returns the factor."""
        weights = [remembered(n, self.half_life) for n in (n_new, self.n_samples_seen_ + n_new)]
        n_earlier = n_new * (weights[1] - weights[0]) / weights[0]
        kept = n_earlier / self._n_documents if self._n_documents else 0
        self._n_documents = n_earlier
        return kept

    def _squared_norms(
        self, corpus: Corpus, overlaps: np.ndarray, workers: Workers
    ) -> tuple[float, float]:
        """What the model reconstructs of the documents' squared norm, and all of it."""
        corpus, dense = self._gather_words(corpus)
        n_topics = len(overlaps)

        def reconstructed(rows: slice) -> float:
            alone = Workers(1)
            projections = multiply(corpus.rows(rows), dense, alone)
            weights = self._weights(projections, overlaps, alone)[:, :n_topics].astype(float)
            return float(np.vdot(2 * projections[:, :n_topics] - weights @ overlaps, weights))

        with single_threaded_blas():
            parts = workers.map(reconstructed, task_blocks(corpus, dense.shape[1]))
        return sum(parts), squared_norm(corpus.counts)

    def _weights(
        self, projections: np.ndarray, overlaps: np.ndarray, workers: Workers
    ) -> np.ndarray:
        """Documents' topic weights, given their inner products with the topics."""
        return projections

    def _overlaps(self, workers: Workers) -> np.ndarray:
        """The topics' inner products with each other."""
        with single_threaded_blas():
            return inner_products(self.components_.T, self.components_.T, workers)


def squared_norm(values: np.ndarray) -> float:
    return float(np.einsum("i,i", values, values, dtype=float))


def safe_scale(squared_norm: float) -> float:
    """A power of two to divide a matrix by, so that its fourth powers stay within float32."""
    if squared_norm == 0 or 1 <= squared_norm <= 1e12:
        return 1.0
    return 2.0 ** round(np.log2(squared_norm) / 2)


def divided(corpus: Corpus, scale: float) -> Corpus:
    return corpus if scale == 1 else corpus.with_counts(corpus.counts / np.float64(scale))


def as_components(columns: np.ndarray, is_kept: np.ndarray, n_components: int) -> np.ndarray:
    """Topics by all words, from the kept words by the first topics. The rest is zero."""
    check_memory(4 * len(is_kept) * n_components, f"A model of {n_components:,} components")
    by_word = np.zeros((len(is_kept), n_components), np.float32)
    by_word[is_kept, : columns.shape[1]] = columns
    return by_word.T
