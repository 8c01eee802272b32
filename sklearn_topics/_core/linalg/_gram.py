"""``X.T @ X @ dense``, the product behind every SVD here. It sums over blocks of documents."""

from itertools import product

import numpy as np

from ... import _kernels
from .._blocks import even_slices
from .._corpus import Corpus
from .._parallel import Workers, single_threaded_blas
from ._dense import row_blocks, sum_parts
from ._padded import as_dense, as_padded, is_filled, padded_empty, padded_width, padded_zeros

# So few columns of the common words' rows stay in a core's own cache.
_STRIP_COLUMNS = 32
_ENOUGH_TASKS = 16  # More would keep more cores busy, but each group of documents costs memory.
# A group of documents has a sum of its own, which must cost little beside its entries.
_ENTRIES_PER_WORD = 128
_MIN_SHARED_WORK = 1 << 21  # Fewer multiply-adds are done before another thread has woken.


def multiply_gram(corpus: Corpus, dense: np.ndarray, workers: Workers) -> np.ndarray:
    """The product, as a padded array. Threads take strips of columns, and so share no memory."""
    if is_filled(corpus):
        return _dense_gram(corpus, dense, workers)
    width = dense.shape[1]
    n_strips = -(-width // _STRIP_COLUMNS)
    # Groups fix the order of summation, so they depend on the data alone. Strips need not.
    n_groups = min(corpus.n_entries // (_ENTRIES_PER_WORD * len(dense)), _ENOUGH_TASKS // n_strips)
    groups = [corpus]
    if n_groups > 1:
        groups = [corpus.rows(rows) for rows in even_slices(np.diff(corpus.indptr), n_groups)]
    if corpus.n_entries * width > _MIN_SHARED_WORK:
        while n_strips * len(groups) % workers.n_threads and n_strips < width // padded_width(1):
            n_strips += 1
    sums = [padded_empty(*dense.shape) for _ in groups]

    def add_strip(task: tuple[slice, int]) -> None:
        columns, group = task
        strip = as_padded(dense[:, columns])
        image = padded_zeros(*strip.shape)
        _kernels.products.add_gram(*groups[group].arrays, strip, image)
        sums[group][:, columns] = image

    workers.map(add_strip, list(product(_strips(width, n_strips), range(len(groups)))))
    for other in sums[1:]:
        sums[0] += other
    return sums[0]


def _strips(width: int, n_strips: int) -> list[slice]:
    """Runs of whole vectors."""
    lanes = padded_width(1)
    strips = even_slices(width // lanes, n_strips)
    return [slice(lanes * strip.start, lanes * strip.stop) for strip in strips]


def _dense_gram(corpus: Corpus, dense: np.ndarray, workers: Workers) -> np.ndarray:
    def part(rows: slice) -> np.ndarray:
        X = as_dense(corpus.rows(rows))
        return X.T @ (X @ dense)

    blocks = row_blocks(corpus.n_documents, dense.size, at_least=512)
    with single_threaded_blas():  # A Dask worker is not under the limit that the fit set.
        return sum_parts(part, blocks, padded_zeros(*dense.shape), workers)
