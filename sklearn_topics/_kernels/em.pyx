"""The E-step: each document's mixture θ under fixed topics φ.

An inner iteration is  n_td = θ_td Σ_w n_dw φ_wt / p_dw  with  p_dw = Σ_t φ_wt θ_td.  The scale
of θ cancels, so θ is normalized only at the end.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

from .common cimport offset_t, word_t
from .vector cimport (
    LANES,
    flush_denormals,
    restore_denormals,
    vadd,
    vdiv,
    vec,
    vfill,
    vfma,
    vlargest,
    vload,
    vmax,
    vmul,
    vstore,
    vsub,
    vsum,
    vsum4,
    vwhere_less,
)

cdef enum:
    RUN = 8  # short documents advance together until they fill this many quads
    LAG = 3  # quads between a division and its use, to hide its latency
    NARROW = 4  # the most vectors of topics that stay in registers
    CHUNK = 256

# The rows of a rule.
cdef enum:
    FACTOR, OFFSET, OFFSET_PER_TOKEN, SPARSING, LIMIT

# A smaller probability counts as 0, which keeps n_dw / p_dw within float32.
cdef float NEGLIGIBLE = 1e-16

# Four entries of one document. They share one horizontal sum and one division.
cdef struct Quad:
    float shares[LANES]  # n_dw / n_d, in the first four lanes
    float ratios[LANES]
    const float *phi[4]
    const float *theta
    float *sums


cdef inline float fill_quads(
    Quad *quads,
    const word_t *words,
    const float *counts,
    Py_ssize_t length,
    const float *phi,
    Py_ssize_t width,
    const float *theta,
    float *sums,
) noexcept nogil:
    """Lay out one document, and return 1 / n_d."""
    cdef Py_ssize_t q, i, lane, n_quads = (length + 3) // 4
    cdef double total = 0
    cdef float *shares
    for q in range(n_quads):
        quads[q].theta, quads[q].sums, shares = theta, sums, quads[q].shares
        for lane in range(4):
            # The last quad repeats the last word, with no weight.
            i = min(4 * q + lane, length - 1)
            quads[q].phi[lane], shares[lane] = phi + words[i] * width, counts[i]
        if 4 * q + 4 > length:
            for lane in range(1, 4):
                shares[lane] *= 4 * q + lane < length
        total += (shares[0] + shares[1]) + (shares[2] + shares[3])
    cdef float per_token = <float>(1 / max(total, 1e-20))
    for q in range(n_quads):
        vstore(quads[q].shares, vmul(vload(quads[q].shares), vfill(per_token)))
    return per_token


cdef inline vec probabilities_of(
    const Quad *quad, const float *mixture, Py_ssize_t width
) noexcept nogil:
    cdef vec theta = vload(mixture)
    cdef vec a = vmul(theta, vload(quad.phi[0])), b = vmul(theta, vload(quad.phi[1]))
    cdef vec c = vmul(theta, vload(quad.phi[2])), d = vmul(theta, vload(quad.phi[3]))
    cdef Py_ssize_t t = LANES
    while t < width:
        theta = vload(mixture + t)
        a = vfma(theta, vload(quad.phi[0] + t), a)
        b = vfma(theta, vload(quad.phi[1] + t), b)
        c = vfma(theta, vload(quad.phi[2] + t), c)
        d = vfma(theta, vload(quad.phi[3] + t), d)
        t += LANES
    return vsum4(a, b, c, d)


cdef inline void add_to_sums(const Quad *quad, float *sums, Py_ssize_t width) noexcept nogil:
    cdef vec a = vfill(quad.ratios[0]), b = vfill(quad.ratios[1])
    cdef vec c = vfill(quad.ratios[2]), d = vfill(quad.ratios[3]), total
    cdef const float *phi_a = quad.phi[0]
    cdef const float *phi_b = quad.phi[1]
    cdef const float *phi_c = quad.phi[2]
    cdef const float *phi_d = quad.phi[3]
    cdef Py_ssize_t t = 0
    while t < width:
        total = vfma(b, vload(phi_b + t), vmul(a, vload(phi_a + t)))
        total = vfma(d, vload(phi_d + t), vfma(c, vload(phi_c + t), total))
        vstore(sums + t, vadd(vload(sums + t), total))
        t += LANES


cdef inline void divide(Quad *quad, const float *mixture, Py_ssize_t width) noexcept nogil:
    cdef vec p = probabilities_of(quad, mixture, width)
    vstore(quad.ratios, vwhere_less(p, vfill(NEGLIGIBLE), vfill(0), vdiv(vload(quad.shares), p)))


cdef inline void sum_in_memory(Quad *quads, Py_ssize_t n_quads, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t q
    for q in range(n_quads + LAG):
        if q < n_quads:
            divide(quads + q, quads[q].theta, width)
        if q >= LAG:
            add_to_sums(quads + q - LAG, quads[q - LAG].sums, width)


cdef inline void sum_in_registers(Quad *quads, Py_ssize_t n_quads, int n_vectors) noexcept nogil:
    """The same for one document, if ``n_vectors`` is a constant. Loads are what limit the speed."""
    cdef vec theta[NARROW]
    cdef vec sums[NARROW]
    cdef Py_ssize_t q, v
    for v in range(n_vectors):
        theta[v], sums[v] = vload(quads.theta + v * LANES), vfill(0)
    for q in range(LAG):
        divide(quads + q, <float *>theta, n_vectors * LANES)
    for q in range(LAG, n_quads):
        divide(quads + q, <float *>theta, n_vectors * LANES)
        add_to_sums(quads + q - LAG, <float *>sums, n_vectors * LANES)
    for q in range(n_quads - LAG, n_quads):
        add_to_sums(quads + q, <float *>sums, n_vectors * LANES)
    for v in range(n_vectors):
        vstore(quads.sums + v * LANES, sums[v])


cdef inline void sum_over_words(Quad *quads, Py_ssize_t n_quads, Py_ssize_t width) noexcept nogil:
    """Add Σ_w (n_dw / n_d) φ_wt / p_dw to each document's sums."""
    if width > NARROW * LANES or n_quads < LAG or quads[0].sums != quads[n_quads - 1].sums:
        sum_in_memory(quads, n_quads, width)
    elif width == LANES:
        sum_in_registers(quads, n_quads, 1)
    elif width == 2 * LANES:
        sum_in_registers(quads, n_quads, 2)
    elif width == 3 * LANES:
        sum_in_registers(quads, n_quads, 3)
    else:
        sum_in_registers(quads, n_quads, 4)


cdef inline void update_mixture(
    float *theta, float *sums, const float *rule, float per_token, bint is_limited, Py_ssize_t width
) noexcept nogil:
    cdef vec zero = vfill(0), scale = vfill(per_token), most = zero, counts, addition, sparsing
    cdef Py_ssize_t t = 0
    if is_limited:
        while t < width:
            counts = vmul(vload(theta + t), vload(sums + t))
            most = vmax(most, vmul(counts, vload(rule + LIMIT * width + t)))
            t += LANES
        most, t = vlargest(most), 0
    while t < width:
        addition = vfma(
            vload(rule + OFFSET * width + t), scale, vload(rule + OFFSET_PER_TOKEN * width + t)
        )
        if is_limited:
            sparsing = vmul(vload(rule + SPARSING * width + t), scale)
            addition = vsub(addition, vwhere_less(sparsing, most, sparsing, most))
        counts = vmul(vload(theta + t), vload(rule + FACTOR * width + t))
        vstore(theta + t, vmax(zero, vfma(counts, vload(sums + t), addition)))
        vstore(sums + t, zero)
        t += LANES


cdef inline void normalize_mixture(float *theta, Py_ssize_t width) noexcept nogil:
    cdef vec total = vfill(0)
    cdef Py_ssize_t v
    for v in range(width // LANES):
        total = vadd(total, vload(theta + v * LANES))
    total = vfill(max(vsum(total), <float>1e-37))
    for v in range(width // LANES):
        vstore(theta + v * LANES, vdiv(vload(theta + v * LANES), total))


def infer(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[:, ::1] phi,
    const float[:, ::1] rule,
    int n_iterations,
    float[:, ::1] theta,
    float[::1] probabilities=None,
    bint normalize=True,
):
    """Advance ``theta`` (documents by topics), and give each entry's p_dw under the result.

    An iteration sets θ_td to what ``MixtureRule`` states, divided by n_d. A document with no
    words gets zeros, unless there is no iteration.
    """
    cdef Py_ssize_t width = phi.shape[1], n_documents = indptr.shape[0] - 1
    cdef Py_ssize_t first = 0, stop, document, n_quads, length, q, _
    cdef offset_t i, longest = 0
    for document in range(n_documents):
        longest = max(longest, indptr[document + 1] - indptr[document])
    cdef char[::1] memory = np.zeros(
        (longest // 4 + RUN + 1) * sizeof(Quad) + (RUN * width + 16) * sizeof(float), np.int8
    )
    cdef float *sums = <float *>(&memory[0] + (64 - <size_t>&memory[0] % 64) % 64)
    cdef Quad *quads = <Quad *>(sums + RUN * width)
    cdef Quad *quad
    cdef float per_token[RUN]
    cdef int lane
    cdef unsigned mode
    cdef bint is_limited = False
    with nogil:
        mode = flush_denormals()
        for q in range(width if n_iterations else 0):
            is_limited |= rule[<int>SPARSING, q] != 0
        while first < n_documents:
            stop, n_quads = first, 0
            while stop < n_documents and stop - first < RUN and n_quads < RUN:
                length = indptr[stop + 1] - indptr[stop]
                if n_quads and length > 4 * (RUN - 1):
                    break  # It fills a run alone.
                per_token[stop - first] = fill_quads(
                    quads + n_quads,
                    &words[0] + indptr[stop],
                    &counts[0] + indptr[stop],
                    length,
                    &phi[0, 0],
                    width,
                    &theta[stop, 0],
                    sums + (stop - first) * width,
                )
                n_quads += (length + 3) // 4
                stop += 1

            for _ in range(n_iterations):
                sum_over_words(quads, n_quads, width)
                for q in range(stop - first):
                    update_mixture(
                        &theta[first + q, 0],
                        sums + q * width,
                        &rule[0, 0],
                        per_token[q],
                        is_limited,
                        width,
                    )

            quad = quads
            for document in range(first, stop):
                if n_iterations and indptr[document] == indptr[document + 1]:
                    memset(&theta[document, 0], 0, width * sizeof(float))
                if normalize:
                    normalize_mixture(&theta[document, 0], width)
                i = indptr[document]
                while probabilities is not None and i < indptr[document + 1]:
                    vstore(quad.ratios, probabilities_of(quad, quad.theta, width))
                    if i + 4 <= probabilities.shape[0]:
                        # Any surplus is overwritten by the next document.
                        memcpy(&probabilities[i], quad.ratios, 4 * sizeof(float))
                    else:
                        for lane in range(indptr[document + 1] - i):
                            probabilities[i + lane] = quad.ratios[lane]
                    quad += 1
                    i += 4
            first = stop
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
