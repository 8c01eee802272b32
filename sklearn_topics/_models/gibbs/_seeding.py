"""Seed words, as a lasting prior and as a start."""

from typing import Any

import numpy as np

from ..._core._corpus import Corpus
from ..._core._seed_words import Seeds, arrange_topics


def seed_mass(n_tokens: Any, n_topics: int) -> Any:
    """The pseudo-counts that one topic's seed words share: a tenth of an average topic."""
    return 0.1 * n_tokens / n_topics


def add_seed_counts(counts: np.ndarray, seeds: Seeds, n_tokens: Any) -> None:
    """Add the pseudo-counts for a corpus of ``n_tokens``, or remove them if that is negative.

    It may be an array, by word.
    """
    for topic, words in seeds:
        each = seed_mass(np.broadcast_to(n_tokens, len(counts))[words], counts.shape[1]) / len(
            words
        )
        counts[words, topic] = np.maximum(counts[words, topic] + each, 0)


def steer_start(phi: np.ndarray, n_topics: int, corpus: Corpus, seeds: Seeds) -> None:
    """Move each seeded topic halfway to the documents that hold its words.

    A chain seldom moves a whole subject to another topic, so the prior alone would not do.
    """
    arrange_topics(phi, n_topics, seeds)
    for topic, words in seeds:
        matrix = corpus.to_csr()
        is_seed = np.zeros(corpus.n_words, np.float32)
        is_seed[words] = 1
        shares = (matrix @ is_seed) / np.maximum(corpus.document_totals, 1e-300)
        profile = shares.astype(np.float32) @ matrix
        if profile.any():
            phi[:, topic] = (phi[:, topic] + profile / profile.sum()) / 2
