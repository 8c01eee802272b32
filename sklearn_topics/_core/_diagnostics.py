"""The shape of a set of topics, from plain arrays, so that a solver can follow it pass by pass.

``components`` is topics by words with rows that sum to 1, or to 0 for a dead topic, and
``totals`` gives each topic's size.
"""

from collections.abc import Collection

import numpy as np

from .linalg._ranking import top_word_indices

# The p(t | w) that puts a word in a topic's kernel. Higher gives smaller kernels of more contrast.
KERNEL_THRESHOLD = 0.25
# The divergence of p(t | w) from p(t) up to which a word points to no subject. Higher counts more.
BACKGROUND_THRESHOLD = 0.5


def zero_share(weights: np.ndarray) -> np.ndarray:
    """The share of each row that is zero."""
    return (weights == 0).mean(axis=1)


def distinct_share(components: np.ndarray, top_n: int = 25) -> float:
    """The number of different words among the topics' top words, over the most there could be."""
    top_n = min(top_n, components.shape[1])
    words = np.concatenate(top_word_indices(components, top_n))
    return len(np.unique(words)) / (len(components) * top_n)


def kernel_statistics(
    components: np.ndarray, totals: np.ndarray, threshold: float = KERNEL_THRESHOLD
) -> dict[str, np.ndarray]:
    """The size, purity and contrast of each topic's kernel: the words with p(t|w) ≥ threshold."""
    posterior = _topic_given_word(components, totals)
    in_kernel = (posterior >= threshold) & (posterior > 0)
    topics, words = np.nonzero(in_kernel.T)[::-1]  # in memory order
    size, purity, contrast = (
        np.bincount(topics, weights, len(components))
        for weights in (None, components[topics, words], posterior[topics, words])
    )
    return {"size": size, "purity": purity, "contrast": contrast / np.maximum(size, 1)}


def background_share(
    components: np.ndarray,
    totals: np.ndarray,
    background_topics: Collection[int] = (),
    threshold: float = BACKGROUND_THRESHOLD,
) -> float:
    """The share of words that point to no subject."""
    posterior = _topic_given_word(components, totals)
    prior = totals / (totals.sum() or 1)
    # In this direction the divergence is finite however sparse the topics are.
    divergence = np.einsum("tw,tw->w", posterior, _log(posterior)) - _log(prior) @ posterior
    in_background = posterior[list(background_topics)].sum(axis=0)
    return float(np.mean((divergence <= threshold) | (in_background > 0.5)))


def _log(probabilities: np.ndarray) -> np.ndarray:
    """Finite at 0, where it is only ever multiplied by 0."""
    floored = np.maximum(probabilities, np.finfo(np.float64).tiny, dtype=np.float64)
    return np.log(floored, out=floored)


def _topic_given_word(components: np.ndarray, totals: np.ndarray) -> np.ndarray:
    joint = components * np.asarray(totals, np.float64)[:, None]
    marginal = joint.sum(axis=0)
    joint /= np.where(marginal > 0, marginal, 1)
    return joint
