import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import EmbeddingTopics, Top2Vec, TopicModel, edit_topics, inspection, metrics
from sklearn_topics.model_selection import select_n_topics
from sklearn_topics.plot import TopicExplorer


@pytest.fixture(scope="module", params=["embedded", "plain", "nearest words"])
def fitted(request, prose):
    X = list(prose[0]) if request.param == "plain" else prose[0]
    if request.param == "nearest words":
        return Top2Vec(3, reducer="passthrough").fit(X), X
    return EmbeddingTopics(3, random_state=0).fit(X), X


@pytest.mark.parametrize("measure", ["smoothed_npmi", "npmi", "umass", "cv"])
def test_coherence(fitted, measure):
    values = metrics.coherence(*fitted, measure=measure)
    assert values.shape == (3,)
    assert np.isfinite(values).all()


def test_there_is_no_perplexity(fitted):
    with pytest.raises((TypeError, ValueError), match="coherence"):
        metrics.perplexity(*fitted)


def test_inspection(fitted):
    model, X = fitted
    assert inspection.describe_topics(model, X)["share"].sum() == pytest.approx(1)
    best = inspection.top_documents(model, X, top_n=3)
    assert_array_equal(model.predict(best["text"]), best["topic"])


def test_searches_use_the_embeddings(fitted):
    model, X = fitted
    found = inspection.DocumentIndex(model, X).query("exploding stars", top_n=1)
    assert "supernova" in found["text"].iloc[0]
    assert inspection.similar_words(model, "kitten", top_n=1)["word"].iloc[0] == "cat"


def test_edited_topics_reach_transform(fitted):
    model, X = fitted
    pets, money, space = model.predict(["guinea pig", "bank loan", "planet"]).tolist()
    merged = edit_topics(model, merge=[[money, space]], names={pets: "pets", money: "other"})
    assert merged.get_feature_names_out()[merged.predict(X)].tolist() == 30 * ["pets"] + 60 * [
        "other"
    ]
    dropped = edit_topics(model, drop=[pets])
    assert dropped.n_components_ == 2
    assert_allclose(dropped.transform(X).sum(axis=1), 1)


def test_explorer(fitted, tmp_path):
    TopicExplorer.from_estimator(*fitted).save(tmp_path / "topics.html")
    assert "supernova" in (tmp_path / "topics.html").read_text("utf-8")


def test_select_n_topics(planted):
    choice = select_n_topics(EmbeddingTopics(random_state=0), planted(300, 5)[0], [2, 5, 12])
    assert choice.n_components == 5


def test_topic_model_says_that_it_is_not_needed():
    with pytest.raises(TypeError, match="EmbeddingTopics reads texts itself"):
        TopicModel(EmbeddingTopics(2)).fit(["A cat", "Taxes rose"])
