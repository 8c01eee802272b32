import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls
from sklearn import decomposition
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_topics import NMF
from sklearn_topics.datasets import make_topics

PLANTED = make_topics(300, 200, 6, random_state=0)
X = TfidfTransformer().fit_transform(PLANTED.data).toarray()


def objective(W, H, alpha_W=0, alpha_H="same", l1_ratio=0):
    on_W, on_H = alpha_W * X.shape[1], (alpha_W if alpha_H == "same" else alpha_H) * len(X)
    return ((X - W @ H) ** 2).sum() / 2 + sum(
        alpha * (l1_ratio * factor.sum() + (1 - l1_ratio) * (factor**2).sum() / 2)
        for alpha, factor in [(on_W, W), (on_H, H)]
    )


@pytest.mark.parametrize("init", ["auto", "random"])
def test_recovers_planted_topics(init):
    nmf = NMF(6, init=init, random_state=0).fit(PLANTED.data)
    assert cosine_similarity(PLANTED.topics, nmf.components_).max(axis=1).min() > 0.98
    assert_allclose(nmf.components_.sum(axis=1), 1, rtol=1e-5)
    sizes = nmf.transform(PLANTED.data).sum(axis=0) * nmf.components_.sum(axis=1)
    assert_allclose(nmf.topic_totals_, -np.sort(-sizes), rtol=0.01)


def test_given_topics_keep_their_order():
    nmf = NMF(6, init=PLANTED.topics).fit(PLANTED.data)
    assert cosine_similarity(PLANTED.topics, nmf.components_).diagonal().min() > 0.98


@pytest.mark.parametrize(
    "penalties",
    [
        {},
        {"alpha_W": 0.003},
        {"alpha_W": 0.0003, "l1_ratio": 1},
        {"alpha_W": 0.002, "alpha_H": 0.0001, "l1_ratio": 0.5},
    ],
)
def test_objective_is_scikit_learns_and_no_worse(penalties):
    ours = NMF(6, random_state=0, **penalties).fit(X)
    theirs = decomposition.NMF(6, random_state=0, max_iter=2000, **penalties)
    goal = objective(theirs.fit_transform(X), theirs.components_, **penalties)
    reached = objective(ours.transform(X), ours.components_, **penalties)
    assert reached <= goal * (1 + 1e-5)
    assert ours.history_["objective"][-1] == pytest.approx(reached, rel=1e-4)
    assert (np.diff(ours.history_["objective"]) < 1e-6 * reached).all()


def test_transform_is_the_least_squares_even_after_topics_are_changed_in_place():
    nmf = NMF(6, random_state=0).fit(X)
    for _ in range(2):
        expected = [nnls(nmf.components_.T, row)[0] for row in X[:20]]
        assert_allclose(nmf.transform(X[:20]), expected, atol=3e-4)
        nmf.components_[:, nmf.components_[0].argmax()] = 0


def test_reported_error_is_that_of_the_reconstruction():
    nmf = NMF(6, random_state=0).fit(X)
    error = np.linalg.norm(X - nmf.inverse_transform(nmf.transform(X)))
    assert nmf.reconstruction_err_ == pytest.approx(error, rel=1e-4)


@pytest.mark.parametrize("scale", [1e-30, 1e14])
def test_scale_does_not_matter(scale):
    plain, scaled = (NMF(6, random_state=0).fit(X * s) for s in (1, scale))
    assert_allclose(scaled.components_, plain.components_, atol=1e-3)
    assert_allclose(scaled.transform(X * scale) / scale, plain.transform(X), atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "X", [np.ones((1, 5)), np.ones((5, 1)), np.zeros((3, 4)), np.tile([1, 0, 2], (60, 1))]
)
def test_more_topics_than_the_data_holds(X):
    nmf = NMF(4, random_state=0).fit(X)
    assert_allclose(nmf.inverse_transform(nmf.transform(X)), X, atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize("alpha", [10, 1e200])
def test_ruinous_penalty_gives_zeros(alpha, l1_ratio):
    nmf = NMF(3, alpha_W=alpha, l1_ratio=l1_ratio, random_state=0).fit(X)
    assert_allclose(nmf.transform(X), 0, atol=1e-6)
    assert nmf.score(X) == pytest.approx(0)


def test_tol_zero_runs_every_pass():
    nmf = NMF(2, tol=0, max_iter=40, random_state=0).fit(np.eye(2))
    assert_array_equal([nmf.n_iter_, *map(len, nmf.history_.values())], 40)
