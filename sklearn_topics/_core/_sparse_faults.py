"""What can be wrong inside each of SciPy's sparse formats.

SciPy's own ``check_format`` changes the matrix, and passes some that its conversions then misread.
"""

from itertools import chain
from typing import Any

import numpy as np


def find_fault(X: Any) -> str | None:
    """Why native code must not read this two-dimensional sparse matrix, if there is a reason."""
    n_rows, n_columns = X.shape
    match X.format:
        case "csr":
            return _compressed_fault(X, n_rows, n_columns, X.data.shape)
        case "csc":
            return _compressed_fault(X, n_columns, n_rows, X.data.shape)
        case "bsr":
            block = X.data.shape[1:]
            if len(block) != 2 or 0 in block or n_rows % block[0] or n_columns % block[1]:
                return "data must hold blocks that tile the matrix"
            return _compressed_fault(X, n_rows // block[0], n_columns // block[1], X.data.shape[:1])
        case "coo":
            if [indices.shape for indices in X.coords] != [X.data.shape] * 2:
                return "row, col and data disagree on the number of entries"
            return _index_fault(X.row, "row", n_rows) or _index_fault(X.col, "col", n_columns)
        case "dia":
            if X.data.ndim != 2 or X.offsets.shape != X.data.shape[:1]:
                return "data must have one row for each of the offsets"
            if len(np.unique(X.offsets)) < len(X.offsets):
                return "offsets must all differ"
            return _index_fault(X.offsets, "offsets", 2**30 + n_columns, first=-(2**30) - n_rows)
        case "lil":
            if len(X.rows) != n_rows or list(map(len, X.rows)) != list(map(len, X.data)):
                return "rows and data disagree on the number of entries"
            columns = np.array(list(chain.from_iterable(X.rows)) or np.zeros(0, int))
            return _index_fault(columns, "the columns in rows", n_columns)
    return None  # A dictionary of keys checks each one as it is set.


def _compressed_fault(
    X: Any, n_major: int, n_minor: int, data_shape: tuple[int, ...]
) -> str | None:
    indptr, indices = X.indptr, X.indices
    if indices.shape != data_shape:
        return "indices and data disagree on the number of entries"
    if indptr.shape != (n_major + 1,) or indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        return f"indptr must hold {n_major + 1} offsets that start at 0 and never decrease"
    return _index_fault(indptr, "indptr", indices.size + 1) or _index_fault(
        indices, "indices", n_minor
    )


def _index_fault(indices: np.ndarray, name: str, stop: int, first: int = 0) -> str | None:
    if indices.ndim != 1 or indices.dtype.kind != "i":
        return f"{name} must be a flat array of signed integers"
    if len(indices) and not first <= indices.min() <= indices.max() < stop:
        return f"{name} must lie between {first} and {stop - 1}"
    return None
