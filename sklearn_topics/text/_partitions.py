"""Texts in a Dask series or bag."""

from collections import Counter
from copy import copy
from functools import partial
from hashlib import blake2b
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from .._core._dask import compute_each, map_rows
from ._documents import Document, as_documents
from ._sparse import csr_type

# A word of one document in 10,000 is met 20 times, and the texts still fit in memory.
SAMPLE_SIZE = 200_000


def sample_texts(X: Any) -> list[Document]:
    """All the texts if there are few, or else a sample. Neither depends on their order."""
    partitions = _partitions(X)
    share = SAMPLE_SIZE / max(sum(compute_each(partitions, _count)), SAMPLE_SIZE)
    drawn = chain.from_iterable(compute_each(partitions, partial(_draw, share)))
    return [document for _, document in sorted(drawn, key=itemgetter(0))]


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


def _draw(share: float, partition: Any) -> list[tuple[int, Document]]:
    """Documents chosen by a hash of their content, each with that hash.

    Of a document's copies that same share is drawn, and not all or none.
    """
    n_copies: Counter[int] = Counter()
    drawn = []
    for document in as_documents(partition):
        text = document if isinstance(document, str) else repr(list(document))
        key = int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())
        n_copies[key] += 1
        if (key / 2**64 + n_copies[key] * share) % 1 < share:
            drawn.append((key, document))
    return drawn
