import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import LSI, NMF, ARTMTransformer, EmbeddingTopics, GibbsLDA, TopicModel
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import top_words
from sklearn_topics.plot import TopicExplorer
from sklearn_topics.plot._explorer import _words
from sklearn_topics.text import embed


def listed_words(explorer, step=-1):
    data = explorer.data
    return [
        [data["words"][topic["words"][i]] for i in topic["rankings"][step]]
        for topic in data["topics"]
    ]


@pytest.mark.parametrize("n_topics", [1, 2, 5])
@pytest.mark.parametrize(
    "estimator", [ARTMTransformer, GibbsLDA, NMF, LSI, LatentDirichletAllocation]
)
def test_every_model_lists_its_top_words(stories, estimator, n_topics):
    model = TopicModel(estimator(n_topics, random_state=0)).fit(stories.texts)
    explorer = TopicExplorer.from_estimator(model, iter(stories.texts))
    assert [words[:3] for words in listed_words(explorer)] == top_words(model, 3)
    assert sum(topic["share"] for topic in explorer.data["topics"]) == pytest.approx(1)
    assert explorer.to_html().startswith("<!doctype html>")


def test_embedding_model_shows_real_counts(stories):
    codes = np.unique(stories.subjects, return_inverse=True)[1]
    X = embed(stories.texts, embeddings=np.eye(8)[codes] + 0.01)
    model = EmbeddingTopics(3, random_state=0).fit(X)
    explorer = TopicExplorer.from_estimator(model, X)
    assert listed_words(explorer) == top_words(model, 30)
    totals = dict(zip(explorer.data["words"], explorer.data["wordTotals"], strict=True))
    assert totals["orbit"] == " ".join(stories.texts).count("orbit")
    assert all(len(topic["documents"]) == 6 for topic in explorer.data["topics"])


def test_every_position_of_the_slider_agrees_with_top_words():
    corpus = make_topics(n_documents=200, n_topics=5, random_state=0)
    model = GibbsLDA(5, random_state=0).fit(corpus.data)
    named = {"feature_names": corpus.feature_names}
    explorer = TopicExplorer.from_estimator(model, corpus.data, **named)
    for step in range(21):
        expected = top_words(model, 30, method="relevance", frequency_weight=step / 20, **named)
        assert listed_words(explorer, step) == expected


def test_excerpts_can_be_left_out(stories):
    texts = pd.Series([f"{text} Classified" for text in stories.texts]).add_prefix("patient")
    full = TopicExplorer.from_estimator(stories.model, texts).to_html(documents=True)
    bare = TopicExplorer.from_estimator(stories.model, texts, n_excerpts=0).to_html(documents=True)
    for private in "Classified", "patient":
        assert private in full
        assert private not in bare


def test_rows_of_a_matrix_are_shown_as_their_commonest_words():
    X = pd.DataFrame([[1, 5, 0, 0], [0, 0, 3, 1]], columns=["cat", "dog", "tea", "milk"])
    explorer = TopicExplorer.from_estimator(NMF(2).fit(X), X, n_excerpts=1)
    pieces = sorted(topic["documents"][0]["pieces"] for topic in explorer.data["topics"])
    assert pieces == [["", "dog", ", ", "cat", ""], ["", "tea", ", ", "milk", ""]]


def test_lists_of_tokens_are_quoted_and_marked():
    X = [["cat", "cat", "dog"], ["tea", "milk"]]
    model = make_pipeline(CountVectorizer(analyzer=list), NMF(2)).fit(X)
    topics = TopicExplorer.from_estimator(model, X).data["topics"]
    assert sorted(topic["documents"][0]["pieces"][1::2] for topic in topics) == X


def test_modalities_show_the_words_of_the_largest(stories):
    frame = pd.DataFrame({"text": stories.texts, "tag": stories.subjects})
    columns = ColumnTransformer([(name, CountVectorizer(), name) for name in ("tag", "text")])
    model = TopicModel(GibbsLDA(3, random_state=0), columns).fit(frame)
    explorer = TopicExplorer.from_estimator(model, frame, groups="tag")
    assert listed_words(explorer) == top_words(model, 30)
    assert explorer.data["prevalence"]["groups"] == ["drinks", "pets", "space"]
    assert len(explorer.data["topics"][0]["documents"][0]["pieces"]) > 10


def test_listed_words_stay_when_the_vocabulary_is_cut(stories, monkeypatch):
    monkeypatch.setattr(_words, "MAX_SEARCHABLE_WORDS", 2)
    monkeypatch.setattr(_words, "N_WORDS", 3)
    explorer = TopicExplorer.from_estimator(stories.model, stories.texts)
    assert len(explorer.data["words"]) < explorer.data["nWords"]
    assert listed_words(explorer) == top_words(stories.model, 3)


def test_building_is_repeatable_and_needs_no_matplotlib(stories):
    pages = {TopicExplorer.from_estimator(stories.model, stories.texts).to_html() for _ in "ab"}
    assert len(pages) == 1
    script = "import sys, sklearn_topics.plot; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_bad_input_is_named(stories):
    with pytest.raises(ValueError, match="No document in X has a word"):
        TopicExplorer.from_estimator(stories.model, ["zebra", ""])
    with pytest.raises(ValueError, match="need groups"):
        TopicExplorer.from_estimator(stories.model, stories.texts, freq="M")
    with pytest.raises(ValueError, match="Pass feature_names"):
        TopicExplorer.from_estimator(NMF(2).fit(np.eye(3)), np.eye(3))
    with pytest.raises(ValueError, match="1,001 groups"):
        TopicExplorer.from_estimator(stories.model, ["cat"] * 1001, groups=np.arange(1001))
