"""Documents as one stream of word numbers, so that Python handles each distinct word only once."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise, repeat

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

    @classmethod
    def from_lists(cls, documents: Sequence[Sequence[str]]) -> Tokens:
        words = list(chain.from_iterable(documents))
        offsets = np.cumsum([0, *map(len, documents)], dtype=np.int64)
        return cls(offsets, np.arange(len(words), dtype=np.int32), words).renamed(words)

    def words_by_document(self) -> list[tuple[str, ...]]:
        ids = self.ids.tolist()
        return [
            tuple(self.words[i] for i in ids[start:stop] if i != GAP)
            for start, stop in pairwise(self.offsets.tolist())
        ]

    @cached_property
    def n_nonempty(self) -> int:
        return int(np.count_nonzero(np.diff(self.offsets)))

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

    def is_among(self, wanted: Container[str], is_lowercase: bool = False) -> np.ndarray:
        """Whether each word is wanted, once lowered. ``is_lowercase`` spares the lowering."""
        words = self.words if is_lowercase else map(str.lower, self.words)
        return np.fromiter(map(wanted.__contains__, words), bool, len(self.words))

    def positions(self, is_wanted: np.ndarray) -> np.ndarray:
        """Where in the stream the wanted words are."""
        return np.flatnonzero(np.append(is_wanted, False)[self.ids])

    def positions_of_phrases(self, phrases: Sequence[tuple[str, ...]]) -> list[int]:
        """Where the words of these lower-case phrases are, wherever they follow one another."""
        wanted, lengths = set(phrases), set(map(len, phrases))
        starts = self.positions(self.is_among({phrase[0] for phrase in phrases}))
        ends = self.offsets[self.documents_at(starts) + 1]
        words = [*map(str.lower, self.words), ""]
        found: list[int] = []
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            for stop in (start + length for length in lengths if start + length <= end):
                if tuple(map(words.__getitem__, self.ids[start:stop].tolist())) in wanted:
                    found += range(start, stop)
        return found

    def documents_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def without(self, is_dropped: np.ndarray) -> Tokens:
        """A copy with gaps in place of some words. The others keep their ids."""
        numbers = np.where(is_dropped, GAP, np.arange(len(self.words)))
        rest = Tokens(self.offsets, counting.renumber(self.ids, numbers), self.words)
        if "_frequencies" in vars(self):  # spares a pass over the stream
            vars(rest)["_frequencies"] = tuple(counts * ~is_dropped for counts in self._frequencies)
        return rest

    def replaced(self, positions: np.ndarray | list[int], ids: np.ndarray | int) -> Tokens:
        changed = self.ids.copy()
        changed[positions] = ids
        return Tokens(self.offsets, changed, self.words)

    def renamed(self, names: Sequence[str]) -> Tokens:
        """Give each word a new name. Equal names merge, and "" becomes a gap."""
        first_seen = {"": GAP}
        firsts = np.fromiter(map(first_seen.setdefault, names, count()), np.int32, len(names))
        numbers = np.append(np.cumsum(firsts == np.arange(len(names))) - 1, GAP)
        ids = counting.renumber(self.ids, numbers[firsts])
        return Tokens(self.offsets, ids, list(first_seen)[1:])

    def columns(self, vocabulary: dict[str, int]) -> np.ndarray:
        """The stream with each word replaced by its column, or by GAP if it has none."""
        if len(self.words) >= len(vocabulary):  # enough to repay building a hash table
            return counting.renumber(self.ids, look_up([self.words], vocabulary)[1])
        columns = map(vocabulary.get, self.words, repeat(GAP))
        return counting.renumber(self.ids, np.fromiter(columns, np.int32, len(self.words)))

    def column_matrix(
        self, vocabulary: dict[str, int], width: int
    ) -> tuple[np.ndarray, np.ndarray]:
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
