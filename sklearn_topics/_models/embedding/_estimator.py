"""The estimator that composes an encoder, a reducer, a clusterer and a choice of words."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from ..._core._mixins import TextInputMixin, TopicNamesMixin, restored_on_failure
from ..._core._parallel import Workers, single_threaded_blas
from ..._core._saving import VersionedStateMixin
from ..._core._validation import check_integer, check_number, check_option, is_auto, make_generator
from ...text._embedded_texts import EmbeddedTexts, has_same_space, read_texts
from ...text._encoders._encoding import encode
from ...text._encoders._loading import (
    check_scripts,
    migrate_encoder,
    migrate_used_encoder,
    resolve_encoder,
)
from ...text._vectorizer import TopicVectorizer
from .._base import MAX_TOPICS
from . import _clustering, _geometry, _merging, _words
from ._family import EmbeddingFamily
from ._geometry import NOISE


class EmbeddingTopics(
    VersionedStateMixin, TopicNamesMixin, TextInputMixin, TransformerMixin, BaseEstimator
):
    """Topics as clusters of texts with similar meaning.

    Texts are embedded, reduced and clustered, and each cluster becomes a topic with a direction
    and words. Only those are kept: every document, seen or new, is then weighed against the
    topics by one rule. Needs the extra ``embeddings``. See :doc:`/embeddings`.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The exact number of topics, or as many as the clusterer finds.
    encoder : str, path, object or callable, default=None
        The name on Hugging Face, or the folder, of a :ref:`sentence model <encoders>`; or an
        object whose ``encode``, or a function that, turns a list of texts into an array. None
        means the one that :func:`~sklearn_topics.text.embed` used for ``X``. For plain texts it
        is the English ``"Xenova/all-MiniLM-L6-v2"``, or a multilingual model if over 1% of them
        are not in the Latin script. Either is downloaded on first use.
    reducer : transformer, dict or "passthrough", default=None
        Prepares the embeddings for clustering. None takes a sample of a large corpus, and draws
        each document's principal components towards those of its nearest neighbours in meaning
        and in words. A dict changes that step's :ref:`settings <embedding_steps>`, as does
        ``reducer__n_neighbors`` in a search.
    clusterer : estimator with ``fit_predict`` or dict, default=None
        Its clusters are merged or split to reach ``n_components``, and negative labels are noise.
        None is k-means, with the count chosen by silhouette, and a dict changes its settings.
    vectorizer : transformer, default=None
        Counts the words. None is :class:`~sklearn_topics.text.TopicVectorizer`.
    words : {"binary_ctfidf", "ctfidf", "nearest"} or transformer, default="binary_ctfidf"
        Weighs each topic's words by class-based TF-IDF, by their cosine to its direction, or by
        a transformer of the clusters' word counts, such as ``TfidfTransformer()``. The binary
        form counts a word once per document, so that one long text cannot name a topic.
    diversity : float, default=0.0
        From 0 (off) to 1: how strongly maximal marginal relevance keeps words of like meaning
        out of a topic's top ten.
    random_state : int, Generator or RandomState, default=None
        Fixes the result. It also seeds a reducer or clusterer that has no seed of its own.
    n_jobs : int, default=-1
        The number of threads, which does not change the result.
    verbose : int, default=0
        Whether encoding shows a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_topics, n_words)
        The weights of the words. Topics are numbered from the largest down.
    topic_embeddings_ : ndarray of shape (n_topics, n_dimensions)
        The direction of each topic, of unit length.
    topic_totals_ : ndarray of shape (n_topics,)
        How many training documents have each topic as their main one.
    word_totals_ : ndarray of shape (n_words,)
        Each word's count in the training documents; None in a model saved by version 0.1.
    n_components_ : int
        The number of topics.
    dead_topics_ : ndarray of int
        Topics beyond the number of distinct documents. They get weight 0.
    discounted_axes_ : ndarray of shape (n_axes, n_dimensions)
        Directions in which documents of one topic differ, which count less in ``transform``.
    temperature_ : float
        The temperature of the softmax that turns similarities into weights.
    encoder_ : str, object or None
        The encoder of new texts; None if the embeddings came without one. A name or a folder is
        followed by ``@`` and its revision.
    vectorizer_ : transformer
        The fitted vectorizer.

    Examples
    --------
    >>> from sklearn_topics import EmbeddingTopics
    >>> texts = ["The cat chased a mouse", "Dogs bark at cats", "A puppy and a kitten play",
    ...          "Shares fell on Monday", "The bank raised its rates", "Investors sold bonds"]
    >>> model = EmbeddingTopics(2, random_state=0).fit(texts)
    >>> model.predict(["My hamster", "Inflation"]) == model.predict([texts[0], texts[3]])
    array([ True,  True])
    """

    __module__ = "sklearn_topics"
    _family = EmbeddingFamily

    encoder_: Any
    word_totals_: np.ndarray | None

    # The settings of the default steps, which a dict in place of the step overrides.
    _defaults: ClassVar[dict[str, dict[str, Any]]] = _clustering.DEFAULTS
    # A quarter of the default encoder's dimensions. More would discount what sets topics apart.
    _n_discounted_axes = 96
    # Enough for the words to settle close calls, and too little to overrule the embedding.
    _word_weight = 15.0
    _merge = staticmethod(_merging.merge_smallest)

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        encoder: Any = None,
        reducer: Any = None,
        clusterer: Any = None,
        vectorizer: Any = None,
        words: Any = "binary_ctfidf",
        diversity: float = 0.0,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.encoder = encoder
        self.reducer = reducer
        self.clusterer = clusterer
        self.vectorizer = vectorizer
        self.words = words
        self.diversity = diversity
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the topics.

        Parameters
        ----------
        X : iterable of str
            Texts, or the result of :func:`~sklearn_topics.text.embed`.
        y : ignored

        Returns
        -------
        self
        """
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The same as ``fit(X).transform(X)``, but encodes the texts once."""
        return softmax(self._fit(X), axis=1)

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """The same as ``fit(X).predict(X)``, but encodes the texts once."""
        return _main_topics(self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """Give each document topic weights that sum to 1 and depend on that document alone.

        Parameters
        ----------
        X : iterable of str
            Texts, or the result of :func:`~sklearn_topics.text.embed`.

        Returns
        -------
        ndarray of shape (n_documents, n_topics)
            A blank document gets equal weights.
        """
        return softmax(self._read_logits(X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Each document's heaviest topic, or -1 if it is blank. See also :meth:`outlier_score`."""
        return _main_topics(self._read_logits(X))

    def outlier_score(self, X: Any) -> np.ndarray:
        """Each document's cosine distance to its nearest topic: about 1 if it is like none."""
        return self._distances(X).min(axis=1)

    def score(self, X: Any, y: Any = None) -> float:
        """How clearly documents belong to one topic, from 0 to 1.

        This is the simplified silhouette: the mean of 1 - a / b, where a and b are a document's
        cosine distances to its nearest and second nearest topics. One topic scores 0. Scores
        compare only under one encoder.
        """
        distances = self._distances(X)
        if distances.shape[1] < 2 or not len(distances):
            return 0.0
        nearest, second = np.partition(distances, 1)[:, :2].T
        return float(np.mean((second - nearest) / np.maximum(second, 1e-9)))

    def embed_documents(self, X: Any) -> np.ndarray:
        """The documents as unit rows in the space of ``topic_embeddings_``; zeros if blank."""
        check_is_fitted(self, "components_")
        embeddings = self._embed(X, self.encoder_, partial(check_scripts, strict=False))
        if embeddings.shape[1] != self.topic_embeddings_.shape[1]:
            raise ValueError(
                f"These embeddings have {embeddings.shape[1]} dimensions, but the model was fitted "
                f"on {self.topic_embeddings_.shape[1]}. Use one encoder for both."
            )
        return embeddings

    def embed_words(self, words: Iterable[str]) -> np.ndarray:
        """Any words as unit rows in the space of ``topic_embeddings_``."""
        check_is_fitted(self, "components_")
        return self._embed(words, self.encoder_)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with the settings of the default reducer and clusterer if ``deep``."""
        parameters = super().get_params(deep)
        for step in self._default_steps() if deep else ():
            parameters |= {f"{step}__{name}": v for name, v in self._settings(step).items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters. A default step that is given settings becomes the dict of them."""
        super().set_params(
            **{key: parameters.pop(key) for key in self._defaults & parameters.keys()}
        )
        for step in self._default_steps():
            for key in [key for key in parameters if key.startswith(f"{step}__")]:
                name, value = key.removeprefix(f"{step}__"), parameters.pop(key)
                if name not in self._settings(step) or value is not self._settings(step)[name]:
                    setattr(self, step, (getattr(self, step) or {}) | {name: value})
        return super().set_params(**parameters)

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        if hasattr(self, "components_"):
            self.word_totals_ = None
        if hasattr(self, "encoder_"):
            self.encoder_ = migrate_used_encoder(self.encoder_)
        self.encoder = migrate_encoder(self.encoder)

    def _default_steps(self) -> list[str]:
        return [step for step in self._defaults if isinstance(getattr(self, step), dict | None)]

    def _settings(self, step: str) -> dict[str, Any]:
        return self._defaults[step] | (getattr(self, step) or {})

    def _fit(self, X: Any) -> np.ndarray:
        """Fit, and return the documents' logits."""
        n_topics = self._check_parameters()
        rng = make_generator(self.random_state)
        texts = X if isinstance(X, EmbeddedTexts) else read_texts(X)
        brings_encoder = self.encoder is None and isinstance(X, EmbeddedTexts)
        encoder = X.encoder if brings_encoder else resolve_encoder(self.encoder, texts)
        if not any(text.strip() for text in texts):
            raise ValueError("X holds no text: it is empty, or every document is blank.")
        # Before encoding, so that a mistake in the vectorizer shows at once.
        vectorizer = TopicVectorizer() if self.vectorizer is None else clone(self.vectorizer)
        all_counts = sp.csr_array(vectorizer.fit_transform(list(texts)))
        all_embeddings = self._embed(texts, encoder, partial(check_scripts, strict=True))
        is_placed = all_embeddings.any(axis=1)
        if not is_placed.any():
            raise ValueError("Every document's embedding is zero.")
        embeddings, counts = all_embeddings[is_placed], all_counts[is_placed]

        with (
            restored_on_failure(self),
            single_threaded_blas(),
            # The order in which OpenMP's threads finish changes scikit-learn's sums.
            threadpool_limits(1, "openmp"),
            Workers(self.n_jobs) as workers,
        ):
            self._forget_topic_names()
            self.encoder_, self.vectorizer_ = encoder, vectorizer
            self.word_totals_ = counts.sum(axis=0, dtype=float)
            labels = self._fit_directions(embeddings, counts, n_topics, rng, workers)
            self._fit_words(counts, embeddings, labels, workers)
            self._add_dead_topics(n_topics or len(self.components_), counts)
            logits = self._logits(all_embeddings, all_counts)
            order = self._sort_topics(logits[is_placed].argmax(axis=1))
        return logits.take(order, axis=1)

    def _check_parameters(self) -> int | None:
        """Refuse bad values before the slow work, and return the number of topics if given."""
        check_number(self.diversity, "diversity", 0, 1)
        if not hasattr(self.words, "fit_transform"):
            check_option(self.words, "words", ("binary_ctfidf", "ctfidf", "nearest"))
        for name, method in _STEP_METHODS.items():
            step = getattr(self, name)
            if name in self._default_steps():
                self._check_settings(name)
            elif not (step is None or hasattr(step, method) or (name, step) == _NO_REDUCER):
                raise TypeError(f"{name} must be None or have a {method} method, got {step!r}.")
        if is_auto(self.n_components):
            return None
        return check_integer(self.n_components, "n_components", 1, MAX_TOPICS)

    def _check_settings(self, step: str) -> None:
        _clustering.check_settings(step, self._settings(step))

    def _embed(self, X: Any, encoder: Any, check: Callable | None = None) -> np.ndarray:
        """X's embeddings in the encoder's space: those that it carries, if they are in it."""
        with Workers(self.n_jobs) as workers:
            if isinstance(X, EmbeddedTexts) and has_same_space(X, encoder, workers):
                return X.embeddings
            if encoder is None:
                raise ValueError(
                    "This model was fitted on embeddings that came without their encoder, so it "
                    "cannot embed new text. Pass text.embed(texts, embeddings=array), or fit it "
                    "with encoder= set to what made the embeddings."
                )
            texts = read_texts(X)
            if check:
                check(texts, encoder)
            return encode(texts, encoder, workers, self.verbose)

    def _fit_directions(
        self,
        embeddings: np.ndarray,
        counts: sp.csr_array,
        n_topics: int | None,
        rng: np.random.Generator,
        workers: Workers,
    ) -> np.ndarray:
        """Set the topics' directions and their metric. Return each document's cluster, or noise."""
        rows = np.arange(len(embeddings))
        if "clusterer" in self._default_steps():
            rows = _clustering.distinct_documents(embeddings, counts if self._word_weight else None)
        sample = np.sort(rng.permutation(rows)[: self._sample_size(len(rows), n_topics)])
        sampled = embeddings[sample]
        labels = self._cluster(sampled, counts[sample], n_topics, rng, workers)
        topics = _geometry.centroids(sampled, labels)
        axes = _geometry.within_topic_axes(sampled, labels, self._n_discounted_axes, workers)
        similarities = _geometry.similarities(embeddings, topics, axes, workers)

        # Documents outside the sample lend their words to the topic that they are given.
        all_labels = similarities.argmax(axis=1)
        sizes = np.bincount(all_labels, minlength=len(topics))
        all_labels[sample] = labels
        order = np.argsort(-sizes, kind="stable")[: n_topics or np.count_nonzero(sizes)]
        numbers = np.full(len(topics), NOISE)
        numbers[order] = np.arange(len(order))

        self.topic_embeddings_ = topics[order]
        self.discounted_axes_ = axes
        self.temperature_ = _geometry.fit_temperature(similarities[:, order])
        return _geometry.relabel(all_labels, numbers)

    def _sample_size(self, n_documents: int, n_topics: int | None) -> int:
        is_sampled = "reducer" in self._default_steps()
        return _clustering.sample_size(n_documents, n_topics) if is_sampled else n_documents

    def _cluster(
        self,
        embeddings: np.ndarray,
        counts: sp.csr_array,
        n_topics: int | None,
        rng: np.random.Generator,
        workers: Workers,
    ) -> np.ndarray:
        """Consecutive labels, or noise: ``n_topics`` of them if the documents allow."""
        if _merging.are_copies(embeddings):
            return np.zeros(len(embeddings), np.intp)
        reducer, clusterer = self._steps(len(embeddings))
        if isinstance(reducer, dict):
            points = _clustering.smooth_by_neighbours(embeddings, counts, rng, workers, **reducer)
        elif isinstance(reducer, str):
            points = embeddings
        else:
            # A copy, since some transformers work in place.
            points = np.asarray(_seeded(reducer, rng).fit_transform(embeddings.copy()))
        if isinstance(clusterer, dict):
            labels = _clustering.find_clusters(points, n_topics, rng, **clusterer)
        else:
            labels = np.asarray(_seeded(clusterer, rng).fit_predict(points))

        labels = _merging.number_consecutively(labels)
        labels = _merging.merge_duplicates(embeddings, labels, self._duplicate_distance())
        if n_topics is None:
            return labels
        if labels.max() >= n_topics:
            return self._merge(embeddings, labels, n_topics)
        return _merging.split_loosest(embeddings, labels, n_topics, rng)

    def _steps(self, n_documents: int) -> tuple[Any, Any]:
        """The reducer and the clusterer; a dict holds settings for those of ``_clustering``."""
        defaults = {step: self._settings(step) for step in self._default_steps()}
        return defaults.get("reducer", self.reducer), defaults.get("clusterer", self.clusterer)

    def _duplicate_distance(self) -> float:
        return 0.0

    def _fit_words(
        self, counts: sp.csr_array, embeddings: np.ndarray, labels: np.ndarray, workers: Workers
    ) -> None:
        words = self.vectorizer_.get_feature_names_out()
        space = _words.WordSpace(words, counts, embeddings, self.encoder_, workers)
        weights: Any
        if self.words == "nearest":
            weights = _words.nearest_words(self.topic_embeddings_, space)
        else:
            weigh = (
                _words.class_tfidf
                if isinstance(self.words, str)
                else clone(self.words).fit_transform
            )
            counted = counts.sign() if self.words == "binary_ctfidf" else counts
            weights = weigh(_words.count_by_cluster(counted, labels))
        weights = weights.toarray() if sp.issparse(weights) else np.asarray(weights)
        self.components_ = np.array(weights[: len(self.topic_embeddings_)], np.float64, order="F")
        if self.diversity:
            _words.drop_redundant_words(self.components_, self.diversity, space)

    def _add_dead_topics(self, n_topics: int, counts: sp.csr_array) -> None:
        """Fill up to ``n_topics`` with topics that show the commonest words."""
        self.dead_topics_ = np.arange(len(self.components_), n_topics)
        if n_dead := len(self.dead_topics_):
            unigram = np.tile(counts.sum(axis=0) / (counts.sum() or 1), (n_dead, 1))
            self.components_ = np.asfortranarray(np.vstack([self.components_, unigram]))
            self.topic_embeddings_ = np.pad(self.topic_embeddings_, [(0, n_dead), (0, 0)])

    def _sort_topics(self, main_topics: np.ndarray) -> np.ndarray:
        """Count each topic's documents and put the largest first. Dead topics stay last."""
        totals = np.bincount(main_topics, minlength=len(self.components_))
        order = np.argsort(-totals, kind="stable")
        self.topic_totals_ = totals[order].astype(np.float64)
        self.topic_embeddings_ = self.topic_embeddings_[order]
        self.components_ = np.asfortranarray(self.components_[order])
        return order

    def _similarities(self, embeddings: np.ndarray, axes: np.ndarray) -> np.ndarray:
        with Workers(self.n_jobs) as workers:
            found = _geometry.similarities(embeddings, self.topic_embeddings_, axes, workers)
        return found.astype(np.float64)

    def _read_logits(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "components_")
        texts = X if isinstance(X, EmbeddedTexts) else read_texts(X)
        embeddings = self.embed_documents(texts)
        # scikit-learn's vectorizers refuse an empty list.
        uses_words = self._word_weight and len(texts)
        counts = sp.csr_array(self.vectorizer_.transform(list(texts))) if uses_words else None
        return self._logits(embeddings, counts)

    def _logits(self, embeddings: np.ndarray, counts: sp.csr_array | None) -> np.ndarray:
        logits = self._similarities(embeddings, self.discounted_axes_) / self.temperature_
        if self._word_weight and counts is not None:
            logits += self._word_weight * _words.word_cosines(counts, self.components_)
        logits[:, self.dead_topics_] = -np.inf
        return logits

    def _distances(self, X: Any) -> np.ndarray:
        """Plain cosine distances from documents to living topics."""
        cosines = self._similarities(self.embed_documents(X), self.discounted_axes_[:0])
        return np.maximum(1 - np.delete(cosines, self.dead_topics_, axis=1), 0)


_STEP_METHODS = {
    "reducer": "fit_transform",
    "clusterer": "fit_predict",
    "vectorizer": "fit_transform",
}
_NO_REDUCER = ("reducer", "passthrough")


def _main_topics(logits: np.ndarray) -> np.ndarray:
    """A blank document has a logit of 0 for every living topic."""
    return np.where(np.nan_to_num(logits, neginf=0).any(axis=1), logits.argmax(axis=1), -1)


def _seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """A clone in which every ``random_state`` is set."""
    estimator = clone(estimator)
    seeds = {
        name: int(rng.integers(2**31))
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return estimator.set_params(**seeds)
