"""Counts of the windows of text in which a topic's words occur together."""

import numpy as np

from cpython.dict cimport PyDict_GetItemWithError
from cpython.list cimport PyList_GET_ITEM
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint32_t

from .common cimport offset_t, word_t

# Declared here, since a kernel that uses vector.pxd is built once per instruction set.
cdef extern from "vector.h":
    void prefetch(const void *address)

cdef enum:
    SKETCH_BITS = 16
    LOOK_AHEAD = 24  # tokens


cdef inline uint32_t sketch(str token) noexcept:
    """A hash of the length and three characters, far cheaper than Python's hash of them all."""
    cdef Py_ssize_t length = len(token)
    if length == 0:
        return 0
    cdef Py_UCS4 first = token[0], middle = token[length // 2], last = token[length - 1]
    cdef uint32_t key = <uint32_t>first << 21 ^ <uint32_t>middle << 13 ^ <uint32_t>last << 5
    return (key + <uint32_t>length) * 2654435761u >> (32 - SKETCH_BITS)


def look_up(documents, dict columns not None):
    """Offsets, and the column of each token or -1, from an iterable of lists of strings."""
    cdef uint8_t[::1] may_be_known = np.zeros(1 << SKETCH_BITS, np.uint8)
    for token in columns:
        may_be_known[sketch(str(token))] = True
    offsets, result = [0], np.empty(0, np.int32)
    cdef word_t[::1] words = result
    cdef Py_ssize_t n_tokens = 0, length, i
    cdef PyObject *column
    cdef list tokens
    for document in documents:
        tokens = document if type(document) is list else list(document)
        length = len(tokens)
        if n_tokens + length > words.shape[0]:
            result = np.empty(2 * (n_tokens + length), np.int32)
            result[:n_tokens] = words.base[:n_tokens]
            words = result
        for i in range(length):
            if i + LOOK_AHEAD < length:
                prefetch(PyList_GET_ITEM(tokens, i + LOOK_AHEAD))
            token, column = tokens[i], NULL
            if type(token) is not str or may_be_known[sketch(<str>token)]:
                column = PyDict_GetItemWithError(columns, token)
                if len(tokens) != length:
                    raise RuntimeError("A list of tokens changed while it was being read.")
            words[n_tokens + i] = -1 if column == NULL else <object>column
        n_tokens += length
        offsets.append(n_tokens)
    return np.array(offsets, np.int64), result[:n_tokens]


def count_windows(
    const offset_t[::1] indptr,
    const word_t[:, ::1] words,
    const int64_t[::1] first_place,
    const int64_t[:, ::1] places,
    int64_t window,
    Py_ssize_t n_topics,
    Py_ssize_t top_n,
):
    """For each topic, the windows that hold each pair of its words; and all the windows.

    Row i of ``words`` lists the words that start at position i, or -1, and ``indptr`` cuts the
    positions into documents. ``places[first_place[w]:first_place[w + 1]]`` lists the topic and
    rank of each place that word w has among the top words. A document that is no longer than
    ``window`` is one window.

    Number the windows through the corpus. A token lies in a run of them, and both ends of that
    run only move forward. So from a run's start on, each word is known to be present exactly up to
    the end of its latest run, and a pair gains the overlap of that with what the token adds.
    The cost does not depend on the size of the window.
    """
    gains_array = np.zeros((n_topics, top_n, top_n), np.int64)
    cdef int64_t[:, :, ::1] gains = gains_array
    cdef int64_t[:, ::1] present_until = np.zeros((n_topics, top_n), np.int64)
    cdef int64_t n_windows = 0, in_document, length, position, place, start, stop, new_from
    cdef int64_t *until
    cdef int64_t *gain
    cdef Py_ssize_t document, layer, rank, other
    cdef word_t word
    with nogil:
        for document in range(indptr.shape[0] - 1):
            length = indptr[document + 1] - indptr[document]
            in_document = max(1, length - window + 1)
            for position in range(length):
                for layer in range(words.shape[1]):
                    word = words[indptr[document] + position, layer]
                    if word < 0:
                        continue
                    for place in range(first_place[word], first_place[word + 1]):
                        start = n_windows + max(0, position - window + 1)
                        stop = n_windows + min(in_document, position + 1)
                        rank = places[place, 1]
                        until = &present_until[places[place, 0], 0]
                        gain = &gains[places[place, 0], rank, 0]
                        new_from = max(start, until[rank])
                        if new_from == stop:
                            break
                        until[rank] = stop
                        for other in range(top_n):
                            gain[other] += max(0, until[other] - new_from)
            n_windows += in_document
    # Each window of a pair went to whichever of the two words reached it last.
    return gains_array + gains_array.mT * ~np.eye(top_n, dtype=bool), n_windows
