"""How well a model predicts words that it has not seen."""

from typing import Any

import numpy as np

from .._fitted._unwrap import unwrap


def perplexity(model: Any, X: Any) -> float:
    """Measure how well a model predicts held-out words. Lower is better.

    Each document's tokens are split in two, and the topics found in each half predict the other.
    A model that is uniform over ``n`` words has perplexity ``n``. Values compare only under one
    vocabulary and weighting.

    Parameters
    ----------
    model : estimator
        A fitted probabilistic topic model, scikit-learn's LDA included, or a Pipeline or fitted
        search that holds one.
    X : array-like, sparse matrix or iterable of str
        Documents that the model was not fitted on, in the form that it takes.

    Returns
    -------
    float

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(200, n_words=100, n_topics=3, random_state=0).data
    >>> one, three = (LatentDirichletAllocation(n, random_state=0).fit(X[:150]) for n in (1, 3))
    >>> perplexity(three, X[150:]) < perplexity(one, X[150:])
    True
    """
    topics = unwrap(model)
    if not topics.is_probabilistic:
        raise ValueError(
            f"{type(topics.estimator).__name__} gives words no probabilities, so it has no "
            "perplexity. Judge it by metrics.coherence or coherence_scorer."
        )
    return float(np.exp(-topics.family.score(topics.vectorize(X))))
