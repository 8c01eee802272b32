"""Documents' shares of the topics, estimated so that their averages are unbiased.

``transform`` gives the best guess for one document, which a prior pulls towards the middle. Means
of it therefore understate every difference between groups. A document's expected word frequencies
are Φᵀθ, so any left inverse of Φᵀ gives an estimate of θ that is noisy, and may be negative, but is
right on average. It reads nothing but the words, so a model's covariates cannot leak into it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.linalg import pinvh

from .._core._parallel import single_threaded_blas
from .._models.gibbs._estimator import GibbsLDA
from ._measures import as_distributions
from ._unwrap import FittedTopics

# Enough for the priors to be learned and the topics' sharpness to settle. A longer chain costs
# more, and wanders further from the model's topics.
_SWEEPS = 50
# A topic with fewer tokens in these documents keeps part of the model's words, in proportion,
# since a chain on so little text would only add noise.
_TOKENS_TO_REESTIMATE = 2000
# Two topics whose cosine is within this of 1 cannot be told apart, and divide their total evenly.
_SMALLEST_EIGENVALUE = 0.01


@dataclass(frozen=True)
class Unmixing:
    """``shares`` is documents by topics. Its rows sum to 1, or are all 0 for an empty document."""

    shares: np.ndarray
    counts: sp.csr_array  # of the words that were read
    word_scores: np.ndarray  # words by topics; a document's shares are its tokens' mean score

    @classmethod
    def estimate(
        cls, topics: FittedTopics, counts: sp.csr_array, sizes: np.ndarray, random_state: Any
    ) -> Self:
        """``sizes`` are the topics' approximate shares of the tokens."""
        living = np.setdiff1d(np.arange(topics.n_topics), topics.dead_topics)
        # Another modality may hold the very labels whose effect is wanted.
        columns = np.arange(counts.shape[1])[topics.modality_columns()]
        columns = columns[topics.components[np.ix_(living, columns)].any(axis=0)]
        counts = counts[:, columns] if len(columns) < counts.shape[1] else counts
        word_scores = np.zeros((len(columns), topics.n_topics))
        if counts.nnz:
            phi = as_distributions(topics.components[np.ix_(living, columns)])
            n_jobs = getattr(topics.estimator, "n_jobs", -1)
            phi = _reestimated(phi, counts, sizes[living], random_state, n_jobs)
            word_scores[:, living] = _left_inverse(phi, sizes[living])
        lengths = counts.sum(axis=1, dtype=np.float64)[:, np.newaxis]
        shares = counts @ word_scores
        shares /= np.where(lengths > 0, lengths, 1)
        return cls(shares, counts, word_scores)

    def second_moments(self) -> np.ndarray | None:
        """The mean of θθᵀ over the documents, or None if none has two different words.

        It is taken over pairs of different words, whose errors are independent.
        """
        squares = self.counts.astype(np.float64).power(2)
        lengths = self.counts.sum(axis=1, dtype=np.float64)
        has_pairs = np.diff(self.counts.indptr) > 1
        if not has_pairs.any():
            return None
        weights = np.zeros(len(lengths))
        n_pairs = (lengths**2 - squares.sum(axis=1))[has_pairs]
        weights[has_pairs] = 1 / np.maximum(n_pairs, np.finfo(float).tiny) / len(n_pairs)
        all_pairs = (self.shares.T * (weights * lengths**2)) @ self.shares
        return all_pairs - (self.word_scores.T * (weights @ squares)) @ self.word_scores


def _reestimated(
    phi: np.ndarray, counts: sp.csr_array, sizes: np.ndarray, random_state: Any, n_jobs: int | None
) -> np.ndarray:
    """The topics after a short Gibbs chain from them, which learns its priors.

    EM and sparsing make topics sharper than they are, which shrinks every difference in shares,
    and a model of one topic per document blurs them, which inflates it.
    """
    # Weights such as TF-IDF stand for at least a token each.
    n_tokens = max(counts.sum(dtype=np.float64), counts.nnz)
    trust = np.minimum(sizes * n_tokens / _TOKENS_TO_REESTIMATE, 1)[:, np.newaxis]
    if len(phi) == 1 or trust.max() < 0.1:
        return phi
    chain = GibbsLDA(
        len(phi), init=phi, max_iter=_SWEEPS, tol=0, random_state=random_state, n_jobs=n_jobs
    )
    return trust * chain.fit(counts).components_ + (1 - trust) * phi


def _left_inverse(phi: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Words by topics: the weighted least squares solution WΦᵀ(ΦWΦᵀ)⁻¹, with W = 1 / unigram."""
    # A topic that these documents lack must not give its words enormous weights.
    sizes = sizes + 0.1 / len(sizes)
    sizes /= sizes.sum()
    with single_threaded_blas():
        weighted = phi / np.maximum(sizes @ phi, np.finfo(float).tiny)
        gram = weighted @ phi.T
        norms = np.sqrt(np.maximum(gram.diagonal(), np.finfo(float).tiny))
        scale = np.outer(norms, norms)
        scores = weighted.T @ (pinvh(gram / scale, atol=_SMALLEST_EIGENVALUE) / scale)
    # Exact already, unless a direction was dropped.
    return scores + np.outer(1 - scores.sum(axis=1), sizes)
