"""Texts as sequences of a model's words, for sliding windows."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion
from sklearn.utils import _safe_indexing

from .._core._cooccurrence import Windows
from .._fitted._pipelines import flatten
from .._fitted._unwrap import FittedTopics
from .._kernels.cooccurrence import look_up

_SEQUENCES = (list, tuple, np.ndarray)


def sliding_windows(
    topics: FittedTopics, X: Any, top: np.ndarray, size: int, modality: str | None
) -> Windows:
    """Windows over the tokens that the model's analyser finds; without one, over token lists."""
    if isinstance(X, str):
        raise ValueError("X must be a collection of documents, not one string.")
    columns = np.unique(top[top >= 0])
    wanted = dict(zip(topics.plain_words[columns], columns.tolist(), strict=True))
    modality = modality or topics.modalities.names[topics.modalities.largest]
    vectorizer, texts = _find_texts(topics.counting_steps, topics.as_input(X), modality)
    if hasattr(vectorizer, "_token_columns"):
        indptr, words = _read_at_once(vectorizer, texts, wanted)
    else:
        indptr, words = _read_one_by_one(vectorizer, texts, wanted)
    if len(indptr) == 1:
        raise ValueError("X has no documents.")
    layers = words[:, None] if words.ndim == 1 else words
    return Windows(indptr, layers, topics.components.shape[1], size)


def reads_text(steps: Iterable[Any]) -> bool:
    """Whether any of the steps is, or holds, a vectorizer of text."""
    parts = (part for step in steps for part in (step, *step.get_params().values()))
    return any(hasattr(part, "build_analyzer") for part in parts)


def _find_texts(steps: Iterable[Any], X: Any, modality: str | None) -> tuple[Any, Any]:
    """The vectorizer that reads a modality, or None, and the documents as they reach it."""
    for step in steps:
        if hasattr(step, "build_analyzer"):
            return step, X
        if isinstance(step, FeatureUnion) and modality in step.named_transformers:
            return _find_texts(flatten(step.named_transformers[modality]), X, None)
        if isinstance(step, ColumnTransformer):
            for name, part, column in step.transformers_:
                if name == modality:
                    return _find_texts(flatten(part), _safe_indexing(X, column, axis=1), None)
        X = step.transform(X)
    return None, X


def _read_at_once(
    vectorizer: Any, texts: Any, wanted: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The same as ``_read_one_by_one``, from a ``TopicVectorizer``'s own stream of numbers."""
    indptr, ids = vectorizer._token_columns(texts)
    # The last entry serves the id -1.
    return indptr, look_up([[*vectorizer.vocabulary_, None]], wanted)[1][ids]


def _read_one_by_one(
    vectorizer: Any, texts: Any, wanted: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    if vectorizer is None:
        return look_up(texts, wanted, _as_tokens)
    orders = ngram_orders(vectorizer)
    if orders == range(1, 2):
        return look_up(map(vectorizer.build_analyzer(), texts), wanted)
    analyze = clone(vectorizer).set_params(ngram_range=(1, 1)).build_analyzer()
    indptr, words = look_up((_ngrams(analyze(text), orders) for text in texts), wanted)
    return indptr // len(orders), words.reshape(-1, len(orders))


def ngram_orders(vectorizer: Any) -> range:
    """The lengths of the runs of words that a vectorizer counts."""
    is_by_words = getattr(vectorizer, "analyzer", "word") == "word"
    shortest, longest = getattr(vectorizer, "ngram_range", (1, 1)) if is_by_words else (1, 1)
    return range(shortest, longest + 1)


def _ngrams(tokens: list[str], orders: range) -> Iterator[str | None]:
    """The n-grams that start at each word; scikit-learn lists them after all the single words."""
    layers = (map(" ".join, zip(*(tokens[i:] for i in range(n)), strict=False)) for n in orders)
    return chain.from_iterable(place[1:] for place in zip_longest(tokens, *layers))


def _as_tokens(document: Any) -> list[str]:
    if not isinstance(document, _SEQUENCES) or (len(document) and not isinstance(document[0], str)):
        raise ValueError(
            "Sliding windows need the order of the words, and this model has no analyser to find "
            "it. Pass each document as a list of words, use a TopicModel or a Pipeline with a "
            "vectorizer, or count in whole documents with window=None."
        )
    return document.tolist() if isinstance(document, np.ndarray) else list(document)
