"""The M-step's passes over arrays of words by topics.

The arrays may be views, as long as each row is contiguous. Sums are kept per modality.
"""

import numpy as np

from cython cimport floating, view
from libc.math cimport fabs
from libc.stdint cimport int32_t

from .vector cimport (
    LANES,
    flush_denormals,
    restore_denormals,
    vadd,
    vec,
    vfill,
    vload,
    vmax,
    vstore,
    vsum,
)

ctypedef fused other_floating:
    float
    double


def multiply(
    float[:, ::1] array,
    const float[:, ::1] factors,
    float scale,
    const int32_t[::1] modalities,
    int n_modalities,
):
    """Multiply ``array`` by ``scale`` and ``factors``, and return its sums."""
    result = np.zeros((n_modalities, array.shape[1]))
    cdef double[:, ::1] sums = result
    cdef Py_ssize_t word, t, width = array.shape[1]
    cdef float *row
    cdef const float *row_factors
    cdef double *total
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for word in range(array.shape[0]):
            row, row_factors, total = &array[word, 0], &factors[word, 0], &sums[modalities[word], 0]
            for t in range(width):
                row[t] = row[t] * row_factors[t] * scale
                total[t] += row[t]
        restore_denormals(mode)
    return result


def clip(float[:, ::1] array, const int32_t[::1] modalities, Py_ssize_t n_modalities):
    """Raise the negative entries of the padded ``array`` to 0, and return the sums."""
    result = np.zeros((n_modalities, array.shape[1]))
    cdef double[:, ::1] sums = result
    cdef Py_ssize_t word, t, width = array.shape[1]
    cdef float *row
    cdef double *total
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for word in range(array.shape[0]):
            row, total = &array[word, 0], &sums[modalities[word], 0]
            for t in range(width // LANES):
                vstore(row + t * LANES, vmax(vfill(0), vload(row + t * LANES)))
            for t in range(width):
                total[t] += row[t]
        restore_denormals(mode)
    return result


def blend(
    floating[:, ::1] array,
    const other_floating[:, ::1] phi,
    const int32_t[::1] modalities,
    const floating[:, ::1] masses,
    const floating[::1] prior,
    const floating[::1] kept,
    const floating[::1] added,
):
    """Set ``array`` to ``added * array + kept * (phi * masses - prior)``, and return the sums.

    ``masses`` are by modality and topic, and the last three by word. Neither the bracket nor the
    result goes below 0.
    """
    result = np.zeros((masses.shape[0], array.shape[1]))
    cdef double[:, ::1] sums = result
    cdef Py_ssize_t word, t
    cdef const other_floating *source
    cdef const floating *mass
    cdef floating *row
    cdef floating of_word, keep, add, value
    cdef double *total
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for word in range(array.shape[0]):
            row, total = &array[word, 0], &sums[modalities[word], 0]
            source, mass = &phi[word, 0], &masses[modalities[word], 0]
            of_word, keep, add = prior[word], kept[word], added[word]
            for t in range(phi.shape[1]):
                value = <floating>source[t] * mass[t] - of_word
                value = add * row[t] + keep * (value if value > 0 else <floating>0)
                row[t] = value if value > 0 else <floating>0
            for t in range(phi.shape[1]):
                total[t] += row[t]
        restore_denormals(mode)
    return result


def rescale(
    const other_floating[:, ::view.contiguous] source,
    floating[:, ::1] out,
    const int32_t[::1] modalities,
    const floating[::1] shared,
    const floating[:, ::1] factors,
    const floating[:, ::1] shared_factors,
):
    """Set ``out`` to ``source`` and each word's ``shared``, times their modality's factors.

    Negative and negligible values become 0, as does any padding.
    """
    cdef Py_ssize_t word, t, n_topics = source.shape[1]
    cdef const other_floating *row
    cdef const floating *factor
    cdef const floating *shared_factor
    cdef floating *target
    cdef floating value, of_word
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for word in range(source.shape[0]):
            row, target, of_word = &source[word, 0], &out[word, 0], shared[word]
            factor = &factors[modalities[word], 0]
            shared_factor = &shared_factors[modalities[word], 0]
            for t in range(n_topics):
                value = <floating>row[t] * factor[t] + of_word * shared_factor[t]
                target[t] = value if value >= <floating>1e-16 else <floating>0
            for t in range(n_topics, out.shape[1]):
                target[t] = 0
        restore_denormals(mode)


def overlaps(
    const float[:, ::view.contiguous] phi,
    const float[:, ::view.contiguous] counts,
    float[:, ::1] out,
):
    """Each −φ_wt Σ_s≠t φ_ws or, given the counts, −n_wt Σ_s≠t φ_ws / Σ_s φ_ws."""
    cdef Py_ssize_t word, t, n_topics = phi.shape[1], whole = n_topics - n_topics % LANES
    cdef const float *row
    cdef const float *weights
    cdef float *target
    cdef float total, factor
    cdef vec sums
    with nogil:
        for word in range(phi.shape[0]):
            row, target = &phi[word, 0], &out[word, 0]
            sums = vfill(0)
            for t in range(whole // LANES):
                sums = vadd(sums, vload(row + t * LANES))
            total = vsum(sums)
            for t in range(whole, n_topics):
                total += row[t]
            weights = row if counts is None else &counts[word, 0]
            factor = 1 if counts is None else 1 / max(total, <float>1e-30)
            for t in range(n_topics):
                target[t] = weights[t] * ((row[t] - total) * factor)


def signed_sums(const float[:, ::view.contiguous] array):
    """Each column's sum, and its sum of absolute values."""
    result = np.zeros((2, array.shape[1]))
    cdef double[:, ::1] sums = result
    cdef Py_ssize_t word, t, n_topics = array.shape[1]
    cdef const float *row
    cdef double *total = &sums[0, 0]
    cdef double *size = &sums[1, 0]
    with nogil:
        for word in range(array.shape[0]):
            row = &array[word, 0]
            for t in range(n_topics):
                total[t] += row[t]
                size[t] += fabs(row[t])
    return result


def add_scaled(
    float[:, ::view.contiguous] array,
    const float[:, ::view.contiguous] addition,
    const float[::1] factors,
):
    """Add ``addition`` times each topic's factor. A single column serves all topics."""
    cdef Py_ssize_t word, t, n_topics = array.shape[1]
    cdef const float *source
    cdef const float *factor = &factors[0]
    cdef float *row
    cdef float shared
    with nogil:
        for word in range(array.shape[0]):
            row, source = &array[word, 0], &addition[word, 0]
            if addition.shape[1] == 1:
                shared = source[0]
                for t in range(n_topics):
                    row[t] += shared * factor[t]
            else:
                for t in range(n_topics):
                    row[t] += source[t] * factor[t]
