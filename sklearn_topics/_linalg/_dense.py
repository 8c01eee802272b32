"""Dense algebra on tall tables, shared out in fixed blocks of rows.

BLAS runs each block on one thread, so the bits do not depend on the number of threads.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack, qr

from .._utils._parallel import Workers
from ._tables import as_table, check_memory, zero_table

_WORK_PER_TASK = 1 << 24
_CHOLESKY_ROUNDS = 3
_RIDGE = 1e-5  # above the rounding of a float32 Gram matrix


def row_blocks(n_rows: int, work_per_row: int) -> list[slice]:
    """Runs of rows, each the right size for one task."""
    size = max(_WORK_PER_TASK // max(work_per_row, 1), 256)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def inner_products(left: np.ndarray, right: np.ndarray, workers: Workers) -> np.ndarray:
    """``left.T @ right``, summed over blocks in float64."""
    shape = left.shape[1], right.shape[1]
    check_memory(12 * shape[0] * shape[1], f"Comparing {shape[0]:,} topics with each other")
    total = np.zeros(shape)
    blocks = row_blocks(len(left), total.size)
    # In waves, so that few partial sums are held at once.
    wave = 8 * workers.n_threads
    for start in range(0, len(blocks), wave):
        for part in workers.map(lambda r: left[r].T @ right[r], blocks[start : start + wave]):
            total += part
    return total


def combine_columns(table: np.ndarray, weights: np.ndarray, workers: Workers) -> np.ndarray:
    """The first columns of ``table`` times ``weights``, as a table."""
    table = table[:, : len(weights)]
    weights = as_table(weights)
    out = zero_table(len(table), weights.shape[1])
    workers.map(
        lambda rows: np.matmul(table[rows], weights, out=out[rows]),
        row_blocks(len(table), weights.size),
    )
    return out


def orthonormalize(
    table: np.ndarray, n_columns: int, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """The QR factors of a table's first columns, which must not outnumber its rows.

    Cholesky's way is several times as fast as Householder's, but squares the condition number.
    So a ridge keeps it stable, and it is repeated on what comes out until none is needed.
    """
    triangle = np.eye(n_columns)
    for _ in range(_CHOLESKY_ROUNDS):
        gram = inner_products(table, table, workers)[:n_columns, :n_columns]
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
        table = combine_columns(table, lapack.dtrtri(factor)[0], workers)
        triangle = factor @ triangle
        if is_stable:
            return table, triangle
    basis, factor = qr(table[:, :n_columns], mode="economic", check_finite=False)
    return as_table(basis), factor @ triangle


def subtract_multiple(out: np.ndarray, factor: float, table: np.ndarray, workers: Workers) -> None:
    """``out -= factor * table``, with no temporary of that size."""
    workers.map(
        lambda rows: np.subtract(out[rows], np.float32(factor) * table[rows], out=out[rows]),
        row_blocks(len(out), 128 * out.shape[1]),
    )


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A copy with each row scaled to length 1. A row of zeros stays 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, np.newaxis]
    return vectors / np.where(lengths > 0, lengths, 1)
