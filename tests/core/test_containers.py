import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline

from sklearn_topics import LSI, NMF, PLSA, ARTMTransformer, GibbsLDA
from sklearn_topics.text import LogEntropyTransformer, TopicVectorizer

TEXTS = ["cat dog kitten puppy", "bank loan rates shares"] * 30
SHUFFLED = pd.DataFrame({"text": TEXTS, "is_money": [0, 1] * 30}).sample(frac=1, random_state=0)


@pytest.mark.parametrize("estimator", [ARTMTransformer, PLSA, GibbsLDA, LSI, NMF])
@pytest.mark.parametrize("weighting", ["passthrough", LogEntropyTransformer()])
def test_a_pipeline_keeps_the_index(estimator, weighting):
    texts = SHUFFLED["text"]
    pipeline = make_pipeline(TopicVectorizer(), weighting, estimator(2, random_state=0))
    assert isinstance(pipeline.fit_transform(texts), np.ndarray)
    with config_context(transform_output="pandas"):
        assert pipeline.fit_transform(texts).index.equals(texts.index)
        assert pipeline.transform(texts[5:9]).index.equals(texts.index[5:9])


def test_a_column_transformer_keeps_each_row_with_its_topics():
    topics = make_pipeline(TopicVectorizer(), NMF(2, random_state=0))
    columns = ColumnTransformer([("topics", topics, "text")], remainder="passthrough")
    table = columns.set_output(transform="pandas").fit_transform(SHUFFLED).to_numpy()
    assert abs(np.corrcoef(table[:, 0], table[:, 2])[0, 1]) > 0.99


def test_reordered_counts_do_not_keep_stale_labels():
    counts = TopicVectorizer().fit_transform(SHUFFLED["text"])
    weights = NMF(2, random_state=0).set_output(transform="pandas").fit_transform(counts[::-1])
    assert weights.index.equals(pd.RangeIndex(len(TEXTS)))
