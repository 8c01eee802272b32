from libc.stdint cimport int32_t, uint16_t

ctypedef int32_t document_t
ctypedef uint16_t topic_t
# Counts are fixed-point numbers with a scale for each row, so that taking a token out undoes
# putting it in exactly, whatever its weight and however large the count.
ctypedef int32_t count_t


cdef inline count_t fixed_point(float weight, float scale) noexcept nogil:
    return max(<count_t>(weight * scale), 1)
