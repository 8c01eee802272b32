"""The formulas behind tables and plots, on plain arrays.

``phi`` is topics by words with rows that sum to 1, and ``shares`` gives each topic's size.
"""

from typing import Literal

import numpy as np
from scipy.special import entr


def as_distributions(weights: np.ndarray, order: Literal["C", "K"] = "C") -> np.ndarray:
    """The positive part of each row, scaled to sum to 1. A row with none stays 0."""
    positive = np.maximum(weights, 0, dtype=np.float64, order=order)
    totals = positive.sum(axis=1, keepdims=True)
    positive /= np.where(totals > 0, totals, 1)
    return positive


def relevance(phi: np.ndarray, shares: np.ndarray, frequency_weight: float) -> np.ndarray:
    """LDAvis's λ·ln φ + (1 − λ)·ln(φ / p(w)); minus infinity where φ is 0."""
    with np.errstate(divide="ignore"):
        return np.log(exp_relevance(phi, shares, frequency_weight))


def exp_relevance(phi: np.ndarray, shares: np.ndarray, frequency_weight: float) -> np.ndarray:
    """The same without the logarithm, which changes no rank."""
    # A topic of no size must not make its own words infinitely surprising.
    marginal = np.maximum(shares, 1e-12) @ phi
    # At a weight of 0, all the words that one topic alone uses would tie. Frequency orders them.
    return phi / np.where(marginal > 0, marginal, 1) ** (1 - max(frequency_weight, 1e-6))


def exclusivity(phi: np.ndarray) -> np.ndarray:
    """Each topic's part of a word's weight over all topics."""
    totals = phi.sum(axis=0)
    return phi / np.where(totals > 0, totals, 1)


def frex(phi: np.ndarray, frequency_weight: float) -> np.ndarray:
    """The harmonic mean of a word's quantiles of frequency and exclusivity within each topic."""
    scores = np.zeros(phi.shape)
    for topic, (frequent, exclusive) in enumerate(zip(phi, exclusivity(phi), strict=True)):
        used = np.flatnonzero(frequent)
        scores[topic, used] = 1 / (
            frequency_weight / _quantiles(frequent[used])
            + (1 - frequency_weight) / _quantiles(exclusive[used])
        )
    return scores


def saliency(phi: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A word's probability times what it tells about the topic: p(w)·KL(p(t|w) ‖ p(t))."""
    return shares @ -entr(phi) + entr(shares @ phi)


def _quantiles(values: np.ndarray) -> np.ndarray:
    """The share of the values that are at most each one."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.cumsum(counts)[inverse] / len(values)
