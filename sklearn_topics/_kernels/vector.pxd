from libc.stdint cimport int32_t


cdef extern from "vector.h" nogil:
    enum: LANES

    ctypedef struct vec:
        pass

    ctypedef struct tally:
        pass

    vec vfill(float x)
    vec vload(const float *source)
    void vstore(float *target, vec a)
    vec vadd(vec a, vec b)
    vec vsub(vec a, vec b)
    vec vmul(vec a, vec b)
    vec vdiv(vec a, vec b)
    vec vmax(vec a, vec b)
    vec vmin(vec a, vec b)
    vec vfma(vec a, vec b, vec c)  # a * b + c
    vec vwhere_less(vec a, vec b, vec yes, vec no)  # yes where a < b, else no
    float vsum(vec a)
    vec vsum_spans(vec a, int span)  # in each lane, the sum of its run of 1, 2, 4, ... lanes
    void vtranspose(vec *rows)  # of LANES vectors, in place
    vec vscan(vec a)  # running sums along the lanes
    tally vzero_tally()
    tally vtally(tally counts, vec a, vec b)  # adds 1 where 0 <= a < b; no a may be negative
    void vstore_tallies(int32_t *target, tally a, tally b, tally c, tally d)  # the four totals
    vec vlast(vec a)  # the last lane, in every lane
    vec vgather(const float *source, const int32_t *places, int step)  # step apart
    vec vload_integers(const int32_t *source)

    void prefetch(const void *address)
    void prefetch_to_write(const void *address)
    unsigned flush_denormals()
    void restore_denormals(unsigned mode)
