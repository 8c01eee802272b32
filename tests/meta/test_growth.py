import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline, make_union
from subjects import NESTED, nested_encode

from sklearn_topics import (
    DMM,
    LSI,
    NMF,
    PLSA,
    ARTMTransformer,
    EmbeddingTopics,
    GibbsLDA,
    TopicModel,
    add_topics,
    edit_topics,
)
from sklearn_topics._fitted._unwrap import unwrap
from sklearn_topics.inspection import novelty, top_words
from sklearn_topics.text import EqualVarianceTransformer, TopicVectorizer

TEXTS, FIELDS, SUBJECTS = (np.array(column) for column in NESTED)
# Field "a" is left out of training, with all of its words.
OLD = TEXTS[::2][FIELDS[::2] != "a"].tolist()
BATCH, IS_NEW = TEXTS[1::2].tolist(), FIELDS[1::2] == "a"
FAMILIAR = TEXTS[1::2][~IS_NEW].tolist()
SEED = {"random_state": 0}
MODELS = {
    "ARTM": TopicModel(n_components=5, **SEED),
    "PLSA": make_pipeline(CountVectorizer(), PLSA(5, **SEED)),
    "GibbsLDA": TopicModel(GibbsLDA(5), **SEED),
    "DMM": TopicModel(DMM(5), **SEED),
    "NMF": TopicModel(NMF(5), **SEED),
    "TF-IDF": make_pipeline(TfidfVectorizer(), NMF(5, **SEED)),
    "two steps": make_pipeline(CountVectorizer(), TfidfTransformer(), NMF(5, **SEED)),
    "our steps": make_pipeline(TopicVectorizer(), EqualVarianceTransformer(), NMF(5, **SEED)),
    "embeddings": EmbeddingTopics(5, encoder=nested_encode, **SEED),
    "sklearn LDA": make_pipeline(
        CountVectorizer(), decomposition.LatentDirichletAllocation(5, **SEED)
    ),
    "MiniBatchNMF": make_pipeline(CountVectorizer(), decomposition.MiniBatchNMF(5, **SEED)),
    "sklearn NMF": make_pipeline(CountVectorizer(), decomposition.NMF(5, **SEED)),
}
every_model = pytest.mark.parametrize("kind", MODELS)


@cache
def fitted(kind):
    return edit_topics(MODELS[kind].fit(OLD), names={1: "mine"})


def predict(model, X):
    return unwrap(model).predict(X)


@every_model
def test_a_new_subject_gets_the_last_topic_and_the_old_ones_stay(kind):
    model = fitted(kind)
    saved, before = pickle.dumps(model), unwrap(model)
    grown = pickle.loads(pickle.dumps(add_topics(model, iter(BATCH))))
    after, n_words = unwrap(grown), len(before.words)
    assert pickle.dumps(model) == saved
    assert after.n_topics == 6
    assert all(word.startswith(("a", "fielda")) for word in top_words(grown)[5])
    assert_array_equal(predict(grown, BATCH) == 5, IS_NEW)
    assert np.mean(predict(grown, FAMILIAR) == predict(model, FAMILIAR)) > 0.97
    assert_array_equal(after.words[:n_words], before.words)
    assert_allclose(after.components[:5, :n_words], before.components, rtol=1e-6)
    assert after.topic_names.tolist() == ["", "mine", "", "", "", ""]
    assert_allclose(after.vectorize(OLD)[:, :n_words].toarray(), before.vectorize(OLD).toarray())
    assert novelty(grown, BATCH)[IS_NEW].max() < novelty(model, BATCH)[IS_NEW].min()


@every_model
def test_nothing_new_adds_nothing(kind):
    same = add_topics(fitted(kind), FAMILIAR)
    assert same is not fitted(kind)
    assert_array_equal(same.transform(BATCH), fitted(kind).transform(BATCH))
    assert unwrap(add_topics(add_topics(fitted(kind), BATCH), BATCH)).n_topics == 6


@pytest.mark.parametrize("kind", ["ARTM", "GibbsLDA", "NMF", "embeddings"])
@pytest.mark.parametrize(
    "texts",
    [
        TEXTS[1::2][SUBJECTS[1::2] == "c0"].tolist(),
        FAMILIAR + ["buy cheap watches online today friend"] * 50,
        [*FAMILIAR, "lorem ipsum dolor " * 5000, "lorem ipsum"],
        ["", "unheard"],
    ],
    ids=["one old subject", "copies", "one huge document", "no known word"],
)
def test_what_only_looks_new_adds_nothing(kind, texts):
    assert unwrap(add_topics(fitted(kind), texts)).n_topics == 5


def test_several_subjects_each_get_a_topic():
    is_old = np.isin(SUBJECTS, ["c0", "c1"])
    model = TopicModel(n_components=2, **SEED).fit(TEXTS[is_old])
    is_shown = is_old | (SUBJECTS == "a0") | (SUBJECTS == "b0")
    main = add_topics(model, TEXTS[is_shown]).predict(TEXTS[is_shown])
    assert adjusted_rand_score(SUBJECTS[is_shown], main) > 0.95


@pytest.mark.parametrize("kind", ["ARTM", "NMF", "embeddings"])
@pytest.mark.parametrize("n_new", [0, 1, 3])
@pytest.mark.parametrize("texts", [BATCH, OLD], ids=["new", "old"])
def test_a_given_number_is_added(kind, n_new, texts):
    grown = add_topics(fitted(kind), texts, n_new)
    assert unwrap(grown).n_topics == 5 + n_new
    assert set(range(5, 5 + n_new)) <= set(predict(grown, texts))
    if texts is BATCH and n_new:
        assert set(predict(grown, texts)[IS_NEW]) == set(range(5, 5 + n_new))


def test_a_topic_that_is_asked_for_goes_to_a_subject_too_small_to_notice():
    texts = FAMILIAR[::3] + TEXTS[FIELDS == "a"][:4].tolist()
    assert unwrap(add_topics(fitted("ARTM"), texts)).n_topics == 5
    main = add_topics(fitted("ARTM"), texts, 1).predict(texts)
    assert (main == 5).tolist() == [False] * 40 + [True] * 4


def test_a_matrix_brings_new_words_as_columns():
    counts = CountVectorizer().fit(OLD)
    words = counts.get_feature_names_out().tolist()
    words += sorted(set(" ".join(BATCH).split()) - set(words))
    wide = CountVectorizer(vocabulary=words).transform(BATCH)
    grown = add_topics(GibbsLDA(5, **SEED).fit(counts.transform(OLD)), wide)
    assert_array_equal(grown.transform(wide).argmax(axis=1) == 5, IS_NEW)

    frame = pd.DataFrame(counts.transform(OLD).toarray(), columns=counts.get_feature_names_out())
    named = PLSA(5, **SEED).fit(frame)
    grown = add_topics(named, pd.DataFrame(wide.toarray(), columns=words))
    assert "fielda" in top_words(grown)[5]
    with pytest.raises(ValueError, match="begins with those words"):
        add_topics(named, wide)


@pytest.mark.parametrize(
    "estimator",
    [
        ARTMTransformer(6, n_background_topics=1, seed_words=[["fieldb"]]),
        GibbsLDA(6, doc_topic_prior=np.full(6, 0.1)),
    ],
)
def test_a_grown_model_goes_on_learning(estimator):
    old, batch = ([f"{text} common usual" for text in texts] for texts in (OLD, BATCH))
    model = TopicModel(estimator, **SEED).fit(old)
    grown = add_topics(model, batch).partial_fit(batch)
    grown.set_params(estimator__warm_start=True).fit(batch)
    assert_array_equal(grown.predict(batch) == 6, IS_NEW)
    assert_array_equal(unwrap(grown).background_topics, unwrap(model).background_topics)


def test_general_words_stay_in_the_background():
    old, batch = ([text + " common usual" * 8 for text in texts] for texts in (OLD, BATCH))
    model = TopicModel(ARTMTransformer(6, n_background_topics=1), **SEED).fit(old)
    assert "common" in top_words(model, 3)[5]
    assert "common" not in top_words(add_topics(model, batch), 3)[6]


def test_a_frame_is_read_by_its_column():
    model = TopicModel(n_components=5, text="body", **SEED).fit(pd.DataFrame({"body": OLD, "n": 1}))
    frame = pd.DataFrame({"body": BATCH, "n": 2})
    assert_array_equal(add_topics(model, frame).predict(frame) == 5, IS_NEW)


@pytest.mark.parametrize("covariate", ["prevalence", "content"])
def test_covariates_follow_added_and_split_topics(covariate):
    old, batch = (
        pd.DataFrame({"body": t, "side": np.resize(["l", "r"], len(t))}) for t in (OLD, BATCH)
    )
    model = TopicModel(n_components=5, text="body", **{covariate: "side"}, **SEED).fit(old)
    grown = add_topics(model, batch)
    assert_array_equal(grown.predict(batch) == 5, IS_NEW)
    assert_array_equal(grown.partial_fit(batch).predict(batch) == 5, IS_NEW)
    split = edit_topics(grown, split=5, X=batch)
    assert set(split.predict(batch)[IS_NEW]) == {5, 6}
    assert np.isfinite(split.score(batch))


def test_limits_on_the_vocabulary_hold():
    n_words = len(CountVectorizer().fit(OLD).vocabulary_)
    model = make_pipeline(CountVectorizer(max_features=n_words + 3), PLSA(5, **SEED)).fit(OLD)
    assert len(unwrap(add_topics(model, BATCH, 1)).words) == n_words + 3
    model = make_pipeline(make_union(CountVectorizer()), PLSA(5, **SEED)).fit(OLD)
    with pytest.warns(UserWarning, match="only the old words"):
        assert len(unwrap(add_topics(model, BATCH, 1)).words) == n_words
    # Finding no subject is then no sign that there is none.
    with pytest.warns(UserWarning, match="only the old words"):
        assert unwrap(add_topics(model, BATCH)).n_topics == 5


@pytest.mark.parametrize(
    ("model", "X", "n_new", "message"),
    [
        (MODELS["ARTM"], BATCH, -1, "n_components"),
        (MODELS["ARTM"], BATCH, "many", "n_components"),
        (MODELS["ARTM"], [], "auto", "no documents"),
        (MODELS["ARTM"], OLD[:2], 5, "too few distinct documents"),
        (TopicModel(LSI(3)), BATCH, "auto", "orthogonal axes"),
    ],
)
def test_bad_calls_say_what_is_wrong(model, X, n_new, message):
    with pytest.raises((ValueError, TypeError), match=message):
        add_topics(model.fit(OLD), X, n_new)


@pytest.mark.parametrize("estimator", [ARTMTransformer, PLSA, GibbsLDA, DMM])
def test_a_dropped_subject_stays_out_of_a_stream_until_it_is_added_again(estimator):
    texts = TEXTS.tolist()
    model = TopicModel(estimator(3), **SEED).fit(texts)
    fields = dict(zip(model.predict(["fielda", "fieldb", "fieldc"]).tolist(), "abc", strict=True))
    model = edit_topics(edit_topics(model, names=fields), drop="a")
    is_dropped = np.array([word[0] == "a" or word == "fielda" for word in unwrap(model).words])
    for _ in range(3):
        model.partial_fit(texts)
    assert model.components_[:, is_dropped].sum(axis=1).max() < 0.05

    restored = add_topics(model, texts, 1)
    size = restored.estimator_.topic_totals_[2]
    restored.partial_fit(texts[:120])
    assert restored.components_[2, is_dropped].sum() > 0.9
    assert restored.estimator_.topic_totals_[2] > size + 0.8 * 120 * 20
