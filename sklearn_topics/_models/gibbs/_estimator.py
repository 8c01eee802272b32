"""The ``GibbsLDA`` estimator."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds, seed_columns
from ..._core._topic_words import map_words, rescale
from ..._core._validation import make_generator
from ..._kernels import gibbs_counts
from .._probabilistic import ProbabilisticTopicModel
from .._start import SAMPLED_DOCUMENTS_PER_TOPIC
from ._blocks import BATCH_SWEEPS, Step, fading, refine_on_blocks, sample_blocks
from ._grid import token_unit
from ._priors import Priors, resolve_priors
from ._seeding import add_seed_counts, seed_mass
from ._solver import (
    SWEEPS_PER_PRIOR_UPDATE,
    Estimate,
    join_histories,
    make_chain,
    make_history,
    run_chain,
    starting_counts,
)


class GibbsLDA(ProbabilisticTopicModel):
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
    seed_words : list of lists of str, or dict of int to list of str, default=None
        Words that the first topics, or the numbered ones, should be about. They keep a raised
        prior in their topic throughout.
    feature_names : array-like of str, default=None
        The word of each column, for ``seed_words``. :class:`TopicModel` sets it, and a data
        frame's columns serve too.
    init : "auto", "random" or array-like of shape (n_components, n_words), default="auto"
        The topics under which the tokens are first drawn.
    max_iter : int, default=1000
        The most sweeps over the tokens. The last two fifths of the sweeps made are averaged.
    tol : float, default=3e-4
        Averaging begins when a sweep gains less than this in log-likelihood per token. With 0,
        exactly ``max_iter`` sweeps are made.
    total_samples : int, default=None
        For ``partial_fit``: the number of documents in the corpus. The model then holds no
        more than that many documents' counts, however many passes are made.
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
        β, as learned or given.
    topic_totals_ : ndarray of shape (n_components,)
        The tokens in each topic.
    dead_topics_ : ndarray of int
        Topics that no token took. They show the corpus's word frequencies, and get weight 0.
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
        max_iter: int = 1000,
        tol: float = 3e-4,
        total_samples: int | None = None,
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
        self.max_iter = max_iter
        self.tol = tol
        self.total_samples = total_samples
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _fit(self, corpus: AnyCorpus, dtype: type, resume: bool, workers: Workers) -> None:
        n_topics, seeds = self._check_parameters(corpus.n_words, resume)
        rng = make_generator(self.random_state)
        at_least = SAMPLED_DOCUMENTS_PER_TOPIC * n_topics
        sample = corpus if isinstance(corpus, Corpus) else corpus.sample(at_least, rng)
        priors = self._priors(corpus.n_words, token_unit(sample), resume)
        if resume:
            start: np.ndarray | None = self._counts(seeds, workers)
        else:
            start = starting_counts(self.init, sample, n_topics, seeds, rng, workers)
            self.history_ = make_history([])
        if corpus.n_entries:
            chain = make_chain(sample, start, priors, seeds, rng, workers)
            del start
            estimate = run_chain(chain, self.max_iter, self.tol, self.verbose)
            del chain
        else:
            estimate = Estimate(np.zeros((corpus.n_words, n_topics)), priors, make_history([]))
        if sample.n_entries < corpus.n_entries:
            estimate = refine_on_blocks(corpus, estimate, seeds, rng, workers, self.verbose)
        self._store(estimate, np.einsum("wt->t", estimate.counts), seeds, dtype, workers)
        self.n_samples_seen_ = corpus.n_documents

    def _update(self, corpus: AnyCorpus, workers: Workers) -> None:
        _, seeds = self._check_parameters(corpus.n_words, resume=True)
        priors = self._priors(corpus.n_words, 1, resume=True)
        seed = int(make_generator(self.random_state).integers(2**62)) + self.n_samples_seen_
        # As in a fit, the priors are learned every few sweeps, and they then move for all of them.
        is_due = self.n_iter_ % SWEEPS_PER_PRIOR_UPDATE < BATCH_SWEEPS
        given = priors if is_due else priors.frozen()
        step = Step(self._counts(seeds, workers), given, seeds, seed, BATCH_SWEEPS, False)
        counts, learned, history = sample_blocks(corpus, step, workers)
        kept = fading(self.n_samples_seen_, corpus.n_documents, self.total_samples)
        totals = self._add_counts(counts, kept, seeds, workers)
        share = corpus.word_totals.sum() / totals.sum() * SWEEPS_PER_PRIOR_UPDATE / BATCH_SWEEPS
        priors = priors.towards(learned, min(share, 1))
        dtype = self.components_.dtype.type
        self._store(Estimate(counts, priors, history), totals, seeds, dtype, workers)
        self.n_samples_seen_ += corpus.n_documents

    def _check_parameters(self, n_words: int, resume: bool) -> tuple[int, Seeds]:
        n_topics = self._check_common_parameters(resume)
        check_memory(16 * n_topics * n_words, f"Sampling {n_topics:,} topics of {n_words:,} words")
        names = self._column_names()
        seeds = [] if self.seed_words is None else seed_columns(self.seed_words, names, n_topics)
        return n_topics, seeds

    def _priors(self, n_words: int, unit: float, resume: bool) -> Priors:
        priors = resolve_priors(
            self.doc_topic_prior, self.topic_word_prior, self.n_components, n_words, unit
        )
        if not resume:
            return priors
        word = np.full(n_words, self.topic_word_prior_.mean())
        return priors.with_learned(replace(priors, document=self.doc_topic_prior_, word=word), 1)

    def _store(
        self, estimate: Estimate, totals: np.ndarray, seeds: Seeds, dtype: type, workers: Workers
    ) -> None:
        """Keep the posterior mean of the topics. This uses up the estimate's counts."""
        weights, priors, history = estimate
        self.history_ = join_histories(self.history_, history)
        self.n_iter_ = len(self.history_["perplexity"])
        self.doc_topic_prior_, self.topic_word_prior_ = priors.document, priors.word
        self.topic_totals_, self.dead_topics_ = totals, np.flatnonzero(totals == 0)
        masses = self._masses(seeds)
        if len(self.dead_topics_):
            weights[:, self.dead_topics_] = weights.sum(axis=1, keepdims=True)
            masses[self.dead_topics_] += totals.sum()
        add_seed_counts(weights, seeds, totals.sum())
        rescale(weights, weights, 1 / masses, self._modalities(), workers, priors.word, 1 / masses)
        self.components_ = weights.astype(dtype, copy=False).T

    def _masses(self, seeds: Seeds) -> np.ndarray:
        """What each topic's counts and pseudo-counts add up to."""
        masses = self.topic_totals_ + self.topic_word_prior_.sum()
        masses[[topic for topic, _ in seeds]] += seed_mass(self.topic_totals_.sum(), len(masses))
        return masses

    def _counts(self, seeds: Seeds, workers: Workers) -> np.ndarray:
        counts = np.zeros(self.components_.shape[::-1], np.float32)
        self._add_counts(counts, 1, seeds, workers)
        return counts

    def _add_counts(
        self, out: np.ndarray, share: float, seeds: Seeds, workers: Workers
    ) -> np.ndarray:
        """Undo ``_store``, add a share of the counts to ``out``, and return its topics' totals."""
        phi = np.ascontiguousarray(self.components_.T)
        masses = share * self._masses(seeds) * (self.topic_totals_ > 0)
        prior = np.zeros(len(phi))  # Words that the vocabulary has just gained had none.
        prior[: len(self.topic_word_prior_)] = share * self.topic_word_prior_
        add = gibbs_counts.add_implied_counts
        sums = map_words(lambda rows: add(phi[rows], masses, prior[rows], out[rows]), phi, workers)
        totals = np.sum(sums, axis=0)
        for topic, words in seeds:
            mass = share * seed_mass(self.topic_totals_.sum(), len(masses))
            out[words, topic] = np.maximum(out[words, topic] - mass / len(words), 0)
            totals[topic] = out[:, topic].sum()
        return totals
