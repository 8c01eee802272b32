# A hash table that numbers words. It is included in tokenize.pyx so that a look-up is inlined.

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport INT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .common cimport word_t

cdef enum:
    FREE = -1
    KEY_SIZE = 12
    NOT_ASCII = 0x80

# No text can be written to make its words collide, since this varies between processes.
cdef uint64_t HASH_SEED = hash("sklearn_topics") % 2**63

# Read from KEY_SIZE - n on, these bytes keep the first n characters of a key.
cdef uint8_t KEY_MASKS[2 * KEY_SIZE]
memset(KEY_MASKS, 0xFF, KEY_SIZE)


cdef struct Slot:
    # The key is a short ASCII word itself, so that finding it takes one memory access.
    # For any other word it is a hash, marked by NOT_ASCII.
    uint64_t head
    uint32_t tail
    word_t word


cdef inline Slot key_at(const uint8_t *characters) noexcept:
    cdef Slot key
    memcpy(&key.head, characters, sizeof(key.head))
    memcpy(&key.tail, characters + sizeof(key.head), sizeof(key.tail))
    key.word = FREE
    return key


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept:
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


cdef inline size_t home_of(Slot key, size_t n_slots) noexcept:
    return mix(mix(HASH_SEED, key.head), key.tail) & (n_slots - 1)


cdef inline bint spells(str word, const Py_UCS4 *characters, Py_ssize_t length) except -1:
    cdef Py_ssize_t i
    if len(word) != length:
        return False
    for i in range(length):
        if word[i] != characters[i]:
            return False
    return True


@cython.final
cdef class WordTable:
    cdef Slot *slots
    cdef size_t n_slots
    cdef list words  # in order of first appearance

    def __cinit__(self):
        self.words = []
        self.resize(64)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef inline word_t number(
        self, const Py_UCS4 *characters, const uint8_t *ascii, Py_ssize_t length
    ) except -1:
        """``ascii`` holds the same characters, or NOT_ASCII, and is readable for KEY_SIZE bytes."""
        cdef Slot key = key_at(ascii), mask = key_at(KEY_MASKS + KEY_SIZE - min(length, KEY_SIZE))
        key.head &= mask.head
        key.tail &= mask.tail
        cdef bint is_ascii = (key.head | key.tail) & 0x8080808080808080ULL == 0
        cdef bint is_hashed = length > KEY_SIZE or not is_ascii
        cdef Py_ssize_t i
        if is_hashed:
            key.head = HASH_SEED
            for i in range(length):
                key.head = mix(key.head, characters[i])
            key.head |= NOT_ASCII

        cdef size_t position = home_of(key, self.n_slots)
        cdef Slot slot = self.slots[position]
        while slot.word != FREE:
            if slot.head == key.head and slot.tail == key.tail:
                if not is_hashed or spells(self.words[slot.word], characters, length):
                    return slot.word
            position = (position + 1) & (self.n_slots - 1)
            slot = self.slots[position]

        if len(self.words) == INT32_MAX:
            raise ValueError("The texts have more than 2**31 - 1 distinct words.")
        key.word = len(self.words)
        self.words.append(PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, characters, length))
        self.slots[position] = key
        if 2 * <size_t>key.word > self.n_slots:
            self.resize(2 * self.n_slots)
        return key.word

    cdef int resize(self, size_t n_slots) except -1:
        cdef Slot *slots = <Slot *>PyMem_Malloc(n_slots * sizeof(Slot))
        cdef size_t i, position
        if slots == NULL:
            raise MemoryError("There is not enough memory for the distinct words of these texts.")
        memset(slots, FREE, n_slots * sizeof(Slot))
        for i in range(self.n_slots):
            if self.slots[i].word != FREE:
                position = home_of(self.slots[i], n_slots)
                while slots[position].word != FREE:
                    position = (position + 1) & (n_slots - 1)
                slots[position] = self.slots[i]
        PyMem_Free(self.slots)
        self.slots, self.n_slots = slots, n_slots
        return 0
