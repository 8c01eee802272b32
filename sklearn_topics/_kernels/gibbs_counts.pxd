from libc.stdint cimport int32_t, uint16_t

ctypedef int32_t document_t
ctypedef uint16_t topic_t
# A count plus its prior, as a fixed-point number with a scale for each row. Taking a token out
# then undoes putting it in exactly, whatever its weight and however large the count.
ctypedef int32_t count_t
