"""Weightings of counts, for the models that minimize a squared error."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core._containers import keeps_row_labels
from .._core._saving import VersionedStateMixin
from .._core._validation import check_option, check_structure
from ._sparse import csr_type


class WordWeigher(
    VersionedStateMixin,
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
            Counts.
        y : ignored

        Returns
        -------
        self
        """
        if self.norm is not None:
            check_option(self.norm, "norm", ("l1", "l2"))
        self.weights_ = self._word_weights(self._read(X, reset=True))
        return self

    @keeps_row_labels
    def transform(self, X: Any) -> sp.csr_matrix | sp.csr_array:
        """Weigh counts.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts.

        Returns
        -------
        CSR matrix of shape (n_documents, n_words)
        """
        check_is_fitted(self, "weights_")
        X = self._read(X, reset=False)
        np.log1p(X.data, out=X.data)
        X.data *= self.weights_[X.indices]
        X.eliminate_zeros()
        return normalize(X, self.norm, copy=False) if self.norm else X

    def _word_weights(self, X: sp.csr_matrix | sp.csr_array) -> np.ndarray:
        raise NotImplementedError

    def _read(self, X: Any, *, reset: bool) -> sp.csr_matrix | sp.csr_array:
        """A canonical copy. A ``Corpus`` would round float64 to float32."""
        check_structure(X)
        X = validate_data(self, X, reset=reset, accept_sparse="csr", ensure_non_negative=True)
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

    def _word_weights(self, X: sp.csr_matrix | sp.csr_array) -> np.ndarray:
        n_documents, n_words = X.shape
        totals = np.bincount(X.indices, X.data, n_words)
        shares = X.data / totals[X.indices]
        entropies = -np.bincount(X.indices, xlogy(shares, shares), n_words)
        return np.where(totals > 0, 1 - entropies / np.log(n_documents + 1), 0)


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

    def _word_weights(self, X: sp.csr_matrix | sp.csr_array) -> np.ndarray:
        frequencies = np.bincount(X.indices, minlength=X.shape[1])
        is_seen = frequencies > 0
        # Adding the mean keeps rare words, whose frequencies are mostly chance, from taking over.
        mean = X.nnz / is_seen.sum() if X.nnz else 1
        return is_seen * np.sqrt(mean / (frequencies + mean))


WEIGHTINGS = {"equal_variance": EqualVarianceTransformer, "log_entropy": LogEntropyTransformer}
