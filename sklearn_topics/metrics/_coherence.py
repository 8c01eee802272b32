"""Whether the top words of a topic belong together."""

from typing import Any, Literal

import numpy as np

from .._core._coherence import MEASURES
from .._core._cooccurrence import Windows, stack_top_words
from .._core._validation import check_integer, check_option, is_auto
from .._fitted._unwrap import FittedTopics, unwrap
from .._fitted._words import top_columns
from ._tokens import reads_text, sliding_windows

CV_WINDOW = 110  # part of the definition of C_v, as in gensim

type Window = int | Literal["auto"] | None


def coherence(
    model: Any,
    X: Any,
    measure: str = "smoothed_npmi",
    top_n: int = 10,
    *,
    window: Window = "auto",
    modality: str | None = None,
    feature_names: Any = None,
) -> np.ndarray:
    """Score each topic by how often its top words occur together. Higher is better.

    A topic's value does not depend on the other topics. To compare whole models, use
    :func:`~sklearn_topics.coherence_scorer`, which gives nothing for repeating a topic.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str
        The documents to count in, in the form that the model takes. For sliding windows, a model
        without a vectorizer takes each document as a list of words.
    measure : {"smoothed_npmi", "npmi", "uci", "umass", "cv"}, default="smoothed_npmi"
        The default is NPMI made safe for pairs that ``X`` is too small to show. The others are
        the textbook measures; ``"uci"`` is mean pointwise mutual information.
    top_n : int, default=10
        Words per topic, at least 2.
    window : int, None or "auto", default="auto"
        Words occur together if they share a sliding window of this many tokens or, for None, a
        document. ``"auto"`` is None, except that ``"cv"`` takes its usual 110 if the model has a
        vectorizer. The usual window for ``"npmi"`` and ``"uci"`` is 10.
    modality : str, optional
        The modality whose words are judged. By default, the one with the most columns.
    feature_names : array-like of str, optional
        The words, if the model does not know them. Only windows and modalities need them.

    Returns
    -------
    ndarray of shape (n_topics,)

    Notes
    -----
    A pair earns nothing if ``X`` lacks one of its words, or if the topic does, being dead or
    short of words: 0 in ``"smoothed_npmi"`` and ``"cv"``, -1 in ``"npmi"``, and ln(1e-12) in
    ``"uci"`` and ``"umass"``.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat cat dog", "cat dog", "tea tea milk", "tea"]
    >>> model = make_pipeline(CountVectorizer(), NMF(2)).fit(texts)
    >>> coherence(model, texts, measure="npmi", top_n=2).round(2)
    array([1. , 0.5])
    """
    check_settings(measure, top_n, window)
    topics = unwrap(model, feature_names)
    n_words = topics.components[0, topics.modality_columns(modality)].size
    top = top_word_array(topics, min(top_n, max(n_words, 2)), modality)
    windows = read_windows(topics, X, top, window_size(topics, measure, window), modality)
    return MEASURES[measure](*windows.count(top)).mean(axis=1)


def check_settings(measure: str, top_n: int, window: Window) -> None:
    check_option(measure, "measure", MEASURES)
    check_integer(top_n, "top_n", 2)
    if window is not None and not is_auto(window):
        check_integer(window, "window", 2)


def top_word_array(topics: FittedTopics, top_n: int, modality: str | None) -> np.ndarray:
    return stack_top_words(top_columns(topics, top_n, modality=modality), top_n, topics.dead_topics)


def window_size(topics: FittedTopics, measure: str, window: Window) -> int | None:
    if window == "auto":
        return CV_WINDOW if measure == "cv" and reads_text(topics.counting_steps) else None
    return window


def read_windows(
    topics: FittedTopics, X: Any, top: np.ndarray, size: int | None, modality: str | None
) -> Windows:
    if size is None:
        return Windows.of_documents(topics.read_matrix(topics.vectorize(X)))
    return sliding_windows(topics, X, top, size, modality)
