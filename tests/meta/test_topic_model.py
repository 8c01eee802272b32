import pickle
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from subjects import LABELS, SUBJECTS, TEXTS, fitted, topic_of

from sklearn_topics import (
    LSI,
    NMF,
    PLSA,
    ARTMTransformer,
    GibbsLDA,
    TopicModel,
    TopicTree,
    coherence_scorer,
    edit_topics,
)
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import describe_topics, top_words
from sklearn_topics.text import EqualVarianceTransformer, LogEntropyTransformer, TopicVectorizer

FOLDS = KFold(3, shuffle=True, random_state=0)
FRAME = pd.DataFrame({"text": TEXTS, "tags": [[label] for label in LABELS]}, range(100, 160))


def three_topics(estimator=None, vectorizer=None):
    return TopicModel(estimator, vectorizer, n_components=3, random_state=1)


def text_and_tags():
    parts = [("text", TopicVectorizer(), "text"), ("tags", TopicVectorizer(), "tags")]
    return three_topics(vectorizer=ColumnTransformer(parts))


@pytest.mark.parametrize(
    "estimator",
    [
        None,
        PLSA(),
        GibbsLDA(),
        LSI(),
        NMF(),
        decomposition.LatentDirichletAllocation(),
        decomposition.TruncatedSVD(),
        make_pipeline(TfidfTransformer(), decomposition.NMF()),
        make_pipeline(LogEntropyTransformer(), LSI()),
    ],
    ids=str,
)
def test_any_estimator_finds_the_subjects(estimator):
    model = three_topics(estimator)
    weights = model.fit_transform(iter(TEXTS))
    assert_array_equal(weights, clone(model).fit(TEXTS).transform(TEXTS))
    assert adjusted_rand_score(LABELS, model.predict(TEXTS)) == 1
    assert model.components_.shape == (3, 18)
    assert len(model.get_feature_names_out()) == 3
    assert not hasattr(estimator, "n_features_in_")


@pytest.mark.parametrize(
    ("model", "is_weighted"),
    [
        (three_topics(LSI()), True),
        (three_topics(decomposition.NMF()).set_params(vectorizer__min_df=2), True),
        (three_topics(decomposition.MiniBatchNMF()), True),
        (three_topics(NMF(), TopicVectorizer(weighting=None)), False),
        (three_topics(make_pipeline(TfidfTransformer(), LSI())), False),
        (three_topics(PLSA()), False),
    ],
)
def test_linear_models_get_weights_unless_told_otherwise(model, is_weighted):
    expected = TopicVectorizer().fit_transform(TEXTS)
    if is_weighted:
        expected = EqualVarianceTransformer().fit_transform(expected)
    assert_allclose(model.fit(TEXTS).vectorizer_.transform(TEXTS).toarray(), expected.toarray())


def test_defaults_need_no_arguments():
    model = TopicModel().fit([*TEXTS[::3], None])
    assert isinstance(model.estimator_, ARTMTransformer)
    assert_allclose(model.transform(["cat", None, "unheard"]).sum(axis=1), 1)
    assert model.get_params(deep=False) == TopicModel().get_params(deep=False)


@pytest.mark.parametrize("estimator", [None, decomposition.LatentDirichletAllocation()])
def test_score_is_the_held_out_gain_over_word_frequencies(estimator):
    model = three_topics(estimator).fit(TEXTS[::2])
    seen, new = (model.vectorizer_.transform(TEXTS[start::2]).toarray() for start in (0, 1))
    unigram = new @ np.log(seen.sum(axis=0) / seen.sum())
    gains = -new.sum(axis=1) * np.log(model.perplexity(iter(TEXTS[1::2]))) - unigram
    assert model.score(iter(TEXTS[1::2])) == pytest.approx(gains.mean(), rel=0.01)
    # Unknown words gain nothing, and lose nothing.
    assert model.score([f"{text} unicorn" for text in TEXTS[1::2]]) == model.score(TEXTS[1::2])
    assert 4 < model.perplexity(TEXTS[1::2]) < 8


def test_only_what_the_estimator_can_do_is_offered():
    model = three_topics(decomposition.NMF()).fit(TEXTS)
    assert not any(hasattr(model, name) for name in ("score", "partial_fit", "predict_modality"))
    with pytest.raises(ValueError, match="coherence"):
        model.perplexity(TEXTS)


@pytest.mark.parametrize("name", ["n_components", "estimator__n_components"])
def test_a_search_reaches_the_default_parts_past_the_shortcut(name):
    model = TopicModel(n_components=2, random_state=0)
    assert {"estimator__tau_phi", "vectorizer__min_df"} <= model.get_params().keys()
    search = GridSearchCV(model, {name: [1, 3], "vectorizer__min_df": [2]}, cv=FOLDS).fit(TEXTS)
    assert search.best_params_[name] == len(search.best_estimator_.components_) == 3
    assert search.best_estimator_.vectorizer_.min_df == 2
    assert model.estimator is None


@pytest.mark.parametrize("topic", [0, 2])
def test_seed_words_are_given_by_name(topic):
    model = three_topics(GibbsLDA(seed_words={topic: ["moon"]}), CountVectorizer()).fit(TEXTS)
    assert topic_of(model)["space"] == topic
    assert model.estimator.feature_names is None


def test_the_estimator_is_told_the_words_that_earlier_steps_keep():
    model = three_topics(make_pipeline(SelectKBest(k=12), ARTMTransformer())).fit(TEXTS, LABELS)
    kept = model.vectorizer_.get_feature_names_out()[model.estimator_[0].get_support()]
    assert_array_equal(model.estimator_[-1].feature_names, kept)


def test_modalities_in_cross_validation():
    assert (cross_val_score(text_and_tags(), FRAME, cv=FOLDS) > -np.log(10)).all()


def test_tags_are_predicted_from_text_alone():
    model = text_and_tags().fit(FRAME)
    tags = model.predict_modality(FRAME[["text"]], "tags")
    assert tags.index.equals(FRAME.index)
    assert tags.idxmax(axis=1).tolist() == LABELS.tolist()
    assert tags.equals(model.predict_modality(FRAME.assign(tags="pets"), "tags"))
    with pytest.raises(ValueError, match="authors"):
        model.predict_modality(FRAME, "authors")


def test_a_one_hot_label_is_predicted_without_its_column():
    parts = [("text", TopicVectorizer(), "text"), ("label", OneHotEncoder(), ["label"])]
    model = three_topics(vectorizer=ColumnTransformer(parts)).fit(FRAME.assign(label=LABELS))
    predicted = model.predict_modality(FRAME[["text"]], "label").idxmax(axis=1)
    assert predicted.tolist() == [f"label_{label}" for label in LABELS]


def test_a_feature_union_takes_a_generator():
    pairs = TopicVectorizer(ngram_range=(2, 2))
    model = three_topics(vectorizer=FeatureUnion([("words", TopicVectorizer()), ("pairs", pairs)]))
    predicted = model.fit(iter(TEXTS)).predict_modality(iter(["moon moon"]), "pairs")
    assert predicted.iloc[0].idxmax() == "moon moon"


@pytest.mark.parametrize("estimator", [None, GibbsLDA(), LSI()], ids=str)
def test_streaming_learns_new_words_only_when_asked(estimator):
    fixed, growing = three_topics(estimator), three_topics(estimator)
    for batch in [TEXTS[:50], *[TEXTS[20:]] * 5]:
        fixed.partial_fit(batch)
        growing.grow_vocabulary(batch).partial_fit(batch)
    assert fixed.components_.shape == (3, 12)
    assert list(growing.vectorizer_.vocabulary_)[12:] == sorted(SUBJECTS["space"])
    assert any("moon" in words for words in top_words(growing, 3))


def test_warm_start_keeps_the_vocabulary_and_takes_new_parameters():
    model = three_topics(PLSA(warm_start=True, tol=0, max_iter=5)).fit(TEXTS)
    first = model.estimator_.history_["perplexity"]
    model.set_params(estimator__max_iter=1).fit([*TEXTS, *["unheard"] * 9])
    assert "unheard" not in model.vectorizer_.vocabulary_
    assert model.estimator_.max_iter == 1
    assert model.estimator_.history_["perplexity"][-1] < first[0]


def test_saving_and_pandas_output():
    model = three_topics().fit(TEXTS)
    saved = skops.io.dumps(model)
    trusted = skops.io.get_untrusted_types(data=saved)
    assert not any("._" in name for name in trusted)
    for loaded in pickle.loads(pickle.dumps(model)), skops.io.loads(saved, trusted=trusted):
        assert_array_equal(loaded.transform(TEXTS), model.transform(TEXTS))

    model = edit_topics(model, names={1: "named"}).set_output(transform="pandas")
    frame = model.transform(FRAME["text"])
    assert frame.columns[1] == "named"
    assert frame.index.equals(FRAME.index)
    assert_array_equal(model.predict(TEXTS), frame.to_numpy().argmax(axis=1))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_the_notebook_table_shows_text_as_text():
    documents = [["<script>", "a&b"], ["cats", "dogs"]]
    model = TopicModel(NMF(2), random_state=0)
    assert "Top words" not in model._repr_mimebundle_()["text/html"]
    model = edit_topics(model.fit(documents), names={0: "<img src=x>"})
    page = Page(model._repr_mimebundle_()["text/html"])
    assert page.tags.count("tr") == 3
    assert not {"script", "img"} & set(page.tags)
    assert all(text in page.text for text in ("<script>", "a&b", "<img src=x>", "50.0%"))


@pytest.mark.parametrize(("estimator", "n_shares"), [(NMF(), 3), (decomposition.NMF(), 0)])
def test_the_notebook_table_shows_only_shares_that_are_known(estimator, n_shares):
    assert three_topics(estimator).fit(TEXTS)._repr_html_().count("%</td>") == n_shares


def test_errors():
    with pytest.raises(TypeError, match=r"TopicModel\(n_components=20\)"):
        TopicModel(20).fit(TEXTS)
    with pytest.raises(TypeError, match="CountVectorizer cannot take new words"):
        TopicModel(vectorizer=CountVectorizer()).grow_vocabulary(TEXTS)
    for method in ("transform", "predict", "score", "perplexity"):
        with pytest.raises(NotFittedError):
            getattr(TopicModel(), method)(TEXTS)


def test_a_failed_fit_leaves_the_earlier_one():
    model = three_topics().fit(TEXTS)
    before = model.transform(TEXTS)
    with pytest.raises(ValueError, match="n_components"):
        model.set_params(n_components=-1).fit(["other words"])
    assert_array_equal(model.transform(TEXTS), before)


def test_the_background_is_no_documents_main_topic():
    texts = [text + " the of and" * 20 for text in TEXTS]
    estimator = ARTMTransformer(4, n_background_topics=1, random_state=0)
    model = TopicModel(estimator, CountVectorizer()).fit(texts)
    assert (model.transform(texts).argmax(axis=1) == 3).mean() > 0.5
    assert adjusted_rand_score(LABELS, model.predict(texts)) == 1
    assert sorted(describe_topics(model, texts)["n_documents"]) == [0, 10, 20, 30]


def test_the_short_words_of_the_background_are_not_debris():
    texts = [text + " of to in is it be as at so we" * 9 for text in TEXTS]
    estimator = ARTMTransformer(4, n_background_topics=1, random_state=0)
    table = describe_topics(TopicModel(estimator, CountVectorizer()).fit(texts), texts)
    assert max(map(len, table["words"][3].split(", "))) == 2
    assert not table["junk"][3]


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(),
        make_pipeline(CountVectorizer(), TfidfTransformer()),
        FeatureUnion([("words", CountVectorizer())]),
    ],
)
def test_the_names_of_a_frames_columns_are_never_taken_for_texts(vectorizer):
    model = three_topics(vectorizer=vectorizer).fit(FRAME[["text"]])
    assert adjusted_rand_score(LABELS, model.predict(FRAME[["text"]])) == 1
    assert coherence_scorer(model, FRAME[["text"]]) == coherence_scorer(model, TEXTS)
    for call in (model.fit, model.transform, model.perplexity):
        with pytest.raises(ValueError, match="data frame of 2 columns"):
            call(FRAME)


def test_a_model_of_modalities_asks_for_a_frame():
    with pytest.raises(TypeError, match="takes a data frame"):
        describe_topics(text_and_tags().fit(FRAME), "cat")


def test_a_stream_follows_changed_parameters():
    model = three_topics().partial_fit(TEXTS).set_params(estimator__tau_phi=0.5)
    assert model.partial_fit(TEXTS).estimator_.regularizers_["tau_phi"].tau == 0.5
    with pytest.raises(ValueError, match="now a PLSA"):
        model.set_params(estimator=PLSA()).partial_fit(TEXTS)


def test_warm_start_reaches_the_end_of_a_pipeline():
    estimator = make_pipeline(TfidfTransformer(), PLSA(max_iter=2, tol=0, warm_start=True))
    assert three_topics(estimator).fit(TEXTS).fit(TEXTS).estimator_[-1].n_iter_ == 4


def test_a_misspelt_seed_is_offered_the_vectorizers_word():
    with pytest.raises(ValueError, match="Did you mean 'rocket'"):
        three_topics(ARTMTransformer(seed_words=[["cat", "Rockets"]])).fit(TEXTS)


@pytest.mark.parametrize("kind", ["ARTM", "GibbsLDA", "NMF", "embeddings"])
def test_a_text_with_no_known_word_has_no_topic(kind):
    main = fitted(kind).predict(["", "cat", "sourdough", " "])
    assert main.tolist() == [-1, topic_of(fitted(kind))["pets"], -1, -1]


@pytest.mark.parametrize("estimator", [None, GibbsLDA(), NMF(), LSI()])
def test_the_score_does_not_reward_dropping_words(estimator):
    planted = make_topics(600, 400, 8, document_length=30, random_state=0)
    texts = [" ".join(np.repeat(planted.feature_names, row)) for row in planted.data.toarray()]
    model = TopicModel(estimator, n_components=8, random_state=0)
    search = GridSearchCV(model, {"vectorizer__max_features": [20, 300]}, cv=2).fit(texts)
    assert search.best_params_ == {"vectorizer__max_features": 300}


def test_a_tree_goes_around_a_topic_model_and_not_inside():
    with pytest.raises(TypeError, match=r"write TopicTree\(TopicModel\(\)\)"):
        TopicModel(TopicTree()).fit(TEXTS)
