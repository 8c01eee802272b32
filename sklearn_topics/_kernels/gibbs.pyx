"""Collapsed Gibbs sampling of one cell of tokens.

A token's topic k is drawn in proportion to (n_dk + α_k) (n_wk + β_w) / (n_k + Σβ), with the token
left out of the counts. The weights are summed down each lane of a vector, and the lanes are laid
end to end, so the cumulative sums run through topics 0, LANES, 2 LANES, ..., 1, LANES + 1, ...

One draw is a long chain of dependent instructions. So ``BATCH`` consecutive tokens, which the
caller takes from different documents, are drawn side by side.
"""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, uint32_t, uint64_t

from .common cimport word_t
from .gibbs_counts cimport count_t, document_t, topic_t
from .vector cimport (
    LANES, TALLY_ORIGIN, flush_denormals, prefetch_to_write, restore_denormals, vec, vfill, vfma,
    vlast, vload, vload_integers, vmul, vscan, vstore, vsub, vsum4, vtally,
)

cdef enum:
    GROUP = 4  # tokens whose sums stay in registers
    BATCH = 16
    COUNTS_PER_LINE = 16
    MARGIN = 32  # floats that keep a thread's scratch off the cache lines of another's
    ROUND = 256  # tokens drawn under the same masses of the topics
    SCORE_PERIOD = 8  # batches, in which each group of a batch has one token scored

BATCH_SIZE = BATCH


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
    double *topic_masses  # n_k + Σβ
    float *reciprocals  # of the topics' masses, and 0 in the padding
    float *sums  # scratch: vectors by tokens of a group by lanes
    const topic_t *topic_of_rank
    Py_ssize_t n_topics
    Py_ssize_t width
    float least_mass
    count_t word_mask  # 0 keeps the words' counts as they are
    double log_likelihood
    double scored_weight


cdef struct Token:
    count_t *document_row
    count_t *word_row
    Py_ssize_t document_step
    Py_ssize_t word_step


cdef inline float uniform(uint64_t seed, uint32_t position) noexcept nogil:
    """24 bits of a hash of the position. With no state to pass on, a loop of these vectorizes."""
    cdef uint32_t x = (position + <uint32_t>seed) * 0x9E3779B1U
    x = (x ^ (x >> 16)) * 0x21F0AAADU
    x = (x ^ (x >> 15) ^ <uint32_t>(seed >> 32)) * 0x735A2D97U
    return <int32_t>(x >> 8) * <float>(1.0 / 16777216)


cdef inline void refresh_reciprocals(Cell *cell) noexcept nogil:
    cdef Py_ssize_t k
    cdef float least = cell.least_mass
    for k in range(cell.n_topics):
        cell.reciprocals[k] = 1 / max(<float>cell.topic_masses[k], least)


cdef inline float weight_of(Cell *cell, Py_ssize_t i) noexcept nogil:
    return cell.weights[i] if cell.weights else <float>1


cdef inline void take_out(Cell *cell, Py_ssize_t i, Token *token, float weight) noexcept nogil:
    cdef Py_ssize_t document = cell.documents[i], word = cell.words[i], topic = cell.topics[i]
    token.document_row = cell.document_counts + document * cell.width
    token.word_row = cell.word_counts + word * cell.width
    token.document_step = <Py_ssize_t>(weight * cell.document_scales[document])
    token.word_step = <Py_ssize_t>(weight * cell.word_scales[word]) & cell.word_mask
    token.document_row[topic] -= token.document_step
    token.word_row[topic] -= token.word_step
    cell.topic_masses[topic] -= weight


cdef inline void put_in(
    Cell *cell, Py_ssize_t i, Token *token, float weight, float rank
) noexcept nogil:
    cdef Py_ssize_t topic = cell.topic_of_rank[<Py_ssize_t>rank]
    cell.topics[i] = topic
    token.document_row[topic] += token.document_step
    token.word_row[topic] += token.word_step
    cell.topic_masses[topic] += weight


cdef inline void draw(
    Cell *cell, Token *tokens, const float *uniforms, float *ranks, int n_tokens
) noexcept nogil:
    """Store the running sums of each token's weights, and count those that its draw exceeds."""
    cdef vec running[GROUP]
    cdef vec targets[GROUP]
    cdef vec passed[GROUP]
    cdef const count_t *document_rows[GROUP]
    cdef const count_t *word_rows[GROUP]
    cdef vec reciprocal, product, ends
    cdef const float *reciprocals = cell.reciprocals
    cdef float *sums = cell.sums
    cdef float *stop = sums
    cdef Py_ssize_t k = 0, width = cell.width
    cdef int t
    for t in range(GROUP):
        running[t], passed[t] = vfill(0), vfill(TALLY_ORIGIN)
    for t in range(n_tokens):
        document_rows[t], word_rows[t] = tokens[t].document_row, tokens[t].word_row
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
        targets[t] = vfma(vfill(uniforms[t]), vlast(ends), vsub(running[t], ends))
    while sums < stop:
        for t in range(n_tokens):
            passed[t] = vtally(passed[t], vload(sums + t * LANES), targets[t])
        sums += GROUP * LANES
    for t in range(GROUP):
        passed[t] = vsub(passed[t], vfill(TALLY_ORIGIN))
    vstore(ranks, vsum4(passed[0], passed[1], passed[2], passed[3]))


cdef inline void score(Cell *cell, Py_ssize_t first, Py_ssize_t t) noexcept nogil:
    """The weights just summed add up to the token's probability, given all other tokens."""
    cdef Py_ssize_t i = first + t
    cdef float lanes[LANES]
    vstore(lanes, vscan(vload(cell.sums + (cell.width - LANES) * GROUP + t * LANES)))
    cdef float weight = weight_of(cell, i)
    cdef float scale = cell.document_scales[cell.documents[i]] * cell.word_scales[cell.words[i]]
    cdef float mass = max(cell.document_masses[cell.documents[i]] - weight, <float>1e-9)
    cdef float probability = lanes[LANES - 1] / (scale * mass)
    cell.log_likelihood += weight * logf(min(max(probability, <float>1e-37), <float>1))
    cell.scored_weight += weight


cdef inline void sample_alone(Cell *cell, Py_ssize_t i, float uniform) noexcept nogil:
    cdef Token token
    cdef float ranks[LANES]
    take_out(cell, i, &token, weight_of(cell, i))
    if cell.word_mask:
        refresh_reciprocals(cell)
    draw(cell, &token, &uniform, ranks, 1)
    put_in(cell, i, &token, weight_of(cell, i), ranks[0])
    score(cell, i, 0)


cdef inline void prefetch_batch(Cell *cell, Py_ssize_t first) noexcept nogil:
    """Ask for the tokens' word counts. A document comes up many times, for one line each time."""
    cdef Py_ssize_t i, column = first // BATCH * COUNTS_PER_LINE % cell.width
    for i in range(first, first + BATCH):
        prefetch_to_write(cell.document_counts + cell.documents[i] * cell.width + column)
        prefetch_to_write(cell.word_counts + cell.words[i] * cell.width + cell.topics[i])


cdef inline void sample_batch(Cell *cell, Py_ssize_t first, const float *uniforms) noexcept nogil:
    cdef Token tokens[BATCH]
    cdef float ranks[BATCH + LANES]
    cdef Py_ssize_t t, group, turn = first // BATCH
    if cell.weights:
        for t in range(BATCH):
            take_out(cell, first + t, &tokens[t], cell.weights[first + t])
    else:
        for t in range(BATCH):
            take_out(cell, first + t, &tokens[t], 1)
    for group in range(BATCH // GROUP):
        t = group * GROUP
        draw(cell, &tokens[t], &uniforms[t], &ranks[t], GROUP)
        # Each stream has its turn to be scored.
        if group == turn % SCORE_PERIOD:
            score(cell, first + t, turn // SCORE_PERIOD % GROUP)
    if cell.weights:
        for t in range(BATCH):
            put_in(cell, first + t, &tokens[t], cell.weights[first + t], ranks[t])
    else:
        for t in range(BATCH):
            put_in(cell, first + t, &tokens[t], 1, ranks[t])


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
    uint64_t seed,
    bint batched,
    bint move_words,
):
    """Redraw the ``topics`` of some tokens, and update the counts and ``topic_masses``.

    No ``weights`` means ones. ``least_mass`` is Σβ, below which rounding must not take a topic.
    Unless ``batched``, each draw sees all earlier ones. Unless ``move_words``, the tokens are drawn
    under the words' counts and the masses as given. Returns the log-likelihood of a fixed sample
    of the tokens, each left out, and their weight.
    """
    cdef Py_ssize_t n_tokens = topics.shape[0], width = word_counts.shape[1]
    if n_tokens == 0:
        return 0.0, 0.0
    cdef float[::1] scratch = np.zeros((GROUP + 1) * width + 2 * MARGIN, np.float32)
    cdef topic_t[::1] topic_of_rank = np.empty(width + 4 * MARGIN, np.uint16)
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
        reciprocals=aligned,
        sums=aligned + width,
        topic_of_rank=&topic_of_rank[MARGIN],
        n_topics=topic_masses.shape[0],
        width=width,
        least_mass=least_mass,
        word_mask=-1 if move_words else 0,
        log_likelihood=0,
        scored_weight=0,
    )
    if weights is not None:
        cell.weights = &weights[0]
    cdef Py_ssize_t i, first, n_batches = n_tokens // BATCH if batched else 0
    cdef uint32_t j
    cdef float uniforms[ROUND]
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        rank_topics(&topic_of_rank[MARGIN], cell.n_topics, width)
        refresh_reciprocals(&cell)
        for i in range(n_batches):
            first = i * BATCH
            if first % ROUND == 0:
                if move_words:
                    refresh_reciprocals(&cell)
                for j in range(<uint32_t>ROUND):
                    uniforms[j] = uniform(seed, <uint32_t>first + j)
            if i + 2 < n_batches:
                prefetch_batch(&cell, first + 2 * BATCH)
            sample_batch(&cell, first, &uniforms[first % ROUND])
        for i in range(n_batches * BATCH, n_tokens):
            sample_alone(&cell, i, uniform(seed, i))
        restore_denormals(mode)
    return cell.log_likelihood, cell.scored_weight
