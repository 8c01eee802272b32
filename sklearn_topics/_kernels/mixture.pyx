"""The mixture with one topic per document: its start, and collapsed variational sweeps (CVB0)."""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t
from libc.string cimport memcpy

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
    vload,
    vmax,
    vmin,
    vmul,
    vstore,
    vsub,
    vsum,
    vwhere_less,
)

# A product of this many bounded ratios stays within float32.
cdef enum:
    FACTORS_PER_LOG = 5
cdef float LN2 = 0.69314718


cdef inline vec bounded(vec ratio) noexcept nogil:
    return vmin(vmax(ratio, vfill(1e-7)), vfill(1e7))


cdef inline vec vlog2(vec a) noexcept nogil:
    """Of positive numbers, to about 1e-6. Compilers turn the loop over lanes into vector code."""
    cdef float values[LANES]
    cdef float x, z, z2
    cdef int32_t bits, exponent
    cdef int lane
    vstore(values, a)
    for lane in range(LANES):
        # The mantissa is taken between √½ and √2, where the series of atanh is short.
        memcpy(&bits, &values[lane], 4)
        exponent = (bits - 0x3F3504F3) >> 23
        bits -= exponent * 0x800000
        memcpy(&x, &bits, 4)
        z = (x - <float>1) / (x + <float>1)
        z2 = z * z
        z *= <float>2.8853913 + z2 * (<float>0.96147 + z2 * <float>0.59897)
        values[lane] = exponent + z
    return vload(values)


cdef inline vec vexp2(vec a) noexcept nogil:
    """Of numbers up to 0, to about 1e-5 of the result. Below -40 it gives 0."""
    cdef float values[LANES]
    cdef float x, power
    cdef int32_t whole, bits
    cdef int lane
    vstore(values, vmax(a, vfill(-41)))
    for lane in range(LANES):
        whole = <int32_t>(values[lane] - <float>0.5)
        x = (values[lane] - whole) * LN2
        bits = (whole + 127) << 23
        memcpy(&power, &bits, 4)
        values[lane] = power * (1 + x * (1 + x * (<float>0.5 + x * (
            <float>(1.0 / 6) + x * (<float>(1.0 / 24) + x * <float>(1.0 / 120))
        ))))
    return vwhere_less(a, vfill(-40), vfill(0), vload(values))


cdef inline float largest_lane(vec a) noexcept nogil:
    cdef float values[LANES]
    cdef int lane, half = LANES
    vstore(values, a)
    while half > 1:
        half //= 2
        for lane in range(half):
            values[lane] = max(values[lane], values[lane + half])
    return values[0]


def sweep(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const float[::1] counts,
    const float[::1] slopes,
    const float[::1] intercepts,
    const float[::1] living,
    float word_prior,
    float document_prior,
    float[:, ::1] responsibilities,
    float[:, ::1] word_counts,
    float[::1] masses,
    float[::1] sizes,
    float[::1] evidence,
):
    """Give each document in turn its posterior over topics, given all the other documents.

    Without the document's own share of the counts, a word w is likelier in topic k than in the
    corpus by the ratio::

        slopes[w] * (word_counts[w, k] + word_prior) / masses[k] + intercepts[w]

    and the topic's prior is ``sizes[k] + document_prior``, or 0 where ``living[k]`` is 0. Arrays
    by topic are padded to whole vectors. The responsibilities and their three sums are updated in
    place, and ``evidence`` is set to each document's ln Σ_k prior * ratios.
    """
    cdef Py_ssize_t n_vectors = living.shape[0] // LANES, document, v, k
    cdef float[::1] scratch = np.empty(living.shape[0], np.float32)
    cdef float *posterior = &scratch[0]
    cdef float *own
    cdef float *row
    cdef offset_t i
    cdef float length, peak, total
    cdef int n_factors
    cdef vec old, inverse, ratio, product, logarithm, peaks, totals, change, zero = vfill(0)
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for document in range(indptr.shape[0] - 1):
            own = &responsibilities[document, 0]
            length = 0
            for i in range(indptr[document], indptr[document + 1]):
                length += counts[i]

            peaks = vfill(-3e38)
            for v in range(n_vectors):
                k = v * LANES
                old = vload(own + k)
                inverse = vfma(old, vfill(-length), vload(&masses[k]))
                inverse = vdiv(vfill(1), vmax(inverse, vfill(word_prior)))
                product = vadd(vmax(vsub(vload(&sizes[k]), old), zero), vfill(document_prior))
                product, logarithm, n_factors = bounded(product), zero, 0
                for i in range(indptr[document], indptr[document + 1]):
                    ratio = vfma(old, vfill(-counts[i]), vload(&word_counts[words[i], k]))
                    ratio = vmul(vadd(vmax(ratio, zero), vfill(word_prior)), inverse)
                    ratio = vfma(ratio, vfill(slopes[words[i]]), vfill(intercepts[words[i]]))
                    ratio = bounded(ratio)
                    if counts[i] != 1:
                        logarithm = vfma(vlog2(ratio), vfill(counts[i]), logarithm)
                    elif n_factors < FACTORS_PER_LOG - 1:
                        product, n_factors = vmul(product, ratio), n_factors + 1
                    else:
                        logarithm = vadd(logarithm, vlog2(product))
                        product, n_factors = ratio, 0
                logarithm = vadd(logarithm, vlog2(product))
                logarithm = vwhere_less(zero, vload(&living[k]), logarithm, vfill(-3e38))
                vstore(posterior + k, logarithm)
                peaks = vmax(peaks, logarithm)

            peak, totals = largest_lane(peaks), zero
            for v in range(n_vectors):
                k = v * LANES
                product = vexp2(vsub(vload(posterior + k), vfill(peak)))
                vstore(posterior + k, product)
                totals = vadd(totals, product)
            total = vsum(totals)
            evidence[document] = peak * LN2 + logf(total)

            for v in range(n_vectors):
                k = v * LANES
                product = vmul(vload(posterior + k), vfill(1 / total))
                change = vsub(product, vload(own + k))
                vstore(own + k, product)
                vstore(&sizes[k], vadd(vload(&sizes[k]), change))
                vstore(&masses[k], vfma(change, vfill(length), vload(&masses[k])))
                for i in range(indptr[document], indptr[document + 1]):
                    row = &word_counts[words[i], k]
                    vstore(row, vfma(change, vfill(counts[i]), vload(row)))
        restore_denormals(mode)


def row_maxima(const float[:, ::1] padded):
    """Several times faster than NumPy on short rows. The result is at least 0."""
    result = np.empty(padded.shape[0], np.float32)
    cdef float[::1] maxima = result
    cdef Py_ssize_t row, v
    cdef vec peaks
    with nogil:
        for row in range(padded.shape[0]):
            peaks = vfill(0)
            for v in range(padded.shape[1] // LANES):
                peaks = vmax(peaks, vload(&padded[row, v * LANES]))
            maxima[row] = largest_lane(peaks)
    return result


def assign_by_keywords(
    const offset_t[::1] indptr,
    const word_t[::1] words,
    const offset_t[::1] word_indptr,
    const int32_t[::1] documents,
    const float[::1] merits,
    const int32_t[::1] topics,
    int32_t[::1] labels,
):
    """Give each of the topics in turn the free documents, labelled -1, that hold one keyword.

    The keyword is the one with the largest merit times its free documents squared. The third and
    fourth arguments are the transposed corpus.
    """
    cdef float[::1] n_free = np.zeros(merits.shape[0], np.float32)
    cdef Py_ssize_t document, t, word, keyword
    cdef offset_t i, j
    cdef float best
    with nogil:
        for document in range(labels.shape[0]):
            for i in range(indptr[document], indptr[document + 1]):
                n_free[words[i]] += labels[document] < 0
        for t in range(topics.shape[0]):
            keyword, best = -1, 0
            for word in range(merits.shape[0]):
                if merits[word] * n_free[word] * n_free[word] > best:
                    keyword, best = word, merits[word] * n_free[word] * n_free[word]
            if keyword < 0:
                break
            for j in range(word_indptr[keyword], word_indptr[keyword + 1]):
                document = documents[j]
                if labels[document] < 0:
                    labels[document] = topics[t]
                    for i in range(indptr[document], indptr[document + 1]):
                        n_free[words[i]] -= 1
