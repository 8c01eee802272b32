"""The explorer's words: their rankings, their counts and their spread over the topics."""

from typing import Any

import numpy as np

from ..._core.linalg._ranking import largest
from ..._fitted._documents import Documents
from ..._fitted._measures import as_distributions, relevance, saliency
from ...inspection._masking import mask_private

N_WORDS = 30
N_NEGATIVE_WORDS = 10
# The positions of the slider.
FREQUENCY_WEIGHTS = np.linspace(0, 1, 21)
# These keep the page small. Beside the words that it lists, so many others can be searched for.
MAX_SEARCHABLE_WORDS = 40_000
MAX_TOPICS_OF_LISTED_WORD, MAX_TOPICS_OF_OTHER_WORD = 30, 4


def describe_words(documents: Documents) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """What the page needs about the vocabulary as a whole, and about each topic's words."""
    topics = documents.topics
    selected = topics.modality_columns()
    components = topics.components[:, selected]
    phi = as_distributions(np.square(components) if topics.is_signed else components)
    totals = np.abs(documents.corpus.word_totals[selected])
    if topics.has_embeddings:
        # Its weights are scores, not probabilities.
        counts = (documents.counts.T @ documents.mixtures)[selected].T
    else:
        counts = phi * (documents.shares * totals.sum())[:, None]

    if topics.is_signed:
        weights, rankings = components, [[_both_ends(row)] for row in components]
    else:
        weights, totals = counts, counts.sum(axis=0)
        ends = (relevance(phi, topics.topic_shares, end) for end in (1, 0))
        rankings = list(map(_rank_by_relevance, *ends, strict=True))
    for topic in topics.dead_topics:
        rankings[topic] = [np.empty(0, np.intp)]
    salient = largest(np.where(totals > 0, saliency(phi, documents.shares), -np.inf), N_WORDS)

    listed = [np.unique(np.concatenate(ranking)) for ranking in rankings]
    is_listed = np.zeros(len(totals), bool)
    is_listed[np.concatenate([salient, *listed])] = True
    is_kept = is_listed.copy()
    is_kept[largest(totals, MAX_SEARCHABLE_WORDS, above=0)] = True
    # Frequent words come first, which is how the search box ranks them.
    kept = np.flatnonzero(is_kept)[np.argsort(-totals[is_kept], kind="stable")]
    numbers = np.zeros(len(totals), np.intp)
    numbers[kept] = np.arange(len(kept))

    limits = np.where(is_listed[kept], MAX_TOPICS_OF_LISTED_WORD, MAX_TOPICS_OF_OTHER_WORD)
    vocabulary = {
        "nWords": len(totals),
        "words": list(map(mask_private, topics.plain_words[selected][kept])),
        "wordTotals": rounded(totals[kept]),
        "wordTopics": _topics_of_words(counts.T[kept], limits),
        "salient": numbers[salient].tolist(),
    }
    return vocabulary, [
        {
            "words": numbers[columns].tolist(),
            "weights": rounded(weights[topic, columns]),
            "rankings": np.searchsorted(columns, rankings[topic]).tolist(),
        }
        for topic, columns in enumerate(listed)
    ]


def rounded(values: np.ndarray) -> list[float]:
    """Short numbers for JSON: whole from 10 up, and otherwise with three digits."""
    return [round(v) if abs(v) >= 10 else float(f"{v:.3g}") for v in values.tolist()]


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
    negative = largest(-axis, N_NEGATIVE_WORDS, above=0)
    return np.r_[largest(axis, N_WORDS - len(negative), above=0), negative[::-1]]


def _topics_of_words(counts: np.ndarray, limits: np.ndarray) -> list[list[int]]:
    """For each word, a topic, its thousandths of the word, the next largest topic, and so on."""
    n_topics = counts.shape[1]
    # With both in one integer, a plain sort orders them.
    keys = np.rint(1000 * as_distributions(counts)).astype(np.int32) * n_topics
    keys += np.arange(n_topics, dtype=np.int32)[::-1]
    thousandths, reversed_topics = np.divmod(np.sort(keys)[:, : -limits.max() - 1 : -1], n_topics)
    # A topic is not worth listing at under a hundredth of the largest.
    lengths = np.minimum(limits, (100 * thousandths > thousandths[:, :1]).sum(axis=1))
    pairs = np.stack([n_topics - 1 - reversed_topics, thousandths], axis=2).reshape(len(keys), -1)
    return [row[:size].tolist() for row, size in zip(pairs, (2 * lengths).tolist(), strict=True)]
