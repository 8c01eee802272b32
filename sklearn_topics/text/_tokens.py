"""Documents as one stream of word numbers, so that Python handles each distinct word only once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np

from .._kernels import counting
from .._kernels.cooccurrence import look_up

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

    def renamed(self, names: Sequence[str], dropped: Iterable[str] = ()) -> Tokens:
        """Give each word a new name. Equal names merge; "" and those ``dropped`` become gaps."""
        first_seen = dict.fromkeys(["", *dropped], GAP)
        n_dropped = len(first_seen)
        firsts = np.fromiter(map(first_seen.setdefault, names, count()), np.int32, len(names))
        numbers = np.append(np.cumsum(firsts == np.arange(len(names))) - 1, GAP)
        ids = counting.renumber(self.ids, numbers[firsts])
        return Tokens(self.offsets, ids, list(first_seen)[n_dropped:])

    def columns(self, vocabulary: dict[str, int]) -> np.ndarray:
        """The stream with each word replaced by its column, or by GAP if it has none."""
        if len(self.words) >= len(vocabulary):  # enough to repay the kernel's making a table
            return counting.renumber(self.ids, look_up([self.words], vocabulary)[1])
        columns = map(vocabulary.get, self.words, repeat(GAP))
        return counting.renumber(self.ids, np.fromiter(columns, np.int32, len(self.words)))

    def table(self, vocabulary: dict[str, int], width: int) -> tuple[np.ndarray, np.ndarray]:
        """Offsets, and ``columns`` in rows of ``width``, less the rows that hold only gaps."""
        rows = np.flatnonzero((self.ids.reshape(-1, width) != GAP).any(axis=1))
        offsets = np.searchsorted(rows, self.offsets // width).astype(np.int64)
        return offsets, self.columns(vocabulary).reshape(-1, width)[rows]

    def following(self, distance: int = 1) -> np.ndarray:
        """The id that comes ``distance`` places after each token, or GAP past its document."""
        following = np.full_like(self.ids, GAP)
        following[:-distance] = self.ids[distance:]
        for step in range(1, distance + 1):
            following[self.offsets[self.offsets >= step] - step] = GAP
        return following
