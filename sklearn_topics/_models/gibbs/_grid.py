"""The corpus as tokens, in a grid of document groups by word groups.

Cells on one diagonal share no document and no word, so threads sample them at the same time. The
grid depends on the data alone, which is why the number of threads cannot change a result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import _kernels
from ..._core._blocks import even_slices
from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._kernels import gibbs_counts

# A draw costs as much as this many topics, besides the topics themselves.
_DRAW_OVERHEAD = 60
# Tokens times topics in a cell, for each group. More groups employ more threads, but each costs
# one more pause in every sweep, and one more reading of the counts.
_CELL_WORK_PER_GROUP = 1_200_000
_RUNS_PER_GROUP = 32  # of documents; more even out a sorted corpus, fewer keep memory in order
_UNIT_SAMPLE = 20_000  # entries, which give a token's typical weight to within a percent
# Past this many tokens per entry on average, large entries get fewer and heavier tokens.
_MEAN_TOKENS_PER_ENTRY = 16
_HEAVY_TOKENS_PER_ENTRY = 64  # so that an entry can still be divided finely among topics
_MAX_TOKENS_PER_ROW = 2**30 - 2**20  # so that a row's counts and prior fit int32


class Tokens(NamedTuple):
    """The first four arguments of the kernels."""

    documents: np.ndarray
    words: np.ndarray
    weights: np.ndarray | None  # None if all are 1
    topics: np.ndarray

    def part(self, span: slice) -> Tokens:
        weights = None if self.weights is None else self.weights[span]
        return Tokens(self.documents[span], self.words[span], weights, self.topics[span])


@dataclass(frozen=True, eq=False)
class Grid:
    tokens: Tokens
    diagonals: list[list[Tokens]]

    def map[Result](self, function: Callable[[Tokens], Result], workers: Workers) -> list[Result]:
        """Call the function on every cell, never on two at once that share a document or word."""
        return [result for cells in self.diagonals for result in workers.map(function, cells)]


def token_unit(corpus: AnyCorpus) -> float:
    """What a typical token weighs: 1 for counts, and less for weights such as TF-IDF."""
    if not corpus.n_entries:
        return 1.0
    if not isinstance(corpus, Corpus):
        corpus = corpus.sample(0, np.random.default_rng(0))
    counts = corpus.counts[:: corpus.n_entries // _UNIT_SAMPLE + 1].astype(float)
    most = _most_tokens(corpus)
    heavy = np.median(counts) / most if counts.max() > most else 0
    # The last term keeps every total within float32.
    return max(np.minimum(counts, 1).mean(), heavy, 1e-15 * float(corpus.counts.max()))


def has_whole_tokens(corpus: Corpus) -> bool:
    """Whether every token weighs 1."""
    counts = corpus.counts
    return counts.max() <= _most_tokens(corpus) and np.array_equal(counts, counts.round())


def make_grid(
    corpus: Corpus, n_topics: int, unit: float, rng: np.random.Generator, workers: Workers
) -> Grid:
    """Tokens whose weights are multiples of ``unit``, in random topics."""
    most = _most_tokens(corpus)
    document_sizes = _approximate_tokens(np.diff(corpus.indptr), corpus.document_totals, most)
    word_sizes = _approximate_tokens(corpus.document_frequencies, corpus.word_totals, most)
    n_groups = _count_groups(word_sizes.sum() * (n_topics + _DRAW_OVERHEAD))
    word_groups = _block_numbers(word_sizes, n_groups)
    # Dealing documents round keeps the cells even when the corpus is sorted by subject.
    document_groups = _block_numbers(document_sizes, _RUNS_PER_GROUP * n_groups) % n_groups
    members = [np.flatnonzero(document_groups == g).astype(np.int32) for g in range(n_groups)]

    def deal(g: int, cursors: np.ndarray, *out: np.ndarray | None) -> None:
        gibbs_counts.fill_cells(*corpus.arrays, most, members[g], word_groups, unit, cursors, *out)

    groups, sizes = range(n_groups), np.zeros((n_groups, n_groups), np.int64)
    workers.map(lambda g: deal(g, sizes[g], None, None, None), groups)
    stops = np.cumsum(sizes).reshape(sizes.shape)
    starts = stops - sizes
    tokens = _allocate(int(sizes.sum()), unit != 1 or not has_whole_tokens(corpus))
    tokens.topics[:] = rng.integers(n_topics, size=len(tokens.topics), dtype=np.uint16)
    cells = [[tokens.part(slice(starts[d, w], stops[d, w])) for w in groups] for d in groups]

    def fill(g: int) -> None:
        deal(g, starts[g].copy(), *tokens[:3])
        for cell in cells[g]:
            _interleave(cell)

    workers.map(fill, groups)
    # A thread gets the same run of each diagonal. So the larger array of counts stays in its
    # cache, and with this pairing the smaller one seldom moves.
    if corpus.n_documents > np.count_nonzero(word_sizes):
        cells = [list(column) for column in zip(*cells, strict=True)]
    return Grid(tokens, [[cells[g ^ turn][g] for g in groups] for turn in groups])


def _most_tokens(corpus: Corpus) -> int:
    """The most tokens that one entry is cut into, so that time does not grow with the counts."""
    is_light = corpus.word_totals.sum() <= _MEAN_TOKENS_PER_ENTRY * corpus.n_entries
    return 2**24 if is_light else _HEAVY_TOKENS_PER_ENTRY


def _interleave(cell: Tokens) -> None:
    """Make neighbours of tokens that lie far apart, since the kernel draws them side by side."""
    batch = _kernels.gibbs.WINDOW
    n_tokens = len(cell.topics) // batch * batch
    for array in cell[:3]:
        if array is not None:
            array[:n_tokens] = array[:n_tokens].reshape(batch, -1).T.ravel()


def _approximate_tokens(n_entries: np.ndarray, totals: np.ndarray, most: int) -> np.ndarray:
    sizes = np.clip(totals, n_entries, float(most) * n_entries)
    if sizes.max() > _MAX_TOKENS_PER_ROW or len(sizes) >= 2**31:
        raise ValueError(
            "One call takes at most 2 billion documents, and a billion tokens of one word or "
            "document. Give X in batches to partial_fit."
        )
    return sizes


def _count_groups(work: float) -> int:
    n_groups = 2 if work >= 3 * _CELL_WORK_PER_GROUP else 1
    while work >= (2 * n_groups) ** 3 * _CELL_WORK_PER_GROUP:
        n_groups *= 2
    return n_groups


def _block_numbers(sizes: np.ndarray, n_blocks: int) -> np.ndarray:
    lengths = [rows.stop - rows.start for rows in even_slices(sizes, n_blocks)]
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def _allocate(n_tokens: int, weighted: bool) -> Tokens:
    check_memory(n_tokens * (14 if weighted else 10), f"Sampling {n_tokens:,} tokens")
    return Tokens(
        np.empty(n_tokens, np.int32),
        np.empty(n_tokens, np.int32),
        np.empty(n_tokens, np.float32) if weighted else None,
        np.empty(n_tokens, np.uint16),
    )
