import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax

from sklearn_topics import _kernels
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core.linalg._padded import as_padded, transposed


@pytest.mark.parametrize("n_topics", [2, 16, 37])
@pytest.mark.parametrize("values", [[1], [1, 1, 1, 2, 0.3]])
def test_a_sweep_follows_the_formula(instruction_set, n_topics, values):
    rng, beta, alpha = np.random.default_rng(0), 0.05, 0.1
    X = rng.choice(values, (40, 30)) * (rng.random((40, 30)) < rng.random((40, 1)))
    slopes, intercepts = rng.uniform(1, 30, 30), rng.uniform(0, 0.75, 30)
    weights, living = rng.dirichlet(np.ones(n_topics), 40), np.arange(n_topics) != 1

    def sums(weights):
        return X.T @ weights, X.sum(axis=1) @ weights + 30 * beta, weights.sum(axis=0)

    state = [as_padded(np.atleast_2d(array)) for array in (weights, *sums(weights))]
    evidence = np.empty(40, np.float32)
    _kernels.mixture.sweep(
        *Corpus.from_matrix(X).arrays,
        slopes.astype("f"),
        intercepts.astype("f"),
        as_padded(living[None])[0],
        beta,
        alpha,
        *state[:2],
        state[2][0],
        state[3][0],
        evidence,
    )
    for document, x in enumerate(X):
        weights[document] = 0
        counts, masses, sizes = sums(weights)
        ratios = slopes[:, None] * (counts + beta) / masses + intercepts[:, None]
        logits = np.where(living, np.log(sizes + alpha) + x @ np.log(ratios), -np.inf)
        weights[document] = softmax(logits)
        assert evidence[document] == pytest.approx(logsumexp(logits), abs=2e-3)
    for found, expected in zip(state, (weights, *sums(weights)), strict=True):
        assert_allclose(found[:, :n_topics], np.atleast_2d(expected), rtol=2e-3, atol=2e-3)
    assert not state[0][:, n_topics:].any()


def test_row_maxima(instruction_set):
    rows = np.random.default_rng(0).random((50, 37), np.float32)
    assert_array_equal(_kernels.mixture.row_maxima(as_padded(rows)), rows.max(axis=1))


def test_keywords_avoid_the_words_of_earlier_topics(instruction_set):
    # Word 1 is commoner than word 2, but mostly occurs with word 0.
    X = sp.csr_array([[1, 1, 0]] * 4 + [[1, 0, 0]] * 2 + [[0, 1, 0]] + [[0, 0, 1]] * 3)
    corpus, labels = Corpus.from_matrix(X), np.array([-1] * 9 + [0], np.int32)
    _kernels.mixture.assign_by_keywords(
        *corpus.arrays[:2],
        *transposed(corpus).arrays[:2],
        (1 / corpus.document_frequencies).astype("f"),
        np.array([5, 3], np.int32),
        labels,
    )
    assert labels.tolist() == [5] * 6 + [-1, 3, 3, 0]
