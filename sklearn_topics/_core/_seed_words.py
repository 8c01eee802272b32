"""Seed words: from the user's words to columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from numbers import Integral
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ._modalities import NAMES_NEEDED, split_names
from ._validation import did_you_mean

# Each seeded topic, and its words' columns.
type Seeds = list[tuple[int, np.ndarray]]


def seed_columns(
    seed_words: Any, feature_names: Sequence[str] | np.ndarray | None, n_topics: int
) -> Seeds:
    """Look up a list of word lists, or a dict of them by topic."""
    columns = columns_by_word(feature_names, "Seed words")
    seeds = []
    for topic, words in words_by_topic(seed_words):
        if not isinstance(topic, Integral) or not 0 <= int(topic) < n_topics:
            raise ValueError(
                f"There are seed words for topic {topic!r}, but the topics that can be seeded "
                f"are 0 to {n_topics - 1}."
            )
        if unknown := [word for word in words if word not in columns]:
            raise ValueError(
                f"The seed words {unknown} of topic {topic} are not in the vocabulary. Write "
                "them as the vectorizer does, and check that its filters keep them; in a "
                f"cross-validation, a fold may lose a rare one.{did_you_mean(unknown[0], columns)}"
            )
        if words:
            seeds.append((int(topic), np.unique([i for word in words for i in columns[word]])))
    return seeds


def columns_by_word(
    feature_names: Sequence[str] | np.ndarray | None, purpose: str
) -> dict[str, list[int]]:
    """A word matches a column's whole name, or the name without its modality."""
    if feature_names is None:
        raise ValueError(f"{purpose} need the name of each column. {NAMES_NEEDED}")
    columns: dict[str, list[int]] = {}
    for names in (feature_names, split_names(feature_names)[1]):
        for column, name in enumerate(names):
            columns.setdefault(name, []).append(column)
    return columns


def arrange_topics(phi: np.ndarray, n_topics: int, seeds: Seeds) -> None:
    """Reorder the columns of a start, so that each seeded topic gets the one that suits it."""
    if not seeds:
        return
    rows = [phi[columns, :n_topics].astype(float) + 1e-30 for _, columns in seeds]
    affinities = [(row / row.sum(axis=1, keepdims=True)).mean(axis=0) for row in rows]
    chosen = linear_sum_assignment(affinities, maximize=True)[1]
    order = np.full(n_topics, -1)
    order[[topic for topic, _ in seeds]] = chosen
    order[order < 0] = np.setdiff1d(np.arange(n_topics), chosen)
    phi[:, :n_topics] = phi[:, order]


def words_by_topic(seed_words: Any) -> list[tuple[Any, list[str]]]:
    if isinstance(seed_words, Iterable):
        pairs = list(
            seed_words.items() if isinstance(seed_words, Mapping) else enumerate(seed_words)
        )
        if all(isinstance(words, Iterable) and not isinstance(words, str) for _, words in pairs):
            numbers: dict[Any, int] = {
                name: topic for topic, name in seed_names(seed_words).items()
            }
            return [(numbers.get(key, key), list(words)) for key, words in pairs]
    raise ValueError(
        "Seed words must be a list with one list of words per topic, or a dict from a topic's "
        f"name or number to a list of words, got {seed_words!r}."
    )


def seed_names(seed_words: Any) -> dict[int, str]:
    """The names among a dict's keys. They go to the first topics that it does not number."""
    if not isinstance(seed_words, Mapping):
        return {}
    # Elsewhere "3" means topic 3, so it can be no name.
    names = [key for key in seed_words if isinstance(key, str) and key and not key.isdecimal()]
    return dict(zip((topic for topic in count() if topic not in seed_words), names, strict=False))
