"""Checks, repairs and sums of CSR arrays."""

import numpy as np

from libc.math cimport sqrt, sqrtf
from libc.stdint cimport int64_t

from .common cimport offset_t, word_t

cdef enum:
    SHORT_ROW = 64  # up to here, counting smaller words beats a merge


def is_canonical(const offset_t[::1] indptr, const word_t[::1] words, const float[::1] counts):
    """Whether each document's words strictly increase and no count is zero."""
    cdef Py_ssize_t document
    cdef offset_t i
    cdef int faults = 0
    with nogil:
        for i in range(counts.shape[0]):
            faults |= counts[i] == 0
        for document in range(indptr.shape[0] - 1):
            for i in range(indptr[document] + 1, indptr[document + 1]):
                faults |= words[i - 1] >= words[i]
            if faults:
                break
    return not faults


cdef void sort_row(
    const word_t *words, Py_ssize_t first, Py_ssize_t stop, int64_t *order, int64_t *spare
) noexcept nogil:
    """Set ``order[first:stop]`` to those positions, stably sorted by word."""
    cdef Py_ssize_t i, j, left, right, middle = (first + stop) // 2
    cdef int rank
    cdef bint take_left
    if stop - first <= SHORT_ROW:
        for i in range(first, stop):
            rank = 0
            for j in range(first, i):
                rank += words[j] <= words[i]
            for j in range(i + 1, stop):
                rank += words[j] < words[i]
            order[first + rank] = i
        return
    sort_row(words, first, middle, spare, order)
    sort_row(words, middle, stop, spare, order)
    left, right = first, middle
    for i in range(first, stop):
        take_left = right == stop or (left < middle and words[spare[left]] <= words[spare[right]])
        order[i] = spare[left if take_left else right]
        left += take_left
        right += not take_left


def canonicalize(const offset_t[::1] indptr, const word_t[::1] words, const float[::1] counts):
    """New arrays with words sorted, duplicates summed and zeros dropped."""
    cdef Py_ssize_t longest = np.diff(indptr).max(), document, i, length
    cdef int64_t[:, ::1] order = np.empty((2, longest + 1), np.int64)
    result = np.zeros_like(indptr), np.empty_like(words), np.empty_like(counts)
    cdef offset_t[::1] new_indptr = result[0]
    cdef word_t[::1] new_words = result[1]
    cdef float[::1] new_counts = result[2]
    cdef offset_t start, kept = 0
    cdef word_t word
    cdef double total
    with nogil:
        for document in range(indptr.shape[0] - 1):
            start = indptr[document]
            length = indptr[document + 1] - start
            sort_row(&words[0] + start, 0, length, &order[0, 0], &order[1, 0])
            total = 0
            for i in range(length):
                word = words[start + order[0, i]]
                total += counts[start + order[0, i]]
                if i + 1 == length or words[start + order[0, i + 1]] != word:
                    new_words[kept] = word
                    new_counts[kept] = <float>total
                    kept += new_counts[kept] != 0
                    total = 0
            new_indptr[document + 1] = kept
    return result[0], result[1][:kept], result[2][:kept]


def from_dense(const float[:, ::1] matrix):
    """The canonical arrays of a dense matrix."""
    cdef Py_ssize_t document, n_documents = matrix.shape[0]
    cdef word_t word, n_words = <word_t>matrix.shape[1]
    cdef offset_t kept = 0
    cdef float count
    with nogil:
        for document in range(n_documents):
            for word in range(n_words):
                kept += matrix[document, word] != 0
    # Every cell is written, to spare a branch, and so one place past the last entry is too.
    result = (
        np.zeros(n_documents + 1, np.int64),
        np.empty(kept + 1, np.int32),
        np.empty(kept + 1, np.float32),
    )
    cdef offset_t[::1] indptr = result[0]
    cdef word_t[::1] words = result[1]
    cdef float[::1] counts = result[2]
    kept = 0
    with nogil:
        for document in range(n_documents):
            for word in range(n_words):
                count = matrix[document, word]
                words[kept], counts[kept] = word, count
                kept += count != 0
            indptr[document + 1] = kept
    return result[0], result[1][:kept], result[2][:kept]


def totals(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    Py_ssize_t n_words,
):
    """Each document's total, each word's total, and each word's number of documents."""
    result = np.empty(indptr.shape[0] - 1), np.zeros(n_words), np.zeros(n_words, np.int64)
    cdef double[::1] document_totals = result[0], word_totals = result[1]
    cdef int64_t[::1] frequencies = result[2]
    cdef Py_ssize_t document
    cdef offset_t i
    cdef double total
    with nogil:
        for document in range(indptr.shape[0] - 1):
            total = 0
            for i in range(indptr[document], indptr[document + 1]):
                total += counts[i]
                word_totals[words[i]] += counts[i]
                frequencies[words[i]] += 1
            document_totals[document] = total
    return result


def weigh_for_clustering(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[::1] word_weights,
    const word_t[::1] new_numbers,
    Py_ssize_t n_kept,
):
    """New arrays of each count's root times its word's weight, over the root of the row's norm.

    That is halfway between counting each document once and, as the likelihood does, each token.
    Words are renumbered, and dropped where the new number is -1. ``n_kept`` entries must remain.
    """
    # Every entry is written, to spare a branch, and so one place past the last is too.
    result = np.zeros_like(indptr), np.empty(n_kept + 1, np.int32), np.empty(n_kept + 1, np.float32)
    cdef offset_t[::1] new_indptr = result[0]
    cdef word_t[::1] new_words = result[1]
    cdef float[::1] weights = result[2]
    cdef Py_ssize_t document
    cdef offset_t i, kept = 0
    cdef float weight, factor
    cdef double squares
    with nogil:
        for document in range(indptr.shape[0] - 1):
            squares = 1e-30
            for i in range(indptr[document], indptr[document + 1]):
                weight = sqrtf(counts[i]) * word_weights[words[i]]
                squares += <double>weight * weight
                new_words[kept], weights[kept] = new_numbers[words[i]], weight
                kept += new_numbers[words[i]] >= 0
            factor = <float>(1 / sqrt(sqrt(squares)))
            for i in range(new_indptr[document], kept):
                weights[i] *= factor
            new_indptr[document + 1] = kept
    return result[0], result[1][:kept], result[2][:kept]
