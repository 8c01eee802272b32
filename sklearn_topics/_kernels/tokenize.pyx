"""Cut texts into words, and number the distinct words.

A text is read in chunks, the runs between spaces. Most are plain words; the rest are searched for
links and encoded files, and then cut at punctuation. Strings are read, so the GIL is held.
"""

import unicodedata

cimport cython
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUCS4, PyUnicode_FromKindAndData, PyUnicode_FromObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memmove, memset

from .common cimport word_t

include "text_rules.pxi"
include "word_stream.pxi"
include "word_table.pxi"


@cython.final
cdef class Tokenizer(TextRules):
    """Gathers documents as a stream of word numbers, with -1 for whatever parts two words."""

    cdef Buffer text_buffer, kind_buffer, ascii_buffer
    cdef WordStream stream
    cdef WordTable table
    cdef list words
    cdef dict unusual_numbers
    cdef frozenset stop_words
    cdef object spell
    cdef bint lowercase, segmented, strips_accents, keeps_ideographs

    def __cinit__(
        self,
        bint lowercase,
        bint segmented,
        bint strips_accents,
        spell,
        frozenset stop_words not None,
        bint is_format_1=False,
        bint keeps_ideographs=False,
    ):
        """``spell`` gives a word its one spelling, and is asked only where that could differ.

        Unless ``segmented``, unspaced scripts give bigrams. An abbreviation keeps its dots where
        it would otherwise be one of the lower-case ``stop_words``. ``is_format_1`` leaves out the
        rules that vectorizers saved in that format did not have. ``keeps_ideographs`` makes a
        single Chinese character a word.
        """
        self.lowercase, self.segmented, self.strips_accents = lowercase, segmented, strips_accents
        self.spell, self.stop_words, self.is_format_1 = spell, stop_words, is_format_1
        self.keeps_ideographs = keeps_ideographs
        self.stream, self.table = WordStream(), WordTable(256)  # enough for one document
        self.words, self.unusual_numbers = [], {}

    def __dealloc__(self):
        PyMem_Free(self.text_buffer.data)
        PyMem_Free(self.kind_buffer.data)
        PyMem_Free(self.ascii_buffer.data)

    def add_documents(self, documents, clean=None):
        """Add texts and lists of tokens. ``clean`` takes markup and escapes out of a text."""
        cdef Py_ssize_t i
        if type(documents) is list:
            for i in range(len(documents)):
                self.add_document(token_at(documents, i), clean)  # it prefetches the next ones
        else:
            for document in documents:
                self.add_document(document, clean)

    cdef inline int add_document(self, document, clean) except -1:
        cdef uint16_t seen
        if not isinstance(document, str):
            return self.add_tokens(document)
        seen = self.load(document)
        if seen & ESCAPE and clean is not None and (cleaned := clean(document)) is not document:
            document, seen = cleaned, self.load(cleaned)
        if seen & (COMBINING | OPTIONAL):
            # The rules count characters, so "é" must be one however it was written.
            normalized = unicodedata.normalize("NFC", document)
            if seen & OPTIONAL and not self.is_format_1:
                normalized = without_optional_marks(normalized)
            if normalized is not document:
                self.load(normalized)
        return self.add_loaded_text()

    cdef int add_loaded_text(self) except -1:
        cdef Py_ssize_t length = self.length, start, moved
        cdef Py_ssize_t i = self.skip_uuencoded(0, length)
        cdef const uint8_t *kinds = self.kinds
        cdef uint8_t kind
        while i < length:
            start, kind = i, kinds[i]
            i += 1
            if kind & IN_CHUNK:
                i = start
                while kinds[i] & LETTER:
                    i += 1
                if not kinds[i] & IN_CHUNK:
                    self.add_word(start, i)
                    i += self.text[i] == " "
                elif self.text[i] in ",.:;?!)" and not kinds[i + 1] & IN_CHUNK:
                    self.add_word(start, i)
                    self.add_gap()
                    i += 1
                else:
                    while kinds[i] & IN_CHUNK:
                        i += 1
                    if self.text[i - 1] == "-" and (moved := self.join_lines(start, i)):
                        i = moved
                    else:
                        self.add_chunk(start, i)
            elif kind & (UNSPACED | KATAKANA):
                if self.segmented and not self.is_format_1:
                    kind = UNSPACED | KATAKANA
                while kinds[i] & kind:
                    i += 1
                if i == start + 1 and self.keeps_ideographs and self.is_ideograph(start):
                    self.add_token(start, i)
                elif self.segmented or kind == KATAKANA:
                    self.add_word(start, i)
                else:
                    self.add_bigrams(start, i)
            elif kind == DIVIDER:
                self.add_gap()
            elif self.text[start] == "\n":
                if self.text[i] in "\r\n":
                    self.add_gap()
                i = self.skip_uuencoded(i, length)
        return self.stream.end_document()

    cdef int add_tokens(self, tokens) except -1:
        cdef list listed = tokens if type(tokens) is list else list(tokens)
        cdef Py_ssize_t length = len(listed), i
        self.stream.make_room(length)
        for i in range(length):
            self.stream.append(self.number_of(token_at(listed, i)))
        return self.stream.end_document()

    def result(self):
        """Where each document starts in the stream, the stream, and the words."""
        return (*self.stream.arrays(), self.words)

    cdef uint16_t load(self, text) except 0:
        """Set ``text`` and ``kinds``, and return the traits of all the characters together."""
        if not isinstance(text, str):
            raise TypeError(f"A text must be a string, got {text!r:.50}.")
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(text), size = length + MARGIN, i
        cdef Py_UCS4 *characters = <Py_UCS4 *>reserve(&self.text_buffer, size * sizeof(Py_UCS4))
        cdef uint8_t *kinds = <uint8_t *>reserve(&self.kind_buffer, size)
        cdef uint8_t *ascii = <uint8_t *>reserve(&self.ascii_buffer, KEY_SIZE + size) + KEY_SIZE
        cdef uint32_t *codes = <uint32_t *>characters
        cdef const uint8_t *source = <uint8_t *>PyUnicode_DATA(text)
        cdef uint32_t shift = 32 * self.lowercase, code
        cdef uint16_t kind, seen = SPACE
        self.text, self.kinds, self.length = characters, kinds, length
        self.stream.make_room(2 * size)  # for a token and a gap per character
        if PyUnicode_IS_ASCII(text):  # one pass does, which short texts gain most from
            for i in range(length):
                kind = KINDS[source[i]]
                code = source[i] + shift * (kind & UPPER != 0)
                codes[i], ascii[i], kinds[i] = code, <uint8_t>code, <uint8_t>kind
                seen |= kind
        else:
            PyUnicode_AsUCS4(text, characters, size, False)
            for i in range(length):
                kind = traits_of(codes[i])
                kinds[i] = <uint8_t>kind
                seen |= kind
            for i in range(length):
                codes[i] += shift * (kinds[i] == UPPER)
                ascii[i] = codes[i] if codes[i] < 128 else NOT_ASCII
        for i in range(MARGIN):
            codes[length + i] = ord(" ")
        memset(kinds + length, SPACE, MARGIN)
        self.has_capitals = seen & UPPER
        return seen

    cdef Py_ssize_t join_lines(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        """Move a chunk hyphenated at a line's end up to its rest. Returns where, or 0."""
        cdef Py_ssize_t length = stop - 1 - start, rest = stop, n_breaks = 0, moved
        cdef uint8_t *ascii = <uint8_t *>self.ascii_buffer.data + KEY_SIZE
        if self.is_format_1 or not 2 <= length <= LONGEST_WORD:
            return 0
        while rest < self.length and self.kinds[rest] == SPACE:
            n_breaks += self.text[rest] == "\n"
            rest += 1
        # A change of case, as in "anti-American" or "AIDS-related", shows a compound.
        if n_breaks != 1 or not self.kinds[stop - 2] & self.kinds[rest] & LETTER:
            return 0
        if not self.kinds[stop - 3] & LETTER or self.is_capital(rest) != self.is_capital(stop - 2):
            return 0
        moved = rest - length
        memmove(self.text + moved, self.text + start, length * sizeof(Py_UCS4))
        memmove(self.kinds + moved, self.kinds + start, length)
        memmove(ascii + moved, ascii + start, length)
        self.text[moved - 1], self.kinds[moved - 1] = " ", SPACE
        return moved

    cdef int add_chunk(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Py_ssize_t link = self.find_link(start, stop)
        # Encoded files hold things that look like addresses, but none that start so.
        cdef bint is_sure = not self.is_format_1 and (
            self.matches(link, "http") or self.matches(link, "www.") or self.matches(link, "pic.")
        )
        if stop - start >= SHORTEST_ENCODED and self.is_encoded(start, link if is_sure else stop):
            return self.add_gap()
        while True:
            self.add_words(start, link)
            if link == stop:
                return 0
            self.add_gap()
            start = stop if self.is_format_1 else self.end_of_link(link, stop)
            link = self.find_link(start, stop)

    cdef int add_words(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Py_ssize_t first, i = start
        while i < stop:
            first = i
            if self.text[i + 1] == "." and self.is_initial(i) and self.is_initial(i + 2):
                i = self.add_abbreviation(i, stop)
            elif self.kinds[i] & ALPHANUMERIC:
                i = self.end_of_word(i)
                if not self.is_format_1:
                    i = min(i, stop)
                if self.is_negation(i):
                    i += 2
                    self.add_gap()
                elif self.is_numeric(first, i) or self.is_command(first, i):
                    self.add_gap()
                else:
                    self.add_word(first, i)
            elif self.is_suffix(i, ".net"):
                i += 4
                self.add_word(first, i)
            else:
                # Hyphenated words may form a phrase.
                if not (self.text[i] == "-" and i > start and self.kinds[i + 1] & LETTER):
                    self.add_gap()
                i += 1
        return 0

    cdef Py_ssize_t add_abbreviation(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        """Add U.K. as the word UK, but U.S. with its dots. Returns where it ends."""
        cdef Py_ssize_t end = start + 1
        while end < stop and self.text[end] == "." and self.is_initial(end + 1):
            end += 2
        dotted = PyUnicode_FromKindAndData(sizeof(Py_UCS4), self.text + start, end - start)
        if not 3 <= end - start <= LONGEST_WORD or dotted.lower() in self.stop_words:
            self.add_gap()
        elif dotted[::2].lower() in self.stop_words or dotted.lower() == "u.s":
            self.stream.append(self.number_of(dotted + "."))
        else:
            self.stream.append(self.number_of(dotted[::2]))
        return end + (self.text[end] == ".")

    cdef int add_bigrams(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        """Overlapping pairs of characters stand in for words. They form no phrases."""
        cdef Py_ssize_t i
        cdef bint is_spaced = start == 0 or self.kinds[start - 1] == SPACE
        if stop - start == 1 and is_spaced and self.kinds[stop] == SPACE:
            self.add_token(start, stop)  # someone has put spaces between the words
        for i in range(start, stop - 1):
            self.add_gap()
            self.add_token(i, i + 2)
        return self.add_gap()

    cdef inline int add_word(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        if (self.kinds[start + 1] == UPPER) & (stop - start == 2) and self.is_united_states(start):
            self.stream.append(self.number_of("U.S."))
            return 0
        if 2 <= stop - start <= LONGEST_WORD:
            return self.add_token(start, stop)
        return self.add_gap()

    cdef inline int add_gap(self) noexcept:
        cdef Py_ssize_t last = self.stream.n_tokens - 1
        if last >= self.stream.document_start and self.stream.numbers[last] != GAP:
            self.stream.append(GAP)
        return 0

    cdef inline int add_token(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Letters word = Letters(self.text + start, sizeof(Py_UCS4), stop - start)
        cdef const uint8_t *ascii = <uint8_t *>self.ascii_buffer.data + KEY_SIZE + start
        cdef word_t number = self.table.find(key_of(word, ascii), word)
        if number == ABSENT:
            number = self.learn(PyUnicode_FromKindAndData(word.width, word.data, word.length))
        self.stream.append(number)
        return 0

    cdef inline word_t number_of(self, token) except ABSENT:
        if not isinstance(token, str):
            raise TypeError(f"A token must be a string, got {token!r:.50}.")
        cdef word_t number = self.table.find(key_of_string(token), letters_of(token))
        return self.learn(PyUnicode_FromObject(token)) if number == ABSENT else number

    cdef word_t learn(self, str written) except ABSENT:
        """The number for a spelling that is met for the first time."""
        cdef word_t number
        if self.is_usual(written):
            number = self.admit(written)
        elif self.is_usual(word := written.lower() if written.isascii() else self.spell(written)):
            number = self.number_of(word)
        elif word in self.unusual_numbers:
            number = self.unusual_numbers[word]
        else:
            # The table cannot serve: written like this, the word might be spelled anew.
            number = self.admit(word)
            self.unusual_numbers[word] = number
        self.table.add(written, number)
        return number

    cdef bint is_usual(self, str word) except -1:
        """Whether ``spell`` is sure to leave a word as it is."""
        cdef Letters letters = letters_of(word)
        cdef Py_ssize_t i
        cdef uint16_t seen = 0
        if PyUnicode_IS_ASCII(word):
            if not self.lowercase:
                return True
        elif self.strips_accents:
            return False
        for i in range(letters.length):
            seen |= traits_of(letter(letters, i))
        if seen & VARIANT:
            return False
        return not seen & COMBINING or unicodedata.is_normalized("NFKC", word)

    cdef word_t admit(self, str word) except ABSENT:
        if not word:
            return GAP
        self.words.append(word)
        return len(self.words) - 1
