import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import _kernels
from sklearn_topics._core.linalg._padded import padded_zeros
from sklearn_topics._kernels import gibbs_counts

pytestmark = pytest.mark.usefixtures("instruction_set")
SCALE = 1024


def uniform(seed, position):
    x = (position + seed) * 0x9E3779B1 % 2**32
    x = (x ^ x >> 16) * 0x21F0AAAD % 2**32
    x = (x ^ x >> 15 ^ seed >> 32) * 0x735A2D97 % 2**32
    return (x >> 8) / 2**24


def make_state(n_tokens, n_topics, weighted):
    rng = np.random.default_rng(0)
    documents, words = rng.integers(9, size=(2, n_tokens), dtype=np.int32)
    topics = rng.integers(n_topics, size=n_tokens, dtype=np.uint16)
    weights = rng.uniform(0.1, 3, n_tokens).astype(np.float32) if weighted else None
    scales = np.full(9, SCALE, np.float32)
    tables = [padded_zeros(9, n_topics).view(np.int32) for _ in range(2)]
    for rows, table in zip((documents, words), tables, strict=True):
        table[:, :n_topics] = rng.integers(1, SCALE, (9, n_topics))
        gibbs_counts.add_tokens(rows, weights, topics, scales, table)
    return {
        "documents": documents,
        "words": words,
        "weights": weights,
        "topics": topics,
        "document_counts": tables[0],
        "document_scales": scales,
        "document_masses": np.full(9, 1e4, np.float32),
        "word_counts": tables[1],
        "word_scales": scales,
        "topic_masses": np.bincount(topics, weights, n_topics) + 5.0,
        "least_mass": 5,
        "chunks_per_score": 1,
        "total_weight": 3 * n_tokens,
    }


def oracle(state, seed, batched, move_words):
    """A group is drawn while its neighbours are out of the counts, under masses a round old."""
    topics, masses = state["topics"], state["topic_masses"]
    n_tokens, n_topics = len(topics), len(masses)
    weights = np.ones(n_tokens) if state["weights"] is None else state["weights"]
    order = np.argsort(np.arange(n_topics) % _kernels.products.VECTOR_WIDTH, kind="stable")

    def rows(i):
        return state["document_counts"][state["documents"][i]], state["word_counts"][
            state["words"][i]
        ]

    def move(batch, sign):
        for i in batch:
            for row in rows(i)[: 1 + move_words]:
                row[topics[i]] += sign * int(weights[i] * SCALE)
            masses[topics[i]] += sign * weights[i]

    def draw(group, seen):
        for i in group:
            sums = np.cumsum((np.prod(rows(i), axis=0, dtype=float)[:n_topics] / seen)[order])
            topics[i] = order[np.searchsorted(sums, uniform(seed, i) * sums[-1])]

    given = masses.copy()
    for first in range(0, n_tokens, 256):
        tokens = range(first, min(first + 256, n_tokens))
        n_grouped = len(tokens) // 4 * 4 * batched
        groups = [[], [], *(tokens[i : i + 4] for i in range(0, n_grouped, 4)), [], []]
        seen = masses.copy() if move_words else given
        for last, group, coming in zip(groups, groups[1:], groups[2:], strict=False):
            move(coming, -1)
            draw(group, seen)
            move(last, 1)
        for i in tokens[n_grouped:]:
            move([i], -1)
            draw([i], masses if move_words else given)
            move([i], 1)


@pytest.mark.parametrize("n_topics", [1, 3, 20, 100])
@pytest.mark.parametrize(
    ("weighted", "batched", "move_words"),
    [(False, True, True), (True, True, True), (True, False, True), (False, True, False)],
)
def test_draws_match_numpy(n_topics, weighted, batched, move_words):
    actual, expected = (make_state(303, n_topics, weighted) for _ in range(2))
    options = {"seed": 2**63 + 12345, "batched": batched, "move_words": move_words}
    _kernels.gibbs.sample(**actual, **options)
    oracle(expected, **options)
    for name in "topics", "document_counts", "word_counts":
        assert_array_equal(actual[name], expected[name])
    assert_allclose(actual["topic_masses"], expected["topic_masses"])


@pytest.mark.parametrize("n_topics", [1, 2, 7, 8, 17, 100])
@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("bits", [0, 2**32 - 1])
def test_extreme_draws_give_the_first_and_the_last_real_topic(n_topics, batched, bits):
    seed = bits * pow(0x735A2D97, -1, 2**32) % 2**32 << 32
    assert uniform(seed, 0) == (1 - 2**-24 if bits else 0)
    state = make_state(16, n_topics, weighted=False)
    _kernels.gibbs.sample(**state, seed=seed, batched=batched, move_words=True)
    order = np.argsort(np.arange(n_topics) % _kernels.products.VECTOR_WIDTH, kind="stable")
    assert state["topics"][0] in ({order[-1], n_topics - 1} if bits else {0})


def test_the_score_is_the_tokens_probability_given_the_others():
    state = make_state(1, 20, weighted=False)
    rows = [
        state[f"{side}_counts"][state[f"{side}s"][0], :20] / SCALE for side in ("document", "word")
    ]
    own = np.arange(20) == state["topics"][0]
    expected = ((rows[0] - own) * (rows[1] - own) / (state["topic_masses"] - own)).sum() / 9999
    score = _kernels.gibbs.sample(**state, seed=0, batched=False, move_words=True)
    assert score == pytest.approx((np.log(expected), 1))


def test_histograms_are_exact_for_small_counts_and_close_for_others():
    values = np.array([[0, 1], [32, 1], [0.3, 1000]])
    out = np.zeros((400, 2), np.int64)
    gibbs_counts.add_histograms((values * SCALE).astype(np.int32), np.full(3, SCALE, "f"), out)
    bins = gibbs_counts.BIN_VALUES[:400]
    assert np.repeat(bins, out[:, 0]).tolist() == [pytest.approx(0.3, rel=0.03), 32]
    assert np.repeat(bins, out[:, 1]).tolist() == [1, 1, pytest.approx(1000, rel=0.03)]
