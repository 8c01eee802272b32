"""Which topics of two models are the same."""

from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from .._fitted._unwrap import FittedTopics, unwrap
from .._fitted._words import topic_labels
from .._kernels.cooccurrence import look_up

if TYPE_CHECKING:
    import pandas as pd


def match_topics(
    model: Any, other: Any, *, feature_names: Any = None, other_feature_names: Any = None
) -> "pd.DataFrame":
    """Pair the topics of two models one to one, so that the total similarity is greatest.

    The models may be of different kinds and sizes, and have different vocabularies. For two fits
    that differ only in their seed, the mean similarity measures stability.

    Similarity is the overlap of two topics' words, beyond the common words that any two topics
    share: 1 for the same topic, and near 0 for unrelated ones.

    Parameters
    ----------
    model, other : estimator
        Fitted topic models, or Pipelines or fitted searches that hold them.
    feature_names, other_feature_names : array-like of str, optional
        Each model's words, if it does not know them. Two models that have no words and equally
        many columns are compared column by column.

    Returns
    -------
    DataFrame
        One row per pair, in the order of ``model``: ``topic``, its ``match`` in ``other``, their
        ``similarity`` from 0 to 1, ``label`` and ``match_label``. The larger model's spare
        topics have no row.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> old = make_pipeline(CountVectorizer(), NMF(2)).fit(["cat cat cat dog", "tea tea milk"])
    >>> new = make_pipeline(CountVectorizer(), NMF(2)).fit(["cat cat pet", "tea tea tea milk"])
    >>> match_topics(old, new)[["topic", "match"]]
       topic  match
    0      0      1
    1      1      0
    """
    import pandas as pd

    left, right = unwrap(model, feature_names), unwrap(other, other_feature_names)
    rows, columns, similarities = best_pairs(topic_similarities(left, right))
    return pd.DataFrame(
        {
            "topic": rows,
            "match": columns,
            "similarity": similarities,
            "label": np.take(topic_labels(left), rows),
            "match_label": np.take(topic_labels(right), columns),
        }
    )


def topic_similarities(left: FittedTopics, right: FittedTopics) -> np.ndarray:
    """Every topic of one model against every topic of the other. A dead topic is like none."""
    a, b = (
        root_distributions(topics.components[:, topics.modality_columns()])
        for topics in (left, right)
    )
    if left.known_words is not None or right.known_words is not None or a.shape[1] != b.shape[1]:
        words = [topics.plain_words[topics.modality_columns()] for topics in (left, right)]
        if not np.array_equal(words[0], words[1]):
            in_right = look_up([words[0].tolist()], dict(zip(words[1], count())))[1]
            a, b = a[:, in_right >= 0], b[:, in_right[in_right >= 0]]
    a[left.dead_topics] = b[right.dead_topics] = 0
    # An axis of LSI is the same axis with its sign flipped.
    overlap = np.minimum(np.abs(a @ b.T), 1)
    if left.is_signed or right.is_signed or overlap.size == 1:
        return overlap
    # Two topics overlap by chance as far as both resemble the average topic.
    average = a.mean(axis=0) + b.mean(axis=0)
    chance = np.outer(a @ average, b @ average) / (average @ average or 1)
    return np.maximum(1 - (1 - overlap) / np.maximum(1 - chance, 1e-6), 0)


def best_pairs(similarities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and similarities of the best one-to-one pairing."""
    rows, columns = linear_sum_assignment(similarities, maximize=True)
    return rows, columns, similarities[rows, columns]


def root_distributions(components: np.ndarray) -> np.ndarray:
    """Square roots of distributions, whose cosine is the Bhattacharyya coefficient.

    The root keeps a few frequent words from deciding everything.
    """
    roots = np.abs(components, dtype=np.float64)
    totals = roots.sum(axis=1, keepdims=True)
    roots /= np.where(totals > 0, totals, 1)
    return np.copysign(np.sqrt(roots, out=roots), components, out=roots)
