"""Collapsed Gibbs sampling of one cell of tokens.

A token's topic k is drawn in proportion to (n_dk + α_k) (n_wk + β_w) / (n_k + Σβ), with the token
left out of the counts. The weights are summed down each lane of a vector, and the lanes are laid
end to end, so the cumulative sums run through topics 0, LANES, 2 LANES, ..., 1, LANES + 1, ...

One draw is a long chain of dependent instructions. So the cell is cut into ``BATCH`` streams,
which lie in different documents, and their tokens are drawn side by side.
"""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, uint64_t

from .common cimport word_t
from .gibbs_counts cimport count_t, document_t, fixed_point, topic_t
from .vector cimport (
    LANES, flush_denormals, prefetch, restore_denormals, vadd, vec, vfill, vfma, vlast, vload,
    vload_integers, vmul, vscan, vstore, vsub, vsum4, vwhere_less,
)

cdef enum:
    GROUP = 4  # tokens whose sums stay in registers
    BATCH = 8
    COUNTS_PER_LINE = 16
    PREFETCHED_COUNTS = 128  # the processor follows a longer row by itself
    STEPS_PER_REFRESH = 32


cdef struct Cell:
    const document_t *documents
    const word_t *words
    const float *weights
    topic_t *topics
    count_t *document_counts
    const float *document_scales
    const float *document_lengths
    const float *document_prior
    count_t *word_counts
    const float *word_scales
    const float *word_prior
    double *topic_masses  # n_k + Σβ
    float *reciprocals  # of the masses, and 0 in the padding
    float *sums  # scratch: vectors by tokens of the batch by lanes
    const topic_t *topic_of_rank
    Py_ssize_t n_topics
    Py_ssize_t width
    float document_prior_total
    float word_prior_total
    bint in_documents
    bint in_words
    uint64_t random_state
    double log_likelihood
    double scored_weight


cdef struct Token:
    count_t *document_row
    count_t *word_row
    count_t document_step
    count_t word_step
    float weight
    float document_scale
    float word_prior
    float uniform


cdef inline float next_uniform(Cell *cell) noexcept nogil:
    """The top 24 bits of Knuth's 64-bit linear congruential generator."""
    cell.random_state = cell.random_state * 6364136223846793005ULL + 1442695040888963407ULL
    return <int32_t>(cell.random_state >> 40) * <float>(1.0 / 16777216)


cdef inline void refresh_reciprocals(Cell *cell) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(cell.n_topics):
        # Rounding can leave an emptied topic with less than its prior.
        cell.reciprocals[k] = 1 / max(<float>cell.topic_masses[k], cell.word_prior_total)


cdef inline void take_out(Cell *cell, Py_ssize_t i, Token *token) noexcept nogil:
    cdef Py_ssize_t document = cell.documents[i], word = cell.words[i], topic = cell.topics[i]
    cdef float word_scale = cell.word_scales[word]
    token.weight = cell.weights[i] if cell.weights else 1
    token.document_row = cell.document_counts + document * cell.width
    token.word_row = cell.word_counts + word * cell.width
    token.document_scale = cell.document_scales[document]
    token.word_prior = cell.word_prior[word] * word_scale
    token.document_step = fixed_point(token.weight, token.document_scale)
    token.word_step = fixed_point(token.weight, word_scale)
    token.uniform = next_uniform(cell)
    if cell.in_documents:
        token.document_row[topic] -= token.document_step
    if cell.in_words:
        cell.topic_masses[topic] -= token.weight
        token.word_row[topic] -= token.word_step


cdef inline void put_in(Cell *cell, Py_ssize_t i, Token *token, Py_ssize_t topic) noexcept nogil:
    cell.topics[i] = topic
    token.document_row[topic] += token.document_step
    if cell.in_words:
        cell.topic_masses[topic] += token.weight
        token.word_row[topic] += token.word_step


cdef inline void accumulate(Cell *cell, Token *tokens, float *sums, int n_tokens) noexcept nogil:
    """Store the running sums of the topics' weights, lane by lane."""
    cdef vec running[GROUP]
    cdef vec scales[GROUP]
    cdef vec word_priors[GROUP]
    cdef const count_t *document_rows[GROUP]
    cdef const count_t *word_rows[GROUP]
    cdef vec prior, reciprocal, in_document, in_word
    cdef const float *priors = cell.document_prior
    cdef const float *reciprocals = cell.reciprocals
    cdef Py_ssize_t k = 0, width = cell.width
    cdef int t
    for t in range(n_tokens):
        running[t] = vfill(0)
        scales[t], word_priors[t] = vfill(tokens[t].document_scale), vfill(tokens[t].word_prior)
        document_rows[t], word_rows[t] = tokens[t].document_row, tokens[t].word_row
    while k < width:
        prior, reciprocal = vload(priors + k), vload(reciprocals + k)
        for t in range(n_tokens):
            in_document = vfma(prior, scales[t], vload_integers(document_rows[t] + k))
            in_word = vmul(vadd(vload_integers(word_rows[t] + k), word_priors[t]), reciprocal)
            running[t] = vfma(in_document, in_word, running[t])
            vstore(sums + t * LANES, running[t])
        sums += BATCH * LANES
        k += LANES


cdef inline void find_ranks(
    Cell *cell, Token *tokens, const float *sums, float *ranks, int n_tokens
) noexcept nogil:
    """Count the cumulative sums that each token's draw exceeds."""
    cdef vec targets[GROUP]
    cdef vec passed[GROUP]
    cdef vec lane_totals, ends, zero = vfill(0), one = vfill(1)
    cdef const float *last = sums + (cell.width - LANES) * BATCH
    cdef int t
    for t in range(GROUP):
        passed[t] = zero
    for t in range(n_tokens):
        lane_totals = vload(last + t * LANES)
        ends = vscan(lane_totals)
        targets[t] = vfma(vfill(tokens[t].uniform), vlast(ends), vsub(lane_totals, ends))
    while sums <= last:
        for t in range(n_tokens):
            passed[t] = vadd(passed[t], vwhere_less(vload(sums + t * LANES), targets[t], one, zero))
        sums += BATCH * LANES
    vstore(ranks, vsum4(passed[0], passed[1], passed[2], passed[3]))


cdef void score(Cell *cell, Py_ssize_t i, Token *token, const float *sums) noexcept nogil:
    """The weights add up to the token's probability given all other tokens."""
    cdef float lanes[LANES]
    vstore(lanes, vscan(vload(sums + (cell.width - LANES) * BATCH)))
    cdef float others = max(cell.document_lengths[cell.documents[i]] - token.weight, 0)
    cdef float probability = lanes[LANES - 1] / (
        (others + cell.document_prior_total)
        * token.document_scale
        * cell.word_scales[cell.words[i]]
    )
    cell.log_likelihood += token.weight * logf(max(probability, <float>1e-37))
    cell.scored_weight += token.weight


cdef inline void sample_alone(Cell *cell, Py_ssize_t i) noexcept nogil:
    cdef Token token
    cdef float ranks[LANES]
    take_out(cell, i, &token)
    refresh_reciprocals(cell)
    accumulate(cell, &token, cell.sums, 1)
    find_ranks(cell, &token, cell.sums, ranks, 1)
    put_in(cell, i, &token, cell.topic_of_rank[<int>ranks[0]])
    score(cell, i, &token, cell.sums)


cdef inline void prefetch_row(const count_t *row, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t k = 0, stop = min(width, <Py_ssize_t>PREFETCHED_COUNTS)
    while k < stop:
        prefetch(row + k)
        k += COUNTS_PER_LINE
    prefetch(row + stop - 1)


cdef inline void sample_batch(Cell *cell, Py_ssize_t step, Py_ssize_t stride) noexcept nogil:
    """Draw one token of each stream. At least one more token must follow the last stream."""
    cdef Token tokens[BATCH]
    cdef float ranks[BATCH + LANES]
    cdef Py_ssize_t t, i, group
    for t in range(BATCH):
        i = step + t * stride
        take_out(cell, i, &tokens[t])
        prefetch_row(cell.word_counts + cell.words[i + 1] * cell.width, cell.width)
    for group in range(BATCH // GROUP):
        t = group * GROUP
        accumulate(cell, &tokens[t], cell.sums + t * LANES, GROUP)
    for group in range(BATCH // GROUP):
        t = group * GROUP
        find_ranks(cell, &tokens[t], cell.sums + t * LANES, &ranks[t], GROUP)
    for t in range(BATCH):
        put_in(cell, step + t * stride, &tokens[t], cell.topic_of_rank[<int>ranks[t]])
    t = step % BATCH
    score(cell, step + t * stride, &tokens[t], cell.sums + t * LANES)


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
    count_t[:, ::1] word_counts,
    const float[::1] word_scales,
    double[::1] topic_masses,
    const float[::1] document_lengths,
    const float[::1] document_prior,
    const float[::1] word_prior,
    float word_prior_total,
    uint64_t seed,
    bint batched,
    bint in_documents,
    bint in_words,
):
    """Redraw the ``topics`` of some tokens, and update the counts and ``topic_masses``.

    No ``weights`` means ones. ``document_prior`` is padded like the tables' rows. Unless
    ``batched``, each draw sees all earlier ones. ``in_documents`` and ``in_words`` say which counts
    hold the tokens already: a token always joins its document's, but its word's only if it was
    there. Returns the log-likelihood of a fixed sample of tokens, each left out, and their weight.
    """
    cdef Py_ssize_t i, n_tokens = topics.shape[0], width = word_counts.shape[1]
    if n_tokens == 0:
        return 0.0, 0.0
    cdef float[::1] scratch = np.zeros((BATCH + 1) * width + LANES, np.float32)
    cdef topic_t[::1] topic_of_rank = np.empty(width + 1, np.uint16)
    cdef float *aligned = &scratch[(-<size_t>&scratch[0] // sizeof(float)) % LANES]
    cdef Cell cell = Cell(
        documents=&documents[0],
        words=&words[0],
        weights=NULL,
        topics=&topics[0],
        document_counts=&document_counts[0, 0],
        document_scales=&document_scales[0],
        document_lengths=&document_lengths[0],
        document_prior=&document_prior[0],
        word_counts=&word_counts[0, 0],
        word_scales=&word_scales[0],
        word_prior=&word_prior[0],
        topic_masses=&topic_masses[0],
        reciprocals=aligned,
        sums=aligned + width,
        topic_of_rank=&topic_of_rank[0],
        n_topics=topic_masses.shape[0],
        width=width,
        document_prior_total=0,
        word_prior_total=word_prior_total,
        in_documents=in_documents,
        in_words=in_words,
        random_state=seed,
        log_likelihood=0,
        scored_weight=0,
    )
    if weights is not None:
        cell.weights = &weights[0]
    cdef Py_ssize_t stride = (n_tokens - 1) // BATCH if batched else 0
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        for i in range(cell.n_topics):
            cell.document_prior_total += document_prior[i]
        rank_topics(&topic_of_rank[0], cell.n_topics, width)
        for i in range(stride):
            if i % STEPS_PER_REFRESH == 0:
                refresh_reciprocals(&cell)
            sample_batch(&cell, i, stride)
        for i in range(BATCH * stride, n_tokens):
            sample_alone(&cell, i)
        restore_denormals(mode)
    return cell.log_likelihood, cell.scored_weight
