"""What dropping and merging topics does to each part of a fitted estimator."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

from .._core._seed_words import words_by_topic
from .._fitted._unwrap import FittedTopics
from .._models.em._artm import ARTMTransformer
from .._models.em._regularization import split_theta_regularizers
from ..regularizers import SmoothSparseTheta


@dataclass(frozen=True)
class TopicEdit:
    """For each new topic, the old ones that make it up."""

    groups: list[list[int]]

    def sums(self, values: Any) -> np.ndarray:
        values = np.asarray(values)
        return np.array([values[group].sum(axis=0) for group in self.groups], values.dtype)

    def means(self, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return np.array([_as_weights(sizes[group]) @ values[group] for group in self.groups])

    def directions(self, vectors: np.ndarray, sizes: np.ndarray, norm: int) -> np.ndarray:
        """Means in which a member's length has no say, given their members' mean length."""
        merged = vectors[[group[0] for group in self.groups]]
        for new, group in enumerate(self.groups):
            lengths = np.linalg.norm(vectors[group], norm, axis=1)
            if len(group) > 1 and lengths.any():
                weights = _as_weights(sizes[group] * (lengths > 0))
                mean = (weights / np.where(lengths > 0, lengths, 1)) @ vectors[group]
                merged[new] = mean * (weights @ lengths) / (np.linalg.norm(mean, norm) or 1)
        return merged

    def seeds(self, seed_words: Any) -> dict[int, list[str]]:
        old = dict(words_by_topic(seed_words))
        pooled = ([word for topic in group for word in old.get(topic, ())] for group in self.groups)
        return {topic: words for topic, words in enumerate(pooled) if words}

    def made_of(self, topics: Iterable[int]) -> np.ndarray:
        """The new topics that consist wholly of these old ones."""
        old = set(topics)
        return np.flatnonzero([old.issuperset(group) for group in self.groups])


def _as_weights(sizes: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, and are equal if there is no size at all."""
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))


def apply_edit(estimator: Any, topics: FittedTopics, edit: TopicEdit) -> None:
    """Change ``estimator``, which is a copy of the one in ``topics``."""
    _edit_attributes(estimator, topics, edit)
    _edit_parameters(estimator, edit)
    if isinstance(estimator, ARTMTransformer):
        _edit_regularizers(estimator, topics, edit)


def _edit_attributes(estimator: Any, topics: FittedTopics, edit: TopicEdit) -> None:
    sizes = getattr(estimator, "singular_values_", topics.topic_shares)
    components = estimator.components_
    if isinstance(estimator, LatentDirichletAllocation):
        components = edit.sums(components)
        expected_logs = digamma(components) - digamma(components.sum(axis=1, keepdims=True))
        estimator.exp_dirichlet_component_ = np.exp(expected_logs)
    else:
        components = edit.directions(components, sizes, norm=2 if topics.is_signed else 1)
    is_fortran = estimator.components_.flags.f_contiguous
    estimator.components_ = np.asfortranarray(components) if is_fortran else components

    rules: Mapping[str, Any] = {
        "n_components_": lambda _: len(edit.groups),
        "topic_totals_": edit.sums,
        "doc_topic_prior_": lambda prior: edit.sums(prior) if np.ndim(prior) else prior,
        "_mixture_terms": lambda terms: edit.means(terms, sizes),
        "dead_topics_": edit.made_of,
        "background_topics_": edit.made_of,
        "topic_embeddings_": lambda vectors: edit.directions(vectors, sizes, norm=2),
        "singular_values_": lambda values: np.sqrt(edit.means(values**2, sizes**2)),
        "explained_variance_": lambda values: edit.means(values, sizes**2),
        "explained_variance_ratio_": lambda values: edit.means(values, sizes**2),
    }
    for name, rule in rules.items():
        if name in vars(estimator):
            setattr(estimator, name, rule(getattr(estimator, name)))


def _edit_parameters(estimator: Any, edit: TopicEdit) -> None:
    """Keep parameters in step with the topics, so that the copy can go on learning."""
    if isinstance(getattr(estimator, "n_components", None), Integral):
        estimator.n_components = len(edit.groups)
    if np.ndim(getattr(estimator, "doc_topic_prior", 0)) == 1:
        estimator.doc_topic_prior = edit.sums(estimator.doc_topic_prior)
    if np.ndim(getattr(estimator, "init", 0)) == 2:
        estimator.init = edit.sums(np.asarray(estimator.init))
    if getattr(estimator, "seed_words", None) is not None:
        estimator.seed_words = edit.seeds(estimator.seed_words)


def _edit_regularizers(model: ARTMTransformer, topics: FittedTopics, edit: TopicEdit) -> None:
    """Regularizers follow their topics, in ``transform`` and in further fitting."""
    was_background = np.isin(np.arange(topics.n_topics), topics.estimator.background_topics_)
    is_background = np.isin(np.arange(len(edit.groups)), model.background_topics_)
    named = [*model._members().items(), *model.regularizers_.items()]
    # One object may stand under several names.
    for regularizer, name in {regularizer: name for name, regularizer in named}.items():
        old = regularizer._chosen_topics(was_background, name)
        if not isinstance(regularizer.topics, str):
            is_chosen = np.bincount(old, minlength=topics.n_topics)
            regularizer.topics = np.flatnonzero(edit.sums(is_chosen)).tolist()
        if isinstance(regularizer, SmoothSparseTheta) and regularizer.distribution is not None:
            weights = edit.sums(np.bincount(old, regularizer.distribution, topics.n_topics))
            regularizer.distribution = weights[regularizer._chosen_topics(is_background, name)]
        _edit_parameters(regularizer, edit)
    if isinstance(model.n_background_topics, Integral):
        model.n_background_topics = len(model.background_topics_)
    model._mixture_terms, _ = split_theta_regularizers(
        model._with_topics(len(edit.groups)), model.n_iter_ - 1, model.topic_totals_
    )
