import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon, pdist, squareform

from sklearn_topics.plot import _layout


def test_divergences_match_scipy(monkeypatch):
    monkeypatch.setattr(_layout, "BLOCK_SIZE", 100)
    rng = np.random.default_rng(0)
    phi = rng.random((7, 300)) ** 8 * (rng.random((7, 300)) < 0.6)
    phi /= phi.sum(axis=1, keepdims=True)
    expected = squareform(pdist(phi, jensenshannon)) ** 2
    np.testing.assert_allclose(_layout.pairwise_jensen_shannon(phi), expected, atol=1e-5)


def test_classical_scaling_recovers_points_in_a_plane():
    distances = pdist(np.random.default_rng(0).normal(size=(9, 2)))
    np.testing.assert_allclose(pdist(_layout.classical_scaling(squareform(distances))), distances)


@pytest.mark.parametrize("n_topics", [2, 5, 100])
@pytest.mark.parametrize("spread", [0, 1])
def test_circles_keep_their_areas_and_do_not_overlap(n_topics, spread):
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(n_topics, 3))
    start = spread * rng.normal(size=(n_topics, 2)) ** 3
    centres, radii = _layout.fit_circles(start, shares, _layout.COVERAGE)
    np.testing.assert_allclose(radii**2 / np.sum(radii**2), shares)
    assert np.all(pdist(centres) >= squareform(np.add.outer(radii, radii), checks=False))
    assert np.all(np.abs(centres) + radii[:, None] <= 1.01)
