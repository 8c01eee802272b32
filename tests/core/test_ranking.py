import numpy as np
import pytest

from sklearn_topics._core.linalg._ranking import top_word_indices


@pytest.mark.parametrize("order", ["C", "F"])
def test_top_word_indices_agree_with_sorting(order):
    components = np.random.default_rng(0).integers(-400, 400, (4, 1003)).astype(float, order)
    components[0, :-2], components[1] = 0, np.sort(components[1])
    for weights, top in zip(components, top_word_indices(components, 10), strict=True):
        expected = np.argsort(-weights, kind="stable")[:10]
        assert top.tolist() == expected[weights[expected] > 0].tolist()


def test_top_word_indices_break_ties_by_column_and_omit_zeros():
    components = np.array([[1, 3, 1, 1], [0, -2, 5, 0], [0, 0, 0, 0]], float)
    assert [top.tolist() for top in top_word_indices(components, 2)] == [[1, 0], [2], []]
    assert [top.tolist() for top in top_word_indices(components, 9)] == [[1, 0, 2, 3], [2], []]
