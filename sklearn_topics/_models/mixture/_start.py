"""Each document's first topic."""

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._seed_words import Seeds
from ..._core.linalg._padded import padded_zeros, transposed
from .._kmeans import cluster_documents
from ._chain import Chain
from ._topics import Priors

# The spread of the noise on keywords' merits, by which each seed settles close calls anew.
_NOISE = 0.1
# A word in more documents may be common to many subjects, so it is a keyword of last resort.
_COMMON_SHARE = 0.1
# If a few keywords take this share of the documents, they are common words, and k-means is better.
_FEW_KEYWORDS, _MOST_COVERED = 3, 0.8
# So it is for texts of more distinct words than this, where one word says little.
_MOST_WORDS = 25
# Spare topics, as a share and at least. More find a few more small subjects, and take longer.
_SPARE_SHARE, _FEWEST_SPARE = 0.5, 6
# The sweeps before the spare topics begin to be dropped, and over how many they are.
_FIRST_SWEEPS, _PRUNING_SWEEPS = 2, 3


def first_responsibilities(
    corpus: Corpus,
    n_topics: int,
    priors: Priors,
    rng: np.random.Generator,
    workers: Workers,
) -> np.ndarray:
    """Padded documents by topics. Every word of the corpus must occur.

    Sweeps join the parts of a subject, but never divide a topic that holds two. So this starts
    with too many topics, and keeps the most useful.
    """
    n_first = n_topics + max(int(_SPARE_SHARE * n_topics), _FEWEST_SPARE)
    labels = _first_labels(corpus, n_first, priors.seeds, rng, workers)
    responsibilities = padded_zeros(corpus.n_documents, n_first)
    responsibilities[labels >= 0, labels[labels >= 0]] = 1
    chain = Chain(corpus, responsibilities, n_first, priors)
    for _ in range(_FIRST_SWEEPS):
        chain.sweep()
    for sweeps_left in range(_PRUNING_SWEEPS, 0, -1):
        chain.merge_duplicates()
        n_to_drop = -(-max(chain.living.sum() - n_topics, 0) // sweeps_left)
        chain.living[np.argsort(chain.uses(), kind="stable")[:n_to_drop]] = False
        chain.sweep()

    columns = np.flatnonzero(chain.living)
    places, is_free = chain.topics[columns], ~chain.is_seeded[columns]
    places[is_free] = np.delete(np.arange(n_topics), priors.seeded)[: is_free.sum()]
    kept = padded_zeros(corpus.n_documents, n_topics)
    kept[:, places] = chain.responsibilities[:, columns]
    return kept


def _first_labels(
    corpus: Corpus, n_topics: int, seeds: Seeds, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """A topic for each document, or -1 to leave that to the first sweep.

    A short text's subject is mostly named by one word, so a topic takes the free texts that hold
    a keyword: a word that many of them have, and few others. That finds small subjects, where
    k-means would rather divide large ones.
    """
    labels = label_seeded(corpus, seeds)
    rest = np.flatnonzero(labels < 0)
    topics = np.delete(np.arange(n_topics, dtype=np.int32), [topic for topic, _ in seeds])
    merits = rng.lognormal(0, _NOISE, corpus.n_words) / corpus.document_frequencies
    merits[corpus.document_frequencies > _COMMON_SHARE * corpus.n_documents] *= 1e-9
    arrays = *corpus.arrays[:2], *transposed(corpus).arrays[:2]
    _kernels.mixture.assign_by_keywords(*arrays, merits.astype(np.float32), topics, labels)
    is_long = corpus.n_entries > _MOST_WORDS * corpus.n_documents
    if is_long or np.isin(labels, topics[:_FEW_KEYWORDS]).sum() > _MOST_COVERED * len(rest):
        clusters = cluster_documents(corpus.take(rest), len(topics), rng, workers)
        labels[rest] = np.append(topics, -1)[clusters]
    return labels


def label_seeded(corpus: Corpus, seeds: Seeds) -> np.ndarray:
    """The topic of whose seed words a document has most, or -1 if it has none."""
    labels, most = np.full(corpus.n_documents, -1, np.int32), np.zeros(corpus.n_documents)
    for topic, words in seeds:
        found = corpus.to_csr() @ np.isin(np.arange(corpus.n_words), words)
        labels[found > most] = topic
        most = np.maximum(most, found)
    return labels
