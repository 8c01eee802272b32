"""The document prior that follows covariates.

A document's expected topic shares are linear in its covariates: the sum of an effect for each
category and a smooth curve for each number. That is a Bayesian ridge regression, in which the data
choose each covariate's variance, so that one which explains nothing gets no effect. It needs only
sums over documents, which add up over blocks and batches, and merge when topics do.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.linalg import block_diag, cho_factor, cho_solve

from ... import _kernels
from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._parallel import single_threaded_blas
from ..._core.linalg._padded import as_padded, padded_empty
from .._priors import DocumentPrior
from ._encoding import Covariate

# No topic's expected share falls below this part of its average, so that none is ruled out.
_LEAST_FACTOR = 0.05
# Points of a curve are correlated over this share of its range: trends count for more than spikes.
_CURVE_LENGTH = 0.3
# Variances of effects, over that of the shares: where they start, and their range.
_FIRST_VARIANCE, _VARIANCES = 0.01, (1e-7, 1e3)
# For a model with no α, the typical entries of X that covariates move between topics. With more,
# short documents follow their covariates rather than their words, and are predicted worse.
_SHIFT = 1.0
# A learned α converges slowly, so it takes several steps, all but the last on this many documents.
_ALPHA_STEPS, _ALPHA_DOCUMENTS = 5, 2000
_VARIANCE_STEPS = 4  # in each update; the next one goes on from there


@dataclass(frozen=True, eq=False)
class Prevalence:
    """The regression of documents' topic shares on their covariates."""

    covariates: Sequence[Covariate]
    # With x a document's levels followed by a 1, and y its shares:
    gram: np.ndarray  # Σ x xᵀ
    products: np.ndarray  # Σ x yᵀ
    squares: np.ndarray  # Σ y²
    variances: np.ndarray  # of each covariate's effects
    effects: np.ndarray  # like products; x @ effects is the deviation from the mean shares
    unit: float = 1  # a typical entry of X

    @classmethod
    def empty(cls, names: Sequence[str], n_topics: int) -> Self:
        covariates, by_topic = [Covariate(name) for name in names], np.zeros((1, n_topics))
        variances = np.full(len(names), _FIRST_VARIANCE)
        return cls(covariates, np.zeros((1, 1)), by_topic, by_topic[0], variances, by_topic)

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> Self:
        covariates = [Covariate(**item) for item in state["covariates"]]
        return replace(cls(**state), covariates=covariates)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def mean_shares(self) -> np.ndarray:
        return self.products[-1] / (self.gram[-1, -1] or 1)

    def extended(self, columns: Sequence[Any], corpus: AnyCorpus, kept: float) -> Self:
        """Ready for these documents: with room for their levels, and a share of the sums kept."""
        covariates, moves = [], []
        for old, values in zip(self.covariates, columns, strict=True):
            new, places = old.extended(values)
            covariates.append(new)
            moves.append(np.eye(len(new.levels))[:, places])
        move = block_diag(*moves, 1)
        effects = move @ self.effects / np.maximum(move.sum(axis=1, keepdims=True), 1)
        gram, products = kept * move @ self.gram @ move.T, kept * move @ self.products
        unit = (
            self.unit
            if self.gram.any()
            else float(corpus.word_totals.sum() / (corpus.n_entries or 1))
        )
        return type(self)(
            covariates, gram, products, kept * self.squares, self.variances, effects, unit
        )

    def row_data(self, columns: Sequence[Any]) -> dict[str, np.ndarray]:
        """Each document's x, as equally many places and values. A fraction spans two levels."""
        places, values, first = [], [], 0
        for covariate, column in zip(self.covariates, columns, strict=True):
            positions, n_levels = covariate.positions(column), len(covariate.levels)
            if covariate.kind == "features":
                places.append(np.broadcast_to(first + np.arange(n_levels), positions.shape))
                values.append(positions)
            else:
                fraction, below = np.modf(np.nan_to_num(positions))
                places += [first + below, first + below + (fraction > 0)][
                    : 1 + covariate.is_ordered
                ]
                values += [(1 - fraction) * ~np.isnan(positions), fraction][
                    : 1 + covariate.is_ordered
                ]
            first += n_levels
        ones = np.ones((len(positions), 1))
        return {
            "prevalence_places": np.hstack(
                [*places, first * ones], dtype=np.int32, casting="unsafe"
            ),
            "prevalence": np.hstack([*values, ones], dtype=np.float32),
        }

    @cached_property
    def _relative_effects(self) -> np.ndarray:
        """x times these gives the factors."""
        effects = self.effects / np.where(self.mean_shares > 0, self.mean_shares, np.inf)
        effects[-1] += 1
        return as_padded(effects)

    def factors(self, block: Corpus) -> np.ndarray:
        """Each document's expected share of each topic, over the average document's."""
        factors = padded_empty(block.n_documents, len(self.squares))
        _kernels.products.multiply(*_design(block), self._relative_effects, factors)
        return np.maximum(factors[:, : len(self.squares)], np.float32(_LEAST_FACTOR))

    def statistics(self, block: Corpus, counts: Any) -> np.ndarray:
        """``gram``, ``products`` and ``squares`` of the documents that have a topic, flattened."""
        totals = counts.sum(axis=1, dtype=float)
        shares = counts * (1 / np.where(totals > 0, totals, np.inf))[:, None]
        design = sp.csr_array(_design(block)[::-1], (len(totals), len(self.gram)), dtype=float)
        design.data *= np.repeat(totals > 0, np.diff(design.indptr))
        sums = design.T @ design, design.T @ shares, (shares * shares).sum(axis=0)
        return np.concatenate([(s.toarray() if sp.issparse(s) else s).ravel() for s in sums])

    def updated(self, statistics: np.ndarray, variances: np.ndarray) -> Self:
        """Refitted with the statistics added to its sums, starting from these variances."""
        old = self.gram, self.products, self.squares
        parts = np.split(statistics, list(accumulate(part.size for part in old))[:-1])
        gram, products, squares = (a + b.reshape(a.shape) for a, b in zip(old, parts, strict=True))
        with single_threaded_blas():
            return replace(self, gram=gram, products=products, squares=squares)._solved(variances)

    def regrouped(self, merge: np.ndarray) -> Self:
        """For new topics, which ``merge`` makes from the old: old by new, of shares."""
        products, squares, effects = (
            a @ merge for a in (self.products, self.squares, self.effects)
        )
        return replace(self, products=products, squares=squares, effects=effects)

    def _solved(self, variances: np.ndarray) -> Self:
        """The effects' posterior mean, with MacKay's updates of their variances."""
        n, sums = self.gram[-1, -1], self.gram[-1, :-1]
        if n < 2 or not len(sums):
            return self
        mean_shares = self.mean_shares
        spreads = np.sqrt(np.maximum(self.squares / n - mean_shares**2, 1e-12))
        widths = [len(covariate.levels) for covariate in self.covariates]
        bounds = pairwise(accumulate(widths, initial=0))
        roots = zip(self.covariates, (sums[slice(*pair)] for pair in bounds), strict=True)
        basis = block_diag(*(_covariance_root(*pair) for pair in roots))
        gram = basis.T @ (self.gram[:-1, :-1] - np.outer(sums, sums / n)) @ basis
        products = basis.T @ (self.products[:-1] - np.outer(sums, mean_shares)) / spreads
        owners = np.repeat(np.arange(len(widths)), widths)
        for _ in range(_VARIANCE_STEPS):
            penalties = 1 / variances[owners]
            covariance = cho_solve(cho_factor(gram + np.diag(penalties)), np.eye(len(gram)))
            weights = covariance @ products
            noise = max(1 - (weights * products).sum() / (n * len(spreads)), 1e-3)
            degrees = np.bincount(owners, 1 - covariance.diagonal() * penalties, len(widths))
            sizes = np.bincount(owners, (weights**2).mean(axis=1), len(widths))
            # A constant covariate says nothing about its variance.
            found = sizes / (noise * np.maximum(degrees, 1e-9))
            variances = np.where(degrees > 1e-9, found, variances).clip(*_VARIANCES)
        effects = basis @ weights * spreads
        return replace(self, variances=variances, effects=np.vstack([effects, -sums @ effects / n]))


def _design(block: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The documents' x as CSR arrays, in the order that kernels take."""
    values, places = block.row_data["prevalence"], block.row_data["prevalence_places"]
    return (
        np.arange(len(values) + 1, dtype=np.int64) * values.shape[1],
        places.ravel(),
        values.ravel(),
    )


def _covariance_root(covariate: Covariate, sizes: np.ndarray) -> np.ndarray:
    """L, where the effects of a covariate's levels have a prior covariance in proportion to LLᵀ."""
    root = np.eye(len(sizes))
    if covariate.kind == "features" or not sizes.any():
        return root
    if covariate.is_ordered:
        places = np.arange(len(sizes)) / (_CURVE_LENGTH * len(sizes))
        root = np.linalg.cholesky(np.exp(-abs(places - places[:, None])))
    # Effects average to 0 over the documents, so a missing value, which has none, is average.
    return root - sizes @ root / sizes.sum()


@dataclass(frozen=True, eq=False)
class PrevalencePrior(DocumentPrior):
    """Another prior's α, times each document's ``factors``.

    EM has no α. There the topics that a document is expected to have more of are smoothed and the
    others sparsed, so that covariates without an effect change nothing.
    """

    base: DocumentPrior
    prevalence: Prevalence
    earlier: Prevalence  # with the sums of the documents before this fit or batch

    @property
    def learns(self) -> bool:
        return True

    def offsets(self, block: Corpus) -> np.ndarray:
        if self.alpha.any():
            return self.expected(block)
        return _SHIFT * self.prevalence.unit * (self.expected(block) - self.prevalence.mean_shares)

    def expected(self, block: Corpus) -> np.ndarray:
        average = self.alpha if self.alpha.any() else self.prevalence.mean_shares
        if "prevalence" not in block.row_data:
            return average
        return average * self.prevalence.factors(block)

    def statistics(self, block: Corpus, counts: Any) -> np.ndarray:
        """The regression's sums, then the block's α times its documents, then their number."""
        base, n_documents = self.base, block.n_documents
        if base.learns:
            factors = {"prior_factors": self.prevalence.factors(block).astype(float)}
            whole, rows = (
                block.with_row_data(factors),
                slice(None, None, n_documents // _ALPHA_DOCUMENTS + 1),
            )
            sample = whole.take(np.arange(n_documents)[rows]), counts[rows]
            # A batch is too little to converge on.
            for _ in range(0 if self.earlier.gram.any() else _ALPHA_STEPS - 1):
                base = base.updated(base.statistics(*sample))
            base = base.updated(base.statistics(whole, counts))
        return np.r_[
            self.prevalence.statistics(block, counts), n_documents * base.alpha, n_documents
        ]

    def updated(self, statistics: np.ndarray, weight: float = 1) -> Self:
        sums, alphas, n_documents = np.split(statistics, [-1 - len(self.alpha), -1])
        alpha = self.alpha + self.base.learns * weight * (alphas / n_documents - self.alpha)
        prevalence = self.earlier.updated(sums, self.prevalence.variances)
        return replace(
            self, alpha=alpha, base=replace(self.base, alpha=alpha), prevalence=prevalence
        )
