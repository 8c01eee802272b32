import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from sklearn_topics import LSI, NMF
from sklearn_topics._core.linalg import _padded
from sklearn_topics.datasets import make_topics

pytestmark = pytest.mark.parametrize("Model", [LSI, NMF])
X = make_topics(200, 150, 5, random_state=0).data


def test_score_is_the_share_reconstructed(Model):
    model = Model(4, random_state=0).fit(X[:150])
    new = X[150:].toarray()
    residual = new - model.inverse_transform(model.transform(new))
    assert model.score(new) == pytest.approx(1 - (residual**2).sum() / (new**2).sum(), rel=1e-5)
    assert model.score(np.tile(new, (10, 1))) == pytest.approx(model.score(new))
    assert model.score(0 * new) == 0


@pytest.mark.parametrize(("shape", "density"), [((5000, 9000), 0.008), ((1500, 600), 0.7)])
def test_same_bits_at_any_thread_count(Model, shape, density):
    large = sp.random_array(shape, density=density, rng=0).tocsr()
    one, three = (Model(40, max_iter=4, tol=0, random_state=0, n_jobs=n).fit(large) for n in (1, 3))
    assert_array_equal(one.components_, three.components_)
    assert_array_equal(one.transform(large), three.transform(large))
    assert one.score(large) == three.score(large)


@pytest.mark.parametrize("offset", [0, 1])
def test_blas_and_the_kernels_agree(Model, offset, monkeypatch):
    components = []
    for share in (0, 1):
        monkeypatch.setattr(_padded, "_FILLED_SHARE", share)
        model = Model(5, max_iter=10, tol=0, random_state=0)
        components.append(model.fit(X.toarray() + offset).components_)
    assert_allclose(*components, atol=1e-4)


def test_unused_words_and_empty_documents_get_zeros(Model):
    padded = sp.block_diag([sp.csr_array((1, 100_000)), X]).tocsr()
    model = Model(5, random_state=0).fit(padded)
    assert model.components_.flags.f_contiguous
    assert_array_equal(model.components_[:, 100_000:], Model(5, random_state=0).fit(X).components_)
    assert not model.components_[:, :100_000].any()
    assert not model.transform(padded[:1]).any()


def test_inverse_transform_refuses_the_wrong_width(Model):
    with pytest.raises(ValueError, match=r"3 columns, but .* has 2 components"):
        Model(2).fit(X).inverse_transform(np.ones((1, 3)))


@pytest.mark.parametrize("bad", [{"n_components": 0}, {"max_iter": 0}, {"tol": -1}, {"tol": "x"}])
def test_bad_parameter_is_named(Model, bad):
    with pytest.raises((ValueError, TypeError), match=next(iter(bad))):
        Model(**bad).fit(X)


@pytest.mark.filterwarnings("error")
def test_stopping_at_max_iter_warns_unless_tol_is_zero(Model):
    with pytest.warns(ConvergenceWarning, match=f"{Model.__name__} stopped at max_iter=2"):
        Model(8, max_iter=2, random_state=0).fit(X)
    Model(8, max_iter=2, tol=0, random_state=0).fit(X)
    Model(8, random_state=0).fit(X)
