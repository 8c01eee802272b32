"""Coordinate descent for non-negative least squares, one row at a time."""

import numpy as np

from libc.math cimport fabsf
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .vector cimport (
    LANES, flush_denormals, restore_denormals, vec, vfill, vfma, vload, vmax, vstore, vsum
)


cdef inline void add_multiple(
    float *out, float factor, const float *row, Py_ssize_t width
) noexcept nogil:
    cdef vec factors = vfill(factor)
    cdef Py_ssize_t v
    for v in range(width // LANES):
        vstore(out + v * LANES, vfma(factors, vload(row + v * LANES), vload(out + v * LANES)))


cdef inline Py_ssize_t find_positive(
    const float *values, Py_ssize_t n_values, int *found
) noexcept nogil:
    """List the positive values' positions, without a branch to mispredict."""
    cdef Py_ssize_t i, n_found = 0
    for i in range(n_values):
        found[n_found] = <int>i
        n_found += values[i] > 0
    return n_found


def descend(
    const float[:, ::1] projections,
    const float[:, ::1] couplings,
    const float[::1] steps,
    float l1,
    int max_sweeps,
    float tol,
    float relaxation,
    float[:, ::1] weights,
):
    """Move each row w of ``weights`` toward the least ``w G w / 2 - (p - l1) w`` with w >= 0.

    p is its row of ``projections``. ``steps[k]`` is ``1 / G[k, k]``, or 0 for a dead topic, and
    ``couplings[j, k]`` is ``G[j, k] * steps[k]``, but 0 where j is k. Each weight moves
    ``relaxation`` times the way to its optimum, which descends for any factor below 2. A row stops
    when a sweep moves no weight by ``tol`` times the largest. Returns the sum of ``p w``.
    """
    cdef Py_ssize_t n_topics = couplings.shape[0], width = couplings.shape[1]
    cdef float[:, ::1] scratch = np.zeros((2, width), np.float32)
    cdef int[::1] active = np.zeros(width, np.intc)
    # Each weight's best value if the others stood still and it could be negative.
    cdef float *optima = &scratch[0, 0]
    cdef float *wanted = &scratch[1, 0]
    cdef float *w
    cdef const float *p
    cdef Py_ssize_t row, i, k, n_active
    cdef int _sweep
    cdef float new, move, largest_move, largest, inertia = 1 - relaxation
    cdef double agreement = 0
    cdef vec sums
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for row in range(weights.shape[0]):
            w, p = &weights[row, 0], &projections[row, 0]
            for k in range(width):
                optima[k] = (p[k] - l1) * steps[k]
            n_active = find_positive(w, n_topics, &active[0])
            for i in range(n_active):
                add_multiple(optima, -w[active[i]], &couplings[active[i], 0], width)

            for _sweep in range(max_sweeps):
                # Most weights are 0 and would stay so.
                for k in range(width // LANES):
                    vstore(
                        wanted + k * LANES, vmax(vload(w + k * LANES), vload(optima + k * LANES))
                    )
                n_active = find_positive(wanted, n_topics, &active[0])
                largest_move = largest = 0
                for i in range(n_active):
                    k = active[i]
                    new = relaxation * optima[k] + inertia * w[k]
                    new = <float>0.5 * (new + fabsf(new))  # max(x, 0), with no branch
                    move = new - w[k]
                    w[k] = new
                    add_multiple(optima, -move, &couplings[k, 0], width)
                    largest_move = max(largest_move, fabsf(move))
                    largest = max(largest, new)
                if largest_move <= tol * largest:
                    break

            sums = vfill(0)
            for k in range(width // LANES):
                sums = vfma(vload(w + k * LANES), vload(p + k * LANES), sums)
            agreement += vsum(sums)
        restore_denormals(mode)
    return agreement


def checksum(const uint32_t[::1] bits):
    """A number that changes when any entry changes or two trade places."""
    cdef uint64_t total = 0
    cdef uint32_t place = 0  # 32 bits, for a product that vectorizes
    cdef Py_ssize_t i
    with nogil:
        for i in range(bits.shape[0]):
            place += 1
            total += <uint64_t>bits[i] * place
    return <int64_t>total
