"""How given topics and mixtures account for the entries of a corpus, and what follows from it."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .. import _kernels
from .._core._corpus import Corpus
from .._core.linalg._padded import as_padded

# Above 1, a word goes more to the part that favours it. Siblings then share fewer top words, but
# from 2 on they predict worse.
_CONTRAST = 1.5


def entry_probabilities(corpus: Corpus, phi: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """``theta @ phi`` at each entry, for rows of ``theta`` that sum to 1 or 0."""
    probabilities, mixtures = np.empty(corpus.n_entries, np.float32), as_padded(theta)
    _kernels.em.infer(
        *corpus.arrays, as_padded(phi.T), len(phi), 0, mixtures, mixtures, probabilities
    )
    return probabilities


class Sample(NamedTuple):
    """Documents from which to estimate topics, as the model saw them before."""

    corpus: Corpus
    mixtures: np.ndarray
    embeddings: np.ndarray  # without columns if the model has none

    def take(self, rows: np.ndarray) -> Sample:
        return Sample(self.corpus.take(rows), self.mixtures[rows], self.embeddings[rows])

    def ratios(self, phi: np.ndarray) -> sp.csr_array:
        """Each entry over its probability. Times θ_td φ_wt, that is the tokens of topic t."""
        probabilities = entry_probabilities(self.corpus, phi, self.mixtures)
        ratios = self.corpus.to_csr().astype(float)
        ratios.data = np.where(probabilities > 0, ratios.data / (probabilities + 1e-30), 0)
        return ratios


def divide_topic(topic: np.ndarray, counts: np.ndarray, entry: float) -> np.ndarray:
    """Share out each word of a topic among its parts, by their ``counts`` of it.

    The parts add up to the topic, and so keep what its regularizers and priors did.
    """
    sizes = counts.sum(axis=1, keepdims=True) if counts.any() else np.eye(len(counts), 1)
    sizes = sizes / sizes.sum()
    # One more entry of each word, shared by size, so that a rare word is not given to one part.
    claims = sizes * (counts / np.maximum(sizes, 1e-300) / entry + 1) ** _CONTRAST
    return topic * claims / claims.sum(axis=0)
