"""Finds the topics inside whatever a user has fitted, for metrics, inspection and plots."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._core._corpus import Corpus
from .._core._dask import is_dask
from .._core._modalities import Modalities
from .._core._validation import make_generator
from .._models._family import Family
from ..text._columns import ColumnSelector
from ._adapters import family_of
from ._pipelines import apply_steps, flatten, input_for, output_names, walk

# What scikit-learn calls a column whose name it was never told.
_PLACEHOLDER = re.compile(r"x\d+")


@dataclass(frozen=True, eq=False)
class FittedTopics:
    """A fitted topic estimator, and the steps that lead to it from the user's ``X``."""

    estimator: Any
    steps: tuple[Any, ...] = ()
    feature_names: Any = None

    @cached_property
    def family(self) -> Family:
        return family_of(self.estimator)

    @cached_property
    def components(self) -> np.ndarray:
        """Topics by words, for reading only. A probabilistic model's rows sum to 1."""
        return self.family.components

    @property
    def n_topics(self) -> int:
        return len(self.estimator.components_)

    @property
    def is_probabilistic(self) -> bool:
        """Whether the model gives words probabilities, and so has a perplexity."""
        return self.family.is_probabilistic

    @cached_property
    def is_signed(self) -> bool:
        """Whether topics are axes with two ends, as in LSI."""
        return self.family.is_signed

    @property
    def has_embeddings(self) -> bool:
        return self.family.has_embeddings

    @property
    def topic_names(self) -> np.ndarray | None:
        return getattr(self.estimator, "topic_names_", None)

    @cached_property
    def dead_topics(self) -> np.ndarray:
        """Topics that the model reports as dead, and those with no words."""
        is_dead = np.logical_not(np.any(self.components, axis=1))
        is_dead[self.family.dead_topics] = True
        return np.flatnonzero(is_dead)

    @property
    def background_topics(self) -> np.ndarray:
        return self.family.background_topics

    @cached_property
    def topic_lengths(self) -> np.ndarray:
        return np.linalg.norm(self.components, axis=1)

    @cached_property
    def is_word_used(self) -> np.ndarray:
        """Whether any topic gives each word a weight."""
        return np.asarray(self.components.any(axis=0))

    def new_generator(self) -> np.random.Generator:
        """Seeded as the estimator is, whose own generator stays as it was."""
        return make_generator(deepcopy(getattr(self.estimator, "random_state", None)))

    def topic_number(self, topic: Any) -> int:
        """The topic that a user means by a number or a name. JSON writes numbers as strings."""
        names = [] if self.topic_names is None else self.topic_names.tolist()
        if isinstance(topic, str) and topic and topic in names:
            return names.index(topic)
        is_number = topic.isdecimal() if isinstance(topic, str) else isinstance(topic, Integral)
        if is_number and not isinstance(topic, bool) and 0 <= int(topic) < self.n_topics:
            return int(topic)
        if isinstance(topic, str) and hasattr(self.estimator, "get_feature_names_out"):
            # Such as "plsa3", from the columns of a data frame that transform gave.
            columns = self.estimator.get_feature_names_out().tolist()
            if topic in columns:
                return columns.index(topic)
        known = f"0 to {self.n_topics - 1}"
        if any(names):
            known += f", with the names {[name for name in names if name]}"
        shown = repr(str(topic)) if isinstance(topic, str) else topic
        raise ValueError(f"Unknown topic {shown}; the model's topics are {known}.")

    def topic_numbers(self, topics: Any) -> list[int]:
        """The same for one topic, several, or a mask over all."""
        if np.shape(topics) == (self.n_topics,) and np.asarray(topics).dtype == bool:
            return np.flatnonzero(topics).tolist()
        return [self.topic_number(topic) for topic in ([topics] if np.isscalar(topics) else topics)]

    @property
    def topic_totals(self) -> np.ndarray | None:
        """Each topic's size in training, or None if the model keeps no record of it."""
        return self.family.totals

    @cached_property
    def topic_shares(self) -> np.ndarray:
        """Those sizes as shares, which are equal if they are unknown."""
        totals = self.topic_totals
        totals = np.ones(self.n_topics) if totals is None else np.array(totals, np.float64)
        totals[self.dead_topics] = 0
        return totals / (totals.sum() or 1)

    @cached_property
    def known_words(self) -> np.ndarray | None:
        """The name of each column of ``components``, or None if nothing names them."""
        n_words = self.estimator.components_.shape[1]
        if self.feature_names is not None:
            words = _as_words(self.feature_names)
            if len(words) != n_words:
                raise ValueError(
                    f"feature_names has {len(words):,} words, but the model has {n_words:,}."
                )
            return words
        for names in self._candidate_words():
            if names is None or len(names) != n_words:
                continue
            words = _as_words(names)
            if not all(_PLACEHOLDER.fullmatch(word) for word in words):
                return words
        return None

    @property
    def words(self) -> np.ndarray:
        if self.known_words is None:
            raise ValueError(
                f"This {type(self.estimator).__name__} does not know its words. Pass "
                "feature_names=vectorizer.get_feature_names_out(), or fit it in a TopicModel, "
                "in a Pipeline after a vectorizer, or on a data frame with a column per word."
            )
        return self.known_words

    @property
    def plain_words(self) -> np.ndarray:
        """The words without their modality's prefix."""
        return self.words if self.modalities.words is None else self.modalities.words

    @cached_property
    def modalities(self) -> Modalities:
        return Modalities.from_names(self.known_words, self.estimator.components_.shape[1])

    def modality_columns(self, modality: str | None = None) -> np.ndarray | slice:
        """The columns of one modality, by default the largest: their weights do not compare."""
        found = self.modalities
        return found.columns[found.largest if modality is None else found.position(modality)]

    @property
    def vectorizer(self) -> Any:
        """The step that turns text into tokens, or None."""
        position = self._vectorizer_position
        return None if position is None else self.counting_steps[position]

    @cached_property
    def analyzer(self) -> Callable[[Any], list[str]] | None:
        """The model's own function from one of ``texts(X)`` to its tokens."""
        return None if self.vectorizer is None else self.vectorizer.build_analyzer()

    def as_input(self, X: Any) -> Any:
        """The user's documents, made fit for the first step."""
        return input_for(next(iter(self.counting_steps), None), X)

    def texts(self, X: Any) -> Any:
        """The documents as they reach the analyser."""
        return apply_steps(self.counting_steps[: self._vectorizer_position], self.as_input(X))

    def estimator_input(self, X: Any) -> Any:
        """What the estimator's own methods take."""
        return apply_steps(self.steps, self.as_input(X))

    def vectorize(self, X: Any) -> Any:
        """Documents by words: the estimator's input or, for an embedding model, word counts."""
        return apply_steps(self.counting_steps, self.as_input(X))

    def covariates(self, X: Any) -> dict[str, Any]:
        """The keyword arguments that go with ``estimator_input`` to the estimator's methods."""
        for position, step in enumerate(self.steps):
            if isinstance(step, ColumnSelector):
                return step.covariates(apply_steps(self.steps[:position], X))
        return {}

    @property
    def text_column(self) -> Any:
        """The name of the user's column of texts, if the model was told it."""
        first = next(iter(self.steps), None)
        return first.text if isinstance(first, ColumnSelector) else None

    def read_matrix(self, X: Any, *, non_negative: bool = False) -> Corpus:
        """Validate documents by words against the model's columns."""
        return self.family.read_matrix(X, non_negative=non_negative)

    def transform(self, X: Any) -> np.ndarray:
        """Documents by topics, whatever follows the estimator in a pipeline."""
        return np.asarray(self.estimator.transform(self.estimator_input(X), **self.covariates(X)))

    def predict(self, X: Any) -> np.ndarray:
        """Each document's main topic, or -1 if it has no word that a topic has."""
        matrix = self.estimator_input(X)
        if self.has_embeddings:
            return self.estimator.predict(matrix)
        weights = self.estimator.transform(matrix, **self.covariates(X))
        if not is_dask(matrix):
            return self._predict(matrix, np.asarray(weights))
        predict = FittedTopics(self.estimator)._predict
        return matrix.map_blocks(predict, weights, drop_axis=1, meta=np.empty(0, np.intp))

    def _predict(self, matrix: Any, weights: np.ndarray) -> np.ndarray:
        main = self.main_topics(weights)
        corpus = self.read_matrix(matrix)
        # Read only these documents' words, so that a short text is quick.
        words = np.flatnonzero(corpus.document_frequencies)
        is_known = np.zeros(corpus.n_words, np.float32)
        is_known[words] = self.estimator.components_[:, words].any(axis=0)
        return np.where(abs(corpus.to_csr()) @ is_known > 0, main, -1)

    def main_topics(self, weights: np.ndarray) -> np.ndarray:
        """Each document's heaviest subject. The background wins only where there is none."""
        sizes = np.abs(weights)
        main = sizes.argmax(axis=1)
        if len(self.background_topics):
            sizes = sizes * ~np.isin(np.arange(self.n_topics), self.background_topics)
            return np.where(sizes.any(axis=1), sizes.argmax(axis=1), main)
        return main

    @property
    def counting_steps(self) -> tuple[Any, ...]:
        """The steps that ``vectorize`` applies."""
        if self.has_embeddings:
            return (*self.steps, *flatten(self.estimator.vectorizer_))
        return self.steps

    @property
    def _vectorizer_position(self) -> int | None:
        steps = enumerate(self.counting_steps)
        return next((i for i, step in steps if hasattr(step, "build_analyzer")), None)

    def _candidate_words(self) -> Iterator[Any]:
        yield getattr(self.estimator, "feature_names", None)
        yield getattr(self.estimator, "feature_names_in_", None)
        yield output_names(self.counting_steps)


def unwrap(model: Any, feature_names: Any = None) -> FittedTopics:
    """The first topic model in an estimator, pipeline, ``TopicModel`` or fitted search."""
    if isinstance(model, FittedTopics):
        return model if feature_names is None else replace(model, feature_names=feature_names)
    steps = list(flatten(model))
    for position, step in enumerate(steps):
        if hasattr(step, "components_"):
            family_of(step).check_fitted()
            return FittedTopics(step, tuple(steps[:position]), feature_names)
    if steps and hasattr(steps[-1], "fit"):
        check_is_fitted(steps[-1])
    raise TypeError(
        f"Found no topic model in this {type(model).__name__}. Pass a fitted estimator with "
        "components_, or a Pipeline, TopicModel or refitted search that holds one."
    )


def unwrap_levels(
    model: Any, feature_names: Any = None
) -> tuple[list[FittedTopics], list[np.ndarray]]:
    """The levels of a tree, coarsest first, and their parents. A flat model is one level."""
    finest = unwrap(model, feature_names)
    tree = next((item for item in walk(model) if hasattr(item, "levels_")), None)
    if tree is None:
        return [finest], []
    return [replace(finest, estimator=unwrap(m).estimator) for m in tree.levels_], tree.parents_


def _as_words(names: Any) -> np.ndarray:
    words = names.tolist() if hasattr(names, "tolist") else list(names)
    return np.array(words if set(map(type, words)) == {str} else list(map(str, words)), object)
