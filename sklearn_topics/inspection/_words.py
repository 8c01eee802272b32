"""The words that describe each topic."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._unwrap import FittedTopics, top_word_indices, unwrap
from .._validation import check_integer, check_number, check_option
from ._measures import as_distributions, exp_relevance, frex

DEFAULT_FREQUENCY_WEIGHTS = {"probability": 1.0, "relevance": 0.3, "frex": 0.5}


def top_words(
    model: Any,
    top_n: int = 10,
    *,
    method: str = "probability",
    frequency_weight: float | None = None,
    modality: str | None = None,
    feature_names: Any = None,
) -> list[list[str]]:
    """List the words that best describe each topic.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    top_n : int, default=10
        Words per topic. A topic with fewer words of positive weight gets a shorter list.
    method : {"probability", "relevance", "frex"}, default="probability"
        ``"probability"`` ranks words by their weight in the topic. The others also favour words
        that other topics do not use: ``"relevance"`` as in LDAvis, ``"frex"`` as in stm.
    frequency_weight : float, optional
        From 0 (only distinctiveness counts) to 1 (only probability does). It is relevance's λ,
        0.3 unless given; for FREX it is 0.5 unless given.
    modality : str, optional
        Where columns are named ``modality__word``, the modality whose words are listed, without
        their prefix. By default, the one with the most columns.
    feature_names : array-like of str, optional
        The words, if the model does not know them.

    Returns
    -------
    list of list of str
        One list per topic, best word first.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> texts = ["cat cat cat dog", "tea tea milk"]
    >>> top_words(make_pipeline(CountVectorizer(), NMF(2)).fit(texts), top_n=2)
    [['cat', 'dog'], ['tea', 'milk']]
    """
    topics = unwrap(model, feature_names)
    words = topics.plain_words
    ranked = top_columns(topics, top_n, method, frequency_weight, modality)
    return [words[columns].tolist() for columns in ranked]


def top_columns(
    topics: FittedTopics,
    top_n: int,
    method: str = "probability",
    frequency_weight: float | None = None,
    modality: str | None = None,
    sign: int = 1,
) -> list[np.ndarray]:
    """The columns of the words that ``top_words`` lists; with ``sign=-1``, the most negative."""
    top_n = check_integer(top_n, "top_n", 1)
    check_option(method, "method", DEFAULT_FREQUENCY_WEIGHTS)
    if frequency_weight is None:
        frequency_weight = DEFAULT_FREQUENCY_WEIGHTS[method]
    elif method == "probability":
        raise ValueError("frequency_weight needs method='relevance' or method='frex'.")
    check_number(frequency_weight, "frequency_weight", 0, 1)

    selected = topics.modality_columns(modality)
    scores = topics.components[:, selected] if sign > 0 else -topics.components[:, selected]
    if method == "relevance":
        scores = exp_relevance(as_distributions(scores, "K"), topics.topic_shares, frequency_weight)
    elif method == "frex":
        scores = frex(as_distributions(scores), frequency_weight)
    columns = np.arange(topics.components.shape[1])[selected]
    return [columns[positions] for positions in top_word_indices(scores, top_n)]


def topic_labels(topics: FittedTopics) -> list[str]:
    """Each topic's given name or, failing that, three relevant words or its number."""
    labels = [f"topic {topic}" for topic in range(topics.n_topics)]
    if topics.known_words is not None:
        words = topics.plain_words
        for topic, columns in enumerate(top_columns(topics, 3, "relevance", 0.6)):
            labels[topic] = ", ".join(words[columns]) or labels[topic]
    for topic in topics.background_topics:
        labels[topic] += " (background)"
    for topic in topics.dead_topics:
        labels[topic] = f"topic {topic} (dead)"
    if topics.topic_names is None:
        return labels
    return [name or label for name, label in zip(topics.topic_names, labels, strict=True)]
