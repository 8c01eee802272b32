"""The split of each document's tokens for document completion."""

import numpy as np

from libc.math cimport floor, sqrt
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from .common cimport offset_t, word_t
from .hashing cimport scramble

cdef enum:
    MOST_COINS = 1024  # a larger count takes these coins' deviation from a half, scaled up


cdef inline double first_half(double count, uint64_t bits) noexcept nogil:
    """Toss a coin for each whole token, and one for the fraction left over."""
    cdef double whole = floor(count), fraction = (count - whole) * (bits >> 63), heads = 0
    cdef int coin, n_coins = <int>min(whole, <double>MOST_COINS)
    for coin in range(n_coins):
        heads += bits >> (coin % 32) & 1
        if coin % 32 == 31:
            bits = scramble(bits)
    if whole > MOST_COINS:
        heads = floor(whole / 2 + (heads - MOST_COINS / 2) * sqrt(whole / MOST_COINS))
    return heads + fraction


def split(const offset_t[::1] indptr, const word_t[::1] words, const float[::1] counts):
    """The CSR arrays of two halves. A document's split depends on its content alone."""
    result = (
        np.zeros((2, indptr.shape[0]), np.int64),
        np.empty((2, words.shape[0] + 1), np.int32),
        np.empty((2, words.shape[0] + 1), np.float32),
    )
    cdef offset_t[:, ::1] new_indptr = result[0]
    cdef word_t[:, ::1] new_words = result[1]
    cdef float[:, ::1] new_counts = result[2]
    cdef offset_t[2] kept = [0, 0]
    cdef double[2] parts
    cdef Py_ssize_t document
    cdef offset_t i
    cdef uint64_t content
    cdef uint32_t bits
    cdef int half
    with nogil:
        for document in range(indptr.shape[0] - 1):
            content = 0
            for i in range(indptr[document], indptr[document + 1]):
                memcpy(&bits, &counts[i], 4)
                content += scramble(<uint64_t>words[i] << 32 | bits)
            for i in range(indptr[document], indptr[document + 1]):
                parts[0] = first_half(counts[i], scramble(content + words[i]))
                parts[1] = counts[i] - parts[0]
                for half in range(2):
                    new_words[half, kept[half]] = words[i]
                    new_counts[half, kept[half]] = <float>parts[half]
                    kept[half] += parts[half] > 0
            for half in range(2):
                new_indptr[half, document + 1] = kept[half]
    return [
        (result[0][half], result[1][half, :kept[half]], result[2][half, :kept[half]])
        for half in range(2)
    ]
