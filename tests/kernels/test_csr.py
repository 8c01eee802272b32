import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

from sklearn_topics._corpus._matrix import Corpus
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
