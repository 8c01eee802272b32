"""The ``DMM`` estimator."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core._corpus import MAX_ENTRY, Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds, seed_columns
from ..._core._validation import check_number, check_option, is_auto, make_generator
from ..._core._warnings import warn_unconverged
from ..._core.linalg._padded import as_padded
from .._streams import Batch, StreamingTopicModel
from ..gibbs._grid import token_unit
from ._family import MixtureFamily
from ._posterior import Classifier
from ._solver import Estimate, Settings, solve
from ._topics import Priors, Topics, counts_from_topics, topic_shares, topics_from_counts

# In tokens. Larger values leave fewer and broader topics; this suits both few and many subjects.
_WORD_PRIOR = 0.05


class DMM(StreamingTopicModel):
    """The Dirichlet multinomial mixture (GSDMM): one topic per document, for short texts.

    It suits titles, tweets and queries. Topics that the documents do not need are left dead, so
    ``n_components`` is an upper bound. Read more in the :ref:`manual <dmm>`.

    Parameters
    ----------
    n_components : int, default=10
        The most topics.
    doc_topic_prior : float, default=0.1
        α, the pseudo-count of documents in each topic.
    topic_word_prior : "auto" or float, default="auto"
        β, the pseudo-count of each word in every topic. Larger values leave fewer topics alive.
        ``"auto"`` is 0.05 times the weight of a typical token.
    seed_words : list of lists of str, or dict, default=None
        Words that the first topics, or the numbered ones, should be about. Such a topic starts
        with the documents that hold its words, which keep a raised prior in it throughout.
        A dict may map names to words, and the first topics then carry those names.
    feature_names : array-like of str, default=None
        The word of each column, for ``seed_words``. :class:`TopicModel` sets it, and a data
        frame's columns serve too.
    init : "auto", "random" or array-like of shape (n_components, n_words), default="auto"
        The topics to start from. ``"auto"`` starts each from the documents that hold a keyword.
    n_init : int, default=1
        The number of fits whose :ref:`consensus <consensus>` is returned. Several make the topics
        depend much less on the seed. It has no effect with an ``init`` array, or on a warm start
        or ``partial_fit``.
    max_iter : int, default=100
        The most sweeps over the documents.
    tol : float, default=1e-3
        The fit stops when a sweep changes the log-likelihood per token by less than this, and no
        topic is dying. With 0, exactly ``max_iter`` sweeps are made.
    total_samples : int, default=None
        For ``partial_fit``: the number of documents in the corpus. The model then holds no
        more than that many documents' counts, however many passes are made.
    half_life : float, default=None
        For ``partial_fit``: a document's weight halves each time that this many more have been
        seen, so that the topics follow recent text. By default nothing is forgotten.
    warm_start : bool, default=False
        Whether ``fit`` starts from the fitted topics.
    random_state : int, RandomState or Generator, default=None
        An int fixes the result, at any ``n_jobs``.
    n_jobs : int, default=-1
        The number of threads for ``transform`` and for large corpora; -1 takes all cores.
    verbose : int, default=0
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_words)
        Each topic's distribution over words.
    doc_topic_prior_ : ndarray of shape (n_components,)
        The probability of each topic for a document whose words are not known.
    topic_totals_ : ndarray of shape (n_components,)
        The tokens in each topic.
    word_totals_ : ndarray of shape (n_words,)
        The tokens of each word.
    word_shrinkage_ : ndarray of shape (n_words,)
        How far ``transform`` draws each word's probabilities towards its frequency in the corpus:
        near 0 for a word that keeps to one topic, and up to 0.75 for one that is common to all.
    topic_word_prior_ : float
        β, in the units of ``X``.
    dead_topics_ : ndarray of int
        Topics that no document took. They show the corpus's word frequencies, and get weight 0.
    token_weight_ : float
        The value in ``X`` that counts as one token: 1 for counts, and less for TF-IDF.
    n_iter_ : int
        The sweeps made, counting on through warm starts and ``partial_fit``.
    history_ : dict of lists
        For each of those sweeps, the ``"perplexity"`` of whole documents.
    n_samples_seen_ : int
        The documents seen since the last ``fit``, with that fit's.
    n_features_in_ : int
        The number of words.
    feature_names_in_ : ndarray of str
        The columns of ``X``, if it was a data frame.

    See Also
    --------
    ARTMTransformer, GibbsLDA : Models in which a document mixes several topics.
    EmbeddingTopics : Groups short texts by meaning, even if they share no words.

    Examples
    --------
    >>> from sklearn_topics import DMM
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(1000, 300, 4, document_length=8, doc_topic_prior=0.001, random_state=0).data
    >>> model = DMM(10, random_state=0).fit(X)
    >>> model.transform(X).shape, len(model.dead_topics_)
    ((1000, 10), 6)
    """

    __module__ = "sklearn_topics"
    _family = MixtureFamily

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: float = 0.1,
        topic_word_prior: float | str = "auto",
        seed_words: Any = None,
        feature_names: Any = None,
        init: Any = "auto",
        n_init: int = 1,
        max_iter: int = 100,
        tol: float = 1e-3,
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
        self.max_iter = max_iter
        self.tol = tol
        self.total_samples = total_samples
        self.half_life = half_life
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _fit(self, corpus: AnyCorpus, dtype: type, resume: bool, workers: Workers) -> None:
        self.token_weight_ = float(token_unit(corpus))
        settings = self._settings(resume)
        init = self._classifier(as_padded(self.components_.T)) if resume else self.init
        estimate = solve(corpus, init, settings, make_generator(self.random_state), workers)
        if self.tol and not estimate.has_converged:
            warn_unconverged("DMM", self.max_iter)
        if not resume:
            self.history_, self.n_iter_ = {"perplexity": []}, 0
        self._store(estimate, settings, dtype)
        self.n_samples_seen_ = self._n_documents = corpus.n_documents
        self.word_totals_ = corpus.word_totals

    def _learn_batch(self, batch: Batch, workers: Workers) -> None:
        """One E-step is enough: the topics have not seen these documents, so cannot hold them."""
        settings, corpus = self._settings(resume=True), batch.corpus
        own = corpus.total(self._classifier(as_padded(self.components_.T)).expect, workers)
        topics = Topics(self.components_.T, self._padded(self.word_shrinkage_))
        priors = replace(settings.priors, word=self.topic_word_prior_ / self.token_weight_)
        counts = counts_from_topics(topics, batch.topic_totals, priors)
        counts = batch.kept[:, None] * counts + batch.added[:, None] * own.counts
        earlier = self.doc_topic_prior_ * (batch.topic_totals > 0)
        shares = (1 - batch.share) * earlier / (earlier.sum() or 1)
        shares += batch.share * own.sizes / own.sizes.sum()
        # The shares hold the prior already, which ``_store`` adds again.
        sizes = np.maximum(batch.n_documents * shares - (1 - batch.share) * priors.document, 1e-9)
        per_token = own.log_likelihood * self.token_weight_ / corpus.word_totals.sum()
        estimate = Estimate(counts, sizes, [per_token], has_converged=True)
        self._store(estimate, settings, self.components_.dtype.type)
        self.word_totals_, self._n_documents = batch.word_totals, batch.n_documents

    def _corpus_size(self, n_remembered: float) -> float:
        # Counts that were scaled up would claim more certainty than the priors allow.
        return min(n_remembered, self.total_samples or np.inf)

    def _reserved_topics(self) -> list[int]:
        return [topic for topic, _ in self._seeds()]

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        gathered, phi = self._gather_words(corpus)
        words = slice(None) if gathered is corpus else corpus.words
        return self._classifier(phi, words).transform(gathered, workers)

    def _classifier(self, phi: np.ndarray, words: Any = slice(None)) -> Classifier:
        """``phi`` holds these words of ``components_``."""
        shrinkage, totals = self._padded(self.word_shrinkage_), self._padded(self.word_totals_)
        unigram = totals[words] / (self.word_totals_.sum() or 1)
        prior = np.maximum(self.doc_topic_prior_, 1e-300) * self._living()
        return Classifier.of(phi, shrinkage[words], unigram, prior, self.token_weight_)

    def _seeds(self) -> Seeds:
        names = self._column_names()
        if self.seed_words is None:
            return []
        return seed_columns(self.seed_words, names, self.n_components)

    def _settings(self, resume: bool) -> Settings:
        n_topics, n_words = self._check_common_parameters(resume), self.n_features_in_
        check_memory(24 * n_topics * n_words, f"Fitting {n_topics:,} topics of {n_words:,} words")
        if isinstance(self.init, str):
            check_option(self.init, "init", ("auto", "random"))
        word_prior = _WORD_PRIOR
        if not is_auto(self.topic_word_prior):
            given = check_number(self.topic_word_prior, "topic_word_prior", 1e-15, MAX_ENTRY)
            word_prior = float(np.clip(given / self.token_weight_, 1e-15, MAX_ENTRY))
        document_prior = check_number(self.doc_topic_prior, "doc_topic_prior", 1e-15, MAX_ENTRY)
        priors = Priors(word_prior, document_prior, self._seeds(), self.token_weight_)
        return Settings(n_topics, priors, self.max_iter, self.tol, self.verbose)

    def _store(self, estimate: Estimate, settings: Settings, dtype: type) -> None:
        counts, sizes, log_likelihoods, _ = estimate
        perplexities = np.exp(np.negative(log_likelihoods)).tolist()
        self.history_ = {"perplexity": self.history_["perplexity"] + perplexities}
        self.n_iter_ += len(log_likelihoods)
        self.topic_totals_ = np.einsum("wt->t", counts)
        self.dead_topics_ = np.flatnonzero(self.topic_totals_ == 0)
        self.doc_topic_prior_ = topic_shares(sizes * (self.topic_totals_ > 0), settings.priors)
        self.topic_word_prior_ = settings.priors.word * self.token_weight_
        phi, self.word_shrinkage_ = topics_from_counts(counts, settings.priors)
        self.components_ = phi.astype(dtype, copy=False).T
