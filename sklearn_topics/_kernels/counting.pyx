"""Counts of a stream of word numbers, in which -1 is no word."""

import numpy as np

from libc.stdint cimport int64_t, uint64_t

from .common cimport offset_t, word_t

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static int lowest_bit(unsigned __int64 x) {
        unsigned long i;
        _BitScanForward64(&i, x);
        return i;
    }
    #else
    #define lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit(uint64_t bits) noexcept nogil


def frequencies(const offset_t[::1] offsets, const word_t[::1] stream, Py_ssize_t n_words):
    """Each word's total, and its number of documents."""
    # Row 0 takes the gaps, which saves a branch that cannot be predicted.
    result = np.zeros((n_words + 1, 3), np.int64)
    cdef int64_t[:, ::1] rows = result
    cdef int64_t *row
    cdef Py_ssize_t document
    cdef offset_t i
    with nogil:
        for document in range(1, offsets.shape[0]):
            for i in range(offsets[document - 1], offsets[document]):
                row = &rows[stream[i] + 1, 0]
                row[0] += 1
                row[1] += row[2] != document
                row[2] = document
    return result[1:, 0], result[1:, 1]


def count(const offset_t[::1] offsets, const word_t[::1] stream, Py_ssize_t n_words):
    """The CSR arrays of documents by words: counts, sorted words and row offsets.

    A document's words are marked in a two-level bitmap, which yields them in order with no sort.
    """
    cdef Py_ssize_t n_tokens = np.count_nonzero(np.asarray(stream) >= 0)
    result = np.empty(n_tokens, np.int64), np.empty(n_tokens, np.int32), np.zeros_like(offsets)
    cdef int64_t[::1] counts = result[0]
    cdef word_t[::1] words = result[1]
    cdef offset_t[::1] indptr = result[2]
    # Words are shifted by a whole block, so that the gaps fall in block 0.
    cdef int64_t[::1] totals = np.zeros(n_words + 64, np.int64)
    cdef uint64_t[::1] marked_words = np.zeros(n_words // 64 + 2, np.uint64)
    cdef uint64_t[::1] marked_blocks = np.zeros(n_words // 4096 + 2, np.uint64)
    cdef Py_ssize_t document, group, block, word
    cdef offset_t i, n_entries = 0
    cdef uint64_t blocks, bits
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                word = <Py_ssize_t>stream[i] + 64
                totals[word] += 1
                marked_words[word >> 6] |= 1ULL << (word & 63)
                marked_blocks[word >> 12] |= 1ULL << (word >> 6 & 63)
            marked_words[0] = 0
            for group in range(marked_blocks.shape[0]):
                blocks, marked_blocks[group] = marked_blocks[group], 0
                while blocks:
                    block = 64 * group + lowest_bit(blocks)
                    blocks &= blocks - 1
                    bits, marked_words[block] = marked_words[block], 0
                    while bits:
                        word = 64 * block + lowest_bit(bits)
                        bits &= bits - 1
                        words[n_entries] = word - 64
                        counts[n_entries], totals[word] = totals[word], 0
                        n_entries += 1
            indptr[document + 1] = n_entries
    return result[0][:n_entries], result[1][:n_entries], result[2]


def renumber(const word_t[::1] stream, numbers):
    """The stream with ``numbers[word]`` for each word. Indexing in NumPy takes twice as long."""
    cdef const word_t[::1] shifted = np.concatenate(([-1], numbers), dtype=np.int32)
    result = np.empty(stream.shape[0], np.int32)
    cdef word_t[::1] renumbered = result
    cdef offset_t i
    with nogil:
        for i in range(stream.shape[0]):
            renumbered[i] = shifted[stream[i] + 1]
    return result
