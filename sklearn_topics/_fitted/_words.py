"""Ranks each topic's words, and labels it by them."""

import numpy as np

from .._core._validation import check_integer, check_number, check_option
from .._core.linalg._ranking import top_word_indices
from ._measures import as_distributions, exp_relevance, frex
from ._unwrap import FittedTopics

# Lower weights favour the words that set a topic apart, and let in more rare ones.
DEFAULT_FREQUENCY_WEIGHTS = {"probability": 1.0, "relevance": 0.3, "frex": 0.5}


def top_columns(
    topics: FittedTopics,
    top_n: int,
    method: str = "probability",
    frequency_weight: float | None = None,
    modality: str | None = None,
    sign: int = 1,
) -> list[np.ndarray]:
    """The columns of the words that ``top_words`` lists; with ``sign=-1``, the most negative."""
    top_n = check_integer(top_n, "top_n", 1)
    check_option(method, "method", DEFAULT_FREQUENCY_WEIGHTS)
    if frequency_weight is None:
        frequency_weight = DEFAULT_FREQUENCY_WEIGHTS[method]
    elif method == "probability":
        raise ValueError("frequency_weight needs method='relevance' or method='frex'.")
    check_number(frequency_weight, "frequency_weight", 0, 1)

    selected = topics.modality_columns(modality)
    scores = topics.components[:, selected] if sign > 0 else -topics.components[:, selected]
    if method == "relevance":
        scores = exp_relevance(as_distributions(scores, "K"), topics.topic_shares, frequency_weight)
    elif method == "frex":
        scores = frex(as_distributions(scores), frequency_weight)
    columns = np.arange(topics.components.shape[1])[selected]
    return [columns[positions] for positions in top_word_indices(scores, top_n)]


def topic_labels(topics: FittedTopics) -> list[str]:
    """Each topic's given name or, failing that, three relevant words or its number."""
    labels = [f"topic {topic}" for topic in range(topics.n_topics)]
    if topics.known_words is not None:
        words = topics.plain_words
        for topic, columns in enumerate(top_columns(topics, 3, "relevance", 0.6)):
            labels[topic] = ", ".join(words[columns]) or labels[topic]
    for topic in topics.background_topics:
        labels[topic] += " (background)"
    for topic in topics.dead_topics:
        labels[topic] = f"topic {topic} (dead)"
    if topics.topic_names is None:
        return labels
    return [name or label for name, label in zip(topics.topic_names, labels, strict=True)]
