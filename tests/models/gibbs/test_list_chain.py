import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

from sklearn_topics import GibbsLDA
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._models.gibbs import _list_chain
from sklearn_topics._models.gibbs._list_chain import ListChain, suits_lists
from sklearn_topics._models.gibbs._priors import resolve_priors
from sklearn_topics.datasets import make_topics

PLANTED = make_topics(700, 300, 6, document_length=60, random_state=0)
X, HELD_OUT = PLANTED.data[:600], PLANTED.data[600:]


@pytest.fixture
def lists(monkeypatch):
    monkeypatch.setattr(_list_chain, "_FEWEST_TOPICS", 1)


def make_chain(X, n_topics, start=None, document="auto", word="auto"):
    priors = resolve_priors(document, word, n_topics, X.shape[1], 1)
    return ListChain(Corpus.from_matrix(X), start, priors, np.random.default_rng(0), Workers(1))


def count(chain, shape):
    """The tables of documents and of words, from the words' list."""
    words = np.repeat(np.arange(shape[1]), np.diff(chain._words.starts))
    tables = [np.zeros((n_rows, chain._n_topics)) for n_rows in shape]
    for table, rows in zip(tables, (chain._words.sources, words), strict=True):
        np.add.at(table, (rows, chain._words.topics[: len(rows)]), 1)
    return words, *tables


def test_lists_serve_many_topics_of_whole_counts_under_one_word_prior():
    def suits(X, n_topics=1000, word="auto"):
        return suits_lists(Corpus.from_matrix(X), resolve_priors("auto", word, n_topics, 300, 1))

    assert suits(X)
    assert not suits(X, n_topics=100)
    assert not suits(X, word=np.linspace(0.1, 1, 300))
    titles = np.tile(np.arange(300) < 5, (5000, 1))
    assert not suits(titles)
    assert suits(titles, n_topics=2000)
    assert not any(map(suits, (X * 1.5, X * 1000, X[:10])))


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
    slots = np.array([_list_chain._share_out(prior, 64, rng) for _ in range(4000)])
    assert_allclose(np.bincount(slots.ravel()) / slots.size, prior / prior.sum(), rtol=0.2)


@pytest.mark.parametrize("init", ["auto", "random"])
def test_lists_find_the_topics_priors_and_perplexity_that_tables_do(init, request):
    tables = GibbsLDA(6, random_state=0).fit(X)
    request.getfixturevalue("lists")
    lists = GibbsLDA(6, init=init, random_state=0).fit(X)
    distances = np.abs(tables.components_[:, None] - lists.components_).sum(axis=2) / 2
    assert 0 < distances[linear_sum_assignment(distances)].max() < 0.05
    assert lists.doc_topic_prior_.sum() == pytest.approx(tables.doc_topic_prior_.sum(), rel=0.15)
    assert lists.topic_word_prior_[0] == pytest.approx(tables.topic_word_prior_[0], rel=0.15)
    assert lists.perplexity(HELD_OUT) == pytest.approx(tables.perplexity(HELD_OUT), rel=0.01)
    histories = (np.mean(model.history_["perplexity"][-10:]) for model in (lists, tables))
    assert next(histories) == pytest.approx(next(histories), rel=0.15)


@pytest.mark.usefixtures("lists")
def test_a_start_keeps_its_order_and_a_warm_start_its_topics():
    model = GibbsLDA(6, init=PLANTED.topics[::-1], max_iter=3, random_state=0).fit(X)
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
