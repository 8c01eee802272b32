"""Sampling in a time that does not grow with the number of topics.

A token's topic k has the weight (n_dk + α_k) (n_wk + β) / (n_k + Σβ). Copying the topic of another
token of the document, or else of a slot that stands for the prior, draws from the first factor. So
some topics are proposed that way, and the token picks among them and its own by the other factors.
That leaves its distribution as it is (iterated sampling importance resampling).

Documents and words can swap roles. A *row* is the one whose counts weigh the proposals, and a
*source* the one from which they are drawn.
"""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .gibbs_common cimport fraction, random_bits, topic_t
from .vector cimport (
    LANES, prefetch, tally, vadd, vec, vfill, vfma, vgather, vlast, vload, vscan, vstore_tallies,
    vsub, vsum, vtally, vzero_tally,
)

cdef enum:
    PROPOSALS = 16  # with the token's own topic; more mix better, but each is a cache miss
    VECTORS = PROPOSALS // LANES
    GROUP = 4  # tokens that pick side by side, and see one another's old topics
    CHUNK = 144  # tokens whose proposals are fetched together, and still fit the first-level cache
    MOST_SCORED_SLOTS = 1024  # of a source; a longer one is sampled, which bounds the cost
    MARGIN = 32  # keeps a thread's scratch off the cache lines of another's


cdef struct Sources:
    const int32_t *of_token
    const int32_t *places  # of each token, among the sources' topics
    const int32_t *starts
    const topic_t *topics
    int32_t first_prior_slot
    int32_t n_prior_slots
    const float *prior
    float prior_total


cdef struct Row:
    int32_t *counts
    float *weights
    const float *prior
    const float *reciprocals


cdef struct Chunk:
    int32_t proposals[PROPOSALS][CHUNK]
    float uniforms[CHUNK]


cdef inline float weigh(const Row *row, Py_ssize_t topic, int32_t count) noexcept nogil:
    return (count + row.prior[topic]) * row.reciprocals[topic]


cdef inline void recount(Row *row, Py_ssize_t topic, int32_t count) noexcept nogil:
    row.counts[topic] = count
    row.weights[topic] = weigh(row, topic, count)


cdef inline void prepare(
    Chunk *chunk, const Sources *sources, Py_ssize_t first, Py_ssize_t size, uint64_t seed
) noexcept nogil:
    """Fetch some tokens' proposals at once, so that their cache misses overlap."""
    cdef int32_t starts[CHUNK]
    cdef int32_t lengths[CHUNK]
    cdef uint32_t hashes[CHUNK + 2 * PROPOSALS]
    cdef const int32_t *places = sources.places + first
    cdef const topic_t *topics = sources.topics
    cdef int32_t first_prior_slot = sources.first_prior_slot, prior_mask = sources.n_prior_slots - 1
    cdef int32_t slot, prior_slot, is_token
    cdef float prior_total = min(sources.prior_total, <float>1e9)  # so that a slot fits int32
    cdef uint32_t j, proposal, bits, factor, shift
    cdef Py_ssize_t i, source
    for i in range(size):
        source = sources.of_token[first + i]
        starts[i] = sources.starts[source]
        lengths[i] = sources.starts[source + 1] - starts[i] - 1  # without the token itself
        prefetch(topics + starts[i])
    for j in range(<uint32_t>(CHUNK + 2 * PROPOSALS)):
        hashes[j] = random_bits(seed, j)
    for proposal in range(1, <uint32_t>PROPOSALS):
        # A random shift makes a token's proposals independent, at a fraction of a hash's cost.
        factor, shift = hashes[CHUNK + proposal] | 1, hashes[CHUNK + PROPOSALS + proposal]
        for i in range(size):
            bits = hashes[i] * factor + shift
            slot = min(<int32_t>(fraction(bits) * (lengths[i] + prior_total)), lengths[i])
            is_token = -(slot < lengths[i])
            slot += starts[i]
            slot += slot >= places[i]
            prior_slot = first_prior_slot + (bits & prior_mask)
            chunk.proposals[proposal][i] = is_token & slot | ~is_token & prior_slot
    cdef int32_t *proposals
    for i in range(size):
        proposals = &chunk.proposals[0][i]
        for proposal in range(1, <uint32_t>PROPOSALS):
            proposals[proposal * CHUNK] = topics[proposals[proposal * CHUNK]]
    for j in range(<uint32_t>CHUNK):
        chunk.uniforms[j] = fraction(hashes[j])


cdef inline void sample_group(
    Row *row, Chunk *chunk, Py_ssize_t turn, topic_t *topics, Py_ssize_t size
) noexcept nogil:
    """The cumulative sums run down each lane in turn, as in gibbs.pyx."""
    cdef vec sums[VECTORS]
    cdef tally passed[GROUP]
    cdef vec running, ends, target
    cdef int32_t ranks[GROUP]
    cdef int32_t *proposals
    cdef Py_ssize_t t, v, topic
    cdef uint32_t rank
    cdef float weight
    for t in range(GROUP):
        passed[t] = vzero_tally()
        if t < size:
            proposals, topic = &chunk.proposals[0][turn + t], topics[t]
            proposals[0], weight = topic, row.weights[topic]
            row.weights[topic] = weigh(row, topic, row.counts[topic] - 1)
            sums[0] = running = vgather(row.weights, proposals, CHUNK)
            for v in range(1, VECTORS):
                running = vadd(running, vgather(row.weights, proposals + v * LANES * CHUNK, CHUNK))
                sums[v] = running
            row.weights[topic] = weight
            ends = vscan(running)
            target = vfma(vfill(chunk.uniforms[turn + t]), vlast(ends), vsub(running, ends))
            for v in range(VECTORS):
                passed[t] = vtally(passed[t], sums[v], target)
    vstore_tallies(ranks, passed[0], passed[1], passed[2], passed[3])
    for t in range(size):
        recount(row, topics[t], row.counts[topics[t]] - 1)
    for t in range(size):
        rank = min(ranks[t], PROPOSALS - 1)
        topics[t] = topic = chunk.proposals[rank % VECTORS * LANES + rank // VECTORS][turn + t]
        recount(row, topic, row.counts[topic] + 1)


cdef inline float score(
    Row *row, const Sources *sources, Py_ssize_t token, Py_ssize_t topic, Py_ssize_t n_topics
) noexcept nogil:
    """The log of a proposal's mean weight. If rows are words, that is the token's likelihood."""
    cdef Py_ssize_t source = sources.of_token[token], i, n_seen = 0
    cdef Py_ssize_t start = sources.starts[source], stop = sources.starts[source + 1]
    cdef Py_ssize_t n_others = stop - start - 1, step = n_others // MOST_SCORED_SLOTS + 1
    cdef vec sums = vfill(0)
    recount(row, topic, row.counts[topic] - 1)
    for i in range(n_topics // LANES):
        sums = vfma(vload(sources.prior + i * LANES), vload(row.weights + i * LANES), sums)
    cdef float of_prior = vsum(sums), of_tokens = 0
    for i in range(n_topics - n_topics % LANES, n_topics):
        of_prior += sources.prior[i] * row.weights[i]
    while start < stop:
        if start != sources.places[token]:
            of_tokens += row.weights[sources.topics[start]]
            n_seen += 1
        start += step
    recount(row, topic, row.counts[topic] + 1)
    of_tokens *= n_others / <float>max(n_seen, 1)
    cdef float probability = (of_prior + of_tokens) / (n_others + sources.prior_total)
    return logf(min(max(probability, <float>1e-37), <float>1))


def sample(
    const int32_t[::1] starts,
    topic_t[::1] topics,
    const int32_t[::1] sources_of_tokens,
    const int32_t[::1] places,
    const int32_t[::1] source_starts,
    const topic_t[::1] source_topics,
    const float[::1] prior,
    const float[::1] source_prior,
    const float[::1] reciprocals,
    uint64_t seed,
    bint inherit,
    Py_ssize_t score_period,
):
    """Redraw the ``topics`` of the rows that ``starts`` delimits.

    ``source_topics`` ends with the prior's slots, whose number is a power of two. If ``inherit``,
    the tokens first take the topics that they have there. Returns each topic's tokens, and the
    log-likelihood of the tokens at multiples of ``score_period``, unless that is 0.
    """
    cdef Py_ssize_t n_topics = prior.shape[0], n_tokens = places.shape[0]
    totals_array = np.zeros(n_topics + 2 * MARGIN, np.int64)[MARGIN:MARGIN + n_topics]
    cdef int64_t[::1] totals = totals_array
    cdef int32_t[::1] counts = np.zeros(n_topics + 2 * MARGIN, np.int32)
    cdef float[::1] weights = np.zeros(n_topics + 2 * MARGIN, np.float32)
    cdef Row row = Row(&counts[MARGIN], &weights[MARGIN], &prior[0], &reciprocals[0])
    cdef Sources sources = Sources(
        &sources_of_tokens[0],
        &places[0],
        &source_starts[0],
        &source_topics[0],
        n_tokens,
        source_topics.shape[0] - n_tokens,
        &source_prior[0],
        np.sum(source_prior),
    )
    cdef Chunk chunk
    cdef double log_likelihood = 0
    cdef Py_ssize_t scored = n_tokens
    if score_period:
        scored = (starts[0] + score_period - 1) // score_period * score_period
    cdef Py_ssize_t r, i, topic, size, turn = CHUNK, stop = starts[starts.shape[0] - 1]
    with nogil:
        for topic in range(n_topics):
            recount(&row, topic, 0)
        for i in range(starts[0], stop if inherit else 0):
            topics[i] = source_topics[places[i]]
        for r in range(starts.shape[0] - 1):
            for i in range(starts[r], starts[r + 1]):
                recount(&row, topics[i], row.counts[topics[i]] + 1)
            while scored < starts[r + 1]:
                log_likelihood += score(&row, &sources, scored, topics[scored], n_topics)
                scored += score_period
            i = starts[r]
            while i < starts[r + 1]:
                size = min(starts[r + 1] - i, GROUP)
                if turn + size > CHUNK:
                    seed, turn = seed * 0xD1342543DE82EF95ULL + 1, 0
                    prepare(&chunk, &sources, i, min(stop - i, CHUNK), seed)
                if size == GROUP:
                    sample_group(&row, &chunk, turn, &topics[i], GROUP)
                else:
                    sample_group(&row, &chunk, turn, &topics[i], size)
                turn += size
                i += size
            for i in range(starts[r], starts[r + 1]):
                totals[topics[i]] += 1
                recount(&row, topics[i], 0)
    return totals_array, log_likelihood
