/* Primitives on the widest vector of floats that the build's instruction set has.
 *
 * Compilers without vector types, and builds with -DPLAIN_VECTORS, get plain loops.
 */
#ifndef SKLEARN_TOPICS_VECTOR_H
#define SKLEARN_TOPICS_VECTOR_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
#define X86
#endif

#if defined(LANES)
/* -DLANES=16 tests the widest vectors on a processor that lacks them. */
#elif defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

#if defined(__GNUC__) && !defined(PLAIN_VECTORS)

#define PRIMITIVE static inline __attribute__((always_inline))
typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t vec_mask __attribute__((vector_size(4 * LANES)));

/* Lane i of a two-vector shuffle takes lane pick(i, s) of the two laid end to end. */
#define FOUR(pick, s, i) pick(i, s), pick(i + 1, s), pick(i + 2, s), pick(i + 3, s)
#if LANES == 16
#define EACH_LANE(pick, s) FOUR(pick, s, 0), FOUR(pick, s, 4), FOUR(pick, s, 8), FOUR(pick, s, 12)
#elif LANES == 8
#define EACH_LANE(pick, s) FOUR(pick, s, 0), FOUR(pick, s, 4)
#else
#define EACH_LANE(pick, s) FOUR(pick, s, 0)
#endif
#if defined(__clang__)
#define SHUFFLE(a, b, pick, s) __builtin_shufflevector(a, b, EACH_LANE(pick, s))
#else
#define SHUFFLE(a, b, pick, s) __builtin_shuffle(a, b, (vec_mask){EACH_LANE(pick, s)})
#endif
#define ACROSS(i, s) (((i) ^ (s)) % LANES)
#define EVENS(i, s) (((i) & 2 ? LANES : 0) + ((i) & ~3) + ((i) & 1) * 2 + (s))
#define SAME(i, s) (s)
#define AT_PLACE(i, from) from[places[(i) * step]]
#define BELOW_IN_GROUP(i, s) (((i) & 3) < (s) ? LANES + (i) : (i) - (s))
#define END_OF_LOWER_HALF(i, s) ((i) & (s) ? ((i) & -(s)) - 1 : LANES + (i))
#define LOWER_HALVES(i, s) (((i) & (s) ? LANES + (i) - (s) : (i)) % (2 * LANES))
#define UPPER_HALVES(i, s) (((i) & (s) ? LANES + (i) : (i) + (s)) % (2 * LANES))

#if LANES == 16 && defined(__AVX512F__)
#define INTRINSIC(name) _mm512_##name##_ps
#elif LANES == 8 && defined(__AVX2__) && defined(__FMA__)
#define INTRINSIC(name) _mm256_##name##_ps
#endif

#define LANEWISE(name, operator) \
    PRIMITIVE vec name(vec a, vec b) { return a operator b; }

PRIMITIVE vec vfill(float x) { return (vec){EACH_LANE(SAME, x)}; }
#ifdef INTRINSIC
/* Left to choose, compilers fuse in some loops and not in others, and so round differently. */
PRIMITIVE vec vfma(vec a, vec b, vec c) { return INTRINSIC(fmadd)(a, b, c); }
#else
PRIMITIVE vec vfma(vec a, vec b, vec c) { return a * b + c; }
#endif
PRIMITIVE vec vwhere_less(vec a, vec b, vec yes, vec no) {
    vec_mask less = a < b;
    return (vec)((less & (vec_mask)yes) | (~less & (vec_mask)no));
}

PRIMITIVE float vsum(vec a) {
    if (LANES > 8) a += SHUFFLE(a, a, ACROSS, 8);
    if (LANES > 4) a += SHUFFLE(a, a, ACROSS, 4);
    a += SHUFFLE(a, a, ACROSS, 2);
    return a[0] + a[1];
}
PRIMITIVE vec vsum_spans(vec a, int span) {
    if (span > 1) a += SHUFFLE(a, a, ACROSS, 1);
    if (span > 2) a += SHUFFLE(a, a, ACROSS, 2);
    if (span > 4) a += SHUFFLE(a, a, ACROSS, 4);
    if (span > 8) a += SHUFFLE(a, a, ACROSS, 8);
    return a;
}
/* One round of a transposition, on each pair of rows that lie `distance` apart. */
#define EXCHANGE(rows, distance, first, s, second, z) \
    for (int pair = 0; pair < LANES / 2; pair++) { \
        vec *row = rows + pair / distance * 2 * distance + pair % distance; \
        const vec a = row[0], b = row[distance]; \
        row[0] = SHUFFLE(a, b, first, s); \
        row[distance] = SHUFFLE(a, b, second, z); \
    }
PRIMITIVE void vtranspose(vec *rows) {
    EXCHANGE(rows, 1, EVENS, 0, EVENS, 1)
    EXCHANGE(rows, 2, EVENS, 0, EVENS, 1)
    if (LANES > 4) EXCHANGE(rows, 4, LOWER_HALVES, 4, UPPER_HALVES, 4)
    if (LANES > 8) EXCHANGE(rows, 8, LOWER_HALVES, 8, UPPER_HALVES, 8)
}
PRIMITIVE vec vscan(vec a) {
    const vec zero = vfill(0);
    a += SHUFFLE(a, zero, BELOW_IN_GROUP, 1);
    a += SHUFFLE(a, zero, BELOW_IN_GROUP, 2);
    if (LANES > 4) a += SHUFFLE(a, zero, END_OF_LOWER_HALF, 4);
    if (LANES > 8) a += SHUFFLE(a, zero, END_OF_LOWER_HALF, 8);
    return a;
}
typedef vec_mask tally;
PRIMITIVE tally vzero_tally(void) { return (tally){0}; }
/* Floats compare as their bits do unless both are negative, and a true comparison is -1. */
PRIMITIVE tally vtally(tally counts, vec a, vec b) { return counts - ((tally)b > (tally)a); }
PRIMITIVE tally pair_tallies(tally a, tally b) {
    return SHUFFLE(a, b, EVENS, 0) + SHUFFLE(a, b, EVENS, 1);
}
PRIMITIVE void vstore_tallies(int32_t *to, tally a, tally b, tally c, tally d) {
    a = pair_tallies(pair_tallies(a, b), pair_tallies(c, d));
    if (LANES > 8) a += SHUFFLE(a, a, ACROSS, 8);
    if (LANES > 4) a += SHUFFLE(a, a, ACROSS, 4);
    memcpy(to, &a, 4 * sizeof *to);
}
PRIMITIVE vec vgather(const float *from, const int32_t *places, int step) {
    return (vec){EACH_LANE(AT_PLACE, from)};
}
PRIMITIVE vec vlast(vec a) { return SHUFFLE(a, a, SAME, LANES - 1); }
PRIMITIVE vec vload_integers(const int32_t *from) {
    vec_mask a;
    memcpy(&a, from, sizeof a);
    return __builtin_convertvector(a, vec);
}

#else

#define PRIMITIVE static inline
typedef struct { float lane[LANES]; } vec;

#define RETURN_LANES(value) \
    vec result; \
    for (int i = 0; i < LANES; i++) result.lane[i] = (value); \
    return result
#define LANEWISE(name, operator) \
    PRIMITIVE vec name(vec a, vec b) { RETURN_LANES(a.lane[i] operator b.lane[i]); }

PRIMITIVE vec vfill(float x) { RETURN_LANES(x); }
PRIMITIVE vec vfma(vec a, vec b, vec c) { RETURN_LANES(a.lane[i] * b.lane[i] + c.lane[i]); }
PRIMITIVE vec vwhere_less(vec a, vec b, vec yes, vec no) {
    RETURN_LANES(a.lane[i] < b.lane[i] ? yes.lane[i] : no.lane[i]);
}
PRIMITIVE float vsum(vec a) {
    float total = 0;
    for (int i = 0; i < LANES; i++) total += a.lane[i];
    return total;
}
PRIMITIVE vec vsum_spans(vec a, int span) {
    vec sums = vfill(0);
    for (int i = 0; i < LANES; i++) sums.lane[i & -span] += a.lane[i];
    RETURN_LANES(sums.lane[i & -span]);
}
PRIMITIVE void vtranspose(vec *rows) {
    for (int i = 0; i < LANES; i++)
        for (int j = 0; j < i; j++) {
            const float held = rows[i].lane[j];
            rows[i].lane[j] = rows[j].lane[i];
            rows[j].lane[i] = held;
        }
}
PRIMITIVE vec vscan(vec a) {
    for (int i = 1; i < LANES; i++) a.lane[i] += a.lane[i - 1];
    return a;
}
typedef vec tally;
PRIMITIVE tally vzero_tally(void) { return vfill(0); }
PRIMITIVE tally vtally(tally counts, vec a, vec b) {
    RETURN_LANES(counts.lane[i] + (a.lane[i] < b.lane[i]));
}
PRIMITIVE void vstore_tallies(int32_t *to, tally a, tally b, tally c, tally d) {
    const float sums[4] = {vsum(a), vsum(b), vsum(c), vsum(d)};
    for (int i = 0; i < 4; i++) to[i] = (int32_t)sums[i];
}
PRIMITIVE vec vgather(const float *from, const int32_t *places, int step) {
    RETURN_LANES(from[places[i * step]]);
}
PRIMITIVE vec vlast(vec a) { return vfill(a.lane[LANES - 1]); }
PRIMITIVE vec vload_integers(const int32_t *from) { RETURN_LANES((float)from[i]); }

#endif

LANEWISE(vadd, +)
LANEWISE(vsub, -)
LANEWISE(vmul, *)
LANEWISE(vdiv, /)

#ifdef INTRINSIC
PRIMITIVE vec vmax(vec a, vec b) { return INTRINSIC(max)(b, a); }
PRIMITIVE vec vmin(vec a, vec b) { return INTRINSIC(min)(a, b); }
#else
PRIMITIVE vec vmax(vec a, vec b) { return vwhere_less(a, b, b, a); }
PRIMITIVE vec vmin(vec a, vec b) { return vwhere_less(a, b, a, b); }
#endif
PRIMITIVE vec vload(const float *from) { vec a; memcpy(&a, from, sizeof a); return a; }
PRIMITIVE void vstore(float *to, vec a) { memcpy(to, &a, sizeof a); }

#if defined(__GNUC__)
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void)(address))
#endif

/* Also takes the cache line from other cores, which saves a second wait at the write. */
#if defined(__GNUC__) && defined(X86)
#define prefetch_to_write(address) __asm__("prefetchw (%0)" : : "r"(address))
#elif defined(__GNUC__)
#define prefetch_to_write(address) __builtin_prefetch(address, 1)
#else
#define prefetch_to_write(address) ((void)(address))
#endif

/* Probabilities decay into denormal numbers, on which x86 is many times slower. */
#ifdef X86
PRIMITIVE unsigned flush_denormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
PRIMITIVE void restore_denormals(unsigned mode) { _mm_setcsr(mode); }
#else
PRIMITIVE unsigned flush_denormals(void) { return 0; }
PRIMITIVE void restore_denormals(unsigned mode) { (void)mode; }
#endif

#endif
