"""A change to a model's list of topics, applied to anything that is kept by topic."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core._seed_words import words_by_topic

# The fraction of a part that no document takes. It is not 0, so that its prior stays valid.
EMPTY = 1e-12


@dataclass(frozen=True)
class Regrouping:
    """For each new topic, the old ones that make it up; and the size of each old one.

    The parts of a split topic each name that topic, and get their ``fractions`` of it. An added
    topic names none, and gets its fraction of an average topic. ``words`` holds the weights of the
    words, on any scale, for those topics that were estimated from documents.
    """

    groups: list[list[int]]
    sizes: np.ndarray
    fractions: Mapping[int, float] = field(default_factory=dict)
    words: Mapping[int, np.ndarray] = field(default_factory=dict)

    @property
    def added(self) -> list[int]:
        return [new for new, group in enumerate(self.groups) if not group]

    @property
    def empty(self) -> list[int]:
        return [new for new, fraction in self.fractions.items() if fraction <= EMPTY]

    @property
    def parts(self) -> dict[int, list[int]]:
        """The new topics of each old one that is split."""
        found: dict[int, list[int]] = {}
        for new, group in enumerate(self.groups):
            if group:
                found.setdefault(group[0], []).append(new)
        return {old: parts for old, parts in found.items() if len(parts) > 1}

    def sums(self, values: Any, added: float | None = None) -> np.ndarray:
        """For amounts. ``added`` is what an added topic gets, if not its share by size."""
        values = np.asarray(values)
        sums = np.array(
            [values[group].sum(axis=0) if group else values.mean(axis=0) for group in self.groups],
            np.result_type(values, np.float32),
        )
        for new, fraction in self.fractions.items():
            sums[new] *= fraction
        if added is not None:
            sums[self.added] = added
        return sums

    def means(self, values: np.ndarray) -> np.ndarray:
        """For rates. An added topic gets the mean of all."""
        groups = (group or slice(None) for group in self.groups)
        return np.array([np.tensordot(_as_weights(self.sizes[g]), values[g], 1) for g in groups])

    def directions(self, vectors: np.ndarray, norm: int) -> np.ndarray:
        """Weighted means of the normalized members, scaled back to the members' mean norm."""
        merged = vectors[[group[0] if group else 0 for group in self.groups]]
        for new, group in enumerate(self.groups):
            if len(group) == 1:
                continue
            members = group or slice(None)
            if (lengths := np.linalg.norm(vectors[members], norm, axis=1)).any():
                weights = _as_weights(self.sizes[members] * (lengths > 0))
                mean = (weights / np.where(lengths > 0, lengths, 1)) @ vectors[members]
                merged[new] = mean * (weights @ lengths) / (np.linalg.norm(mean, norm) or 1)
        return np.asfortranarray(merged) if vectors.flags.f_contiguous else merged

    def seeds(self, seed_words: Any) -> dict[int, list[str]]:
        """Those of a split topic go to its first part."""
        old = dict(words_by_topic(seed_words))
        pooled = ([word for topic in group for word in old.pop(topic, ())] for group in self.groups)
        return {topic: words for topic, words in enumerate(pooled) if words}

    def made_of(self, topics: Iterable[int]) -> np.ndarray:
        """The new topics that come wholly from these old ones."""
        old = set(topics)
        return np.flatnonzero([bool(group) and set(group) <= old for group in self.groups])


def _as_weights(sizes: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, and are equal if there is no size at all."""
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
