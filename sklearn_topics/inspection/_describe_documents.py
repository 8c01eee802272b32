"""A table of documents and their topics."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._containers import row_labels
from .._fitted._documents import Documents
from .._fitted._novelty import document_novelty
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels

if TYPE_CHECKING:
    import pandas as pd


def describe_documents(model: Any, X: Any, *, feature_names: Any = None) -> "pd.DataFrame":
    """Tabulate the documents: their two main topics, their length and their novelty.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        Documents, as the model takes them.
    feature_names : array-like of str, optional
        The words, for the labels of a model that does not know them.

    Returns
    -------
    DataFrame
        One row per document, under the index of ``X`` if it has one, with these columns:

        topic, label, weight
            The main topic, its name or telling words, and its weight from ``transform``.
            Background topics are passed over. A document with no word that the model knows has
            topic -1, an empty label and no weight.
        runner_up, runner_up_label, runner_up_weight
            The same for the next topic, or -1 if no other has any weight.
        length
            The number of tokens that are in the model's vocabulary.
        novelty
            As :func:`novelty` gives it: higher where the topics explain the document worse.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_topics import NMF, TopicModel, edit_topics
    >>> model = TopicModel(NMF(2)).fit(["cat cat cat dog", "tea tea milk", "dog cat", "milk tea"])
    >>> pets, drinks = model.predict(["cat", "tea"]).tolist()
    >>> model = edit_topics(model, names={pets: "pets", drinks: "drinks"})
    >>> posts = pd.Series(["My cat and dog like milk", "Hello"], index=["a", "b"])
    >>> describe_documents(model, posts)[["label", "runner_up_label", "length"]].values.tolist()
    [['pets', 'drinks', 3], ['', '', 0]]
    """
    import pandas as pd

    topics = unwrap(model, feature_names)
    documents = Documents(topics, X)
    weights, main, rows = documents.weights, documents.main_topics, np.arange(len(documents))
    others = np.abs(weights)
    others[rows, main] = others[:, topics.background_topics] = others[main < 0] = 0
    runner_up = np.where(others.any(axis=1), others.argmax(axis=1), -1)

    labels = np.array([*topic_labels(topics), ""], object)
    columns: dict[str, Any] = {}
    for name, prefix, numbers in ("topic", "", main), ("runner_up", "runner_up_", runner_up):
        columns[name], columns[f"{prefix}label"] = numbers, labels[numbers]
        columns[f"{prefix}weight"] = np.where(numbers < 0, np.nan, weights[rows, numbers])
    lengths = documents.lengths
    columns["length"] = lengths if (lengths % 1).any() else lengths.astype(np.int64)
    columns["novelty"] = document_novelty(documents)
    return pd.DataFrame(columns, row_labels(documents.X))
