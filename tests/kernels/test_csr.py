import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics._core._corpus import Corpus
from sklearn_topics._kernels import csr


def messy_matrix():
    rng = np.random.default_rng(0)
    indptr = np.cumsum([0, 3, 0, 64, 65, 1, 1000, 0])
    words, counts = rng.integers(400, size=indptr[-1]), rng.integers(-1, 3, size=indptr[-1])
    return sp.csr_array((counts, words, indptr), shape=(7, 400))


def test_duplicates_zeros_and_order_are_repaired_on_a_copy():
    X = messy_matrix()
    corpus, clean = Corpus.from_matrix(X), sp.csr_array(X.toarray())
    for ours, expected in zip(
        corpus.arrays, (clean.indptr, clean.indices, clean.data), strict=True
    ):
        assert_array_equal(ours, expected)
    assert_array_equal(X.indices, messy_matrix().indices)


def test_totals_match_numpy():
    corpus, dense = Corpus.from_matrix(messy_matrix()), messy_matrix().toarray()
    assert_array_equal(corpus.document_totals, dense.sum(axis=1))
    assert_array_equal(corpus.word_totals, dense.sum(axis=0))
    assert_array_equal(corpus.document_frequencies, (dense != 0).sum(axis=0))


@pytest.mark.parametrize("density", [0, 0.3, 1])
def test_from_dense_matches_scipy(density):
    expected = sp.random_array((9, 7), density=density, format="csr", dtype=np.float32, rng=0)
    indptr, words, counts = csr.from_dense(expected.toarray())
    assert_array_equal(indptr, expected.indptr)
    assert_array_equal(words, expected.indices)
    assert_array_equal(counts, expected.data)


def test_clustering_weights_match_numpy():
    X = abs(messy_matrix().toarray())
    word_weights, is_kept = np.linspace(1, 2, 400, dtype=np.float32), np.arange(400) % 3 > 0
    numbers = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)
    n_kept = np.count_nonzero(X[:, is_kept])
    arrays = csr.weigh_for_clustering(*Corpus.from_matrix(X).arrays, word_weights, numbers, n_kept)
    expected = np.sqrt(X) * word_weights
    expected /= np.linalg.norm(expected, axis=1, keepdims=True) ** 0.5 + 1e-30
    assert_allclose(Corpus(*arrays, is_kept.sum()).to_csr().toarray(), expected[:, is_kept], 1e-6)
