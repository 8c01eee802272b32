import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_topics._core._cooccurrence import Windows
from sklearn_topics._kernels.cooccurrence import look_up

N_WORDS = 5
TOP = np.array([[0, 1, 2], [2, 0, -1], [-1, -1, -1], [3, 2, 1]])

words = st.integers(-1, N_WORDS - 1)
positions = st.tuples(words, words)


def count_one_window_at_a_time(documents, size):
    present = [
        np.isin(TOP, document[start : start + size]) & (TOP >= 0)
        for document in documents
        for start in range(max(1, len(document) - size + 1))
    ]
    present = np.array(present, int)
    return np.einsum("wti,wtj->tij", present, present), len(present)


@given(st.lists(st.lists(positions, max_size=20), min_size=1, max_size=5), st.integers(1, 8))
def test_counts_match_the_oracle(documents, size):
    indptr = np.cumsum([0, *map(len, documents)])
    flat = np.array([position for document in documents for position in document], np.int32)
    together, total = Windows(indptr, flat.reshape(-1, 2), N_WORDS, size).count(TOP)
    expected, expected_total = count_one_window_at_a_time(documents, size)
    assert total == expected_total
    assert_array_equal(together, expected)


tokens = st.text("abé語", max_size=5) | st.text("a\0", min_size=10, max_size=14)


@given(st.lists(st.lists(tokens | tokens.map(np.str_) | st.none())), st.sets(tokens))
def test_look_up_matches_a_dictionary(documents, known):
    columns = {word: column for column, word in enumerate(sorted(known))}
    indptr, found = look_up(iter(documents), columns)
    assert_array_equal(indptr, np.cumsum([0, *map(len, documents)]))
    assert found.tolist() == [columns.get(token, -1) for row in documents for token in row]


def test_look_up_converts_only_what_is_no_list_of_strings():
    documents = [["a", "b"], ("b",), [None, "a"]]
    _, found = look_up(documents, {"a": 0, "c": 1}, lambda document: ["c"])
    assert found.tolist() == [0, -1, 1, 1]
