"""Lets two scorers share one reading of a fold's texts, which can cost more than the fit."""

from operator import is_
from typing import Any
from weakref import WeakKeyDictionary

from .._fitted._unwrap import FittedTopics

# At most one matrix waits here: until a scorer takes it, another replaces it, or its model is gone.
_waiting: WeakKeyDictionary[Any, tuple[list[Any], list[str], Any]] = WeakKeyDictionary()


def vectorized(topics: FittedTopics, X: Any) -> tuple[FittedTopics, Any]:
    """The bare estimator and its matrix if ``X`` is plain texts, or else both arguments."""
    if not _is_plain_text(topics, X):
        return topics, X
    state, texts, matrix = _waiting.pop(topics.estimator, ([], [], None))
    now = _state(topics)
    if len(state) != len(now) or not all(map(is_, state, now, strict=True)) or texts != list(X):
        matrix = topics.vectorize(X)
        _waiting.clear()
        _waiting[topics.estimator] = _state(topics), list(X), matrix
    return FittedTopics(topics.estimator), matrix


def _state(topics: FittedTopics) -> list[Any]:
    """The steps' attributes. Refitting a step, or setting a parameter, replaces one."""
    return [value for step in topics.steps for value in vars(step).values()]


def _is_plain_text(topics: FittedTopics, X: Any) -> bool:
    """Whether equal ``X`` must give an equal matrix: strings cannot change, but files can."""
    return (
        bool(topics.steps)
        and topics.steps[0] is topics.vectorizer
        and getattr(topics.vectorizer, "input", "content") == "content"
        and (isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1)
        and all(isinstance(text, str) for text in X)
    )
