"""Which topics differ with a variable, and by how much."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._regression import Estimates, compare_with_rest, regress
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from ._design import Adjustments, check_confidence, indicators, read_regressor
from ._groups import by_topic, read_groups, read_variable

if TYPE_CHECKING:
    import pandas as pd


def topic_effects(
    model: Any,
    X: Any,
    variable: Any,
    *,
    controls: Any = None,
    cluster: Any = None,
    reference: Any = None,
    confidence: float = 0.95,
    random_state: Any = 0,
    feature_names: Any = None,
) -> "pd.DataFrame":
    """Estimate how each topic's prevalence differs with a category, a number or a date.

    An effect is a difference in a document's expected share of the topic: 0.03 is three
    percentage points. It comes from a linear regression of the shares that
    :func:`topic_prevalence` averages. The intervals cover the sampling of documents and of their
    words, and take the topics as given. Read more in the :ref:`manual <effects>`.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        Documents, as the model takes them. Those that are empty, or lack the variable, a control
        or a cluster, are left out.
    variable : str or array-like of shape (n_documents,)
        The name of a column of ``X``, or the values. Each category is compared with ``reference``.
        The effect of a number is per unit, and that of a date per year.
    controls : list of str or of array-like, or data frame, optional
        Variables to hold constant. Numbers and dates enter as smooth curves.
    cluster : str or array-like of shape (n_documents,), optional
        The author, source or whole text that each document comes from. Without it, the documents
        are taken to be independent.
    reference : optional
        The category that the others are compared with; by default, the first in sorted order.
        Giving one makes categories of numbers too.
    confidence : float, default=0.95
        The level of each interval.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the short Gibbs chain that corrects a probabilistic model's topics.
    feature_names : array-like of str, optional
        The words for the labels, if the model does not know them.

    Returns
    -------
    DataFrame
        One row per term and topic: ``topic``, ``label``, ``term`` (the category, or the name of
        the number), ``effect``, its bounds ``lower`` and ``upper``, and ``p_value``, which Holm's
        method adjusts for all the rows. A category of one document or one cluster has no bounds or
        p-value. ``attrs`` holds the ``"reference"`` or the ``"unit"``, ``"n_documents"`` and
        ``"n_clusters"``.

    Examples
    --------
    >>> from sklearn_topics import PLSA, TopicModel
    >>> texts = ["cat"] * 30 + ["tea"] * 10 + ["cat"] * 10 + ["tea"] * 30
    >>> places = ["home"] * 40 + ["office"] * 40
    >>> model = TopicModel(PLSA(2), random_state=0).fit(texts)
    >>> table = topic_effects(model, texts, places).set_index("label").sort_index()
    >>> table[["term", "effect", "lower", "upper"]].round(2)
             term  effect  lower  upper
    label
    cat    office    -0.5   -0.7   -0.3
    tea    office     0.5    0.3    0.7
    """
    documents = Documents(unwrap(model, feature_names), X, random_state)
    return effects_table(
        documents,
        variable,
        controls=controls,
        cluster=cluster,
        reference=reference,
        confidence=confidence,
    )


def effects_table(
    documents: Documents,
    variable: Any,
    *,
    controls: Any = None,
    cluster: Any = None,
    reference: Any = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """``topic_effects`` for documents that are already transformed."""
    import pandas as pd

    confidence = check_confidence(confidence)
    values = (read_regressor if reference is None else read_variable)(
        documents, variable, "variable"
    )
    name = "variable" if values.name is None else values.name
    adjustments = Adjustments.read(documents, controls, cluster)
    rows = np.flatnonzero(adjustments.is_complete & values.notna().to_numpy())
    values = values.iloc[rows]
    if values.nunique() < 2:
        raise ValueError(
            f"{name} must take at least two values, but it takes {values.nunique()} among the "
            f"{len(rows):,} documents that have a known word and no missing value."
        )
    if reference is None and values.dtype.kind == "f":
        columns = np.column_stack([np.ones(len(rows)), values - values.mean()])
        terms, contrasts = pd.Index([name]), np.array([[0.0, 1.0]])
    else:
        codes, categories = pd.factorize(values, sort=True)
        columns, known = indicators(codes, name), categories.tolist()
        reference = known[0] if reference is None else reference
        if reference not in known:
            raise ValueError(f"reference is {reference!r}, but {name} has only {known!r:.200}.")
        position, identity = known.index(reference), np.eye(len(known))
        terms = categories.delete(position)
        contrasts = np.delete(identity, position, axis=0) - identity[position]

    shares = documents.estimated_shares
    estimates = adjustments.regress(columns, contrasts, shares, rows, are_differences=True)
    table = _tabulate(documents, "term", terms, estimates, confidence)
    clusters = adjustments.clusters_of(rows)
    n_clusters = None if clusters is None else len(np.unique(clusters))
    table.attrs = {"reference": reference, "n_documents": len(rows), "n_clusters": n_clusters}
    table.attrs["unit"] = values.attrs["unit"] if reference is None else None
    return table[["topic", "label", "term", "effect", "lower", "upper", "p_value"]]


def against_rest_table(
    documents: Documents,
    groups: Any,
    *,
    freq: str | None = None,
    bins: Any = None,
    cluster: Any = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Each group's effects against all other documents, in the rows of ``prevalence_table``."""
    confidence = check_confidence(confidence)
    adjustments = Adjustments.read(documents, None, cluster)
    found = read_groups(documents, groups, freq, bins, adjustments.is_complete)
    rows = np.flatnonzero(found.codes >= 0)
    shares, clusters = documents.estimated_shares[rows], adjustments.clusters_of(rows)
    if clusters is None:
        estimates = compare_with_rest(shares, found.codes[rows], len(found.names))
        return _tabulate(documents, "group", found.names, estimates, confidence)
    estimates = Estimates.missing(len(found.names), shares.shape[1])
    for group in np.flatnonzero((found.sizes > 0) & (found.sizes < len(rows))):
        design = np.eye(2)[(found.codes[rows] == group).astype(int)]
        difference = regress(design, shares, np.array([[-1, 1]]), clusters, at_least_pooled=True)
        estimates.set_row(group, difference)
    return _tabulate(documents, "group", found.names, estimates, confidence)


def _tabulate(
    documents: Documents, name: str, keys: pd.Index, estimates: Estimates, confidence: float
) -> pd.DataFrame:
    effects, margins = estimates.values, estimates.margins(confidence)
    return by_topic(
        documents,
        name,
        keys,
        effect=effects,
        lower=effects - margins,
        upper=effects + margins,
        p_value=estimates.p_values(),
    )
