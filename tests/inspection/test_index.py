import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity
from subjects import LABELS, TEXTS, encode, fitted

from sklearn_topics.inspection import DocumentIndex


def test_queries_find_their_subject(model):
    index = DocumentIndex(model, iter([*TEXTS, ""]))
    assert index.empty_documents_.tolist() == [60]
    table = index.query(["rocket", "milk tea"])
    assert table["query"].tolist() == [0] * 10 + [1] * 10
    assert LABELS[table["document"]].tolist() == ["space"] * 10 + ["drinks"] * 10
    assert table["text"].tolist() == [TEXTS[row] for row in table["document"]]
    assert sorted(index.query("cat", 100)["document"]) == list(range(60))
    assert_frame_equal(pickle.loads(pickle.dumps(index)).query("cat"), index.query("cat"))


def test_a_document_is_asked_for_by_label_and_does_not_find_itself(model):
    index = DocumentIndex(model, pd.Series(TEXTS, index=range(59, -1, -1)))
    assert set(index.query(document=0, top_n=9)["document"]) == set(range(1, 10))
    with pytest.raises(ValueError, match="Unknown document 60"):
        index.query(document=60)


@pytest.mark.parametrize("word_weight", [0, 0.5, 1])
@pytest.mark.parametrize("spread", [0.005, 1])
def test_one_query_finds_what_a_batch_finds(word_weight, spread):
    rng = np.random.default_rng(0)
    X = rng.normal(scale=0.01, size=(3001, 40))
    X[:, :8] = rng.normal(0.3, spread, (3001, 8))
    model = TruncatedSVD(40).fit(X)
    model.components_ = np.eye(40)
    index = DocumentIndex(model, X, word_weight=word_weight)
    alone = pd.concat([index.query(document=row, top_n=5) for row in range(20)])
    together = index.query(document=list(range(20)), top_n=5)
    assert_allclose(alone["similarity"], together["similarity"], atol=1e-6)
    assert (alone["document"].to_numpy() == together["document"]).mean() > 0.9


def test_search_is_exact():
    X = np.random.default_rng(0).random((100, 12))
    model = TruncatedSVD(5, random_state=0).fit(X)
    cosines = cosine_similarity(model.transform(X))
    index = DocumentIndex(model, X)
    best = np.sort(cosines)[:, ::-1]
    assert_allclose(index.query(X, 3)["similarity"], best[:, :3].ravel(), atol=1e-6)
    assert_allclose(index.query(X[7], 3)["similarity"], best[7, :3], atol=1e-6)
    table = index.query(document=np.arange(100), top_n=3)
    assert_allclose(table["similarity"], best[:, 1:4].ravel(), atol=1e-6)


def test_shared_words_order_the_documents_of_one_topic():
    model, texts = fitted("ARTM"), ["cat dog", "cat cat parrot", "hamster parrot"]
    table = DocumentIndex(model, texts).query("hamster parrot", 3)
    assert table["document"].tolist() == [2, 1, 0]
    assert table["similarity"][0] == pytest.approx(1)


def test_word_weight_blends_in_the_cosine_of_tfidf():
    model = fitted("PLSA")
    counts, weights = model[0].transform(TEXTS[::3]), model.transform(TEXTS[::3])
    by_words = cosine_similarity(TfidfTransformer().fit_transform(counts.log1p()))
    expected = 0.3 * by_words + 0.7 * cosine_similarity(np.sqrt(weights))
    index = DocumentIndex(model, TEXTS[::3], word_weight=0.3)
    for table in index.query(TEXTS[::3]), index.query(document=[4, 12]):
        assert_allclose(table["similarity"], expected[table["query"], table["document"]], atol=1e-6)


def test_an_embedding_model_searches_by_embeddings():
    index = DocumentIndex(fitted("embeddings"), ["moon", "cat", "puppy", "dog hamster"])
    table = index.query("dog", 2)
    assert table["text"].tolist() == ["puppy", "dog hamster"]
    expected = cosine_similarity(encode(["dog"]), encode(table["text"]))[0]
    assert_allclose(table["similarity"], expected, rtol=1e-5)


def test_refitting_the_model_leaves_the_index_as_it_was():
    model = deepcopy(fitted("sklearn NMF"))
    index = DocumentIndex(model, TEXTS)
    before = index.query("moon")
    model.fit(TEXTS[25:])
    assert_frame_equal(index.query("moon"), before)


def test_queries_that_cannot_be_answered_say_why():
    index = DocumentIndex(fitted("sklearn LDA"), pd.Series(TEXTS[:3], index=["a", "a", "b"]))
    with pytest.raises(ValueError, match="no word of the query 'unicorn'"):
        index.query("unicorn")
    with pytest.warns(UserWarning, match="'unicorn'"):
        assert set(index.query(["unicorn", "cat"])["query"]) == {1}
    with pytest.raises(ValueError, match="Several documents have the label 'a'"):
        index.query(document="a")
    with pytest.raises(ValueError, match="document="):
        index.query(2)


@pytest.mark.parametrize("word_weight", [0, 0.5])
def test_an_index_saved_in_format_1_answers_as_before(word_weight):
    index = DocumentIndex(fitted("PLSA"), TEXTS, word_weight=word_weight)
    state = index.__getstate__() | {"_sklearn_topics_format": 1}
    state["_topics"] = state.pop("_estimator"), state.pop("_steps")
    state["_table"] = state.pop("_vectors").T
    names = "idf", "by_document", "by_word"
    state["_words"] = {name: state.pop(f"_{name}") for name in names} if word_weight else None
    opened = object.__new__(DocumentIndex)
    opened.__setstate__(state)
    assert_frame_equal(opened.query("moon"), index.query("moon"))
    assert_frame_equal(opened.query(document=3), index.query(document=3))
