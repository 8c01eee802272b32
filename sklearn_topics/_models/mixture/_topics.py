"""From the counts of words in topics to the topics, and back. Arrays are words by topics."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._core._seed_words import Seeds
from ..gibbs._seeding import add_seed_counts, seed_mass

# The shrinkage of a word that is spread over all topics. With more, small subjects dissolve.
_MOST_SHRINKAGE = 0.75


@dataclass(frozen=True)
class Priors:
    word: float  # in tokens
    document: float
    seeds: Seeds
    token_weight: float  # in the units of X

    @property
    def seeded(self) -> np.ndarray:
        return np.array([topic for topic, _ in self.seeds], int)


class Topics(NamedTuple):
    phi: np.ndarray
    shrinkage: np.ndarray  # by word; 0 for one that has not been seen


def word_shrinkage(largest: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """How far a word's probabilities are drawn to its frequency when a document's topic is sought.

    With one topic per document, words such as "using" have nowhere else to go, and their small
    differences between topics can outvote the one word that names the subject. So a word counts
    for less, the smaller the share of its tokens that its main topic has.
    """
    # One more token keeps a rare word from looking specific by chance.
    return _MOST_SHRINKAGE * np.maximum(1 - largest / (totals + 1), 1e-9) * (totals > 0)


def topics_from_counts(counts: np.ndarray, priors: Priors) -> Topics:
    """The posterior mean. Words never seen get no prior, so that empty columns change nothing."""
    phi = counts / priors.token_weight
    is_dead = ~phi.any(axis=0)
    unigram = np.einsum("wt->w", phi) + is_dead.all()
    add_seed_counts(phi, priors.seeds, unigram.sum())
    shrinkage = word_shrinkage(phi.max(axis=1), np.einsum("wt->w", phi))
    phi += priors.word * (shrinkage > 0)[:, None]
    phi[:, is_dead] = unigram[:, None]
    phi /= np.einsum("wt->t", phi)
    return Topics(phi, shrinkage)


def counts_from_topics(topics: Topics, topic_totals: np.ndarray, priors: Priors) -> np.ndarray:
    """Undo ``topics_from_counts``."""
    totals = topic_totals / priors.token_weight
    masses = totals + priors.word * np.count_nonzero(topics.shrinkage)
    masses[priors.seeded] += seed_mass(totals.sum(), len(totals))
    counts = np.maximum(topics.phi * (masses * (totals > 0)) - priors.word, 0)
    add_seed_counts(counts, priors.seeds, -totals.sum())
    return counts * priors.token_weight


def topic_shares(sizes: np.ndarray, priors: Priors) -> np.ndarray:
    """The probability of each topic for a new document. It is 0 for a dead one, unless all are."""
    shares = (sizes + priors.document) * (sizes > 0) + (not sizes.any())
    return shares / shares.sum()
