"""Products of a sparse corpus and dense tables, whose rows are padded to whole vectors."""

from .common cimport offset_t, word_t
from .vector cimport LANES, flush_denormals, restore_denormals, vec, vfill, vfma, vload, vstore

VECTOR_WIDTH = LANES

cdef enum:
    STRIP = 8  # vectors of a row that stay in registers


cdef inline void add_rows(
    const word_t *words,
    const float *counts,
    Py_ssize_t length,
    const float *table,
    Py_ssize_t width,
    float *out,
    int n_vectors,
) noexcept nogil:
    cdef vec sums[STRIP]
    cdef const float *row
    cdef Py_ssize_t i
    cdef int v
    for v in range(n_vectors):
        sums[v] = vfill(0)
    for i in range(length):
        row = table + words[i] * width
        for v in range(n_vectors):
            sums[v] = vfma(vfill(counts[i]), vload(row + v * LANES), sums[v])
    for v in range(n_vectors):
        vstore(out + v * LANES, sums[v])


def multiply(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] table,
    float[:, ::1] out,
):
    """Set ``out`` (documents by columns) to the corpus times ``table`` (words by columns)."""
    cdef Py_ssize_t width = table.shape[1], document, column, length
    cdef const word_t *row_words
    cdef const float *row_counts
    cdef float *row
    with nogil:
        for document in range(indptr.shape[0] - 1):
            length = indptr[document + 1] - indptr[document]
            row_words = &words[0] + indptr[document]
            row_counts = &counts[0] + indptr[document]
            column = 0
            while column < width:
                row = &out[document, column]
                # A constant count lets the compiler keep the sums in registers.
                if width - column >= 8 * LANES:
                    add_rows(row_words, row_counts, length, &table[0, column], width, row, 8)
                    column += 8 * LANES
                elif width - column >= 4 * LANES:
                    add_rows(row_words, row_counts, length, &table[0, column], width, row, 4)
                    column += 4 * LANES
                elif width - column >= 2 * LANES:
                    add_rows(row_words, row_counts, length, &table[0, column], width, row, 2)
                    column += 2 * LANES
                else:
                    add_rows(row_words, row_counts, length, &table[0, column], width, row, 1)
                    column += LANES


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


def add_transposed(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] table,
    float[:, ::1] out,
    word_t first_word,
    word_t stop_word,
):
    """Add the transposed corpus times ``table`` (documents by columns) to some rows of ``out``.

    Each word sums its documents in order, so any split of the words gives the same bits.
    """
    cdef Py_ssize_t width = table.shape[1], document, v
    cdef offset_t i, start, stop
    cdef const float *source
    cdef float *row
    cdef vec count
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for document in range(indptr.shape[0] - 1):
            start = first_at_least(&words[0], indptr[document], indptr[document + 1], first_word)
            stop = first_at_least(&words[0], start, indptr[document + 1], stop_word)
            source = &table[document, 0]
            for i in range(start, stop):
                row = &out[words[i], 0]
                count = vfill(counts[i])
                for v in range(width // LANES):
                    vstore(row, vfma(count, vload(source + v * LANES), vload(row)))
                    row += LANES
        restore_denormals(mode)
