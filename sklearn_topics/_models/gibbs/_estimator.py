"""The ``GibbsLDA`` estimator."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core._corpus import used_words
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds, seed_columns
from ..._core._topic_words import blend, rescale
from ..._core._validation import check_option, is_auto, make_generator
from .._priors import DocumentPrior
from .._streams import Batch
from ..covariates._base import CovariateTopicModel
from ._counts import FrozenCounts
from ._grid import token_unit
from ._priors import FIRST_WORD_PRIOR, Priors, check_prior, document_prior
from ._seeding import add_seed_counts, seed_mass
from ._solver import FEWEST_DOCUMENTS_FOR_PRIORS, Estimate, Settings, solve, update


class GibbsLDA(CovariateTopicModel):
    """Latent Dirichlet allocation by collapsed Gibbs sampling.

    The chain starts from clusters of documents, learns both priors as it runs, and is averaged
    once it has settled. Fractional input such as TF-IDF counts as weights. Read more in the
    :ref:`manual <gibbs>`.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics.
    doc_topic_prior : "auto", float or array-like of shape (n_components,), default="auto"
        α, the pseudo-count of each topic in every document: a number is per topic, and not the
        sum. ``"auto"`` learns a value for each topic.
    topic_word_prior : "auto", float or array-like of shape (n_words,), default="auto"
        β, the pseudo-count of each word in every topic. ``"auto"`` learns one value for all.
    seed_words : list of lists of str, or dict, default=None
        Words that the first topics, or the numbered ones, should be about. They keep a raised
        prior in their topic throughout.
        A dict may map names to words, and the first topics then carry those names.
    feature_names : array-like of str, default=None
        The word of each column, for ``seed_words``. :class:`TopicModel` sets it, and a data
        frame's columns serve too.
    init : "auto", "random" or array-like of shape (n_components, n_words), default="auto"
        The topics under which the tokens are first drawn.
    n_init : int, default=1
        The number of fits whose :ref:`consensus <consensus>` is returned. Several make the topics
        depend much less on the seed. It has no effect with an ``init`` array, or on a warm start
        or ``partial_fit``.
    algorithm : {"auto", "full", "importance"}, default="auto"
        ``"full"`` weighs every topic for every token. ``"importance"`` weighs 16, which is faster
        for hundreds of topics, but approximate. ``"auto"`` takes it from 600 topics on, where
        :ref:`the input allows <gibbs_many_topics>`.
    max_iter : int, default=1000
        The most sweeps over the tokens. The last two fifths of the sweeps made are averaged.
        Reaching it before ``tol`` is met gives a ``ConvergenceWarning``.
    tol : float, default=3e-4
        Averaging begins when a sweep gains less than this in log-likelihood per token. With 0,
        exactly ``max_iter`` sweeps are made.
    total_samples : int, default=None
        For ``partial_fit``: the number of documents in the corpus. The model then holds no
        more than that many documents' counts, however many passes are made.
    half_life : float, default=None
        For ``partial_fit``: a document's weight halves each time that this many more have been
        seen, so that the topics follow recent text. By default nothing is forgotten.
    warm_start : bool, default=False
        Whether ``fit`` starts from the fitted topics and priors.
    random_state : int, RandomState or Generator, default=None
        An int fixes the result, at any ``n_jobs``.
    n_jobs : int, default=-1
        The number of threads; -1 takes all cores.
    verbose : int, default=0
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_words)
        Each topic's distribution over words.
    doc_topic_prior_ : ndarray of shape (n_components,)
        α, as learned or given.
    topic_word_prior_ : ndarray of shape (n_words,)
        β, as learned or given. It acts only on words that have occurred.
    topic_totals_ : ndarray of shape (n_components,)
        The tokens in each topic.
    word_totals_ : ndarray of shape (n_words,)
        The tokens of each word.
    dead_topics_ : ndarray of int
        Topics that no token took. They show the corpus's word frequencies, and get weight 0.
    algorithm_ : {"full", "importance"}
        The sampler of the last fit. Later batches of a stream always weigh every topic.
    n_iter_ : int
        The sweeps made, counting on through warm starts and ``partial_fit``.
    history_ : dict of lists
        For each of those sweeps, the ``"perplexity"`` of tokens given all other tokens, and
        whether it was ``"averaged"``.
    n_samples_seen_ : int
        The documents seen since the last ``fit``, with that fit's.
    n_features_in_ : int
        The number of words.
    feature_names_in_ : ndarray of str
        The columns of ``X``, if it was a data frame.

    See Also
    --------
    ARTMTransformer : Sparser and more distinct topics, by regularized EM.

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> model = GibbsLDA(5, random_state=0).fit(X)
    >>> model.transform(X).shape
    (300, 5)
    """

    __module__ = "sklearn_topics"

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Any = "auto",
        topic_word_prior: Any = "auto",
        seed_words: Any = None,
        feature_names: Any = None,
        init: Any = "auto",
        n_init: int = 1,
        algorithm: str = "auto",
        max_iter: int = 1000,
        tol: float = 3e-4,
        total_samples: int | None = None,
        half_life: float | None = None,
        warm_start: bool = False,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.seed_words = seed_words
        self.feature_names = feature_names
        self.init = init
        self.n_init = n_init
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.tol = tol
        self.total_samples = total_samples
        self.half_life = half_life
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _fit(
        self,
        corpus: AnyCorpus,
        dtype: type,
        resume: bool,
        workers: Workers,
        learn_priors: bool = True,
    ) -> None:
        settings, priors = (
            replace(self._settings(resume), learn_priors=learn_priors),
            self._priors(corpus, resume),
        )
        estimate, self.algorithm_ = solve(
            corpus,
            FrozenCounts.whole(self._counts(settings.seeds, workers)) if resume else self.init,
            priors,
            settings,
            make_generator(self.random_state),
            workers,
        )
        if not resume:
            self.history_, self.n_iter_ = {"perplexity": [], "averaged": []}, 0
        self.n_samples_seen_ = self._n_documents = corpus.n_documents
        self.word_totals_ = corpus.word_totals
        self._store(estimate, np.einsum("wt->t", estimate.counts), settings.seeds, dtype, workers)

    def _fit_first_batch(self, corpus: AnyCorpus, dtype: type, workers: Workers) -> None:
        n_topics = self._check_common_parameters(resume=False)
        learn_priors = corpus.n_documents >= FEWEST_DOCUMENTS_FOR_PRIORS * n_topics
        self._fit(corpus, dtype, False, workers, learn_priors)

    def _learn_batch(self, batch: Batch, workers: Workers) -> None:
        seeds, priors = self._settings(True).seeds, self._priors(batch.corpus, resume=True)
        rng, earlier = make_generator(self.random_state), self._counts(seeds, workers)
        estimate = update(batch, earlier, priors, seeds, self.n_samples_seen_, rng, workers)
        del earlier
        # The earlier counts are read again, since single precision would lose a small batch.
        counts, weights = estimate.counts, (batch.kept, batch.added)
        masses = self._masses(seeds)[None] * (batch.topic_totals > 0)
        context = self._modalities(), workers, self._word_prior()
        (totals,) = blend(counts, self.components_.T, masses, weights, *context)
        add_seed_counts(counts, seeds, -batch.kept * self.topic_totals_.sum())
        for topic, _ in seeds:
            totals[topic] = counts[:, topic].sum()
        self.word_totals_, self._n_documents = batch.word_totals, batch.n_documents
        self._store(estimate, totals, seeds, self.components_.dtype.type, workers)

    def _corpus_size(self, n_remembered: float) -> float:
        # Counts that were scaled up would claim more certainty than the priors allow.
        return min(n_remembered, self.total_samples or np.inf)

    def _reserved_topics(self) -> list[int]:
        return [topic for topic, _ in self._seeds()]

    def _seeds(self) -> Seeds:
        names = self._column_names()
        return (
            []
            if self.seed_words is None
            else seed_columns(self.seed_words, names, self.n_components)
        )

    def _settings(self, resume: bool) -> Settings:
        n_topics, n_words = self._check_common_parameters(resume), self.n_features_in_
        check_memory(16 * n_topics * n_words, f"Sampling {n_topics:,} topics of {n_words:,} words")
        algorithm = check_option(self.algorithm, "algorithm", ("auto", "full", "importance"))
        return Settings(algorithm, self._seeds(), self.max_iter, self.tol, self.verbose)

    def _priors(self, corpus: AnyCorpus, resume: bool) -> Priors:
        word, learn_word = self.topic_word_prior, is_auto(self.topic_word_prior)
        if not learn_word:
            word = check_prior(word, "topic_word_prior", corpus.n_words, "word")
        elif resume:
            word = np.full(corpus.n_words, self.topic_word_prior_.mean())
        else:
            word = np.full(corpus.n_words, FIRST_WORD_PRIOR * token_unit(corpus))
        return Priors(self._initial_prior(corpus, resume), word, learn_word)

    def _initial_prior(self, corpus: AnyCorpus, resume: bool) -> DocumentPrior:
        prior = document_prior(self.doc_topic_prior, self.n_components, token_unit(corpus))
        if resume and prior.learns:
            prior = replace(prior, alpha=self.doc_topic_prior_)
        return self._with_prevalence(prior)

    def _store_prior(self, prior: DocumentPrior) -> None:
        super()._store_prior(prior)
        self.doc_topic_prior_ = prior.alpha

    def _store(
        self, estimate: Estimate, totals: np.ndarray, seeds: Seeds, dtype: type, workers: Workers
    ) -> None:
        """Keep the posterior mean of the topics. This uses up the estimate's counts."""
        weights, priors, log_likelihoods, averaged = estimate
        self.history_ = {
            "perplexity": self.history_["perplexity"] + np.exp(-log_likelihoods).tolist(),
            "averaged": self.history_["averaged"] + averaged.tolist(),
        }
        self.n_iter_ += len(averaged)
        self._store_prior(priors.document)
        self.topic_word_prior_ = priors.word
        self.topic_totals_, self.dead_topics_ = totals, np.flatnonzero(totals == 0)
        masses = self._masses(seeds)
        if len(self.dead_topics_):
            weights[:, self.dead_topics_] = weights.sum(axis=1, keepdims=True)
            masses[self.dead_topics_] += totals.sum()
        add_seed_counts(weights, seeds, totals.sum())
        prior = self._word_prior()
        rescale(weights, weights, 1 / masses, self._modalities(), workers, prior, 1 / masses)
        self.components_ = weights.astype(dtype, copy=False).T

    def _word_prior(self) -> np.ndarray:
        """β as it acts: only on the words that have occurred."""
        return self._padded(self.topic_word_prior_) * used_words(self._padded(self.word_totals_))

    def _masses(self, seeds: Seeds) -> np.ndarray:
        """What each topic's counts and pseudo-counts add up to."""
        masses = self.topic_totals_ + self._word_prior().sum()
        masses[[topic for topic, _ in seeds]] += seed_mass(self.topic_totals_.sum(), len(masses))
        return masses

    def _counts(self, seeds: Seeds, workers: Workers) -> np.ndarray:
        """Undo ``_store``."""
        counts = np.empty(self.components_.shape[::-1], np.float32)
        masses = self._masses(seeds) * (self.topic_totals_ > 0)
        prior = self._word_prior()
        rescale(self.components_.T, counts, masses, self._modalities(), workers, prior, -1)
        add_seed_counts(counts, seeds, -self.topic_totals_.sum())
        return counts

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.algorithm = "auto"
        if hasattr(self, "components_"):
            # Format 1 did not record its sampler, but under 600 topics there was only one.
            self.algorithm_ = "full" if len(self.components_) < 600 else "auto"
            self.word_totals_ = self.topic_totals_ @ self.components_
            self._n_documents = self.n_samples_seen_
