"""The Gibbs sampler's bookkeeping: tokens from entries, counts from tokens, and histograms."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from .common cimport offset_t, word_t

cdef enum:
    # A histogram's bin is a float's exponent and first four bits: whole counts to 32 are exact.
    DROPPED_BITS = 19
    FIRST_BIN = (127 - 8) << 4  # holds 2 ** -8

BIN_VALUES = (
    (np.arange(FIRST_BIN, 255 << 4, dtype=np.uint32) << DROPPED_BITS).view(np.float32).astype(float)
)


cdef inline int count_tokens(float count, int most) noexcept nogil:
    cdef int whole = <int>min(count, <float>most)
    return min(whole + (whole < count), most)


def measure_cells(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    int most_tokens,
    const document_t[::1] documents,
    const int32_t[::1] word_groups,
    int64_t[::1] out,
):
    """Add to ``out`` the tokens that ``documents`` have in each group of words.

    Returns whether any of them has a weight other than 1.
    """
    cdef Py_ssize_t d
    cdef offset_t i
    cdef int n_tokens
    cdef bint weighted = False
    with nogil:
        for d in range(documents.shape[0]):
            for i in range(indptr[documents[d]], indptr[documents[d] + 1]):
                n_tokens = count_tokens(counts[i], most_tokens)
                out[word_groups[words[i]]] += n_tokens
                weighted |= n_tokens != counts[i]
    return weighted


def fill_cells(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    int most_tokens,
    const document_t[::1] documents,
    const int32_t[::1] word_groups,
    double unit,
    int64_t[::1] cursors,
    document_t[::1] token_documents,
    word_t[::1] token_words,
    float[::1] token_weights,
):
    """Cut entries into tokens of equal weight, and write each at the cursor of its word's group.

    ``token_weights``, which may be None, are multiples of ``unit``.
    """
    cdef Py_ssize_t d, at, first, n_tokens
    cdef offset_t i
    cdef bint weighted = token_weights is not None
    with nogil:
        for d in range(documents.shape[0]):
            for i in range(indptr[documents[d]], indptr[documents[d] + 1]):
                n_tokens = count_tokens(counts[i], most_tokens)
                first = cursors[word_groups[words[i]]]
                cursors[word_groups[words[i]]] = first + n_tokens
                for at in range(first, first + n_tokens):
                    token_documents[at] = documents[d]
                    token_words[at] = words[i]
                    if weighted:
                        token_weights[at] = counts[i] / (unit * n_tokens)


def add_tokens(
    const int32_t[::1] rows,
    const float[::1] weights,
    const topic_t[::1] topics,
    const float[::1] scales,
    count_t[:, ::1] out,
):
    """Add tokens to the fixed-point counts of their ``rows``. No ``weights`` means ones."""
    cdef Py_ssize_t i
    cdef bint weighted = weights is not None
    with nogil:
        for i in range(topics.shape[0]):
            out[rows[i], topics[i]] += <count_t>((weights[i] if weighted else 1) * scales[rows[i]])


def add_weights(
    const word_t[::1] words, const float[::1] weights, const topic_t[::1] topics, double[:, ::1] out
):
    """Add the tokens' exact weights to ``out`` (words by topics). No ``weights`` means ones."""
    cdef Py_ssize_t i
    cdef bint weighted = weights is not None
    with nogil:
        for i in range(topics.shape[0]):
            out[words[i], topics[i]] += weights[i] if weighted else 1


def add_prior(const float[::1] by_row, const float[::1] by_topic, int sign, count_t[:, ::1] out):
    """Add or subtract the outer product, at least 1 in each place so that no topic is ruled out."""
    cdef Py_ssize_t row, topic
    cdef count_t *counts
    cdef float factor
    with nogil:
        for row in range(out.shape[0]):
            counts, factor = &out[row, 0], by_row[row]
            for topic in range(by_topic.shape[0]):
                counts[topic] += sign * max(<count_t>(factor * by_topic[topic]), 1)


def add_histograms(const count_t[:, ::1] counts, const float[::1] scales, int64_t[:, ::1] out):
    """Count each column's positive values in ``out`` (bins by topics), by the nearest bin value."""
    cdef Py_ssize_t row, topic, i, n_positive, position, last = out.shape[0] - 1
    cdef topic_t[::1] positive = np.empty(out.shape[1], np.uint16)
    cdef float value
    cdef uint32_t bits
    with nogil:
        for row in range(counts.shape[0]):
            n_positive = 0
            for topic in range(out.shape[1]):  # without a branch, which could not be predicted
                positive[n_positive] = topic
                n_positive += counts[row, topic] > 0
            for i in range(n_positive):
                value = counts[row, positive[i]] / scales[row]
                memcpy(&bits, &value, sizeof(bits))
                position = (bits + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS
                out[min(max(position - FIRST_BIN, 0), last), positive[i]] += 1
