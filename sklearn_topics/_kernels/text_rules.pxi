# What a stretch of text is: a word, a number, a link or an encoded file.

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport strlen

include "characters.pxi"

cdef enum:
    LONGEST_WORD = 50  # beyond the compounds of any language
    LONGEST_DOMAIN = 4  # longer ones are more often words after a missing space
    SHORTEST_ENCODED = 30  # a run of identifiers can look encoded if it is shorter
    LONGEST_UUENCODED = 62  # with a carriage return
    MARGIN = 16  # spaces after the text, so that rules may read ahead unchecked

# Much used country domains that are neither words nor file extensions, so need no path after them.
cdef const char *COUNTRIES = "au br ca ch cn de eu fr jp nl nz ru uk za"


@cython.internal
cdef class TextRules:
    """Questions about the text that a subclass has loaded, which has MARGIN spaces after it."""

    cdef Py_UCS4 *text
    cdef uint8_t *kinds
    cdef Py_ssize_t length
    cdef bint has_capitals, is_format_1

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
                return name if self.is_format_1 else self.start_of_scheme(name, i)
            if character == "." and i > name and self.kinds[i + 1] & ALPHANUMERIC:
                if not self.is_format_1:
                    if i - 3 >= name and self.matches(i - 3, "pic.twitter."):
                        return i - 3  # tweets put no space before it
                    if self.matches(i, ".www."):
                        return i + 1
                    if self.is_domain(name, i):
                        return name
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

    cdef Py_ssize_t start_of_scheme(self, Py_ssize_t name, Py_ssize_t colon) noexcept:
        """A word may run into "http" with no space between."""
        cdef Py_ssize_t start
        for start in range(max(name, colon - 5), colon):
            if self.matches(start, "http"):
                return start
        return name

    cdef bint is_domain(self, Py_ssize_t name, Py_ssize_t dot) noexcept:
        """Whether a top-level domain follows, as in bit.ly/map and bbc.co.uk."""
        cdef Py_ssize_t end = dot + 1, i
        while self.kinds[end] == LOWER:
            end += 1
        if self.text[end] == "/" and 2 <= end - dot - 1 <= LONGEST_DOMAIN:
            # Node.js/Express and ASP.NET/C# are terms.
            return not (self.matches(dot, ".js/") or self.matches(dot, ".net/") and dot - name <= 3)
        if end - dot - 1 == 2 and not self.kinds[end] & ALPHANUMERIC:
            for i in range(0, <Py_ssize_t>strlen(COUNTRIES), 3):
                if (
                    <uint32_t>self.text[dot + 1] == <uint32_t>COUNTRIES[i]
                    and <uint32_t>self.text[dot + 2] == <uint32_t>COUNTRIES[i + 1]
                ):
                    return True
        return False

    cdef Py_ssize_t end_of_link(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        """Punctuation ends a host's name. A path ends at a bracket, or a comma before a word."""
        cdef Py_ssize_t i, depth = 0
        cdef bint is_path = False
        cdef Py_UCS4 character
        for i in range(start + 1, stop):
            character = self.text[i]
            is_path |= character in "/?#"
            depth += (character in "([") - (character in ")]")
            if depth < 0 or character in '"<>|' or self.matches(i, "..."):
                return i
            if character == "," and self.kinds[i + 1] & LETTER:
                return i
            if not is_path and character in ";!([{*":
                return i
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

    @cython.final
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

    @cython.final
    cdef inline bint is_negation(self, Py_ssize_t i) noexcept:
        """Whether the word that ends here goes on as "don't" and "won't" do."""
        return self.text[i] in "'’" and self.text[i - 1] in "nN" and self.is_suffix(i + 1, "t")

    @cython.final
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

    @cython.final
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

    @cython.final
    cdef inline bint is_suffix(self, Py_ssize_t start, const char *pattern) noexcept:
        return self.matches(start, pattern) and not self.kinds[start + strlen(pattern)] & LETTER

    @cython.final
    cdef inline bint is_capital(self, Py_ssize_t i) noexcept:
        return self.kinds[i] == UPPER or self.text[i].isupper()

    @cython.final
    cdef inline bint is_initial(self, Py_ssize_t i) noexcept:
        """Whether this is a lone capital, or a lone letter in a text that has no capitals."""
        if self.is_format_1 or self.kinds[i + 1] & ALPHANUMERIC:
            return False
        return self.kinds[i] == UPPER or (not self.has_capitals and "a" <= self.text[i] <= "z")

    cdef bint is_ideograph(self, Py_ssize_t i) noexcept:
        """Unlike a letter, one Chinese character can be a word. Thai and kana come before them."""
        return self.kinds[i] == UNSPACED and self.text[i] >= 0x3400

    cdef bint is_united_states(self, Py_ssize_t start) noexcept:
        """Whether two letters are "US", and do not follow capitals as in "HELP US"."""
        if self.is_format_1 or self.kinds[start] != UPPER or not self.matches(start, "us"):
            return False
        return start < 2 or not (self.kinds[start - 1] == SPACE and self.kinds[start - 2] == UPPER)
