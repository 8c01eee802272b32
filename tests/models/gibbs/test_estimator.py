import pickle
import signal
import time
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag
from scipy.optimize import linear_sum_assignment
from sklearn.exceptions import ConvergenceWarning

from sklearn_topics import GibbsLDA
from sklearn_topics._models.gibbs import _grid
from sklearn_topics.datasets import make_topics

PLANTED = make_topics(600, 300, 5, document_length=60, random_state=0)
X, HELD_OUT = PLANTED.data[:500], PLANTED.data[500:]
WORDS = PLANTED.feature_names


def lda(n_components=5, **parameters):
    return GibbsLDA(n_components, **{"max_iter": 50, "random_state": 0, **parameters})


def match(topics, components):
    """Each topic's partner among the components, and the worst total variation between them."""
    distances = np.abs(topics[:, None] - components[None]).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distances)
    return columns, distances[rows, columns].max()


def test_defaults_recover_the_planted_topics_and_priors():
    rng = np.random.default_rng(0)
    prior = np.array([0.6, 0.3, 0.15, 0.08, 0.04])
    topics = rng.dirichlet(np.full(300, 0.05), 5)
    counts = rng.multinomial(60, rng.dirichlet(prior, 1500) @ topics)
    model = GibbsLDA(5, random_state=0).fit(counts)
    partners, distance = match(topics, model.components_)
    assert distance < 0.1
    assert_allclose(model.doc_topic_prior_[partners], prior, rtol=0.2)
    assert model.topic_word_prior_ @ counts.any(axis=0) == pytest.approx(300 * 0.05, rel=0.3)
    assert model.n_iter_ < model.max_iter


def test_the_learned_word_prior_does_not_drown_a_tiny_corpus():
    rng = np.random.default_rng(0)
    blocks = [rng.permuted(np.tile(np.arange(14) < 4, (5, 1)), axis=1) for _ in range(4)]
    model = GibbsLDA(4, random_state=0).fit(block_diag(*blocks).astype(float))
    assert model.topic_word_prior_ @ (model.word_totals_ > 0) <= 2.001
    assert model.components_.reshape(4, 4, 14).sum(axis=2).max(axis=1).mean() > 0.8


def test_fitted_attributes():
    model = lda(max_iter=20, tol=0).fit(X)
    history = pd.DataFrame(model.history_)
    assert model.n_iter_ == len(history) == 20
    assert history["averaged"].tolist() == [False] * 12 + [True] * 8
    assert model.components_.flags.f_contiguous
    assert_allclose(model.components_.sum(axis=1), 1)
    assert model.topic_totals_.sum() == pytest.approx(X.sum())


def test_running_out_of_sweeps_warns_unless_tol_is_zero():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        lda(max_iter=10, init="random").fit(X)
    with warnings.catch_warnings(action="error"):
        lda(max_iter=10, tol=0).fit(X).partial_fit(X)
        lda(max_iter=1000).fit(X)


def test_history_estimates_the_held_out_perplexity():
    model = lda().fit(X)
    assert model.history_["perplexity"][-1] == pytest.approx(model.perplexity(HELD_OUT), rel=0.1)


def test_averaging_beats_the_last_sample():
    averaged = lda(max_iter=100, tol=0).fit(X[:100])
    single = lda(max_iter=1, warm_start=True)
    vars(single).update({k: v for k, v in vars(averaged).items() if k.endswith("_")})
    assert averaged.score(HELD_OUT) > single.fit(X[:100]).score(HELD_OUT)


@pytest.mark.parametrize(
    ("document", "word"), [(0.5, 0.2), (np.arange(1, 6) / 10, np.linspace(0.01, 1, 300))]
)
def test_given_priors_are_per_topic_and_per_word_and_stay_fixed(document, word):
    model = lda(doc_topic_prior=document, topic_word_prior=word).fit(X)
    assert_array_equal(model.doc_topic_prior_, np.broadcast_to(document, 5))
    assert_array_equal(model.topic_word_prior_, np.broadcast_to(word, 300))
    empty = model.transform(np.zeros((1, 300)))[0]
    assert_allclose(empty, model.doc_topic_prior_ / model.doc_topic_prior_.sum(), rtol=1e-6)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"doc_topic_prior": 0}, "doc_topic_prior must be above 0"),
        ({"doc_topic_prior": np.nan}, "doc_topic_prior must be above 0"),
        ({"doc_topic_prior": [1, 2]}, r"5 numbers \(one per topic\)"),
        ({"topic_word_prior": None}, "topic_word_prior must be 'auto'"),
        ({"topic_word_prior": np.ones(5)}, r"300 numbers \(one per word\)"),
        ({"max_iter": 0}, "max_iter"),
        ({"algorithm": "exact"}, "algorithm must be one of"),
        ({"tol": -1}, "tol"),
        ({"total_samples": 0}, "total_samples"),
        ({"n_components": 70_000}, "n_components"),
        ({"seed_words": [["a"]]}, "TopicModel"),
        ({"seed_words": [["zebra"]], "feature_names": WORDS}, "zebra"),
        ({"feature_names": ["a"]}, "1 names, but X has 300"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        lda(**parameters).fit(X)


@pytest.mark.parametrize("scale", [1, 0.3])
def test_threads_do_not_change_the_result(monkeypatch, scale):
    monkeypatch.setattr(_grid, "_count_groups", lambda work: 4)
    first, *others = (
        lda(max_iter=12, n_jobs=n).fit(X * scale).partial_fit(HELD_OUT) for n in (1, 2, 8)
    )
    for other in others:
        assert_array_equal(first.components_, other.components_)
        assert_array_equal(first.doc_topic_prior_, other.doc_topic_prior_)
        assert first.history_ == other.history_


@pytest.mark.parametrize("scale", [0.4, 1e-3, 1e-30])
def test_fractional_weights_are_kept_and_the_priors_follow_their_scale(scale):
    present = (X > 0).astype(float)
    whole, scaled = lda().fit(present), lda().fit(present * scale)
    assert scaled.topic_totals_.sum() / scale == pytest.approx(present.sum())
    assert match(whole.components_, scaled.components_)[1] < 0.05
    assert scaled.doc_topic_prior_.sum() / scale == pytest.approx(whole.doc_topic_prior_.sum(), 0.2)


@pytest.mark.parametrize("count", [2**24 + 2, 2**33, 1e15])
def test_a_huge_count_is_exact_and_leaves_other_words_alone(count):
    counts = sp.block_diag([X, [[count]]], format="csr")
    model = lda(6, init=block_diag(PLANTED.topics, 1)).fit(counts)
    assert model.topic_totals_.sum() == pytest.approx(counts.sum())
    assert match(PLANTED.topics, model.components_[:, :-1])[1] < 0.15


def test_billions_of_tokens_give_the_same_topics():
    model = lda(max_iter=10).fit(X[:150] * 1e6)
    assert model.topic_totals_.sum() == pytest.approx(X[:150].sum() * 1e6)
    assert match(PLANTED.topics, model.components_)[1] < 0.2


def test_topics_without_tokens_are_dead_and_show_the_unigram():
    counts = np.array([[2, 1, 0]])
    model = lda(200, topic_word_prior=1e-9, max_iter=5).fit(counts)
    assert len(model.dead_topics_) >= 194
    assert_allclose(model.components_[model.dead_topics_[0]], [2 / 3, 1 / 3, 0], atol=1e-6)
    assert not model.transform(counts)[:, model.dead_topics_].any()


def test_a_corpus_without_tokens_gives_the_prior():
    model = lda(4).fit(np.zeros((3, 2)))
    assert_allclose(model.components_, 0.5)
    assert_allclose(model.transform(np.ones((1, 2))), 0.25)


@pytest.mark.parametrize("init", ["auto", "random"])
@pytest.mark.parametrize("max_iter", [100, 2000])
def test_seeds_last_and_keep_their_topics_even_with_a_shared_word(init, max_iter):
    shared = PLANTED.topics[[1, 3]].min(axis=0).argmax()
    own = np.argsort(PLANTED.topics.sum(axis=0) - 2 * PLANTED.topics, axis=1)[:, :2]
    seeds = {4: WORDS[[*own[1], shared]], 0: WORDS[[*own[3], shared]]}
    model = lda(seed_words=seeds, feature_names=WORDS, init=init, max_iter=max_iter, tol=0)
    model.fit(X[:200])
    assert match(PLANTED.topics[[1, 3]], model.components_)[0].tolist() == [4, 0]
    assert (model.components_[[4, 0], shared] > 0.02).all()


def test_seeds_take_their_names_from_a_data_frame():
    word = PLANTED.topics[2].argmax()
    model = lda(seed_words=[[], [WORDS[word]]]).fit(pd.DataFrame(X.toarray(), columns=WORDS))
    assert model.components_[:, word].argmax() == 1


def test_an_array_start_keeps_its_order():
    model = lda(init=PLANTED.topics[::-1]).fit(X)
    assert match(PLANTED.topics, model.components_)[0].tolist() == [4, 3, 2, 1, 0]


def test_warm_start_resumes_from_a_saved_model():
    first = lda(init=PLANTED.topics).fit(X).set_params(init="random")
    resumed = pickle.loads(pickle.dumps(first)).set_params(warm_start=True, max_iter=3).fit(X)
    partners, distance = match(first.components_, resumed.components_)
    assert partners.tolist() == [0, 1, 2, 3, 4]
    assert distance < 0.05
    assert_array_equal(resumed.doc_topic_prior_, first.doc_topic_prior_)
    with pytest.raises(ValueError, match="has 5 topics"):
        resumed.set_params(n_components=6).fit(X)


def test_verbose_shows_progress(capsys):
    lda(max_iter=3).fit(X)
    assert not capsys.readouterr().err
    lda(max_iter=3, verbose=1).fit(X)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
def test_ctrl_c_stops_a_fit_and_leaves_the_earlier_one():
    model = lda().fit(X)
    before = model.components_.copy()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    started = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            model.set_params(max_iter=10**6, tol=0).fit(X)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert time.process_time() - started < 1
    assert_array_equal(model.components_, before)
