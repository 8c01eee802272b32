"""Weightings of counts, for the models that minimize a squared error."""

from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core._containers import keeps_row_labels
from .._core._dask import check_row_blocks, compute_each, is_dask, map_rows
from .._core._mixins import FixedOutputMixin
from .._core._saving import VersionedStateMixin
from .._core._validation import check_option, check_structure
from ._sparse import csr_type


class WordSums(NamedTuple):
    """What the weights depend on. The sums of blocks of documents add up."""

    n_documents: int
    document_frequencies: np.ndarray
    totals: np.ndarray
    n_log_n: np.ndarray


class WordWeigher(
    VersionedStateMixin,
    FixedOutputMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Gives each count ``log1p`` of it times its word's weight, which a subclass learns."""

    def __init__(self, *, norm: str | None = "l2") -> None:
        self.norm = norm

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the words' weights.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts, in memory or in a Dask array.
        y : ignored

        Returns
        -------
        self
        """
        if self.norm is not None:
            check_option(self.norm, "norm", ("l1", "l2"))
        if is_dask(X):
            check_row_blocks(X)
            validate_data(self, X, skip_check_array=True)
            parts = compute_each(list(X.to_delayed()[:, 0]), copy(self)._sum_words)
            sums = WordSums._make(map(sum, zip(*parts, strict=True)))
            if not sums.n_documents:
                raise ValueError("X has no documents.")
        else:
            sums = self._sum_words(X, reset=True)
        self.weights_ = self._word_weights(sums)
        return self

    @keeps_row_labels
    def transform(self, X: Any) -> sp.csr_matrix | sp.csr_array:
        """Weigh counts.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts. A Dask array gives a lazy Dask array.

        Returns
        -------
        CSR matrix of shape (n_documents, n_words)
        """
        check_is_fitted(self, "weights_")
        if is_dask(X):
            check_row_blocks(X)
            meta = self.transform(csr_type()((0, X.shape[1]), dtype=X.dtype))
            blocks = list(X.to_delayed()[:, 0])
            return map_rows(copy(self).transform, blocks, X.chunks[0], meta, X.shape[1])
        X = self._read(X, reset=False)
        np.log1p(X.data, out=X.data)
        X.data *= self.weights_[X.indices]
        X.eliminate_zeros()
        return normalize(X, self.norm, copy=False) if self.norm and X.shape[0] else X

    def _word_weights(self, sums: WordSums) -> np.ndarray:
        raise NotImplementedError

    def _sum_words(self, X: Any, reset: bool = False) -> WordSums:
        X = self._read(X, reset=reset)
        counts = X.data.astype(np.float64, copy=False)
        terms = None, counts, counts * np.log(counts)
        return WordSums(X.shape[0], *(np.bincount(X.indices, term, X.shape[1]) for term in terms))

    def _read(self, X: Any, *, reset: bool) -> sp.csr_matrix | sp.csr_array:
        """A canonical copy. A ``Corpus`` would round float64 to float32."""
        check_structure(X)
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            ensure_non_negative=True,
            ensure_min_samples=int(reset),
        )
        X = csr_type()(X, dtype=np.float32 if X.dtype == np.float32 else np.float64, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class LogEntropyTransformer(WordWeigher, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    r"""Damp repeated words, and weigh down those that are spread evenly over the documents.

    A count :math:`n_{dw}` becomes :math:`g_w \ln(1 + n_{dw})`. Over :math:`D` training documents,
    with :math:`p_{dw} = n_{dw} / \sum_d n_{dw}`, the word's weight is
    :math:`g_w = 1 + \sum_d p_{dw} \ln p_{dw} / \ln(D + 1)`, as in gensim's ``LogEntropyModel``.

    Parameters
    ----------
    norm : {"l1", "l2"} or None, default="l2"
        Scale each row to this unit norm.

    Attributes
    ----------
    weights_ : ndarray of shape (n_words,)
        Each word's weight, up to 1 for a word of one document. It is 0 for a word never seen.

    Examples
    --------
    >>> from sklearn_topics.text import LogEntropyTransformer
    >>> LogEntropyTransformer().fit([[1, 3, 0], [1, 0, 0], [1, 0, 0]]).weights_.round(2)
    array([0.21, 1.  , 0.  ])
    """

    __module__ = "sklearn_topics.text"

    def _word_weights(self, sums: WordSums) -> np.ndarray:
        is_seen = sums.totals > 0
        totals = np.where(is_seen, sums.totals, 1)
        entropies = np.log(totals) - sums.n_log_n / totals
        return np.where(is_seen, 1 - entropies / np.log(sums.n_documents + 1), 0)


class EqualVarianceTransformer(WordWeigher, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    r"""Damp repeated words, and scale common ones so that all vary about equally by chance.

    A count :math:`n_{dw}` becomes :math:`g_w \ln(1 + n_{dw})`. For a word in :math:`f_w` training
    documents, where the mean over the words is :math:`\bar f`, the weight is
    :math:`g_w = \sqrt{\bar f / (f_w + \bar f)}`. Under TF-IDF or log-entropy weights, common words
    still vary the most, and :class:`~sklearn_topics.NMF` and :class:`~sklearn_topics.LSI` spend
    topics on single words such as "just" and "think".

    Parameters
    ----------
    norm : {"l1", "l2"} or None, default="l2"
        Scale each row to this unit norm.

    Attributes
    ----------
    weights_ : ndarray of shape (n_words,)
        Each word's weight, nearly 1 for a rare word. It is 0 for a word never seen.

    Examples
    --------
    >>> from sklearn_topics.text import EqualVarianceTransformer
    >>> EqualVarianceTransformer().fit([[1, 3, 0], [1, 0, 0], [1, 0, 0]]).weights_.round(2)
    array([0.63, 0.82, 0.  ])
    """

    __module__ = "sklearn_topics.text"

    def _word_weights(self, sums: WordSums) -> np.ndarray:
        frequencies = sums.document_frequencies
        is_seen = frequencies > 0
        # Adding the mean keeps rare words, whose frequencies are mostly chance, from taking over.
        mean = frequencies[is_seen].mean() if is_seen.any() else 1
        return is_seen * np.sqrt(mean / (frequencies + mean))


WEIGHTINGS = {"equal_variance": EqualVarianceTransformer, "log_entropy": LogEntropyTransformer}
