import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import svdvals
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

from sklearn_topics import LSI, edit_topics
from sklearn_topics._models.factorization import _update
from sklearn_topics.datasets import make_topics

COUNTS = make_topics(400, 300, 8, random_state=0).data


def with_spectrum(values, shape=(200, 150)):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(n, len(values))))[0] for n in shape)
    return left * values @ right.T


MATRICES = {
    "counts": COUNTS.toarray(),
    "binary": (COUNTS > 0).toarray(),
    "noise": np.random.default_rng(0).normal(size=(300, 200)),
    "wide": np.random.default_rng(0).poisson(0.2, (14, 900)),
    "narrow": np.random.default_rng(0).poisson(1, (900, 12)),
    "far from the origin": np.random.default_rng(0).normal(100, size=(200, 100)),
    "steep": with_spectrum(0.5 ** np.arange(40)),
    "flat": with_spectrum(np.ones(60)),
    "huge": COUNTS.toarray() * 1e13,
    "tiny": COUNTS.toarray() * 1e-30,
}


@pytest.fixture(params=["words", "documents"])
def either_side(request, monkeypatch):
    cost = np.inf if request.param == "words" else -np.inf
    monkeypatch.setattr(_update, "_TRANSPOSING_COST", cost)


@pytest.mark.usefixtures("either_side")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MATRICES)
def test_singular_values_match_scipy(name):
    X = MATRICES[name]
    lsi = LSI(12, random_state=0).fit(X)
    assert_allclose(lsi.singular_values_, svdvals(X.astype(float))[:12], rtol=1e-4)
    assert_allclose(lsi.components_ @ lsi.components_.T, np.eye(12), atol=1e-5)
    assert_allclose(np.linalg.norm(lsi.transform(X), axis=0), lsi.singular_values_, rtol=1e-3)
    assert lsi.n_iter_ < lsi.max_iter


def test_topics_signs_and_variances_match_scikit_learn():
    ours = LSI(6, random_state=0).fit(COUNTS)
    theirs = TruncatedSVD(6, algorithm="arpack", random_state=0).fit(COUNTS.astype(float))
    assert_allclose(ours.components_, theirs.components_, atol=1e-4)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_, rtol=1e-3)
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_, rtol=1e-3)


def test_tied_weights_get_the_same_signs_from_every_seed():
    for seed in range(10):
        lsi = LSI(2, random_state=seed).fit([[2, 2], [1, -1]])
        assert_array_equal(np.sign(lsi.components_), [[1, 1], [1, -1]])


@pytest.mark.usefixtures("either_side")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "rank"),
    [
        (with_spectrum([5, 2]), 2),
        (np.kron(np.diag([3, 1]), np.ones((20, 30))), 2),
        (np.array([[1, 2], [3, 5], [0, 0]]), 2),
        (np.ones((1, 50)), 1),
        (np.zeros((3, 5)), 0),
    ],
)
def test_components_beyond_the_rank_are_zero(X, rank):
    lsi = LSI(4, random_state=0).fit(X)
    assert_allclose(lsi.singular_values_[:rank], svdvals(X)[:rank], rtol=1e-5)
    assert not lsi.singular_values_[rank:].any()
    assert not lsi.components_[rank:].any()
    assert lsi.transform(X).shape == (len(X), 4)
    assert_allclose(lsi.inverse_transform(lsi.transform(X)), X, atol=1e-5)


@pytest.mark.usefixtures("either_side")
@pytest.mark.parametrize("values", [[5, 2], [1, 0.1, 0.01, 0.001]])
def test_stream_of_low_rank_is_exact_but_for_rounding(values):
    X, lsi = with_spectrum(values), LSI(8, random_state=0)
    for batch in np.split(X, 10):
        lsi.partial_fit(batch)
    assert_allclose(lsi.singular_values_[: len(values)], values, rtol=1e-3)
    assert lsi.singular_values_[len(values) :].max() < 3e-5 * values[0]


def test_tol_zero_runs_every_pass():
    lsi = LSI(3, tol=0, max_iter=20, random_state=0).fit(np.eye(5))
    assert lsi.n_iter_ == len(lsi.history_["change"]) == 20


@pytest.mark.usefixtures("either_side")
@pytest.mark.parametrize("batch_size", [3, 100])
def test_stream_comes_close_to_one_fit(batch_size):
    X = COUNTS[:200]
    whole, streamed = LSI(8, random_state=0).fit(X), LSI(8, random_state=0)
    for start in range(0, 200, batch_size):
        streamed.partial_fit(X[start : start + batch_size])
    assert_allclose(streamed.singular_values_, whole.singular_values_, rtol=0.02)
    assert_allclose(streamed.explained_variance_[1:], whole.explained_variance_[1:], rtol=0.05)
    assert streamed.score(X) > 0.995 * whole.score(X)
    assert len(pickle.dumps(streamed)) < 1.1 * len(pickle.dumps(whole))


@pytest.mark.usefixtures("either_side")
def test_partial_fit_after_fit_learns_new_words_and_keeps_old_ones():
    X = np.array([[3, 4, 0], [0, 0, 0], [0, 0, 9]])
    lsi = LSI(2, random_state=0).fit(X[:1]).partial_fit(X[1:2]).partial_fit(X[2:])
    assert_allclose(lsi.singular_values_, [9, 5], rtol=1e-5)
    assert_allclose(lsi.components_, [[0, 0, 1], [0.6, 0.8, 0]], atol=1e-5)
    assert lsi.n_samples_seen_ == 3
    assert_allclose(lsi.fit(X[:1]).singular_values_, [5, 0], rtol=1e-5)


def test_captures_more_of_real_text_than_scikit_learn(referee):
    X = TfidfTransformer().fit_transform(referee.load_counts("kos")[0])
    theirs = TruncatedSVD(100, random_state=0).fit(X).transform(X)
    assert LSI(100, random_state=0).fit(X).score(X) > (theirs**2).sum() / sp.linalg.norm(X) ** 2


@pytest.mark.usefixtures("either_side")
def test_stream_with_a_growing_vocabulary_equals_one_fit():
    X = np.array([[3, 4, 0], [1, 0, 0], [0, 2, 9]])
    streamed = LSI(3, random_state=0).fit(X[:2, :2]).grow_vocabulary(3).partial_fit(X[2:])
    whole = LSI(3, random_state=0).fit(X)
    assert_allclose(streamed.components_, whole.components_, atol=1e-4)
    assert_allclose(streamed.explained_variance_, whole.explained_variance_, rtol=1e-3)


def test_names_follow_their_topics_when_a_stream_reorders_them():
    lsi = edit_topics(LSI(2, random_state=0).fit(np.diag([3, 1, 0])), names=["first", "second"])
    assert lsi.partial_fit([[0, 9, 0]]).get_feature_names_out().tolist() == ["second", "first"]
    lsi.set_params(n_components=3).partial_fit([[0, 0, 5]])
    assert lsi.get_feature_names_out().tolist() == ["second", "lsi1", "first"]
