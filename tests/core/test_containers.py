import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import subjects
from pandas.testing import assert_frame_equal
from sklearn import config_context
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from sklearn_topics import (
    LSI,
    NMF,
    PLSA,
    ARTMTransformer,
    EmbeddingTopics,
    GibbsLDA,
    TopicModel,
    inspection,
    metrics,
)
from sklearn_topics.model_selection import select_n_topics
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


COLUMNS = {
    "pandas": pd.Series,
    "pandas from Parquet": lambda values: pa.array(values).to_pandas(),
    "pandas on Arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "polars": pl.Series,
    "Arrow": pa.array,
    "Arrow in chunks": lambda values: pa.chunked_array([values[:7], values[7:]]),
}
FRAMES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "Arrow": pa.table,
    "batch": pa.record_batch,
}
CONTAINERS = COLUMNS | {
    f"{name} frame": lambda values, frame=frame: frame({"body": values})
    for name, frame in FRAMES.items()
}


def results(model, X, groups):
    """What the functions that take documents give."""
    return [
        model.transform(X),
        metrics.coherence(model, X),
        metrics.coherence(model, X, measure="cv"),
        inspection.describe_topics(model, X),
        inspection.top_documents(model, X),
        inspection.word_topics(model, X),
        inspection.topic_prevalence(model, X, groups),
        inspection.DocumentIndex(model, X).query(document=3),
    ]


def assert_same(found, expected):
    for result, wanted in zip(found, expected, strict=True):
        assert_frame_equal(pd.DataFrame(result), pd.DataFrame(wanted), check_dtype=False)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("read", [str, str.split], ids=["texts", "tokens"])
def test_every_container_gives_what_a_list_gives(container, read):
    documents, labels = [*map(read, subjects.TEXTS), None], [*subjects.LABELS.tolist(), None]
    X, groups = CONTAINERS[container](documents), COLUMNS.get(container, list)(labels)
    model, expected = (TopicModel(PLSA(3), random_state=0).fit(data) for data in (X, documents))
    assert_same(results(model, X, groups), results(expected, documents, labels))


@pytest.mark.parametrize("container", ["polars", "Arrow", "Arrow frame"])
@pytest.mark.parametrize("kind", ["embeddings", "sklearn LDA"])
def test_other_models_take_every_container(container, kind):
    model, X = subjects.fitted(kind), CONTAINERS[container](subjects.TEXTS)
    expected = inspection.top_documents(model, subjects.TEXTS)
    assert_frame_equal(inspection.top_documents(model, X), expected)


@pytest.mark.parametrize("container", ["polars", "Arrow in chunks", "polars frame", "Arrow frame"])
def test_searches_and_encoders_take_every_container(container):
    X = CONTAINERS[container](subjects.TEXTS)
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(TopicModel(PLSA(), random_state=0), {"n_components": [3]}, cv=folds)
    assert search.fit(X).best_score_ == search.fit(subjects.TEXTS).best_score_
    model = TopicModel(PLSA(), random_state=0)
    assert_frame_equal(*(select_n_topics(model, data, [3]).scores for data in (X, subjects.TEXTS)))
    model = EmbeddingTopics(3, encoder=subjects.encode, random_state=0)
    assert_same([model.fit_transform(X)], [model.fit_transform(subjects.TEXTS)])


@pytest.mark.parametrize("frame", ["polars", "Arrow"])
def test_frames_of_counts_and_of_modalities(frame):
    columns = {"body": subjects.TEXTS, "tag": subjects.LABELS.tolist()}
    parts = ColumnTransformer([(name, TopicVectorizer(), name) for name in columns])
    model = TopicModel(ARTMTransformer(3), parts, random_state=0).fit(FRAMES[frame](columns))
    assert_same(*(results(model, make(columns), "tag") for make in (FRAMES[frame], pd.DataFrame)))
    tags = model.predict_modality(FRAMES[frame]({"body": subjects.TEXTS}), "tag")
    assert tags.idxmax(axis=1).tolist() == columns["tag"]

    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform(subjects.TEXTS).toarray()
    counts = dict(zip(vectorizer.get_feature_names_out(), counts.T, strict=True))
    tables = (
        inspection.describe_topics(PLSA(3, random_state=0).fit(make(counts)), make(counts))
        for make in (FRAMES[frame], pd.DataFrame)
    )
    assert_frame_equal(*tables)


@pytest.mark.parametrize("container", COLUMNS)
def test_texts_given_to_a_model_of_counts_are_named(container):
    with pytest.raises(ValueError, match="X holds strings"):
        PLSA(2).fit(COLUMNS[container](TEXTS))


def test_a_lazy_frame_is_refused():
    with pytest.raises(TypeError, match=r"X.collect\(\)"):
        TopicModel().fit(pl.LazyFrame({"body": TEXTS}))
