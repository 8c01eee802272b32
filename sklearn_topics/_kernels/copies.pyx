"""Groups of near copies, by MinHash with locality-sensitive hashing."""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport INT16_MAX, int16_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .common cimport offset_t, word_t
from .hashing cimport scramble

cdef enum:
    # Two sets of words with a Jaccard index of 0.7 share a band with probability 0.99.
    N_BANDS = 16
    BAND_SIZE = 4  # hashes of 16 bits, so that a band is read as one uint64
    N_HASHES = N_BANDS * BAND_SIZE
    FEWEST_SHARED = 4  # words of a near copy; unrelated titles on one subject often share three

cdef struct Rows:
    const offset_t* indptr
    const word_t* words
    const float* counts


def band_keys(const offset_t[::1] indptr, const word_t[::1] words, const float[::1] counts):
    """Keys by documents. Exact copies share the first key, and near copies one of the others."""
    result = np.empty((1 + N_BANDS, indptr.shape[0] - 1), np.uint32)
    cdef uint32_t[:, ::1] keys = result
    cdef uint16_t[N_HASHES] first_factors, second_factors
    cdef int16_t[N_HASHES] smallest
    cdef int16_t value
    cdef uint16_t first, second
    cdef uint32_t count_bits
    cdef uint64_t content, bits
    cdef Py_ssize_t document, j
    cdef offset_t i
    with nogil:
        for j in range(N_HASHES):
            first_factors[j] = <uint16_t>(scramble(j) | 1)
            second_factors[j] = <uint16_t>(scramble(j) >> 32 | 1)
        for document in range(indptr.shape[0] - 1):
            content = 0
            for j in range(N_HASHES):
                smallest[j] = INT16_MAX
            for i in range(indptr[document], indptr[document + 1]):
                bits = scramble(words[i])
                memcpy(&count_bits, &counts[i], 4)
                content += scramble(bits + count_bits)
                first, second = <uint16_t>bits, <uint16_t>(bits >> 32)
                for j in range(N_HASHES):
                    value = <int16_t>(
                        <uint32_t>first * first_factors[j] + <uint32_t>second * second_factors[j]
                    )
                    smallest[j] = value if value < smallest[j] else smallest[j]
            keys[0, document] = <uint32_t>content
            for j in range(N_BANDS):
                memcpy(&bits, &smallest[j * BAND_SIZE], 8)
                keys[1 + j, document] = <uint32_t>scramble(bits)
    return result


cdef double similarity(Rows rows, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """The weighted Jaccard index of two documents, or the share of equal counts if that is less.

    Long documents on one narrow subject have similar counts by chance, but seldom equal ones.
    """
    cdef offset_t i = rows.indptr[a], i_stop = rows.indptr[a + 1]
    cdef offset_t j = rows.indptr[b], j_stop = rows.indptr[b + 1]
    cdef double x, y, total = 0, distance = 0, n_unequal = 0
    cdef Py_ssize_t n_words = 0, n_shared = 0
    cdef bint in_a, in_b
    # This also keeps the cost in proportion to the shorter document.
    if 2 * min(i_stop - i, j_stop - j) < max(i_stop - i, j_stop - j):
        return 0
    while i < i_stop or j < j_stop:
        in_a = j == j_stop or (i < i_stop and rows.words[i] <= rows.words[j])
        in_b = i == i_stop or (j < j_stop and rows.words[j] <= rows.words[i])
        x = rows.counts[i] if in_a else 0
        y = rows.counts[j] if in_b else 0
        total += fabs(x) + fabs(y)
        distance += fabs(x - y)
        n_unequal += min(fabs(x - y), 1.0)
        n_words += 1
        n_shared += in_a and in_b
        i += in_a
        j += in_b
    if distance > 0 and n_shared < FEWEST_SHARED:
        return 0
    return min((total - distance) / (total + distance), 1 - n_unequal / n_words)


cdef inline Py_ssize_t find_first(Py_ssize_t* earlier, Py_ssize_t document) noexcept nogil:
    """The first document of a group, in a disjoint-set forest with path halving."""
    while earlier[document] != document:
        earlier[document] = earlier[earlier[document]]
        document = earlier[document]
    return document


def first_copies(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const uint32_t[:, ::1] keys,
    double pair_threshold,
    double group_threshold,
):
    """For each document, the first one of its group.

    Under each key, a document is compared only with the first that had the same value. If they
    reach ``pair_threshold``, and the first documents of their groups ``group_threshold``, the
    groups merge.
    """
    cdef Py_ssize_t n_documents = indptr.shape[0] - 1
    result = np.arange(n_documents, dtype=np.intp)
    if not words.shape[0]:
        return result
    cdef Py_ssize_t[::1] earlier = result
    # A hash table with linear probing, at most half full.
    cdef Py_ssize_t[::1] slots = np.empty(2 << int(n_documents).bit_length(), np.intp)
    cdef Py_ssize_t mask = slots.shape[0] - 1, band, document, slot, other, a, b
    cdef Rows rows = Rows(&indptr[0], &words[0], &counts[0])
    with nogil:
        for band in range(keys.shape[0]):
            slots[:] = -1
            for document in range(n_documents):
                if indptr[document] == indptr[document + 1]:
                    continue
                slot = keys[band, document] & mask
                while (other := slots[slot]) >= 0:
                    # Keys collide by chance, and that must not hide an exact copy.
                    if keys[band, other] == keys[band, document] and (
                        band > 0 or similarity(rows, document, other) == 1
                    ):
                        break
                    slot = (slot + 1) & mask
                if other < 0:
                    slots[slot] = document
                    continue
                a, b = find_first(&earlier[0], document), find_first(&earlier[0], other)
                if band == 0 or (
                    a != b
                    and similarity(rows, document, other) >= pair_threshold
                    and similarity(rows, a, b) >= group_threshold
                ):
                    earlier[max(a, b)] = min(a, b)
        for document in range(n_documents):
            earlier[document] = earlier[earlier[document]]
    return result
