"""Which topics occur in the same documents."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._fitted._documents import Documents
from .._fitted._unmixing import Unmixing
from .._fitted._unwrap import unwrap

if TYPE_CHECKING:
    import pandas as pd

# With fewer topics, a topic's own baseline would absorb its few real correlations.
_TOPICS_FOR_OWN_BASELINES = 6
_POLISH_ITERATIONS = 50  # of the median polish; they trade time for converged baselines
# Topics that never meet have a lift of 0, which the baselines must not be divided by.
_SMALLEST_LIFT = 1e-3


def topic_correlations(model: Any, X: Any) -> "pd.DataFrame":
    """Measure which topics occur together more, or less, than unrelated ones do.

    Shares sum to one, so their plain correlations are negative even for independent topics. Here
    each pair is compared with what is typical of the two topics' other pairs, so that independent
    topics score about 0. That assumes that most pairs are unrelated; with two topics, nothing can
    be told. Read more in the :ref:`manual <topic_correlations>`.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        Documents, as the model takes them. Empty ones are left out.

    Returns
    -------
    DataFrame of shape (n_components, n_components)
        Symmetric, from -1 to 1, with the topics' numbers as its index and columns. A topic whose
        share does not vary in ``X`` has missing values.

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(2000, n_topics=4, random_state=0).data
    >>> correlations = topic_correlations(GibbsLDA(4, random_state=0).fit(X), X)
    >>> correlations.loc[0].abs().round(1).tolist()
    [1.0, 0.0, 0.0, 0.0]
    """
    import pandas as pd

    documents = Documents(unwrap(model), X)
    if (n_filled := np.count_nonzero(~documents.is_empty)) < 2:
        raise ValueError(f"Correlations need several documents with words; X has {n_filled}.")
    if documents.topics.is_probabilistic:
        # Not by re-estimated topics: LDA assumes independence, and would absorb the correlations.
        unmixing = Unmixing.of_model(documents.topics, documents.counts, documents.shares)
        shares, moments = unmixing.shares, unmixing.second_moments()
        if moments is None:
            raise ValueError("No document in X has two different words that the model knows.")
    else:
        shares = documents.mixtures
        moments = shares.T @ shares / max(shares.sum(), 1)
    means = shares.sum(axis=0) / max(shares.sum(), 1)
    varying = np.flatnonzero((means > 1e-6) & (moments.diagonal() > means**2 + 1e-9))
    correlations = np.full(moments.shape, np.nan)
    if len(varying):
        pairs = np.ix_(varying, varying)
        correlations[pairs] = _correlations(moments[pairs] / np.outer(means, means)[pairs])
    topics = pd.RangeIndex(len(means), name="topic")
    return pd.DataFrame(correlations, topics, topics)


def _correlations(lifts: np.ndarray) -> np.ndarray:
    """From the lifts E[θ_i θ_j] / (E[θ_i] E[θ_j]).

    Independent amounts that are divided by their total have lifts of about a_i a_j, and under a
    Dirichlet distribution exactly one constant. What exceeds that is the amounts' covariance.
    """
    n_topics = len(lifts)
    if n_topics == 1:
        return np.ones((1, 1))
    is_pair = ~np.eye(n_topics, dtype=bool)
    pairs = np.maximum(lifts[is_pair].reshape(n_topics, -1), _SMALLEST_LIFT)
    partners = np.nonzero(is_pair)[1].reshape(n_topics, -1)
    baselines = np.full(n_topics, np.sqrt(np.median(pairs)))
    if n_topics >= _TOPICS_FOR_OWN_BASELINES:
        for _ in range(_POLISH_ITERATIONS):
            baselines = np.sqrt(baselines * np.median(pairs / baselines[partners], axis=1))
    spreads = np.sqrt(lifts.diagonal() - np.minimum(baselines, 1) ** 2)
    correlations = (lifts - np.outer(baselines, baselines)) / np.outer(spreads, spreads)
    return np.where(is_pair, np.clip((correlations + correlations.T) / 2, -1, 1), 1)
