import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, FactorAnalysis, MiniBatchNMF, SparsePCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from subjects import LABELS, MODELS, TEXTS, fitted, topic_of

from sklearn_topics import ARTMTransformer, GibbsLDA, TopicModel, edit_topics
from sklearn_topics._fitted._unwrap import unwrap
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import describe_topics, top_documents, top_words
from sklearn_topics.regularizers import SeedWords, SmoothSparseTheta

every_model = pytest.mark.parametrize("kind", MODELS)


def feature_names(model):
    return getattr(model, "best_estimator_", model).get_feature_names_out().tolist()


@every_model
def test_names_reach_everything_and_change_nothing_else(kind):
    model = fitted(kind)
    before = feature_names(model)
    edited = edit_topics(model, **json.loads('{"names": {"1": "mine"}}'))
    edited = pickle.loads(pickle.dumps(edited))
    assert type(edited) is type(model)
    assert feature_names(edited) == [before[0], "mine", before[2]]
    assert feature_names(model) == before
    assert_array_equal(edited.transform(TEXTS), model.transform(TEXTS))
    labels = describe_topics(model)["label"]
    assert describe_topics(edited)["label"].tolist() == [labels[0], "mine", labels[2]]
    assert set(top_documents(edited, TEXTS, topic="mine")["topic"]) == {1}
    assert feature_names(edited.fit(TEXTS)) == before


@every_model
def test_dropping_renumbers_the_rest(kind):
    model = fitted(kind)
    names = {topic: subject for subject, topic in topic_of(model).items()}
    edited = edit_topics(model, names=names, drop=0)
    assert top_words(edited) == top_words(model)[1:]
    assert feature_names(edited) == [names[1], names[2]]
    kept = names[0] != LABELS
    predicted = np.take(feature_names(edited), edited.transform(TEXTS).argmax(axis=1))
    assert_array_equal(predicted[kept], LABELS[kept])
    assert len(unwrap(model).components) == 3


@every_model
def test_a_merged_topic_takes_the_documents_of_its_members(kind):
    model = fitted(kind)
    named = edit_topics(model, names={topic: name for name, topic in topic_of(model).items()})
    edited = edit_topics(named, merge=[["pets", "drinks"]], names={"drinks": "home"})
    predicted = np.take(feature_names(edited), edited.transform(TEXTS).argmax(axis=1))
    assert predicted.tolist() == ["home"] * 50 + ["space"] * 10
    assert set(top_words(edited, 3)[feature_names(edited).index("home")]) == {"cat", "dog", "tea"}
    if unwrap(model).is_probabilistic:
        assert_allclose(edited.transform(TEXTS).sum(axis=1), 1)
        assert_allclose(unwrap(edited).components.sum(axis=1), 1, rtol=1e-5)


def test_merging_pools_the_members_tokens():
    model = fitted("sklearn LDA")
    counts = model[-1].components_
    merged = edit_topics(model, merge=[0, 2])[-1].components_
    assert_allclose(merged, [counts[0] + counts[2], counts[1]])


def test_an_edited_model_goes_on_learning_with_its_seeds_and_names():
    estimator = GibbsLDA(3, doc_topic_prior=[0.1, 0.2, 0.3], seed_words=[["cat"], [], ["moon"]])
    model = TopicModel(estimator, random_state=0).fit(TEXTS)
    edited = edit_topics(model, drop=0, names={2: "space"}).partial_fit(TEXTS[30:])
    assert edited.estimator_.seed_words == {1: ["moon"]}
    assert_allclose(edited.estimator_.doc_topic_prior_, [0.2, 0.3])
    assert feature_names(edited) == ["gibbslda0", "space"]
    assert edited.predict(["tea", "moon"]).tolist() == [0, 1]


def test_regularizers_and_background_follow_their_topics():
    estimator = ARTMTransformer(
        4,
        n_background_topics=1,
        regularizers=[
            ("seeds", SeedWords([["cat"], ["tea"], ["moon"]])),
            ("lift", SmoothSparseTheta(1.0, topics=[0, 2], distribution=[1, 5])),
        ],
        tau_theta=0,
    )
    model = TopicModel(estimator, random_state=0).fit(TEXTS)
    edited = edit_topics(model, drop=0)
    assert_allclose(edited.transform(TEXTS[30:]), model.transform(TEXTS[30:])[:, 1:], atol=0.05)
    assert edited.estimator_.background_topics_.tolist() == [2]
    assert describe_topics(edited)["label"][2].endswith("(background)")
    parameters = edited.partial_fit(TEXTS[30:]).estimator_.get_params()
    assert parameters["seeds__seed_words"] == {0: ["tea"], 1: ["moon"]}
    assert parameters["lift__topics"] == [1]
    assert parameters["lift__distribution"].tolist() == [5]
    assert edit_topics(model, drop=3).estimator_.n_background_topics == 0


@pytest.mark.parametrize("kind", ["PLSA", "NMF"])
def test_a_merged_topic_weighs_its_members_by_size(kind):
    before = unwrap(fitted(kind))
    after = unwrap(edit_topics(fitted(kind), merge=[0, 2]))
    pooled = np.average(before.components[::2], axis=0, weights=before.topic_totals[::2])
    assert_allclose(after.components, [pooled, before.components[1]], rtol=1e-5)
    assert after.topic_totals.sum() == pytest.approx(before.topic_totals.sum())
    assert after.components.flags.f_contiguous


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", [MiniBatchNMF(5), NMF(None), SparsePCA(5), FactorAnalysis(5)])
def test_other_libraries_models_work_after_an_edit(model):
    X = make_topics(100, 20, 5, random_state=0).data.toarray().astype(float)
    model = clone(model).set_params(random_state=0, max_iter=20).fit(X)
    edited = edit_topics(model, drop=0)
    assert_array_equal(edited.components_, model.components_[1:])
    assert edited.transform(X).shape == (100, len(model.components_) - 1)
    if hasattr(edited, "partial_fit"):
        after = edited.partial_fit(X).components_
        assert np.corrcoef(after, model.components_[1:]).diagonal(4).min() > 0.8
        assert edited.init is None


def test_a_model_that_keeps_more_by_topic_than_is_known_is_refused():
    class Scaled(SparsePCA):
        def transform(self, X):
            return super().transform(X) * np.arange(3)

    with pytest.raises(TypeError, match="topics of a Scaled cannot be changed"):
        edit_topics(Scaled(3, alpha=0.01, random_state=0).fit(np.eye(5)), drop=0)


def test_a_mask_selects_topics():
    model = fitted("PLSA")
    mask = describe_topics(model)["label"].str.startswith("cat")
    assert sorted(top_words(edit_topics(model, drop=mask), 1)) == [["moon"], ["tea"]]


def test_merged_axes_stay_orthonormal():
    axes = unwrap(edit_topics(fitted("sklearn SVD"), merge=[0, 2])).components
    assert_allclose(axes @ axes.T, np.eye(2), atol=1e-9)


def test_earlier_names_are_kept_joined_or_removed():
    named = edit_topics(fitted("sklearn NMF"), names=["a", "b", "c"])
    assert feature_names(edit_topics(named, merge=[[2, 0]])) == ["a + c", "b"]
    assert feature_names(edit_topics(named, names={"b": ""})) == ["a", "nmf1", "c"]


def test_a_classifier_after_the_topics_allows_names_only():
    pipeline = make_pipeline(clone(fitted("sklearn NMF")), LogisticRegression()).fit(TEXTS, LABELS)
    assert_array_equal(edit_topics(pipeline, names={0: "a"}).predict(TEXTS), LABELS)
    with pytest.raises(ValueError, match="LogisticRegression after the topic model"):
        edit_topics(pipeline, drop=[0])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"drop": [3]}, "Unknown topic 3"),
        ({"merge": [[0, "sport"]]}, "Unknown topic 'sport'"),
        ({"names": {"7": "a"}}, "Unknown topic '7'"),
        ({"drop": [0, 1, 2]}, "at least one must remain"),
        ({"drop": [0], "merge": [[0, 1]]}, "Topic 0 appears more than once"),
        ({"names": {0: "a", 1: "a"}}, "2 topics would be named 'a'"),
        ({"names": ["a"]}, "lists 1 names, but the model has 3"),
        ({"split": 0}, "split needs documents"),
        ({"split": {0: 1}, "X": TEXTS}, r"split\[0\]"),
        ({"split": 0, "drop": 0, "X": TEXTS}, "Topic 0 appears more than once"),
        ({"split": 0, "X": TEXTS[:1] * 9}, "too few or too alike"),
        ({"names": {0: 5}}, "must be a string"),
    ],
)
def test_bad_edits_say_what_is_wrong(edit, message):
    with pytest.raises((ValueError, TypeError), match=message):
        edit_topics(fitted("sklearn NMF"), **edit)


@pytest.mark.parametrize("kind", [ARTMTransformer, GibbsLDA])
def test_the_parameters_of_a_topic_model_follow_the_edit(kind):
    estimator = kind(seed_words=[["cat"], ["tea"], ["moon"]], warm_start=True)
    model = make_pipeline(TopicModel(estimator, n_components=3, random_state=0)).fit(TEXTS)
    edited = edit_topics(model, drop=0, names={2: "space"})
    assert feature_names(edited.fit(TEXTS[30:]))[1:] == ["space"]
    assert [words[0] for words in top_words(clone(edited).fit(TEXTS[30:]))] == ["tea", "moon"]
    assert edited[0].estimator.feature_names is None
    assert (model[0].n_components, len(estimator.seed_words)) == (3, 3)


@every_model
def test_a_topic_goes_by_the_name_of_its_output_column(kind):
    model = fitted(kind)
    assert top_words(edit_topics(model, drop=feature_names(model)[0])) == top_words(model)[1:]


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind not in ("LSI", "sklearn SVD")])
def test_a_split_undoes_a_merge(kind):
    model = fitted(kind)
    names = {topic: name for name, topic in topic_of(model).items()}
    merged = edit_topics(model, names=names, merge=[t for t in names if names[t] != "space"])
    home = next(name for name in feature_names(merged) if name != "space")
    split = edit_topics(merged, names={home: "home"}, split=home, X=TEXTS)
    predicted = np.take(feature_names(split), unwrap(split).predict(TEXTS))
    assert predicted.tolist() == ["home (1)"] * 30 + ["home (2)"] * 20 + ["space"] * 10
    assert feature_names(split)[2] == "home (2)"
    space = feature_names(merged).index("space")
    assert_allclose(unwrap(split).components[space], unwrap(merged).components[space], rtol=1e-6)


def test_a_split_goes_with_other_edits_and_keeps_modalities_apart():
    frame = pd.DataFrame({"body": TEXTS, "tag": LABELS})
    parts = ColumnTransformer([(name, CountVectorizer(), name) for name in frame])
    model = TopicModel(vectorizer=parts, n_components=3, random_state=0).fit(frame)
    pets, drinks, space = (model.predict(frame)[row] for row in (0, 30, 59))
    edited = edit_topics(model, split={pets: 3}, drop=space, names={drinks: "tea"}, X=frame)
    assert len(edited.components_) == 4
    assert_allclose(edited.components_[:, -3:].sum(axis=1), 1, rtol=1e-5)
    assert_allclose(edited.components_.sum(axis=1), 2, rtol=1e-5)
    assert feature_names(edited)[edited.predict(frame)[30]] == "tea"
