"""How topics differ between groups of documents, and over time."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtri

from .._core._regression import Estimates, regress
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from ._design import Adjustments, check_confidence, indicators
from ._groups import Groups, by_topic, read_groups

if TYPE_CHECKING:
    import pandas as pd


def topic_prevalence(
    model: Any,
    X: Any,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    controls: Any = None,
    cluster: Any = None,
    confidence: float = 0.95,
    n_resamples: int | None = None,
    random_state: Any = 0,
    feature_names: Any = None,
) -> "pd.DataFrame":
    """Measure each topic's prevalence, its mean share of a document, by group or period.

    Every document counts alike, whereas ``share`` in :func:`describe_topics` counts tokens.

    For a probabilistic model this is not the mean of ``transform``, which understates differences,
    but of an unbiased estimate of each document's shares. For NMF it is the mean share of the
    document's fitted weight that each topic supplies; for LSI, of its squared coordinates; and for
    an embedding model, of its weights in ``transform``. Read more in the :ref:`manual <effects>`.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        Documents, as the model takes them. Empty ones are left out.
    groups : array-like of shape (n_documents,) or str
        Each document's group, number or date, or the name of a column of ``X``. A Series is
        aligned with the index of ``X``, if it has one. Documents with no group are left out.
    freq : str, optional
        Group dates by period, such as ``"W"``, ``"M"`` or ``"10Y"``, each shown by its start. By
        default, more than 50 different dates are grouped into at most about 50 periods.
    bins : int or array-like, optional
        Group numbers into intervals, as ``pandas.cut`` does.
    controls : list of str or of array-like, or data frame, optional
        As in :func:`topic_effects`. Each group's prevalence is then what it would be if its
        controls were distributed as in all the documents.
    cluster : str or array-like of shape (n_documents,), optional
        As in :func:`topic_effects`.
    confidence : float, default=0.95
        The level of the intervals, which take the topics as given.
    n_resamples : ignored
        The intervals are computed without resampling.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the short Gibbs chain that corrects a probabilistic model's topics.
    feature_names : array-like of str, optional
        The words for the labels, if the model does not know them.

    Returns
    -------
    DataFrame
        One row per group and topic: ``group``, ``topic``, ``label``, ``prevalence``, its bounds
        ``lower`` and ``upper`` (missing for a group of one document or cluster), and the group's
        ``n_documents``. A period or interval without documents has missing values.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> texts = ["cat cat cat dog", "cat dog", "tea tea milk", "cat"]
    >>> model = make_pipeline(CountVectorizer(), NMF(2)).fit(texts)
    >>> table = topic_prevalence(model, texts, ["vet", "vet", "cafe", "cafe"])
    >>> table.pivot(index="group", columns="topic", values="prevalence").round(1)
    topic    0    1
    group
    cafe   0.5  0.5
    vet    1.0  0.0
    """
    return prevalence_table(
        Documents(unwrap(model, feature_names), X, random_state),
        groups,
        freq=freq,
        bins=bins,
        controls=controls,
        cluster=cluster,
        confidence=confidence,
    )


def prevalence_table(
    documents: Documents,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    controls: Any = None,
    cluster: Any = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """``topic_prevalence`` for documents that are already transformed."""
    confidence = check_confidence(confidence)
    adjustments = Adjustments.read(documents, controls, cluster)
    found = read_groups(documents, groups, freq, bins, adjustments.is_complete)
    shares = documents.estimated_shares
    estimates = Estimates.missing(len(found.names), shares.shape[1])
    if adjustments.controls:
        rows = np.flatnonzero(found.codes >= 0)
        filled, codes = np.unique(found.codes[rows], return_inverse=True)
        columns, contrasts = indicators(codes, "groups"), np.eye(len(filled))
        means = adjustments.regress(columns, contrasts, shares, rows, are_differences=False)
        estimates.set_row(filled, means)
    else:
        for group, rows in found.members():
            if len(rows) == 1:
                estimates.values[group] = shares[rows[0]]
                continue
            design, clusters = np.ones((len(rows), 1)), adjustments.clusters_of(rows)
            estimates.set_row(group, regress(design, shares[rows], np.eye(1), clusters))

    prevalence = _nearest_distributions(estimates.values)
    lower, upper = _score_intervals(estimates, shares, found, confidence)
    return by_topic(
        documents,
        "group",
        found.names,
        prevalence=prevalence,
        lower=np.clip(lower, 0, prevalence),
        upper=np.clip(upper, prevalence, 1),
        n_documents=found.sizes[:, np.newaxis],
    )


def _score_intervals(
    estimates: Estimates, shares: np.ndarray, groups: Groups, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Intervals that lean towards a half, as Wilson's do for a proportion.

    A small group that happens to miss a rare topic has hardly any spread of its own. The variance
    at a bound is therefore taken to grow as it does in all the documents, with μ(1 − μ).
    """
    shares = shares[groups.codes >= 0]
    overall, means = shares.mean(axis=0), np.clip(estimates.values, 0, 1)
    dispersion = np.minimum(shares.var(axis=0) / np.maximum(overall * (1 - overall), 1e-12), 1)
    growth = ndtri((1 + confidence) / 2) ** 2 * dispersion / np.maximum(groups.sizes, 1)[:, None]
    shifts = growth * (0.5 - means)
    margins = np.sqrt(shifts**2 + (1 + growth) * estimates.margins(confidence) ** 2)
    return means + (shifts - margins) / (1 + growth), means + (shifts + margins) / (1 + growth)


def _nearest_distributions(means: np.ndarray) -> np.ndarray:
    """An unbiased estimate falls below 0 half of the time where a topic is absent.

    The nearest shares that sum to 1 take an equal amount off each of the others.
    """
    sums = np.cumsum(-np.sort(-means, axis=1), axis=1)
    excess = ((sums - 1) / np.arange(1, means.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(means - np.maximum(excess, 0), 0)
