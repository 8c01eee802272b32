import pickle
import warnings

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.metrics import normalized_mutual_info_score

from sklearn_topics import LSI, PLSA, ARTMTransformer, GibbsLDA, TopicModel, edit_topics
from sklearn_topics._models import _streams
from sklearn_topics.text import TopicVectorizer

each_kind = pytest.mark.parametrize("kind", [ARTMTransformer, PLSA, GibbsLDA])
RNG = np.random.default_rng(0)
# Six subjects, with 50 words of their own and 100 that all share.
SUBJECTS = np.hstack([np.kron(np.eye(6), 1 / np.arange(2, 52)), np.full((6, 100), 0.015)])
SUBJECTS /= SUBJECTS.sum(axis=1, keepdims=True)


def documents(subjects, n_each=200, seed=0):
    rng = np.random.default_rng([seed, *subjects])
    return sp.csr_array(rng.multinomial(25, SUBJECTS[np.repeat(subjects, n_each)]))


def stream(model, X, size):
    for start in range(0, X.shape[0], size):
        model.partial_fit(X[start : start + size])
    return model


def overlaps(model):
    """Subjects by topics: the probability that they have in common."""
    return np.minimum(SUBJECTS[:, None], model.components_[None, :, :400]).sum(axis=2)


@each_kind
@pytest.mark.parametrize("size", [1, 30, 200, 500])
def test_a_sorted_stream_finds_every_subject(kind, size):
    X = documents(range(6), 100 if size == 1 else 200)
    model = stream(kind(6, random_state=0), X, size)
    labels = np.repeat(np.arange(6), X.shape[0] // 6)
    agreement = normalized_mutual_info_score(labels, model.transform(X).argmax(axis=1))
    assert agreement > (0.85 if size == 1 else 0.9)
    assert model.topic_totals_.sum() == pytest.approx(X.sum(), rel=0.02)


@each_kind
def test_sorted_titles_agree_with_their_labels_as_shuffled_ones_do(kind, referee):
    texts, labels = referee.load_texts("stackoverflow")
    X = TopicVectorizer().fit_transform(texts)

    def agreement(order):
        model = stream(kind(20, random_state=0), X[order], 1000)
        return normalized_mutual_info_score(labels, model.transform(X).argmax(axis=1))

    shuffled = agreement(np.random.default_rng(0).permutation(len(texts)))
    assert agreement(np.argsort(labels, kind="stable")) > 0.9 * shuffled


@each_kind
@pytest.mark.parametrize("scale", [1, 0.05])
def test_a_new_subject_takes_the_place_of_a_duplicate(kind, scale):
    start = SUBJECTS[[0, 1, 1, 2]] * RNG.uniform(0.9, 1.1, (4, 400))
    model = kind(4, init=start, random_state=0).fit(scale * documents([0, 1, 2]))
    found = overlaps(model.partial_fit(scale * documents([5], 600)))
    assert found[[0, 2], [0, 3]].min() > 0.7
    assert found[[1, 5], 1:3].max(axis=1).min() > 0.7


@each_kind
def test_named_topics_are_never_merged(kind):
    start = SUBJECTS[[0, 0, 1, 2]] * RNG.uniform(0.9, 1.1, (4, 400))
    model = kind(4, init=start, random_state=0).fit(documents([0, 1, 2]))
    model = edit_topics(model, names={0: "one", 1: "its twin"})
    found = overlaps(model.partial_fit(documents([5], 600)))
    assert found[0, :2].min() > 0.5
    assert found[5, 2:].max() > 0.7
    assert model.get_feature_names_out()[:2].tolist() == ["one", "its twin"]


@each_kind
def test_when_every_topic_is_named_a_new_subject_is_reported_and_not_learned(kind):
    model = kind(2, init=SUBJECTS[:2], random_state=0).fit(documents([0, 1]))
    model = edit_topics(model, names={0: "first", 1: "second"})
    for _ in range(2):
        with pytest.warns(UserWarning, match="add_topics"):
            model.partial_fit(documents([0, 5], 400))
    assert overlaps(model).diagonal().min() > 0.8
    assert model.topic_totals_[0] > 4 * model.topic_totals_[1]
    with warnings.catch_warnings(action="error"):
        model.partial_fit(documents([1], 2000))


@pytest.mark.parametrize("kind", [ARTMTransformer, GibbsLDA])
def test_seeded_topics_are_never_merged(kind):
    words = [f"w{i}" for i in range(400)]
    model = kind(4, seed_words=[["w0"], ["w1"]], feature_names=words, random_state=0)
    model.fit(documents([0, 1, 2])).partial_fit(documents([5], 600))
    assert overlaps(model)[0, :2].min() > 0.4
    assert overlaps(model)[5].argmax() >= 2


@each_kind
def test_a_shuffled_stream_merges_nothing(kind, monkeypatch):
    monkeypatch.setattr(_streams, "make_room", lambda *_: pytest.fail("Topics were merged."))
    X = documents(range(6))[np.random.default_rng(0).permutation(1200)]
    assert overlaps(stream(kind(6, random_state=0), X, 200)).max(axis=1).min() > 0.7


@each_kind
def test_threads_do_not_change_a_sorted_stream(kind):
    first, second = (
        stream(kind(8, random_state=0, n_jobs=n), documents(range(4)), 200) for n in (1, 3)
    )
    assert_array_equal(first.components_, second.components_)


def test_a_modality_of_weight_zero_brings_no_subject():
    names = [f"text__{i}" for i in range(400)] + ["tag__old", "tag__new"]
    X = documents([0, 1])

    def second_batch(tags):
        model = ARTMTransformer(3, feature_names=names, modality_weights={"tag": 0}, random_state=0)
        for row in [1, 0], tags:
            model.partial_fit(sp.hstack([X, np.tile(row, (400, 1))], format="csr"))
        return model.components_[:, :400]

    assert_allclose(second_batch([0, 1]), second_batch([1, 0]), atol=1e-6)


def test_the_background_topic_lasts_only_while_its_words_do():
    def batch(first_word):
        common = np.full((200, 400), 0.05)
        common[:, first_word : first_word + 2] = 8
        return np.random.default_rng(0).poisson(common)

    for later_word, n_background in (300, 1), (310, 0):
        model = ARTMTransformer(5, random_state=0).partial_fit(batch(300))
        assert len(model.background_topics_) == 1
        assert len(model.partial_fit(batch(later_word)).background_topics_) == n_background


@each_kind
def test_a_tiny_batch_has_a_tiny_effect(kind):
    X = documents(range(6))
    model = kind(6, random_state=0).fit(X)
    before = model.transform(X)
    model.partial_fit(sp.csr_array(([1.0], ([0], [3])), shape=(1, 400)))
    assert abs(model.transform(X) - before).sum(axis=1).mean() / 2 < 0.002


@each_kind
def test_the_model_does_not_grow_with_the_stream(kind, monkeypatch):
    monkeypatch.setattr(_streams, "_HISTORY_LENGTH", 20)
    X, model = documents([0, 1], 15), kind(2, random_state=0)
    sizes = [len(pickle.dumps(stream(model, X, 1))) for _ in range(2)]
    assert sizes[1] < sizes[0] + 10
    assert {len(row) for row in model.history_.values()} == {20}
    assert model.n_iter_ > 60


@each_kind
@pytest.mark.parametrize("size", [20, 400])
def test_a_documents_weight_halves_over_the_half_life(kind, size):
    model = stream(kind(2, half_life=200, random_state=0), documents([0, 1], 400), size)
    # The first subject came two half-lives before the second.
    first, second = model.word_totals_[:100].reshape(2, 50).sum(axis=1)
    assert first / second == pytest.approx(0.25, rel=0.1)
    shares = model.topic_totals_ @ model.components_[:, :100].reshape(2, 2, 50).sum(axis=2)
    assert shares[0] / shares[1] == pytest.approx(0.25, rel=0.15)


@each_kind
def test_with_a_short_half_life_the_topics_follow_recent_text(kind):
    model = stream(kind(2, half_life=30, random_state=0), documents([0, 1]), 100)
    recent = documents([4, 5], 300)[np.random.default_rng(0).permutation(600)]
    assert overlaps(stream(model, recent, 100))[4:].max(axis=1).min() > 0.7


@pytest.mark.parametrize("size", [20, 400])
def test_lsi_weighs_documents_by_the_half_life_too(size):
    X = np.repeat(np.eye(2), 400, axis=0)
    model = stream(LSI(2, half_life=200), X, size)
    assert_allclose(model.mean_, [0.2, 0.8])
    assert_allclose(model.singular_values_ / model.singular_values_[0], [1, 0.5], rtol=1e-4)
    assert model.explained_variance_ratio_.sum() == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("kind", [ARTMTransformer, PLSA, GibbsLDA, LSI])
def test_a_half_life_under_one_document_is_refused(kind):
    with pytest.raises(ValueError, match="half_life"):
        kind(half_life=0).partial_fit(documents([0]))


@pytest.mark.parametrize("kind", [ARTMTransformer, GibbsLDA, LSI])
def test_readers_see_no_state_between_two_updates(kind, monkeypatch):
    """After every assignment to any attribute, another thread could be running."""
    texts, seen = ["cat mouse cheese", "bond stock bank"] * 20, []
    model = TopicModel(kind(2), random_state=0).partial_fit(texts)

    def assign_and_read(target, name, value):
        object.__setattr__(target, name, value)
        with monkeypatch.context() as patch:
            patch.setattr(BaseEstimator, "__setattr__", object.__setattr__)
            seen.append(model.transform(texts[:2]).tobytes())

    states, batch = [model.transform(texts[:2]).tobytes()], ["comet orbit cat"] * 30 + texts
    monkeypatch.setattr(BaseEstimator, "__setattr__", assign_and_read, raising=False)

    def update_the_estimator(batch):
        model.estimator_.partial_fit(model.vectorizer_.transform(batch))

    for update in model.grow_vocabulary, model.partial_fit, update_the_estimator:
        update(batch)
        states.append(model.transform(texts[:2]).tobytes())
    assert len(seen) > 20
    assert set(seen) <= set(states)


def test_a_transform_keeps_the_model_with_which_it_began():
    texts = ["cat mouse cheese", "bond stock bank"] * 20
    model = TopicModel(n_components=2, random_state=0).partial_fit(texts)
    expected, batch = model.transform(texts[:1]), ["comet orbit cat"] * 30 + texts

    def interrupted():
        model.grow_vocabulary(batch).partial_fit(batch)
        yield texts[0]

    assert_array_equal(model.transform(interrupted()), expected)


@each_kind
def test_a_batch_on_dask_brings_its_subject(kind):
    batch = pytest.importorskip("dask.array").from_array(documents([5]), (80, -1), asarray=False)
    model = kind(3, random_state=0).fit(documents([0, 1])).partial_fit(batch)
    assert overlaps(model)[[0, 1, 5]].max(axis=1).min() > 0.7
