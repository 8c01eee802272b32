# A hash table from words to numbers. Kernels include it, so that a look-up is inlined.

cimport cython
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport INT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .common cimport word_t

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object string)
    bint PyUnicode_IS_COMPACT_ASCII(object string)
    int PyUnicode_KIND(object string)
    void *PyUnicode_DATA(object string)
    Py_ssize_t PyUnicode_GET_LENGTH(object string)
    uint32_t PyUnicode_READ(int kind, const void *data, Py_ssize_t index)

# Declared here, since a kernel that uses vector.pxd is built once per instruction set.
cdef extern from "vector.h":
    void prefetch(const void *address)

cdef enum:
    GAP = -1
    ABSENT = -2
    KEY_SIZE = 12  # with its number, a key fills a slot of 16 bytes
    NOT_ASCII = 0x80
    LOOK_AHEAD = 16  # tokens whose handling outlasts a read from main memory

# No text can be written to make its words collide, since this varies between processes.
cdef uint64_t HASH_SEED = hash("sklearn_topics") % 2**63

# Read from n on, these bytes mask all but the last n characters of a key.
cdef uint8_t PADDING[2 * KEY_SIZE]
memset(PADDING, 0xFF, KEY_SIZE)


cdef struct Slot:
    # A short word is its own key, so that finding it takes one memory access. For any other,
    # ``head`` is a hash that ends with NOT_ASCII, and ``tail`` a position in ``hashed_words``.
    uint64_t head
    uint32_t tail
    word_t number


cdef struct Letters:
    const void *data
    int width  # bytes per character
    Py_ssize_t length


cdef inline Letters letters_of(string) noexcept:
    return Letters(PyUnicode_DATA(string), PyUnicode_KIND(string), PyUnicode_GET_LENGTH(string))


cdef inline uint32_t letter(Letters word, Py_ssize_t i) noexcept:
    return PyUnicode_READ(word.width, word.data, i)


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept:
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


cdef inline Slot key_at(const uint8_t *characters) noexcept:
    cdef Slot key
    memcpy(&key.head, characters, sizeof(key.head))
    memcpy(&key.tail, characters + sizeof(key.head), sizeof(key.tail))
    key.number = ABSENT
    return key


cdef inline Slot general_key(Letters word) noexcept:
    """For words that are long, or not ASCII."""
    cdef uint64_t state = HASH_SEED
    cdef Py_ssize_t i
    if word.length <= 3:  # as nearly all Chinese ones are
        state = <uint64_t>letter(word, 0) << 24 | letter(word, word.length // 2)
        return Slot(state << 8 | NOT_ASCII + word.length, letter(word, word.length - 1), ABSENT)
    for i in range(word.length):
        state = mix(state, letter(word, i))
    return Slot(state << 8 | NOT_ASCII, 0, ABSENT)


cdef inline bint is_hashed(Slot key) noexcept:
    return <uint8_t>key.head == NOT_ASCII


cdef inline Slot key_of(Letters word, const uint8_t *ascii) noexcept:
    """``ascii`` holds the same characters, or NOT_ASCII, after KEY_SIZE readable bytes."""
    if word.length > KEY_SIZE:
        return general_key(word)
    cdef Slot key = key_at(ascii + word.length - KEY_SIZE), padding = key_at(PADDING + word.length)
    if (key.head & ~padding.head | key.tail & ~padding.tail) & 0x8080808080808080ULL:
        return general_key(word)
    return Slot(key.head | padding.head, key.tail | padding.tail, ABSENT)


cdef inline Slot key_of_string(string) noexcept:
    cdef Letters word = letters_of(string)
    cdef uint8_t copy[2 * KEY_SIZE]
    if PyUnicode_IS_COMPACT_ASCII(string):  # Its characters follow its header.
        return key_of(word, <uint8_t *>word.data)
    if word.length > KEY_SIZE or not PyUnicode_IS_ASCII(string):
        return general_key(word)
    memset(copy, 0, KEY_SIZE)
    memcpy(copy + KEY_SIZE, word.data, word.length)
    return key_of(word, copy + KEY_SIZE)


cdef inline bint spell_alike(Letters first, Letters second) noexcept:
    cdef uint32_t difference = 0
    cdef Py_ssize_t i
    if first.length != second.length:
        return False
    for i in range(first.length):
        difference |= letter(first, i) ^ letter(second, i)
    return difference == 0


cdef inline object token_at(list tokens, Py_ssize_t i):
    """Tokens lie all over memory, so this asks for a later one meanwhile."""
    if i >= PyList_GET_SIZE(tokens):
        raise RuntimeError("A list of tokens changed while it was being read.")
    cdef Py_ssize_t later = min(i + LOOK_AHEAD, PyList_GET_SIZE(tokens) - 1)
    prefetch(PyList_GET_ITEM(tokens, later))
    prefetch(<char *>PyList_GET_ITEM(tokens, later) + 56)
    return <object>PyList_GET_ITEM(tokens, i)


@cython.final
@cython.internal
cdef class WordTable:
    cdef Slot *slots
    cdef size_t n_slots, n_words
    cdef list hashed_words

    def __cinit__(self, size_t min_slots):
        cdef size_t n_slots = 2
        while n_slots < min_slots:
            n_slots *= 2
        self.hashed_words = []
        self.resize(n_slots)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef inline size_t home_of(self, Slot key) noexcept:
        cdef uint64_t tail = 0 if is_hashed(key) else key.tail
        return mix(mix(HASH_SEED, key.head), tail) & (self.n_slots - 1)

    cdef inline word_t find(self, Slot key, Letters word) noexcept:
        """A word's number, or ABSENT."""
        cdef size_t position = self.home_of(key)
        cdef Slot slot = self.slots[position]
        # Found or absent at once: one branch for both, since which of them cannot be predicted.
        cdef uint64_t difference = (slot.head ^ key.head) | (slot.tail ^ key.tail)
        if not is_hashed(key) and difference & -<uint64_t>(slot.number != ABSENT) == 0:
            return slot.number
        while slot.number != ABSENT:
            if slot.head == key.head and (
                self.holds(slot, word) if is_hashed(key) else slot.tail == key.tail
            ):
                break
            position = (position + 1) & (self.n_slots - 1)
            slot = self.slots[position]
        return slot.number

    cdef inline bint holds(self, Slot slot, Letters word) noexcept:
        return spell_alike(letters_of(<object>PyList_GET_ITEM(self.hashed_words, slot.tail)), word)

    cdef int add(self, string, word_t number) except -1:
        """Enter a word that is absent."""
        cdef Slot slot = key_of_string(string)
        if self.n_words == INT32_MAX:
            raise ValueError("The texts have more than 2**31 - 1 distinct words.")
        if 2 * self.n_words >= self.n_slots:
            self.resize(2 * self.n_slots)
        if is_hashed(slot):
            slot.tail = len(self.hashed_words)
            self.hashed_words.append(string)
        slot.number = number
        self.place(slot)
        self.n_words += 1
        return 0

    cdef inline void place(self, Slot slot) noexcept:
        cdef size_t position = self.home_of(slot)
        while self.slots[position].number != ABSENT:
            position = (position + 1) & (self.n_slots - 1)
        self.slots[position] = slot

    cdef int resize(self, size_t n_slots) except -1:
        cdef Slot *old = self.slots
        cdef Slot *slots = <Slot *>PyMem_Malloc(n_slots * sizeof(Slot))
        cdef size_t i, n_old = self.n_slots
        if slots == NULL:
            raise MemoryError("There is not enough memory for the distinct words of these texts.")
        for i in range(n_slots):
            slots[i] = Slot(0, 0, ABSENT)
        self.slots, self.n_slots = slots, n_slots
        for i in range(n_old):
            if old[i].number != ABSENT:
                self.place(old[i])
        PyMem_Free(old)
        return 0
