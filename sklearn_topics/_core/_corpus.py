"""The one form in which documents reach the kernels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._kernels import csr
from ._blocks import even_slices
from ._parallel import Workers

MAX_WORDS = 2**31 - 1
# Squares and sums of entries must stay within float32.
MAX_ENTRY = 1e15
_ENTRIES_PER_PART = 1 << 20  # of borrowed counts, converted at one time
# Bounds on a sample: enough to find the first topics, and a small cost beside a large fit.
_SAMPLE_DOCUMENTS = 20_000
_SAMPLE_ENTRIES = 2_000_000


@dataclass(frozen=True, eq=False)
class Corpus:
    """Documents by words in CSR form: sorted words, no duplicates, no stored zeros.

    The arrays may be the caller's own, so they are never written to. ``indptr`` starts at 0.
    ``row_data`` holds arrays with a row for each document, such as covariates. They follow their
    documents through slicing and sampling.
    """

    indptr: np.ndarray  # int64
    words: np.ndarray  # int32
    counts: np.ndarray  # float32, unless they are borrowed
    n_words: int
    row_data: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_matrix(cls, X: Any, name: str = "X", *, borrow: bool = False) -> Corpus:
        """Convert a matrix, dense or sparse, that has passed ``check_structure``.

        With ``borrow``, a large matrix's counts keep their type, which spares a copy of them. The
        caller must then work on blocks or samples, whose ``arrays`` are converted as needed.
        """
        check_width(X.shape[1])
        if not sp.issparse(X):
            X = np.asarray(X)
            _check_entries(X, name)
            return cls(*csr.from_dense(np.ascontiguousarray(X, np.float32)), X.shape[1])
        if X.format != "csr":
            X = sp.csr_array(X)
        _check_entries(X.data, name)
        n_entries = X.indptr[-1]
        indptr = np.ascontiguousarray(X.indptr, np.int64)
        words = np.ascontiguousarray(X.indices[:n_entries], np.int32)
        corpus = cls(indptr, words, X.data[:n_entries], X.shape[1])
        if not (borrow and n_entries > _SAMPLE_ENTRIES):
            corpus = corpus.converted()
        if all(csr.is_canonical(*part.arrays) for part in corpus._parts()):
            return corpus
        indptr, words, counts = csr.canonicalize(*corpus.arrays)
        _check_entries(counts, name)
        return cls(indptr, words, counts, X.shape[1])

    @classmethod
    def concatenate(cls, parts: Sequence[Corpus]) -> Corpus:
        """The documents of all the parts, in order."""
        corpus = cls.from_matrix(sp.vstack([part.to_csr() for part in parts], format="csr"))
        data = {name: [part.row_data[name] for part in parts] for name in parts[0].row_data}
        return corpus.with_row_data({name: np.concatenate(data[name]) for name in data})

    @property
    def n_documents(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_entries(self) -> int:
        return len(self.words)

    @property
    def n_filled(self) -> int:
        """The documents that have a word."""
        return int(np.count_nonzero(np.diff(self.indptr)))

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first three arguments of most kernels."""
        return self.indptr, self.words, np.ascontiguousarray(self.counts, np.float32)

    @property
    def document_totals(self) -> np.ndarray:
        return self._totals[0]

    @property
    def word_totals(self) -> np.ndarray:
        return self._totals[1]

    @property
    def document_frequencies(self) -> np.ndarray:
        return self._totals[2]

    @cached_property
    def _totals(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        parts = (csr.totals(*part.arrays, self.n_words) for part in self._parts())
        lengths, word_totals, frequencies = next(parts)
        all_lengths = [lengths]
        for lengths, more_totals, more_frequencies in parts:
            all_lengths.append(lengths)
            word_totals += more_totals
            frequencies += more_frequencies
        return np.concatenate(all_lengths), word_totals, frequencies

    def _parts(self) -> Iterable[Corpus]:
        if self.counts.dtype == np.float32:
            return [self]
        return map(self.rows, self.blocks(max(_ENTRIES_PER_PART, self.n_words)))

    def converted(self) -> Corpus:
        """The same with float32 counts."""
        counts = self.arrays[2]
        return self if counts is self.counts else self.with_counts(counts)

    def with_counts(self, counts: np.ndarray) -> Corpus:
        """The same entries with other values."""
        return replace(self, counts=counts.astype(np.float32, copy=False))

    def with_row_data(self, row_data: Mapping[str, np.ndarray]) -> Corpus:
        """The same documents with these arrays too, each of which has a row per document."""
        return replace(self, row_data={**self.row_data, **row_data})

    def weighted(self, weights: np.ndarray) -> Corpus:
        """Each entry times its weight, without those that this makes zero."""
        counts = (self.arrays[2] * weights).astype(np.float32, copy=False)
        if counts.all():
            return self.with_counts(counts)
        arrays = csr.canonicalize(self.indptr, self.words, counts)
        return Corpus(*arrays, self.n_words, self.row_data)

    def rows(self, documents: slice) -> Corpus:
        """A view of consecutive documents."""
        indptr = self.indptr[documents.start : documents.stop + 1]
        entries = slice(indptr[0], indptr[-1])
        words, counts = self.words[entries], self.counts[entries]
        return self._select(documents, indptr - indptr[0], words, counts)

    def take(self, documents: np.ndarray) -> Corpus:
        """A copy of some documents."""
        rows = self.to_csr()[documents]
        words = rows.indices.astype(np.int32, copy=False)
        return self._select(documents, rows.indptr.astype(np.int64), words, rows.data).converted()

    def _select(
        self, documents: Any, indptr: np.ndarray, words: np.ndarray, counts: np.ndarray
    ) -> Corpus:
        row_data = {name: values[documents] for name, values in self.row_data.items()}
        return Corpus(indptr, words, counts, self.n_words, row_data)

    def sample(self, at_least: int, rng: np.random.Generator) -> Corpus:
        """A bounded sample of the documents."""
        size = sample_size(self.n_filled, self.n_entries, at_least)
        if size >= self.n_documents or not self.n_entries:
            return self.converted()
        return self.draw(size, rng)

    def draw(self, size: int, rng: np.random.Generator) -> Corpus:
        """At most ``size`` of the documents that have a word, in their order."""
        filled = np.flatnonzero(np.diff(self.indptr))
        return self.take(np.sort(rng.choice(filled, min(size, len(filled)), replace=False)))

    def total[Result](self, step: Callable[..., Result], workers: Workers) -> Result:
        """Run a step whose results add up over blocks. Here the corpus is the one block."""
        return step(self, workers=workers)

    def map(self, function: Callable[[Corpus], Corpus]) -> Corpus:
        """Change each block. Here the corpus is the one block."""
        return function(self)

    def blocks(self, entries_per_block: int, entries_per_document: int = 1) -> list[slice]:
        """Slices of documents of about equal work. They depend on the data alone.

        Even when it is empty, a document costs as much as ``entries_per_document``.
        """
        work = self.n_entries + self.n_documents * entries_per_document
        if work <= entries_per_block:
            return [slice(0, self.n_documents)]
        costs = np.diff(self.indptr) + entries_per_document
        return even_slices(costs, -(-work // max(entries_per_block, 1)))

    def __sizeof__(self) -> int:
        """Tells a Dask worker what it holds, so that it spills in time."""
        return sum(array.nbytes for array in (*self.arrays, *self.row_data.values()))

    def to_csr(self) -> sp.csr_array:
        """A SciPy view, for reading only."""
        indptr = self.indptr.astype(np.int32) if self.n_entries < 2**31 else self.indptr
        return sp.csr_array((self.counts, self.words, indptr), (self.n_documents, self.n_words))


def keep_words(corpus: Corpus, is_kept: np.ndarray) -> Corpus:
    """Renumber the words, leaving out some that the corpus does not use."""
    if is_kept.all():
        return corpus
    numbers = np.cumsum(is_kept, dtype=np.int32) - 1
    return replace(corpus, words=numbers[corpus.words], n_words=int(numbers[-1]) + 1)


def used_words(word_totals: np.ndarray) -> np.ndarray:
    """Which words take part in a fit: those that occur, or all if none does."""
    return (word_totals > 0) | (not word_totals.any())


def check_width(n_words: int) -> None:
    if n_words > MAX_WORDS:
        raise ValueError(f"X has {n_words:,} columns; the limit is {MAX_WORDS:,}.")


def _check_entries(values: np.ndarray, name: str) -> None:
    largest = max(float(values.max(initial=0)), -float(values.min(initial=0)))
    if np.isnan(largest):
        raise ValueError(
            f"{name} contains NaN. If those are words that a document lacks, make them 0, as in "
            f"{name}.fillna(0)."
        )
    if largest > MAX_ENTRY:
        raise ValueError(
            f"{name} has an entry of size {largest:g}; the limit is {MAX_ENTRY:g}. Scale it down."
        )


def sample_size(n_filled: int, n_entries: int, at_least: int) -> int:
    size = min(_SAMPLE_DOCUMENTS, _SAMPLE_ENTRIES * n_filled // max(n_entries, 1))
    return max(size, at_least, 1)
