"""How badly the topics explain each document, by the measure that suits the model."""

import numpy as np

from .._core.linalg._membership import membership
from ._documents import Documents
from ._residuals import Residuals

# Well-explained tokens added to each document, so that a word or two cannot top the ranking.
_PSEUDO_TOKENS = 2
# What the other documents' evidence counts for beside a document's own. More favours new
# subjects that are close to old ones; less favours single odd documents.
_POOLING_WEIGHT = 4


def document_novelty(documents: Documents, pool: bool = True) -> np.ndarray:
    if documents.topics.has_embeddings:
        return _by_distance(documents, pool)
    if documents.topics.is_signed:
        return _by_reconstruction(documents)
    return _by_likelihood(documents, pool)


def _by_likelihood(documents: Documents, pool: bool) -> np.ndarray:
    """The shortfall in log-likelihood per token, from what a topic's own words would reach."""
    residuals = Residuals(documents)
    corpus, phi = residuals.corpus, residuals.phi
    # Half of the tokens may come from a new subject, whose words are rarer than the old ones'.
    rival = np.sqrt(residuals.unigram) + 1e-30
    rival /= rival.sum()
    usual_gain = documents.topics.topic_shares @ np.einsum("tw,tw->t", phi, np.log1p(phi / rival))
    gains = np.log1p(residuals.probabilities / rival[corpus.words])
    if pool:
        gains -= _POOLING_WEIGHT * residuals.log_excess[corpus.words]
    # The entries may be weights, so take their mean, and count the tokens before weighting.
    mean_gains = residuals.sum_by_document(corpus.counts * gains) / (corpus.document_totals + 1e-30)
    n_known = documents.tokens.to_csr()[:, residuals.columns].sum(axis=1, dtype=float)
    n_tokens = n_known + documents.n_unknown_tokens
    return (usual_gain * n_tokens - mean_gains * n_known) / (n_tokens + _PSEUDO_TOKENS)


def _by_reconstruction(documents: Documents) -> np.ndarray:
    """The share of the squared norm that lies outside the topics' span. Unknown words all do."""
    basis = np.linalg.qr(documents.topics.components[documents.topics.topic_shares > 0].T).Q
    counts = documents.counts.astype(float)
    inside = np.square(counts @ basis).sum(axis=1) / (counts.power(2).sum(axis=1) + 1e-300)
    n_known = abs(documents.tokens.to_csr()).sum(axis=1, dtype=float)
    n_tokens = n_known + documents.n_unknown_tokens
    return (n_tokens - inside * n_known) / (n_tokens + _PSEUDO_TOKENS)


def _by_distance(documents: Documents, pool: bool) -> np.ndarray:
    """The cosine distance, plus how far the document lies along the drift of its topic's others."""
    embeddings, centers = documents.embeddings, documents.topics.estimator.topic_embeddings_
    cosines = np.einsum("nd,kd->nk", embeddings, centers)
    nearest, closeness = cosines.argmax(axis=1), cosines.max(axis=1)
    scores = (1 - closeness).astype(float)
    if pool:
        offsets = embeddings - closeness[:, None] * centers[nearest]
        others = (membership(nearest) @ offsets)[nearest] - offsets
        drifts = np.einsum("nd,nd->n", offsets, others) / np.bincount(nearest)[nearest]
        scores += _POOLING_WEIGHT * drifts
    return scores * embeddings.any(axis=1)
