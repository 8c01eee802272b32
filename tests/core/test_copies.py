import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from sklearn_topics._core._copies import copy_groups
from sklearn_topics._core._corpus import Corpus
from sklearn_topics.datasets import make_topics


def groups_of(matrix):
    return copy_groups(Corpus.from_matrix(matrix)).tolist()


def as_counts(documents):
    rows = np.repeat(np.arange(len(documents)), [len(words) for words in documents])
    return sp.csr_array((np.ones(len(rows)), (rows, np.concatenate(documents))))


def test_groups_are_numbered_in_order_and_empty_documents_stay_apart():
    counts = np.array([[1, 2, 0], [0, 0, 0], [0, 0, 5], [1, 2, 0], [0, 0, 0], [0, 0, 5]])
    assert groups_of(counts) == [0, 1, 2, 0, 3, 2]
    assert groups_of(np.zeros((2, 3))) == [0, 1]


def test_the_same_words_in_other_amounts_are_no_copy():
    assert groups_of(np.array([[9, 1], [1, 9], [10, 1], [1, 9], [-9, 1]])) == [0, 1, 2, 1, 3]
    draws = np.random.default_rng(0).multinomial(2000, [0.1] * 10, 300)
    assert groups_of(draws) == [*range(300)]


def test_near_copies_are_found_at_any_length():
    rng = np.random.default_rng(0)
    for length in 8, 80, 4000:
        texts = [rng.choice(100_000, length, replace=False) for _ in range(200)]
        edited = [
            np.r_[words[length // 8 :], rng.integers(100_000, size=length // 8)] for words in texts
        ]
        assert groups_of(as_counts(texts + edited)) == [*range(200)] * 2


def test_near_copies_are_found_among_weights():
    counts = as_counts([[0, 1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11], [0, 1, 2, 3, 4, 5, 6, 7]])
    assert groups_of(normalize(counts)) == [0, 1, 0]


def test_documents_on_one_subject_are_not_copies():
    counts = make_topics(2000, n_topics=3, random_state=0).data
    assert groups_of(counts) == [*range(2000)]


def test_a_chain_of_small_edits_does_not_join_its_ends():
    groups = groups_of(as_counts([np.arange(start, start + 10) for start in range(200)]))
    assert all(groups[start] != groups[start + 20] for start in range(180))
