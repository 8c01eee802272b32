"""Notice that a stream has reached a new subject, and make room for it among the topics.

Arrays of topics are words by topics here.
"""

from typing import NamedTuple

import numpy as np

from .._core._corpus import Corpus
from .._core._modalities import Modalities
from .._core._parallel import Workers
from .._core.linalg._dense import unit_rows
from .._core.linalg._membership import membership
from .._core.linalg._ranking import largest
from .._core.linalg._ward import ward_clusters
from ._kmeans import cluster_documents

# A word bursts once it is e¹² times likelier to occur at 8 times its expected rate than at that
# rate: six documents for an unknown word. Lower values notice sooner, and more often by chance.
_BURST_RATE, _BURST_EVIDENCE = 8, 12
_LEAST_SHARE = 0.01  # of a batch's documents; fewer are not worth the search for topics
_MIXTURE_WORDS, _MIXTURE_ITERATIONS = 2000, 10  # the rates need only be right within a factor
_DOCUMENTS_PER_TOPIC = 10  # at least, for a cluster to be more than noise
_SPARE_TOPICS = 2  # times a subject's fair share; merging sorts out those that are too many
# The cosine between their distinctive words from which new material is part of a topic's subject.
# In forum posts, known subjects have more than this, and unknown ones mostly less.
_SAME_SUBJECT = 0.3


class Bursts(NamedTuple):
    """The words that a batch holds far more often than the topics can explain."""

    evidence: np.ndarray  # by word, for the next batch
    words: np.ndarray  # whether each bursts
    mixture: np.ndarray  # of the topics, in the batch as a whole
    threshold: float = np.inf  # the share of its words that makes a document a new one
    share: float = 0  # of the batch's tokens that are in such documents

    def is_new(self, corpus: Corpus) -> np.ndarray:
        return _shares_of(self.words, corpus) >= self.threshold

    def without_documents(self, corpus: Corpus) -> Corpus:
        return corpus.weighted(np.repeat(~self.is_new(corpus), np.diff(corpus.indptr)))


class NewTopics(NamedTuple):
    phi: np.ndarray
    totals: np.ndarray
    activity: np.ndarray  # the share of the batch in each earlier topic, and then in each new one


def find_bursts(
    batch: Corpus,
    phi: np.ndarray,
    word_totals: np.ndarray,
    evidence: np.ndarray,
    modalities: Modalities,
    living: np.ndarray,
) -> Bursts:
    """Page's cumulative sum test on each word. Evidence adds up, so tiny batches work too.

    It counts documents, since one document may repeat a word any number of times.
    """
    totals, frequencies = batch.word_totals, batch.document_frequencies
    mixture = _pooled_mixture(batch, phi, living)
    rates = np.maximum(phi @ mixture.astype(phi.dtype), modalities.unigram(word_totals))
    expected = rates * modalities.totals(totals)[modalities.of_column]
    # Each word is granted one more occurrence, so that a young model is not surprised by all.
    mean_entry = totals.sum() / batch.n_entries
    expected += mean_entry * totals.sum() / word_totals.sum()
    expected /= np.where(frequencies > 0, totals / np.maximum(frequencies, 1), mean_entry)
    evidence = evidence + frequencies * np.log(_BURST_RATE) - (_BURST_RATE - 1) * expected
    evidence = evidence.clip(0, 2 * _BURST_EVIDENCE).astype(np.float32)
    bursts = Bursts(evidence, evidence > _BURST_EVIDENCE, mixture)
    if not frequencies[bursts.words].any():
        return bursts
    # Half of what is usual where such words occur: others may hold one in passing.
    shares = _shares_of(bursts.words, batch)
    threshold = shares @ shares / shares.sum() / 2
    if np.count_nonzero(is_new := shares >= threshold) < _LEAST_SHARE * batch.n_filled:
        return bursts
    share = min(batch.document_totals[is_new].sum() / totals.sum(), 1)
    return bursts._replace(threshold=threshold, share=share)


def _pooled_mixture(batch: Corpus, phi: np.ndarray, living: np.ndarray) -> np.ndarray:
    words = largest(batch.document_frequencies, _MIXTURE_WORDS, above=0)
    rows, counts, mixture = phi[words] + 1e-12, batch.word_totals[words], living / living.sum()
    for _ in range(_MIXTURE_ITERATIONS):
        mixture = mixture * ((counts / (rows @ mixture)) @ rows)
        mixture /= mixture.sum()
    return mixture


def _shares_of(words: np.ndarray, corpus: Corpus) -> np.ndarray:
    """The share of each document's distinct words that are among these."""
    running = np.r_[0, np.cumsum(words[corpus.words])]
    return np.diff(running[corpus.indptr]) / np.maximum(np.diff(corpus.indptr), 1)


def propose_topics(
    batch: Corpus,
    bursts: Bursts,
    phi: np.ndarray,
    totals: np.ndarray,
    batch_total: float,
    is_kept: np.ndarray,
    modalities: Modalities,
    rng: np.random.Generator,
    workers: Workers,
) -> NewTopics:
    """Clusters of the new documents, but for those on the subject of a topic that is kept.

    ``batch_total`` is the batch's weight, on the scale of the topics' ``totals``.
    """
    documents = batch.take(np.flatnonzero(bursts.is_new(batch)))
    fair = len(totals) * bursts.share * batch_total / (batch_total + totals.sum())
    n_new = int(min(np.ceil(_SPARE_TOPICS * fair), documents.n_documents // _DOCUMENTS_PER_TOPIC))
    labels = np.zeros(documents.n_documents, int)
    if n_new > 1:
        labels = cluster_documents(documents, n_new, rng, workers)
    members = membership(labels)[np.unique(labels[labels >= 0])].astype(float)
    counts = (members @ documents.to_csr()).toarray()
    new, shares = np.array(list(map(modalities.unigram, counts))), counts.sum(axis=1)
    if is_kept.any():
        average = np.sqrt(phi @ totals / (totals.sum() or 1))
        first, second = (unit_rows((np.sqrt(p) - average).clip(0)) for p in (new, phi.T[is_kept]))
        is_other = (first @ second.T).max(axis=1) < _SAME_SUBJECT
        new, shares = new[is_other], shares[is_other]
    shares = shares / batch.word_totals.sum()
    activity = np.r_[bursts.mixture * max(1 - shares.sum(), 0), shares]
    return NewTopics(new.T, shares * batch_total, activity)


def make_room(
    phi: np.ndarray, totals: np.ndarray, new: NewTopics, is_kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge the closest topics, old or new, until there are as many as before.

    Returns the topics, their totals, and which earlier topics each holds. A merged topic takes
    the place of its largest member, and the new ones take the places that fall free.
    """
    n_topics, sizes = len(totals), np.r_[totals, new.totals]
    free = np.flatnonzero(np.r_[~is_kept, np.ones(len(new.totals), bool)])
    pool = np.hstack([phi, new.phi], dtype=phi.dtype)
    # A subject that fills the batch counts as an average topic, since more of it is coming.
    weights = sizes / sizes.sum() + new.activity / n_topics
    roots = unit_rows(np.sqrt(pool.T[free], dtype=np.float32))
    overlaps = (roots @ roots.T).astype(float)
    labels = ward_clusters(overlaps, weights[free], len(free) - len(new.totals))

    places, arrivals = np.arange(len(sizes)), []
    for group in (free[labels == label] for label in np.unique(labels)):
        if len(old := group[group < n_topics]):
            # The step on the batch finds the tokens of a new topic that joins an old one.
            places[group] = -1
            places[old] = old[sizes[old].argmax()]
        else:
            arrivals.append(group)
    vacant = np.flatnonzero(places[:n_topics] != np.arange(n_topics))
    for group, place in zip(arrivals, vacant, strict=True):
        places[group] = place
    members = np.arange(n_topics)[:, None] == places
    merged, phi = members @ sizes, pool[:, :n_topics].copy()
    for place in np.r_[vacant, places[vacant]]:
        if merged[place]:
            mean = pool[:, members[place]] @ (sizes[members[place]] / merged[place])
            phi[:, place] = mean.clip(max=1)
    return phi, merged, members[:, :n_topics]
