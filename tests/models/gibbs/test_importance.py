import numpy as np
import pytest
from gibbs_priors import make_priors
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

from sklearn_topics import GibbsLDA
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._models.gibbs._counts import FrozenCounts
from sklearn_topics._models.gibbs._importance import ImportanceChain, _share_out
from sklearn_topics.datasets import make_topics

PLANTED = make_topics(700, 300, 6, document_length=60, random_state=0)
X, HELD_OUT = PLANTED.data[:600], PLANTED.data[600:]


def make_chain(X, n_topics, start=None, document="auto", word="auto"):
    priors = make_priors(document, word, n_topics, X.shape[1])
    start = None if start is None else FrozenCounts.whole(start)
    return ImportanceChain(
        Corpus.from_matrix(X), start, priors, np.random.default_rng(0), Workers(1)
    )


def count(chain, shape):
    """The counts of documents and of words, from the words' list."""
    words = np.repeat(np.arange(shape[1]), np.diff(chain._words.starts))
    tables = [np.zeros((n_rows, chain._n_topics)) for n_rows in shape]
    for table, rows in zip(tables, (chain._words.sources, words), strict=True):
        np.add.at(table, (rows, chain._words.topics[: len(rows)]), 1)
    return words, *tables


def chosen(X, n_topics=600, **parameters):
    return GibbsLDA(n_topics, init="random", max_iter=1, tol=0, **parameters).fit(X).algorithm_


def test_auto_takes_it_for_many_topics_where_it_pays():
    assert chosen(X) == chosen(X[:10], 2, algorithm="importance") == "importance"
    assert chosen(X, 599) == chosen(X[:10]) == chosen(X, algorithm="full") == "full"
    titles = np.tile(np.arange(300) < 5, (5000, 1))
    assert (chosen(titles), chosen(titles, 2000)) == ("full", "importance")


@pytest.mark.parametrize(
    ("scale", "parameters", "need"),
    [
        (1.5, {}, "whole counts"),
        (20, {}, "average 16"),
        (1, {"topic_word_prior": np.linspace(0.1, 1, 300)}, "one topic_word_prior"),
        (1, {"seed_words": [["word3"]], "feature_names": PLANTED.feature_names}, "seed_words"),
    ],
)
def test_input_that_it_cannot_serve(scale, parameters, need):
    assert chosen(X * scale, **parameters) == "full"
    with pytest.raises(ValueError, match=need):
        chosen(X * scale, algorithm="importance", **parameters)


def test_first_topics_follow_their_words_counts():
    counts = np.array([[0, 3, 0, 1, 0], [0, 0, 0, 0, 0], [9, 0, 0, 0, 9]], np.float32)
    chain = make_chain(np.full((2000, 3), 10), 5, word=0.1)
    chain._draw_by_word(counts)
    shares = count(chain, (2000, 3))[2] / 20_000
    assert_allclose(shares, (counts + 0.1) / (counts + 0.1).sum(axis=1, keepdims=True), atol=0.01)


def test_the_histograms_totals_and_samples_are_those_of_the_tokens():
    chain = make_chain(X[:80], 9)
    chain.sweep()
    words, document_counts, word_counts = count(chain, (80, 300))
    assert_array_equal(chain._topic_totals, word_counts.sum(axis=0))
    for counts, histogram in (
        (document_counts, chain._document_histogram()),
        (word_counts, chain._word_histogram()),
    ):
        filled = np.bincount(histogram.topics, histogram.frequencies)
        tokens = np.bincount(histogram.topics, histogram.frequencies * histogram.counts)
        assert_array_equal(filled, np.count_nonzero(counts, axis=0))
        assert_allclose(tokens, counts.sum(axis=0), rtol=0.02)
    assert_array_equal(chain._documents.sources[chain._words.places], words)
    chain.keep_sample()
    assert_array_equal(chain.finish(), word_counts)
    assert_array_equal(word_counts.sum(axis=1), X[:80].sum(axis=0))


def test_the_slots_follow_the_prior_on_average():
    prior, rng = np.array([1e-3, 0.5, 2, 0.01]), np.random.default_rng(0)
    slots = np.array([_share_out(prior, 64, rng) for _ in range(4000)])
    assert_allclose(np.bincount(slots.ravel()) / slots.size, prior / prior.sum(), rtol=0.2)


@pytest.mark.parametrize("init", ["auto", "random"])
def test_it_finds_the_topics_priors_and_perplexity_of_the_full_sampler(init):
    full = GibbsLDA(6, random_state=0).fit(X)
    resampled = GibbsLDA(6, algorithm="importance", init=init, random_state=0).fit(X)
    distances = np.abs(full.components_[:, None] - resampled.components_).sum(axis=2) / 2
    assert 0 < distances[linear_sum_assignment(distances)].max() < 0.05
    assert resampled.doc_topic_prior_.sum() == pytest.approx(full.doc_topic_prior_.sum(), rel=0.15)
    assert resampled.topic_word_prior_[0] == pytest.approx(full.topic_word_prior_[0], rel=0.15)
    assert resampled.perplexity(HELD_OUT) == pytest.approx(full.perplexity(HELD_OUT), rel=0.01)
    histories = (np.mean(model.history_["perplexity"][-10:]) for model in (resampled, full))
    assert next(histories) == pytest.approx(next(histories), rel=0.15)


def test_a_start_keeps_its_order_and_a_warm_start_its_topics():
    model = GibbsLDA(
        6, algorithm="importance", init=PLANTED.topics[::-1], max_iter=3, random_state=0
    ).fit(X)
    model.set_params(warm_start=True).fit(X)
    assert np.abs(model.components_ - PLANTED.topics[::-1]).sum(axis=1).max() / 2 < 0.15


def test_threads_do_not_change_the_result():
    first, *others = (
        GibbsLDA(601, init="random", max_iter=6, random_state=0, n_jobs=n).fit(X) for n in (1, 2, 8)
    )
    for other in others:
        assert_array_equal(first.components_, other.components_)
        assert first.history_ == other.history_


@pytest.mark.parametrize("document", [1e-12, 1e15])
@pytest.mark.parametrize("word", [1e-12, 1e15])
def test_extreme_priors_and_empty_rows_keep_every_token(document, word):
    counts = np.array([[0, 0, 0, 0], [70, 0, 1, 0], [0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]])
    chain = make_chain(counts, 700, np.zeros((4, 700), np.float32), document, word)
    assert np.isfinite(chain.sweep())
    chain.keep_sample()
    assert_array_equal(chain.finish().sum(axis=1), counts.sum(axis=0))


def test_overwhelming_priors_make_every_word_as_likely_as_the_next():
    chain = make_chain(X[:80], 9, None, 1e15, 1e15)
    assert np.exp(-chain.sweep()) == pytest.approx(X.shape[1], rel=1e-4)
