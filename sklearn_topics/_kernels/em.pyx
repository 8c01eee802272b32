"""The E-step: each document's mixture θ under fixed topics φ.

An inner iteration is  n_td = θ_td Σ_w n_dw φ_wt / p_dw  with  p_dw = Σ_t φ_wt θ_td.  The scale
of θ cancels, so θ is normalized only at the end.

Vectors run across entries, not topics. Documents of like length form a tile, in which each has a
span of lanes: one if it is short, all if it is long. A slot holds one entry in each lane. The
slots' rows of φ are transposed once, and the iterations are then plain multiply-adds. A span
depends on the document's length alone and unused lanes add zeros, so neighbours change no bit.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

from .common cimport offset_t, word_t
from .vector cimport (
    LANES,
    flush_denormals,
    prefetch,
    prefetch_to_write,
    restore_denormals,
    vadd,
    vdiv,
    vec,
    vfill,
    vfma,
    vload,
    vmax,
    vmin,
    vmul,
    vstore,
    vsub,
    vsum,
    vsum_spans,
    vtranspose,
    vwhere_less,
)

cdef enum:
    STRIP = 8  # topics that stay in registers; the last strip may have half as many
    TILE_FLOATS = 24000  # what a tile should hold of φ, to stay in the core's own cache
    FEWEST_SLOTS = 8  # A document takes more lanes only if it would fill more slots than this,
    MOST_SLOTS = 32  # and always if it would fill more than this.
    CHUNK = 256  # entries whose log-likelihood is summed in float32

# The steps of an iteration.
cdef enum:
    COUNT = 1
    ADJUST = 2
    PREDICT = 4

# The columns of the coefficients: see DocumentPrior. FACTOR is 1 plus the slope.
cdef enum:
    FACTOR, OFFSET, OFFSET_PER_TOKEN, SPARSING, LIMIT, N_COEFFICIENTS

# A smaller probability counts as 0, which keeps n_dw / p_dw within float32.
cdef float NEGLIGIBLE = 1e-16

cdef struct Tile:
    Py_ssize_t n_topics, width  # the latter with padding
    const float *coefficients
    vec *offsets  # each document's own, if it has any
    bint is_limited
    const float *zeros
    int span, n_documents
    const Py_ssize_t *documents
    float per_token[LANES]  # 1 / n_d
    float most[LANES]  # that sparsing may take
    vec *theta
    Py_ssize_t n_slots
    const float **rows  # of φ
    vec *shares  # n_dw / n_d
    vec *probabilities
    vec *ratios  # of those two
    vec *phi  # by strip, slot and topic


cdef inline int span_of(Py_ssize_t length, Py_ssize_t most_slots) noexcept nogil:
    cdef int span = 1
    while span < LANES and length > span * most_slots:
        span *= 2
    return span


cdef void sort_by_length(
    const offset_t *indptr, Py_ssize_t n_documents, Py_ssize_t most_slots, Py_ssize_t *order
) noexcept nogil:
    """Longest first, except among those that fill a tile alone."""
    cdef Py_ssize_t starts[MOST_SLOTS * LANES]
    cdef Py_ssize_t document, rank, alone = most_slots * LANES // 2 + 1
    memset(starts, 0, (alone + 2) * sizeof(Py_ssize_t))
    for document in range(n_documents):
        starts[max(alone - (indptr[document + 1] - indptr[document]), 0) + 1] += 1
    for rank in range(alone):
        starts[rank + 1] += starts[rank]
    for document in range(n_documents):
        rank = max(alone - (indptr[document + 1] - indptr[document]), 0)
        order[starts[rank]] = document
        starts[rank] += 1


cdef inline Py_ssize_t place_of(Py_ssize_t entry, int span) noexcept nogil:
    """Where a document's entry lies, in floats from its first."""
    return (entry & -span) * (LANES // span) + (entry & (span - 1))


cdef inline void transpose_rows(
    const float **rows, Py_ssize_t width, vec *columns, Py_ssize_t n_slots
) noexcept nogil:
    cdef vec square[LANES]
    cdef vec *target
    cdef Py_ssize_t t = 0
    cdef int lane
    while t < width:
        for lane in range(LANES):
            square[lane] = vload(rows[lane] + t)
        vtranspose(square)
        target = columns + (t & -STRIP) * n_slots + (t & (STRIP - 1))
        for lane in range(LANES):
            target[(lane & -STRIP) * n_slots + (lane & (STRIP - 1))] = square[lane]
        t += LANES


cdef void read_entries(
    Tile *tile, const offset_t *indptr, const word_t *words, const float *counts, const float *phi
) noexcept nogil:
    cdef Py_ssize_t i, place, slot, width = tile.width, n_slots = tile.n_slots
    cdef float *shares = <float *>tile.shares
    cdef const float **rows = tile.rows
    cdef offset_t start
    cdef int member, span = tile.span
    cdef vec total = vfill(0)
    for place in range(n_slots * LANES):
        rows[place], shares[place] = tile.zeros, 0
    for member in range(tile.n_documents):
        start = indptr[tile.documents[member]]
        for i in range(indptr[tile.documents[member] + 1] - start):
            place = member * span + place_of(i, span)
            rows[place], shares[place] = phi + words[start + i] * width, counts[start + i]
            prefetch(rows[place])
    for slot in range(n_slots):
        total = vadd(total, tile.shares[slot])
    cdef vec per_token = vdiv(vfill(1), vmax(vsum_spans(total, span), vfill(1e-20)))
    vstore(tile.per_token, per_token)
    for slot in range(n_slots):
        tile.shares[slot] = vmul(tile.shares[slot], per_token)
        tile.probabilities[slot] = vfill(0)
        transpose_rows(rows + slot * LANES, width, tile.phi + slot * STRIP, n_slots)


cdef inline void count_strip(
    const Tile *tile, const vec *phi, vec *theta, int n_topics
) noexcept nogil:
    """Turn θ_td into n_td / n_d."""
    cdef vec sums[STRIP]
    cdef Py_ssize_t slot
    cdef int t
    for t in range(n_topics):
        sums[t] = vmul(tile.ratios[0], phi[t])
    for slot in range(1, tile.n_slots):
        for t in range(n_topics):
            sums[t] = vfma(tile.ratios[slot], phi[slot * STRIP + t], sums[t])
    if tile.span > 1:
        for t in range(n_topics):
            sums[t] = vsum_spans(sums[t], tile.span)
    for t in range(n_topics):
        theta[t] = vmul(theta[t], sums[t])


cdef inline void adjust_strip(
    const Tile *tile, Py_ssize_t first, vec *theta, int n_topics
) noexcept nogil:
    """Add the prior."""
    cdef vec per_token = vload(tile.per_token), most = vload(tile.most), addition
    cdef const float *row
    cdef int t
    for t in range(n_topics):
        row = tile.coefficients + (first + t) * N_COEFFICIENTS
        addition = vfill(row[<int>OFFSET])
        if tile.offsets:
            addition = vadd(addition, tile.offsets[first + t])
        addition = vfma(addition, per_token, vfill(row[<int>OFFSET_PER_TOKEN]))
        addition = vsub(addition, vmin(vmul(vfill(row[<int>SPARSING]), per_token), most))
        theta[t] = vmax(vfill(0), vfma(theta[t], vfill(row[<int>FACTOR]), addition))


cdef inline void predict_strip(
    const Tile *tile, const vec *phi, const vec *theta, int n_topics
) noexcept nogil:
    """Add these topics' part of p_dw."""
    cdef vec *probabilities = tile.probabilities
    cdef vec even, odd
    cdef Py_ssize_t slot
    cdef int t
    for slot in range(tile.n_slots):
        even, odd = probabilities[slot], vfill(0)
        for t in range(n_topics // 2):
            even = vfma(theta[2 * t], phi[slot * STRIP + 2 * t], even)
            odd = vfma(theta[2 * t + 1], phi[slot * STRIP + 2 * t + 1], odd)
        probabilities[slot] = vadd(even, odd)


cdef inline vec visit_strip(
    const Tile *tile, Py_ssize_t first, int steps, vec most, int n_topics
) noexcept nogil:
    cdef const vec *phi = tile.phi + first * tile.n_slots
    cdef const float *limits = tile.coefficients + first * N_COEFFICIENTS + LIMIT
    cdef vec theta[STRIP]
    cdef int t
    for t in range(n_topics):
        theta[t] = tile.theta[first + t]
    if steps & COUNT:
        count_strip(tile, phi, theta, n_topics)
    if steps == COUNT:
        for t in range(n_topics):
            most = vmax(most, vmul(theta[t], vfill(limits[t * N_COEFFICIENTS])))
    if steps & ADJUST:
        adjust_strip(tile, first, theta, n_topics)
    for t in range(n_topics):
        tile.theta[first + t] = theta[t]
    if steps & PREDICT:
        predict_strip(tile, phi, theta, n_topics)
    return most


cdef inline void sweep(Tile *tile, int steps) noexcept nogil:
    """Take all the steps on one strip of topics before the next, while it is in the cache."""
    cdef Py_ssize_t slot, strip, first, n_strips = (tile.n_topics + STRIP - 1) // STRIP
    cdef vec p, zero = vfill(0), most = zero
    for slot in range(tile.n_slots if steps & COUNT else 0):
        p, tile.probabilities[slot] = tile.probabilities[slot], zero
        tile.ratios[slot] = vwhere_less(p, vfill(NEGLIGIBLE), zero, vdiv(tile.shares[slot], p))
    for strip in range(n_strips):
        # Counting alone may take any order, so it starts where the last sweep ended.
        first = STRIP * (n_strips - 1 - strip if steps == COUNT else strip)
        if first + STRIP // 2 < tile.n_topics:
            most = visit_strip(tile, first, steps, most, STRIP)
        else:
            most = visit_strip(tile, first, steps, most, STRIP // 2)
    vstore(tile.most, most)


cdef void iterate(Tile *tile, int n_iterations) noexcept nogil:
    cdef int _
    sweep(tile, PREDICT)
    for _ in range(n_iterations):
        if tile.is_limited:
            sweep(tile, COUNT)
            sweep(tile, ADJUST | PREDICT)
        else:
            sweep(tile, COUNT | (ADJUST if tile.coefficients else 0) | PREDICT)


cdef void normalize_mixtures(Tile *tile) noexcept nogil:
    cdef vec total = vfill(0)
    cdef Py_ssize_t t, slot
    for t in range(tile.n_topics):
        total = vadd(total, tile.theta[t])
    cdef vec factor = vdiv(vfill(1), vmax(total, vfill(1e-37)))
    for t in range(tile.n_topics):
        tile.theta[t] = vmul(tile.theta[t], factor)
    for slot in range(tile.n_slots):
        tile.probabilities[slot] = vmul(tile.probabilities[slot], factor)


cdef void read_rows(Tile *tile, const float[:, ::1] source, vec *target) noexcept nogil:
    """Give each lane its document's row of ``source``, or the only row."""
    cdef const float *rows[LANES]
    cdef int member, lane
    for lane in range(LANES):
        rows[lane] = tile.zeros
    for member in range(tile.n_documents):
        for lane in range(member * tile.span, (member + 1) * tile.span):
            rows[lane] = &source[tile.documents[member] * (source.shape[0] > 1), 0]
    transpose_rows(rows, tile.width, target, 1)


cdef void prefetch_results(
    const Tile *tile, const offset_t *indptr, float *mixtures, float *probabilities
) noexcept nogil:
    """Their memory may be in another core's cache, and documents come in no order."""
    cdef Py_ssize_t line, document
    cdef int member
    for member in range(tile.n_documents):
        document = tile.documents[member]
        for line in range(tile.width // 16 + 1):
            prefetch_to_write(mixtures + document * tile.width + min(16 * line, tile.width - 1))
        if probabilities:
            prefetch_to_write(probabilities + indptr[document])


cdef void write_mixtures(const Tile *tile, float *mixtures) noexcept nogil:
    cdef vec square[LANES]
    cdef Py_ssize_t t = 0
    cdef int member, lane
    while t < tile.width:
        for lane in range(LANES):
            square[lane] = tile.theta[t + lane]
        vtranspose(square)
        for member in range(tile.n_documents):
            vstore(mixtures + tile.documents[member] * tile.width + t, square[member * tile.span])
        t += LANES


cdef void write_probabilities(
    const Tile *tile, const offset_t *indptr, float *probabilities
) noexcept nogil:
    cdef const float *source
    cdef offset_t start
    cdef Py_ssize_t i
    cdef int member, span = tile.span
    for member in range(tile.n_documents):
        start = indptr[tile.documents[member]]
        source = <float *>tile.probabilities + member * span
        for i in range(indptr[tile.documents[member] + 1] - start):
            probabilities[start + i] = source[place_of(i, span)]


def infer(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] phi,
    Py_ssize_t n_topics,
    int n_iterations,
    const float[:, ::1] start,
    float[:, ::1] theta,
    float[::1] probabilities=None,
    const float[:, ::1] coefficients=None,
    const float[:, ::1] offsets=None,
    bint normalize=True,
):
    """Advance mixtures from ``start`` into ``theta``, and give each entry's p_dw under the result.

    ``start`` has a row for each document, or one for all. An iteration sets θ_td to what
    ``FoldIn`` states, divided by n_d. ``offsets``, by document, need ``coefficients`` and add to
    theirs. A document with no words gets zeros, unless there is no iteration. All arrays are
    padded, ``coefficients`` by rows.
    """
    cdef Py_ssize_t width = phi.shape[1], n_documents = indptr.shape[0] - 1
    cdef Py_ssize_t most_slots = TILE_FLOATS // (LANES * n_topics)
    cdef Py_ssize_t first = 0, document, length, longest = 0, t
    most_slots = min(max(most_slots, FEWEST_SLOTS), MOST_SLOTS)
    for document in range(n_documents):
        longest = max(longest, indptr[document + 1] - indptr[document])
    cdef Py_ssize_t capacity = max(min(longest, most_slots), longest // LANES) + 1
    cdef Py_ssize_t[::1] order = np.empty(n_documents + 1, np.intp)
    cdef size_t[::1] rows = np.empty(capacity * LANES, np.uintp)
    cdef float[::1] memory = np.empty((capacity + 3) * (width + STRIP) * LANES, np.float32)
    cdef Tile tile
    tile.n_topics, tile.width, tile.rows = n_topics, width, <const float **>&rows[0]
    tile.coefficients, tile.is_limited = NULL, False
    if coefficients is not None:
        tile.coefficients = &coefficients[0, 0]
    tile.theta = <vec *>((<size_t>&memory[0] + 63) // 64 * 64)
    tile.zeros = <float *>memset(tile.theta + width, 0, width * sizeof(float))
    tile.offsets = NULL if offsets is None else tile.theta + 2 * width
    tile.phi = tile.theta + 3 * width
    tile.shares = tile.phi + capacity * (width + STRIP // 2)
    tile.probabilities = tile.shares + capacity
    tile.ratios = tile.probabilities + capacity
    cdef float *found = NULL if probabilities is None else &probabilities[0]
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for t in range(0 if coefficients is None else n_topics):
            tile.is_limited |= coefficients[t, <int>SPARSING] != 0
        sort_by_length(&indptr[0], n_documents, most_slots, &order[0])
        while first < n_documents:
            length = indptr[order[first] + 1] - indptr[order[first]]
            tile.span = span_of(length, most_slots)
            tile.n_slots = max((length + tile.span - 1) // tile.span, 1)
            tile.documents, tile.n_documents = &order[first], 0
            while first < n_documents and tile.n_documents * tile.span < LANES:
                if span_of(indptr[order[first] + 1] - indptr[order[first]], most_slots) < tile.span:
                    break
                tile.n_documents += 1
                first += 1

            read_entries(&tile, &indptr[0], &words[0], &counts[0], &phi[0, 0])
            read_rows(&tile, start, tile.theta)
            if tile.offsets:
                read_rows(&tile, offsets, tile.offsets)
            prefetch_results(&tile, &indptr[0], &theta[0, 0], found)
            iterate(&tile, n_iterations)
            if normalize:
                normalize_mixtures(&tile)
            write_mixtures(&tile, &theta[0, 0])
            if found:
                write_probabilities(&tile, &indptr[0], found)
        for document in range(n_documents if n_iterations else 0):
            if indptr[document] == indptr[document + 1]:
                memset(&theta[document, 0], 0, width * sizeof(float))
        restore_denormals(mode)


cdef inline float logarithm(float x) noexcept nogil:
    """The natural logarithm to float32's precision, in a form that compilers vectorize."""
    cdef int32_t bits, exponent
    cdef float mantissa, z, z2
    memcpy(&bits, &x, 4)
    exponent = (bits - 0x3F3504F3) >> 23  # leaves the mantissa between √½ and √2
    bits -= exponent * (1 << 23)
    memcpy(&mantissa, &bits, 4)
    z = (mantissa - <float>1) / (mantissa + <float>1)
    z2 = z * z
    return <float>0.69314718056 * exponent + z * (
        <float>2 + z2 * (<float>(2.0 / 3) + z2 * (<float>0.4 + z2 * <float>(2.0 / 7)))
    )


def weigh_entries(
    const word_t[::1] words,
    const float[::1] counts,
    const float[::1] unigram,
    float[::1] probabilities,
):
    """Return Σ n_dw ln p_dw, and replace each p_dw by n_dw / p_dw.

    Where p_dw is 0, the word's ``unigram`` stands in for it in the sum, and the ratio is 0.
    """
    cdef float terms[CHUNK]
    cdef float negligible = NEGLIGIBLE
    cdef float *p
    cdef const float *n
    cdef Py_ssize_t start = 0, length, i
    cdef double total = 0
    cdef vec subtotal
    cdef int n_impossible
    with nogil:
        while start < counts.shape[0]:
            length = min(CHUNK, counts.shape[0] - start)
            p, n = &probabilities[start], &counts[start]
            n_impossible = 0
            for i in range(length):
                n_impossible += p[i] < negligible
                terms[i] = n[i] * logarithm(p[i])
            for i in range(length if n_impossible else 0):
                if p[i] < negligible:
                    terms[i] = n[i] * logarithm(max(unigram[words[start + i]], negligible))
                    p[i] = INFINITY
            for i in range(length):
                p[i] = n[i] / p[i]
            for i in range(length, CHUNK):
                terms[i] = 0
            subtotal = vfill(0)
            for i in range(CHUNK // LANES):
                subtotal = vadd(subtotal, vload(terms + i * LANES))
            total += vsum(subtotal)
            start += length
    return total
