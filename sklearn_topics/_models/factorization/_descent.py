"""Non-negative factors by alternating coordinate descent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import _kernels
from ..._core._blocks import even_slices
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core._warnings import warn_unconverged
from ..._core.linalg._dense import inner_products, row_blocks
from ..._core.linalg._padded import (
    as_dense,
    as_padded,
    check_memory,
    is_filled,
    multiply,
    padded_empty,
    padded_zeros,
    transposed,
)
from ._base import squared_norm
from ._statistics import Statistics

# Multiply-adds in one task: more would hide its overhead better, but share out less evenly.
_WORK_PER_TASK = 1 << 21
# Overshooting each coordinate's optimum makes up for the other factor's standing still.
_RELAXATION = 1.6
# A document's weights are solved to near float32's precision, unless topics are nearly collinear.
_MAX_SWEEPS, _SWEEP_TOL = 1000, 1e-5
_MAX_STRETCH = 1e5  # Very unequal penalties would drive the factors out of float32's range.


@dataclass(frozen=True)
class Penalty:
    """``l1 * sum(factor) + l2 * sum(factor ** 2) / 2``."""

    l1: float = 0.0
    l2: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.l1 or self.l2)

    def for_scale(self, scale: float) -> Penalty:
        """The same penalty, for X divided by ``scale`` and each factor by its square root."""
        return Penalty(self.l1 / scale**1.5, self.l2 / scale)


def _prepare(overlaps: np.ndarray, penalty: Penalty) -> tuple[np.ndarray, np.ndarray, float]:
    """The kernel's couplings, steps and l1, given the other factor's Gram matrix."""
    steps = (overlaps.diagonal() > 1e-37) / np.maximum(overlaps.diagonal() + penalty.l2, 1e-37)
    couplings = as_padded(overlaps * steps)
    np.fill_diagonal(couplings, 0)
    return couplings, as_padded(steps[None])[0], min(penalty.l1, 1e38)


def best_weights(
    projections: np.ndarray, overlaps: np.ndarray, penalty: Penalty, workers: Workers
) -> np.ndarray:
    """Solve each row's non-negative least squares, apart from all other rows."""
    problem = _prepare(overlaps, penalty)
    weights = padded_empty(*projections.shape)
    workers.map(
        lambda rows: _kernels.nmf.solve(
            projections[rows], *problem, _MAX_SWEEPS, _SWEEP_TOL, weights[rows]
        ),
        row_blocks(len(weights), 16 * overlaps.size),
    )
    return weights


def _row_blocks(matrix: Corpus | np.ndarray, width: int) -> list[slice]:
    if isinstance(matrix, np.ndarray):
        return row_blocks(len(matrix), (matrix.shape[1] + width) * width)
    # Whole tiles, since the kernel takes as long for part of one.
    tile = _kernels.nmf.TILE_ROWS
    edges = np.append(np.arange(0, matrix.n_documents, tile), matrix.n_documents)
    costs = (np.diff(matrix.indptr[edges]) + tile * (8 + width // 4)) * width
    runs = even_slices(costs, -(-costs.sum() // _WORK_PER_TASK))
    return [slice(edges[run.start], edges[run.stop]) for run in runs]


class _Factor:
    """Weights for the rows of a matrix: X for the documents, its transpose for the words."""

    def __init__(self, matrix: Corpus | np.ndarray, n_topics: int, penalty: Penalty) -> None:
        n_rows = matrix.n_documents if isinstance(matrix, Corpus) else len(matrix)
        self.padded = padded_zeros(n_rows, n_topics)
        self.weights = self.padded[:, :n_topics]
        self.overlaps = np.zeros((n_topics, n_topics))
        self.penalty = penalty
        self.earlier: Statistics | None = None  # Rows of earlier batches, whose weights are fixed.
        self._blocks = [
            (matrix.rows(rows) if isinstance(matrix, Corpus) else matrix[rows], rows)
            for rows in _row_blocks(matrix, self.padded.shape[1])
        ]

    def update(
        self, other: _Factor, relaxation: float, penalty: Penalty, workers: Workers
    ) -> float:
        """One sweep over every row. Returns the inner product of X and its reconstruction."""
        couplings, steps, l1 = _prepare(other.overlaps, penalty)
        n_topics = len(couplings)
        pulls = padded_zeros(len(steps), n_topics)
        np.negative(couplings.T, out=pulls[:, :n_topics])

        def update_block(block: tuple[Corpus | np.ndarray, slice]) -> float:
            rows, weights = block[0], self.padded[block[1]]
            projections = np.empty_like(weights)
            if isinstance(rows, Corpus):
                _kernels.products.multiply(*rows.arrays, other.padded, projections)
            else:
                np.matmul(rows, other.padded, out=projections)
            if other.earlier:
                projections[:, :n_topics] += other.earlier.products[block[1]]
            return _kernels.nmf.sweep(projections, pulls, steps, l1, n_topics, relaxation, weights)

        agreement = sum(workers.map(update_block, self._blocks))
        self.measure(workers)
        return agreement

    def measure(self, workers: Workers) -> None:
        n_topics = len(self.overlaps)
        self.overlaps = inner_products(self.padded, self.padded, workers)[:n_topics, :n_topics]
        if self.earlier:
            self.overlaps += self.earlier.overlaps

    @property
    def lengths(self) -> np.ndarray:
        return np.sqrt(self.overlaps.diagonal())

    @property
    def sums(self) -> np.ndarray:
        return self.weights.sum(axis=0, dtype=float) + (self.earlier.sums if self.earlier else 0)

    def costs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's L1 and L2 penalty."""
        l1, l2 = self.penalty.l1, self.penalty.l2
        return l1 * self.sums if l1 else np.zeros(1), l2 * self.overlaps.diagonal() / 2

    def stretch(self, factors: np.ndarray) -> None:
        self.weights *= factors  # which may exceed float32, for a topic that has all but died
        self.overlaps *= np.outer(factors, factors)
        if self.earlier:
            self.earlier = self.earlier.stretched(factors)


class Factors(NamedTuple):
    topics: np.ndarray  # words by topics
    statistics: Statistics  # of the documents, with the earlier ones
    history: dict[str, list[float]]  # each pass's "error" and "objective"
    earlier: Statistics | None  # of the earlier documents alone, on the scale of these topics


def factorize(
    corpus: Corpus,
    start: np.ndarray,
    document_penalty: Penalty,
    word_penalty: Penalty,
    *,
    max_iter: int,
    tol: float,
    workers: Workers,
    verbose: int = 0,
    earlier: Statistics | None = None,
    warns: bool = True,
) -> Factors:
    """Improve ``start`` (words by topics) until a pass gains less than ``tol``.

    The error includes that of the ``earlier`` documents, whose weights go with ``start``.
    """
    n_topics = start.shape[1]
    n_rows = corpus.n_documents + 3 * corpus.n_words + 8 * n_topics
    check_memory(4 * n_rows * n_topics, f"NMF with {n_topics:,} components")
    dense = as_dense(corpus) if is_filled(corpus) else None
    documents = _Factor(corpus if dense is None else dense, n_topics, document_penalty)
    by_word = transposed(corpus) if dense is None else dense.T
    words = _Factor(by_word, n_topics, word_penalty)
    words.weights[:] = start
    words.measure(workers)
    # Penalties depend on how the factors share their scale, so begin with equal shares.
    if earlier:
        # A late batch gets few passes, so its weights must start at their best.
        projections = multiply(corpus, words.padded, workers)
        documents.padded[:] = best_weights(projections, words.overlaps, Penalty(), workers)
        documents.earlier = earlier
        documents.measure(workers)
    else:
        documents.update(words, 1.0, Penalty(), workers)
    _shift_scale(words, documents, np.sqrt(_ratio(documents.lengths, words.lengths)))

    total = squared_norm(corpus.counts)
    if earlier and total:
        tol *= total / (total + earlier.squared_norm)  # A batch can gain only on its own part.
    total += earlier.squared_norm if earlier else 0
    history: dict[str, list[float]] = {"error": [], "objective": []}
    previous = np.inf
    for iteration in progress(range(max_iter), verbose, "NMF", "pass"):
        relaxation = _RELAXATION if iteration else 1.0
        documents.update(words, relaxation, document_penalty, workers)
        agreement = words.update(documents, relaxation, word_penalty, workers)
        error = max(total - 2 * agreement + np.vdot(documents.overlaps, words.overlaps), 0)
        if document_penalty and word_penalty:
            stretch = _cheapest_stretch(*words.costs(), *documents.costs())
            even = np.sqrt(_ratio(documents.lengths, words.lengths))
            _shift_scale(words, documents, stretch.clip(even / _MAX_STRETCH, even * _MAX_STRETCH))
        objective = error / 2 + sum(cost.sum() for cost in (*documents.costs(), *words.costs()))
        history["error"].append(float(np.sqrt(error)))
        history["objective"].append(float(objective))
        # Text leaves most of the norm unexplained, so gains are also set against what is explained.
        if tol and previous - objective <= tol * min(objective, abs(total / 2 - objective)):
            break
        previous = objective
    else:
        if tol and warns:
            warn_unconverged("NMF", max_iter)

    if not (document_penalty or word_penalty):
        _shift_scale(words, documents, _ratio(np.ones(n_topics), words.sums))
    if isinstance(by_word, Corpus):
        products = multiply(by_word, documents.padded, workers)[:, :n_topics]
    else:
        products = by_word @ documents.weights
    if documents.earlier:
        products += documents.earlier.products
    statistics = Statistics(documents.overlaps, products, documents.sums, total)
    return Factors(words.weights, statistics, history, documents.earlier)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.ones(len(below)), where=(above > 0) & (below > 0))


def _shift_scale(growing: _Factor, shrinking: _Factor, factors: np.ndarray) -> None:
    growing.stretch(factors)
    shrinking.stretch(1 / factors)


def _cheapest_stretch(
    l1: np.ndarray, l2: np.ndarray, other_l1: np.ndarray, other_l2: np.ndarray
) -> np.ndarray:
    """The c that minimizes ``l1 c + l2 c² + other_l1 / c + other_l2 / c²``, for each topic.

    It leaves the error as it is, and descent by coordinates would take many passes to find it.
    """
    stretch = np.ones(len(l2))
    for _ in range(5):
        falling = other_l1 / stretch + 2 * other_l2 / stretch**2
        stretch *= _ratio(falling, l1 * stretch + 2 * l2 * stretch**2) ** 0.3
    return stretch
