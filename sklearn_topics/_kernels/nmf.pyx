"""Coordinate descent toward the least ``w G w / 2 - (p - l1) w`` with w >= 0, for many rows w.

p is the row's ``projections``. ``steps[k]`` is ``1 / G[k, k]``, or 0 for a dead topic, and
``couplings[j, k]`` is ``G[j, k] * steps[k]``, but 0 where j is k.
"""

import numpy as np

from libc.math cimport fabsf
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .vector cimport (
    LANES, flush_denormals, restore_denormals, vec, vfill, vfma, vload, vmax, vmul, vstore, vsub,
    vsum,
)

cdef enum:
    # Their product is the number of sums held in registers.
    GROUP = 4  # topics that move together
    VECTORS = 3  # of rows, in a tile
    TILE = VECTORS * LANES

TILE_ROWS = TILE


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


def solve(
    const float[:, ::1] projections,
    const float[:, ::1] couplings,
    const float[::1] steps,
    float l1,
    int max_sweeps,
    float tol,
    float[:, ::1] weights,
):
    """Sweep each row of ``weights`` up from 0, until no weight moves by ``tol`` times the largest.

    Rows go one at a time, so that a few are quick and none waits for another.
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
    cdef float new, move, largest_move, largest
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for row in range(weights.shape[0]):
            w, p = &weights[row, 0], &projections[row, 0]
            for k in range(width):
                optima[k] = (p[k] - l1) * steps[k]
                w[k] = 0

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
                    new = <float>0.5 * (optima[k] + fabsf(optima[k]))  # max(x, 0), with no branch
                    move = new - w[k]
                    w[k] = new
                    add_multiple(optima, -move, &couplings[k, 0], width)
                    largest_move = max(largest_move, fabsf(move))
                    largest = max(largest, new)
                if largest_move <= tol * largest:
                    break
        restore_denormals(mode)


cdef inline void transpose(
    const float *source, Py_ssize_t source_width, Py_ssize_t n_rows, Py_ssize_t n_columns,
    float *target, Py_ssize_t target_width,
) noexcept nogil:
    cdef Py_ssize_t row, column
    for row in range(n_rows):
        for column in range(n_columns):
            target[column * target_width + row] = source[row * source_width + column]


cdef inline void move_group(
    float *tile, const float *targets, const float *pulls, Py_ssize_t width, Py_ssize_t k,
    Py_ssize_t n_topics, float relaxation,
) noexcept nogil:
    """Move a group of topics from k on, in a tile of topics by rows. They share their loads."""
    cdef vec optima[GROUP][VECTORS]
    cdef vec held[VECTORS]
    cdef vec pull, old, new, forward = vfill(relaxation), inertia = vfill(1 - relaxation)
    cdef Py_ssize_t j
    cdef int g, later, v
    pulls += k * width
    for g in range(GROUP):
        for v in range(VECTORS):
            optima[g][v] = vload(targets + (k + g) * TILE + v * LANES)
    for j in range(n_topics):
        for v in range(VECTORS):
            held[v] = vload(tile + j * TILE + v * LANES)
        for g in range(GROUP):
            pull = vfill(pulls[g * width + j])
            for v in range(VECTORS):
                optima[g][v] = vfma(pull, held[v], optima[g][v])
    for g in range(GROUP):
        for v in range(VECTORS):
            old = vload(tile + (k + g) * TILE + v * LANES)
            new = vmax(vfma(forward, optima[g][v], vmul(inertia, old)), vfill(0))
            vstore(tile + (k + g) * TILE + v * LANES, new)
            for later in range(g + 1, GROUP):
                pull = vfill(pulls[later * width + k + g])
                optima[later][v] = vfma(pull, vsub(new, old), optima[later][v])


def sweep(
    const float[:, ::1] projections,
    const float[:, ::1] pulls,
    const float[::1] steps,
    float l1,
    Py_ssize_t n_topics,
    float relaxation,
    float[:, ::1] weights,
):
    """Move each weight once, ``relaxation`` times the way to its optimum. Returns the sum of p w.

    That descends for any factor below 2. ``pulls`` is ``-couplings.T``, padded to a square. Each
    move waits for the last, so the lanes of a vector hold different rows.
    """
    cdef Py_ssize_t width = weights.shape[1]
    cdef float[::1] scratch = np.zeros((2 * width + 1) * TILE, np.float32)
    cdef float *tile = &scratch[0] + (-(<size_t>&scratch[0] // 4)) % LANES  # aligned
    cdef float *targets = tile + width * TILE
    cdef Py_ssize_t first = 0, n_rows, row, k
    cdef double agreement = 0
    cdef vec sums
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        while first < weights.shape[0]:
            n_rows = min(<Py_ssize_t>TILE, weights.shape[0] - first)
            transpose(&weights[first, 0], width, n_rows, n_topics, tile, TILE)
            transpose(&projections[first, 0], width, n_rows, n_topics, targets, TILE)
            for k in range(n_topics):
                for row in range(TILE):
                    targets[k * TILE + row] = (targets[k * TILE + row] - l1) * steps[k]
            for k in range((n_topics + GROUP - 1) // GROUP):
                move_group(tile, targets, &pulls[0, 0], width, k * GROUP, n_topics, relaxation)
            transpose(tile, TILE, n_topics, n_rows, &weights[first, 0], width)
            for row in range(first, first + n_rows):
                sums = vfill(0)
                for k in range(width // LANES):
                    sums = vfma(
                        vload(&weights[row, k * LANES]), vload(&projections[row, k * LANES]), sums
                    )
                agreement += vsum(sums)
            first += TILE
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
