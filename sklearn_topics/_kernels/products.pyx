"""Products of a sparse corpus and dense arrays, whose rows are padded to whole vectors."""

import numpy as np

from .common cimport offset_t, word_t
from .vector cimport (
    LANES, flush_denormals, prefetch, restore_denormals, vec, vfill, vfma, vload, vstore
)

VECTOR_WIDTH = LANES

cdef enum:
    STRIP = 8  # vectors of a row that stay in registers
    LINE = 16  # floats in a cache line


cdef struct Entries:
    const word_t *words
    const float *counts
    Py_ssize_t length


cdef inline void visit_strip(
    Entries entries,
    float *dense,
    Py_ssize_t width,
    float *row,
    bint scatter,
    const float *upcoming,
    int n_vectors,
) noexcept nogil:
    """Add a document's row to its words' rows of ``dense``, or else set it to the sum of them.

    The same rows of the ``upcoming`` array, unless it is NULL, are fetched meanwhile.
    """
    cdef vec held[STRIP]
    cdef vec count
    cdef float *word_row
    cdef Py_ssize_t i
    cdef int v
    for v in range(n_vectors):
        held[v] = vload(row + v * LANES) if scatter else vfill(0)
    for i in range(entries.length):
        word_row = dense + entries.words[i] * width
        count = vfill(entries.counts[i])
        for v in range(n_vectors):
            if upcoming != NULL and v * LANES % LINE == 0:
                prefetch(upcoming + entries.words[i] * width + v * LANES)
            if scatter:
                vstore(word_row + v * LANES, vfma(count, held[v], vload(word_row + v * LANES)))
            else:
                held[v] = vfma(count, vload(word_row + v * LANES), held[v])
    if not scatter:
        for v in range(n_vectors):
            vstore(row + v * LANES, held[v])


cdef inline void visit(
    Entries entries, float *dense, Py_ssize_t width, float *row, bint scatter, const float *upcoming
) noexcept nogil:
    cdef Py_ssize_t left = width // LANES
    while left >= STRIP:
        visit_strip(entries, dense, width, row, scatter, upcoming, STRIP)
        dense += STRIP * LANES
        row += STRIP * LANES
        left -= STRIP
        upcoming = NULL
    # A constant count lets the compiler keep the strip in registers.
    if left == 1:
        visit_strip(entries, dense, width, row, scatter, upcoming, 1)
    elif left == 2:
        visit_strip(entries, dense, width, row, scatter, upcoming, 2)
    elif left == 3:
        visit_strip(entries, dense, width, row, scatter, upcoming, 3)
    elif left == 4:
        visit_strip(entries, dense, width, row, scatter, upcoming, 4)
    elif left == 5:
        visit_strip(entries, dense, width, row, scatter, upcoming, 5)
    elif left == 6:
        visit_strip(entries, dense, width, row, scatter, upcoming, 6)
    elif left == 7:
        visit_strip(entries, dense, width, row, scatter, upcoming, 7)


def multiply(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] dense,
    float[:, ::1] out,
):
    """Set ``out`` (documents by columns) to the corpus times ``dense`` (words by columns)."""
    cdef Py_ssize_t document
    cdef offset_t start
    cdef Entries entries
    with nogil:
        for document in range(indptr.shape[0] - 1):
            start = indptr[document]
            entries = Entries(&words[0] + start, &counts[0] + start, indptr[document + 1] - start)
            visit(entries, <float *>&dense[0, 0], dense.shape[1], &out[document, 0], False, NULL)


def add_gram(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] dense,
    float[:, ::1] out,
):
    """Add ``X.T @ X @ dense`` to ``out``. A column's bits do not depend on the other columns."""
    cdef float[::1] row = np.empty(dense.shape[1], np.float32)
    cdef Py_ssize_t document
    cdef offset_t start
    cdef Entries entries
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for document in range(indptr.shape[0] - 1):
            start = indptr[document]
            entries = Entries(&words[0] + start, &counts[0] + start, indptr[document + 1] - start)
            visit(entries, <float *>&dense[0, 0], dense.shape[1], &row[0], False, &out[0, 0])
            visit(entries, &out[0, 0], dense.shape[1], &row[0], True, NULL)
        restore_denormals(mode)


cdef inline offset_t first_at_least(
    const word_t *words, offset_t low, offset_t high, word_t word
) noexcept nogil:
    cdef offset_t half, length = high - low
    if length == 0:
        return low
    while length > 1:
        half = length // 2
        low += half * (words[low + half - 1] < word)
        length -= half
    return low + (words[low] < word)


cdef enum:
    SHORT = 8  # entries of a document
    QUEUE = 256


cdef struct Queued:
    offset_t position
    const float *row


cdef void add_queued(
    const Queued *queue,
    Py_ssize_t n_queued,
    const word_t *words,
    const float *counts,
    float *out,
    Py_ssize_t width,
) noexcept nogil:
    cdef Py_ssize_t i, t
    cdef const float *row
    cdef float *word_row
    cdef vec count
    for i in range(n_queued):
        row, word_row = queue[i].row, out + words[queue[i].position] * width
        count, t = vfill(counts[queue[i].position]), 0
        while t < width:
            vstore(word_row + t, vfma(count, vload(row + t), vload(word_row + t)))
            t += LANES


def add_transposed(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] dense,
    float[:, ::1] out,
    word_t first_word,
    word_t stop_word,
):
    """Add the transposed corpus times ``dense`` (documents by columns) to some rows of ``out``.

    Each word sums its documents in order, so any split of the words gives the same bits.
    """
    cdef Queued queue[QUEUE + SHORT]
    cdef Py_ssize_t document, i, n_queued = 0, width = out.shape[1]
    cdef offset_t start, stop
    cdef Entries entries
    cdef unsigned mode, n_words = stop_word - first_word
    with nogil:
        mode = flush_denormals()
        for document in range(indptr.shape[0] - 1):
            start, stop = indptr[document], indptr[document + 1]
            # Mispredicted branches would be most of a short document's cost, so it takes none.
            if stop - start <= SHORT and start + SHORT <= words.shape[0] and n_queued < QUEUE:
                for i in range(SHORT):
                    queue[n_queued] = Queued(start + i, &dense[document, 0])
                    n_queued += (start + i < stop) & (
                        <unsigned>(words[start + i] - first_word) < n_words
                    )
                continue
            add_queued(queue, n_queued, &words[0], &counts[0], &out[0, 0], width)
            n_queued = 0
            if first_word > 0:
                start = first_at_least(&words[0], start, stop, first_word)
            if stop_word < out.shape[0]:
                stop = first_at_least(&words[0], start, stop, stop_word)
            entries = Entries(&words[0] + start, &counts[0] + start, stop - start)
            visit(entries, &out[0, 0], width, <float *>&dense[document, 0], True, NULL)
        add_queued(queue, n_queued, &words[0], &counts[0], &out[0, 0], width)
        restore_denormals(mode)
