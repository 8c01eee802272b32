"""Cut texts into words, and number the distinct words.

A text is read in chunks, the runs between spaces. Most are plain words; the rest are searched for
links and encoded files, and then cut at punctuation. Strings are read, so the GIL is held.
"""

import unicodedata

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUCS4, PyUnicode_FromKindAndData, PyUnicode_FromObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport strlen

from .common cimport word_t

include "word_stream.pxi"
include "word_table.pxi"

cdef enum:  # kinds of character, as bits
    LOWER = 1  # every letter that is not an ASCII capital, and combining marks
    UPPER = 2
    DIGIT = 4
    SYMBOL = 8  # punctuation that links and terms may hold
    SPACE = 16
    DIVIDER = 32  # other punctuation, and emoji
    UNSPACED = 64  # scripts written without spaces
    KATAKANA = 128  # its runs are words, even with no spaces around them
    COMBINING = 256  # may compose with the character before it
    VARIANT = 512  # has another case or spelling, which Python must give
    LETTER = LOWER | UPPER
    ALPHANUMERIC = LETTER | DIGIT
    IN_CHUNK = ALPHANUMERIC | SYMBOL

cdef enum:
    LONGEST_WORD = 50
    SHORTEST_ENCODED = 30
    LONGEST_UUENCODED = 62  # with a carriage return
    MARGIN = 16  # spaces after the text, so that rules may read ahead unchecked

UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR")

cdef uint16_t KINDS[0x110000]  # 0 until a character is first met


cdef uint16_t classify(Py_UCS4 character) except 0:
    is_jamo = unicodedata.name(character, "").startswith(("HANGUL JUNG", "HANGUL JONG"))
    is_mark = unicodedata.category(character).startswith("M")
    spelled = unicodedata.normalize("NFKC", character).lower()
    is_variant = spelled != character or character == "\N{SOFT HYPHEN}"
    return kind_of(character) | COMBINING * bool(is_jamo or is_mark) | VARIANT * bool(is_variant)


cdef inline uint16_t traits_of(uint32_t code) except 0:
    if KINDS[code] == 0:
        KINDS[code] = classify(<Py_UCS4>code)
    return KINDS[code]


cdef uint8_t kind_of(Py_UCS4 character) except 0:
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if character.isspace() or name in ("ZERO WIDTH SPACE", "ZERO WIDTH NO-BREAK SPACE"):
        return SPACE
    if category == "Nd":
        return DIGIT
    if name in ("SOFT HYPHEN", "ZERO WIDTH NON-JOINER"):
        return LOWER
    if category[0] in "LM" and not name.startswith(("VARIATION", "COMBINING ENCLOSING")):
        if "KATAKANA" in name:
            return KATAKANA
        if name.startswith(UNSPACED_SCRIPTS):
            return UNSPACED
        return UPPER if "A" <= character <= "Z" else LOWER
    return SYMBOL if "!" <= character <= "~" or character == "’" else DIVIDER


def openings(list words not None):
    """For each word a number made of its first letters, which sorts nearly as the words do."""
    result = np.empty(len(words), np.uint64)
    cdef uint64_t[::1] numbers = result
    cdef uint64_t number
    cdef Letters letters
    cdef Py_ssize_t i, j, width
    for i in range(numbers.shape[0]):
        word = token_at(words, i)
        if not isinstance(word, str):
            raise TypeError(f"A word must be a string, got {word!r:.50}.")
        letters, number = letters_of(word), 0
        width = 8 * letters.width
        for j in range(min(letters.length, 8 // letters.width)):
            number |= <uint64_t>letter(letters, j) << (64 - width * (j + 1))
        numbers[i] = number
    return result


@cython.final
cdef class Tokenizer:
    """Gathers documents as a stream of word numbers, with -1 for whatever parts two words."""

    cdef Buffer text_buffer, kind_buffer, ascii_buffer
    cdef Py_UCS4 *text
    cdef uint8_t *kinds
    cdef WordStream stream
    cdef WordTable table
    cdef list words
    cdef dict unusual_numbers
    cdef frozenset stop_words
    cdef object spell
    cdef bint lowercase, segmented, strips_accents

    def __cinit__(
        self,
        bint lowercase,
        bint segmented,
        bint strips_accents,
        spell,
        frozenset stop_words not None,
    ):
        """``spell`` gives a word its one spelling, and is asked only where that could differ.

        Unless ``segmented``, unspaced scripts give bigrams. ``stop_words`` are in lower case.
        """
        self.lowercase, self.segmented, self.strips_accents = lowercase, segmented, strips_accents
        self.spell, self.stop_words = spell, stop_words
        self.stream, self.table = WordStream(), WordTable(256)
        self.words, self.unusual_numbers = [], {}

    def __dealloc__(self):
        PyMem_Free(self.text_buffer.data)
        PyMem_Free(self.kind_buffer.data)
        PyMem_Free(self.ascii_buffer.data)

    def add_text(self, text):
        """Add one document, to be cut into words."""
        cdef Py_ssize_t length = self.load(text), start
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
                    self.add_chunk(start, i)
            elif kind & (UNSPACED | KATAKANA):
                while kinds[i] == kind:
                    i += 1
                if self.segmented or kind == KATAKANA:
                    self.add_word(start, i)
                else:
                    self.add_bigrams(start, i)
            elif kind == DIVIDER:
                self.add_gap()
            elif self.text[start] == "\n":
                if self.text[i] in "\r\n":
                    self.add_gap()
                i = self.skip_uuencoded(i, length)
        self.stream.end_document()

    def add_tokens(self, tokens):
        """Add one document whose words are given."""
        cdef list listed = tokens if type(tokens) is list else list(tokens)
        cdef Py_ssize_t length = len(listed), i
        self.stream.make_room(length)
        for i in range(length):
            self.stream.append(self.number_of(token_at(listed, i)))
        self.stream.end_document()

    def result(self):
        """Where each document starts in the stream, the stream, and the words."""
        return (*self.stream.arrays(), self.words)

    cdef Py_ssize_t load(self, text, bint is_composed=False) except -1:
        """Set ``text`` and ``kinds``, and make room for a token and a gap per character."""
        if not isinstance(text, str):
            raise TypeError(f"A text must be a string, got {text!r:.50}.")
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(text), size = length + MARGIN, i
        cdef Py_UCS4 *characters = <Py_UCS4 *>reserve(&self.text_buffer, size * sizeof(Py_UCS4))
        cdef uint8_t *kinds = <uint8_t *>reserve(&self.kind_buffer, size)
        cdef uint8_t *ascii = <uint8_t *>reserve(&self.ascii_buffer, KEY_SIZE + size) + KEY_SIZE
        cdef uint32_t *codes = <uint32_t *>characters
        cdef uint32_t shift = 32 * self.lowercase
        cdef uint16_t kind, seen = 0
        self.text, self.kinds = characters, kinds
        self.stream.make_room(2 * size)
        PyUnicode_AsUCS4(text, characters, size, False)
        for i in range(length, size):
            characters[i] = " "
        for i in range(size):
            kind = traits_of(codes[i])
            kinds[i] = <uint8_t>kind
            seen |= kind
        if seen & COMBINING and not is_composed:
            # The rules count characters, so "é" must be one however it was written.
            if (composed := unicodedata.normalize("NFC", text)) is not text:
                return self.load(composed, True)
        for i in range(size):
            codes[i] += shift * (kinds[i] == UPPER)
            ascii[i] = codes[i] if codes[i] < 128 else NOT_ASCII
        return length

    cdef int add_chunk(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Py_ssize_t first, i = start, link
        if stop - start >= SHORTEST_ENCODED and self.is_encoded(start, stop):
            return self.add_gap()
        link = self.find_link(start, stop)
        while i < link:
            first = i
            if self.kinds[i] & ALPHANUMERIC:
                i = self.end_of_word(i)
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
        return self.add_gap() if link < stop else 0

    cdef bint is_encoded(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        """Whether most letters and digits lie outside word-like runs, as in Base64 or uuencode."""
        cdef Py_ssize_t i, run = 0, n_alphanumeric = 0, n_wordlike = 0
        for i in range(start, stop):
            run += 1
            if self.kinds[i + 1] != self.kinds[i]:
                if self.kinds[i] & ALPHANUMERIC:
                    n_alphanumeric += run
                if self.kinds[i] & LETTER and run >= (3 if self.kinds[i] == LOWER else 5):
                    n_wordlike += run
                run = 0
        return 2 * n_wordlike < n_alphanumeric

    cdef Py_ssize_t skip_uuencoded(self, Py_ssize_t start, Py_ssize_t length) noexcept:
        """The end of this line if it is uuencoded, or else its start. Such lines hold spaces."""
        cdef Py_ssize_t i = start, n_symbols = 0, n_spaces = 0
        if not self.matches(start, "m"):
            return start
        while i < length and self.text[i] != "\n":
            if not self.kinds[i] & (UPPER | DIGIT | SYMBOL | SPACE):
                return start
            n_symbols += self.kinds[i] == SYMBOL
            n_spaces += self.kinds[i] == SPACE and self.kinds[i + 1] != SPACE
            i += 1
        if SHORTEST_ENCODED <= i - start <= LONGEST_UUENCODED and n_symbols > n_spaces:
            return i if self.is_encoded(start, i) else start
        return start

    cdef Py_ssize_t find_link(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        """Where a web or e-mail address starts, or else ``stop``."""
        cdef Py_ssize_t i, name = start
        cdef bint after_at = False
        cdef Py_UCS4 character
        for i in range(start, stop):
            if self.kinds[i] != SYMBOL:
                continue
            character = self.text[i]
            if character == ":" and self.matches(i, "://"):
                return name
            if character == "." and i > name and self.kinds[i + 1] & ALPHANUMERIC:
                if (
                    after_at
                    or self.matches(name, "www.")
                    or self.is_suffix(i, ".com")
                    or self.is_suffix(i, ".org")
                    or self.is_suffix(i, ".edu")
                    or self.is_suffix(i, ".gov")
                ):
                    return name
            elif character == "@" and i > name:
                after_at = True
            elif character not in "-_+":
                name, after_at = i + 1, False
        return stop

    cdef Py_ssize_t end_of_word(self, Py_ssize_t start) noexcept:
        cdef Py_ssize_t i = start
        while self.kinds[i] & ALPHANUMERIC or self.is_joint(start, i):
            i += 1
        if self.kinds[i] != SYMBOL:
            return i
        if self.matches(i, "++") and not self.kinds[i + 2] & LETTER:
            return i + 2
        if i == start + 1 and self.text[start] in "acdfgjqACDFGJQ" and self.is_suffix(i, "#"):
            return i + 1  # a programming language or a musical note
        if self.is_suffix(i, ".net"):
            return i + 4
        return i + 3 if self.is_suffix(i, ".js") else i

    cdef inline bint is_joint(self, Py_ssize_t start, Py_ssize_t i) noexcept:
        """Whether a symbol belongs within a word, as in mod_rewrite, x-ray, objective-c or R&D."""
        if self.kinds[i] != SYMBOL or not self.kinds[i + 1] & ALPHANUMERIC:
            return False
        if self.text[i] == "_":
            return True
        if self.text[i] in "'’":
            # Outside the Latin script, an apostrophe is part of the spelling.
            return self.text[i - 1] >= 0x400 and self.text[i + 1] >= 0x400
        return (
            self.text[i] in "-&"
            and self.kinds[i - 1] & LETTER
            and self.kinds[i + 1] & LETTER
            and (i == start + 1 or not self.kinds[i + 2] & ALPHANUMERIC)
        )

    cdef inline bint is_negation(self, Py_ssize_t i) noexcept:
        """Whether the word that ends here goes on as "don't" and "won't" do."""
        return self.text[i] in "'’" and self.text[i - 1] in "nN" and self.is_suffix(i + 1, "t")

    cdef inline bint is_command(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        """Whether a word is a LaTeX command, or a role or directive of reStructuredText."""
        if self.matches(stop, ":`") or self.matches(stop, "::") and self.kinds[stop + 2] == SPACE:
            return True
        if start == 0 or self.text[start - 1] != "\\" or self.kinds[start] != LOWER:
            return False
        # Within a Windows path it is a word.
        return start == 1 or not (self.kinds[start - 2] & LETTER or self.text[start - 2] == ":")

    cdef bint is_numeric(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        """Whether a word is a number, a quantity or a hash. 3D, MP3 and H1N1 are none of these."""
        cdef Py_ssize_t i, n_changes = 0
        if self.kinds[start] == DIGIT:
            return stop - start != 2 or self.text[start + 1] not in "dDgG"
        for i in range(start + 1, stop):
            n_changes += (self.kinds[i] == DIGIT) != (self.kinds[i - 1] == DIGIT)
        return n_changes > 3

    cdef inline bint matches(self, Py_ssize_t start, const char *pattern) noexcept:
        """Whether the text goes on with a lower-case pattern, in either case."""
        cdef Py_ssize_t i = 0
        cdef uint32_t code
        while pattern[i]:
            code = self.text[start + i]
            if (code | 32 * (self.kinds[start + i] == UPPER)) != <uint32_t>pattern[i]:
                return False
            i += 1
        return True

    cdef inline bint is_suffix(self, Py_ssize_t start, const char *pattern) noexcept:
        return self.matches(start, pattern) and not self.kinds[start + strlen(pattern)] & LETTER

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
        if not word or (word if self.lowercase else word.lower()) in self.stop_words:
            return GAP
        self.words.append(word)
        return len(self.words) - 1
