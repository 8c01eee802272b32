"""Give a fitted model's steps the new words of some documents, in place."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

from .._core._containers import column_names
from .._fitted._pipelines import output_names
from .._fitted._unwrap import FittedTopics
from ..text import ColumnSelector

# Weighting steps keep one number per word, under one of these names.
_WORD_WEIGHTS = "idf_", "weights_"
# A word this near to max_df may have been just over it in training, and is then no new word.
_MAX_DF_MARGIN = 0.7


def grow_vocabulary(topics: FittedTopics, X: Any) -> bool:
    """Returns False, having changed nothing, if a step that has a vocabulary cannot grow."""
    steps = [step for step in topics.counting_steps if not isinstance(step, ColumnSelector)]
    n_words, vectorizer = topics.components.shape[1], topics.vectorizer
    if not steps:
        _follow_columns(topics, X)
        return True
    if vectorizer is None or not hasattr(vectorizer, "vocabulary_"):
        return False
    later = steps[next(i for i, step in enumerate(steps) if step is vectorizer) + 1 :]
    can_grow = hasattr(vectorizer, "grow_vocabulary") or isinstance(vectorizer, CountVectorizer)
    if not (can_grow and all(map(_only_weighs_words, later))):
        return False
    if vectorizer.vocabulary is not None:  # The user has chosen the words.
        return True

    texts = topics.texts(X)
    max_df = vectorizer.max_df
    if isinstance(max_df, float) and max_df < 1:
        vectorizer.max_df = _MAX_DF_MARGIN * max_df
    # In a small batch no word may be within the limits. Any other fault shows again in transform.
    with suppress(ValueError):
        if isinstance(vectorizer, CountVectorizer):
            _grow_count_vectorizer(vectorizer, texts)
        else:
            vectorizer.grow_vocabulary(texts)
    vectorizer.max_df = max_df
    matrix = vectorizer.transform(texts) if later else None
    for step in later:
        _refit_keeping_weights(step, clone(step).fit(matrix), n_words)
        matrix = step.transform(matrix)
    topics.family.grow_vocabulary(len(vectorizer.vocabulary_), output_names([vectorizer, *later]))
    return True


def _follow_columns(topics: FittedTopics, X: Any) -> None:
    """A matrix brings its new words as further columns."""
    n_words, names = topics.components.shape[1], column_names(X)
    shape: Any = getattr(X, "shape", ())
    if len(shape) != 2 or shape[1] <= n_words:
        return
    if topics.known_words is not None and (names or [])[:n_words] != topics.known_words.tolist():
        raise ValueError(
            f"X has {shape[1] - n_words:,} more columns than the model, which knows its words. "
            "Pass a data frame that begins with those words, or fit the model in a TopicModel."
        )
    topics.family.grow_vocabulary(shape[1], np.asarray(names, object))


def _only_weighs_words(step: Any) -> bool:
    learned = {name for name in vars(step) if name.endswith("_")}
    return learned <= {"n_features_in_", *_WORD_WEIGHTS} and hasattr(step, "get_feature_names_out")


def _grow_count_vectorizer(vectorizer: CountVectorizer, texts: Any) -> None:
    known = vectorizer.get_feature_names_out().tolist()
    room = vectorizer.max_features and max(vectorizer.max_features - len(known), 0)
    counter = clone(vectorizer).set_params(max_features=None)
    totals = np.ravel(CountVectorizer.fit_transform(counter, texts).sum(axis=0))
    commonest = counter.get_feature_names_out()[np.argsort(-totals, kind="stable")]
    new = [word for word in commonest if word not in vectorizer.vocabulary_]
    grown = clone(vectorizer).set_params(vocabulary=known + sorted(new[:room]))
    grown.fit(texts if hasattr(vectorizer, "idf_") else []).set_params(vocabulary=None)
    _refit_keeping_weights(vectorizer, grown, len(known))


def _refit_keeping_weights(step: Any, refitted: Any, n_words: int) -> None:
    for name in _WORD_WEIGHTS:
        if hasattr(step, name):
            getattr(refitted, name)[:n_words] = getattr(step, name)
    vars(step).update(vars(refitted))
