"""What the estimators that take a matrix have in common."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ._corpus import Corpus
from ._parallel import Workers, single_threaded_blas
from ._validation import check_structure

MAX_TOPICS = 65_535


@contextmanager
def restored_on_failure(estimator: BaseEstimator) -> Iterator[None]:
    """Undo a fit that fails or is interrupted. Fits replace arrays, and never change them."""
    state = vars(estimator).copy()
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(state)
        raise


class TopicNamesMixin(ClassNamePrefixFeaturesOutMixin):
    """Names the output columns, by ``topic_names_`` where ``edit_topics`` has set it."""

    components_: np.ndarray

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each topic: as ``edit_topics`` did, or else by the estimator and its number.

        Parameters
        ----------
        input_features : array-like of str, optional
            Only checked against the names seen in ``fit``.

        Returns
        -------
        ndarray of str objects
        """
        numbered = super().get_feature_names_out(input_features)
        names = getattr(self, "topic_names_", numbered)
        return np.where(names == "", numbered, names)

    def _forget_topic_names(self) -> None:
        """For a fit from scratch, whose topics are new ones."""
        self.__dict__.pop("topic_names_", None)

    @property
    def _n_features_out(self) -> int:
        return self.components_.shape[0]


class MatrixTopicModel(TopicNamesMixin, TransformerMixin, BaseEstimator):
    """Validation and ``transform``; a subclass supplies ``fit``, ``score`` and ``_transform``."""

    n_jobs: int | None
    components_: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        """Give each document its topic weights. A row depends on that document alone.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
        """
        check_is_fitted(self, "components_")
        corpus, dtype = self._read(X, reset=False)
        with Workers(self.n_jobs) as workers:
            return np.ascontiguousarray(self._transform(corpus, workers), dtype)

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        raise NotImplementedError

    @contextmanager
    def _fitting(self) -> Iterator[Workers]:
        """The setting of every ``fit`` and ``partial_fit``."""
        with restored_on_failure(self), single_threaded_blas(), Workers(self.n_jobs) as workers:
            yield workers

    def _read(self, X: Any, *, reset: bool) -> tuple[Corpus, type[np.floating]]:
        """The validated documents, and the type of results: float32 only if X is."""
        check_structure(X)
        if reset:
            self._forget_topic_names()
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            # Counts stay as they are, to be converted once.
            dtype=[np.float64, np.float32, np.int64, np.int32],
            ensure_non_negative=self._needs_non_negative,
        )
        return Corpus.from_matrix(X), np.float32 if X.dtype == np.float32 else np.float64

    _needs_non_negative = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._needs_non_negative
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
