"""What the models whose topics are distributions over words have in common."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._core._corpus import Corpus
from .._core._dask import AnyCorpus
from .._core._mixins import atomic, on_snapshot
from .._core._modalities import Modalities
from .._core._parallel import Workers
from .._core._sample_weights import as_copies, check_sample_weight, repeated, with_sample_weights
from .._core._seed_words import seed_names
from .._core._validation import check_integer, check_number, make_generator
from ._base import MAX_TOPICS, GrowingVocabularyMixin, MatrixTopicModel
from ._completion import held_out_log_likelihood
from ._consensus import fit_consensus, wants_consensus
from ._family import ProbabilisticFamily
from ._mixtures import FoldIn
from ._priors import DocumentPrior


class ProbabilisticTopicModel(GrowingVocabularyMixin, MatrixTopicModel):
    """Fitting, the fold-in and the held-out score. A subclass supplies ``_fit`` and ``_update``."""

    n_components: int
    max_iter: int
    random_state: Any
    tol: float
    total_samples: int | None
    warm_start: bool

    topic_totals_: np.ndarray
    dead_topics_: np.ndarray

    _family = ProbabilisticFamily
    _weight_range = 0.0, 1.0
    _fits_in_blocks = False  # and so can borrow the counts of X
    _n_inner_iterations = 20  # of the fold-in; more change the weights little

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the topics.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_documents, n_words)
            Counts or weights.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_documents,), default=None
            A document of weight 2 counts as two copies of it. See :ref:`sample_weight`.

        Returns
        -------
        self
        """
        return self._learn(X, False, sample_weight)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from one more batch of documents.

        The first call is a ``fit``. Read more in the :ref:`manual <streaming>`.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_documents, n_words)
            Counts or weights.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        return self._learn(X, is_batch=True)

    @on_snapshot
    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood per held-out token, by document completion.

        Each document's tokens are split in two by a hash of its content, and the mixture that
        one half gives predicts the other half. Higher is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights of documents that the fit has not seen.
        y : None
            Ignored.

        Returns
        -------
        float
        """
        check_is_fitted(self, "components_")
        corpus, _ = self._read_anywhere(X, reset=False)
        self._check_sums()
        living = self._living()
        topics = self.components_ if living.all() else self.components_[living]
        with Workers(self.n_jobs) as workers:
            return held_out_log_likelihood(corpus, topics, workers)

    def perplexity(self, X: Any) -> float:
        """The held-out perplexity, ``exp(-score(X))``. Lower is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights of documents that the fit has not seen.

        Returns
        -------
        float
        """
        return float(np.exp(-self.score(X)))

    @atomic
    def _learn(
        self, X: Any, is_batch: bool, sample_weight: Any = None, **per_document: Any
    ) -> Self:
        resume = (is_batch or bool(self.warm_start)) and hasattr(self, "components_")
        with self._fitting() as workers:
            borrow = self._fits_in_blocks and not is_batch
            corpus, dtype = self._read_anywhere(X, reset=not resume, borrow=borrow)
            weights = check_sample_weight(sample_weight, corpus.n_documents)
            self._learn_from(corpus, dtype, resume, is_batch, workers, weights, **per_document)
            if not resume:
                self._name_seeded_topics()
        return self

    def _weighted(self, corpus: AnyCorpus, weights: np.ndarray) -> AnyCorpus:
        """A sampler draws for whole documents, so it has them repeated."""
        copies = as_copies(weights, make_generator(self.random_state))
        return with_sample_weights(corpus, copies).map(repeated)

    def _name_seeded_topics(self) -> None:
        names = np.full(len(self.components_), "", object)
        for seed_words in self._all_seed_words():
            for topic, name in seed_names(seed_words).items():
                names[topic] = name
        if names.any():
            self.topic_names_ = names

    def _all_seed_words(self) -> list[Any]:
        return [getattr(self, "seed_words", None)]

    def _learn_from(
        self,
        corpus: AnyCorpus,
        dtype: type,
        resume: bool,
        is_batch: bool,
        workers: Workers,
        weights: np.ndarray | None = None,
    ) -> None:
        if weights is not None:
            corpus = self._weighted(corpus, weights)
        if wants_consensus(self, corpus) and not (resume or is_batch):
            self._check_common_parameters(resume)
            fit_consensus(
                self, corpus, lambda run, resume: run._fit(corpus, dtype, resume, workers)
            )
        elif not is_batch:
            self._fit(corpus, dtype, resume, workers)
        elif not (resume and self._has_seen_words()):
            self._fit_first_batch(corpus, dtype, workers)
        elif corpus.n_entries:
            self._update(corpus, workers)

    def _fit(self, corpus: AnyCorpus, dtype: type, resume: bool, workers: Workers) -> None:
        raise NotImplementedError

    def _fit_first_batch(self, corpus: AnyCorpus, dtype: type, workers: Workers) -> None:
        self._fit(corpus, dtype, False, workers)

    def _update(self, corpus: AnyCorpus, workers: Workers) -> None:
        raise NotImplementedError

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.n_init = 1

    def _has_seen_words(self) -> bool:
        return bool(self.topic_totals_.any())

    def _check_sums(self) -> None:
        """Topics edited to hold more than all the probability would flatter the score."""
        largest = np.einsum("tw->t", self.components_, dtype=float).max() / 1.001
        if largest > 1 and largest > len(self._modalities().names):
            raise ValueError(
                "Each topic in components_ (each modality's part of it) must sum to 1. "
                "After editing a topic, divide it by its sum."
            )

    def _modalities(self) -> Modalities:
        return Modalities.from_names(None, self.n_features_in_)

    def _check_common_parameters(self, resume: bool) -> int:
        """Returns the number of topics."""
        n_topics = check_integer(self.n_components, "n_components", 1, MAX_TOPICS)
        check_integer(self.max_iter, "max_iter", 1)
        check_number(self.tol, "tol", 0)
        if self.total_samples is not None:
            check_number(self.total_samples, "total_samples", 1, 1e15)
        if resume and n_topics != len(self.components_):
            raise ValueError(
                f"n_components is {n_topics}, but the model to continue has "
                f"{len(self.components_)} topics. Fit afresh to change their number."
            )
        return n_topics

    def _column_names(self) -> Any:
        """The words, from the parameter ``feature_names`` or a data frame; None without either."""
        names = getattr(self, "feature_names", None)
        if names is None:
            return getattr(self, "feature_names_in_", None)
        if len(names) != self.n_features_in_:
            raise ValueError(
                f"feature_names has {len(names)} names, but X has {self.n_features_in_} columns."
            )
        return names

    def _living(self) -> np.ndarray:
        """Which topics take weight. If all are dead they share it, so that rows sum to 1."""
        living = np.ones(len(self.components_), bool)
        if len(self.dead_topics_) < len(living):
            living[self.dead_topics_] = False
        return living

    def _initial_prior(self, corpus: AnyCorpus, resume: bool) -> DocumentPrior:
        """The document prior from which a fit or a batch starts."""
        return DocumentPrior(np.zeros(self.n_components))

    def _store_prior(self, prior: DocumentPrior) -> None:
        """Keep what ``_fitted_prior`` needs."""

    def _fitted_prior(self) -> DocumentPrior:
        return DocumentPrior(np.zeros(len(self.components_)) + getattr(self, "doc_topic_prior_", 0))

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        return self._fold_in(*self._gather_words(corpus), self._fitted_prior(), workers)

    def _fold_in(
        self, corpus: Corpus, phi: np.ndarray, prior: DocumentPrior, workers: Workers
    ) -> np.ndarray:
        living, n_iterations = self._living(), self._n_inner_iterations
        theta = FoldIn(prior, n_iterations, living).mixtures(corpus, phi, workers).astype(float)
        if len(empty := np.flatnonzero(~theta.any(axis=1))):
            # A document that sparsing emptied goes without it. One with no word gets the prior.
            corpus, plain = corpus.take(empty), DocumentPrior(np.zeros(len(living)))
            repaired = FoldIn(plain, n_iterations, living).mixtures(corpus, phi, workers)
            expected = living * prior.expected(corpus)
            expected = np.where(expected.any(axis=-1, keepdims=True), expected, living)
            theta[empty] = np.where(repaired.any(axis=1, keepdims=True), repaired, expected)
        theta /= theta.sum(axis=1, keepdims=True)
        return theta
