import numpy as np
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_topics import BERTopic, EmbeddingTopics, Top2Vec
from sklearn_topics.inspection import top_words
from sklearn_topics.text import embed


class FixedLabels(BaseEstimator):
    def __init__(self, labels):
        self.labels = labels

    def fit_predict(self, X):
        return self.labels


def test_class_tfidf_counts_noise_as_a_class():
    texts = ["aa aa bb", "aa cc", "bb bb dd", "cc dd dd"]
    X = embed(texts, embeddings=[[1, 0], [1, 0.1], [0, 1], [1, 0.5]])
    steps = {"reducer": "passthrough", "vectorizer": CountVectorizer()}
    model = BERTopic(clusterer=FixedLabels([7, 7, 2, -1]), **steps).fit(X)
    shares = np.array([[3, 1, 1, 0], [0, 2, 0, 1]]) / [[5], [3]]
    assert_allclose(model.components_, shares * np.log(1 + 11 / 3 / np.array([3, 3, 2, 3])))


def test_one_long_text_cannot_name_a_topic():
    X = embed(["owl", "owl", "owl" + " hoot" * 99], embeddings=np.ones((3, 2)))
    model = EmbeddingTopics(vectorizer=CountVectorizer())
    assert top_words(model.fit(X), 1) == [["owl"]]
    assert top_words(model.set_params(words="ctfidf").fit(X), 1) == [["hoot"]]


def test_diversity_keeps_one_of_several_synonyms():
    synonyms = ["car", "cars", "automobile", "automobiles"]
    others = ["road", "petrol", "wheel", "licence", "garage", "speed", "map", "rain", "toll"]
    X = embed([" ".join(synonyms * 2 + others)])
    plain, diverse = (top_words(BERTopic(diversity=d).fit(X))[0] for d in (0, 0.7))
    assert set(plain) >= set(synonyms)
    assert len(diverse) == 10
    assert len(set(diverse) & set(synonyms)) <= 2


def test_nearest_words_are_weighted_by_cosine(prose):
    model = Top2Vec(3, reducer="passthrough").fit(prose[0])
    words = model.embed_words(model.vectorizer_.get_feature_names_out())
    cosines = model.topic_embeddings_ @ words.T
    assert_allclose(model.components_, np.maximum(cosines, 0), atol=1e-6)
    nearest = (prose[0].embeddings @ model.topic_embeddings_.T).argmax(axis=1)
    assert (model.predict(prose[0]) == nearest).all()


def test_top2vec_merges_near_duplicates():
    X = embed(["owl", "hawk", "tea"], embeddings=[[1, 0], [1, 0.3], [0, 1]])
    model = Top2Vec(reducer="passthrough", clusterer=FixedLabels([0, 1, 2]))
    assert model.fit_predict(X).tolist() == [0, 0, 1]
    assert model.set_params(merge_distance=0.01).fit(X).n_components_ == 3
