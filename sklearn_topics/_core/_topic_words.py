"""Threaded passes over arrays of words by topics.

Each reads its arrays once. Sums are kept by modality and topic.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _kernels
from ._modalities import Modalities
from ._parallel import Workers
from .linalg._dense import light_blocks

# Fewer numbers are done before another thread has woken.
_FEWEST_SHARED = 1 << 17


def map_words[Result](
    function: Callable[[slice], Result], array: np.ndarray, workers: Workers
) -> list[Result]:
    """The results for blocks of the array's rows, which depend on its shape alone."""
    if array.size < _FEWEST_SHARED:
        return [function(slice(0, len(array)))]
    return workers.map(function, light_blocks(array))


def rescale(
    source: np.ndarray,
    out: np.ndarray,
    factors: Any,
    modalities: Modalities,
    workers: Workers,
    shared: np.ndarray | None = None,
    shared_factors: Any = 0,
) -> None:
    """Set ``out`` to ``source * factors + shared[:, None] * shared_factors``.

    Both arrays may be float32 or float64, or the same one. The factors broadcast to modalities by
    topics. Negative and negligible results become 0, as does any padding of ``out``.
    """
    if source.strides[1] != source.itemsize:
        source = np.ascontiguousarray(source)
    coefficients = np.empty((2, len(modalities.names), source.shape[1]), out.dtype)
    coefficients[0], coefficients[1] = factors, shared_factors
    by_word = np.zeros(len(source), out.dtype) if shared is None else shared.astype(out.dtype)
    map_words(
        lambda rows: _kernels.m_step.rescale(
            source[rows], out[rows], modalities.of_column[rows], by_word[rows], *coefficients
        ),
        source,
        workers,
    )


def multiply(
    array: np.ndarray, other: np.ndarray, scale: float, modalities: Modalities, workers: Workers
) -> np.ndarray:
    """Multiply ``array`` by ``scale * other``, and return its sums."""

    def step(rows: slice) -> np.ndarray:
        of_word, n_modalities = modalities.of_column[rows], len(modalities.names)
        return _kernels.m_step.multiply(array[rows], other[rows], scale, of_word, n_modalities)

    return np.sum(map_words(step, array, workers), axis=0)


def clip(array: np.ndarray, modalities: Modalities, workers: Workers) -> np.ndarray:
    """Raise negative entries to 0, and return the sums."""
    return blend(array, array, np.zeros((len(modalities.names), 0)), modalities, workers)


def blend(
    array: np.ndarray,
    other: np.ndarray,
    factors: np.ndarray,
    modalities: Modalities,
    workers: Workers,
) -> np.ndarray:
    """Add ``other`` times ``factors``, which are by modality and topic, and then ``clip``."""
    factors = factors.astype(np.float32)

    def step(rows: slice) -> np.ndarray:
        return _kernels.m_step.blend(array[rows], other[rows], modalities.of_column[rows], factors)

    return np.sum(map_words(step, array, workers), axis=0)


def normalize(
    array: np.ndarray, sums: np.ndarray, modalities: Modalities, workers: Workers
) -> None:
    """Make each modality's block of each topic sum to 1. A block of zeros stays so."""
    rescale(array, array, reciprocals(sums), modalities, workers)


def reciprocals(sums: np.ndarray) -> np.ndarray:
    """With 0 for those that float32 cannot hold."""
    return np.divide(1, sums, out=np.zeros(sums.shape), where=sums > 1e-37)
