import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import LatentDirichletAllocation

from sklearn_topics import LSI, NMF, ARTMTransformer, GibbsLDA, TopicModel, edit_topics
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import describe_documents, novelty

X = make_topics(100, 80, 4, random_state=0).data.toarray()
X[7] = 0


@pytest.mark.parametrize("kind", [ARTMTransformer, GibbsLDA, NMF, LSI, LatentDirichletAllocation])
def test_each_row_agrees_with_transform(kind):
    model = kind(4, random_state=0).fit(X)
    table, weights = describe_documents(model, X), model.transform(X)
    assert table.loc[7, ["topic", "runner_up", "label", "length"]].tolist() == [-1, -1, "", 0]
    assert np.isnan(table.loc[7, "weight"])
    assert_array_equal(table["length"], X.sum(axis=1))
    assert_array_equal(table["novelty"], novelty(model, X))

    table, weights = table.drop(7).fillna(0), np.delete(weights, 7, axis=0)
    ranked = np.take_along_axis(weights, np.argsort(-abs(weights)), axis=1)
    assert_array_equal(table["topic"], abs(weights).argmax(axis=1))
    assert_allclose(table[["weight", "runner_up_weight"]], ranked[:, :2])
    assert_array_equal(table["runner_up"] < 0, ranked[:, 1] == 0)


def test_the_background_is_neither_main_nor_runner_up():
    model = ARTMTransformer(5, n_background_topics=1, random_state=0).fit(X + 3)
    assert model.transform(X + 3)[:, 4].mean() > 0.2
    assert not describe_documents(model, X + 3)[["topic", "runner_up"]].eq(4).any(axis=None)


def test_rows_keep_the_callers_index_and_topics_their_names():
    index = pd.MultiIndex.from_product([["b", "a"], [2, 1]], names=["site", "post"])
    texts = pd.Series(["cat dog", "tea milk", "dog cat cat", "milk tea"], index)
    model = TopicModel(NMF(2)).fit(texts)
    model = edit_topics(model, names={int(model.predict(["cat"])[0]): "pets"})
    table = describe_documents(model, texts)
    pd.testing.assert_index_equal(table.index, index)
    assert (table["label"] == "pets").tolist() == [True, False, True, False]
