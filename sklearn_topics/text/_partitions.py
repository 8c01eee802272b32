"""Texts in a Dask series or bag."""

from copy import copy
from functools import partial
from typing import Any

import numpy as np

from .._core._dask import compute_each, map_rows
from ._documents import Document, as_documents
from ._sparse import csr_type

# Enough to meet any word that a topic could rest on.
SAMPLE_SIZE = 200_000


def sample_texts(X: Any) -> list[Document]:
    """Evenly spaced texts, and all of them if there are few."""
    partitions = _partitions(X)
    step = sum(compute_each(partitions, _count)) // SAMPLE_SIZE + 1
    return [text for part in compute_each(partitions, partial(_every, step)) for text in part]


def vectorize(vectorizer: Any, X: Any) -> Any:
    """A lazy Dask array with a sparse block for each partition."""
    partitions = _partitions(X)
    meta = csr_type()((0, 0), dtype=vectorizer.transform([""]).dtype)
    lengths = [np.nan] * len(partitions)
    n_words = len(vectorizer.vocabulary_)
    return map_rows(copy(vectorizer).transform, partitions, lengths, meta, n_words)


def _partitions(X: Any) -> list[Any]:
    partitions = X.to_delayed()
    return partitions if isinstance(partitions, list) else list(partitions.ravel())


def _count(partition: Any) -> int:
    return len(as_documents(partition))


def _every(step: int, partition: Any) -> list[Document]:
    return as_documents(partition)[::step]
