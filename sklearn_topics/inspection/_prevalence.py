"""How topics differ between groups of documents, and over time."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._validation import check_integer, check_number, make_generator
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from ._groups import read_groups

if TYPE_CHECKING:
    import pandas as pd

_MAX_POOLS = 1000


def topic_prevalence(
    model: Any,
    X: Any,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    confidence: float = 0.95,
    n_resamples: int = 1000,
    random_state: Any = 0,
    feature_names: Any = None,
) -> pd.DataFrame:
    """Measure each topic's mean share of a document, by group or period.

    The intervals come from resampling each group's documents. They take the topics as given.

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
        Gather dates into periods, such as ``"W"``, ``"M"`` or ``"Y"``, each shown by its start.
        By default, more than 50 different dates are gathered into at most about 50 periods.
    bins : int or array-like, optional
        Gather numbers into intervals, as ``pandas.cut`` does.
    confidence : float, default=0.95
        The level of the intervals.
    n_resamples : int, default=1000
        The number of bootstrap samples.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the resampling.
    feature_names : array-like of str, optional
        The words for the labels, if the model does not know them.

    Returns
    -------
    DataFrame
        One row per group and topic: ``group``, ``topic``, ``label``, ``prevalence``, its bounds
        ``lower`` and ``upper`` (missing for a group of one), and the group's ``n_documents``.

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
        Documents(unwrap(model, feature_names), X),
        groups,
        freq=freq,
        bins=bins,
        confidence=confidence,
        n_resamples=n_resamples,
        random_state=random_state,
    )


def prevalence_table(
    documents: Documents,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    confidence: float = 0.95,
    n_resamples: int = 1000,
    random_state: Any = 0,
) -> pd.DataFrame:
    """``topic_prevalence`` for documents that are already transformed."""
    import pandas as pd

    tail = (1 - check_number(confidence, "confidence", 0, 1)) / 2
    n_resamples = check_integer(n_resamples, "n_resamples", 1, 100_000)
    rng = make_generator(random_state)
    found = read_groups(documents, groups, freq, bins, documents.mixtures.any(axis=1))
    names, sizes = found.names, found.sizes
    rows = np.argsort(found.codes, kind="stable")[-sizes.sum() :]

    n_topics = documents.topics.n_topics
    means, lower, upper = np.full((3, len(names), n_topics), np.nan)
    for group, members in enumerate(np.split(rows, np.cumsum(sizes)[:-1])):
        shares = documents.mixtures[members]
        means[group] = shares.mean(axis=0) if len(members) else np.nan
        if len(members) > 1:
            samples = np.sort(_resampled_means(shares, n_resamples, rng), axis=1)
            cut = int(tail * (n_resamples - 1))
            lower[group], upper[group] = samples[:, cut], samples[:, -1 - cut]
    return pd.DataFrame(
        {
            "group": names.repeat(n_topics),
            "topic": np.tile(np.arange(n_topics), len(names)),
            "label": topic_labels(documents.topics) * len(names),
            "prevalence": means.ravel(),
            # Rounding, or very few samples, must not leave a mean outside its interval.
            "lower": np.minimum(lower, means).ravel(),
            "upper": np.maximum(upper, means).ravel(),
            "n_documents": sizes.repeat(n_topics),
        }
    )


def _resampled_means(shares: np.ndarray, n_resamples: int, rng: np.random.Generator) -> np.ndarray:
    """Topics by bootstrap samples.

    A large group is dealt at random into pools, which are resampled whole: the mean has the same
    spread, and the cost stops growing with the group.
    """
    n_pools = min(len(shares), _MAX_POOLS)
    starts = np.arange(n_pools) * len(shares) // n_pools
    totals = np.add.reduceat(rng.permutation(shares), starts)
    draws = rng.integers(n_pools, size=(n_resamples, n_pools))
    draws += n_pools * np.arange(n_resamples)[:, np.newaxis]
    times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
    sums = totals.T @ times_drawn.T.astype(np.float64)
    return sums / sums.sum(axis=0)
