"""The SVD of documents stacked below earlier topics, which stand for the earlier documents."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._parallel import Workers
from ..._core.linalg._dense import combine_columns, inner_products, orthonormalize
from ..._core.linalg._gram import multiply_gram
from ..._core.linalg._padded import as_padded, multiply, transposed
from ..._core.linalg._svd import Decomposition, principal_axes

# A Gram product and a guess in, singular vectors out.
type Solver = Callable[[Callable[[np.ndarray], np.ndarray], np.ndarray], Decomposition]
# Transposing one entry takes as long as a fit's passes spend on this many pairs of topics in a row.
_TRANSPOSING_COST = 64


def update_svd(
    corpus: AnyCorpus,
    topics: np.ndarray,
    strengths: np.ndarray,
    n_components: int,
    solve: Solver,
    workers: Workers,
) -> Decomposition:
    """Decompose ``vstack([(topics * strengths).T, corpus])``, on its shorter side if that pays."""
    if isinstance(corpus, Corpus):
        rows_saved = corpus.n_words - corpus.n_documents - len(strengths)
        if rows_saved * n_components**2 > _TRANSPOSING_COST * corpus.n_entries:
            return _among_documents(corpus, topics, strengths, solve, workers)
    return _among_words(corpus, topics, strengths, solve, workers)


def _among_words(
    corpus: AnyCorpus, topics: np.ndarray, strengths: np.ndarray, solve: Solver, workers: Workers
) -> Decomposition:
    def gram_product(dense: np.ndarray) -> np.ndarray:
        (image,) = corpus.total(partial(_gram_product, dense=dense), workers)
        if topics.size:
            weights = strengths[:, None] ** 2 * inner_products(topics, dense, workers)
            image += combine_columns(topics, weights, workers)
        return image

    return solve(gram_product, topics)


def _gram_product(block: Corpus, dense: np.ndarray, workers: Workers) -> tuple[np.ndarray]:
    return (multiply_gram(block, dense, workers),)


def _among_documents(
    corpus: Corpus, topics: np.ndarray, strengths: np.ndarray, solve: Solver, workers: Workers
) -> Decomposition:
    """Find the left singular vectors, and from them the right ones."""
    n_earlier = len(strengths)
    by_word = transposed(corpus)
    if n_earlier:
        # Every row's inner products with the rows of the earlier topics.
        overlaps = strengths[:, None] * inner_products(topics, topics, workers)
        projections = multiply(corpus, as_padded(topics), workers)[:, :n_earlier]
        links = (np.vstack([overlaps, projections]) * strengths).astype(np.float32)

    def gram_product(dense: np.ndarray) -> np.ndarray:
        image = multiply_gram(by_word, dense[n_earlier:], workers)
        if n_earlier:
            image += combine_columns(links[n_earlier:], dense[:n_earlier], workers)
            image = as_padded(np.vstack([inner_products(links, dense, workers), image], dtype="f"))
        return image

    guess = np.eye(n_earlier + corpus.n_documents, n_earlier, dtype=np.float32)
    left, values, changes = solve(gram_product, guess)
    rank = len(values)
    mixtures = as_padded(left / values.astype(np.float32))
    basis = multiply(by_word, mixtures[n_earlier:], workers)
    if n_earlier:
        basis += combine_columns(topics, strengths[:, None] * mixtures[:n_earlier], workers)
    # Crossing to the other side magnifies rounding in weak topics, so they are measured afresh.
    orthonormalize(basis, rank, workers)
    weights = multiply(corpus, basis, workers)
    projected = inner_products(weights, weights, workers)
    if n_earlier:
        earlier_weights = strengths[:, None] * inner_products(topics, basis, workers)
        projected += earlier_weights.T @ earlier_weights
    return Decomposition(*principal_axes(basis, projected[:rank, :rank], rank, workers), changes)
