"""What the estimators that take a matrix have in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core import _dask
from .._core._corpus import MAX_ENTRY, MAX_WORDS, Corpus
from .._core._dask import AnyCorpus
from .._core._memory import check_memory
from .._core._mixins import TopicNamesMixin, atomic, on_snapshot, restored_on_failure
from .._core._parallel import Workers, single_threaded_blas
from .._core._saving import VersionedStateMixin
from .._core._validation import array_checks, check_integer, check_structure
from .._core.linalg._padded import as_padded

MAX_TOPICS = 65_535  # The Gibbs samplers keep each token's topic in 16 bits.


class GrowingVocabularyMixin:
    """For estimators with ``partial_fit``, to which a column of zeros is a word not yet seen."""

    components_: np.ndarray
    n_features_in_: int
    _check_components: Callable[..., None]

    @atomic
    def grow_vocabulary(self, vocabulary: int | Sequence[str] | np.ndarray) -> Self:
        """Make room for new words, as columns after the present ones.

        They have no weight until ``partial_fit`` has seen them.

        Parameters
        ----------
        vocabulary : int or array-like of str
            The new number of columns, or the names of all columns, the present ones first.

        Returns
        -------
        self
        """
        check_is_fitted(self, "components_")
        self._check_components()
        n_words = self.n_features_in_
        named = [a for a in ("feature_names", "feature_names_in_") if vars(self).get(a) is not None]
        if np.ndim(vocabulary) == 0:
            if named:
                raise ValueError("This model knows its words, so give the names of all columns.")
            new_n_words = check_integer(vocabulary, "vocabulary", n_words, MAX_WORDS)
        else:
            names = np.asarray(vocabulary, object)
            new_n_words = len(names)
            old_names = [list(getattr(self, attribute)) for attribute in named]
            if new_n_words < n_words or any(old != list(names[:n_words]) for old in old_names):
                raise ValueError(f"vocabulary must begin with the model's {n_words:,} words.")
        check_memory(8 * len(self.components_) * new_n_words, "The grown vocabulary")
        padding = (0, new_n_words - n_words), (0, 0)
        self.components_ = np.pad(np.ascontiguousarray(self.components_.T), padding).T
        self.n_features_in_ = new_n_words
        for attribute in named:
            setattr(self, attribute, names)
        return self


class MatrixTopicModel(VersionedStateMixin, TopicNamesMixin, TransformerMixin, BaseEstimator):
    """Validation and ``transform``; a subclass supplies ``fit``, ``score`` and ``_transform``."""

    n_jobs: int | None
    components_: np.ndarray
    _with_row_data: Callable[..., Any]  # if ``transform`` takes more than X

    def transform(self, X: Any) -> np.ndarray:
        """Give each document its topic weights. A row depends on that document alone.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            For a Dask array, a lazy Dask array.
        """
        return self._transform_input(X)

    @on_snapshot
    def _transform_input(self, X: Any, **per_document: Any) -> np.ndarray:
        check_is_fitted(self, "components_")
        per_document = {name: value for name, value in per_document.items() if value is not None}
        if _dask.is_dask(X):
            self._check_columns(X, reset=False)
            return _dask.transform(self, X, _result_type(X), per_document)
        # Only the weights that it needs are checked, so that a short document is quick.
        corpus, dtype = self._read(X, reset=False, check_weights=False)
        if per_document:
            corpus = self._with_row_data(corpus, **per_document)
        n_weights = corpus.n_documents * len(self.components_)
        check_memory(12 * n_weights, f"Transforming {corpus.n_documents:,} documents at once")
        with Workers(self.n_jobs) as workers:
            return np.ascontiguousarray(self._transform(corpus, workers), dtype)

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        raise NotImplementedError

    @contextmanager
    def _fitting(self) -> Iterator[Workers]:
        """The setting of every ``fit`` and ``partial_fit``."""
        with restored_on_failure(self), single_threaded_blas(), Workers(self.n_jobs) as workers:
            yield workers

    def _read(
        self, X: Any, *, reset: bool, check_weights: bool = True, borrow: bool = False
    ) -> tuple[Corpus, type[np.floating]]:
        """The validated documents, and the type of results: float32 only if X is."""
        if _dask.is_dask(X):
            raise TypeError(
                f"This method of {type(self).__name__} needs X in memory: pass X.compute(), or "
                "a block of it. PLSA, ARTMTransformer, GibbsLDA, DMM and LSI can fit a Dask array."
            )
        check_structure(X)
        if reset:
            self._forget_topic_names()
        else:
            self._check_components(check_weights)
        X = validate_data(self, X, reset=reset, **array_checks(self._needs_non_negative))
        return Corpus.from_matrix(X, borrow=borrow), _result_type(X)

    def _read_anywhere(
        self, X: Any, *, reset: bool, borrow: bool = False
    ) -> tuple[AnyCorpus, type[np.floating]]:
        """The same, but a Dask array stays where it is."""
        if not _dask.is_dask(X):
            return self._read(X, reset=reset, borrow=borrow)
        self._check_columns(X, reset=reset)
        read = partial(_read_block, self._needs_non_negative)
        return _dask.DaskCorpus.from_array(X, read), _result_type(X)

    def _check_columns(self, X: Any, *, reset: bool) -> None:
        _dask.check_row_blocks(X)
        if reset:
            self._forget_topic_names()
        else:
            self._check_components()
        validate_data(self, X, reset=reset, skip_check_array=True)

    def _check_components(self, check_weights: bool = True) -> None:
        """Users may edit or replace ``components_``, and kernels trust its shape."""
        components, shape = self.components_, (self._n_fitted_topics, self.n_features_in_)
        is_array = isinstance(components, np.ndarray) and not isinstance(components, np.matrix)
        if not (is_array and components.dtype in (np.float32, np.float64)):
            got = components.dtype if is_array else type(components).__name__
            raise TypeError(f"components_ must be an array of float32 or float64, got {got}.")
        if components.shape != shape:
            raise ValueError(
                f"components_ has shape {components.shape}, but the model was fitted with "
                f"{shape}. Change the topics with edit_topics, or add words with grow_vocabulary."
            )
        if check_weights:
            self._check_weights(components)

    def _check_weights(self, weights: np.ndarray) -> None:
        low, high = self._weight_range
        for extreme in float(weights.min(initial=0)), float(weights.max(initial=0)):
            if not low <= extreme / 1.001 <= high:
                raise ValueError(
                    f"components_ holds {extreme:g}, but the weights of {type(self).__name__} "
                    f"must lie between {low:g} and {high:g}."
                )

    def _gather_words(self, corpus: Corpus) -> tuple[Corpus, np.ndarray]:
        """A padded array of words by topics, and the corpus numbered to match it.

        A small corpus gets one row per entry, so that its cost does not grow with the vocabulary.
        """
        weights = self.components_.T
        if corpus.n_entries < corpus.n_words:
            weights = weights[corpus.words]
            renumbered = np.arange(corpus.n_entries, dtype=np.int32)
            corpus = replace(corpus, words=renumbered, n_words=corpus.n_entries)
        self._check_weights(weights)
        return corpus, as_padded(weights)

    @property
    def _n_fitted_topics(self) -> int:
        return len(self.topic_totals_)

    _needs_non_negative = True
    _weight_range = 0.0, MAX_ENTRY

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._needs_non_negative
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _read_block(non_negative: bool, block: Any) -> Corpus:
    check_structure(block)
    return Corpus.from_matrix(check_array(block, input_name="X", **array_checks(non_negative)))


def _result_type(X: Any) -> type[np.floating]:
    return np.float32 if X.dtype == np.float32 else np.float64
