import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._core.linalg._gram import multiply_gram
from sklearn_topics._core.linalg._padded import as_padded, multiply

pytestmark = pytest.mark.usefixtures("instruction_set")
MATRICES = {
    name: sp.random_array(shape, density=density, format="csr", rng=0)
    for name, shape, density in [
        ("sparse", (300, 70), 0.05),
        ("in groups", (4000, 70), 0.2),
        ("mostly filled", (3000, 70), 0.7),
        ("full", (3000, 70), 1),
    ]
}


@pytest.mark.parametrize("n_columns", [1, 12, 20, 30, 40, 45, 52, 100, 250])
@pytest.mark.parametrize("product", [multiply, multiply_gram])
@pytest.mark.parametrize("name", MATRICES)
def test_product_matches_scipy_at_any_thread_count(name, product, n_columns):
    X = MATRICES[name]
    dense = np.random.default_rng(1).normal(size=(X.shape[1], n_columns))
    with Workers(1) as one, Workers(3) as three:
        alone = product(Corpus.from_matrix(X), as_padded(dense), one)
        shared = product(Corpus.from_matrix(X), as_padded(dense), three)
    expected = X @ dense if product is multiply else X.T @ (X @ dense)
    assert_allclose(alone[:, :n_columns], expected, atol=1e-5 * abs(expected).max())
    assert not alone[:, n_columns:].any()
    assert_array_equal(alone, shared)
