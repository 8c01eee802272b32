import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import _kernels

pytestmark = pytest.mark.usefixtures("instruction_set")
N_TOPICS, N_COPIES = 11, 20_000
RNG = np.random.default_rng(0)
PRIOR, RECIPROCALS = RNG.uniform(0.05, 0.5, (2, N_TOPICS)).astype(np.float32)
SLOTS = np.sort(RNG.integers(N_TOPICS, size=64))
SOURCE_PRIOR = (np.bincount(SLOTS, minlength=N_TOPICS) / 32).astype(np.float32)


def copies(row_others, source_others, topics):
    """Many rows and sources alike. Each row begins with the one token that its source shares."""
    n_copies, row_size, source_size = len(topics), len(row_others) + 1, len(source_others) + 1
    size = max(row_size, source_size) + 1
    n_tokens, firsts = n_copies * size, np.arange(n_copies) * size

    def lay_out(others):
        listed = np.zeros((n_copies, size), np.uint16)
        listed[:, 0], listed[:, 1 : 1 + len(others)] = topics, others
        starts = np.r_[np.c_[firsts, firsts + 1 + len(others)].ravel(), n_tokens]
        return starts.astype(np.int32), listed.ravel()

    starts, row_topics = lay_out(row_others)
    source_starts, source_topics = lay_out(source_others)
    return {
        "starts": starts,
        "topics": row_topics,
        "sources_of_tokens": np.repeat(np.arange(n_copies, dtype=np.int32) * 2, size),
        "places": np.repeat(firsts, size).astype(np.int32),
        "source_starts": source_starts,
        "source_topics": np.r_[source_topics, SLOTS].astype(np.uint16),
        "prior": PRIOR,
        "source_prior": SOURCE_PRIOR,
        "reciprocals": RECIPROCALS,
    }, firsts


def weights(row_others, source_others):
    row, source = (np.bincount(o, minlength=N_TOPICS) for o in (row_others, source_others))
    return (row + PRIOR) * (source + SOURCE_PRIOR) * RECIPROCALS


CASES = [([], []), ([3], [3, 5]), ([1, 1, 2, 7, 10], [0, 1, 2, 2, 2, 9, 10])]


@pytest.mark.parametrize(("row", "source"), CASES)
def test_a_draw_keeps_the_gibbs_distribution_and_soon_reaches_it(row, source):
    expected = weights(row, source) / weights(row, source).sum()

    def draw(topics, seed):
        state, firsts = copies(row, source, topics)
        totals, _ = _kernels.gibbs_importance.sample(
            **state, seed=seed, inherit=False, score_period=0
        )
        assert_array_equal(totals, np.bincount(state["topics"], minlength=N_TOPICS))
        return state["topics"][firsts]

    kept = draw(np.random.default_rng(0).choice(N_TOPICS, N_COPIES, p=expected), 0)
    reached = np.full(N_COPIES, 4)
    for seed in range(4):
        reached = draw(reached, seed)
    for topics in kept, reached:
        assert_allclose(np.bincount(topics, minlength=N_TOPICS) / N_COPIES, expected, atol=0.01)


@pytest.mark.parametrize(("row", "source"), CASES)
def test_the_score_is_the_tokens_probability_given_the_others(row, source):
    state, _ = copies(row, source, [3])
    _, score = _kernels.gibbs_importance.sample(**state, seed=0, inherit=False, score_period=100)
    assert np.exp(score) == pytest.approx(weights(row, source).sum() / (len(source) + 2), 1e-5)
