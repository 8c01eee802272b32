from itertools import product

import numpy as np
import pytest
from gibbs_priors import make_priors
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import gammaln, softmax

from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._models.gibbs import _grid
from sklearn_topics._models.gibbs._counts import FrozenCounts
from sklearn_topics._models.gibbs._full import FullChain
from sklearn_topics.datasets import make_topics


def make_chain(X, n_topics, document="auto", word="auto", fixed=None):
    corpus = Corpus.from_matrix(X)
    priors = make_priors(document, word, n_topics, corpus.n_words)
    counts = np.ones((corpus.n_words, n_topics)) if fixed is None else fixed
    start, rng = FrozenCounts.whole(counts.astype(np.float32), n_topics), np.random.default_rng(0)
    return FullChain(corpus, start, priors, [], rng, Workers(1), keep_start=fixed is not None)


def count(rows, topics, shape, weights=1):
    counts = np.zeros(shape)
    np.add.at(counts, (rows, topics), weights)
    return counts


@pytest.mark.usefixtures("instruction_set")
def test_long_run_frequencies_match_the_enumerated_posterior():
    X = np.array([[2, 1, 0], [0, 1, 1]])
    alpha, beta = np.array([0.3, 0.9]), np.array([0.2, 0.5, 0.8])
    fixed = np.array([[0.75, 0], [0, 0], [0, 0.25]])
    chain = make_chain(X, 2, alpha, beta, fixed)
    tokens = chain._grid.tokens
    log_joint = []
    for topics in product(range(2), repeat=5):
        documents = count(tokens.documents, topics, (2, 2)) + alpha
        words = count(tokens.words, topics, (3, 2)) + beta[:, None] + fixed
        log_joint.append(
            gammaln(documents).sum() + gammaln(words).sum() - gammaln(words.sum(axis=0)).sum()
        )
    visits = np.zeros([2] * 5)
    for _ in range(20_000):
        chain.sweep()
        visits[tuple(tokens.topics)] += 1
    assert np.abs(visits.ravel() / visits.sum() - softmax(log_joint)).sum() / 2 < 0.025


@pytest.mark.parametrize("n_groups", [1, 4])
@pytest.mark.parametrize("scale", [1, 1.7, 500])
def test_counts_stay_those_of_the_tokens(monkeypatch, n_groups, scale):
    monkeypatch.setattr(_grid, "_count_groups", lambda work: n_groups)
    X = make_topics(120 if scale < 100 else 10, 80, 3, random_state=0).data * scale
    chain = make_chain(X, 7)
    for _ in range(5):
        chain.sweep()
    chain.learn_priors()
    chain.sweep()
    chain.keep_sample()
    chain._set_priors(False)
    documents, words, weights, topics = chain._grid.tokens
    weights = 1 if weights is None else weights
    assert_allclose(count(documents, words, X.shape, weights), X.toarray() / chain._unit, 1e-6)
    for rows, table in (documents, chain._documents), (words, chain._words):
        steps = np.floor(weights * table.scales[rows])
        assert_array_equal(table.values, count(rows, topics, table.values.shape, steps))
    assert_allclose(chain.finish(), chain._unit * count(words, topics, (80, 7), weights), 1e-6)
    assert_allclose(chain._topic_totals, count(words, topics, (80, 7), weights).sum(axis=0))


def test_cells_of_a_diagonal_share_nothing_and_are_even_in_a_sorted_corpus(monkeypatch):
    monkeypatch.setattr(_grid, "_count_groups", lambda work: 4)
    X = np.kron(np.eye(4), np.ones((160, 10)))
    for diagonal in make_chain(X, 2)._grid.diagonals:
        for field in "documents", "words":
            members = np.concatenate([np.unique(getattr(cell, field)) for cell in diagonal])
            assert len(members) == len(set(members))
        assert_allclose([len(cell.topics) for cell in diagonal], X.sum() / 16, rtol=0.1)
