"""Counts of the windows of text in which a topic's words occur together."""

import numpy as np

from libc.stdint cimport int64_t

from .common cimport offset_t, word_t

include "word_stream.pxi"
include "word_table.pxi"


def look_up(documents, dict columns not None, as_list=list):
    """Offsets, and the column of each token or -1, from an iterable of lists of strings.

    ``as_list`` is applied to each document that does not begin as such a list.
    """
    # Most tokens are absent, which a nearly empty table tells at the first try.
    cdef WordTable table = WordTable(max(min(32 * len(columns), 2**15), 2 * len(columns)))
    for word, column in columns.items():
        if isinstance(word, str):
            table.add(word, column)
    cdef WordStream stream = WordStream()
    cdef Py_ssize_t length, i
    cdef word_t found
    cdef list tokens
    for document in documents:
        if type(document) is list and <list>document and isinstance((<list>document)[0], str):
            tokens = document
        else:
            tokens = as_list(document)
        length = len(tokens)
        stream.make_room(length)
        for i in range(length):
            token, found = token_at(tokens, i), GAP
            if isinstance(token, str):
                found = table.find(key_of_string(token), letters_of(token))
            stream.append(max(found, <word_t>GAP))
        stream.end_document()
    return stream.arrays()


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
