"""Documents that stay on a Dask cluster.

Solvers see a ``DaskCorpus`` through the few members that it shares with ``Corpus``. Work goes into
task graphs, never into scattered data, so the scheduler can redo whatever a dead worker held.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

from ._corpus import Corpus, sample_size
from ._parallel import Workers

_FAN_IN = 4  # results summed in one task: more makes fewer tasks, but holds more arrays at once


def is_dask(X: Any) -> bool:
    # Whoever has a Dask collection has imported Dask.
    return "dask" in sys.modules and sys.modules["dask"].is_dask_collection(X)


def check_row_blocks(X: Any) -> None:
    if not hasattr(X, "chunks") or X.ndim != 2 or np.isnan(X.shape[1]):
        raise TypeError(
            "A Dask X must be a 2-D array of documents by a known number of words. For a Dask "
            "series or bag of texts, use TopicModel(estimator) or TopicVectorizer."
        )
    if X.numblocks[1] > 1:
        raise ValueError(
            f"X is cut into {X.numblocks[1]} blocks of columns, but a block must hold whole "
            "documents. Use X.rechunk({1: -1})."
        )


@dataclass(frozen=True, eq=False)
class DaskCorpus:
    """Delayed blocks, each a ``Corpus``, and their totals."""

    blocks: list[Any]
    block_sizes: list[int]  # in documents
    n_filled: int
    n_entries: int
    word_totals: np.ndarray
    document_frequencies: np.ndarray
    _samples: dict[int, Corpus] = field(default_factory=dict)

    @classmethod
    def from_array(cls, X: Any, read: Callable[[Any], Corpus]) -> DaskCorpus:
        import dask

        corpus = cls._of([dask.delayed(_read)(read, block, X.shape[1]) for block in _blocks(X)])
        if not corpus.n_documents:
            raise ValueError("X has no documents.")
        return corpus

    @classmethod
    def _of(cls, blocks: list[Any]) -> DaskCorpus:
        blocks = _persist(blocks)
        return cls(blocks, *_total(blocks, _summarize))

    @property
    def n_documents(self) -> int:
        return sum(self.block_sizes)

    @property
    def n_words(self) -> int:
        return len(self.word_totals)

    def total[Sums: tuple](self, step: Callable[..., Sums], workers: Workers) -> Sums:
        """The fields of ``step(block, workers=...)``, summed over the blocks in a fixed order."""
        return _total(self.blocks, step)

    def map(self, function: Callable[[Corpus], Corpus]) -> DaskCorpus:
        """The corpus of the changed blocks."""
        return self._of(_each(self.blocks, function))

    def with_row_data(self, row_data: Mapping[str, np.ndarray]) -> DaskCorpus:
        """The same documents, where each block also holds its rows of these arrays."""
        import dask

        parts = (
            {name: row_data[name][rows] for name in row_data} for rows in _slices(self.block_sizes)
        )
        blocks = list(map(dask.delayed(Corpus.with_row_data), self.blocks, parts, strict=True))
        return replace(self, blocks=_persist(blocks), _samples={})

    def sample(self, at_least: int, rng: np.random.Generator) -> Corpus:
        """A bounded sample of the documents, brought here. A size is drawn only once."""
        size = sample_size(self.n_filled, self.n_entries, at_least)
        if size not in self._samples:
            draw = partial(_draw, size / max(self.n_filled, 1), int(rng.integers(2**62)))
            self._samples[size] = Corpus.concatenate(compute_each(self.blocks, draw))
        return self._samples[size]


type AnyCorpus = Corpus | DaskCorpus


def map_rows(
    function: Callable[[Any], Any], blocks: list[Any], lengths: Any, meta: Any, n_columns: int
) -> Any:
    """The lazy Dask array whose row blocks are ``function`` of the delayed ``blocks``."""
    import dask.array as da

    results = zip(_each(blocks, function), lengths, strict=True)
    return da.concatenate([da.from_delayed(b, (n, n_columns), meta=meta) for b, n in results])


def compute_each(blocks: list[Any], function: Callable[[Any], Any]) -> tuple[Any, ...]:
    return _compute(_each(blocks, function))


def transform(estimator: Any, X: Any, dtype: type, per_document: dict[str, Any]) -> Any:
    """Each block's topic weights, by the model as it is now, with its rows of ``per_document``."""
    import dask

    snapshot = copy(estimator).set_params(n_jobs=1)
    meta: np.ndarray = np.empty((0, 0), dtype)
    function = partial(_transform_block, snapshot, meta.dtype)
    pairs = zip(_blocks(X), _split_rows(per_document, X), strict=True)
    blocks = [dask.delayed(tuple)(pair) for pair in pairs]
    return map_rows(function, blocks, X.chunks[0], meta, len(estimator.components_))


def _transform_block(estimator: Any, dtype: np.dtype, task: tuple[Any, Any]) -> np.ndarray:
    block, per_document = task
    if not block.shape[0]:
        return np.empty((0, len(estimator.components_)), dtype)
    return np.asarray(estimator.transform(block, **per_document), dtype)


def _split_rows(values: Any, X: Any) -> list[Any]:
    """The rows of a column, frame or dict of them that go with each block of ``X``."""
    import dask

    if isinstance(values, Mapping):
        parts = {name: _split_rows(column, X) for name, column in values.items()}
        return [{name: parts[name][i] for name in parts} for i in range(X.numblocks[0])]
    if is_dask(values) and not hasattr(values, "chunks") and values.npartitions == X.numblocks[0]:
        return values.to_delayed()
    values = values.compute() if is_dask(values) else values
    sizes = X.copy().compute_chunk_sizes().chunks[0] if np.isnan(X.shape[0]) else X.chunks[0]
    if (n_rows := np.shape(values)[0]) != sum(sizes):
        raise ValueError(f"A covariate has {n_rows:,} rows, but X has {sum(sizes):,}.")
    return [dask.delayed(values[rows], traverse=False) for rows in _slices(sizes)]


def _slices(sizes: Iterable[int]) -> list[slice]:
    return [slice(*pair) for pair in pairwise(accumulate(sizes, initial=0))]


def _blocks(X: Any) -> list[Any]:
    return list(X.to_delayed()[:, 0])


def _persist(blocks: list[Any]) -> list[Any]:
    """A cluster spills what does not fit. Dask's local schedulers do not, so they read again."""
    import dask

    return list(dask.persist(*blocks)) if _has_cluster() else blocks


def _has_cluster() -> bool:
    from dask.base import get_scheduler

    return hasattr(getattr(get_scheduler(), "__self__", None), "scheduler_info")


def _each(blocks: list[Any], function: Callable[[Any], Any]) -> list[Any]:
    import dask

    # As a task of its own, the function and the arrays that it holds reach each worker once.
    shared = dask.delayed(_Opaque(function), traverse=False)
    return [dask.delayed(_call)(shared, block) for block in blocks]


class _Opaque:
    """Keeps Dask from looking into a function's arguments, to hash or rebuild them."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function


def _call(shared: _Opaque, block: Any) -> Any:
    return shared.function(block)


def _total[Sums: tuple](blocks: list[Any], step: Callable[..., Sums]) -> Sums:
    import dask

    # Dask supplies the threads.
    sums = _each(blocks, partial(step, workers=Workers(1)))
    while len(sums) > 1:
        sums = [dask.delayed(_add)(*sums[i : i + _FAN_IN]) for i in range(0, len(sums), _FAN_IN)]
    # The caller may write to the arrays, and those from a socket can be read-only.
    return _add(_compute(sums)[0])


def _add(*terms: Any) -> Any:
    fields = [sum(values[1:], copy(values[0])) for values in zip(*terms, strict=True)]
    return getattr(type(terms[0]), "_make", tuple)(fields)


def _compute(tasks: list[Any]) -> tuple[Any, ...]:
    import dask

    # The graph holds a topic-word matrix on purpose. Without a cluster, ``distributed`` may first
    # be imported in here, and undoing the setting would then drop all of its own.
    settings = {"distributed.admin.large-graph-warning-threshold": "1 TB"} if _has_cluster() else {}
    with dask.config.set(settings):
        return dask.compute(*tasks)


def _read(read: Callable[[Any], Corpus], block: Any, n_words: int) -> Corpus:
    if block.shape[1] != n_words:
        raise ValueError(f"A block of X has {block.shape[1]} columns, but X declares {n_words}.")
    return read(block) if block.shape[0] else Corpus.from_matrix(sp.csr_array((0, n_words)))


def _summarize(block: Corpus, workers: Workers) -> tuple[Any, ...]:
    block = replace(block)  # so that the totals are not cached on the cluster
    counts = [block.n_documents], block.n_filled, block.n_entries
    return *counts, block.word_totals, block.document_frequencies


def _draw(share: float, seed: int, block: Corpus) -> Corpus:
    return block.draw(int(np.ceil(share * block.n_filled)), np.random.default_rng(seed))
