import pickle
from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_topics import NMF, TopicModel, add_topics, edit_topics
from sklearn_topics._models.factorization import _nmf
from sklearn_topics.datasets import make_topics

X = make_topics(1200, 200, 6, random_state=0).data.astype(float)
# Each batch has one subject, with twenty words of its own.
SUBJECTS = [
    np.random.default_rng(seed).poisson(np.kron(row, np.ones((100, 20))))
    for seed, row in enumerate(np.eye(4))
]


def stream(model, batches):
    for batch in batches:
        model.partial_fit(batch)
    return model


def cut(X, size):
    return [X[start : start + size] for start in range(0, X.shape[0], size)]


def subject_of_each_topic(model):
    return model.components_.reshape(-1, 4, 20).sum(axis=2).argmax(axis=1).tolist()


@pytest.mark.parametrize("scale", [1, 1e-15, 1e12])
@pytest.mark.parametrize("size", [30, 400])
def test_one_pass_comes_close_to_a_fit(size, scale):
    whole = NMF(6, random_state=0).fit(scale * X)
    streamed = stream(NMF(6, random_state=0), cut(scale * X, size))
    assert streamed.score(scale * X) > whole.score(scale * X) - 0.005
    assert_allclose(streamed.reconstruction_err_, whole.reconstruction_err_, rtol=0.05)
    assert_allclose(streamed.topic_totals_.sum(), whole.topic_totals_.sum(), rtol=0.03)
    assert_allclose(streamed.word_totals_, whole.word_totals_, rtol=1e-5)
    assert_allclose(streamed.components_.sum(axis=1), 1, rtol=1e-5)
    assert streamed.n_samples_seen_ == 1200


def test_penalties_mean_what_they_do_in_a_fit():
    settings = {"alpha_W": 0.01, "l1_ratio": 0.5, "random_state": 0}
    whole, streamed = NMF(6, **settings).fit(X), stream(NMF(6, **settings), cut(X, 300))
    objectives = [model.history_["objective"][-1] for model in (streamed, whole)]
    assert_allclose(*objectives, rtol=0.02)
    assert_allclose(streamed.components_.sum(), whole.components_.sum(), rtol=0.05)


def test_single_documents_can_start_a_stream():
    documents = [subject[[row]] for row in range(8) for subject in SUBJECTS[:3]]
    model = stream(NMF(3, random_state=0), documents)
    assert sorted(subject_of_each_topic(model)) == [0, 1, 2]


def test_a_sorted_stream_gives_each_subject_a_topic():
    assert sorted(subject_of_each_topic(stream(NMF(4, random_state=0), SUBJECTS))) == [0, 1, 2, 3]


def test_a_small_batch_leaves_the_topics_in_place():
    model = NMF(6, random_state=0).fit(X[:1150])
    before = model.components_
    assert (
        cosine_similarity(before, model.partial_fit(X[1150:]).components_).diagonal().min() > 0.99
    )


def test_half_life_halves_earlier_documents():
    model = stream(NMF(3, half_life=100, random_state=0), SUBJECTS[:3])
    sizes = model.topic_totals_[np.argsort(subject_of_each_topic(model))]
    assert_allclose(sizes / sizes.max(), [0.25, 0.5, 1], atol=0.03)
    assert sorted(subject_of_each_topic(model.partial_fit(SUBJECTS[3]))) == [1, 2, 3]


@pytest.mark.parametrize("names", [{0: "first"}, {0: "first", 1: "second"}])
def test_a_named_topic_is_not_merged_away(names):
    model = edit_topics(NMF(2, random_state=0).fit(np.vstack(SUBJECTS[:2])), names=names)
    before = subject_of_each_topic(model)
    after = subject_of_each_topic(stream(model, [3 * SUBJECTS[2], 3 * SUBJECTS[3]]))
    assert after[: len(names)] == before[: len(names)]


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: edit_topics(model, drop=[1]),
        lambda model: edit_topics(model, merge=[[0, 2]]),
        lambda model: edit_topics(model, split=0, X=X),
        lambda model: add_topics(model, X, 1),
    ],
)
def test_an_edit_outlasts_a_small_batch(edit):
    model = edit(NMF(5, random_state=0).fit(X))
    before = model.components_
    assert cosine_similarity(before, model.partial_fit(X[:20]).components_).diagonal().min() > 0.97


def test_topics_changed_by_hand_are_not_pulled_back():
    model = NMF(6, random_state=0).fit(X)
    word = model.components_[0].argmax()
    weight, model.components_[0, word] = model.components_[0, word], 0
    assert model.partial_fit(X[:20]).components_[0, word] < 0.2 * weight


def test_a_model_of_the_first_format_remembers_its_documents():
    model = NMF(6, random_state=0).fit(X)
    old = deepcopy(model)
    old._migrate(1)
    moves = [
        np.linalg.norm(deepcopy(start).partial_fit(X[:100]).components_ - model.components_)
        for start in (old, model)
    ]
    assert 0.3 < moves[0] / moves[1] < 3
    assert_allclose(old.partial_fit(X[:100]).n_samples_seen_, 1300, rtol=0.2)


def test_the_model_does_not_grow_with_the_stream_nor_depend_on_threads():
    short = stream(NMF(6, random_state=0), cut(X[:200], 100))
    long, threaded = (stream(NMF(6, random_state=0, n_jobs=n), cut(X, 100)) for n in (1, 3))
    assert len(pickle.dumps(long)) < 1.05 * len(pickle.dumps(short))
    assert_array_equal(long.components_, threaded.components_)


def test_a_failed_update_changes_nothing(monkeypatch):
    model = NMF(6, half_life=100, random_state=0).fit(X)
    before = pickle.dumps(model)
    monkeypatch.setattr(_nmf, "as_components", None)
    with pytest.raises(TypeError):
        model.partial_fit(X[:50])
    assert pickle.dumps(model) == before
    with pytest.raises(ValueError, match="add_topics or edit_topics"):
        model.set_params(n_components=7).partial_fit(X[:50])


def test_topic_model_learns_new_words():
    model = TopicModel(NMF(2), random_state=0)
    for batch in ["cat dog mouse", "cat dog"] * 10, ["stock bond bank", "stock bond"] * 10:
        model.grow_vocabulary(batch).partial_fit(batch)
    assert sorted(model.predict(["cat", "bond"])) == [0, 1]
