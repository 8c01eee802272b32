"""Documents' shares of the topics, estimated so that their averages are unbiased.

``transform`` gives the best guess for one document, which a prior pulls towards the middle. Means
of it therefore understate every difference between groups. A document's expected word frequencies
are Φᵀθ, so any left inverse of Φᵀ gives an estimate of θ that is noisy, and may be negative, but is
right on average. It reads nothing but the words, so a model's covariates cannot leak into it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.linalg import pinvh

from .._core._parallel import single_threaded_blas
from .._core._warnings import warn
from .._models.gibbs._estimator import GibbsLDA
from ._measures import as_distributions
from ._unwrap import FittedTopics

# Enough for the priors to be learned and the topics' sharpness to settle. A longer chain costs
# more, and wanders further from the model's topics.
_SWEEPS = 50
_SWEEPS_TO_REPAIR = 150  # enough for an idle topic to find a subject that the model missed
# A topic with fewer tokens in these documents keeps part of the model's words, in proportion,
# since a chain on so little text would only add noise.
_TOKENS_TO_REESTIMATE = 2000
# On a part of the corpus that lacks some subjects, the chain would use their topics to split the
# others. Trust fades over these total variation distances from the training shares; on two real
# corpora, the chain did more harm than good from about 0.22.
_UNLIKE_TRAINING = 0.15, 0.3
_LEAST_TRUST = 0.1  # below this, the model's topics are taken as they are
_TRUST_TO_MOVE = 0.5  # below this, a topic is mostly the model's own, and so stays itself
_MOVE_MARGIN = 0.02  # of overlap, so that near duplicates each stay themselves
# Two topics whose cosine is within this of 1 cannot be told apart, and divide their total evenly.
_SMALLEST_EIGENVALUE = 0.01
# A topic fitted to pure noise reached at most 0.45 of the largest variance that noise allows, in
# simulations with 20 to 200 tokens a document, 500 to 10,000 documents and up to 20 such topics.
_NOISE_STRENGTH = 0.5
# Weak topics of real text can be as low, but shade into the strong ones without such a gap.
_NOISE_GAP = 1.5
# The share of its tokens that a topic's words would identify. A steady footer has nearly 1.
_NOISE_DISTINCTNESS = 0.5


@dataclass(frozen=True)
class Unmixing:
    """``shares`` is documents by topics. Its rows sum to 1, or are all 0 for an empty document."""

    shares: np.ndarray
    counts: sp.csr_array  # of the words that were read
    word_scores: np.ndarray  # words by topics; a document's shares are its tokens' mean score

    @classmethod
    def of_model(cls, topics: FittedTopics, counts: sp.csr_array, sizes: np.ndarray) -> Self:
        """By the model's topics as they are. ``sizes`` are their rough shares of the tokens."""
        living, phi, counts = _readable_part(topics, counts)
        return cls._solve(phi, living, counts, sizes)

    @classmethod
    def corrected(
        cls, topics: FittedTopics, counts: sp.csr_array, sizes: np.ndarray, random_state: Any
    ) -> Unmixing:
        """By topics that a short Gibbs chain re-estimates on these documents, learning its priors.

        EM and sparsing make topics sharper than they are, which shrinks every difference in shares,
        and a model of one topic per document blurs them, which inflates it.
        """
        living, phi, counts = _readable_part(topics, counts)
        likeness = np.interp(
            np.abs(sizes - topics.topic_shares).sum() / 2, _UNLIKE_TRAINING, (1, 0)
        )
        trust = likeness * _trust(counts, sizes[living])
        if len(living) < 2 or trust.max() < _LEAST_TRUST:
            return cls._solve(phi, living, counts, sizes)
        chain = GibbsLDA(tol=0, random_state=random_state)
        chain.set_params(n_jobs=getattr(topics.estimator, "n_jobs", -1))

        is_noise = np.zeros(len(living), bool)

        def sample(start: np.ndarray, kept: np.ndarray, n_sweeps: int) -> _Sample:
            chain.set_params(n_components=len(kept), init=start, max_iter=n_sweeps).fit(counts)
            sources = _closest(chain.components_, phi, kept, trust, is_noise)
            weights = likeness * _trust(counts, sizes[living[kept]])[:, np.newaxis]
            weights[sources != kept] = 1
            found = weights * chain.components_ + (1 - weights) * phi[kept]
            return _Sample(found, sources, cls._solve(found, living[kept], counts, sizes))

        kept, subjects = np.arange(len(living)), np.setdiff1d(living, topics.background_topics)
        found = sample(phi, kept, _SWEEPS)
        is_noise[:] = np.isin(living, found.unmixing._noise_topics(subjects))
        if is_noise.any() or (found.sources != kept).any():
            # The model may have merged two subjects and left a topic idle, which takes longer.
            found = sample(found.phi, kept, _SWEEPS_TO_REPAIR)
            if noise := found.unmixing._noise_topics(subjects):
                kept = kept[~np.isin(living, noise)]
                found = sample(found.phi[kept], kept, _SWEEPS)
        if not len(idle := np.setdiff1d(living, living[found.sources])):
            return found.unmixing
        warn(
            f"The topics {idle.tolist()} are no subjects of their own in these documents: they fit "
            "noise, or parts of other topics. Their words are credited to the others, so their "
            "prevalence and effects are 0. If these are the training documents, try fewer topics "
            "or a longer fit."
        )
        credit = np.zeros((len(sizes), len(sizes)))
        credit[living[kept], living[found.sources]] = 1
        return cls(found.unmixing.shares @ credit, counts, found.unmixing.word_scores @ credit)

    @classmethod
    def _solve(
        cls, phi: np.ndarray, kept: np.ndarray, counts: sp.csr_array, sizes: np.ndarray
    ) -> Self:
        word_scores = np.zeros((counts.shape[1], len(sizes)))
        if counts.nnz:
            word_scores[:, kept] = _left_inverse(phi, sizes[kept])
        lengths = counts.sum(axis=1, dtype=np.float64)[:, np.newaxis]
        shares = counts @ word_scores
        shares /= np.where(lengths > 0, lengths, 1)
        return cls(shares, counts, word_scores)

    def _noise_topics(self, candidates: np.ndarray) -> list[int]:
        """The topics that stand apart as fitted to noise, and shrink the effects of real ones.

        A topic's strength is the variance of its true share over the largest that sampling noise
        gives any direction, the edge of the Marchenko-Pastur law. The weakest is removed first,
        since each half of a duplicated topic is weak only while the other is there.
        """
        if (moments := self.second_moments()) is None:
            return []
        word_totals, n_documents = self.counts.sum(axis=0), self.shares.any(axis=1).sum()
        n_tokens = word_totals.sum(dtype=np.float64)
        ratio = np.count_nonzero(word_totals) / n_documents
        edge = (2 * np.sqrt(ratio) + ratio) * n_documents / max(n_tokens, self.counts.nnz)
        means = self.shares.sum(axis=0) / n_documents
        variances = moments - np.outer(means, means)
        noise = (self.word_scores.T * (word_totals / n_tokens)) @ self.word_scores

        removed: list[int] = []
        n_apart, strongest = 0, 0.0
        while len(candidates):
            own_noise = np.maximum(noise.diagonal()[candidates], 1e-12)
            strengths = variances.diagonal()[candidates] / own_noise / edge
            if strengths.min() > max(_NOISE_GAP * strongest, _NOISE_STRENGTH):
                n_apart = len(removed)
            is_weak = strengths < _NOISE_STRENGTH
            is_weak &= means[candidates] / own_noise < _NOISE_DISTINCTNESS
            if not is_weak.any():
                break
            weakest = np.where(is_weak, strengths, np.inf).argmin()
            topic, strongest = int(candidates[weakest]), max(strongest, strengths[weakest])
            # What the other topics' scores would be without this one.
            parts = noise[topic] / own_noise[weakest]
            means = means - parts * means[topic]
            variances, noise = (_without(matrix, topic, parts) for matrix in (variances, noise))
            removed.append(topic)
            candidates = np.delete(candidates, weakest)
        return sorted(removed[:n_apart])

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


class _Sample(NamedTuple):
    """The outcome of a chain."""

    phi: np.ndarray
    sources: np.ndarray  # for each row of phi, its position among the model's living topics
    unmixing: Unmixing


def _readable_part(
    topics: FittedTopics, counts: sp.csr_array
) -> tuple[np.ndarray, np.ndarray, sp.csr_array]:
    """The living topics' numbers, and they and the counts in the words that they use."""
    living = np.setdiff1d(np.arange(topics.n_topics), topics.dead_topics)
    # Another modality may hold the very labels whose effect is wanted.
    columns = np.arange(counts.shape[1])[topics.modality_columns()]
    phi = topics.components[np.ix_(living, columns)]
    if not (is_used := phi.any(axis=0)).all():
        columns, phi = columns[is_used], phi[:, is_used]
    counts = counts[:, columns] if len(columns) < counts.shape[1] else counts
    return living, as_distributions(phi), counts


def _without(moments: np.ndarray, topic: int, parts: np.ndarray) -> np.ndarray:
    """The second moments of scores from which ``parts`` of one topic's score are subtracted."""
    moments = moments - np.outer(parts, moments[topic])
    return moments - np.outer(moments[:, topic], parts)


def _trust(counts: sp.csr_array, sizes: np.ndarray) -> np.ndarray:
    """How far the documents suffice to estimate each topic, from 0 to 1."""
    # Weights such as TF-IDF stand for at least a token each.
    n_tokens = max(counts.sum(dtype=np.float64), counts.nnz)
    return np.minimum(as_distributions(sizes[np.newaxis])[0] * n_tokens / _TOKENS_TO_REESTIMATE, 1)


def _closest(
    found: np.ndarray, phi: np.ndarray, kept: np.ndarray, trust: np.ndarray, is_noise: np.ndarray
) -> np.ndarray:
    """The row of ``phi`` that each topic found resembles most. It started from its row in ``kept``.

    An effect must not appear under the label of a topic that the chain has put to another use.
    """
    with single_threaded_blas():
        overlaps = np.sqrt(found) @ np.sqrt(phi).T
    overlaps[:, is_noise] = -1
    has_moved = overlaps.max(axis=1) > overlaps[np.arange(len(kept)), kept] + _MOVE_MARGIN
    return np.where(
        has_moved & (is_noise | (trust >= _TRUST_TO_MOVE))[kept], overlaps.argmax(axis=1), kept
    )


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
