"""A change to a model's list of topics, applied to anything that is kept by topic."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core._seed_words import words_by_topic


@dataclass(frozen=True)
class Regrouping:
    """For each new topic, the old ones that make it up; and the size of each old one."""

    groups: list[list[int]]
    sizes: np.ndarray

    def sums(self, values: Any) -> np.ndarray:
        values = np.asarray(values)
        return np.array([values[group].sum(axis=0) for group in self.groups], values.dtype)

    def means(self, values: np.ndarray) -> np.ndarray:
        return np.array([_as_weights(self.sizes[group]) @ values[group] for group in self.groups])

    def directions(self, vectors: np.ndarray, norm: int) -> np.ndarray:
        """Weighted means of the normalized members, scaled back to the members' mean norm."""
        merged = vectors[[group[0] for group in self.groups]]
        for new, group in enumerate(self.groups):
            lengths = np.linalg.norm(vectors[group], norm, axis=1)
            if len(group) > 1 and lengths.any():
                weights = _as_weights(self.sizes[group] * (lengths > 0))
                mean = (weights / np.where(lengths > 0, lengths, 1)) @ vectors[group]
                merged[new] = mean * (weights @ lengths) / (np.linalg.norm(mean, norm) or 1)
        return np.asfortranarray(merged) if vectors.flags.f_contiguous else merged

    def seeds(self, seed_words: Any) -> dict[int, list[str]]:
        old = dict(words_by_topic(seed_words))
        pooled = ([word for topic in group for word in old.get(topic, ())] for group in self.groups)
        return {topic: words for topic, words in enumerate(pooled) if words}

    def made_of(self, topics: Iterable[int]) -> np.ndarray:
        """The new topics that consist wholly of these old ones."""
        old = set(topics)
        return np.flatnonzero([old.issuperset(group) for group in self.groups])


def _as_weights(sizes: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, and are equal if there is no size at all."""
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
