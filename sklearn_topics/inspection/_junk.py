"""Tells the topics that are no subject from those that are.

Coherence alone cannot: the fragments of an encoded file always occur together, so they score best.
"""

import re

import numpy as np
import scipy.sparse as sp

from .._fitted._documents import Documents
from .._fitted._unwrap import FittedTopics
from .._fitted._words import top_columns

# Only ASCII is judged by its length, since in other scripts two characters often make a word.
_NOT_A_WORD = re.compile(r"[!-~]{1,2}|[!-~]*[0-9_][!-~]*")
_SHORT = re.compile(r"[!-~]{1,3}")
_VOCABULARY_SAMPLE = 1000  # words; enough to tell a share to within a few percent
# With fewer words or documents, freely written text would have even counts by chance.
_BOILERPLATE_WORDS, _BOILERPLATE_DOCUMENTS = 30, 10
# A text that was merely posted twice is left to the test for few documents.
_REPEATED_COPIES = 3
# Of the ten top words. Fewer may be a subject's keywords, which short texts repeat by chance.
_REPEATED_WORDS = 5
# In shuffled copies of ten corpora, the words that a fit had picked exceeded their expected pairs
# by up to this share plus this many standard deviations. Real topics exceeded them far more.
_CHANCE_MARGIN, _CHANCE_DEVIATIONS = 0.05, 4
# Without repeats, a word in more of the documents than this has fewer pairs than tokens would.
_SATURATED_SHARE = 0.25


def junk_reasons(
    topics: FittedTopics,
    top: list[np.ndarray],
    documents: Documents | None,
    coherence: np.ndarray | None,
) -> np.ndarray:
    """Why each topic is junk, or an empty string. ``top`` holds the columns of its top words."""
    reasons = np.full(topics.n_topics, "", dtype=object)
    is_debris = _mostly(_NOT_A_WORD, 0.6, topics, top)
    if documents is not None:
        reasons[_is_chance(documents, top)] = "chance"
        reasons[_is_one_repeated_text(documents, top)] = "repeated text"
        n_sources = _documents_holding_half(documents)
        # Against the documents that a topic of this size would fill.
        concentration = n_sources / np.maximum(documents.shares * len(documents), 1)
        # Words such as "sql" are short too, but they are spread over many documents.
        is_debris |= _mostly(_SHORT, 0.8, topics, top) & (concentration < 0.2) & (n_sources > 0)
        # One long FAQ may hold half of a real subject, but then other documents are about it too.
        is_lonely = documents.main_topic_counts <= 5
        reasons[is_lonely & np.isin(n_sources, (1, 2)) & (concentration < 0.05)] = "few documents"
        reasons[_is_boilerplate(documents)] = "boilerplate"
    if coherence is not None:
        reasons[coherence < -0.05] = "incoherent"
    reasons[is_debris] = "debris"
    reasons[topics.background_topics] = ""
    reasons[topics.dead_topics] = "dead"
    return reasons


def _mostly(
    pattern: re.Pattern[str], share: float, topics: FittedTopics, top: list[np.ndarray]
) -> np.ndarray:
    """Whether such a share of each topic's words match, unless most of the vocabulary does."""
    words = topics.plain_words

    def matching(some: np.ndarray) -> float:
        return sum(pattern.fullmatch(word) is not None for word in some) / max(len(some), 1)

    # Product codes or genes are what such a corpus is about.
    if matching(words[:: len(words) // _VOCABULARY_SAMPLE + 1]) > 0.5:
        return np.zeros(len(top), bool)
    return np.array([matching(words[columns]) >= share for columns in top])


def _is_chance(documents: Documents, top: list[np.ndarray]) -> np.ndarray:
    """Whether each topic's top words share documents no more than shuffled tokens would.

    Coherence cannot tell, since long documents hold every common word. This counts the pairs of
    tokens within documents instead, whose number under shuffling follows from the lengths.
    """
    is_chance = np.zeros(len(top), bool)
    # Among the documents of one subject, that subject's words may well fall at random.
    is_dominant = documents.shares > np.maximum(documents.topics.topic_shares + 0.25, 0.5)
    if is_dominant.any():
        return is_chance
    tokens = documents.tokens
    has_repeats = tokens.counts.max(initial=0) > 1 and not (tokens.counts % 1).any()
    if not has_repeats:
        tokens = tokens.with_counts(np.ones(tokens.n_entries, np.float32))
    lengths = tokens.document_totals
    # With these weights a document counts by its length, not by the square of it.
    weights = (lengths > 1) / np.maximum(lengths - 1, 1)
    by_word = tokens.to_csr()[:, np.concatenate(top)].tocsc().astype(float)
    stops = np.cumsum([len(columns) for columns in top])
    for topic, (columns, stop) in enumerate(zip(top, stops, strict=True)):
        counts = by_word[:, stop - len(columns) : stop]
        shares = (lengths > 1) @ counts / max(lengths[lengths > 1].sum(), 1)
        totals, squares = counts.sum(axis=1), counts.power(2).sum(axis=1)
        # Pairs of two different top words, and pairs of the same one.
        observed = np.array([totals**2 - squares, squares - totals]) @ weights / 2
        odds = np.array([shares.sum() ** 2 - shares @ shares, shares @ shares]) / 2
        expected = odds * lengths[lengths > 1].sum()
        noise = _CHANCE_DEVIATIONS * np.sqrt(odds * (lengths @ weights))
        frequencies = tokens.document_frequencies[columns] / tokens.n_documents
        # Too few documents would hide even twice the expected pairs, which shows nothing.
        can_tell = expected[0] > noise[0] and (has_repeats or frequencies.max() < _SATURATED_SHARE)
        is_chance[topic] = can_tell and all(observed < (1 + _CHANCE_MARGIN) * expected + noise)
    return is_chance


def _is_boilerplate(documents: Documents) -> np.ndarray:
    """Whether half of each topic's top words occur equally often in all of its documents.

    Written freely, a word's count has a variance of at least its mean; copied, it has none.
    """
    is_copied = np.zeros(documents.topics.n_topics, bool)
    values = documents.tokens.counts
    # Weights and binary counts are even by nature.
    if (values % 1).any() or values.max(initial=0) <= 1:
        return is_copied
    counts = documents.tokens.to_csr()
    for topic, columns in enumerate(top_columns(documents.topics, _BOILERPLATE_WORDS)):
        rows = np.flatnonzero(documents.main_topics == topic)
        if len(rows) >= _BOILERPLATE_DOCUMENTS:
            block = counts[rows][:, columns].toarray()
            n_even = np.count_nonzero(block.var(axis=0) < 0.15 * block.mean(axis=0))
            is_copied[topic] = n_even >= _BOILERPLATE_WORDS / 2
    return is_copied


def _is_one_repeated_text(documents: Documents, top: list[np.ndarray]) -> np.ndarray:
    """Whether half of each topic's top words come mostly from the copies of one text."""
    is_repeated = np.zeros(len(top), bool)
    groups = documents.copy_groups
    is_often_copied = np.bincount(groups)[groups] >= _REPEATED_COPIES
    if not is_often_copied.any():
        return is_repeated
    used = np.unique(np.concatenate(top))
    by_word = abs(documents.tokens.to_csr()[:, used]).tocsc()
    for topic, columns in enumerate(top):
        entries = by_word[:, np.searchsorted(used, columns)].tocoo()
        parts = entries.data * documents.mixtures[entries.row, topic]
        totals = np.bincount(entries.col, parts, len(columns))
        by_group = sp.coo_array(
            (parts * is_often_copied[entries.row], (groups[entries.row], entries.col)),
            entries.shape,
        )
        by_group.sum_duplicates()
        sources = by_group.row[by_group.data > totals[by_group.col] / 2]
        is_repeated[topic] = np.bincount(sources).max(initial=0) >= _REPEATED_WORDS
    return is_repeated


def _documents_holding_half(documents: Documents) -> np.ndarray:
    """For each topic, the fewest documents that hold half of its tokens."""
    tokens = np.multiply(documents.mixtures.T, documents.lengths, order="C")
    tokens.sort(axis=1)
    running = tokens.cumsum(axis=1, out=tokens)
    return np.count_nonzero(running > running[:, -1:] / 2, axis=1)
