"""Dense arrays as the kernels take them, and their products with a corpus.

A padded array is C-ordered, float32 and aligned, with zeros that fill each row to whole vectors.
"""

from collections.abc import Callable

import numpy as np

from ... import _kernels
from .._corpus import Corpus
from .._memory import check_memory
from .._parallel import Workers

_CACHE_LINE = 64
_FILLED_SHARE = 0.4  # Above this density BLAS overtakes the sparse kernels, up to twofold.
# Multiply-adds in one task: enough to hide its Python overhead, few enough to share out evenly.
_WORK_PER_TASK = 1 << 23


def padded_width(n_columns: int) -> int:
    lanes = _kernels.products.VECTOR_WIDTH
    return -(-n_columns // lanes) * lanes


def padded_zeros(n_rows: int, n_columns: int) -> np.ndarray:
    return _allocate(np.zeros, n_rows, n_columns)


def padded_empty(n_rows: int, n_columns: int) -> np.ndarray:
    """For a caller that sets all of it, padding too: one thread need not clear it first."""
    return _allocate(np.empty, n_rows, n_columns)


def _allocate(allocate: Callable[..., np.ndarray], n_rows: int, n_columns: int) -> np.ndarray:
    width = padded_width(n_columns)
    check_memory(4 * n_rows * width, f"An array of {n_rows:,} by {n_columns:,}")
    buffer = allocate(n_rows * width + _CACHE_LINE // 4, np.float32)
    start = -buffer.__array_interface__["data"][0] % _CACHE_LINE // 4
    return buffer[start : start + n_rows * width].reshape(n_rows, width)


def as_padded(array: np.ndarray) -> np.ndarray:
    """A padded copy."""
    dense = padded_empty(*array.shape)
    dense[:, : array.shape[1]] = array
    dense[:, array.shape[1] :] = 0
    return dense


def task_blocks(corpus: Corpus, work_per_entry: int) -> list[slice]:
    """Runs of documents, each the right size for one call of a kernel."""
    return corpus.blocks(_WORK_PER_TASK // work_per_entry)


def multiply(corpus: Corpus, dense: np.ndarray, workers: Workers) -> np.ndarray:
    """The corpus times a padded array of words by columns."""
    out = padded_empty(corpus.n_documents, dense.shape[1])
    workers.map(
        lambda rows: _kernels.products.multiply(*corpus.rows(rows).arrays, dense, out[rows]),
        task_blocks(corpus, dense.shape[1]),
    )
    return out


def is_filled(corpus: Corpus) -> bool:
    """Whether BLAS is quicker than the kernels, though it multiplies the zeros too."""
    return corpus.n_entries > _FILLED_SHARE * corpus.n_documents * corpus.n_words


def as_dense(corpus: Corpus) -> np.ndarray:
    """For reading only."""
    if corpus.n_entries == corpus.n_documents * corpus.n_words:
        return corpus.counts.reshape(-1, corpus.n_words)
    return corpus.to_csr().toarray()


def transposed(corpus: Corpus) -> Corpus:
    """Words by documents."""
    columns = corpus.to_csr().tocsc()
    documents = columns.indices.astype(np.int32, copy=False)
    return Corpus(columns.indptr.astype(np.int64), documents, columns.data, corpus.n_documents)
