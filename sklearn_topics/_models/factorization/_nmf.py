"""Non-negative matrix factorization."""

import math
from functools import partial
from typing import Any, Self

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus, keep_words
from ..._core._mixins import atomic
from ..._core._parallel import Workers
from ..._core._sample_weights import (
    check_sample_weight,
    document_weights,
    scaled,
    with_sample_weights,
)
from ..._core._validation import check_integer, check_number, check_option, is_auto, make_generator
from ..._core.linalg._dense import combine_columns, inner_products
from ..._core.linalg._padded import multiply
from ..._core.linalg._svd import simple_rotation, truncated_svd
from .._base import MAX_TOPICS
from .._consensus import fit_consensus, wants_consensus
from .._start import resolve_init
from .._streams import remembered
from ._base import Factorization, as_components, divided, safe_scale, squared_norm
from ._descent import Factors, Penalty, best_weights, factorize
from ._family import NMFFamily
from ._statistics import Statistics, merge_spare_topics
from ._update import update_svd

_SVD_PASSES = 6  # More would give a closer start, at a higher cost than the passes that it saves.
# The most new subjects that one batch can bring. Each spare topic costs as much as a real one.
_MAX_SPARE_TOPICS = 16
_SPARE_PASSES = 5  # They need only show which topics to keep; later passes polish those.


class NMF(Factorization):
    """Non-negative matrix factorization: X ≈ WH with the least squared error.

    W holds the documents' topic weights and H the topics. It suits short texts. It works best
    on weights, such as those of :class:`~sklearn_topics.text.EqualVarianceTransformer`. The
    penalties mean what they mean in :class:`sklearn.decomposition.NMF`.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics.
    init : "auto", "random" or array of shape (n_components, n_words), default="auto"
        The starting topics. ``"auto"`` rotates the singular vectors of X until each has few
        large weights, and keeps the positive ones.
    n_init : int, default=1
        The number of fits whose :ref:`consensus <consensus>` is returned. Several make the topics
        depend much less on the seed. It has no effect with an ``init`` array.
    alpha_W : float, default=0
        The strength of the penalty on W, which is multiplied by the number of words.
    alpha_H : float or "same", default="same"
        The strength of the penalty on H, which is multiplied by the number of documents.
    l1_ratio : float, default=0
        The share of each penalty that is L1, and makes weights zero. The rest is L2.
    max_iter : int, default=500
        The most passes. Reaching it before ``tol`` is met gives a ``ConvergenceWarning``.
    tol : float, default=1e-5
        Stop when a pass lowers the objective by less than this share of what has been gained so
        far, or of what is left if that is less. 0 runs ``max_iter`` passes.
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
        H, largest topic first after a ``fit`` whose ``init`` is no array. Without penalties its
        rows sum to 1, so that W is in the units of X. A topic that died is all zeros.
    topic_totals_ : ndarray of shape (n_components,)
        The size of each topic: the sum of its part of WH.
    word_totals_ : ndarray of shape (n_words,)
        The sum of each column of X; None in a model saved by version 0.1.
    reconstruction_err_ : float
        The Frobenius norm of X - WH at the end of the fit. In a stream it covers all batches,
        each with the weights that it was given on arrival.
    n_samples_seen_ : int
        The number of training documents. A model saved by version 0.1 has 0, until
        ``partial_fit`` estimates it.
    n_iter_ : int
        The passes of the last ``fit`` or ``partial_fit``.
    history_ : dict of lists
        After each pass, that ``"error"``, and the ``"objective"``: half its square, plus penalties.
    n_features_in_ : int
        The number of words.
    feature_names_in_ : ndarray of shape (n_words,)
        The words, if X was a data frame.

    Examples
    --------
    >>> from sklearn_topics import NMF
    >>> X = [[3, 4, 0], [6, 8, 0], [0, 0, 2]]
    >>> nmf = NMF(2, random_state=0).fit(X)
    >>> nmf.transform([[3, 4, 1]]).round(2)
    array([[7., 1.]])
    """

    __module__ = "sklearn_topics"
    _family = NMFFamily

    word_totals_: np.ndarray | None
    topic_totals_: np.ndarray
    reconstruction_err_: float
    # For topics of unit length: W'W, and X'W over the trace of W'W, which keeps it within float32.
    _weight_overlaps: np.ndarray | None
    _word_products: np.ndarray | None

    def __init__(
        self,
        n_components: int = 10,
        *,
        init: Any = "auto",
        n_init: int = 1,
        alpha_W: float = 0.0,
        alpha_H: float | str = "same",
        l1_ratio: float = 0.0,
        max_iter: int = 500,
        tol: float = 1e-5,
        half_life: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.n_init = n_init
        self.alpha_W = alpha_W
        self.alpha_H = alpha_H
        self.l1_ratio = l1_ratio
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
            Non-negative weights or counts.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_documents,), default=None
            A document of weight 2 counts as two copies of it. See :ref:`sample_weight`.

        Returns
        -------
        self
        """
        self._check_parameters()
        with self._fitting() as workers:
            corpus, _ = self._read(X, reset=True)
            weights = check_sample_weight(sample_weight, corpus.n_documents)
            # The squared error of a row grows as the square of its scale.
            corpus = scaled(with_sample_weights(corpus, weights), 0.5)
            if wants_consensus(self, corpus):
                fit_consensus(self, corpus, lambda run, resume: run._fit(corpus, resume, workers))
            else:
                self._fit(corpus, False, workers)
            if weights is not None:
                self.word_totals_ = scaled(corpus, 0.5).word_totals
                sums = np.einsum("d,dt", weights, self._transform(scaled(corpus, -0.5), workers))
                self.topic_totals_ = sums * self.components_.sum(axis=1)
        return self

    @atomic
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Update the topics with more documents, also after ``fit``.

        Earlier documents count through sums of fixed size, so memory stays flat. Each call counts
        its documents as new ones, and ignores a batch with no word. See :ref:`nmf_streams`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Non-negative weights or counts.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        if not hasattr(self, "components_"):
            return self.fit(X)
        self._check_parameters()
        if self.n_components != self._n_fitted_topics:
            raise ValueError(
                f"n_components is {self.n_components}, but the model has {self._n_fitted_topics} "
                "topics. Change their number with add_topics or edit_topics, or call fit."
            )
        with self._fitting() as workers:
            corpus, _ = self._read(X, reset=False)
            if corpus.n_entries:
                self._update(corpus, workers)
        return self

    def _check_parameters(self) -> None:
        check_integer(self.n_components, "n_components", 1, MAX_TOPICS)
        check_integer(self.max_iter, "max_iter", 1)
        check_number(self.tol, "tol", 0)
        remembered(1, self.half_life)

    def _fit(self, corpus: Corpus, resume: bool, workers: Workers) -> None:
        n_topics = int(self.n_components)
        self._n_documents = document_weights(corpus).sum().item()
        self.n_samples_seen_ = math.ceil(self._n_documents)
        scale = safe_scale(squared_norm(corpus.counts))
        words = (corpus.document_frequencies > 0) | (corpus.n_entries == 0)
        used = divided(keep_words(corpus, words), scale)
        rng = make_generator(self.random_state)
        if resume:
            start = self.components_.T[words]
        elif is_auto(self.init):
            start = _rotated_start(used, n_topics, rng, workers)
        else:
            start = resolve_init(self.init, corpus, n_topics, rng, workers)[words, :n_topics]
        factors = self._factorize(used, start, scale, workers)
        self._store(factors, words, scale, workers, by_size=isinstance(self.init, str))
        self.word_totals_ = corpus.word_totals

    def _update(self, corpus: Corpus, workers: Workers) -> None:
        """Fit the batch with spare topics, merge as many away, and polish the rest."""
        if self._weight_overlaps is None:
            self._estimate_statistics(corpus)
        kept = self._fade(corpus.n_documents)
        norm = squared_norm(corpus.counts)
        topics, earlier, scale = self._recall(kept, norm, workers)
        self._n_documents += corpus.n_documents
        self.n_samples_seen_ += corpus.n_documents
        batch, n_topics = divided(corpus, scale), topics.shape[1]

        n_spare = min(n_topics, corpus.n_documents, _MAX_SPARE_TOPICS)
        rng = make_generator(self.random_state)
        spare = _rotated_start(divided(corpus, safe_scale(norm)), n_spare, rng, workers)
        earlier = earlier.mixed(np.eye(n_topics, n_topics + n_spare))
        briefly = {"max_iter": _SPARE_PASSES, "verbose": 0, "warns": False}
        wide = self._factorize(
            batch, np.hstack([topics, spare]), scale, workers, earlier=earlier, **briefly
        )
        is_named = np.asarray(getattr(self, "topic_names_", [""] * n_topics)) != ""
        overlaps = inner_products(wide.topics, wide.topics, workers)
        of_weights, of_topics = merge_spare_topics(wide.statistics.overlaps, overlaps, is_named)
        assert wide.earlier
        start = wide.topics @ of_topics.astype(np.float32)
        factors = self._factorize(
            batch, start, scale, workers, earlier=wide.earlier.mixed(of_weights)
        )

        self._store(factors, np.ones(corpus.n_words, bool), scale, workers, by_size=False)
        if self.word_totals_ is not None:
            self.word_totals_ = kept * NMFFamily(self).word_totals + corpus.word_totals

    def _estimate_statistics(self, batch: Corpus) -> None:
        """Version 0.1 saved only the topics' sizes. Take its documents to be like these."""
        totals = batch.document_totals
        self._n_documents = self.n_samples_seen_ = math.ceil(
            self.topic_totals_.sum() / totals.mean()
        )
        # A document's main topic takes about half of its total.
        weight = squared_norm(totals) / totals.sum() / 2
        sums = self.components_.sum(axis=1, dtype=float)
        concentrations = _lengths(self.components_.T) ** 2 / np.where(sums > 0, sums, np.inf) ** 2
        self._weight_overlaps = np.diag(weight * self.topic_totals_ * concentrations)

    def _recall(
        self, kept: float, batch_norm: float, workers: Workers
    ) -> tuple[np.ndarray, Statistics, float]:
        """Topics of unit length, their faded statistics, and the scale that X is divided by."""
        assert self._weight_overlaps is not None
        lengths, products = _lengths(self.components_.T), self._word_products
        topics = (self.components_.T / lengths).astype(np.float32, order="C")
        trace = self._weight_overlaps.trace()
        shares = self._weight_overlaps / (trace or 1)
        if products is None or self._kept_overlaps[0] != _checksum(
            self.components_[:, : len(products)]
        ):
            # After an edit, the earlier documents are taken to be what the topics make of them.
            products = topics @ shares.astype(np.float32)
        products = np.pad(products, ((0, len(topics) - len(products)), (0, 0)))
        explained = 2 * np.einsum("wt,wt", products, topics, dtype=float)
        explained -= np.vdot(shares, inner_products(topics, topics, workers))
        norm = kept * (self.reconstruction_err_**2 + trace * max(explained, 0))
        scale = safe_scale(norm + batch_norm)
        unit, sums = kept * trace / scale**2, topics.sum(axis=0, dtype=float)
        sums = kept * self.topic_totals_ / scale / np.where(sums > 0, sums, np.inf)
        earlier = Statistics(unit * shares, np.float32(unit) * products, sums, norm / scale**2)
        return topics, earlier, scale

    def _factorize(
        self, corpus: Corpus, start: np.ndarray, scale: float, workers: Workers, **options: Any
    ) -> Factors:
        on_W, on_H = (penalty.for_scale(scale) for penalty in self._penalties())
        options = {"max_iter": int(self.max_iter), "verbose": self.verbose} | options
        return factorize(corpus, start, on_W, on_H, tol=self.tol, workers=workers, **options)

    def _store(
        self, factors: Factors, words: np.ndarray, scale: float, workers: Workers, *, by_size: bool
    ) -> None:
        topics, statistics, history = factors.topics, factors.statistics, factors.history
        n_topics, penalties = topics.shape[1], self._penalties()
        sizes = topics.sum(axis=0, dtype=float) * statistics.sums
        order = np.argsort(-sizes, kind="stable") if by_size else np.arange(n_topics)
        lengths = _lengths(topics) * topics.any(axis=0)
        overlaps = statistics.overlaps * np.outer(lengths, lengths)
        products = statistics.products
        products *= lengths / (overlaps.trace() or 1)
        self._weight_overlaps = scale**2 * overlaps[np.ix_(order, order)]
        self._word_products = as_components(products.take(order, axis=1), words, n_topics).T
        if any(penalties):
            topics *= np.sqrt(scale)
        self.components_ = as_components(topics.take(order, axis=1), words, n_topics)
        self.topic_totals_ = scale * sizes[order]
        self.history_ = {
            "error": [scale * error for error in history["error"]],
            "objective": [scale**2 * objective for objective in history["objective"]],
        }
        self.reconstruction_err_ = self.history_["error"][-1]
        self.n_iter_ = len(history["error"])
        self._document_l1_l2 = penalties[0].l1, penalties[0].l2
        self._kept_overlaps = _checksum(self.components_), super()._overlaps(workers)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.n_init, self.half_life = 1, None
        if hasattr(self, "components_"):
            self.word_totals_ = self._weight_overlaps = self._word_products = None
            self.n_samples_seen_ = self._n_documents = 0

    def _penalties(self) -> tuple[Penalty, Penalty]:
        l1_ratio = check_number(self.l1_ratio, "l1_ratio", 0, 1)
        alpha_W = alpha_H = check_number(self.alpha_W, "alpha_W", 0)
        if isinstance(self.alpha_H, str):
            check_option(self.alpha_H, "alpha_H", ["same"])
        else:
            alpha_H = check_number(self.alpha_H, "alpha_H", 0)
        on_W, on_H = alpha_W * self.n_features_in_, alpha_H * self._n_documents
        return (
            Penalty(on_W * l1_ratio, on_W * (1 - l1_ratio)),
            Penalty(on_H * l1_ratio, on_H * (1 - l1_ratio)),
        )

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        projections = multiply(*self._gather_words(corpus), workers)
        weights = self._weights(projections, self._overlaps(workers), workers)
        return weights[:, : len(self.components_)]

    def _weights(
        self, projections: np.ndarray, overlaps: np.ndarray, workers: Workers
    ) -> np.ndarray:
        return best_weights(projections, overlaps, Penalty(*self._document_l1_l2), workers)

    def _overlaps(self, workers: Workers) -> np.ndarray:
        # They would make one document's transform 11 times as slow at 100 topics, and 22 times at
        # 300, so those of the fit serve until the checksum shows that the topics were edited.
        checksum, overlaps = self._kept_overlaps
        if len(overlaps) == len(self.components_) and checksum == _checksum(self.components_):
            return overlaps
        self._check_components()
        return super()._overlaps(workers)


def _lengths(topics: np.ndarray) -> np.ndarray:
    """Of the columns; 1 for a column of zeros, so that one can divide by them."""
    squares = np.einsum("wt,wt->t", topics, topics, dtype=float)
    return np.sqrt(np.where(squares > 0, squares, 1))


def _checksum(components: np.ndarray) -> int:
    with np.errstate(over="ignore"):
        weights = np.asarray(components, np.float32).ravel(order="F")
    return _kernels.nmf.checksum(weights.view(np.uint32))


def _rotated_start(
    corpus: Corpus, n_topics: int, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """Words by topics. Those beyond the rank of X are random."""
    start = np.zeros((corpus.n_words, 0), np.float32)
    if corpus.n_entries:
        solve = partial(
            truncated_svd,
            n_components=n_topics,
            max_iter=_SVD_PASSES,
            tol=0,
            rng=rng,
            workers=workers,
        )
        vectors = update_svd(corpus, start, np.zeros(0), n_topics, solve, workers).vectors
        rotated = combine_columns(vectors, simple_rotation(vectors, workers), workers)
        start = np.maximum(rotated[:, : vectors.shape[1]], 0)
    return np.hstack([start, rng.random((corpus.n_words, n_topics - start.shape[1]), np.float32)])
