"""A model that is told its column of texts takes the whole frame everywhere."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from subjects import TEXTS

from sklearn_topics import NMF, TopicModel, coherence_scorer, edit_topics, inspection, metrics
from sklearn_topics.model_selection import select_n_topics
from sklearn_topics.text import (
    ColumnSelector,
    EqualVarianceTransformer,
    LogEntropyTransformer,
    TopicVectorizer,
)

FRAME = pd.DataFrame(
    {
        "notes": "longer than any of the texts " * 40,
        "body": TEXTS,
        "side": np.resize(["left", "right"], len(TEXTS)),
    }
).set_axis(range(1000, 1000 + len(TEXTS)))
FUNCTIONS = {
    "transform": lambda model, X: model.transform(X),
    "predict": lambda model, X: model.predict(X),
    "score": lambda model, X: model.score(X),
    "perplexity": metrics.perplexity,
    "cv": lambda model, X: metrics.coherence(model, X, measure="cv"),
    "scorer": coherence_scorer,
    "describe_topics": inspection.describe_topics,
    "top_documents": inspection.top_documents,
    "novelty": inspection.novelty,
    "word_topics": lambda model, X: inspection.word_topics(model, X[:2]),
    "index": lambda model, X: pickle.loads(pickle.dumps(inspection.DocumentIndex(model, X))).query(
        TEXTS[0]
    ),
    "edit": lambda model, X: edit_topics(model, merge=[[0, 1]]).transform(X),
    "stream": lambda model, X: model.grow_vocabulary(X).partial_fit(X).components_,
    "select": lambda model, X: select_n_topics(model, X, [2, 3], random_state=0).scores,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_frame_gives_what_its_column_does(name):
    on_frame = TopicModel(n_components=3, text="body", random_state=0).fit(FRAME)
    on_column = TopicModel(n_components=3, random_state=0).fit(FRAME["body"])
    found, expected = FUNCTIONS[name](on_frame, FRAME), FUNCTIONS[name](on_column, FRAME["body"])
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected)
    else:
        assert_array_equal(found, expected)


@pytest.mark.parametrize("library", ["polars", "pyarrow", "dask.dataframe"])
def test_other_libraries(library):
    module = pytest.importorskip(library)
    convert = {"polars": "DataFrame", "pyarrow": "table", "dask.dataframe": "from_pandas"}[library]
    frame = getattr(module, convert)(FRAME if "dask" in library else FRAME.to_dict("list"))
    model = TopicModel(n_components=3, text="body", random_state=0).fit(frame)
    assert_allclose(np.asarray(model.transform(frame)), model.transform(TEXTS), atol=1e-6)


def test_a_search_splits_the_frame_by_rows():
    model, cv = (
        TopicModel(NMF(), text="body", random_state=0),
        KFold(2, shuffle=True, random_state=0),
    )
    search = GridSearchCV(model, {"n_components": [1, 3]}, cv=cv).fit(FRAME)
    assert search.best_params_ == {"n_components": 3}
    assert set(inspection.topic_prevalence(search, FRAME, "side")["group"]) == {"left", "right"}


@pytest.mark.parametrize(
    ("text", "X", "message"),
    [
        ("bdy", FRAME, "text is 'bdy', but X has no column"),
        ("body", TEXTS, "text is 'body', so X must be a data frame"),
        (["body"], FRAME, "text must be the name of one column"),
        (None, FRAME, r"TopicModel\(text="),
    ],
)
def test_a_wrong_column_is_named(text, X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TopicModel(text=text).fit(X)


@pytest.mark.parametrize(
    "later",
    [
        [LogEntropyTransformer(), NMF(3)],
        [EqualVarianceTransformer(), NMF(3)],
        [TopicModel(NMF(3), FunctionTransformer())],
    ],
)
def test_a_pipeline_of_our_steps_gives_a_frame_with_the_index(later):
    steps = ColumnSelector("body"), TopicVectorizer(), *later
    pipeline = make_pipeline(*steps).set_output(transform="pandas")
    for weights in pipeline.fit_transform(FRAME), pipeline.transform(FRAME):
        assert weights.index.equals(FRAME.index)
    assert pipeline.get_feature_names_out().tolist() == ["nmf0", "nmf1", "nmf2"]


@pytest.mark.parametrize("covariate", ["prevalence", "content"])
def test_a_pipeline_does_not_drop_covariates_in_silence(covariate):
    selector = ColumnSelector("body", **{covariate: "side"})
    with pytest.raises(ValueError, match="Give those to a TopicModel"):
        make_pipeline(selector, TopicModel()).fit(FRAME)
