"""The documents that best show each topic."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._copies import first_of_each
from .._core._validation import check_integer, check_number
from .._core.linalg._ranking import largest
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels

if TYPE_CHECKING:
    import pandas as pd


def top_documents(
    model: Any, X: Any, top_n: int = 5, *, topic: Any = None, min_length: float | None = None
) -> "pd.DataFrame":
    """List the documents in which each topic weighs most.

    Of a text and its exact or near copies, such as retweets, only the heaviest is listed.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        Documents, as the model takes them. Empty ones are never listed.
    top_n : int, default=5
        Documents per topic.
    topic : int, str or list of them, optional
        The topics wanted, by number or name. By default, all.
    min_length : float, optional
        Documents with fewer tokens come after all others, since a one-word post is wholly about
        its topic and shows nothing of it. By default, a third of the median length.

    Returns
    -------
    DataFrame
        Columns ``topic``, ``rank`` (from 1), ``document`` (the label in a Series or data frame,
        otherwise the position), ``weight`` (from ``transform``) and, if there is any, ``text``.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> texts = ["cat cat cat dog", "tea tea milk", "dog"]
    >>> model = make_pipeline(CountVectorizer(), NMF(2)).fit(texts)
    >>> top_documents(model, texts, top_n=1)[["topic", "document", "text"]]
       topic  document             text
    0      0         0  cat cat cat dog
    1      1         1     tea tea milk
    """
    import pandas as pd

    topics = unwrap(model)
    wanted = topics.topic_numbers(range(topics.n_topics) if topic is None else topic)
    documents = Documents(topics, X)
    ranked = top_rows(documents, top_n, min_length)
    found = [ranked[number] for number in wanted]
    rows = np.concatenate([np.empty(0, np.intp), *found])
    numbers = np.repeat(np.array(wanted, np.intp), [len(top) for top in found])

    columns: dict[str, Any] = {"topic": numbers}
    if topics.topic_names is not None:
        columns["label"] = np.take(topic_labels(topics), numbers)
    columns["rank"] = [rank for top in found for rank in range(1, len(top) + 1)]
    columns["document"] = documents.index[rows]
    columns["weight"] = documents.weights[rows, numbers]
    if documents.texts is not None:
        columns["text"] = documents.texts[rows]
    return pd.DataFrame(columns)


def top_rows(
    documents: Documents, top_n: int, min_length: float | None = None, *, sign: int = 1
) -> list[np.ndarray]:
    """Each topic's top documents, without copies, as positions in ``X``.

    ``sign=-1`` gives those at the other end of a signed topic.
    """
    top_n = check_integer(top_n, "top_n", 1)
    lengths = documents.lengths
    # Longest first, so that they win ties.
    rows = np.argsort(-lengths, kind="stable")
    rows = rows[~documents.is_empty[rows]]
    if min_length is None:
        min_length = float(np.median(lengths[rows])) / 3 if len(rows) else 0
    n_long = np.count_nonzero(lengths[rows] >= check_number(min_length, "min_length", 0))

    groups = documents.copy_groups[rows]

    def best(weights: np.ndarray) -> np.ndarray:
        n_candidates = top_n
        while True:
            n_candidates *= 8
            long = largest(weights[:n_long], n_candidates, above=0)
            short = largest(weights[n_long:], n_candidates, above=0) + n_long
            candidates = np.concatenate([long, short])[:n_candidates]
            distinct = candidates[first_of_each(groups[candidates])]
            if len(distinct) >= top_n or len(candidates) < n_candidates:
                return rows[distinct[:top_n]]

    return [
        rows[:0] if topic in documents.topics.dead_topics else best(sign * weights)
        for topic, weights in enumerate(documents.weights[rows].T)
    ]
