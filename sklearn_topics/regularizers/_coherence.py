"""The regularizer of coherence, and the co-occurrence that it gathers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

from .._core._corpus import Corpus
from .._core._validation import array_checks, check_structure
from ._base import CorpusScale, FitState, PhiRegularizer

# Top words come from the widespread ones, and the cost is the square of their number.
_N_FREQUENT_WORDS = 2000
_N_NEIGHBOURS = 10  # as many as the top words by which coherence is judged


@dataclass(eq=False, repr=False, kw_only=True)
class ImproveCoherence(PhiRegularizer):
    """Give each topic more of the words that occur together with its own.

    The addition is r_wt = Σ_v C_wv n_vt. Unless ``cooccurrence`` gives C, each of the 2,000 most
    widespread words v shares a weight of 1 among the 10 of them with which it has the highest
    positive NPMI, in a sample of the documents. With ``tau="auto"``, the relative τ is 0.2.

    Parameters
    ----------
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.
    cooccurrence : array-like or sparse matrix of shape (n_words, n_words), optional
        The matrix C, over the words of the modality.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> pairs = [("mine", ImproveCoherence())]
    >>> model = ARTMTransformer(5, regularizers=pairs, random_state=0).fit(X)
    >>> model.regularizers_["mine"]
    ImproveCoherence(relative=True, start=0, tau=0.2)
    """

    cooccurrence: Any = None

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        return {"tau": 0.2, "relative": True}

    def addition(self, state: FitState) -> np.ndarray:
        if "cooccurrence" not in state.cache:
            state.cache["cooccurrence"] = self._matrix(state)
        return (state.cache["cooccurrence"] @ state.counts.T).T

    def _matrix(self, state: FitState) -> sp.csr_array:
        if self.cooccurrence is None:
            return gather_cooccurrence(state.sample())
        n_words = len(state.word_totals)
        check_structure(self.cooccurrence, "cooccurrence")
        matrix = check_array(
            self.cooccurrence, input_name="cooccurrence", **array_checks(non_negative=False)
        )
        if matrix.shape != (n_words, n_words):
            raise ValueError(
                f"cooccurrence must have shape {(n_words, n_words)}, got {matrix.shape}."
            )
        return Corpus.from_matrix(matrix, "cooccurrence").to_csr()


def gather_cooccurrence(documents: sp.csr_array) -> sp.csr_array:
    """C_wv: the share of v's weight that goes to its neighbour w."""
    n_documents, n_words = documents.shape
    present = (documents > 0).astype(np.float32)
    words = np.argsort(-present.sum(axis=0), kind="stable")[:_N_FREQUENT_WORDS]
    present = present[:, words]
    together = (present.T @ present).toarray() / np.float32(n_documents + 1)
    alone = np.log(together.diagonal() + 1e-30)
    log_together = np.log(together + 1e-30)
    npmi = (alone[:, None] + alone - log_together) / log_together * (together > 0)
    np.fill_diagonal(npmi, 0)

    n_neighbours = min(_N_NEIGHBOURS, len(words))
    neighbours = np.argpartition(-npmi, n_neighbours - 1, axis=1)[:, :n_neighbours]
    weights = np.take_along_axis(npmi * together, neighbours, axis=1).clip(0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    positions = words[neighbours].ravel(), words.repeat(n_neighbours)
    return sp.csr_array((weights.ravel(), positions), (n_words, n_words))
