import numpy as np
import pytest

from sklearn_topics._core._blocks import even_slices


@pytest.mark.parametrize(
    ("costs", "n_slices", "stops"),
    [
        (10, 3, [3, 6, 10]),
        (2, 5, [1, 2]),
        (0, 3, []),
        (np.array([1, 1, 1, 1, 4]), 2, [4, 5]),
        (np.array([0.5, 0.5, 1.0]), 2, [2, 3]),
        (np.array([100, 1, 1]), 3, [3]),
        (np.zeros(4), 2, [4]),
    ],
)
def test_slices_cover_the_rows_at_even_cost(costs, n_slices, stops):
    expected = list(map(slice, [0, *stops], stops, strict=False))
    assert even_slices(costs, n_slices) == expected
