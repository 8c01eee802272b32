"""Topics as directions: their centroids, and the one rule that weighs documents against them."""

import numpy as np
import scipy.linalg

from ..._core._parallel import Workers
from ..._core.linalg._dense import inner_products, row_blocks, unit_rows
from ..._core.linalg._membership import membership

NOISE = -1
# A typical document gives its own topic this many times the weight of all others together.
_TYPICAL_ODDS = 4
# Many times the dimensions, so that more documents would hardly change the covariance.
_ROWS_FOR_AXES = 10_000


def centroids(embeddings: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit_rows(membership(labels) @ embeddings)


def relabel(labels: np.ndarray, new_labels: np.ndarray) -> np.ndarray:
    """Give cluster k the label ``new_labels[k]``. Noise stays noise."""
    return np.append(new_labels, NOISE)[labels]


def leading_axes(rows: np.ndarray, n_axes: int, workers: Workers) -> tuple[np.ndarray, np.ndarray]:
    """The variances and directions (as rows) in which the rows vary most about the origin."""
    if len(rows) < rows.shape[1]:
        _, lengths, axes = scipy.linalg.svd(rows, full_matrices=False)
        return np.square(lengths[:n_axes]), axes[:n_axes]
    variances, axes = np.linalg.eigh(inner_products(rows, rows, workers).astype(np.float32))
    return np.maximum(variances[::-1][:n_axes], 0), axes.T[::-1][:n_axes]


def within_topic_axes(
    embeddings: np.ndarray, labels: np.ndarray, n_axes: int, workers: Workers
) -> np.ndarray:
    """Rows A such that I - AᵀA discounts the directions in which documents of one topic differ.

    This is linear discriminant analysis, with the covariance shrunk towards a sphere.
    """
    members = np.flatnonzero(labels != NOISE)
    members = members[:: -(-len(members) // _ROWS_FOR_AXES)]
    own_topics = centroids(embeddings, labels)[labels[members]]
    residuals = embeddings[members]
    residuals -= own_topics * np.einsum("ij,ij->i", residuals, own_topics)[:, None]
    variances, axes = leading_axes(residuals, n_axes, workers)
    # The floor keeps the rounding errors of copies from passing for variation.
    sphere = 2 * np.square(residuals).sum() / min(residuals.shape) + 1e-3
    return (axes * np.sqrt(variances / (variances + sphere))[:, None]).astype(np.float32)


def similarities(
    embeddings: np.ndarray, topics: np.ndarray, discounted_axes: np.ndarray, workers: Workers
) -> np.ndarray:
    """Documents by topics: each document's extent along each topic, with the axes discounted.

    ``einsum`` sums every entry in one order, where BLAS's order varies with the shape of the
    batch, so a row's bits depend on that document alone.
    """
    directions = topics.copy()
    if len(discounted_axes):  # einsum can multiply an empty sum by uninitialized memory.
        extents = np.einsum("kd,ad->ka", topics, discounted_axes)
        directions -= np.einsum("ka,ad->kd", extents, discounted_axes)
    lengths = np.sqrt(np.einsum("kd,kd->k", directions, topics))[:, None]
    directions /= np.where(lengths > 0, lengths, 1)
    out = np.empty((len(embeddings), len(topics)), np.float32)
    workers.map(
        lambda rows: np.einsum("nd,kd->nk", embeddings[rows], directions, out=out[rows]),
        row_blocks(len(embeddings), directions.size),
    )
    return out


def fit_temperature(similarities: np.ndarray) -> float:
    """The softmax temperature that gives the typical odds, whatever the encoder's scale."""
    n_rivals = similarities.shape[1] - 1
    if n_rivals == 0:
        return 1.0
    best = similarities.max(axis=1)
    lead = np.median(best - (similarities.sum(axis=1) - best) / n_rivals)
    return max(float(lead / np.log(_TYPICAL_ODDS * n_rivals)), 1e-6)
