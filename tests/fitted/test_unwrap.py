import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.decomposition import NMF, PCA, LatentDirichletAllocation
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from sklearn_topics._fitted._unwrap import unwrap

TEXTS = ["cat cat dog", "tea tea milk", "dog cat", "milk tea"] * 2
WORDS = ["cat", "dog", "milk", "tea"]
COUNTS = CountVectorizer().fit_transform(TEXTS)
LDA = LatentDirichletAllocation(2, max_iter=2, random_state=0)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(CountVectorizer(), LDA),
        make_pipeline(CountVectorizer(), "passthrough", LDA, PCA(1), LogisticRegression()),
        make_pipeline(make_pipeline(CountVectorizer()), make_pipeline(LDA)),
        make_pipeline(FunctionTransformer(list), CountVectorizer(), FunctionTransformer(abs), LDA),
        make_pipeline(CountVectorizer(), GridSearchCV(LDA, {"max_iter": [2]}, cv=2)),
        GridSearchCV(make_pipeline(CountVectorizer(), LDA), {}, cv=2),
        FrozenEstimator(make_pipeline(CountVectorizer(), clone(LDA)).fit(TEXTS)),
    ],
)
def test_finds_the_model_however_it_is_wrapped(model):
    topics = unwrap(clone(model).fit(TEXTS, [0, 1] * 4))
    assert topics.words.tolist() == WORDS
    assert topics.is_probabilistic
    assert topics.analyzer(topics.texts(["Cat, tea"])[0]) == ["cat", "tea"]
    assert_allclose(topics.components.sum(axis=1), 1)
    assert_allclose(topics.vectorize(TEXTS).toarray(), COUNTS.toarray())
    assert_allclose(topics.transform(TEXTS), clone(LDA).fit_transform(COUNTS))


def test_words_come_from_a_data_frame_or_the_caller():
    frame = pd.DataFrame(COUNTS.toarray(), columns=WORDS)
    for model in clone(LDA), make_pipeline(TfidfTransformer(), clone(LDA)):
        assert unwrap(model.fit(frame)).words.tolist() == WORDS
        assert unwrap(model.fit(COUNTS), WORDS).words.tolist() == WORDS
        with pytest.raises(ValueError, match="does not know its words"):
            _ = unwrap(model).words
        with pytest.raises(ValueError, match="has 3 words, but the model has 4"):
            _ = unwrap(model, WORDS[:3]).words


def test_a_generator_reaches_every_part_of_a_union():
    union = make_union(CountVectorizer(), CountVectorizer())
    topics = unwrap(make_pipeline(union, clone(LDA)).fit(TEXTS))
    assert_allclose(topics.vectorize(iter(TEXTS)).toarray(), np.tile(COUNTS.toarray(), 2))


def test_says_what_is_wrong_with_other_models():
    with pytest.raises(NotFittedError):
        unwrap(make_pipeline(CountVectorizer(), NMF()))
    with pytest.raises(TypeError, match="no topic model in this CountVectorizer"):
        unwrap(CountVectorizer().fit(TEXTS))
