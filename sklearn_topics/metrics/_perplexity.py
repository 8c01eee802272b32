"""How well a model predicts words that it has not seen."""

from typing import Any

import numpy as np

from .._core._dask import AnyCorpus, is_dask
from .._fitted._documents import Documents
from .._fitted._unwrap import FittedTopics, unwrap
from .._models._completion import BACK_OFF
from ._tokens import ngram_orders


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
    return float(np.exp(-topics.family.score(topics.vectorize(X), **topics.covariates(X))))


def likelihood_gain(topics: FittedTopics, X: Any) -> float:
    """The held-out log-likelihood per document that topics add to plain word frequencies.

    A word outside the vocabulary gains nothing, so this compares across vocabularies.
    """
    documents = Documents(topics, X)
    matrix = documents._estimator_input
    log_likelihood = topics.family.score(matrix, **documents.covariates)
    if is_dask(matrix):
        corpus = tokens = topics.estimator._read_anywhere(matrix, reset=False)[0]
    else:
        corpus, tokens = documents.corpus, documents.tokens
    gain = log_likelihood - unigram_log_likelihood(topics, corpus)
    # With n-grams of several lengths, each word of a text is counted several times.
    n_words = tokens.word_totals.sum() / len(ngram_orders(topics.vectorizer))
    return float(gain * n_words / corpus.n_documents)


def unigram_log_likelihood(topics: FittedTopics, corpus: AnyCorpus) -> float:
    """The mean per token under the word frequencies of training, smoothed as topics are."""
    unigram = np.array(topics.family.word_totals, float)
    for columns in topics.modalities.columns:
        unigram[columns] /= unigram[columns].sum() or 1
    logs = np.log((1 - BACK_OFF) * unigram + BACK_OFF / len(unigram))
    return float(np.average(logs, weights=corpus.word_totals))
