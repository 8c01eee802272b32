from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

ctypedef int32_t document_t
ctypedef uint16_t topic_t
# A count plus its prior, as a fixed-point number with a scale for each row. Taking a token out
# then undoes putting it in exactly, whatever its weight and however large the count.
ctypedef int32_t count_t


cdef inline uint32_t random_bits(uint64_t seed, uint32_t position) noexcept nogil:
    """A hash of the position. With no state to pass on, a loop of these vectorizes."""
    cdef uint32_t x = (position + <uint32_t>seed) * 0x9E3779B1U
    x = (x ^ (x >> 16)) * 0x21F0AAADU
    return (x ^ (x >> 15) ^ <uint32_t>(seed >> 32)) * 0x735A2D97U


cdef inline float fraction(uint32_t bits) noexcept nogil:
    """The highest 24 bits, as a number below 1."""
    return <int32_t>(bits >> 8) * <float>(1.0 / 16777216)
