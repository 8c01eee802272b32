"""How groups of documents, or periods, word the same topic."""

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from scipy.special import kl_div

from .._core._blocks import even_slices
from .._core._memory import check_memory
from .._core._validation import check_integer, check_option
from .._core.linalg._ranking import largest
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from ._groups import Groups, read_groups

if TYPE_CHECKING:
    import pandas as pd

_CELLS_PER_BLOCK = 1 << 18  # entries times topics, few enough to stay in the cache
# Of a token. A topic that a group hardly uses would otherwise list whatever words it brushes.
_SMALLEST_COUNT = 0.5
_ROUNDING = 0.01  # what float32 may leave of a distinctiveness of 0


def words_by_group(
    model: Any,
    X: Any,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    top_n: int = 10,
    method: str = "weight",
    modality: str | None = None,
    feature_names: Any = None,
) -> "pd.DataFrame":
    """List the words in which each group, or each period, talks about each topic.

    Every token is divided among the topics as :func:`word_topics` divides it, and the parts are
    added up by group. So it works on any model. Read more in the :ref:`manual <words_by_group>`.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        Documents, as the model takes them.
    groups, freq, bins
        As in :func:`topic_prevalence`.
    top_n : int, default=10
        The most words for each group and topic. A group that hardly uses a topic has fewer.
    method : {"weight", "distinctiveness"}, default="weight"
        The column that chooses and orders the words.
    modality, feature_names
        As in :func:`top_words`.

    Returns
    -------
    DataFrame
        One row per ``group``, ``topic`` (with its ``label``) and ``word``, and these figures:

        weight
            The word's share of the tokens that the group spends on the topic.
        distinctiveness
            How much more the group uses the word in this topic than the other groups do, on the
            scale of a z-score. It is negative if the group uses it less.
        count
            The group's tokens of the word that belong to the topic.

    Examples
    --------
    >>> from sklearn_topics import PLSA, TopicModel
    >>> texts = ["tax tax relief", "tax tax fairness"] * 20
    >>> model = TopicModel(PLSA(1)).fit(texts)
    >>> sides = ["right", "left"] * 20
    >>> table = words_by_group(model, texts, sides, method="distinctiveness")
    >>> table[["group", "word", "weight", "distinctiveness"]].round(2)
       group      word  weight  distinctiveness
    0   left  fairness    0.33             5.27
    1  right    relief    0.33             5.27
    """
    documents = Documents(unwrap(model, feature_names), X)
    return group_words_table(
        documents, groups, freq=freq, bins=bins, top_n=top_n, method=method, modality=modality
    )


def group_words_table(
    documents: Documents,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    top_n: int = 10,
    method: str = "weight",
    modality: str | None = None,
) -> pd.DataFrame:
    """``words_by_group`` for documents that are already transformed."""
    import pandas as pd

    top_n = check_integer(top_n, "top_n", 1)
    check_option(method, "method", ("weight", "distinctiveness"))
    found = read_groups(documents, groups, freq, bins, ~documents.is_empty)
    usage = WordUsage(documents, found, modality)
    keys, figures = [np.empty((3, 0), np.intp)], [np.empty((3, 0))]
    for group, rows in found.members():
        columns, counts = usage.of(rows)
        totals = counts.sum(axis=1)
        for topic, own in enumerate(counts):
            used = usage.top(topic, columns, own, top_n, method)
            scores = usage.distinctiveness(topic, columns[used], own[used], totals[topic])
            keys.append(np.array(np.broadcast_arrays(group, topic, columns[used])))
            figures.append(np.array([own[used] / totals[topic], scores, own[used]]))
    (group, topic, column), (weight, score, count) = np.hstack(keys), np.hstack(figures)
    return pd.DataFrame(
        {
            "group": found.names[group],
            "topic": topic,
            "label": pd.Index(topic_labels(documents.topics))[topic],
            "word": pd.Index(usage.words)[column],
            "weight": weight,
            "distinctiveness": score,
            "count": count,
        }
    )


class WordUsage:
    """Divides the tokens of grouped documents among the topics.

    ``overall`` is topics by ``words``. One group's counts are made on request, so memory never
    holds groups by topics by words.
    """

    def __init__(self, documents: Documents, groups: Groups, modality: str | None = None) -> None:
        topics = documents.topics
        selected = topics.modality_columns(modality)
        self.words = topics.plain_words[selected]
        check_memory(48 * topics.n_topics * len(self.words), "Counting the words of each topic")
        self._counts = abs(documents.tokens.to_csr()[:, selected])
        # Of a signed topic, only the positive end is read.
        self._phi = np.maximum(topics.components[:, selected].T, 0, dtype=np.float32, order="C")
        self._phi[:, topics.dead_topics] = 0
        theta = np.maximum(documents.weights, 0, dtype=np.float32)
        # A sparse mixture may hold none of a word's topics; then the word decides alone.
        self._theta = theta / np.maximum(theta.max(axis=1, keepdims=True), 1e-30) + 1e-9
        # Less than 1 for weights such as TF-IDF.
        self.token_weight = min(float(self._counts.data.mean()), 1) if self._counts.nnz else 1
        self.smallest_count = _SMALLEST_COUNT * self.token_weight

        rows = np.flatnonzero(groups.codes >= 0)
        self._ratios = self._divide()
        ratios, theta = self._ratios[rows], self._theta[rows].astype(np.float64)
        self.overall = (self._phi * (ratios.T @ theta)).T
        squares = (np.square(self._phi, dtype=np.float64) * (ratios.power(2).T @ theta**2)).T
        # A word that one document repeats is less evidence than as many separate uses.
        self._dispersion = np.maximum(squares / np.maximum(self.overall, 1e-300), self.token_weight)
        self._totals = self.overall.sum(axis=1)

    def _divide(self) -> sp.csr_array:
        """Each count over Σ_t θ_dt φ_wt."""
        counts = self._counts
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        sums = np.empty(counts.nnz)
        n_cells = counts.nnz * self._phi.shape[1]
        for block in even_slices(counts.nnz, n_cells // _CELLS_PER_BLOCK + 1):
            theta, phi = self._theta.take(rows[block], 0), self._phi.take(counts.indices[block], 0)
            sums[block] = np.einsum("et,et->e", theta, phi)
        ratios = counts.data / np.where(sums > 0, sums, np.inf)
        return sp.csr_array((ratios, counts.indices, counts.indptr), counts.shape)

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns that these documents use, and their counts as topics by those columns."""
        ratios = self._ratios[rows]
        columns = np.flatnonzero(np.bincount(ratios.indices))
        counts = self._phi[columns] * (ratios[:, columns].T @ self._theta[rows])
        return columns, np.ascontiguousarray(counts.T)

    def of_topic(self, topic: int, rows: np.ndarray) -> np.ndarray:
        """One topic's counts of all the words in these documents."""
        return self._phi[:, topic] * (self._theta[rows, topic] @ self._ratios[rows])

    def top(
        self, topic: int, columns: np.ndarray, counts: np.ndarray, top_n: int, method: str
    ) -> np.ndarray:
        """The positions of the best words among a group's ``counts`` of a topic, best first."""
        used = np.flatnonzero(counts >= self.smallest_count)
        if method == "weight":
            return used[largest(counts[used], top_n)]
        scores = self.distinctiveness(topic, columns[used], counts[used], counts.sum())
        return used[largest(scores, top_n, above=_ROUNDING)]

    def distinctiveness(
        self, topic: int, columns: np.ndarray, counts: np.ndarray, total: float
    ) -> np.ndarray:
        """The signed root of the log-likelihood ratio G² of a group's counts against the rest."""
        overall = self.overall[topic, columns]
        expected = overall * min(total / max(self._totals[topic], 1e-300), 1)
        others = np.maximum([overall - counts, overall - expected], 1e-12 * overall)
        deviance = 2 * (kl_div(counts, np.maximum(expected, 1e-300)) + kl_div(*others))
        scaled = np.maximum(deviance, 0) / self._dispersion[topic, columns]
        return np.sign(counts - expected) * np.sqrt(scaled)
