"""How given topics and mixtures account for each entry of a corpus."""

import numpy as np

from .. import _kernels
from .._core._corpus import Corpus
from .._core.linalg._padded import as_padded


def entry_probabilities(corpus: Corpus, phi: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """``theta @ phi`` at each entry, for rows of ``theta`` that sum to 1 or 0."""
    probabilities, mixtures = np.empty(corpus.n_entries, np.float32), as_padded(theta)
    _kernels.em.infer(
        *corpus.arrays, as_padded(phi.T), len(phi), 0, mixtures, mixtures, probabilities
    )
    return probabilities
