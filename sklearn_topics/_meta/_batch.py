"""The documents from which topics are split or added."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._core._corpus import Corpus
from .._fitted._documents import Documents
from .._fitted._unwrap import FittedTopics
from .._models._responsibilities import Sample

# Enough to estimate the words of hundreds of topics. Mixtures for more would only cost memory.
_MOST_DOCUMENTS = 200_000


class Batch(Documents):
    """Documents that are vectorized or encoded once, for several models of one vocabulary."""

    @classmethod
    def read(cls, topics: FittedTopics, X: Any, rng: np.random.Generator) -> Batch:
        X = topics.estimator_input(Documents(topics, X).X)
        bare = replace(topics, steps=(), feature_names=topics.known_words)
        return cls(bare, topics.family.in_memory(X, _MOST_DOCUMENTS, rng))

    def under(self, estimator: Any) -> Batch:
        batch = Batch(replace(self.topics, estimator=estimator), self.X)
        vars(batch)["corpus"] = self.corpus
        return batch

    @cached_property
    def tokens(self) -> Corpus:
        return self.corpus

    @cached_property
    def sample(self) -> Sample:
        embeddings = self.embeddings if self.topics.has_embeddings else self.mixtures[:, :0]
        return Sample(self.corpus, self.mixtures, embeddings)
