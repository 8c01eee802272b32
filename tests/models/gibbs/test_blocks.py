import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from gibbs_priors import make_priors
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import GibbsLDA
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._models.gibbs._solver import Settings, Step, _sample_block
from sklearn_topics.datasets import make_topics

PLANTED = make_topics(900, 300, 5, document_length=50, random_state=0)
X, HELD_OUT = PLANTED.data[:600], PLANTED.data[600:]


def lda(n_components=5, **parameters):
    return GibbsLDA(n_components, max_iter=40, random_state=0, **parameters)


@pytest.mark.parametrize("total_samples", [None, 600])
def test_five_streamed_passes_match_the_fit(total_samples):
    model = lda(total_samples=total_samples)
    for start in np.tile(range(0, 600, 100), 5):
        model.partial_fit(X[start : start + 100])
    assert model.perplexity(HELD_OUT) < 1.02 * lda().fit(X).perplexity(HELD_OUT)
    assert model.n_samples_seen_ == 3000
    assert model.topic_totals_.sum() / X.sum() == pytest.approx(1 if total_samples else 5, 0.01)


@pytest.mark.parametrize("is_counted", [False, True])
def test_the_step_is_stateless_and_returns_the_blocks_own_tokens(is_counted):
    counts = (PLANTED.topics.T * 2**33).astype(np.float32, order="C")
    block, priors = Corpus.from_matrix(X[:50] * 0.7), make_priors("auto", "auto", 5, 300)
    task = pickle.dumps(
        (
            _sample_block,
            (block, Step(counts, priors, Settings("full", [], 4), 7, is_counted), float),
        )
    )
    step, arguments = pickle.loads(task)
    first, second = (step(*arguments, Workers(1))[0] for _ in range(2))
    assert_array_equal(first, second)
    assert_allclose(first.sum(axis=1), block.word_totals, rtol=1e-5)


def test_batches_of_two_documents_predict_nearly_as_well_as_a_fit():
    model = lda().partial_fit(X[:60])
    for start in range(60, 600, 2):
        model.partial_fit(X[start : start + 2])
    assert model.perplexity(HELD_OUT) < 1.03 * lda().fit(X).perplexity(HELD_OUT)


def test_words_that_come_late_are_learned():
    model = lda(6).partial_fit(X).grow_vocabulary(310)
    late = sp.hstack([sp.csr_array((200, 300)), np.ones((200, 10))], format="csr")
    model.partial_fit(late).partial_fit(late)
    assert model.topic_word_prior_.shape == (310,)
    assert (model.transform(late[:1]) @ model.components_)[0, 300:].sum() > 0.5


def test_a_small_batch_still_counts_after_billions_of_tokens():
    model = lda(1, topic_word_prior=0.01).fit(np.array([[2.0**40, 2.0**40]]))
    model.n_samples_seen_ = model._n_documents = 10**15
    model.partial_fit(np.array([[1000, 0]]))
    counts = model.components_[0] * model.topic_totals_
    assert counts[0] - counts[1] == pytest.approx(1000, abs=1)


def test_the_counts_are_recovered_from_the_fitted_topics():
    words = PLANTED.feature_names
    model = lda(seed_words=[words[:3]], feature_names=words).fit(X)
    counts = model._counts([(0, np.arange(3))], Workers(1))
    assert_allclose(counts.sum(axis=0), model.topic_totals_, rtol=1e-5)
    assert_allclose(counts.sum(axis=1), X.sum(axis=0), atol=1e-3)


def test_empty_batches_change_nothing():
    empty = np.zeros((2, 300))
    streamed = lda().partial_fit(empty).partial_fit(X).partial_fit(empty)
    assert_array_equal(streamed.components_, lda().fit(X).components_)


def test_seeds_last_through_a_stream():
    word = PLANTED.topics[2].argmax()
    model = lda(seed_words={3: [PLANTED.feature_names[word]]}, feature_names=PLANTED.feature_names)
    for start in range(0, 600, 100):
        model.partial_fit(X[start : start + 100])
    assert (model.components_ @ PLANTED.topics[2]).argmax() == 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("first", "second"), [(1, 1e-20), (1e15, 1e-40)])
def test_a_batch_too_light_to_count_leaves_the_priors_alone(first, second):
    model = lda(3, tol=0).fit(first * np.ones((2, 9)))
    document, word = model.doc_topic_prior_, model.topic_word_prior_
    model.partial_fit(second * np.eye(9))
    assert_allclose(model.doc_topic_prior_, document)
    assert_allclose(model.topic_word_prior_, word)
    assert np.isfinite(model.history_["perplexity"]).all()
