"""How often the top words of each topic occur together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from .._kernels import cooccurrence
from ._coherence import smoothed_npmi
from ._corpus import Corpus

# The array of counts has n_topics * top_n**2 cells, and the measures make a few copies of it.
MAX_CELLS = 10**8
WHOLE_DOCUMENT = 2**62


@dataclass(frozen=True, eq=False)
class Windows:
    """Documents as runs of positions, over which a window slides."""

    indptr: np.ndarray  # int64
    words: np.ndarray  # int32; row i holds the columns that start at position i, or -1
    n_words: int
    size: int

    @classmethod
    def of_documents(cls, corpus: Corpus) -> Windows:
        return cls(corpus.indptr, corpus.words[:, None], corpus.n_words, WHOLE_DOCUMENT)

    def count(self, top: np.ndarray) -> tuple[np.ndarray, int]:
        """The two arguments of a measure, for an array from ``stack_top_words``."""
        places = np.argwhere(top >= 0)
        words = top[top >= 0]
        order = np.argsort(words, kind="stable")
        first_place = np.zeros(self.n_words + 1, np.int64)
        np.cumsum(np.bincount(words, minlength=self.n_words), out=first_place[1:])
        return cooccurrence.count_windows(
            self.indptr,
            self.words,
            first_place,
            np.ascontiguousarray(places[order], np.int64),
            min(self.size, WHOLE_DOCUMENT),
            *top.shape,
        )


def stack_top_words(
    columns: Sequence[np.ndarray], top_n: int, dead_topics: Collection[int] = ()
) -> np.ndarray:
    """Topics by ranks, holding columns; -1 fills short and dead topics."""
    if len(columns) * top_n**2 > MAX_CELLS:
        raise ValueError(
            f"top_n={top_n} is too large for {len(columns):,} topics: n_topics * top_n**2 "
            f"may be at most {MAX_CELLS:,}."
        )
    top = np.full((len(columns), top_n), -1)
    for row, words in zip(top, columns, strict=True):
        row[: len(words)] = words
    top[list(dead_topics)] = -1
    return top


def word_coherence(top: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Each topic's coherence by the default measure."""
    return smoothed_npmi(*Windows.of_documents(corpus).count(top)).mean(axis=1)
