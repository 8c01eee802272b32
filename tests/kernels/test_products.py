import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics._corpus._matrix import Corpus
from sklearn_topics._linalg._tables import as_table, multiply, multiply_gram
from sklearn_topics._utils._parallel import Workers

pytestmark = pytest.mark.usefixtures("instruction_set")
X = sp.random_array((300, 70), density=0.05, format="csr", rng=np.random.default_rng(0))


@pytest.mark.parametrize("n_columns", [1, 12, 20, 30, 40, 45, 52, 100, 250])
@pytest.mark.parametrize(("product", "matrix"), [(multiply, X), (multiply_gram, X.T @ X)])
def test_product_matches_scipy_at_any_thread_count(product, matrix, n_columns):
    dense = np.random.default_rng(1).normal(size=(matrix.shape[1], n_columns))
    with Workers(1) as one, Workers(3) as three:
        alone = product(Corpus.from_matrix(X), as_table(dense), one)
        shared = product(Corpus.from_matrix(X), as_table(dense), three)
    assert_allclose(alone[:, :n_columns], matrix @ dense, atol=1e-4)
    assert_array_equal(alone, shared)
