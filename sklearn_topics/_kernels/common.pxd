from libc.stdint cimport int32_t, int64_t

# The arrays of a Corpus are offset_t[n_documents + 1], word_t[n_entries] and float[n_entries].
ctypedef int64_t offset_t
ctypedef int32_t word_t
