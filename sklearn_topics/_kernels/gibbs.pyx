"""Collapsed Gibbs sampling of one cell of tokens.

A token's topic k is drawn in proportion to (n_dk + α_k) (n_wk + β_w) / (n_k + Σβ), with the token
left out of the counts. The weights are summed down each lane of a vector, and the lanes are laid
end to end, so the cumulative sums run through topics 0, LANES, 2 LANES, ..., 1, LANES + 1, ...

One draw is a long chain of dependent instructions. So tokens pass through a pipeline in groups:
while one group is drawn, the next leaves the counts and the last rejoins them. The caller takes any
``WINDOW`` consecutive tokens from different documents.
"""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .common cimport word_t
from .gibbs_common cimport count_t, document_t, fraction, random_bits, topic_t
from .vector cimport (
    LANES, flush_denormals, prefetch_to_write, restore_denormals, tally, vec, vfill, vfma, vlast,
    vload, vload_integers, vmul, vscan, vstore, vstore_tallies, vsub, vsum, vtally, vzero_tally,
)

cdef enum:
    GROUP = 4  # tokens whose sums stay in registers
    LOOKAHEAD = 16  # tokens between asking for a row and using it
    COUNTS_PER_LINE = 16
    PREFETCHED_COUNTS = 128  # the processor follows a longer row by itself
    MARGIN = 32  # floats that keep a thread's scratch off the cache lines of another's
    CHUNK = 256  # tokens drawn under the same topic masses; more save divisions, but lag further
    SCORE_PERIOD = 11 * GROUP  # no multiple of the window, so that each of its groups has its turn
    SCORED_PER_CHUNK = 6  # CHUNK / SCORE_PERIOD, rounded up

WINDOW = 16  # at least the three groups that are in the pipeline


cdef struct Cell:
    const document_t *documents
    const word_t *words
    const float *weights
    topic_t *topics
    count_t *document_counts
    const float *document_scales
    const float *document_masses  # n_d + Σα
    count_t *word_counts
    const float *word_scales
    const double *topic_masses  # n_k + Σβ, before the gains
    int64_t *gains  # in fixed point, since floats would queue behind the draws'
    double gain_unit
    float *reciprocals  # of the topics' masses, and 0 in the padding
    float *sums  # scratch: vectors by tokens of a group by lanes
    const topic_t *topic_of_rank
    Py_ssize_t n_tokens
    Py_ssize_t n_topics
    Py_ssize_t width
    float least_mass
    count_t word_mask  # 0 keeps the words' counts as they are
    double log_likelihood
    double scored_weight


# What the pipeline needs of some consecutive tokens, worked out ahead in loops that vectorize.
cdef struct Chunk:
    Py_ssize_t first
    topic_t *topics
    count_t *document_rows[CHUNK + LOOKAHEAD]
    count_t *word_rows[CHUNK + LOOKAHEAD]
    count_t document_steps[CHUNK]
    count_t word_steps[CHUNK]
    int64_t total_steps[CHUNK]
    float uniforms[CHUNK]
    int32_t ranks[CHUNK + GROUP]


cdef inline void prepare(
    Cell *cell, Chunk *chunk, Py_ssize_t first, Py_ssize_t size, uint64_t seed
) noexcept nogil:
    cdef const document_t *documents = cell.documents + first
    cdef const word_t *words = cell.words + first
    cdef char *document_counts = <char *>cell.document_counts
    cdef char *word_counts = <char *>cell.word_counts
    cdef uint32_t j
    cdef uint64_t stride = <uint32_t>(cell.width * sizeof(count_t))
    cdef count_t word_mask = cell.word_mask
    cdef Py_ssize_t i, n_ahead = min(size + LOOKAHEAD, cell.n_tokens - first)
    chunk.first, chunk.topics = first, cell.topics + first
    for i in range(n_ahead, size + LOOKAHEAD):
        chunk.document_rows[i], chunk.word_rows[i] = cell.document_counts, cell.word_counts
    for i in range(n_ahead):
        chunk.document_rows[i] = <count_t *>(document_counts + <uint32_t>documents[i] * stride)
        chunk.word_rows[i] = <count_t *>(word_counts + <uint32_t>words[i] * stride)
    cdef float document_scales[CHUNK]
    cdef float word_scales[CHUNK]
    for i in range(size):
        document_scales[i] = cell.document_scales[documents[i]]
        word_scales[i] = cell.word_scales[words[i]]
    if cell.weights:
        for i in range(size):
            chunk.total_steps[i] = <int64_t>(cell.weights[first + i] / cell.gain_unit)
            document_scales[i] *= cell.weights[first + i]
            word_scales[i] *= cell.weights[first + i]
    for i in range(size):
        chunk.document_steps[i] = <count_t>document_scales[i]
        chunk.word_steps[i] = <count_t>word_scales[i] & word_mask
    for j in range(<uint32_t>size):
        chunk.uniforms[j] = fraction(random_bits(seed, <uint32_t>first + j))


cdef inline void refresh_reciprocals(Cell *cell, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t k
    cdef float mass, least = cell.least_mass
    cdef double unit = cell.gain_unit
    for k in range(first, stop):
        mass = <float>(cell.topic_masses[k] + cell.gains[k] * unit)
        cell.reciprocals[k] = 1 / max(mass, least)


cdef inline void prefetch_rows(Cell *cell, Chunk *chunk, Py_ssize_t first) noexcept nogil:
    """A document comes up many times, and each time asks for a line of the one that follows it."""
    cdef Py_ssize_t t, column = 0, stop = min(cell.width, PREFETCHED_COUNTS)
    while column < stop:
        for t in range(GROUP):
            prefetch_to_write(chunk.word_rows[first + t] + column)
        column += COUNTS_PER_LINE
    column = cell.width + <size_t>first % PREFETCHED_COUNTS * stop // PREFETCHED_COUNTS
    for t in range(GROUP):
        prefetch_to_write(chunk.document_rows[first + t] + column)


cdef inline void take_out(Cell *cell, Chunk *chunk, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t topic = chunk.topics[i]
    chunk.document_rows[i][topic] -= chunk.document_steps[i]
    chunk.word_rows[i][topic] -= chunk.word_steps[i]
    cell.gains[topic] -= chunk.total_steps[i]


cdef inline void put_in(Cell *cell, Chunk *chunk, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t topic = cell.topic_of_rank[chunk.ranks[i]]
    chunk.topics[i] = topic
    chunk.document_rows[i][topic] += chunk.document_steps[i]
    chunk.word_rows[i][topic] += chunk.word_steps[i]
    cell.gains[topic] += chunk.total_steps[i]


cdef inline void draw(Cell *cell, Chunk *chunk, Py_ssize_t first, int n_tokens) noexcept nogil:
    """Store the running sums of each token's weights, and count those that its draw exceeds."""
    cdef vec running[GROUP]
    cdef vec targets[GROUP]
    cdef tally passed[GROUP]
    cdef const count_t *document_rows[GROUP]
    cdef const count_t *word_rows[GROUP]
    cdef vec reciprocal, product, ends
    cdef const float *reciprocals = cell.reciprocals
    cdef float *sums = cell.sums
    cdef float *stop = sums
    cdef Py_ssize_t k = 0, width = cell.width
    cdef int t
    for t in range(GROUP):
        running[t], passed[t] = vfill(0), vzero_tally()
    for t in range(n_tokens):
        document_rows[t], word_rows[t] = chunk.document_rows[first + t], chunk.word_rows[first + t]
    while k < width:
        reciprocal = vload(reciprocals + k)
        for t in range(n_tokens):
            product = vmul(vload_integers(document_rows[t] + k), vload_integers(word_rows[t] + k))
            running[t] = vfma(product, reciprocal, running[t])
            vstore(stop + t * LANES, running[t])
        stop += GROUP * LANES
        k += LANES
    for t in range(n_tokens):
        ends = vscan(running[t])
        targets[t] = vfma(vfill(chunk.uniforms[first + t]), vlast(ends), vsub(running[t], ends))
    while sums < stop:
        for t in range(n_tokens):
            passed[t] = vtally(passed[t], vload(sums + t * LANES), targets[t])
        sums += GROUP * LANES
    vstore_tallies(chunk.ranks + first, passed[0], passed[1], passed[2], passed[3])


cdef inline vec lane_totals(Cell *cell, Py_ssize_t t) noexcept nogil:
    """Of the weights just summed. They add up to the token's probability, given all others."""
    return vload(cell.sums + (cell.width - LANES) * GROUP + t * LANES)


cdef inline void score(Cell *cell, Py_ssize_t i, float total) noexcept nogil:
    cdef float weight = cell.weights[i] if cell.weights else 1
    cdef float scale = cell.document_scales[cell.documents[i]] * cell.word_scales[cell.words[i]]
    cdef float mass = max(cell.document_masses[cell.documents[i]] - weight, <float>1e-9)
    cdef float probability = total / (scale * mass)
    cell.log_likelihood += weight * logf(min(max(probability, <float>1e-37), <float>1))
    cell.scored_weight += weight


cdef inline void sample_in_turn(
    Cell *cell, Chunk *chunk, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t i
    if cell.word_mask and 0 < first < stop:
        refresh_reciprocals(cell, 0, cell.n_topics)
    for i in range(first, stop):
        take_out(cell, chunk, i)
        if cell.word_mask:
            refresh_reciprocals(cell, chunk.topics[i], chunk.topics[i] + 1)
        draw(cell, chunk, i, 1)
        score(cell, chunk.first + i, vsum(lane_totals(cell, 0)))
        put_in(cell, chunk, i)
        if cell.word_mask:
            refresh_reciprocals(cell, chunk.topics[i], chunk.topics[i] + 1)


cdef inline void sample_in_groups(
    Cell *cell, Chunk *chunk, Py_ssize_t size, bint is_scored
) noexcept nogil:
    cdef vec totals[SCORED_PER_CHUNK]
    cdef Py_ssize_t t, i = -GROUP, n_scored = 0, scored_place = chunk.first // CHUNK % GROUP
    while i <= size:
        if i + GROUP < size:
            prefetch_rows(cell, chunk, i + GROUP + LOOKAHEAD)
            for t in range(GROUP):
                take_out(cell, chunk, i + GROUP + t)
        if 0 <= i < size:
            draw(cell, chunk, i, GROUP)
            if is_scored and i == n_scored * SCORE_PERIOD:
                totals[n_scored] = lane_totals(cell, scored_place)
                n_scored += 1
        if i > 0:
            for t in range(GROUP):
                put_in(cell, chunk, i - GROUP + t)
        i += GROUP
    for i in range(n_scored):  # here, where it does not hold up the draws
        score(cell, chunk.first + i * SCORE_PERIOD + scored_place, vsum(totals[i]))


cdef void rank_topics(topic_t *topic_of_rank, Py_ssize_t n_topics, Py_ssize_t width) noexcept nogil:
    """Topics in the order of the cumulative sums. Only rounding can land on the padding."""
    cdef Py_ssize_t lane, v, n_vectors = width // LANES
    for lane in range(LANES):
        for v in range(n_vectors):
            topic_of_rank[lane * n_vectors + v] = min(v * LANES + lane, n_topics - 1)
    topic_of_rank[width] = n_topics - 1


def sample(
    const document_t[::1] documents,
    const word_t[::1] words,
    const float[::1] weights,
    topic_t[::1] topics,
    count_t[:, ::1] document_counts,
    const float[::1] document_scales,
    const float[::1] document_masses,
    count_t[:, ::1] word_counts,
    const float[::1] word_scales,
    double[::1] topic_masses,
    float least_mass,
    double total_weight,
    Py_ssize_t chunks_per_score,
    uint64_t seed,
    bint batched,
    bint move_words,
):
    """Redraw the ``topics`` of some tokens, and update the counts and ``topic_masses``.

    No ``weights`` means ones, and ``total_weight`` is at least their sum. ``least_mass`` is Σβ,
    below which rounding must not take a topic.

    Unless ``batched``, each draw sees all earlier ones. Unless ``move_words``, the tokens are drawn
    under the words' counts and the masses as given. Returns the log-likelihood of a fixed sample
    of the tokens, each left out, and their weight.
    """
    cdef Py_ssize_t n_tokens = topics.shape[0], width = word_counts.shape[1]
    if n_tokens == 0:
        return 0.0, 0.0
    cdef float[::1] scratch = np.zeros((GROUP + 1) * width + 2 * MARGIN, np.float32)
    cdef topic_t[::1] topic_of_rank = np.empty(width + 4 * MARGIN, np.uint16)
    cdef int64_t[::1] gains = np.zeros(width + 2 * MARGIN, np.int64)
    cdef float *aligned = &scratch[(-<size_t>&scratch[0] // sizeof(float)) % MARGIN]
    cdef Cell cell = Cell(
        documents=&documents[0],
        words=&words[0],
        weights=NULL,
        topics=&topics[0],
        document_counts=&document_counts[0, 0],
        document_scales=&document_scales[0],
        document_masses=&document_masses[0],
        word_counts=&word_counts[0, 0],
        word_scales=&word_scales[0],
        topic_masses=&topic_masses[0],
        gains=&gains[MARGIN],
        gain_unit=1,
        reciprocals=aligned,
        sums=aligned + width,
        topic_of_rank=&topic_of_rank[MARGIN],
        n_tokens=n_tokens,
        n_topics=topic_masses.shape[0],
        width=width,
        least_mass=least_mass,
        word_mask=-1 if move_words else 0,
        log_likelihood=0,
        scored_weight=0,
    )
    if weights is not None:
        cell.weights, cell.gain_unit = &weights[0], 2.0**-60 * total_weight
    cdef Py_ssize_t i, size, n_grouped, first = 0
    cdef Chunk chunk
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for i in range(CHUNK):
            chunk.total_steps[i] = 1
        rank_topics(&topic_of_rank[MARGIN], cell.n_topics, width)
        while first < n_tokens:
            size = min(n_tokens - first, CHUNK)
            n_grouped = size // GROUP * GROUP if batched else 0
            prepare(&cell, &chunk, first, size, seed)
            if move_words or first == 0:
                refresh_reciprocals(&cell, 0, cell.n_topics)
            sample_in_groups(&cell, &chunk, n_grouped, first // CHUNK % chunks_per_score == 0)
            sample_in_turn(&cell, &chunk, n_grouped, size)
            first += CHUNK
        for i in range(cell.n_topics):
            topic_masses[i] += cell.gains[i] * cell.gain_unit
        restore_denormals(mode)
    return cell.log_likelihood, cell.scored_weight
