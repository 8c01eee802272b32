"""The Gibbs sampler's bookkeeping: tokens from entries, counts from tokens, and histograms."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from .common cimport offset_t, word_t

cdef enum:
    MOST_TOKENS = 128
    # A histogram's bin is a float's exponent and first four bits: whole counts to 32 are exact.
    DROPPED_BITS = 19
    FIRST_BIN = (127 - 8) << 4  # holds 2 ** -8

MAX_TOKENS_PER_ENTRY = MOST_TOKENS
BIN_VALUES = (
    (np.arange(FIRST_BIN, 255 << 4, dtype=np.uint32) << DROPPED_BITS).view(np.float32).astype(float)
)


cdef inline int count_tokens(float count) noexcept nogil:
    cdef int whole = <int>min(count, <float>MOST_TOKENS)
    return min(whole + (whole < count), <int>MOST_TOKENS)


def measure_cells(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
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
                n_tokens = count_tokens(counts[i])
                out[word_groups[words[i]]] += n_tokens
                weighted |= n_tokens != counts[i]
    return weighted


def fill_cells(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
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
                n_tokens = count_tokens(counts[i])
                first = cursors[word_groups[words[i]]]
                cursors[word_groups[words[i]]] = first + n_tokens
                for at in range(first, first + n_tokens):
                    token_documents[at] = documents[d]
                    token_words[at] = words[i]
                    if weighted:
                        token_weights[at] = counts[i] / (unit * n_tokens)


def add_to_words(
    const word_t[::1] words,
    const float[::1] weights,
    const topic_t[::1] topics,
    count_t[:, ::1] word_counts,
    const float[::1] word_scales,
    double[::1] topic_totals,
):
    """Add the tokens to the words' counts and to the totals. No ``weights`` means ones."""
    cdef Py_ssize_t i
    cdef bint weighted = weights is not None
    cdef float weight
    with nogil:
        for i in range(topics.shape[0]):
            weight = weights[i] if weighted else 1
            word_counts[words[i], topics[i]] += fixed_point(weight, word_scales[words[i]])
            topic_totals[topics[i]] += weight


def add_histograms(const count_t[:, ::1] counts, const float[::1] scales, int64_t[:, ::1] out):
    """Count each column's positive values in ``out`` (bins by topics), by the nearest bin value."""
    cdef Py_ssize_t row, topic, position, last = out.shape[0] - 1
    cdef float value, unit
    cdef uint32_t bits
    with nogil:
        for row in range(counts.shape[0]):
            unit = 1 / scales[row]
            for topic in range(out.shape[1]):
                if counts[row, topic] > 0:
                    value = counts[row, topic] * unit
                    memcpy(&bits, &value, sizeof(bits))
                    position = (bits + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS
                    out[min(max(position - FIRST_BIN, 0), last), topic] += 1
