"""One measure of quality for every library, from its topics alone.

Nothing here uses sklearn_topics, so that no library marks its own work.
"""

from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity

BACK_OFF = 0.001  # the share of each topic that is replaced by the corpus's word frequencies
PRIOR_TOKENS = 2  # spread evenly over the topics of each document
N_ITERATIONS = 30


def judge(topics, train, test, test_labels=None):
    """All the figures for one array of topics by words."""
    topics = np.asarray(topics, dtype=float)
    ranking = np.argsort(-topics, axis=1)
    return {
        "perplexity": perplexity(topics, train, test),
        "NPMI": npmi(ranking[:, :10], train),
        "diversity": np.unique(ranking[:, :25]).size / ranking[:, :25].size,
        "zeros": float(np.mean(topics == 0)),
    } | ({} if test_labels is None else {"AMI": label_agreement(topics, train, test, test_labels)})


def label_agreement(topics, train, test, labels):
    """The adjusted mutual information of test documents' labels with their largest topics."""
    table = _smoothed(topics, train)
    main = [
        _fit_mixture(table[test.indices[start:stop]], test.data[start:stop]).argmax()
        for start, stop in pairwise(test.indptr)
    ]
    return float(adjusted_mutual_info_score(labels, main))


def seed_agreement(topics, others):
    """The mean cosine of the topics with those of each other fit, paired one to one."""
    cosines = [cosine_similarity(topics, other) for other in others]
    return float(np.mean([c[linear_sum_assignment(c, maximize=True)].mean() for c in cosines]))


def perplexity(topics, train, test):
    """A coin shows or hides each test token; the shown ones choose the document's mixture."""
    table = _smoothed(topics, train)
    shown = np.random.default_rng(1).binomial(test.data.astype(int, casting="safe"), 0.5)
    hidden = test.data - shown
    log_likelihood = 0.0
    for start, stop in pairwise(test.indptr):
        rows = table[test.indices[start:stop]]
        mixture = _fit_mixture(rows, shown[start:stop])
        log_likelihood += hidden[start:stop] @ np.log(rows @ mixture)
    return float(np.exp(-log_likelihood / hidden.sum()))


def _smoothed(topics, train):
    frequencies = np.bincount(train.indices, train.data, train.shape[1]) / train.data.sum()
    totals = topics.sum(axis=1, keepdims=True)
    topics = np.divide(topics, totals, out=np.zeros_like(topics), where=totals > 0)
    return np.ascontiguousarray(((1 - BACK_OFF) * topics + BACK_OFF * frequencies).T)


def _fit_mixture(rows, counts):
    rows, counts = rows[counts > 0], counts[counts > 0].astype(float)
    n_topics = rows.shape[1]
    # Scale cancels in the update, so one normalization at the end is enough.
    weights = np.ones(n_topics)
    for _ in range(N_ITERATIONS):
        weights = weights * (counts / rows.dot(weights)).dot(rows) + PRIOR_TOKENS / n_topics
    return weights / weights.sum()


def npmi(top_words, counts):
    """The mean over pairs of each topic's top words, by the documents that hold both."""
    columns, positions = np.unique(top_words, return_inverse=True)
    occurs = counts[:, columns].sign().tocsc()
    pairs = np.triu_indices(top_words.shape[1], 1)
    values = []
    for topic in positions.reshape(top_words.shape):
        block = occurs[:, topic]
        shares = (block.T @ block).toarray() / counts.shape[0]
        together = shares[pairs] + 1e-12
        by_chance = np.outer(shares.diagonal(), shares.diagonal())[pairs]
        values.append(np.log(by_chance) / np.log(together) - 1)
    return float(np.mean(values))
