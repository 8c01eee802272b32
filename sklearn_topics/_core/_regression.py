"""Least squares for many outcomes at once, with standard errors that hold in small samples.

The errors are the bias-reduced sandwich estimates, HC2 or with clusters CR2, and each has
Satterthwaite's degrees of freedom. Both allow for an effect of each cluster, whose size is
estimated. The usual clustered errors are far too small with a few clusters or uneven ones, which is
how authors and sources come.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from .linalg._membership import membership
from .linalg._ranking import largest

_TOLERANCE = 1e-9  # for squared lengths that should be 0, among those of about 1
# Only the most influential clusters' pairs are counted in the degrees of freedom, which keeps the
# cost linear. Beyond that many, a t distribution is all but normal.
_PAIRED_CLUSTERS = 200


class Estimates(NamedTuple):
    """Contrasts by outcomes. An error that the data cannot give is NaN."""

    values: np.ndarray
    errors: np.ndarray
    degrees_of_freedom: np.ndarray
    least_errors: np.ndarray  # no interval is narrower than a normal one with this error

    @classmethod
    def missing(cls, n_contrasts: int, n_outcomes: int) -> Self:
        return cls(*np.full((4, n_contrasts, n_outcomes), np.nan))

    def set_row(self, row: Any, estimates: Estimates) -> None:
        for whole, part in zip(self, estimates, strict=True):
            whole[row] = part

    def margins(self, confidence: float) -> np.ndarray:
        """Half the width of each interval."""
        level = (1 + confidence) / 2
        own = self.errors * stdtrit(self.degrees_of_freedom, level)
        return np.maximum(own, self.least_errors * ndtri(level))

    def p_values(self) -> np.ndarray:
        """Two-sided, and adjusted by Holm's method for all the tests that could be made."""
        # Rounding alone must not be significant where an outcome never varies.
        ratios = -np.abs(self.values) / np.maximum([self.errors, self.least_errors], 1e-12)
        p_values = 2 * np.maximum(stdtr(self.degrees_of_freedom, ratios[0]), ndtr(ratios[1]))
        p_values = p_values.ravel()
        order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
        adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
        p_values[order] = np.minimum(adjusted, 1)
        return p_values.reshape(self.values.shape)


class NotEstimableError(ValueError):
    """A contrast cannot be told apart from the design's other columns."""


def regress(
    design: np.ndarray,
    outcomes: np.ndarray,
    contrasts: np.ndarray,
    clusters: np.ndarray | None = None,
    *,
    at_least_pooled: bool = False,
) -> Estimates:
    """Estimate each row of ``contrasts`` times the coefficients. Columns may be redundant.

    With ``at_least_pooled``, no interval is narrower than the classical one. A small group that
    happens to miss a rare topic has hardly any spread of its own, and would seem sure to differ.
    """
    basis, contrasts = _orthonormalize(design, contrasts)
    coefficients = basis.T @ outcomes
    residuals = outcomes - basis @ coefficients
    if clusters is None:
        members = sp.eye_array(len(basis), format="csr")
        adjusted = basis * _inverse_root(1 - np.einsum("ij,ij->i", basis, basis))[:, np.newaxis]
    else:
        clusters = np.unique(clusters, return_inverse=True)[1]
        members = membership(clusters)
        adjusted = _adjust_for_leverage(basis, members)

    totals = None if clusters is None else members @ basis
    components = _variance_components(residuals, members)
    variances, degrees = np.empty((2, len(contrasts), outcomes.shape[1]))
    for row, contrast in enumerate(contrasts):
        weights = adjusted @ contrast
        summing = sp.csr_array((weights[members.indices], members.indices, members.indptr))
        scores = summing @ residuals
        factors, degrees[row] = _calibrate(summing, basis, totals, contrast, components)
        variances[row] = factors * np.einsum("ij,ij->j", scores, scores)
    pooled = np.einsum("ij,ij->j", residuals, residuals) / max(np.subtract(*basis.shape), 1)
    least = np.outer(np.square(contrasts).sum(axis=1), pooled) * at_least_pooled
    return Estimates(contrasts @ coefficients, np.sqrt(variances), degrees, np.sqrt(least))


def compare_with_rest(outcomes: np.ndarray, groups: np.ndarray, n_groups: int) -> Estimates:
    """Each group's mean minus that of all other rows, for independent rows, in one pass.

    It is what ``regress`` gives for the group's indicator, with ``at_least_pooled``.
    """
    n_rows, centred = len(groups), outcomes - outcomes.mean(axis=0)
    members = membership(groups, n_groups)
    sizes, sums, squares = (
        np.array([own, own.sum(axis=0) - own])
        for own in (members @ np.ones((n_rows, 1)), members @ centred, members @ centred**2)
    )
    sizes[sizes == 0] = np.nan
    means, freedom = sums / sizes, np.where(sizes > 1, sizes - 1, np.nan)
    deviations, scale = np.maximum(squares - sums * means, 0), (1 / sizes).sum(axis=0)
    degrees = scale**2 / (1 / sizes**2 / freedom).sum(axis=0)
    return Estimates(
        means[0] - means[1],
        np.sqrt((deviations / freedom / sizes).sum(axis=0)),
        np.broadcast_to(degrees, means[0].shape),
        np.sqrt(deviations.sum(axis=0) / max(n_rows - 2, 1) * scale),
    )


def _orthonormalize(design: np.ndarray, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis of the design's columns, and the contrasts in terms of it."""
    gram = design.T @ design
    norms = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    values, vectors = np.linalg.eigh(gram / np.outer(norms, norms))
    is_kept = values > _TOLERANCE
    parts = np.square(contrasts / norms @ vectors)
    if (parts[:, ~is_kept].sum(axis=1) > _TOLERANCE * parts.sum(axis=1)).any():
        raise NotEstimableError
    change = vectors[:, is_kept] / np.sqrt(values[is_kept]) / norms[:, np.newaxis]
    return design @ change, contrasts @ change


def _inverse_root(values: np.ndarray) -> np.ndarray:
    """As in a pseudo-inverse, 0 stays 0."""
    return (values > _TOLERANCE) / np.sqrt(np.maximum(values, _TOLERANCE))


def _adjust_for_leverage(basis: np.ndarray, members: sp.csr_array) -> np.ndarray:
    """Each cluster's rows Q as (I − QQᵀ)^(−1/2) Q, for clusters of one size at a time."""
    adjusted, sizes = np.empty_like(basis), np.diff(members.indptr)
    for size in np.unique(sizes):
        rows = members[sizes == size].indices.reshape(-1, size)
        left, singular, right = np.linalg.svd(basis[rows], full_matrices=False)
        adjusted[rows] = (left * (singular * _inverse_root(1 - singular**2))[:, np.newaxis]) @ right
    return adjusted


def _variance_components(residuals: np.ndarray, members: sp.csr_array) -> np.ndarray:
    """Two rows that sum to 1: each outcome's share of variance within and between clusters."""
    sizes, between = np.diff(members.indptr), np.zeros(residuals.shape[1])
    if len(sizes) < len(residuals):
        squared_means = np.square(members @ residuals / sizes[:, np.newaxis])
        within = np.einsum("ij,ij->j", residuals, residuals) - sizes @ squared_means
        within = np.maximum(within / (len(residuals) - len(sizes)), 0)
        between = np.maximum(squared_means.mean(axis=0) - within * np.mean(1 / sizes), 0)
        between = np.minimum(between / np.maximum(within + between, 1e-300), 1 - 1e-6)
    return np.array([1 - between, between])


def _calibrate(
    summing: sp.csr_array,
    basis: np.ndarray,
    totals: np.ndarray | None,
    contrast: np.ndarray,
    components: np.ndarray,
) -> tuple[Any, Any]:
    """For each outcome, the factor that makes the sandwich unbiased, and its degrees of freedom.

    The sandwich is the sum of the squared scores ``summing @ residuals``. If their covariance is
    Ω, its mean is tr(Ω) and it has tr(Ω)² / tr(Ω²) degrees of freedom. Ω is a mix of two parts,
    from the documents' own errors and from the clusters'. Off its diagonal, each is left @ rightᵀ.
    """
    fitted = summing @ basis
    own, left, right = [summing.power(2).sum(axis=1)], [fitted], [-fitted]
    true_variances = [contrast @ contrast]
    if totals is not None:
        sums = summing.sum(axis=1)
        scaled = sums[:, np.newaxis] * totals
        own.append(sums**2)
        left.append(np.hstack([fitted, scaled]))
        right.append(np.hstack([fitted @ (totals.T @ totals) - scaled, -fitted]))
        true_variances.append(np.square(totals @ contrast).sum())
    parts = range(len(own))
    diagonals = np.array([own[i] + np.einsum("ij,ij->i", left[i], right[i]) for i in parts])
    traces, components = diagonals.sum(axis=1), components[: len(own)]
    # The trace falls short if part of the estimate rests on one cluster, which leaves no residual.
    if traces[0] < 0.999 * true_variances[0]:
        return np.nan, np.nan
    paired = largest(diagonals.sum(axis=0), _PAIRED_CLUSTERS)
    is_pair = ~np.eye(len(paired), dtype=bool)
    pairs = np.array([(left[i][paired] @ right[i][paired].T)[is_pair] for i in parts])
    squares = diagonals @ diagonals.T + pairs @ pairs.T
    means = traces @ components
    degrees = means**2 / np.einsum("ik,ij,jk->k", components, squares, components)
    return true_variances @ components / means, degrees
