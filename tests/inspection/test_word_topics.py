import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from subjects import topic_of, with_topics

from sklearn_topics import NMF, PLSA, TopicModel
from sklearn_topics.inspection import describe_topics, word_topics


def test_words_come_in_reading_order_with_their_subjects_topic(model):
    texts = pd.Series({"a": "Tea, unicorn, moon, cat and tea", "b": "", "c": "dog"})
    table = word_topics(model, texts)
    assert table["document"].tolist() == ["a", "a", "a", "c"]
    assert table["word"].tolist() == ["tea", "moon", "cat", "dog"]
    assert table["count"].tolist() == [2, 1, 1, 1]
    subjects = ["drinks", "space", "pets", "pets"]
    assert table["topic"].tolist() == [topic_of(model)[subject] for subject in subjects]


def test_the_rest_of_the_document_decides_an_ambiguous_word():
    model = with_topics([[1, 1, 0], [1, 0, 1]])
    X = [[2, 2, 0], [2, 0, 2], [4, 3, 1]]
    table = word_topics(model, X, feature_names=["bank", "loan", "river"]).query("word == 'bank'")
    assert table["topic"].tolist() == [0, 1, 0]
    assert_allclose(table["probability"], [1, 1, 0.75], atol=1e-3)


def test_probabilities_follow_bayes_rule():
    X = [[4, 1, 0], [0, 2, 5], [1, 1, 1]]
    model = LatentDirichletAllocation(2, random_state=0).fit(X)
    phi = model.components_ / model.components_.sum(axis=1, keepdims=True)
    joint = model.transform(X[2:]).T * phi
    table = word_topics(model, X[2:], feature_names=list("abc"))
    assert_allclose(table["probability"], joint.max(axis=0) / joint.sum(axis=0))


@pytest.mark.parametrize(
    "weighted",
    [
        TopicModel(NMF(2, random_state=0)),
        make_pipeline(TfidfVectorizer(), NMF(2, random_state=0)),
        make_pipeline(CountVectorizer(), TfidfTransformer(), PLSA(2, random_state=0)),
    ],
)
def test_counts_and_shares_are_of_tokens_under_any_weighting(weighted):
    texts = ["cat dog " * 9, "tea milk"]
    weighted.fit(texts)
    assert word_topics(weighted, texts)["count"].tolist() == [9, 9, 1, 1]
    assert_allclose(sorted(describe_topics(weighted, texts)["share"]), [0.1, 0.9], atol=0.01)
