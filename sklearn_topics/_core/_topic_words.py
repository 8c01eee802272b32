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

    def step(rows: slice) -> np.ndarray:
        return _kernels.m_step.clip(array[rows], modalities.of_column[rows], len(modalities.names))

    return np.sum(map_words(step, array, workers), axis=0)


def blend(
    array: np.ndarray,
    phi: np.ndarray,
    masses: np.ndarray,
    weights: tuple[np.ndarray, np.ndarray],
    modalities: Modalities,
    workers: Workers,
    prior: np.ndarray | float = 0,
) -> np.ndarray:
    """Add to a batch's counts the earlier ones, ``phi * masses - prior``, and return the sums.

    ``masses`` are by modality and topic. ``weights`` holds each word's factor for the earlier
    counts, and for the batch's. Negative results become 0.
    """
    masses, phi = masses.astype(array.dtype), np.ascontiguousarray(phi)
    by_word = np.array(np.broadcast_arrays(prior, *weights), array.dtype)

    def step(rows: slice) -> np.ndarray:
        of_word = modalities.of_column[rows]
        return _kernels.m_step.blend(array[rows], phi[rows], of_word, masses, *by_word[:, rows])

    return np.sum(map_words(step, array, workers), axis=0)


def normalize(
    array: np.ndarray, sums: np.ndarray, modalities: Modalities, workers: Workers
) -> None:
    """Make each modality's block of each topic sum to 1. A block of zeros stays so."""
    rescale(array, array, reciprocals(sums), modalities, workers)


def reciprocals(sums: np.ndarray) -> np.ndarray:
    """With 0 for those that float32 cannot hold."""
    return np.divide(1, sums, out=np.zeros(sums.shape), where=sums > 1e-37)
