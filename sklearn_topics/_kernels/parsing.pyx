"""Parsers of corpus files.

Each takes whole lines of UTF-8 and the first one's number. It returns runs of entries: each run's
row and length, then all words and counts. A fault is a ``ValueError`` that begins with its line.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.float cimport DBL_MAX, LDBL_EPSILON
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from .common cimport word_t

cdef enum:
    EXACT_DIGITS = 15  # in a double
    WIDE_DIGITS = 19  # in 64 bits
    EXACT_POWERS = 28  # of ten, in a long double that has 64 bits or more

cdef long double[EXACT_POWERS] POWERS_OF_TEN
POWERS_OF_TEN[0] = 1
for power in range(1, EXACT_POWERS):
    POWERS_OF_TEN[power] = 10 * POWERS_OF_TEN[power - 1]

DEFAULT_MODALITY = "@default_class"


cdef inline bint is_digit(char c) noexcept nogil:
    return c"0" <= c <= c"9"


cdef inline bint ends_field(char c) noexcept nogil:
    return c == c" " or c == c"\n" or c == c"\t"


cdef inline const char *skip_spaces(const char *at) noexcept nogil:
    while at[0] == c" " or at[0] == c"\t":
        at += 1
    return at


cdef inline const char *find(const char *at, char stop) noexcept nogil:
    """The end of the field, or an earlier ``stop``."""
    while not ends_field(at[0]) and at[0] != stop:
        at += 1
    return at


cdef const char *end_of(bytes text) except NULL:
    """Every scan stops at a newline, so a last one keeps them all within the text."""
    if not text.endswith(b"\n"):
        raise ValueError("text must end with a newline.")
    return <const char *>text + len(text)


cdef int refuse(int64_t line, str cause) except -1:
    raise ValueError(f"line {line}: {cause}.")


cdef int expected(int64_t line, str wanted, const char *at) except -1:
    field = PyUnicode_DecodeUTF8(at, min(find(at, c" ") - at, 40), "replace")
    refuse(line, f"expected {wanted}, found {repr(field) if field else 'nothing'}")


cdef inline const char *read_digits(const char *at, int64_t *whole) noexcept nogil:
    """The end of a number made of a few digits alone, as nearly all are, or NULL."""
    cdef const char *start = at
    cdef uint64_t value = 0
    while is_digit(at[0]):
        value = 10 * value + (at[0] - c"0")
        at += 1
    whole[0] = <int64_t>value
    return at if 0 < at - start <= EXACT_DIGITS and (at[0] <= c" " or at[0] == c":") else NULL


cdef const char *read_decimal(const char *at, double *value) except? NULL nogil:
    """The end of a finite number, or NULL. Like ``strtod``, but quick and free of the locale."""
    cdef const char *start = at
    cdef const char *point = NULL
    cdef const char *first
    cdef uint64_t mantissa = 0
    cdef int64_t n_digits = 0, exponent = 0, sign
    cdef long double wide, doubt
    at += at[0] == c"-" or at[0] == c"+"
    first = at
    while is_digit(at[0]) or (at[0] == c"." and not point):
        if at[0] == c".":
            point = at
        else:
            n_digits += n_digits > 0 or at[0] != c"0"
            mantissa = 10 * mantissa + (at[0] - c"0")
        at += 1
    if at - first == (point != NULL):
        return NULL
    cdef int64_t n_decimals = at - point - 1 if point else 0
    if at[0] | 32 == c"e":
        at += 1
        sign = -1 if at[0] == c"-" else 1
        at += at[0] == c"-" or at[0] == c"+"
        if not is_digit(at[0]):
            return NULL
        while is_digit(at[0]):
            exponent = min(10 * exponent + (at[0] - c"0"), 1LL << 50)
            at += 1
        exponent *= sign
    exponent -= n_decimals

    if n_digits <= WIDE_DIGITS and -EXACT_POWERS < exponent < EXACT_POWERS:
        wide = mantissa
        wide = wide / POWERS_OF_TEN[-exponent] if exponent < 0 else wide * POWERS_OF_TEN[exponent]
        # Rounding twice is safe unless the result lies about halfway between two doubles.
        doubt = 2 * wide * LDBL_EPSILON
        if <double>(wide - doubt) == <double>(wide + doubt):
            value[0] = <double>(-wide if start[0] == c"-" else wide)
            return at
    with gil:
        value[0] = float(start[: at - start])
    return at if -DBL_MAX <= value[0] <= DBL_MAX else NULL


cdef inline const char *read_integer(
    const char *at, int64_t low, int64_t high, bint then_colon, int64_t *integer
) except? NULL nogil:
    """What follows a whole number within bounds and its separator, or NULL."""
    cdef double value
    cdef const char *end = read_digits(at, integer)
    if not end:
        end = read_decimal(at, &value)
        if not end or not low <= value <= high or value != <int64_t>value:
            return NULL
        integer[0] = <int64_t>value
    if not low <= integer[0] <= high:
        return NULL
    if then_colon:
        return end + 1 if end[0] == c":" else NULL
    return skip_spaces(end) if ends_field(end[0]) else NULL


cdef inline const char *read_count(
    const char *at, int64_t line, bint may_be_negative, double *count
) except NULL nogil:
    """The next field."""
    cdef int64_t whole
    cdef const char *end = read_digits(at, &whole)
    count[0] = whole
    if not end:
        end = read_decimal(at, count)
    if not end or not ends_field(end[0]) or (count[0] < 0 and not may_be_negative):
        with gil:
            expected(line, "a number" if may_be_negative else "a count of 0 or more", at)
    return skip_spaces(end)


cdef class Runs:
    """Room for all that some text can hold: an entry or a run takes two bytes or more."""

    cdef int64_t[::1] rows, lengths
    cdef word_t[::1] words
    cdef double[::1] counts

    def __init__(self, bytes text):
        # An allocator keeps one large piece for the next block, but may give several back.
        self.rows, self.lengths, words, counts = np.empty((4, len(text) // 2 + 1), np.int64)
        self.words, self.counts = words.view(np.int32), counts.view(np.float64)

    cdef tuple filled(self, Py_ssize_t n_runs, Py_ssize_t n_entries):
        return (
            np.array(self.rows[:n_runs]),
            np.array(self.lengths[:n_runs]),
            np.array(self.words[:n_entries]),
            np.array(self.counts[:n_entries]),
        )


cdef inline uint64_t eight_bytes(const char *at) noexcept nogil:
    cdef uint64_t bytes_read
    memcpy(&bytes_read, at, 8)
    return bytes_read


cdef inline const char *read_short_digits(const char *at, int64_t *whole) noexcept nogil:
    """The end of up to seven digits. The compiler unrolls this loop."""
    cdef int64_t value = 0
    cdef uint64_t digit
    cdef int n_digits
    for n_digits in range(8):
        digit = <unsigned char>at[n_digits] - <uint64_t>c"0"
        if digit > 9 or n_digits == 7:
            break
        value = 10 * value + digit
    whole[0] = value
    return at + n_digits


cdef Py_ssize_t read_same_document(
    const char **position,
    const char *end,
    const char *opening,
    Py_ssize_t width,
    word_t n_words,
    word_t *words,
    double *counts,
) noexcept nogil:
    """Read on while lines have this opening and then two plain numbers, and count those lines.

    Nearly all lines are such. Any other, right or wrong, is left to the caller.
    """
    cdef const char *at = position[0]
    cdef const char *field
    cdef Py_ssize_t n_lines = 0
    cdef int64_t word, count
    cdef uint64_t mask = 0
    if width > 8 or end - at < 8:
        return 0
    memset(&mask, 0xFF, width)
    cdef uint64_t expected_bytes = eight_bytes(opening) & mask
    while end - at >= 16 and eight_bytes(at) & mask == expected_bytes:
        field = read_short_digits(at + width, &word)
        if field[0] != c" " or not 1 <= word <= n_words:
            break
        if is_digit(field[1]) and field[2] == c"\n":
            count, field = field[1] - c"0", field + 2
        else:
            field = read_digits(field + 1, &count)
            if not field or field[0] != c"\n":
                break
        words[n_lines], counts[n_lines] = <word_t>(word - 1), count
        n_lines += 1
        at = field + 1
    position[0] = at
    return n_lines


def parse_triples(
    bytes text not None,
    int64_t line,
    int64_t n_documents,
    word_t n_words,
    bint has_counts,
    bint may_be_negative,
    int64_t least_row,
):
    """Lines of ``document word count``, numbered from 1.

    Rows may come in any order if ``least_row`` is -1; otherwise they must rise from there.
    """
    cdef const char *at = text
    cdef const char *end = end_of(text)
    cdef const char *field = NULL
    cdef const char *opening
    cdef Runs runs = Runs(text)
    cdef Py_ssize_t run = -1, entry = 0, n_more
    cdef int64_t document = 0, previous = 0, word = 0
    cdef double count = 1
    with nogil:
        while at < end:
            at = skip_spaces(at)
            if at[0] == c"%":
                while at[0] != c"\n":
                    at += 1
            opening = at
            if at[0] != c"\n":
                field = read_integer(at, 1, n_documents, False, &document)
                if not field:
                    with gil:
                        expected(line, f"a document number from 1 to {n_documents}", at)
                at = read_integer(field, 1, n_words, False, &word)
                if not at:
                    with gil:
                        expected(line, f"a word number from 1 to {n_words}", field)
                if has_counts:
                    at = read_count(at, line, may_be_negative, &count)
                if at[0] != c"\n":
                    with gil:
                        expected(line, "the end of the line", at)
                if document != previous:
                    if least_row >= 0 and (document < previous or document <= least_row):
                        with gil:
                            refuse(line, "batches need a file that is sorted by document")
                    run += 1
                    runs.rows[run], runs.lengths[run], previous = document - 1, 0, document
                runs.lengths[run] += 1
                runs.words[entry], runs.counts[entry] = <word_t>(word - 1), count
                entry += 1
            at += 1
            line += 1
            if has_counts and opening[0] != c"\n":
                n_more = read_same_document(
                    &at, end, opening, field - opening, n_words,
                    &runs.words[0] + entry, &runs.counts[0] + entry,
                )
                runs.lengths[run] += n_more
                entry += n_more
                line += n_more
    return runs.filled(run + 1, entry)


def parse_ldac(bytes text not None, int64_t line, int64_t first_row, word_t n_words):
    """Lines of ``length word:count word:count ...``, with words numbered from 0."""
    cdef const char *at = text
    cdef const char *end = end_of(text)
    cdef const char *field
    cdef Runs runs = Runs(text)
    cdef Py_ssize_t run = 0, entry = 0, first_entry
    cdef int64_t length = 0, word = 0
    with nogil:
        while at < end:
            field = at = skip_spaces(at)
            if at[0] != c"\n":
                at = read_integer(field, 0, 1LL << 50, False, &length)
                if not at:
                    with gil:
                        expected(line, "the document's number of entries", field)
                first_entry = entry
                while at[0] != c"\n":
                    field = read_integer(at, 0, n_words - 1, True, &word)
                    if not field:
                        with gil:
                            expected(line, f"word:count with a word from 0 to {n_words - 1}", at)
                    at = read_count(field, line, False, &runs.counts[entry])
                    runs.words[entry] = <word_t>word
                    entry += 1
                if entry - first_entry != length:
                    with gil:
                        refuse(line, f"expected {length} entries, found {entry - first_entry}")
                runs.rows[run], runs.lengths[run] = first_row + run, length
                run += 1
            at += 1
            line += 1
    return runs.filled(run, entry)


cdef dict tokens_of(dict vocabulary, str modality, int64_t line):
    if modality.startswith("|"):
        refuse(line, "transactions, which begin with ||, are not supported")
    if "__" in modality + "_":
        refuse(line, f"the modality {modality!r} must neither contain __ nor end with _")
    return vocabulary.setdefault(modality or DEFAULT_MODALITY, {})


def parse_vowpal_wabbit(
    bytes text not None, int64_t line, int64_t first_row, dict vocabulary not None
):
    """Lines of ``title token token:count |modality token ...``. The titles end the runs.

    ``vocabulary`` maps each modality to its tokens (as bytes) and those to their numbers. New
    tokens are added to it.
    """
    cdef const char *at = text
    cdef const char *end = end_of(text)
    cdef const char *field
    cdef const char *name_end
    cdef Runs runs = Runs(text)
    cdef Py_ssize_t run = 0, entry = 0, n_words = sum(map(len, vocabulary.values()))
    cdef dict tokens, default_tokens = tokens_of(vocabulary, "", line)
    cdef double count, scale
    titles = []
    while at < end:
        field = at = skip_spaces(at)
        if at[0] != c"\n":
            at = find(field, c"|")
            title = field[: at - field].decode()
            titles.append(title)
            runs.rows[run], runs.lengths[run] = first_row + run, 0
            tokens, scale = default_tokens, 1
            at = skip_spaces(at)
            while at[0] != c"\n":
                field, name_end, count = at, find(at, c":"), 1
                if name_end == field:
                    expected(line, "a token before the colon", field)
                if name_end[0] == c":":
                    at = read_count(name_end + 1, line, False, &count)
                else:
                    at = skip_spaces(name_end)
                if field[0] == c"|":
                    tokens = tokens_of(vocabulary, field[1 : name_end - field].decode(), line)
                    scale = count
                    continue
                token = field[: name_end - field]
                word = tokens.get(token)
                if word is None:
                    word = tokens[token] = n_words
                    n_words += 1
                runs.words[entry], runs.counts[entry] = word, scale * count
                runs.lengths[run] += 1
                entry += 1
            if runs.lengths[run] == 0 and "\xa0" in title:
                refuse(line, "fields are separated by no-break spaces; use spaces or tabs")
            run += 1
        at += 1
        line += 1
    return (*runs.filled(run, entry), np.array(titles, dtype=object))
