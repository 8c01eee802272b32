"""Modalities: groups of columns, named as ``ColumnTransformer`` names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

NAMES_NEEDED = "Fit through TopicModel(estimator), which passes them on, or set feature_names."


def split_names(feature_names: Sequence[str] | np.ndarray) -> tuple[list[str] | None, list[str]]:
    """Each column's modality and word.

    There are modalities only if every name has one, since words such as ``a__b`` exist too.
    """
    prefixes, words = [], []
    for name in feature_names:
        prefix, separator, word = str(name).partition("__")
        if not (prefix and separator):
            return None, list(feature_names)
        prefixes.append(prefix)
        words.append(word)
    return prefixes, words


@dataclass(frozen=True, eq=False)
class Modalities:
    """The modalities of a vocabulary. A plain vocabulary is one modality, named None."""

    names: list[str | None]
    of_column: np.ndarray  # int32 positions in names
    words: np.ndarray | None = None
    feature_names: np.ndarray | None = None

    @classmethod
    def from_names(
        cls, feature_names: Sequence[str] | np.ndarray | None, n_words: int
    ) -> Modalities:
        if feature_names is None:
            return cls([None], np.zeros(n_words, np.int32))
        names = np.asarray(feature_names, object)
        prefixes, words = split_names(names)
        if prefixes is None:
            return cls([None], np.zeros(n_words, np.int32), names, names)
        positions = {name: i for i, name in enumerate(dict.fromkeys(prefixes))}
        of_column = np.array([positions[prefix] for prefix in prefixes], np.int32)
        return cls(list(positions), of_column, np.asarray(words, object), names)

    def position(self, name: str) -> int:
        if self.words is None:
            raise ValueError(f"Modalities need the name of each column. {NAMES_NEEDED}")
        if self.names == [None]:
            raise ValueError(
                f"There is no modality {name!r}: the columns' names must all have the form "
                "'modality__word', as a ColumnTransformer or FeatureUnion writes them."
            )
        if name not in self.names:
            raise ValueError(f"There is no modality {name!r}; the modalities are {self.names}.")
        return self.names.index(name)

    @property
    def largest(self) -> int:
        """The position of the modality with the most columns."""
        return int(np.bincount(self.of_column).argmax())

    @cached_property
    def columns(self) -> list[slice | np.ndarray]:
        """Each modality's columns."""
        return [as_index(np.flatnonzero(self.of_column == i)) for i in range(len(self.names))]

    def totals(self, word_totals: np.ndarray) -> np.ndarray:
        return np.array([word_totals[columns].sum(dtype=float) for columns in self.columns])

    def unigram(self, word_totals: np.ndarray) -> np.ndarray:
        """Each word's share of its modality; equal shares in a modality that never occurs."""
        shares = np.empty(len(word_totals))
        for columns, total in zip(self.columns, self.totals(word_totals), strict=True):
            weights = word_totals[columns]
            shares[columns] = weights / total if total else 1 / len(weights)
        return shares


def as_index(positions: np.ndarray) -> slice | np.ndarray:
    """Increasing positions as a slice if they are consecutive, so that indexing gives a view."""
    if len(positions) and positions[-1] - positions[0] + 1 == len(positions):
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions
