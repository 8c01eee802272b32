"""A table of a model's topics."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._cooccurrence import stack_top_words, word_coherence
from .._fitted._documents import Documents
from .._fitted._measures import exclusivity
from .._fitted._unwrap import FittedTopics, unwrap
from .._fitted._words import top_columns, topic_labels
from ._junk import junk_reasons
from ._stability import read_stability

if TYPE_CHECKING:
    import pandas as pd

# The figures rest on this many top words, however many are shown.
_N_JUDGED_WORDS = 10


def describe_topics(
    model: Any,
    X: Any = None,
    top_n: int = 10,
    *,
    method: str = "probability",
    frequency_weight: float | None = None,
    modality: str | None = None,
    feature_names: Any = None,
    stability: Any = False,
) -> "pd.DataFrame":
    """Tabulate the topics: their words, size and quality.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix, optional
        Documents, as the model takes them; usually those that it was fitted on. Without them
        there is no ``n_documents`` or ``coherence``, and less junk is found.
    top_n, method, frequency_weight, modality, feature_names
        Choose the words shown, as in :func:`top_words`.
    stability : bool or array-like of shape (n_topics,), default=False
        Whether to add the column ``stability``, which needs ``X`` and takes about as long as five
        fits; or a result of :func:`topic_stability`, to show as it is.

    Returns
    -------
    DataFrame
        One row per topic, indexed by its number, with these columns:

        label
            The name from ``edit_topics``, or else three telling words.
        words
            The top words, joined by commas.
        opposite_words
            Only where weights are signed, as in LSI: the words at the other end of the axis.
        share
            The topic's share of the tokens; for LSI, of the documents' squared coordinates. Its
            mean share of a document is its prevalence, which :func:`topic_prevalence` gives.
        n_documents
            The documents in which it is the largest topic, the background aside. Empty ones count
            nowhere; their number is in the table's ``attrs["n_empty_documents"]``.
        coherence
            The smoothed NPMI of its ten most probable words: above 0 if they go together.
        exclusivity
            The mean part of those words' weight that is this topic's, from 0 to 1.
        stability
            Only on request: near 1 if refits find the topic again, and near 0 if they do not.
        junk, junk_reason
            Whether it looks like no subject, and why.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> texts = ["cat cat cat dog", "tea tea milk", "dog cat"]
    >>> model = make_pipeline(CountVectorizer(), NMF(2)).fit(texts)
    >>> describe_topics(model, texts, top_n=2)[["words", "n_documents", "junk"]]
               words  n_documents   junk
    topic
    0       cat, dog            2  False
    1      tea, milk            1  False
    """
    topics = unwrap(model, feature_names)
    documents = None if X is None else Documents(topics, X)
    table = topic_table(topics, documents, top_n, method, frequency_weight, modality)
    if (stability := read_stability(stability, topics, documents)) is not None:
        table.insert(table.columns.get_loc("junk"), "stability", stability)
    return table


def topic_table(
    topics: FittedTopics,
    documents: Documents | None = None,
    top_n: int = 10,
    method: str = "probability",
    frequency_weight: float | None = None,
    modality: str | None = None,
) -> pd.DataFrame:
    """``describe_topics`` for documents that are already transformed."""
    import pandas as pd

    words = topics.plain_words
    shown = top_columns(topics, top_n, method, frequency_weight, modality)
    are_judged = top_n == _N_JUDGED_WORDS and method == "probability"
    judged = shown if are_judged else top_columns(topics, _N_JUDGED_WORDS, modality=modality)
    columns: dict[str, Any] = {
        "label": topic_labels(topics),
        "words": [", ".join(words[top]) for top in shown],
    }
    if topics.is_signed:
        opposite = top_columns(topics, top_n, method, frequency_weight, modality, sign=-1)
        columns["opposite_words"] = [", ".join(words[top]) for top in opposite]
    if documents is None:
        columns["share"] = np.nan if topics.topic_totals is None else topics.topic_shares
    else:
        columns["share"] = documents.shares
        columns["n_documents"] = documents.main_topic_counts
        top = stack_top_words(judged, _N_JUDGED_WORDS, topics.dead_topics)
        columns["coherence"] = word_coherence(top, documents.corpus)
    columns["exclusivity"] = _mean_exclusivity(topics, judged, modality)
    reasons = junk_reasons(topics, judged, documents, columns.get("coherence"))
    columns |= {"junk": reasons != "", "junk_reason": reasons}

    frame = pd.DataFrame(columns).rename_axis("topic")
    if documents is not None:
        frame.attrs["n_empty_documents"] = int(documents.is_empty.sum())
    return frame


def _mean_exclusivity(
    topics: FittedTopics, top: list[np.ndarray], modality: str | None
) -> np.ndarray:
    selected = topics.modality_columns(modality)
    totals = np.maximum(topics.components[:, selected], 0).sum(axis=1, dtype=np.float64)
    scales = 1 / np.where(totals > 0, totals, np.inf)
    scales[topics.dead_topics] = 0
    used = np.unique(np.concatenate(top))
    by_word = exclusivity(np.maximum(topics.components[:, used], 0) * scales[:, np.newaxis])
    parts = [by_word[topic, np.searchsorted(used, columns)] for topic, columns in enumerate(top)]
    return np.array([part.mean() if len(part) else 0 for part in parts])
