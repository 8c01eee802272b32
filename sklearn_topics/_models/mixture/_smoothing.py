"""From the counts of words in topics to the topics' distributions, and back.

With one topic per document, words such as "using" or "said" have nowhere else to go, and their
small differences between topics can outvote the one word that names the subject. So a word's
probability is shrunk towards its frequency in the corpus, the more so the less it keeps to one
topic. Arrays are words by topics, in tokens.
"""

from typing import NamedTuple

import numpy as np

# The shrinkage of a word that is spread over all topics. With more, small subjects dissolve.
_MOST_SHRINKAGE = 0.75


class Smoothing(NamedTuple):
    """A topic is proportional to ``kept * (counts + prior) / its mass + background``."""

    kept: np.ndarray  # by word; 0 for one that has not been seen
    background: np.ndarray
    prior: float

    @classmethod
    def learn(cls, largest: np.ndarray, totals: np.ndarray, prior: float) -> Smoothing:
        """From each word's largest count in a topic, and its total."""
        # One more token keeps a rare word from looking specific by chance.
        shrinkage = _MOST_SHRINKAGE * (1 - np.minimum(largest / (totals + 1), 1))
        return cls((1 - shrinkage) * (totals > 0), shrinkage * totals / totals.sum(), prior)

    def masses(self, topic_totals: np.ndarray) -> np.ndarray:
        return topic_totals + self.prior * np.count_nonzero(self.kept)

    def sums(self, counts: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """What each topic must be divided by."""
        kept = self.kept.astype(counts.dtype, copy=False) @ counts
        return (kept + self.prior * self.kept.sum()) / masses + self.background.sum()

    def topics(self, counts: np.ndarray) -> np.ndarray:
        phi = counts + self.prior
        phi *= self.kept[:, None]
        phi /= self.masses(np.einsum("wt->t", counts))
        phi += self.background[:, None]
        phi /= np.einsum("wt->t", phi)
        return phi

    def counts(self, phi: np.ndarray, topic_totals: np.ndarray) -> np.ndarray:
        """Undo ``topics``. Words that the vocabulary has gained since have no counts."""
        counts, seen = np.zeros(phi.shape), np.flatnonzero(self.kept)
        shares, offsets = phi[seen] / self.kept[seen, None], self.background[seen] / self.kept[seen]
        shares *= (1 + offsets.sum()) / np.maximum(shares.sum(axis=0), 1e-300)
        counts[seen] = (shares - offsets[:, None]) * self.masses(topic_totals) - self.prior
        return np.maximum(counts, 0, out=counts) * (topic_totals > 0)
