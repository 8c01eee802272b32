"""Find the documents that are about something on which a model was not trained.

A poor fit is no evidence of that, since a model with few topics fits many old subjects poorly.
The evidence is a set of words that occur together, far more often than they did in training.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from scipy.cluster import hierarchy
from scipy.special import kl_div
from sklearn.preprocessing import normalize

from .._core._copies import first_of_each
from .._core._corpus import Corpus
from .._core.linalg._membership import membership
from .._core.linalg._ranking import largest
from .._fitted._residuals import Residuals
from ._batch import Batch

# A subject's three most surprising words must reach this log-likelihood ratio between them. The
# most that chance gives among tens of thousands of words is about 20.
_N_TESTED_WORDS, _LEAST_EVIDENCE = 3, 27
_N_KEY_WORDS = 10  # among which those are sought; later ones say little about the subject
# Fewer documents are a thread or a template rather than a subject.
_FEWEST_DOCUMENTS, _LEAST_SHARE = 8, 0.002
# Of what is typical of documents with a subject's words. Lower takes in those that only mention it.
_MEMBERSHIP = 0.4
_N_ITERATIONS = 6  # from one word to a subject's documents, which seldom change after four
_MOST_FAILURES = 10  # The words come best first, so more tries seldom find another subject.
# An entry counts as at most this many typical ones, or one huge document would skew a word's rate.
_LARGEST_ENTRY = 5
# Groups are one subject if their documents are this alike, relative to those within each group.
# Higher leaves a subject in pieces; at half of this, neighbouring subjects merge.
_SAME_SUBJECT = 0.15


def find_subjects(batch: Batch) -> np.ndarray:
    """Each document's new subject, with the clearest first, or -1. Only typical ones are marked."""
    residuals = Residuals(batch)
    distinct = first_of_each(batch.copy_groups)
    corpus = residuals.corpus.take(distinct)
    labels = np.full(len(distinct), -1)
    if not corpus.n_entries:
        return np.full(len(batch), -1)
    expected, dispersion = _expected_documents(residuals, corpus, batch.mixtures[distinct])
    frequencies = corpus.document_frequencies.astype(float)
    words = np.flatnonzero(_excess(frequencies, expected))
    occurs = corpus.to_csr()[:, words].sign().astype(float)
    # Damped, since a long document holds any word more often.
    scales = (np.diff(corpus.indptr) + 5.0) ** -0.5
    for subject, members in enumerate(_grow_groups(occurs, scales, expected[words], dispersion)):
        labels[members] = subject
    if labels.max() > 0:
        labels = _join_alike(labels, occurs * _excess(frequencies, expected)[words])
    return labels[batch.copy_groups]


def _expected_documents(
    residuals: Residuals, corpus: Corpus, mixtures: np.ndarray
) -> tuple[np.ndarray, float]:
    """In how many documents each word should be, and the variance of that relative to Poisson's."""
    frequencies = np.maximum(corpus.document_frequencies, 1)
    typical = np.exp(corpus.with_counts(np.log(corpus.counts)).word_totals / frequencies)
    corpus = corpus.with_counts(np.minimum(corpus.counts, _LARGEST_ENTRY * typical[corpus.words]))
    topic_tokens, n_tokens = corpus.document_totals @ mixtures, corpus.word_totals.sum()
    trained = residuals.documents.topics.family.word_totals[residuals.columns]
    if trained.any():
        growth = n_tokens / trained.sum()
        # A batch may favour some old topics, and their words with them.
        shares = residuals.documents.topics.topic_shares
        favour = (
            (topic_tokens * (shares > 0)) @ residuals.phi / (n_tokens * residuals.unigram + 1e-30)
        )
        # An unknown word may have been just too rare for the vocabulary.
        totals = growth * np.maximum(trained, trained[trained > 0].min()) * np.maximum(favour, 1)
    else:
        growth, totals = 1, topic_tokens @ residuals.phi
    entries = np.where(corpus.word_totals > 0, corpus.word_totals / frequencies, 1)
    return totals / entries + 0.5 + growth / 2, 1 + growth


def _excess(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The share of each word's documents that is beyond expectation, by a standard deviation."""
    return np.maximum(1 - (expected + np.sqrt(expected)) / np.maximum(observed, 1), 0)


def _grow_groups(
    occurs: sp.csr_array, scales: np.ndarray, expected: np.ndarray, dispersion: float
) -> Iterator[np.ndarray]:
    """From each surprising word to its documents, from those to their words, and so on."""
    observed, n_failures = occurs.sum(axis=0), 0
    fewest = max(_FEWEST_DOCUMENTS, _LEAST_SHARE * len(scales))
    is_tried = np.zeros(len(observed), bool)
    while n_failures < _MOST_FAILURES:
        evidence = np.where(observed > expected, kl_div(observed, expected), 0) / dispersion
        untried = np.where(is_tried, 0, evidence)
        if untried.max(initial=0) * _N_TESTED_WORDS < _LEAST_EVIDENCE:
            return
        excess, weights = _excess(observed, expected), np.zeros(len(observed))
        weights[untried.argmax()] = is_tried[untried.argmax()] = True
        for _ in range(_N_ITERATIONS):
            scores = occurs @ (excess * weights) * scales
            members = scores * scores.sum() > _MEMBERSHIP * (scores @ scores)
            among_members = occurs[members].sum(axis=0)
            weights = excess * among_members**2 / np.maximum(observed, 1)
        best = np.sort(evidence[largest(weights, _N_KEY_WORDS, above=0)])[-_N_TESTED_WORDS:]
        if best.sum() < _LEAST_EVIDENCE or members.sum() < fewest:
            n_failures += 1
            continue
        yield members
        scales, observed = scales * ~members, observed - among_members


def _join_alike(labels: np.ndarray, features: sp.csr_array) -> np.ndarray:
    """A subject with many rare words, such as a sport with its teams, is found in pieces."""
    members = membership(labels)
    sizes = members.sum(axis=1).astype(float)
    sums = members @ normalize(features)
    products = (sums @ sums.T).toarray()
    # Without each document's product with itself, which would make small groups look tight.
    within = np.maximum((products.diagonal() - sizes) / (sizes * (sizes - 1)), 1e-12)
    similarities = products / np.outer(sizes, sizes) / np.sqrt(np.outer(within, within))
    distances = np.maximum(1 - similarities[np.triu_indices(len(sizes), 1)], 0)
    joined = hierarchy.cut_tree(hierarchy.linkage(distances, "average"), height=1 - _SAME_SUBJECT)
    return np.append(joined, -1)[labels]
