"""Diagnostics of a fitted model: what its regularizers have done to it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._diagnostics import (
    BACKGROUND_THRESHOLD,
    KERNEL_THRESHOLD,
    background_share,
    distinct_share,
    kernel_statistics,
    zero_share,
)
from .._core._validation import check_integer, check_number
from .._fitted._documents import Documents
from .._fitted._measures import as_distributions
from .._fitted._unwrap import FittedTopics, unwrap

if TYPE_CHECKING:
    import pandas as pd


def diversity(model: Any, X: Any = None, *, top_n: int = 25, modality: str | None = None) -> float:
    """Measure how little the topics repeat each other's top words.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : None
        Ignored, so that this can serve as a scorer.
    top_n : int, default=25
        Words per topic.
    modality : str, optional
        The modality whose words are compared. By default, the one with the most columns.

    Returns
    -------
    float
        The number of different top words over ``n_topics * top_n``. A dead topic adds no words.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> diversity(NMF(2).fit([[3, 2, 0], [0, 1, 2]]), top_n=2)
    0.75
    """
    _check_documents(X)
    return distinct_share(_live_topics(unwrap(model), modality), check_integer(top_n, "top_n", 1))


def sparsity(model: Any, X: Any = None, *, modality: str | None = None) -> "pd.DataFrame":
    """Measure how much of each topic is exactly zero.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str, optional
        Documents in the form that the model takes.
    modality : str, optional
        The modality whose words are counted. By default, the one with the most columns.

    Returns
    -------
    DataFrame
        One row per topic: ``phi``, the share of words that it gives no weight, and with ``X``
        also ``theta``, the share of documents that give it none. A dead topic's are NaN, so
        ``.mean()`` gives the sparsity of the living model.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> X = [[6, 2, 1, 0], [0, 0, 0, 2]]
    >>> sparsity(NMF(2).fit(X), X)
            phi  theta
    topic
    0      0.25    0.5
    1      0.75    0.5
    """
    topics = unwrap(model)
    shares = {"phi": zero_share(_live_topics(topics, modality))}
    if X is not None:
        shares["theta"] = zero_share(topics.transform(X).T)
    for values in shares.values():
        values[topics.dead_topics] = np.nan
    return _per_topic(shares)


def topic_kernels(
    model: Any, X: Any = None, *, threshold: float = KERNEL_THRESHOLD, modality: str | None = None
) -> "pd.DataFrame":
    """Describe each topic's kernel: the words that point to it.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str, optional
        Documents that give the sizes of the topics, if the model does not record them.
    threshold : float, default=0.25
        The least p(topic | word) of a word in the kernel.
    modality : str, optional
        The modality whose words are counted. By default, the one with the most columns.

    Returns
    -------
    DataFrame
        One row per topic: the kernel's ``size`` in words, its ``purity``, which is the share of
        the topic that it holds, and its ``contrast``, the mean p(topic | word) within it.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> topic_kernels(NMF(2).fit([[6, 2, 1, 0], [0, 0, 0, 2]])).round(2)
           size  purity  contrast
    topic
    0         3     1.0       1.0
    1         1     1.0       1.0
    """
    _check_documents(X)
    threshold = check_number(threshold, "threshold", 0, 1)
    topics = unwrap(model)
    phi = as_distributions(_live_topics(topics, modality), "K")
    return _per_topic(kernel_statistics(phi, _sizes(topics, X), threshold))


def background_ratio(
    model: Any,
    X: Any = None,
    *,
    threshold: float = BACKGROUND_THRESHOLD,
    modality: str | None = None,
) -> float:
    """Measure the share of the vocabulary that points to no subject.

    A word is background if seeing it hardly changes the odds of the topics, if the background
    topics hold most of it, or if sparsing has removed it from every topic.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str, optional
        Documents that give the sizes of the topics, if the model does not record them.
    threshold : float, default=0.5
        The largest divergence of p(topic | word) from p(topic), in nats, of a background word.
    modality : str, optional
        The modality whose words are counted. By default, the one with the most columns.

    Returns
    -------
    float

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> X = [[4, 1, 1, 0], [0, 1, 1, 4]]
    >>> background_ratio(NMF(2).fit(X), X)
    0.5
    """
    _check_documents(X)
    threshold = check_number(threshold, "threshold", 0)
    topics = unwrap(model)
    return background_share(
        as_distributions(_live_topics(topics, modality), "K"),
        _sizes(topics, X),
        topics.background_topics,
        threshold,
    )


def _check_documents(X: Any) -> None:
    if np.isscalar(X):
        raise TypeError(f"The second argument is X, not a setting; pass {X!r} by keyword.")


def _sizes(topics: FittedTopics, X: Any) -> np.ndarray:
    if X is None or topics.topic_totals is not None:
        return topics.topic_shares
    return Documents(topics, X).shares


def _live_topics(topics: FittedTopics, modality: str | None) -> np.ndarray:
    """One modality's weights, without the unigram that a dead topic shows."""
    components = np.array(topics.components[:, topics.modality_columns(modality)])
    components[topics.dead_topics] = 0
    return components


def _per_topic(columns: dict[str, np.ndarray]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns).rename_axis("topic")
