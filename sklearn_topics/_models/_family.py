"""The fitted-model protocol: what metrics, editing, searches and plots may ask of a model.

An estimator names its family's answers in the class attribute ``_family``. Those for
scikit-learn's estimators are in ``_fitted/_adapters.py``.
"""

from copy import copy, deepcopy
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._core._containers import column_names
from .._core._corpus import Corpus
from .._core._seed_words import words_by_topic
from .._core._validation import array_checks, check_structure
from ._regrouping import Regrouping


class Family:
    """Answers for one estimator. The defaults assume no more than ``components_``."""

    is_probabilistic = False  # It gives words probabilities, and so has a perplexity.
    has_embeddings = False  # It takes texts, and places them by an encoder.
    # On raw counts, a squared error spends the topics on a few long documents.
    prefers_weights = False

    def __init__(self, model: Any) -> None:
        self.model = model

    @property
    def fewest_topics(self) -> int:
        """The smallest ``n_components`` that the other parameters allow."""
        return 1

    def check_fitted(self) -> None:
        """Refuse attributes that a user has made inconsistent, without reading the weights."""

    @property
    def components(self) -> np.ndarray:
        """Topics by words, for reading only. A probabilistic model's rows sum to 1."""
        return np.asarray(self.model.components_)

    @property
    def totals(self) -> np.ndarray | None:
        """Each topic's size in training, or None if the model keeps no record of it."""
        return getattr(self.model, "topic_totals_", None)

    @property
    def word_totals(self) -> np.ndarray:
        """A probabilistic model's count of each word in training."""
        recorded = getattr(self.model, "word_totals_", None)
        if recorded is None:
            return self.totals @ self.components
        return np.pad(recorded, (0, self.components.shape[1] - len(recorded)))  # It may have grown.

    @property
    def is_signed(self) -> bool:
        """Whether topics are axes with two ends, as in LSI."""
        return not self.has_embeddings and bool(self.components.min() < 0)

    @property
    def dead_topics(self) -> np.ndarray:
        return np.asarray(getattr(self.model, "dead_topics_", []), np.intp)

    @property
    def background_topics(self) -> np.ndarray:
        return np.asarray(getattr(self.model, "background_topics_", []), np.intp)

    def score(self, X: Any, **covariates: Any) -> float:
        """Higher is better. For a probabilistic model, ``-log(perplexity)``."""
        return self.model.score(X, **covariates)

    def read_matrix(self, X: Any, *, non_negative: bool = False) -> Corpus:
        """Validate documents by words against the model's columns."""
        check_structure(X)
        names = getattr(self.model, "feature_names_in_", None)
        if names is not None and column_names(X) not in (None, list(names)):
            raise ValueError(
                "X must have the columns that the model was fitted on, in their order."
            )
        X = check_array(X, input_name="X", **array_checks(non_negative))
        n_words = self.model.components_.shape[1]
        if X.shape[1] != n_words:
            raise ValueError(
                f"X has {X.shape[1]:,} columns, but the model has {n_words:,} words. Count the "
                "documents with the vectorizer that the model was fitted with."
            )
        return Corpus.from_matrix(X)

    def copy_to_fit(self) -> Any:
        """A copy whose further fitting leaves this model alone."""
        return deepcopy(self.model)

    def regroup(self, edit: Regrouping) -> None:
        """Drop and merge topics in place. Parameters follow, so that fitting can go on."""
        model = self.model
        model.components_ = self._regrouped_components(edit)
        if isinstance(getattr(model, "n_components", None), Integral):
            model.n_components = len(edit.groups)
        if np.ndim(getattr(model, "init", 0)) == 2:
            model.init = edit.sums(model.init)
        if "n_components_" in vars(model):
            model.n_components_ = len(edit.groups)
        if "topic_totals_" in vars(model):
            model.topic_totals_ = edit.sums(model.topic_totals_)
        if "dead_topics_" in vars(model):
            model.dead_topics_ = edit.made_of(model.dead_topics_)

    def _regrouped_components(self, edit: Regrouping) -> np.ndarray:
        return edit.directions(self.model.components_, norm=2 if self.is_signed else 1)


class MatrixFamily(Family):
    """Our estimators that take a matrix."""

    def check_fitted(self) -> None:
        self.model._check_components(check_weights=False)

    @property
    def components(self) -> np.ndarray:
        self.model._check_weights(self.model.components_)
        return self.model.components_

    def copy_to_fit(self) -> Any:
        # A fit replaces arrays and never changes them, so they can be shared.
        return copy(self.model)


class ProbabilisticFamily(MatrixFamily):
    """Those whose topics are distributions. They may take seed words and a document prior."""

    is_probabilistic = True

    @property
    def fewest_topics(self) -> int:
        seeded = [
            int(topic)
            for name, seed_words in self.model.get_params().items()
            if name.endswith("seed_words") and seed_words is not None
            for topic, _ in words_by_topic(seed_words)
            if isinstance(topic, Integral)
        ]
        return 1 + max(seeded, default=0)

    def regroup(self, edit: Regrouping) -> None:
        super().regroup(edit)
        if hasattr(self.model, "_regroup_covariates"):
            self.model._regroup_covariates(edit.sums(np.eye(len(edit.sizes))).T)
        for name in "doc_topic_prior", "doc_topic_prior_":
            if np.ndim(prior := getattr(self.model, name, 0)) == 1:
                setattr(self.model, name, edit.sums(prior))
        if getattr(self.model, "seed_words", None) is not None:
            self.model.seed_words = edit.seeds(self.model.seed_words)


class SVDFamily(Family):
    """Ours and scikit-learn's truncated singular value decompositions."""

    prefers_weights = True
    is_signed = True

    @property
    def totals(self) -> np.ndarray:
        return self.model.singular_values_**2

    def regroup(self, edit: Regrouping) -> None:
        model = self.model
        super().regroup(replace(edit, sizes=model.singular_values_))
        model.singular_values_ = np.sqrt(edit.means(self.totals))
        model.explained_variance_ = edit.means(model.explained_variance_)
        model.explained_variance_ratio_ = edit.means(model.explained_variance_ratio_)
