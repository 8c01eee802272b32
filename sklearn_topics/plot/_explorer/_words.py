"""The explorer's words: their rankings, their counts and their spread over the topics."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.linalg._ranking import largest
from ..._fitted._documents import Documents
from ..._fitted._measures import as_distributions, relevance, saliency

N_WORDS = 30
# The positions of the slider.
FREQUENCY_WEIGHTS = np.linspace(0, 1, 21)
# These keep the page small. Beside the words that it lists, so many others can be searched for.
MIN_SEARCHABLE_WORDS, MAX_SEARCHABLE_WORDS = 10_000, 40_000
MAX_TOPICS_OF_LISTED_WORD, MAX_TOPICS_OF_OTHER_WORD = 30, 4


class Vocabulary:
    """The words on the page: the frequent ones, in order, and then any others that it lists.

    Columns count within the modality that the page shows.
    """

    def __init__(
        self, documents: Documents, n_levels: int, n_estimates: int, mask: Callable[[str], str]
    ) -> None:
        selected = documents.topics.modality_columns()
        self.words, self._mask = documents.topics.plain_words[selected], mask
        self.totals = np.abs(documents.tokens.word_totals[selected])
        # A topic's estimates for one group take about as much of the page as a word does.
        n_searchable = max(MAX_SEARCHABLE_WORDS // n_levels - n_estimates, MIN_SEARCHABLE_WORDS)
        frequent = largest(self.totals, n_searchable, above=0).tolist()
        self._numbers = {column: number for number, column in enumerate(frequent)}
        self._is_listed = np.zeros(len(self.words), bool)

    def add(self, columns: np.ndarray) -> list[int]:
        """Note that the page lists these words, and return their numbers on it."""
        self._is_listed[columns] = True
        return [self._numbers.setdefault(column, len(self._numbers)) for column in columns.tolist()]

    def topics_of_words(self, documents: Documents) -> list[list[int]]:
        """For each word, a topic, its thousandths of the word, the next largest topic, and so on.

        The thousandths are negative for a word on the negative side of an axis.
        """
        topics, columns = documents.topics, list(self._numbers)
        n_topics = topics.n_topics
        # With both in one integer, a plain sort orders them.
        keys = np.rint(1000 * _word_shares(documents, columns).T).astype(np.int32) * n_topics
        keys += np.arange(n_topics, dtype=np.int32)[::-1]
        top = np.sort(keys)[:, : -MAX_TOPICS_OF_LISTED_WORD - 1 : -1]
        thousandths, numbers = top // n_topics, n_topics - 1 - top % n_topics
        limits = np.where(
            self._is_listed[columns], MAX_TOPICS_OF_LISTED_WORD, MAX_TOPICS_OF_OTHER_WORD
        )
        # A topic is not worth listing at under a hundredth of the largest.
        lengths = np.minimum(limits, (100 * thousandths > thousandths[:, :1]).sum(axis=1))
        if topics.is_signed:
            weights = topics.components[:, topics.modality_columns()]
            thousandths[weights[numbers, np.c_[columns]] < 0] *= -1
        pairs = np.stack([numbers, thousandths], axis=2).reshape(len(keys), -1)
        return [
            row[:size].tolist() for row, size in zip(pairs, (2 * lengths).tolist(), strict=True)
        ]

    def describe(self) -> dict[str, Any]:
        columns = list(self._numbers)
        return {
            "nWords": len(self.words),
            "hasCounts": not (self.totals % 1).any(),
            "words": list(map(self._mask, self.words[columns])),
            "wordTotals": rounded(self.totals[columns]),
        }


def describe_words(
    documents: Documents, vocabulary: Vocabulary
) -> tuple[list[int], list[dict[str, Any]]]:
    """The most salient words, and each topic's words with their rankings along the slider."""
    topics, totals = documents.topics, vocabulary.totals
    phi = _word_distributions(documents)
    if topics.is_signed:
        weights = topics.components[:, topics.modality_columns()]
        rankings = [[_both_ends(axis)] for axis in weights]
    else:
        weights = _word_shares(documents, slice(None)) * totals
        ends = (relevance(phi, topics.topic_shares, end) for end in (1, 0))
        rankings = list(map(_rank_by_relevance, *ends, strict=True))
    for topic in topics.dead_topics:
        rankings[topic] = [np.empty(0, np.intp)]
    salient = largest(np.where(totals > 0, saliency(phi, documents.shares), -np.inf), N_WORDS)
    listed = [np.unique(np.concatenate(ranking)) for ranking in rankings]
    return vocabulary.add(salient), [
        {
            "words": vocabulary.add(columns),
            "weights": rounded(weights[topic, columns]),
            "rankings": np.searchsorted(columns, rankings[topic]).tolist(),
        }
        for topic, columns in enumerate(listed)
    ]


def rounded(values: np.ndarray) -> list[float]:
    """Short numbers for JSON: whole from 10 up, and otherwise with three digits."""
    return [round(v) if abs(v) >= 10 or v % 1 == 0 else float(f"{v:.3g}") for v in values.tolist()]


def _word_distributions(documents: Documents) -> np.ndarray:
    topics = documents.topics
    components = topics.components[:, topics.modality_columns()]
    return as_distributions(np.square(components) if topics.is_signed else components)


def _word_shares(documents: Documents, columns: list[int] | slice) -> np.ndarray:
    """Topics by words: the part of each word's occurrences that belongs to each topic."""
    topics = documents.topics
    if topics.has_embeddings:
        # Its weights are scores, not probabilities.
        parts = (documents.counts.T @ documents.mixtures)[topics.modality_columns()][columns]
    else:
        parts = _word_distributions(documents).T[columns] * documents.shares
    return as_distributions(parts).T


def _rank_by_relevance(frequent: np.ndarray, distinctive: np.ndarray) -> list[np.ndarray]:
    """A topic's words at each position of the slider, from their relevance at its two ends."""
    # Most words trail a full list of others at both ends, and so everywhere between.
    rivals = largest(frequent + distinctive, N_WORDS)
    used = np.flatnonzero(
        (frequent >= frequent[rivals].min(initial=np.inf))
        | (distinctive >= distinctive[rivals].min(initial=np.inf))
    )
    frequent, distinctive = frequent[used], distinctive[used]
    return [
        used[largest(weight * frequent + (1 - weight) * distinctive, N_WORDS)]
        for weight in FREQUENCY_WEIGHTS
    ]


def _both_ends(axis: np.ndarray) -> np.ndarray:
    negative = largest(-axis, N_WORDS // 2, above=0)
    return np.r_[largest(axis, N_WORDS - len(negative), above=0), negative]
