"""The Dirichlet priors, and Minka's fixed-point iteration that learns them."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import digamma

from ..._core._corpus import MAX_ENTRY, Corpus
from ..._core._validation import is_auto
from .._priors import DocumentPrior

# In tokens. Beyond these a prior acts no differently, and float32 could not hold the weights.
USABLE_RANGE = (1e-9, 1e18)
# A topic whose prior fell further could never be drawn again.
LEARNED_RANGE = (1e-5, 1e3)
_ITERATIONS = 5  # of one update; the counts soon change, so converging further would be wasted
_FIRST_DOCUMENT_TOTAL, FIRST_WORD_PRIOR = 5, 0.01  # MALLET's defaults for Σα and β
_MAX_WORD_PRIOR_SHARE = 0.1  # Σβ over an average topic's tokens; more drowns a small corpus


class Priors(NamedTuple):
    document: DocumentPrior
    word: np.ndarray  # β, by word; all equal if it is learned
    learn_word: bool

    @property
    def n_topics(self) -> int:
        return len(self.document.alpha)


class Histogram(NamedTuple):
    """How often each topic has each positive count."""

    topics: np.ndarray
    counts: np.ndarray
    frequencies: np.ndarray


@dataclass(frozen=True, eq=False)
class LearnedPrior(DocumentPrior):
    """α by maximum likelihood. A subclass's ``offsets`` may multiply it by document."""

    unit: float = 1  # what a typical token weighs

    @property
    def learns(self) -> bool:
        return True

    def statistics(self, block: Corpus, counts: Any) -> np.ndarray:
        """The numerator and the denominator of each topic's step."""
        counts, offsets = sp.coo_array(counts), self.offsets(block) / self.unit
        held = np.broadcast_to(offsets, counts.shape)[counts.coords]
        gains = np.bincount(
            counts.col, held * _rise(held, counts.data / self.unit), len(self.alpha)
        )
        rises = _rise(offsets.sum(axis=-1), block.document_totals / self.unit)
        return np.array([gains, rises @ offsets if offsets.ndim == 2 else rises.sum() * offsets])

    def updated(self, statistics: np.ndarray, weight: float = 1) -> Self:
        target = self.unit * _step(self.alpha / self.unit, *statistics)
        return replace(self, alpha=self.alpha + weight * (target - self.alpha))

    def fitted(
        self, histogram: Histogram, unit: float, lengths: np.ndarray, frequencies: np.ndarray
    ) -> Self:
        """Several steps at less cost, for documents that share α. Counts are in ``unit``."""
        alpha, topics = self.alpha / unit, histogram.topics
        for _ in range(_ITERATIONS):
            rises = digamma(histogram.counts + alpha[topics]) - digamma(alpha)[topics]
            gains = np.bincount(topics, histogram.frequencies * rises, len(alpha))
            alpha = _step(alpha, gains, frequencies @ _rise(alpha.sum(), lengths))
        return replace(self, alpha=alpha * unit)


def document_prior(prior: Any, n_topics: int, unit: float) -> DocumentPrior:
    """From the estimator's parameter, for tokens that typically weigh ``unit``."""
    if is_auto(prior):
        first = min(0.1, _FIRST_DOCUMENT_TOTAL / n_topics)
        return LearnedPrior(np.full(n_topics, unit * first), unit)
    return DocumentPrior(check_prior(prior, "doc_topic_prior", n_topics, "topic"))


def check_prior(prior: Any, name: str, size: int, item: str) -> np.ndarray:
    values = np.asarray(prior)
    if values.dtype.kind not in "iuf" or values.shape not in ((), (size,)):
        got = f"shape {values.shape}" if values.ndim and values.shape != (size,) else repr(prior)
        raise ValueError(
            f"{name} must be 'auto', a number, or {size} numbers (one per {item}), got {got}."
        )
    if not ((values > 0) & (values <= MAX_ENTRY)).all():
        raise ValueError(f"{name} must be above 0 and at most {MAX_ENTRY:g}, got {prior}.")
    return np.full(size, values, float)


def learn_word_prior(
    by_word: np.ndarray, counts: np.ndarray, frequencies: np.ndarray, topic_totals: np.ndarray
) -> np.ndarray:
    """Move a symmetric β towards the most likely for a histogram of the topics' word counts."""
    prior, n_words = by_word[0], len(by_word)
    counts, positions = np.unique(counts, return_inverse=True)
    frequencies = np.bincount(positions, frequencies)
    for _ in range(_ITERATIONS):
        losses = n_words * _rise(n_words * prior, topic_totals).sum()
        prior = _step(prior, frequencies @ _rise(prior, counts), losses)
    ceiling = max(_MAX_WORD_PRIOR_SHARE * topic_totals.mean() / n_words, FIRST_WORD_PRIOR)
    return np.full(n_words, min(prior, ceiling))


def _step(prior: np.ndarray, gains: np.ndarray, losses: Any) -> np.ndarray:
    """Tokens so light that they vanish beside the prior say nothing about it."""
    return np.clip(prior * gains / losses, *LEARNED_RANGE) if np.all(losses > 0) else prior


def _rise(prior: Any, counts: np.ndarray) -> np.ndarray:
    return digamma(prior + counts) - digamma(prior)
