"""``sample_weight``: a document of weight 2 counts as two copies of it.

The weights travel in a corpus's ``row_data``. A solver either scales the counts by them, or has
the documents repeated.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from ._corpus import Corpus
from ._dask import AnyCorpus

_KEY = "sample_weight"
# The range of the weights that are not 0, which keeps weighted counts well within float32.
_LEAST, _MOST = 1e-12, 1e12
# Whole weights are taken as numbers of copies while those make the corpus at most this much larger.
_MOST_MEAN_COPIES = 4


def check_sample_weight(sample_weight: Any, n_documents: int) -> np.ndarray | None:
    """The weights as an array, or None if there are none or all are 1."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_documents, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True, input_name=_KEY
    )
    if weights.shape != (n_documents,):
        raise ValueError(f"{_KEY} has shape {weights.shape}, but X has {n_documents:,} documents.")
    if not _LEAST <= weights.max() <= _MOST:
        raise ValueError(
            f"{_KEY} must not be all zero, and its largest weight must lie between {_LEAST:g} and "
            f"{_MOST:g}; got {weights.max():g}."
        )
    return None if (weights == 1).all() else np.where(weights < _LEAST, 0, weights)


def with_sample_weights[C: AnyCorpus](corpus: C, weights: np.ndarray | None) -> C:
    return corpus if weights is None else corpus.with_row_data({_KEY: weights})  # type: ignore[return-value]


def document_weights(block: Corpus) -> np.ndarray:
    return block.row_data[_KEY] if _KEY in block.row_data else np.ones(block.n_documents)


def scaled(block: Corpus, power: float = 1) -> Corpus:
    """The counts times a power of their documents' weights. Those of weight 0 are emptied."""
    if (weights := block.row_data.get(_KEY)) is None:
        return block
    factors = np.where(weights > 0, weights, 1) ** power * (weights > 0)
    return block.weighted(factors.repeat(np.diff(block.indptr)))


def as_copies(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whole numbers in proportion to the weights: themselves, or a systematic resample."""
    if weights.mean() <= _MOST_MEAN_COPIES and not (weights % 1).any():
        return weights
    order, copies = rng.permutation(len(weights)), np.empty(len(weights))
    ends = np.cumsum(weights[order] / weights.mean()) + rng.uniform(0.01, 0.99)
    copies[order] = np.diff(np.floor(ends), prepend=0)
    return copies


def repeated(block: Corpus) -> Corpus:
    """Each document as many times as its weight, which is a whole number, and without weights."""
    row_data = dict(block.row_data)
    rows = np.arange(block.n_documents).repeat(row_data.pop(_KEY).astype(np.intp))
    return replace(block, row_data=row_data).take(rows)
