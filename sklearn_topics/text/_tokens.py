"""Documents as one stream of word numbers, so that Python handles each distinct word only once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np

from .._kernels import counting

GAP = -1


@dataclass(frozen=True, eq=False)
class Tokens:
    """Document ``d`` is ``ids[offsets[d]:offsets[d + 1]]``.

    An id is a position in ``words``, or GAP for punctuation or a dropped word.
    """

    offsets: np.ndarray  # int64
    ids: np.ndarray  # int32
    words: list[str]

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    @property
    def totals(self) -> np.ndarray:
        return self._frequencies[0]

    @property
    def document_frequencies(self) -> np.ndarray:
        return self._frequencies[1]

    @cached_property
    def _frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        return counting.frequencies(self.offsets, self.ids, len(self.words))

    def renamed(self, names: Sequence[str]) -> Tokens:
        """Give each word a new name. Equal names merge, and the name "" drops a word."""
        distinct = dict.fromkeys(names)
        distinct.pop("", None)
        words = list(distinct)
        return Tokens(self.offsets, self._look_up(names, dict(zip(words, count()))), words)

    def columns(self, vocabulary: Mapping[str, int]) -> np.ndarray:
        """The stream with each word replaced by its column, or by GAP if it has none."""
        return self._look_up(self.words, vocabulary)

    def _look_up(self, names: Sequence[str], numbers: Mapping[str, int]) -> np.ndarray:
        table = np.fromiter(map(numbers.get, names, repeat(GAP)), np.int32, len(names))
        return counting.renumber(self.ids, table)

    def without_gaps(self) -> Tokens:
        is_word = self.ids != GAP
        offsets = np.searchsorted(np.flatnonzero(is_word), self.offsets).astype(np.int64)
        return Tokens(offsets, self.ids[is_word], self.words)

    def following(self, distance: int = 1) -> np.ndarray:
        """The id that comes ``distance`` places after each token, or GAP past its document."""
        following = np.full_like(self.ids, GAP)
        following[:-distance] = self.ids[distance:]
        for step in range(1, distance + 1):
            following[self.offsets[self.offsets >= step] - step] = GAP
        return following
