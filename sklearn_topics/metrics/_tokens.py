"""Texts as sequences of a model's words, for sliding windows."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import clone

from .._kernels.cooccurrence import look_up
from .._unwrap import FittedTopics
from ..inspection._words import plain_words
from ._cooccurrence import Windows


def sliding_windows(topics: FittedTopics, X: Any, top: np.ndarray, size: int) -> Windows:
    """Windows over the tokens that the model's analyser finds; without one, over token lists."""
    if isinstance(X, str):
        raise ValueError("X must be a collection of documents, not one string.")
    vectorizer = topics.vectorizer
    columns = np.unique(top[top >= 0])
    wanted = dict(zip(plain_words(topics)[columns], columns.tolist(), strict=True))
    if vectorizer is None:
        documents = [look_up(_as_tokens(tokens), wanted) for tokens in X]
    elif (orders := _ngram_orders(vectorizer)) == range(1, 2):
        analyze = vectorizer.build_analyzer()
        documents = [look_up(list(analyze(text)), wanted) for text in topics.texts(X)]
    else:
        analyze = clone(vectorizer).set_params(ngram_range=(1, 1)).build_analyzer()
        documents = [_look_up_ngrams(analyze(text), orders, wanted) for text in topics.texts(X)]
    if not documents:
        raise ValueError("X has no documents.")
    indptr = np.cumsum([0, *map(len, documents)], dtype=np.int64)
    words = np.concatenate(documents)
    return Windows(
        indptr, words[:, None] if words.ndim == 1 else words, topics.components.shape[1], size
    )


def _ngram_orders(vectorizer: Any) -> range:
    """The lengths of the runs of words that a vectorizer counts."""
    is_by_words = getattr(vectorizer, "analyzer", "word") == "word"
    shortest, longest = getattr(vectorizer, "ngram_range", (1, 1)) if is_by_words else (1, 1)
    return range(shortest, longest + 1)


def _look_up_ngrams(tokens: list[str], orders: range, wanted: dict[str, int]) -> np.ndarray:
    """Put each n-gram at its first word; an analyser lists them after all the single words."""
    words = np.full((len(tokens), len(orders)), -1, np.int32)
    for layer, order in zip(words.T, orders, strict=True):
        ngrams = list(map(" ".join, zip(*(tokens[i:] for i in range(order)), strict=False)))
        layer[: len(ngrams)] = look_up(ngrams, wanted)
    return words


def _as_tokens(document: Any) -> list[str]:
    tokens = list(document) if isinstance(document, tuple | np.ndarray) else document
    if not isinstance(tokens, list) or (tokens and not isinstance(tokens[0], str)):
        raise ValueError(
            "Sliding windows need the order of the words, and this model has no analyser to find "
            "it. Pass each document as a list of words, use a TopicModel or a Pipeline with a "
            "vectorizer, or count in whole documents with window=None."
        )
    return tokens
