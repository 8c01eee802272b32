"""Choosing the words of clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..._core._parallel import Workers
from ..._core.linalg._dense import unit_rows
from ..._core.linalg._membership import membership
from ..._core.linalg._ranking import top_word_indices
from ...text._encoders._encoding import encode
from ._geometry import NOISE

# As in Top2Vec.
_N_NEAREST = 50
# Top2Vec considers words seen more than 50 times, which leaves a small corpus none.
_COMMON_COUNT, _FEWEST_CANDIDATES = 50, 1000
# As in BERTopic.
_N_DIVERSE, _N_DIVERSE_CANDIDATES = 10, 30


@dataclass(frozen=True)
class WordSpace:
    """Places words among the documents: by the encoder, or else amid the documents using them."""

    words: np.ndarray
    counts: sp.csr_array
    embeddings: np.ndarray
    encoder: Any
    workers: Workers

    def embed(self, columns: np.ndarray) -> np.ndarray:
        if self.encoder is None:
            return unit_rows(self.counts[:, columns].T @ self.embeddings)
        return encode([str(word) for word in self.words[columns]], self.encoder, self.workers)

    def embed_together(self, columns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """One vector for several words, whose own vectors are given."""
        if self.encoder is None:
            return unit_rows(vectors.sum(axis=0, keepdims=True))[0]
        return encode([" ".join(self.words[columns])], self.encoder, self.workers)[0]


def count_by_cluster(counts: sp.csr_array, labels: np.ndarray) -> sp.csr_array:
    """Clusters by words. Noise, if there is any, is a last row."""
    classes = np.where(labels == NOISE, labels.max() + 1, labels)
    return membership(classes).astype(np.float64) @ counts


def class_tfidf(class_counts: sp.csr_array) -> sp.csr_array:
    """A word's share of a class, times ln(1 + mean size of a class / the word's total)."""
    sizes, totals = class_counts.sum(axis=1), class_counts.sum(axis=0)
    rarity = np.log1p(sizes.mean() / np.where(totals > 0, totals, 1))
    return class_counts * (1 / np.where(sizes > 0, sizes, 1))[:, None] * rarity


def word_cosines(counts: sp.csr_array, components: np.ndarray) -> np.ndarray:
    """Documents by topics: the cosine between a document's set of words and a topic's weights."""
    occurs = (counts != 0).astype(np.float64).sorted_indices()
    lengths = np.sqrt(np.outer(occurs.sum(axis=1), np.einsum("kw,kw->k", components, components)))
    return occurs @ components.T / np.where(lengths > 0, lengths, 1)


def nearest_words(topics: np.ndarray, space: WordSpace) -> np.ndarray:
    """Topics by words: the cosines of each topic's nearest common words, and 0 elsewhere."""
    totals = space.counts.sum(axis=0)
    n_candidates = max(int(np.sum(totals > _COMMON_COUNT)), _FEWEST_CANDIDATES)
    candidates = top_word_indices(totals[None], n_candidates)[0]
    cosines = topics @ space.embed(candidates).T
    weights = np.zeros((len(topics), len(totals)))
    for topic, nearest in enumerate(top_word_indices(cosines, _N_NEAREST)):
        weights[topic, candidates[nearest]] = cosines[topic, nearest]
    return weights


def drop_redundant_words(weights: np.ndarray, diversity: float, space: WordSpace) -> None:
    """Zero words, in place, until each topic's top ten have maximal marginal relevance."""
    candidates = top_word_indices(weights, _N_DIVERSE_CANDIDATES)
    columns = np.unique(np.concatenate(candidates))
    all_vectors = space.embed(columns)
    for row, words in zip(weights, candidates, strict=True):
        if len(words) > _N_DIVERSE:
            vectors = all_vectors[np.searchsorted(columns, words)]
            chosen = _choose_diverse(vectors, space.embed_together(words, vectors), diversity)
            row[np.delete(words[: max(chosen) + 1], chosen)] = 0


def _choose_diverse(vectors: np.ndarray, target: np.ndarray, diversity: float) -> list[int]:
    relevance, overlaps = vectors @ target, vectors @ vectors.T
    chosen = [int(relevance.argmax())]
    while len(chosen) < _N_DIVERSE:
        merit = (1 - diversity) * relevance - diversity * overlaps[chosen].max(axis=0)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return chosen
