"""Dense algebra on tall arrays, shared out in fixed blocks of rows.

BLAS runs each block on one thread, so the bits do not depend on the number of threads.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy.linalg import lapack, qr

from .._blocks import even_slices
from .._memory import check_memory
from .._parallel import Workers
from ._padded import as_padded, padded_empty

_WORK_PER_TASK = 1 << 24  # multiply-adds; BLAS is quick, so it takes many to hide Python's overhead
_MIN_WORK_PER_ROW = 2048  # Short rows cost more than their multiplications.
_PANEL = 64  # Narrower panels skip more of a triangle's zeros, but make BLAS less efficient.
_CHOLESKY_ROUNDS = 3  # Shifted Cholesky QR needs three; Householder's method takes over after them.
_RIDGE = 1e-5  # above the rounding of a float32 Gram matrix


def row_blocks(n_rows: int, work_per_row: int, at_least: int = 256) -> list[slice]:
    """Runs of rows, each the right size for one task."""
    n_blocks = -(-n_rows // max(_WORK_PER_TASK // max(work_per_row, _MIN_WORK_PER_ROW), at_least))
    n_blocks += n_blocks % 2 if n_blocks > 1 else 0
    return even_slices(n_rows, n_blocks)


def light_blocks(dense: np.ndarray) -> list[slice]:
    """The same, for work that touches each number once."""
    return row_blocks(len(dense), 64 * dense.shape[1])


def sum_parts(
    part: Callable[[slice], np.ndarray], blocks: list[slice], total: np.ndarray, workers: Workers
) -> np.ndarray:
    """Add each block's part to ``total``, in order."""
    # In waves, so that few parts are held at once.
    wave = workers.n_threads * int(np.clip((1 << 20) // max(total.size, 1), 1, 32))
    for start in range(0, len(blocks), wave):
        for result in workers.map(part, blocks[start : start + wave]):
            total += result
    return total


def inner_products(left: np.ndarray, right: np.ndarray, workers: Workers) -> np.ndarray:
    """``left.T @ right``, summed over blocks in float64."""
    shape = left.shape[1], right.shape[1]
    check_memory(12 * shape[0] * shape[1], f"Comparing {shape[0]:,} topics with each other")
    # One thread adds up the parts, so each must stand for many rows.
    blocks = row_blocks(len(left), shape[0] * shape[1], min(max(8 * shape[0], 256), 4096))
    return sum_parts(lambda rows: left[rows].T @ right[rows], blocks, np.zeros(shape), workers)


def combine_columns(dense: np.ndarray, weights: np.ndarray, workers: Workers) -> np.ndarray:
    """The first columns of ``dense`` times ``weights``, as a padded array."""
    dense = dense[:, : len(weights)]
    weights = as_padded(weights)
    out = padded_empty(len(dense), weights.shape[1])
    workers.map(
        lambda rows: np.matmul(dense[rows], weights, out=out[rows]),
        row_blocks(len(dense), weights.size),
    )
    return out


def _combine_in_place(dense: np.ndarray, triangle: np.ndarray, workers: Workers) -> None:
    """The same for upper triangular weights, in panels that skip most of their zeros."""
    triangle = triangle.astype(np.float32)
    panel = max(_PANEL, len(triangle) // 8)

    def combine(rows: slice) -> None:
        for start in reversed(range(0, len(triangle), panel)):
            stop = min(start + panel, len(triangle))
            dense[rows, start:stop] = dense[rows, :stop] @ triangle[:stop, start:stop]

    workers.map(combine, row_blocks(len(dense), triangle.size))


def orthonormalize(dense: np.ndarray, n_columns: int, workers: Workers) -> np.ndarray:
    """Turn the first columns, at most as many as there are rows, into Q of their QR. Returns R.

    Cholesky QR is several times as fast as Householder QR, but squares the condition number.
    So a ridge keeps it stable, and it is repeated on what comes out until none is needed.
    """
    factors = []
    for _ in range(_CHOLESKY_ROUNDS):
        gram = inner_products(dense, dense, workers)[:n_columns, :n_columns]
        lengths = np.sqrt(gram.diagonal())
        if not lengths.all():
            break
        cosines = gram / lengths / lengths[:, None]
        factor, failed = lapack.dpotrf(cosines)
        is_stable = not failed and factor.diagonal().min() ** 2 > 100 * _RIDGE
        if not is_stable:
            factor, failed = lapack.dpotrf(cosines + _RIDGE * np.eye(n_columns))
            if failed:
                break
        factor *= lengths
        _combine_in_place(dense, lapack.dtrtri(factor)[0], workers)
        factors.append(factor)
        if is_stable:
            return reduce(np.matmul, factors[::-1])
    dense[:, :n_columns], factor = qr(dense[:, :n_columns], mode="economic", check_finite=False)
    return reduce(np.matmul, factors[::-1], factor.astype(float))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A copy with each row scaled to length 1. A row of zeros stays 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, np.newaxis]
    return vectors / np.where(lengths > 0, lengths, 1)
