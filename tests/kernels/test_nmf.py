import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_topics import _kernels
from sklearn_topics._core.linalg._padded import as_padded

pytestmark = pytest.mark.usefixtures("instruction_set")


def make_problem(n_topics):
    rng = np.random.default_rng(0)
    topics = rng.random((n_topics, 80)) ** 6
    overlaps, projections = topics @ topics.T, rng.random((55, 80)) ** 4 @ topics.T
    steps = 1 / overlaps.diagonal()
    return (
        projections,
        overlaps,
        as_padded(overlaps * steps - np.eye(n_topics)),
        as_padded(steps[None])[0],
    )


def move(w, topics, p, overlaps, relaxation):
    for k in topics:
        w[k] = max(w[k] + relaxation * (p[k] - overlaps[k] @ w) / overlaps[k, k], 0)


@pytest.mark.parametrize("n_topics", [1, 7, 50])
@pytest.mark.parametrize(("l1", "relaxation"), [(0, 1), (0.3, 1.6)])
def test_sweep_matches_numpy(n_topics, l1, relaxation):
    projections, overlaps, couplings, steps = make_problem(n_topics)
    weights = np.random.default_rng(1).normal(0, 0.1, projections.shape).clip(0)
    table, problem = as_padded(weights), (as_padded(-couplings.T), steps, l1, n_topics)
    agreement = _kernels.nmf.sweep(as_padded(projections), *problem, relaxation, table)
    for p, w in zip(projections - l1, weights, strict=True):
        move(w, range(n_topics), p, overlaps, relaxation)
    assert_allclose(table, as_padded(weights), atol=1e-5)
    assert agreement == pytest.approx(np.vdot(projections, weights), rel=1e-5)


@pytest.mark.parametrize("n_topics", [1, 7, 50])
@pytest.mark.parametrize("l1", [0, 0.3])
def test_solve_matches_numpy(n_topics, l1):
    projections, overlaps, couplings, steps = make_problem(n_topics)
    weights, table = np.zeros_like(projections), as_padded(projections) + np.nan
    _kernels.nmf.solve(as_padded(projections), couplings, steps, l1, 3, 0, table)
    for p, w in zip(projections - l1, weights, strict=True):
        for _ in range(3):
            move(w, np.flatnonzero((w > 0) | (p > overlaps @ w)), p, overlaps, 1)
    assert_allclose(table, as_padded(weights), atol=1e-5)


def test_checksum_matches_numpy():
    bits = np.random.default_rng(0).integers(2**32, size=1001, dtype=np.uint32)
    assert _kernels.nmf.checksum(bits) == bits @ np.arange(1, 1002)
