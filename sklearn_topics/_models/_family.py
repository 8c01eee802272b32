"""The fitted-model protocol: what metrics, editing, searches and plots may ask of a model.

An estimator names its family's answers in the class attribute ``_family``. Those for
scikit-learn's estimators are in ``_fitted/_adapters.py``.
"""

from copy import copy, deepcopy
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, check_array

from .._core._containers import column_names
from .._core._corpus import Corpus
from .._core._dask import is_dask
from .._core._parallel import Workers
from .._core._seed_words import words_by_topic
from .._core._validation import array_checks, check_structure
from .._core.linalg._membership import membership
from ._kmeans import cluster_documents
from ._regrouping import EMPTY, Regrouping
from ._responsibilities import Sample, divide_topic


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
        """Each word's total in training; zeros if the model cannot tell."""
        recorded = getattr(self.model, "word_totals_", None)
        if recorded is None:
            recorded = self.totals @ self.components if self.is_probabilistic else np.zeros(0)
        return np.pad(recorded, (0, self.model.components_.shape[1] - len(recorded)))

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

    def check_divisible(self) -> None:
        """Refuse a model whose topics cannot be split or added to."""
        if self.is_signed:
            raise TypeError(
                f"The topics of {type(self.model).__name__} are orthogonal axes, which cannot be "
                "split or added to. Fit it with more components, or use NMF."
            )

    def in_memory(self, X: Any, at_most: int, rng: np.random.Generator) -> Any:
        """A sample of the estimator's input, in the form that is quickest to transform again."""
        X = X if hasattr(X, "shape") else np.asarray(X)
        if (n_documents := X.shape[0]) <= at_most:
            return X
        return _safe_indexing(X, np.sort(rng.choice(n_documents, at_most, replace=False)))

    def cluster(
        self, sample: Sample, n_clusters: int, rng: np.random.Generator, workers: Workers
    ) -> np.ndarray:
        """Each document's cluster, or -1. Some clusters may go unused."""
        return cluster_documents(sample.corpus, n_clusters, rng, workers)

    def grow_vocabulary(self, n_words: int, names: Any) -> None:
        """Append columns, in place, for words that no topic has yet."""
        model, padding = self.model, ((0, 0), (0, n_words - self.model.components_.shape[1]))
        model.components_ = np.asfortranarray(np.pad(model.components_, padding))
        if np.ndim(getattr(model, "init", 0)) == 2:
            model.init = np.pad(model.init, padding)
        if np.ndim(getattr(model, "topic_word_prior", 0)) == 1:
            model.topic_word_prior = np.pad(model.topic_word_prior, padding[1], "median")
        new = {"n_features_in_": n_words, "feature_names": names, "feature_names_in_": names}
        vars(model).update({k: v for k, v in new.items() if vars(model).get(k) is not None})
        self._refresh()

    def estimate(self, edit: Regrouping, sample: Sample, labels: np.ndarray) -> None:
        """Regroup, with split and added topics taken from the documents that have their labels."""
        components = self.components
        phi = components / (components.sum(axis=1, keepdims=True, dtype=float) + 1e-300)
        rows = np.flatnonzero(np.isin(labels, [*edit.added, *chain(*edit.parts.values())]))
        sample, labels = sample.take(rows), labels[rows]
        corpus, theta, ratios = sample.corpus, sample.mixtures, sample.ratios(phi)
        members, words, fractions = membership(labels, len(edit.groups)), {}, {}
        entry = corpus.word_totals.sum() / max(corpus.n_entries, 1) or 1
        for topic, parts in edit.parts.items():
            counts = (members[parts] * theta[:, topic] @ ratios).toarray() * phi[topic]
            for new, weights in zip(parts, divide_topic(phi[topic], counts, entry), strict=True):
                fractions[new] = max(weights.sum(), EMPTY)
                words[new] = weights if weights.any() else edit.sizes @ phi
        for new in edit.added:
            # A long document counts for more than a short one, but cannot make the topic its own.
            damped = (labels == new) / np.sqrt(corpus.document_totals + entry)
            general = sum(damped * theta[:, t] @ ratios * phi[t] for t in self.background_topics)
            words[new] = np.maximum(damped @ corpus.to_csr() - general, 0)
            usual = 1 if self.totals is None else self.totals.mean()
            fractions[new] = corpus.document_totals[labels == new].sum() / (usual or 1)
        self._count_added_words(edit, sample, labels)
        self.regroup(replace(edit, fractions=fractions, words=words))

    def regroup(self, edit: Regrouping) -> None:
        """Change the topics in place. Parameters follow, so that fitting can go on."""
        model = self.model
        model.components_ = self._regrouped_components(edit)
        for new, words in edit.words.items():
            # The words keep the scale that the family gives a topic, modality by modality.
            for columns in self._modality_columns():
                if total := words[columns].sum():
                    scale = model.components_[new, columns].sum(dtype=float) or 1
                    model.components_[new, columns] = words[columns] * (scale / total)
        if isinstance(getattr(model, "n_components", None), Integral):
            model.n_components = len(edit.groups)
        if np.ndim(getattr(model, "init", 0)) == 2:
            model.init = edit.sums(model.init)
            model.init[list(edit.fractions)] = model.components_[list(edit.fractions)]
        if "n_components_" in vars(model):
            model.n_components_ = len(edit.groups)
        if "topic_totals_" in vars(model):
            model.topic_totals_ = edit.sums(model.topic_totals_)
            model.topic_totals_[edit.empty] = 0
        if "dead_topics_" in vars(model):
            dead = {*edit.made_of(model.dead_topics_), *edit.empty}
            model.dead_topics_ = np.array(sorted(dead), int)
        elif not self.is_probabilistic:
            model.components_[edit.empty] = 0
        self._refresh()

    def _refresh(self) -> None:
        """Update what the model derives from ``components_``, after a change to them."""

    def _count_added_words(self, edit: Regrouping, sample: Sample, labels: np.ndarray) -> None:
        """The documents of added topics are now among those that the model has learned from."""
        if edit.added and getattr(self.model, "word_totals_", None) is not None:
            added = np.isin(labels, edit.added) @ sample.corpus.to_csr()
            self.model.word_totals_ = self.word_totals + added

    def _modality_columns(self) -> list[Any]:
        return [slice(None)]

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

    def in_memory(self, X: Any, at_most: int, rng: np.random.Generator) -> Any:
        if is_dask(X):
            return self.model._read_anywhere(X, reset=False)[0].sample(at_most, rng).to_csr()
        return super().in_memory(X, at_most, rng)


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
        before = self.model.components_
        super().regroup(edit)
        self.model._remember_dropped_words(edit, before)
        if hasattr(self.model, "_regroup_covariates"):
            after = self.model.components_
            lifts = {
                new: after[new] / np.maximum(before[old], 1e-30)
                for old, parts in edit.parts.items()
                for new in parts
            }
            self.model._regroup_covariates(edit.sums(np.eye(len(before)), added=0).T, lifts)
        for name in "doc_topic_prior", "doc_topic_prior_":
            if np.ndim(prior := getattr(self.model, name, 0)) == 1:
                setattr(self.model, name, edit.sums(prior, added=np.median(prior)))
        if getattr(self.model, "seed_words", None) is not None:
            self.model.seed_words = edit.seeds(self.model.seed_words)

    def _modality_columns(self) -> list[Any]:
        return self.model._modalities().columns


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
