"""Dense algebra on tall tables, shared out in fixed blocks of rows.

BLAS runs each block on one thread, so the bits do not depend on the number of threads.
"""

from __future__ import annotations

import numpy as np

from ._parallel import Workers
from ._tables import as_table, zero_table

_WORK_PER_TASK = 1 << 24
# A float32 Gram matrix says nothing of directions this much weaker than its strongest.
_NEGLIGIBLE = 1e-6


def row_blocks(n_rows: int, work_per_row: int) -> list[slice]:
    """Runs of rows, each the right size for one task."""
    size = max(_WORK_PER_TASK // max(work_per_row, 1), 256)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def inner_products(left: np.ndarray, right: np.ndarray, workers: Workers) -> np.ndarray:
    """``left.T @ right``, summed over blocks in float64."""
    total = np.zeros((left.shape[1], right.shape[1]))
    blocks = row_blocks(len(left), total.size)
    # In waves, so that few partial sums are held at once.
    wave = 8 * workers.n_threads
    for start in range(0, len(blocks), wave):
        for part in workers.map(lambda r: left[r].T @ right[r], blocks[start : start + wave]):
            total += part
    return total


def combine_columns(table: np.ndarray, weights: np.ndarray, workers: Workers) -> np.ndarray:
    """``table @ weights``, as a table."""
    weights = as_table(weights)
    out = zero_table(len(table), weights.shape[1])
    workers.map(
        lambda rows: np.matmul(table[rows], weights, out=out[rows]),
        row_blocks(len(table), weights.size),
    )
    return out


def orthonormalize(table: np.ndarray, workers: Workers) -> np.ndarray:
    """Orthonormal columns with the same span, strongest first, then zeros if the rank is low."""
    energies, axes = np.linalg.eigh(inner_products(table, table, workers))
    kept = energies > _NEGLIGIBLE * energies[-1]
    axes *= kept / np.sqrt(np.where(kept, energies, 1))
    return combine_columns(table, axes[:, ::-1], workers)
