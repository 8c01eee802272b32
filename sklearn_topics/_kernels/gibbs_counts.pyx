"""The Gibbs sampler's bookkeeping: tokens from entries, counts from tokens, and histograms."""

import numpy as np

from cython cimport view
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from .common cimport offset_t, word_t
from .gibbs_common cimport count_t, document_t, topic_t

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

    ``token_weights``, which may be None, are multiples of ``unit``. If the other two are None as
    well, only the cursors move, which counts the tokens.
    """
    cdef Py_ssize_t d, at, first, n_tokens
    cdef offset_t i
    cdef bint weighted = token_weights is not None, writes = token_words is not None
    with nogil:
        for d in range(documents.shape[0]):
            for i in range(indptr[documents[d]], indptr[documents[d] + 1]):
                n_tokens = count_tokens(counts[i], most_tokens)
                first = cursors[word_groups[words[i]]]
                cursors[word_groups[words[i]]] = first + n_tokens
                for at in range(first, first + n_tokens * writes):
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
    """Add tokens to the fixed-point counts of their ``rows``, and return each column's gain.

    No ``weights`` means ones.
    """
    cdef Py_ssize_t i
    cdef bint weighted = weights is not None
    cdef float weight
    result = np.zeros(out.shape[1])
    cdef double[::1] totals = result
    with nogil:
        for i in range(topics.shape[0]):
            weight = weights[i] if weighted else 1
            out[rows[i], topics[i]] += <count_t>(weight * scales[rows[i]])
            totals[topics[i]] += weight
    return result


def add_weights(
    const word_t[::1] words, const float[::1] weights, const topic_t[::1] topics, double[:, ::1] out
):
    """Add the tokens' exact weights to ``out`` (words by topics). No ``weights`` means ones."""
    cdef Py_ssize_t i
    cdef bint weighted = weights is not None
    with nogil:
        for i in range(topics.shape[0]):
            out[words[i], topics[i]] += weights[i] if weighted else 1


def add_whole_counts(
    const count_t[:, ::1] counts,
    const float[::1] scales,
    const float[::1] priors,
    double[:, ::1] out,
):
    """Add to ``out`` the ``counts``, less the ``priors`` that ``add_scaled`` gave their rows."""
    cdef Py_ssize_t row, topic
    cdef const count_t *source
    cdef double *target
    cdef count_t prior
    cdef double factor
    with nogil:
        for row in range(out.shape[0]):
            source, target = &counts[row, 0], &out[row, 0]
            prior, factor = max(<count_t>priors[row], 1), 1.0 / scales[row]
            for topic in range(out.shape[1]):
                target[topic] += (source[topic] - prior) * factor


def add_scaled(
    const float[:, ::view.contiguous] values,
    const float[::1] factors,
    const float[::1] offsets,
    int sign,
    count_t[:, ::1] out,
):
    """Add or subtract ``values`` times each row's factor, plus its offset.

    At least 1 goes to each place, so that no topic is ruled out.
    """
    cdef Py_ssize_t row, topic
    cdef const float *source
    cdef count_t *target
    cdef float factor, offset
    with nogil:
        for row in range(out.shape[0]):
            source, target = &values[row, 0], &out[row, 0]
            factor, offset = factors[row], offsets[row]
            for topic in range(values.shape[1]):
                target[topic] += sign * max(<count_t>(source[topic] * factor + offset), 1)


cdef inline Py_ssize_t nearest_bin(float value, Py_ssize_t n_bins) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &value, sizeof(bits))
    cdef Py_ssize_t position = (bits + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS
    return min(max(position - FIRST_BIN, 0), n_bins - 1)


def add_histograms(const count_t[:, ::1] counts, const float[::1] scales, int64_t[:, ::1] out):
    """Count each column's positive values in ``out`` (bins by topics), by the nearest bin value."""
    cdef Py_ssize_t row, topic, i, n_positive
    cdef topic_t[::1] positive = np.empty(out.shape[1], np.uint16)
    with nogil:
        for row in range(counts.shape[0]):
            n_positive = 0
            for topic in range(out.shape[1]):  # without a branch, which could not be predicted
                positive[n_positive] = topic
                n_positive += counts[row, topic] > 0
            for i in range(n_positive):
                topic = positive[i]
                out[nearest_bin(counts[row, topic] / scales[row], out.shape[0]), topic] += 1


def add_list_histograms(const int32_t[::1] starts, const topic_t[::1] topics, int64_t[:, ::1] out):
    """The same, from the rows' tokens."""
    cdef int32_t[::1] counts = np.zeros(out.shape[1], np.int32)
    cdef Py_ssize_t row, i, topic
    with nogil:
        for row in range(starts.shape[0] - 1):
            for i in range(starts[row], starts[row + 1]):
                counts[topics[i]] += 1
            for i in range(starts[row], starts[row + 1]):
                topic = topics[i]
                out[nearest_bin(counts[topic], out.shape[0]), topic] += counts[topic] > 0
                counts[topic] = 0
