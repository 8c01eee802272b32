"""The words that best describe each topic."""

from typing import Any

from .._fitted._unwrap import unwrap
from .._fitted._words import top_columns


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
