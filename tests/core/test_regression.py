import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.linalg import block_diag

from sklearn_topics._core._regression import Estimates, NotEstimableError, regress


def textbook_cr2(design, y, contrast, clusters):
    """The estimate, its error and its degrees of freedom, from matrices of n by n."""
    weights = contrast @ np.linalg.pinv(design)
    annihilator = np.eye(len(y)) - design @ np.linalg.pinv(design)
    parts = []
    for cluster in np.unique(clusters):
        rows = clusters == cluster
        values, vectors = np.linalg.eigh(annihilator[np.ix_(rows, rows)])
        roots = np.where(values > 1e-9, np.abs(values) + 1e-300, np.inf) ** -0.5
        parts.append(weights[rows] @ (vectors * roots) @ vectors.T @ annihilator[rows])
    residuals = pd.Series(annihilator @ y).groupby(clusters)
    n_within = len(y) - residuals.ngroups
    within = (residuals.var(ddof=0) * residuals.size()).sum() / n_within if n_within else 1
    between = max((residuals.mean() ** 2 - within / residuals.size()).mean(), 0)
    covariance = within * np.eye(len(y)) + between * (clusters[:, None] == clusters)
    eigenvalues = np.linalg.eigvalsh(parts @ covariance @ np.transpose(parts))
    factor = weights @ covariance @ weights / eigenvalues.sum()
    degrees = eigenvalues.sum() ** 2 / np.square(eigenvalues).sum()
    return weights @ y, np.sqrt(factor) * np.linalg.norm(np.dot(parts, y)), degrees


@pytest.mark.parametrize("kind", ["independent", "clustered", "with an intercept per cluster"])
def test_errors_are_the_textbook_ones(kind):
    rng = np.random.default_rng(0)
    clusters = np.arange(60) if kind == "independent" else rng.geometric(0.3, 60)
    design = np.column_stack([rng.lognormal(size=(60, 2)) * [1, 1e6], np.ones(60)])
    if kind == "with an intercept per cluster":
        design = np.hstack([design / [1, 1e6, 1], clusters[:, None] == np.unique(clusters)])
    outcomes, contrast = rng.normal(size=(60, 2)), np.eye(design.shape[1])[0]
    outcomes += rng.normal(size=100)[clusters, None]
    found = regress(design, outcomes, contrast[None], None if kind == "independent" else clusters)
    expected = textbook_cr2(design, outcomes[:, 1], contrast, clusters)
    assert_allclose([part[0, -1] for part in found[:3]], expected, rtol=1e-6)


@pytest.mark.parametrize("size", [3, 2000])
def test_two_equal_groups_give_students_test(size):
    outcomes = np.random.default_rng(0).normal(size=(2 * size, 1))
    found = regress(np.eye(2).repeat(size, axis=0), outcomes, np.array([[1, -1]]))
    expected = stats.ttest_ind(outcomes[:size], outcomes[size:])
    assert_allclose(found.p_values()[0], expected.pvalue, rtol=1e-4)
    upper = found.values + found.margins(0.9)
    assert_allclose(upper[0], expected.confidence_interval(0.9).high, rtol=1e-4)


def test_a_group_of_one_cluster_has_no_error():
    design = block_diag(np.ones((20, 1)), np.ones((20, 1)), np.ones((20, 1)))
    clusters = np.r_[np.arange(40) // 5, np.full(20, 99)]
    outcomes = np.random.default_rng(0).normal(size=(60, 1))
    found = regress(design, outcomes, np.array([[-1, 1, 0], [-1, 0, 1]]), clusters)
    assert np.isnan(found.p_values()).tolist() == [[False], [True]]


def test_a_contrast_between_equal_columns_is_refused():
    with pytest.raises(NotEstimableError):
        regress(np.ones((5, 2)), np.ones((5, 1)), np.array([[1, 0]]))


def test_p_values_are_adjusted_by_holms_method():
    ratios = stats.norm.isf(np.array([[0.04, 0.01, np.nan, 0.03, 0.9]]) / 2)
    found = Estimates(ratios, np.ones((1, 5)), np.array([[1e12]]), np.zeros((1, 5))).p_values()
    assert_allclose(found, [[0.09, 0.04, np.nan, 0.09, 0.9]], rtol=1e-6)
