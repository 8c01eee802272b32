import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array

from sklearn_topics._kernels import counting


@pytest.mark.parametrize("n_words", [1, 63, 64, 65, 4032, 4096, 9000])
def test_counts_match_numpy(n_words):
    rng = np.random.default_rng(n_words)
    lengths = [0, 300, 0, 1, 5000, 0]
    offsets = np.cumsum([0, *lengths], dtype=np.int64)
    stream = rng.integers(-1, n_words, offsets[-1], dtype=np.int32)
    stream[:3] = -1, 0, n_words - 1
    expected = np.zeros((len(lengths), n_words + 1), int)
    np.add.at(expected, (np.repeat(np.arange(len(lengths)), lengths), stream), 1)
    expected = expected[:, :-1]

    matrix = csr_array(expected)
    counts, words, indptr = counting.count(offsets, stream, n_words)
    assert_array_equal(counts, matrix.data)
    assert_array_equal(words, matrix.indices)
    assert_array_equal(indptr, matrix.indptr)

    totals, n_documents = counting.frequencies(offsets, stream, n_words)
    assert_array_equal(totals, expected.sum(axis=0))
    assert_array_equal(n_documents, (expected > 0).sum(axis=0))


def test_renumbering_keeps_gaps():
    stream = np.array([2, -1, 0, 1], np.int32)
    assert counting.renumber(stream, np.array([7, -1, 5])).tolist() == [5, -1, 7, -1]
