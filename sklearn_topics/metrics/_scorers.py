"""Scorers for scikit-learn's searches and cross-validation. Higher is better."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core._coherence import MEASURES
from .._core._cooccurrence import Windows
from .._core._saving import VersionedStateMixin
from .._core._validation import rereadable
from .._core._warnings import warn
from .._fitted._unwrap import unwrap
from ._coherence import Window, check_settings, read_windows, top_word_array, window_size
from ._perplexity import perplexity


def coherence_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Score a whole model by the coherence of its topics in held-out documents.

    This is the mean smoothed NPMI of all pairs among each topic's ten top words. A missing word
    or a dead topic earns 0, and topics that share a coherent pair share its credit, so that a
    model gains nothing by repeating itself.

    Small subjects hardly show in a held-out fold, so alone this score picks too few topics on short
    texts. Use it beside perplexity, with :func:`~sklearn_topics.model_selection.best_tradeoff`.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str
        Documents in the form that the model takes.
    y : None
        Ignored.

    Returns
    -------
    float
        From -1 to 1, where 0 is chance.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, n_topics=4, random_state=0).data
    >>> grid = {"n_components": [1, 4]}
    >>> GridSearchCV(NMF(), grid, scoring=coherence_scorer, cv=3).fit(X).best_params_
    {'n_components': 4}
    """
    return CoherenceScorer()(estimator, X)


def perplexity_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Score a probabilistic model by the negative of its held-out perplexity.

    Parameters
    ----------
    estimator : estimator
        A fitted probabilistic topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str
        Documents in the form that the model takes.
    y : None
        Ignored.

    Returns
    -------
    float
        The negative of :func:`~sklearn_topics.metrics.perplexity`.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation
    >>> X = [[1, 1, 1, 1]] * 3
    >>> round(perplexity_scorer(LatentDirichletAllocation(1).fit(X), X))
    -4
    """
    return -perplexity(estimator, X)


def make_coherence_scorer(
    measure: str = "smoothed_npmi",
    top_n: int = 10,
    reference: Any = None,
    *,
    window: Window = "auto",
    modality: str | None = None,
) -> CoherenceScorer:
    """Make a scorer like :func:`coherence_scorer`, with other settings.

    Parameters
    ----------
    measure : {"smoothed_npmi", "npmi", "uci", "umass", "cv"}, default="smoothed_npmi"
        The textbook measures give their plain mean over topics, as in the literature. That
        rewards repeated topics, and needs a large ``reference``.
    top_n : int, default=10
        Words per topic, at least 2.
    reference : array-like, sparse matrix or iterable of str, optional
        Documents to count in, instead of the held-out ones, in the form that the model takes.
    window : int, None or "auto", default="auto"
        As in :func:`~sklearn_topics.metrics.coherence`.
    modality : str, optional
        The modality whose words are judged. By default, the one with the most columns.

    Returns
    -------
    callable
        ``scorer(estimator, X)``, which can be pickled.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> X = [[3, 1, 0, 0], [1, 1, 0, 0], [0, 0, 2, 1], [0, 0, 1, 0]]
    >>> scorer = make_coherence_scorer("npmi", top_n=2)
    >>> round(scorer(NMF(2).fit(X), X), 2)
    0.75
    """
    check_settings(measure, top_n, window)
    return CoherenceScorer(measure, top_n, rereadable(reference), window, modality)


@dataclass(frozen=True, eq=False)
class CoherenceScorer(VersionedStateMixin):
    """What :func:`~sklearn_topics.make_coherence_scorer` returns.

    Examples
    --------
    >>> from sklearn_topics import make_coherence_scorer
    >>> make_coherence_scorer("umass", top_n=5)
    CoherenceScorer(measure='umass', top_n=5, window='auto', modality=None)
    """

    __module__ = "sklearn_topics.metrics"

    measure: str = "smoothed_npmi"
    top_n: int = 10
    reference: Any = field(default=None, repr=False)
    window: Window = "auto"
    modality: str | None = None

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        topics = unwrap(estimator)
        top = top_word_array(topics, self.top_n, self.modality)
        size = window_size(topics, self.measure, self.window)
        X = X if self.reference is None else self.reference
        windows = read_windows(topics, X, top, size, self.modality)
        if (n_documents := len(windows.indptr) - 1) < topics.n_topics:
            warn(
                f"There are too few documents ({n_documents}) to judge the coherence of so many "
                "topics, so a search will favour fewer topics than it should. In a halving search, "
                "raise min_resources, or use the estimator's own score (scoring=None)."
            )
        return model_coherence(top, windows, self.measure)


def model_coherence(top: np.ndarray, windows: Windows, measure: str = "smoothed_npmi") -> float:
    """The scorers' value for these top words."""
    values = MEASURES[measure](*windows.count(top))
    if measure == "smoothed_npmi":
        values = np.where(values > 0, values / _topics_per_pair(top), values)
    return float(values.mean())


def _topics_per_pair(top: np.ndarray) -> np.ndarray:
    """For each pair of a topic's top words, the number of topics that have it."""
    first, second = (top[:, ranks] + 1 for ranks in np.triu_indices(top.shape[1], 1))
    pairs = np.minimum(first, second) * (top.max() + 2) + np.maximum(first, second)
    _, inverse, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    return counts[inverse]


# A saved search names its scorers, so they go by their public path.
coherence_scorer.__module__ = perplexity_scorer.__module__ = "sklearn_topics"
