"""Documents whose true shares of the topics are known."""

import numpy as np
import scipy.sparse as sp

from sklearn_topics._fitted._unwrap import unwrap

N_WORDS = 400


def true_topics(n_topics):
    """Each has words of its own, and a third of its weight on words common to all."""
    own = np.random.default_rng(0).dirichlet(np.full(N_WORDS, 0.05), n_topics)
    common = 1 / np.arange(10, 10 + N_WORDS)
    return (2 * own + common / common.sum()) / 3


def draw_shares(means, n_documents=2000):
    """Each document's shares, around the mean of its group, and that group."""
    groups = np.arange(n_documents) % len(means)
    amounts = np.random.default_rng(1).gamma(1.2 * np.array(means)[groups])
    return amounts / amounts.sum(axis=1, keepdims=True), groups


def draw_counts(amounts, length=30):
    probabilities = amounts @ true_topics(amounts.shape[1]) / amounts.sum(axis=1, keepdims=True)
    return sp.csr_array(np.random.default_rng(2).multinomial(length, probabilities))


def topic_order(model, n_topics=None):
    """The model's number for each true topic."""
    fitted = unwrap(model).components
    return (np.sqrt(true_topics(n_topics or len(fitted))) @ np.sqrt(fitted).T).argmax(axis=1)
