"""How embedding models answer the fitted-model protocol."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing
from threadpoolctl import threadpool_limits

from ..._core._parallel import Workers
from ...text._embedded_texts import EmbeddedTexts, read_texts
from .._family import Family
from .._regrouping import EMPTY, Regrouping
from .._responsibilities import Sample
from ._clustering import DEFAULTS, find_clusters, sample_size, smooth_by_neighbours
from ._geometry import centroids
from ._merging import are_copies


class EmbeddingFamily(Family):
    has_embeddings = True

    def in_memory(self, X: Any, at_most: int, rng: np.random.Generator) -> EmbeddedTexts:
        texts = X if isinstance(X, EmbeddedTexts) else read_texts(X)
        if len(texts) > at_most:
            texts = _safe_indexing(texts, np.sort(rng.choice(len(texts), at_most, replace=False)))
        # Without an encoder, the model takes these embeddings for its own.
        return EmbeddedTexts(list(texts), self.model.embed_documents(texts), None)

    def cluster(
        self, sample: Sample, n_clusters: int, rng: np.random.Generator, workers: Workers
    ) -> np.ndarray:
        """By the default steps: density clustering finds nothing within one of its clusters."""
        embeddings = sample.embeddings
        rows = rng.permutation(len(embeddings))[: sample_size(len(embeddings), n_clusters)]
        if are_copies(embeddings[rows]):
            return np.zeros(len(embeddings), int)
        counts, settings = sample.corpus.to_csr()[rows], DEFAULTS["reducer"].copy()
        # A small group would be smoothed to a point.
        settings["n_neighbors"] = min(settings["n_neighbors"], max(len(rows) // n_clusters // 2, 1))
        points = smooth_by_neighbours(embeddings[rows], counts, rng, workers, **settings)
        with threadpool_limits(1, "openmp"):
            found = find_clusters(points, n_clusters, rng, **DEFAULTS["clusterer"])
        labels = (embeddings @ centroids(embeddings[rows], found).T).argmax(axis=1)
        labels[rows] = found
        return labels

    def regroup(self, edit: Regrouping) -> None:
        super().regroup(edit)
        self.model.topic_embeddings_ = edit.directions(self.model.topic_embeddings_, norm=2)
        self.model.topic_embeddings_[edit.empty] = 0

    def estimate(self, edit: Regrouping, sample: Sample, labels: np.ndarray) -> None:
        """A topic is the centroid of its documents, with words that are chosen as in ``fit``."""
        sizes, model = np.bincount(labels + 1, minlength=len(edit.groups) + 1)[1:], self.model
        fractions = {new: sizes[new] / model.topic_totals_.mean() for new in edit.added}
        for parts in edit.parts.values():
            fractions |= {new: max(sizes[new] / sizes[parts].sum(), EMPTY) for new in parts}
        self._count_added_words(edit, sample, labels)
        self.regroup(replace(edit, fractions=fractions))

        rows = np.flatnonzero(labels >= 0)
        sample, labels, trial = sample.take(rows), labels[rows], copy(model)
        trial.topic_embeddings_ = centroids(sample.embeddings, labels)
        with Workers(model.n_jobs) as workers:
            trial._fit_words(sample.corpus.to_csr(), sample.embeddings, labels, workers)
        changed = [new for new in fractions if sizes[new]]
        model.topic_embeddings_[changed] = trial.topic_embeddings_[changed]
        model.components_[changed] = trial.components_[changed]
