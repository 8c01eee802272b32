import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_topics import _kernels
from sklearn_topics._linalg._tables import as_table

pytestmark = pytest.mark.usefixtures("instruction_set")


def sweep(projections, overlaps, weights, l1, relaxation):
    for p, w in zip(projections, weights, strict=True):
        for k in np.flatnonzero((w > 0) | (p - l1 > overlaps @ w)):
            w[k] = max(w[k] + relaxation * (p[k] - l1 - overlaps[k] @ w) / overlaps[k, k], 0)


@pytest.mark.parametrize("n_topics", [1, 7, 50])
@pytest.mark.parametrize(("l1", "relaxation"), [(0, 1), (0.3, 1.6)])
def test_descend_matches_numpy(n_topics, l1, relaxation):
    rng = np.random.default_rng(0)
    topics = rng.random((n_topics, 80)) ** 6
    overlaps, projections = topics @ topics.T, rng.random((9, 80)) ** 4 @ topics.T
    weights = rng.normal(0, 0.1, (9, n_topics)).clip(0)
    steps, table = 1 / overlaps.diagonal(), as_table(weights)
    problem = as_table(overlaps * steps - np.eye(n_topics)), as_table(steps[None])[0], l1
    agreement = _kernels.nmf.descend(as_table(projections), *problem, 2, 0, relaxation, table)
    for _ in range(2):
        sweep(projections, overlaps, weights, l1, relaxation)
    assert_allclose(table, as_table(weights), atol=1e-5)
    assert agreement == pytest.approx(np.vdot(projections, weights), rel=1e-5)


def test_checksum_matches_numpy():
    bits = np.random.default_rng(0).integers(2**32, size=1001, dtype=np.uint32)
    assert _kernels.nmf.checksum(bits) == bits @ np.arange(1, 1002)
