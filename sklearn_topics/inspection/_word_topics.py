"""The topic of each word within a document."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._blocks import even_slices
from .._fitted._documents import Documents
from .._fitted._measures import as_distributions
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from .._kernels.cooccurrence import look_up

if TYPE_CHECKING:
    import pandas as pd

_CELLS_PER_BLOCK = 1 << 18  # entries times topics, few enough to stay in the cache


def word_topics(model: Any, X: Any, *, feature_names: Any = None) -> "pd.DataFrame":
    """Tell which topic accounts for each word of a document.

    The answer depends on the rest of the document: *bank* may belong to finance in one and to
    rivers in another.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : str, iterable of str, data frame or matrix
        One text, or documents as the model takes them.
    feature_names : array-like of str, optional
        The words, if the model does not know them.

    Returns
    -------
    DataFrame
        One row for each different word of each document, in reading order where ``X`` is text:
        ``document``, ``word``, its ``count`` (or entry in a matrix), its ``topic`` and that topic's
        ``label``, and the ``probability`` of that topic for this word here. Words that the model
        does not know have no row.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> model = make_pipeline(CountVectorizer(), NMF(2)).fit(["cat cat cat dog", "tea tea milk"])
    >>> word_topics(model, "Milk for the cat")[["word", "topic"]]
       word  topic
    0  milk      1
    1   cat      0
    """
    import pandas as pd

    topics = unwrap(model, feature_names)
    words = topics.words
    documents = Documents(topics, X)
    corpus = documents.tokens
    rows = np.repeat(np.arange(len(documents)), np.diff(corpus.indptr))
    best, probabilities = _likeliest_topics(documents, rows)
    entries = _reading_order(documents, rows)
    entries = entries[probabilities[entries] > 0]
    return pd.DataFrame(
        {
            "document": documents.index[rows[entries]],
            "word": pd.Index(words)[corpus.words[entries]],
            "count": corpus.counts[entries],
            "topic": best[entries],
            "label": pd.Index(topic_labels(topics))[best[entries]],
            "probability": probabilities[entries],
        }
    )


def _likeliest_topics(documents: Documents, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each entry of the corpus, the topic that adds most to it, and that topic's part."""
    topics, columns = documents.topics, documents.tokens.words
    best, probabilities = np.empty(len(rows), np.intp), np.empty(len(rows))
    for block in even_slices(len(rows), len(rows) * topics.n_topics // _CELLS_PER_BLOCK + 1):
        by_word = topics.components.T[columns[block]]
        by_word[:, topics.dead_topics] = 0
        parts = by_word * documents.weights[rows[block]]
        # A sparse mixture may hold none of a word's topics; then the word decides alone.
        unexplained = parts.max(axis=1) <= 0
        parts[unexplained] = np.abs(by_word[unexplained])
        parts = as_distributions(parts)
        best[block], probabilities[block] = parts.argmax(axis=1), parts.max(axis=1)
    return best, probabilities


def _reading_order(documents: Documents, rows: np.ndarray) -> np.ndarray:
    """The entries of the corpus, with each document's words as they first appear in its text."""
    topics, corpus = documents.topics, documents.tokens
    if topics.analyzer is None:
        return np.arange(corpus.n_entries)
    texts = topics.texts(documents.X)
    if topics.vectorizer is topics.counting_steps[-1] and hasattr(
        topics.vectorizer, "_token_columns"
    ):
        offsets, by_word = topics.vectorizer._token_columns(texts)
        offsets, columns = offsets * by_word.shape[1], by_word.ravel()
    else:
        column_of = {word: column for column, word in enumerate(topics.words)}
        offsets, columns = look_up(map(topics.analyzer, texts), column_of)
    token_rows = np.repeat(np.arange(len(documents)), np.diff(offsets))
    tokens = (token_rows * corpus.n_words + columns)[columns >= 0]
    # Appending the entries puts last any that the analyser does not yield.
    entries = rows * corpus.n_words + corpus.words
    keys, first = np.unique(np.concatenate([tokens, entries]), return_index=True)
    return np.lexsort((first[np.searchsorted(keys, entries)], rows))
