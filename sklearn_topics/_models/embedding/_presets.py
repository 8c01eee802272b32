"""The published recipes, as settings of ``EmbeddingTopics``."""

from typing import Any

from sklearn.cluster import KMeans

from ..._core._optional import import_optional
from ..._core._validation import check_integer, check_number
from ._estimator import EmbeddingTopics
from ._merging import merge_by_linkage

# UMAP's spectral start needs more documents than dimensions.
_FEWEST_FOR_UMAP = 8


class _DensityTopics(EmbeddingTopics):
    """UMAP to five dimensions, then HDBSCAN, on every document."""

    min_topic_size: int
    _min_distance: float
    _word_weight = 0.0

    def _check_parameters(self) -> int | None:
        check_integer(self.min_topic_size, "min_topic_size", 2)
        return super()._check_parameters()

    def _sample_size(self, n_documents: int, n_topics: int | None) -> int:
        return n_documents

    def _steps(self, n_documents: int) -> tuple[Any, Any]:
        reducer, clusterer = self.reducer, self.clusterer
        if clusterer is None and n_documents < 2 * self.min_topic_size:
            return "passthrough", KMeans(1)
        if reducer is None and n_documents < _FEWEST_FOR_UMAP:
            reducer = "passthrough"
        elif reducer is None:
            reducer = import_optional("umap", "embeddings").UMAP(
                n_neighbors=min(15, n_documents - 1),
                n_components=5,
                min_dist=self._min_distance,
                metric="cosine",
                compatibility_layout=True,
                n_jobs=1,
            )
        if clusterer is None:
            hdbscan = import_optional("hdbscan", "embeddings")
            clusterer = hdbscan.HDBSCAN(self.min_topic_size, core_dist_n_jobs=1)
        return reducer, clusterer


class BERTopic(_DensityTopics):
    """Grootendorst's recipe: UMAP, HDBSCAN, class-based TF-IDF and maximal marginal relevance.

    Unlike the ``bertopic`` package, a seed fixes the result and every document gets a topic.
    Attributes, methods and the other parameters are those of :class:`EmbeddingTopics`.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The exact number of topics, reached by average linkage, or as many as HDBSCAN finds.
    min_topic_size : int, default=10
        The fewest documents that the default clusterer takes for a cluster.
    reducer : transformer or "passthrough", default=None
        None is UMAP to 5 dimensions, with 15 neighbours by cosine and ``min_dist=0``.
    clusterer : estimator with ``fit_predict``, default=None
        None is HDBSCAN.
    words : str or transformer, default="ctfidf"
        By default class-based TF-IDF, with HDBSCAN's noise as one more class.
    diversity : float, default=0.1
        The strength of maximal marginal relevance; 0 leaves plain class-based TF-IDF.

    Examples
    --------
    >>> from sklearn_topics import BERTopic
    >>> texts = ["Cats chase mice", "Dogs bark at cats", "Shares fell", "Investors sold shares"]
    >>> BERTopic(2, random_state=0).fit_transform(texts).shape
    (4, 2)
    """

    __module__ = "sklearn_topics"

    _min_distance = 0.0
    _merge = staticmethod(merge_by_linkage)

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        min_topic_size: int = 10,
        encoder: Any = None,
        reducer: Any = None,
        clusterer: Any = None,
        vectorizer: Any = None,
        words: Any = "ctfidf",
        diversity: float = 0.1,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        super().__init__(
            n_components,
            encoder=encoder,
            reducer=reducer,
            clusterer=clusterer,
            vectorizer=vectorizer,
            words=words,
            diversity=diversity,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.min_topic_size = min_topic_size


class Top2Vec(_DensityTopics):
    """Angelov's recipe: UMAP and HDBSCAN, with centroids as topics and their nearest words.

    A document's main topic is its nearest by cosine. Attributes, methods and the other parameters
    are those of :class:`EmbeddingTopics`.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The exact number of topics, reached by joining the smallest to its nearest, or as many as
        HDBSCAN finds.
    min_topic_size : int, default=15
        The fewest documents that the default clusterer takes for a cluster.
    merge_distance : float, default=0.1
        Clusters within this cosine distance of one another are duplicates, and become one topic.
    reducer : transformer or "passthrough", default=None
        None is UMAP to 5 dimensions, with 15 neighbours by cosine and ``min_dist=0.1``.
    clusterer : estimator with ``fit_predict``, default=None
        None is HDBSCAN.
    words : str or transformer, default="nearest"
        By default a topic has its 50 nearest words, weighted by their cosines.

    Examples
    --------
    >>> from sklearn_topics import Top2Vec
    >>> texts = ["Cats chase mice", "Dogs bark at cats", "Shares fell", "Investors sold shares"]
    >>> Top2Vec(2, random_state=0).fit(texts).topic_embeddings_.shape
    (2, 384)
    """

    __module__ = "sklearn_topics"

    _min_distance = 0.1
    _n_discounted_axes = 0

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        min_topic_size: int = 15,
        merge_distance: float = 0.1,
        encoder: Any = None,
        reducer: Any = None,
        clusterer: Any = None,
        vectorizer: Any = None,
        words: Any = "nearest",
        diversity: float = 0.0,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        super().__init__(
            n_components,
            encoder=encoder,
            reducer=reducer,
            clusterer=clusterer,
            vectorizer=vectorizer,
            words=words,
            diversity=diversity,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.min_topic_size = min_topic_size
        self.merge_distance = merge_distance

    def _check_parameters(self) -> int | None:
        check_number(self.merge_distance, "merge_distance", 0, 2)
        return super()._check_parameters()

    def _duplicate_distance(self) -> float:
        return self.merge_distance
