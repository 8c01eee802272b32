"""The truncated SVD of a matrix known only by its products ``X.T @ X @ B``."""

from collections.abc import Callable
from functools import partial
from itertools import chain, cycle
from typing import NamedTuple

import numpy as np

from .._corpus import Corpus
from .._memory import check_memory
from .._parallel import Workers
from .._progress import progress
from ._dense import combine_columns, inner_products, orthonormalize
from ._gram import multiply_gram
from ._padded import as_padded, multiply

# Singular values this far below the largest are float32 rounding.
_NEGLIGIBLE = 1e-5
# The roots of a Chebyshev polynomial on [0, 1]. Shifting successive passes by these shares of
# the weakest eigenvalue held damps those below it as fast as any cubic can. In this order,
# none of them grows on the way.
_SHIFTS = (0.5, 0.07, 0.93)
_MAX_ROTATIONS = 15  # The rotation only starts a fit, so it need not converge.


class Decomposition(NamedTuple):
    """Singular vectors in columns, their values, and each pass's largest relative change."""

    vectors: np.ndarray
    values: np.ndarray
    changes: list[float]


def truncated_svd(
    gram_product: Callable[[np.ndarray], np.ndarray],
    guess: np.ndarray,
    n_components: int,
    *,
    max_iter: int,
    tol: float,
    rng: np.random.Generator,
    workers: Workers,
    verbose: int = 0,
) -> Decomposition:
    """From a ``guess`` of words by any number of columns. A lower rank gives fewer vectors."""
    width = _width(n_components, len(guess))
    basis, changes = _leading_subspace(
        gram_product, guess, n_components, max_iter, tol, rng, workers, verbose
    )
    projected = inner_products(basis, gram_product(basis), workers)[:width, :width]
    return Decomposition(*principal_axes(basis, projected, n_components, workers), changes)


def rough_projections(
    corpus: Corpus, n_components: int, n_passes: int, rng: np.random.Generator, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """The documents' LSI weights and the singular values, good enough for a start."""
    width = _width(n_components, corpus.n_words)
    gram_product = partial(multiply_gram, corpus, workers=workers)
    guess = np.zeros((corpus.n_words, 0), np.float32)
    basis, _ = _leading_subspace(gram_product, guess, n_components, n_passes, 0, rng, workers)
    weights = multiply(corpus, basis, workers)
    projected = inner_products(weights, weights, workers)[:width, :width]
    return principal_axes(weights, projected, n_components, workers)


def _width(n_components: int, n_words: int) -> int:
    """Spare columns speed up convergence; a multiple of 8 fills whole vectors."""
    return min(-(-(n_components + max(n_components // 4, 10)) // 8) * 8, n_words)


def _leading_subspace(
    gram_product: Callable[[np.ndarray], np.ndarray],
    guess: np.ndarray,
    n_components: int,
    max_iter: int,
    tol: float,
    rng: np.random.Generator,
    workers: Workers,
    verbose: int = 0,
) -> tuple[np.ndarray, list[float]]:
    """Shifted subspace iteration: a padded array of orthonormal columns, and each pass's change."""
    n_words = len(guess)
    width = _width(n_components, n_words)
    check_memory(
        12 * n_words * width, f"The SVD of {n_words:,} words by {n_components:,} components"
    )
    # A random byte serves as well as a float, and is drawn in a fraction of the time.
    draws = rng.integers(2**64, size=-(-n_words * width // 8), dtype=np.uint64).view(np.int8)
    basis = as_padded(draws[: n_words * width].reshape(n_words, width) | 1)
    basis /= 256
    basis[:, : min(guess.shape[1], width)] = guess[:, :width]

    shares = chain([0.0, 0.0], cycle(_SHIFTS))
    weakest, values, changes = 0.0, np.zeros(min(n_components, width)), []
    for _ in progress(range(max_iter), verbose, "LSI", "pass"):
        share = next(shares)
        image = gram_product(basis)
        if share:
            image -= np.multiply(basis, np.float32(share * weakest), out=basis)
        basis = image
        triangle = orthonormalize(basis, width, workers)
        eigenvalues = np.abs(np.linalg.eigvalsh(triangle.T @ triangle)) ** 0.5 + share * weakest
        if share <= 0.5:  # A larger shift can pass off a small eigenvalue as a large one.
            weakest = eigenvalues.min()
        previous, values = values, np.sqrt(eigenvalues[::-1][:n_components])
        # Estimates this small are too noisy ever to settle.
        changes.append(float(np.max(abs(values - previous) / np.maximum(values, 0.02 * values[0]))))
        if changes[-1] < tol:
            break
    return basis, changes


def principal_axes(
    basis: np.ndarray, projected: np.ndarray, n_components: int, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Singular vectors and values within a basis, given ``basis.T @ X.T @ X @ basis``."""
    eigenvalues, rotation = np.linalg.eigh(projected)
    rank = min(np.count_nonzero(eigenvalues > _NEGLIGIBLE**2 * eigenvalues[-1]), n_components)
    vectors = combine_columns(basis, rotation[:, ::-1][:, :rank], workers)[:, :rank]
    return vectors, np.sqrt(eigenvalues[::-1][:rank])


def simple_rotation(columns: np.ndarray, workers: Workers) -> np.ndarray:
    """The rotation that gives orthonormal columns a few large entries each, mostly positive.

    This is quartimax, which maximizes the sum of fourth powers. Singular vectors blend topics,
    and it takes them apart again.
    """
    n_columns = columns.shape[1]
    # Short rows add next to nothing to fourth powers.
    lengths = np.einsum("ij,ij->i", columns, columns)
    columns = columns[np.argsort(-lengths, kind="stable")[: 500 + 15 * n_columns]]
    rotation, rotated, previous = np.eye(n_columns, dtype=np.float32), columns, 0.0
    for _ in range(_MAX_ROTATIONS):
        gradient = inner_products(columns, rotated * rotated * rotated, workers)
        # The nearest rotation to it, sooner than by an SVD. Where the gradient is flat, a
        # touch of the present rotation decides.
        gradient += 1e-5 * np.linalg.norm(gradient) * rotation
        squares, axes = np.linalg.eigh(gradient.T @ gradient)
        gains = np.sqrt(np.maximum(squares, 1e-15 * squares[-1]))
        rotation = gradient @ (axes / gains) @ axes.T
        rotated = combine_columns(columns, rotation, workers)[:, :n_columns]
        if gains.sum() < 1.001 * previous:
            break
        previous = gains.sum()
    return rotation * np.where((rotated * abs(rotated)).sum(axis=0) < 0, -1, 1)
