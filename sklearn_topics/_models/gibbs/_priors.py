"""The Dirichlet priors, and Minka's fixed-point iteration that learns them."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import digamma

from ..._core._corpus import MAX_ENTRY
from ..._core._validation import is_auto

# In tokens. Beyond these a prior acts no differently, and float32 could not hold the weights.
_USABLE_RANGE = (1e-9, 1e18)
# A topic whose prior fell further could never be drawn again.
_LEARNED_RANGE = (1e-5, 1e3)
_ITERATIONS = 5  # of one update; the counts soon change, so converging further would be wasted
_FIRST_DOCUMENT_TOTAL, _FIRST_WORD_PRIOR = 5, 0.01  # MALLET's defaults for Σα and β
_MAX_WORD_PRIOR_SHARE = 0.1  # Σβ over an average topic's tokens; more drowns a small corpus


@dataclass(frozen=True, eq=False)
class Priors:
    document: np.ndarray  # α, by topic
    word: np.ndarray  # β, by word; all equal if learned
    learn_document: bool
    learn_word: bool

    @property
    def n_topics(self) -> int:
        return len(self.document)

    @property
    def document_limit(self) -> float:
        """The most that α is or may become, in tokens."""
        return max(self.document.max(), self.learn_document * _LEARNED_RANGE[1])

    @property
    def word_limit(self) -> float:
        return max(self.word.max(), self.learn_word * _LEARNED_RANGE[1])

    def frozen(self) -> Priors:
        return replace(self, learn_document=False, learn_word=False)

    def in_tokens(self, unit: float) -> Priors:
        document, word = (np.clip(p / unit, *_USABLE_RANGE) for p in (self.document, self.word))
        return replace(self, document=document, word=word)

    def with_learned(self, other: Priors, unit: float) -> Priors:
        """Take from ``other``, in multiples of ``unit``, the priors that are to be learned."""
        return replace(
            self,
            document=other.document * unit if self.learn_document else self.document,
            word=other.word * unit if self.learn_word else self.word,
        )

    def towards(self, other: Priors, share: float) -> Priors:
        return replace(
            self,
            document=self.document + share * (other.document - self.document),
            word=self.word + share * (other.word - self.word),
        )


def resolve_priors(document: Any, word: Any, n_topics: int, n_words: int) -> Priors:
    """Priors from the estimator's parameters, with first values in tokens for those to learn."""
    learn_document, learn_word = is_auto(document), is_auto(word)
    if learn_document:
        document = min(0.1, _FIRST_DOCUMENT_TOTAL / n_topics)
    if learn_word:
        word = _FIRST_WORD_PRIOR
    return Priors(
        _check_prior(document, "doc_topic_prior", n_topics, "topic"),
        _check_prior(word, "topic_word_prior", n_words, "word"),
        learn_document,
        learn_word,
    )


def _check_prior(prior: Any, name: str, size: int, item: str) -> np.ndarray:
    values = np.asarray(prior)
    if values.dtype.kind not in "iuf" or values.shape not in ((), (size,)):
        got = f"shape {values.shape}" if values.ndim and values.shape != (size,) else repr(prior)
        raise ValueError(
            f"{name} must be 'auto', a number, or {size} numbers (one per {item}), got {got}."
        )
    if not ((values > 0) & (values <= MAX_ENTRY)).all():
        raise ValueError(f"{name} must be above 0 and at most {MAX_ENTRY:g}, got {prior}.")
    return np.full(size, values, float)


class Histogram(NamedTuple):
    """How often each topic has each positive count."""

    topics: np.ndarray
    counts: np.ndarray
    frequencies: np.ndarray


def learn_document_prior(
    prior: np.ndarray, histogram: Histogram, lengths: np.ndarray, length_frequencies: np.ndarray
) -> np.ndarray:
    """Move α towards the most likely for the documents' topic counts."""
    topics, counts, frequencies = histogram
    for _ in range(_ITERATIONS):
        gains = frequencies * (digamma(counts + prior[topics]) - digamma(prior)[topics])
        losses = length_frequencies @ _rise(prior.sum(), lengths)
        prior = _rescale(prior, np.bincount(topics, gains, len(prior)), losses)
    return prior


def learn_word_prior(
    by_word: np.ndarray, histogram: Histogram, topic_totals: np.ndarray, n_other_tokens: float
) -> np.ndarray:
    """Move a symmetric β towards the most likely for the topics' word counts."""
    prior, n_words = by_word[0], len(by_word)
    counts, positions = np.unique(histogram.counts, return_inverse=True)
    frequencies = np.bincount(positions, histogram.frequencies)
    for _ in range(_ITERATIONS):
        losses = n_words * _rise(n_words * prior, topic_totals).sum()
        prior = _rescale(prior, frequencies @ _rise(prior, counts), losses)
    mean_topic = (topic_totals.sum() + n_other_tokens) / len(topic_totals)
    ceiling = max(_MAX_WORD_PRIOR_SHARE * mean_topic / n_words, _FIRST_WORD_PRIOR)
    return np.full(n_words, min(prior, ceiling))


def _rescale(prior: np.ndarray, gains: np.ndarray, losses: float) -> np.ndarray:
    """One step. Tokens so light that they vanish beside the prior say nothing about it."""
    return np.clip(prior * gains / losses, *_LEARNED_RANGE) if losses > 0 else prior


def _rise(prior: float, counts: np.ndarray) -> np.ndarray:
    return digamma(prior + counts) - digamma(prior)
