# Documents as one growing stream of word numbers.

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.memoryview cimport PyMemoryView_FromMemory

from .common cimport offset_t, word_t


cdef struct Buffer:
    void *data
    size_t n_bytes


cdef inline void *reserve(Buffer *buffer, size_t n_bytes) except NULL:
    cdef void *data
    if n_bytes >= buffer.n_bytes:
        # Growing by half keeps the copying linear in the final size.
        data = PyMem_Realloc(buffer.data, n_bytes + n_bytes // 2 + 64)
        if data == NULL:
            raise MemoryError("There is not enough memory to read these texts.")
        buffer.data, buffer.n_bytes = data, n_bytes + n_bytes // 2 + 64
    return buffer.data


cdef object copy_of(Buffer buffer, Py_ssize_t n_bytes, dtype):
    view = PyMemoryView_FromMemory(<char *>buffer.data, n_bytes, PyBUF_READ)
    return np.frombuffer(view, dtype).copy()


@cython.final
@cython.internal
cdef class WordStream:
    cdef Buffer number_buffer, offset_buffer
    cdef word_t *numbers
    cdef Py_ssize_t n_tokens, n_offsets, document_start

    def __cinit__(self):
        self.make_room(0)
        self.end_document()

    def __dealloc__(self):
        PyMem_Free(self.number_buffer.data)
        PyMem_Free(self.offset_buffer.data)

    cdef inline int make_room(self, Py_ssize_t n_more) except -1:
        cdef size_t n_bytes = (self.n_tokens + n_more) * sizeof(word_t)
        self.numbers = <word_t *>reserve(&self.number_buffer, n_bytes)
        return 0

    cdef inline void append(self, word_t number) noexcept:
        """There must be room."""
        self.numbers[self.n_tokens] = number
        self.n_tokens += 1

    cdef inline int end_document(self) except -1:
        cdef size_t n_bytes = (self.n_offsets + 1) * sizeof(offset_t)
        cdef offset_t *offsets = <offset_t *>reserve(&self.offset_buffer, n_bytes)
        offsets[self.n_offsets] = self.document_start = self.n_tokens
        self.n_offsets += 1
        return 0

    cdef tuple arrays(self):
        """Where each document starts, and the numbers."""
        return (
            copy_of(self.offset_buffer, self.n_offsets * sizeof(offset_t), np.int64),
            copy_of(self.number_buffer, self.n_tokens * sizeof(word_t), np.int32),
        )
