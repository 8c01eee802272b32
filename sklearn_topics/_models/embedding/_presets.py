"""The published recipes, as settings of ``EmbeddingTopics``."""

from typing import Any, ClassVar

from sklearn.cluster import KMeans

from ..._core._optional import import_optional
from ..._core._validation import check_integer, check_number
from ._estimator import EmbeddingTopics
from ._merging import merge_by_linkage

# Both papers' settings.
_UMAP = {"n_components": 5, "n_neighbors": 15, "metric": "cosine"}


class _DensityTopics(EmbeddingTopics):
    """UMAP to five dimensions, then HDBSCAN, on every document."""

    min_topic_size: int
    _word_weight = 0.0

    def _check_parameters(self) -> int | None:
        check_integer(self.min_topic_size, "min_topic_size", 2)
        return super()._check_parameters()

    def _check_settings(self, step: str) -> None:
        if getattr(self, step):
            self._default_step(step)

    def _default_step(self, step: str) -> Any:
        if step == "reducer":
            default = import_optional("umap", "embeddings").UMAP(
                compatibility_layout=True, n_jobs=1
            )
        else:
            hdbscan = import_optional("hdbscan", "embeddings")
            default = hdbscan.HDBSCAN(self.min_topic_size, core_dist_n_jobs=1)
        return default.set_params(**self._settings(step))

    def _sample_size(self, n_documents: int, n_topics: int | None) -> int:
        return n_documents

    def _steps(self, n_documents: int) -> tuple[Any, Any]:
        reducer, clusterer = super()._steps(n_documents)
        if isinstance(clusterer, dict):
            if n_documents < 2 * clusterer.get("min_cluster_size", self.min_topic_size):
                return "passthrough", KMeans(1)
            clusterer = self._default_step("clusterer")
        if isinstance(reducer, dict):
            # UMAP's spectral start needs more documents than dimensions.
            if n_documents < reducer["n_components"] + 3:
                return "passthrough", clusterer
            reducer = self._default_step("reducer")
            reducer.n_neighbors = min(reducer.n_neighbors, n_documents - 1)
        return reducer, clusterer


class BERTopic(_DensityTopics):
    """Grootendorst's recipe: UMAP, HDBSCAN and class-based TF-IDF.

    Unlike the ``bertopic`` package, a seed fixes the result and every document gets a topic.
    Attributes, methods and the other parameters are those of :class:`EmbeddingTopics`.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The exact number of topics, reached by average linkage, or as many as HDBSCAN finds.
    min_topic_size : int, default=10
        The fewest documents that the default clusterer takes for a cluster.
    reducer : transformer, dict or "passthrough", default=None
        None is UMAP to 5 dimensions, with 15 neighbours by cosine and ``min_dist=0``.
    clusterer : estimator with ``fit_predict`` or dict, default=None
        None is HDBSCAN. A dict holds parameters for either default step.
    words : str or transformer, default="ctfidf"
        By default class-based TF-IDF, with HDBSCAN's noise as one more class.
    diversity : float, default=0.0
        The strength of maximal marginal relevance. As in the package, none is applied by default.

    Examples
    --------
    >>> from sklearn_topics import BERTopic
    >>> texts = ["Cats chase mice", "Dogs bark at cats", "Shares fell", "Investors sold shares"]
    >>> BERTopic(2, random_state=0).fit_transform(texts).shape
    (4, 2)
    """

    __module__ = "sklearn_topics"

    _defaults: ClassVar = {"reducer": _UMAP | {"min_dist": 0.0}, "clusterer": {}}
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
    reducer : transformer, dict or "passthrough", default=None
        None is UMAP to 5 dimensions, with 15 neighbours by cosine and ``min_dist=0.1``.
    clusterer : estimator with ``fit_predict`` or dict, default=None
        None is HDBSCAN. A dict holds parameters for either default step.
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

    _defaults: ClassVar = {"reducer": _UMAP | {"min_dist": 0.1}, "clusterer": {}}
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
