"""Latent semantic indexing."""

import math
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..._core._corpus import Corpus, keep_words
from ..._core._dask import AnyCorpus
from ..._core._mixins import atomic
from ..._core._parallel import Workers
from ..._core._sample_weights import (
    check_sample_weight,
    document_weights,
    scaled,
    with_sample_weights,
)
from ..._core._validation import check_integer, check_number, is_auto, make_generator
from ..._core._warnings import warn_unconverged
from ..._core.linalg._dense import inner_products
from ..._core.linalg._padded import multiply
from ..._core.linalg._svd import truncated_svd
from .._base import MAX_TOPICS
from ._base import Factorization, as_components, divided, safe_scale, squared_norm
from ._family import LSIFamily
from ._update import update_svd

# The bounds of tol="auto": where topics stop changing to the eye, and float32's precision.
_LOOSE_TOL, _TIGHT_TOL = 0.02, 1e-6
_CHEAP_PASS = 2e7  # multiply-adds: about a millisecond, below which more passes go unnoticed


class Moments(NamedTuple):
    """What LSI must know of some documents, besides their Gram products. It sums over blocks."""

    n_documents: float  # by weight
    n_entries: int
    squared_norm: float
    word_totals: np.ndarray
    occurs: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, workers: Workers) -> Moments:
        word_totals = scaled(
            corpus, 0.5
        ).word_totals  # The counts hold the other half of the power.
        sums = squared_norm(corpus.counts), word_totals, corpus.document_frequencies > 0
        return cls(document_weights(corpus).sum().item(), corpus.n_entries, *sums)


class LSI(Factorization):
    """Latent semantic indexing: the truncated singular value decomposition of X, uncentred.

    Topics are orthonormal directions among the words, strongest first, and may weigh a word
    negatively. X may hold counts, but weights serve better, such as those of
    :class:`~sklearn_topics.text.EqualVarianceTransformer`.

    Parameters
    ----------
    n_components : int, default=100
        The number of topics. Those beyond the rank of X are all zeros.
    max_iter : int, default=50
        The most passes that refine the topics. One more measures them.
    tol : float or "auto", default="auto"
        Stop when no singular value changes by this share in a pass. ``"auto"`` is 0.02 for a
        large problem, and falls to 1e-6 for one so small that passes cost next to nothing.
    half_life : float, default=None
        For ``partial_fit``: a document's weight halves each time that this many more have been
        seen, so that the topics follow recent text. By default nothing is forgotten.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the start. A seed fixes the result at any ``n_jobs``.
    n_jobs : int or None, default=-1
        The number of threads; -1 is all cores.
    verbose : int, default=0
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : float32 ndarray of shape (n_components, n_words)
        The right singular vectors. The largest weight of each is positive.
    singular_values_ : ndarray of shape (n_components,)
        In descending order.
    explained_variance_ : ndarray of shape (n_components,)
        The variance of each topic's weight over the training documents.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The same, as a share of the variance of X.
    mean_ : ndarray of shape (n_words,)
        The mean training document. It is not subtracted.
    n_samples_seen_ : int
        The number of training documents.
    n_iter_ : int
        The passes of the last ``fit`` or ``partial_fit``.
    history_ : dict of lists
        For each of those passes, the ``"change"`` that is compared with ``tol``.
    n_features_in_ : int
        The number of words.
    feature_names_in_ : ndarray of shape (n_words,)
        The words, if X was a data frame.

    Examples
    --------
    >>> from sklearn_topics import LSI
    >>> X = [[3, 4, 0], [6, 8, 0], [0, 0, 2]]
    >>> lsi = LSI(2, random_state=0).fit(X)
    >>> lsi.singular_values_.round(2)
    array([11.18,  2.  ])
    >>> round(lsi.score(X), 4)
    1.0
    """

    __module__ = "sklearn_topics"
    _family = LSIFamily
    _needs_non_negative = False
    _weight_range = -1.0, 1.0

    singular_values_: np.ndarray
    topic_names_: np.ndarray
    mean_: np.ndarray
    _squared_norm: float

    def __init__(
        self,
        n_components: int = 100,
        *,
        max_iter: int = 50,
        tol: float | str = "auto",
        half_life: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.half_life = half_life
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the topics of X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights, of either sign.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_documents,), default=None
            A document of weight 2 counts as two copies of it. See :ref:`sample_weight`.

        Returns
        -------
        self
        """
        return self._fit(X, sample_weight, reset=True)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Update the topics with more documents, also after ``fit``.

        Earlier documents count through their topics and singular values alone, so memory stays
        flat. Each call counts its documents as new ones: one pass over a stream is enough.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights, of either sign.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        return self._fit(X, reset=not hasattr(self, "components_"))

    @atomic
    def _fit(self, X: Any, sample_weight: Any = None, *, reset: bool) -> Self:
        with self._fitting() as workers:
            corpus, _ = self._read_anywhere(X, reset=reset)
            if (weights := check_sample_weight(sample_weight, corpus.n_documents)) is not None:
                corpus = with_sample_weights(corpus, weights).map(partial(scaled, power=0.5))
            if reset:
                self._forget_documents()
            earlier = self.components_
            kept = self._fade(corpus.n_documents)
            self.singular_values_ = np.sqrt(kept) * self.singular_values_
            self._squared_norm *= kept
            self._absorb(corpus, workers)
            if hasattr(self, "topic_names_"):
                self._move_names(earlier, workers)
        return self

    def _forget_documents(self) -> None:
        self.components_ = np.zeros((0, self.n_features_in_), np.float32)
        self.singular_values_ = np.zeros(0)
        self.mean_ = np.zeros(self.n_features_in_)
        self.n_samples_seen_ = 0
        self._squared_norm = self._n_documents = 0.0

    def _absorb(self, corpus: AnyCorpus, workers: Workers) -> None:
        moments = corpus.total(Moments.of, workers)
        n_components = check_integer(self.n_components, "n_components", 1, MAX_TOPICS)
        max_iter = check_integer(self.max_iter, "max_iter", 1)
        is_used = moments.occurs | self.components_.any(axis=0)
        tol = self._resolve_tol(moments.n_entries, int(is_used.sum()))
        scale = safe_scale(self._squared_norm + moments.squared_norm)
        strengths = self.singular_values_[self.singular_values_ > 0] / scale
        vectors = self.components_.T if is_used.all() else self.components_.T[is_used]
        if len(strengths) < vectors.shape[1]:
            vectors = vectors[:, self.singular_values_ > 0]

        values, changes = np.zeros(0), [0.0]
        if is_used.any():
            solve = partial(
                truncated_svd,
                n_components=n_components,
                max_iter=max_iter,
                tol=tol,
                rng=make_generator(self.random_state),
                workers=workers,
                verbose=self.verbose,
            )
            kept = corpus.map(partial(_kept_and_scaled, is_used, scale))
            vectors, values, changes = update_svd(
                kept, vectors, strengths, n_components, solve, workers
            )
            _fix_signs(vectors)
            # The tighter tolerances of "auto" are a bonus, which it is no fault to miss.
            if tol and changes[-1] >= (_LOOSE_TOL if is_auto(self.tol) else tol):
                warn_unconverged("LSI", max_iter)
        self.components_ = as_components(vectors, is_used, n_components)
        self.singular_values_ = np.pad(scale * values, (0, n_components - len(values)))
        self.n_iter_ = len(changes)
        self.history_ = {"change": changes}
        self._explain_variance(moments)

    def _move_names(self, earlier: np.ndarray, workers: Workers) -> None:
        """Topics change places as their strengths do, and each name follows its own."""
        cosines = abs(inner_products(earlier.T, self.components_.T, workers))
        old, new = linear_sum_assignment(cosines, maximize=True)
        names = np.full(len(self.components_), "", object)
        names[new] = self.topic_names_[old]
        self.topic_names_ = names

    def _resolve_tol(self, n_entries: int, n_words: int) -> float:
        if not is_auto(self.tol):
            return check_number(self.tol, "tol", 0)
        width = self.n_components + 10.0
        work_per_pass = width * (n_entries + n_words * width / 4)
        return max(_LOOSE_TOL * min(work_per_pass / _CHEAP_PASS, 1) ** 3, _TIGHT_TOL)

    def _explain_variance(self, moments: Moments) -> None:
        earlier_totals = self._n_documents * self.mean_
        totals = moments.word_totals.copy()
        totals[: len(earlier_totals)] += earlier_totals  # The vocabulary may have grown.
        self.n_samples_seen_ += math.ceil(moments.n_documents)
        self._n_documents += moments.n_documents
        self._squared_norm += moments.squared_norm
        self.mean_ = totals / self._n_documents

        mean_weights = np.einsum("tw,w", self.components_, self.mean_)
        variances = self.singular_values_**2 / self._n_documents - mean_weights**2
        total = max(self._squared_norm / self._n_documents - squared_norm(self.mean_), 0.0)
        self.explained_variance_ = np.clip(variances, 0, total)
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)

    @property
    def _n_fitted_topics(self) -> int:
        return len(self.singular_values_)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.half_life = None
        if hasattr(self, "components_"):
            self._n_documents = self.n_samples_seen_

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        projections = multiply(*self._gather_words(corpus), workers)
        return projections[:, : len(self.components_)]


def _kept_and_scaled(is_kept: np.ndarray, scale: float, block: Corpus) -> Corpus:
    return divided(keep_words(block, is_kept), scale)


def _fix_signs(columns: np.ndarray) -> None:
    """Make each column's largest entry positive, or the first that ties but for rounding."""
    highest, lowest = columns.max(axis=0), columns.min(axis=0)
    signs = np.sign(highest + lowest)
    for column in np.flatnonzero(abs(highest + lowest) < 1e-4 * highest):
        entries = columns[:, column]
        signs[column] = np.sign(entries[np.argmax(abs(entries) > 0.999 * highest[column])])
    columns *= signs
