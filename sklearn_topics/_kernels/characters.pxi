# The kind of each character, by its Unicode properties.

import unicodedata

import regex

from libc.stdint cimport uint8_t, uint16_t, uint32_t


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
    OPTIONAL = 1024  # may be a mark that writers are free to leave out
    ESCAPE = 2048  # may start a tag, an entity or an escape
    LETTER = LOWER | UPPER
    ALPHANUMERIC = LETTER | DIGIT
    IN_CHUNK = ALPHANUMERIC | SYMBOL

IS_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}〆]").match
IS_KATAKANA = regex.compile(r"[\p{Word_Break=Katakana}\u3099\u309a\uff9e\uff9f]").match
IS_COMBINING = regex.compile(r"[\p{Mark}\p{HST=V}\p{HST=T}]").match
IS_EMOJI_MARK = regex.compile(r"[\p{Variation_Selector}\p{Enclosing_Mark}]").match
# Invisible joiners and hyphens, the vowel marks of Arabic and Hebrew, and Arabic's stretching.
OPTIONAL_MARK = (
    r"(?V1)[[\p{Format}--\u200b\ufeff][\p{Mn}&&[\p{Arabic}\p{Hebrew}\u064b-\u0655\u0670]]\u0640]"
)
MAY_BE_OPTIONAL = regex.compile(OPTIONAL_MARK + r"|[\u0301\u2010]").match
# With them go a typeset hyphen at the end of a line, and the stress accent of Cyrillic.
OPTIONAL_MARKS = regex.compile(
    r"[\xad\u2010](?<=\p{L}.)[ \t\r]*+\n[ \t]*+(?=\p{Ll})|\u0301(?<=\p{Cyrillic}.)|" + OPTIONAL_MARK
)

cdef uint16_t KINDS[0x110000]  # outside ASCII, 0 until a character is first met


def without_optional_marks(text):
    """Composed text without the marks that do not change a word."""
    shorter, n_removed = OPTIONAL_MARKS.subn("", text)
    return unicodedata.normalize("NFC", shorter) if n_removed else text


cdef uint16_t classify(Py_UCS4 character) except 0:
    spelled = unicodedata.normalize("NFKC", character).lower()
    is_optional = bool(MAY_BE_OPTIONAL(character))
    return (
        kind_of(character)
        | COMBINING * bool(IS_COMBINING(character))
        | VARIANT * bool(spelled != character or is_optional or character in "\u0e4d\u0ecd")
        | OPTIONAL * is_optional
        | ESCAPE * (character in "<&\\_")
    )


cdef inline uint16_t traits_of(uint32_t code) except 0:
    if KINDS[code] == 0:
        KINDS[code] = classify(<Py_UCS4>code)
    return KINDS[code]


cdef uint8_t kind_of(Py_UCS4 character) except 0:
    category = unicodedata.category(character)
    if character.isspace() or character in "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}":
        return SPACE
    if category == "Nd":
        return DIGIT
    if character in "\N{SOFT HYPHEN}\N{ZERO WIDTH NON-JOINER}":
        return LOWER
    if category[0] in "LM" and not IS_EMOJI_MARK(character):
        if IS_KATAKANA(character):
            return KATAKANA
        if IS_UNSPACED(character):
            return UNSPACED
        return UPPER if "A" <= character <= "Z" else LOWER
    return SYMBOL if "!" <= character <= "~" or character == "’" else DIVIDER


for ascii_code in range(128):
    traits_of(ascii_code)
