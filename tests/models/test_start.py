import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._models._kmeans import cluster_documents
from sklearn_topics._models._start import resolve_init


def start(X, n_topics, init="auto", n_jobs=1):
    with Workers(n_jobs) as workers:
        rng = np.random.default_rng(0)
        return resolve_init(init, Corpus.from_matrix(X), n_topics, rng, workers)


def planted(n_documents, n_topics, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_topics, size=n_documents)
    topics = rng.dirichlet(np.full(600, 0.05), n_topics)
    return rng.multinomial(40, topics[labels]), labels


ODD_CORPORA = {
    "one document": np.array([[1.0, 2, 0, 4]]),
    "one word": np.array([[1.0], [3], [2]]),
    "duplicates": np.tile([1.0, 0, 2], (60, 1)),
    "empty documents": np.array([[0.0, 0], [1, 2], [0, 0]]),
    "all empty": np.zeros((3, 4)),
    "tiny and huge": np.array([[1e-38, 0, 1e-30], [0, 1e15, 1]]),
    "wide": sp.random_array((50, 100_000), density=1e-3, rng=0).tocsr(),
    "tall": sp.random_array((50_000, 30), density=0.03, rng=0).tocsr(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("init", ["auto", "random"])
@pytest.mark.parametrize("n_topics", [1, 7])
@pytest.mark.parametrize("name", ODD_CORPORA)
def test_topics_are_distributions_that_cover_every_word(name, n_topics, init):
    X = ODD_CORPORA[name]
    table = start(X, n_topics, init)
    assert_allclose(table[:, :n_topics].sum(axis=0, dtype=float), 1, rtol=1e-4)
    assert (table[X.sum(axis=0) > 0, :n_topics] > 0).all()
    assert not table[:, n_topics:].any()


def test_topics_differ_even_when_documents_do_not():
    assert np.unique(start(ODD_CORPORA["duplicates"], 5)[0, :5]).size == 5


def test_same_bits_at_any_thread_count():
    X = sp.random_array((6000, 5000), density=0.01, rng=0).tocsr()
    assert_array_equal(start(X, 70), start(X, 70, n_jobs=3))


@pytest.mark.parametrize("n_topics", [2, 5, 12, 30])
def test_clusters_recover_planted_topics_despite_outliers(n_topics):
    X, truth = planted(1000, n_topics, seed=n_topics)
    outliers = sp.kron(sp.eye_array(20), np.full((1, 5), 100))
    corpus = Corpus.from_matrix(sp.block_diag([X, outliers, np.zeros((1, 1))]).tocsr())
    labels = cluster_documents(corpus, n_topics, np.random.default_rng(0), Workers(1))
    assert adjusted_rand_score(truth, labels[:1000]) > 0.98
    assert labels[-1] == -1


def test_given_topics_are_normalized_and_left_untouched():
    init = np.array([[1.0, 3], [2, 0]])
    assert_allclose(start(np.eye(2), 2, init)[:, :2].T, [[0.25, 0.75], [1, 0]])
    assert_array_equal(init, [[1, 3], [2, 0]])


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("kmeans", "init must be one of"),
        (None, "shape"),
        (np.ones((3, 2)), "shape"),
        ([[1, -1], [1, 1]], "Negative"),
        ([[1, np.nan], [1, 1]], "NaN"),
        ([[1, 1], [0, 0]], "Topic 1 of init is all zeros"),
    ],
)
def test_bad_init_is_refused(init, message):
    with pytest.raises(ValueError, match=message):
        start(np.eye(2), 2, init)


@pytest.mark.parametrize("seed", range(3))
def test_small_subjects_get_clusters_beside_a_large_one(seed):
    X, truth = planted(600, 12, seed)
    rows = np.r_[np.arange(600), np.tile(np.flatnonzero(truth == 0), 10)]
    labels = cluster_documents(
        Corpus.from_matrix(X[rows]), 12, np.random.default_rng(seed), Workers(1)
    )
    assert adjusted_rand_score(truth, labels[:600]) > 0.98


def test_more_clusters_than_dimensions_are_all_used():
    X, truth = planted(3000, 150, seed=0)
    labels = cluster_documents(Corpus.from_matrix(X), 150, np.random.default_rng(0), Workers(1))
    assert len(set(labels)) == 150
    assert adjusted_rand_score(truth, labels) > 0.85


def test_documents_of_rare_words_alone_join_no_cluster():
    X, truth = planted(1500, 3, seed=0)
    X = sp.block_diag([X, sp.eye_array(5000)]).tocsr()
    labels = cluster_documents(Corpus.from_matrix(X), 3, np.random.default_rng(0), Workers(1))
    assert adjusted_rand_score(truth, labels[:1500]) > 0.98
    assert (labels[-1000:] == -1).all()
    assert_allclose(start(X, 3)[:, :3].sum(axis=0, dtype=float), 1, rtol=1e-4)
