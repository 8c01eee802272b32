"""Least squares for many outcomes at once, with standard errors that hold in small samples.

The errors are the bias-reduced sandwich estimates, HC2 or with clusters CR2, and each has the
Satterthwaite degrees of freedom of Bell and McCaffrey. The usual clustered errors are far too
small with a few clusters or uneven ones, which is how authors and sources come.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import stdtr, stdtrit

_TOLERANCE = 1e-9  # for squared lengths that should be 0, among those of about 1
# Only the most influential clusters' pairs are counted in the degrees of freedom, which keeps the
# cost linear. Beyond that many, a t distribution is all but normal.
_PAIRED_CLUSTERS = 500


class Estimates(NamedTuple):
    """Contrasts by outcomes. An error that the data cannot give is NaN."""

    values: np.ndarray
    errors: np.ndarray
    degrees_of_freedom: np.ndarray  # a column

    @classmethod
    def missing(cls, n_contrasts: int, n_outcomes: int) -> Self:
        return cls(*(np.full((n_contrasts, n), np.nan) for n in (n_outcomes, n_outcomes, 1)))

    def set_row(self, row: Any, estimates: Estimates) -> None:
        for whole, part in zip(self, estimates, strict=True):
            whole[row] = part

    def margins(self, confidence: float) -> np.ndarray:
        """Half the width of each interval."""
        with np.errstate(invalid="ignore"):
            return self.errors * stdtrit(self.degrees_of_freedom, (1 + confidence) / 2)

    def p_values(self) -> np.ndarray:
        """Two-sided, and adjusted by Holm's method for all the tests that could be made."""
        # Rounding alone must not be significant where an outcome never varies.
        ratios = np.abs(self.values) / np.maximum(self.errors, 1e-12)
        p_values = 2 * stdtr(self.degrees_of_freedom, -ratios).ravel()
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

    With ``at_least_pooled``, no error is less than the classical one. A small group that happens
    to miss a rare topic has hardly any spread of its own, and would seem to differ for certain.
    """
    basis, contrasts = _orthonormalize(design, contrasts)
    coefficients = basis.T @ outcomes
    residuals = outcomes - basis @ coefficients
    if clusters is None:
        members = sp.eye_array(len(basis), format="csr")
        adjusted = basis * _inverse_root(1 - np.einsum("ij,ij->i", basis, basis))[:, np.newaxis]
    else:
        clusters = np.unique(clusters, return_inverse=True)[1]
        members = sp.csr_array((np.ones(len(basis)), (clusters, np.arange(len(basis)))))
        adjusted = _adjust_for_leverage(basis, members)

    variances = np.empty((len(contrasts), outcomes.shape[1]))
    degrees = np.empty((len(contrasts), 1))
    for row, contrast in enumerate(contrasts):
        weights = adjusted @ contrast
        summing = sp.csr_array((weights[members.indices], members.indices, members.indptr))
        scores = summing @ residuals
        variances[row] = np.einsum("ij,ij->j", scores, scores)
        degrees[row] = _degrees_of_freedom(members @ weights**2, summing @ basis, contrast)
    if at_least_pooled:
        pooled = np.einsum("ij,ij->j", residuals, residuals) / max(np.subtract(*basis.shape), 1)
        variances = np.maximum(variances, np.outer(np.square(contrasts).sum(axis=1), pooled))
    errors = np.where(np.isnan(degrees), np.nan, np.sqrt(variances))
    return Estimates(contrasts @ coefficients, errors, degrees)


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


def _degrees_of_freedom(squares: np.ndarray, fitted: np.ndarray, contrast: np.ndarray) -> float:
    """tr(B)² / tr(B²), for the clusters' scores' covariance B = diag(squares) − fitted fittedᵀ."""
    diagonal = squares - np.einsum("ij,ij->i", fitted, fitted)
    # The trace falls short if part of the estimate rests on one cluster, which leaves no residual.
    if diagonal.sum() < 0.999 * (contrast @ contrast):
        return np.nan
    if len(fitted) > _PAIRED_CLUSTERS:
        fitted = fitted[np.argpartition(diagonal, -_PAIRED_CLUSTERS)[-_PAIRED_CLUSTERS:]]
    pairs = np.square(fitted.T @ fitted).sum() - np.square(np.square(fitted).sum(axis=1)).sum()
    return diagonal.sum() ** 2 / (diagonal @ diagonal + max(pairs, 0))
