import subprocess
import sys
from collections import Counter
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import (
    LSI,
    NMF,
    ARTMTransformer,
    EmbeddingTopics,
    GibbsLDA,
    TopicModel,
    edit_topics,
)
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import top_words
from sklearn_topics.plot import TopicExplorer
from sklearn_topics.plot._explorer import _words
from sklearn_topics.text import embed


def topics_of(explorer):
    return explorer.data["levels"][-1]["topics"]


def listed_words(explorer, step=-1):
    data = explorer.data
    return [
        [data["words"][topic["words"][i]] for i in topic["rankings"][step]]
        for topic in topics_of(explorer)
    ]


@pytest.mark.parametrize("n_topics", [1, 2, 5])
@pytest.mark.parametrize(
    "estimator", [ARTMTransformer, GibbsLDA, NMF, LSI, LatentDirichletAllocation]
)
def test_every_model_lists_its_top_words(stories, estimator, n_topics):
    model = TopicModel(estimator(n_topics, random_state=0)).fit(stories.texts)
    explorer = TopicExplorer.from_estimator(model, iter(stories.texts))
    assert [words[:3] for words in listed_words(explorer)] == top_words(model, 3)
    assert sum(topic["share"] for topic in topics_of(explorer)) == pytest.approx(1, abs=1e-5)
    assert explorer.to_html().startswith("<!doctype html>")


def test_embedding_model_shows_real_counts(stories):
    codes = np.unique(stories.subjects, return_inverse=True)[1]
    X = embed(stories.texts, embeddings=np.eye(8)[codes] + 0.01)
    model = EmbeddingTopics(3, random_state=0).fit(X)
    explorer = TopicExplorer.from_estimator(model, X)
    assert listed_words(explorer) == top_words(model, 30)
    totals = dict(zip(explorer.data["words"], explorer.data["wordTotals"], strict=True))
    assert totals["orbit"] == " ".join(stories.texts).count("orbit")
    assert all(len(topic["documents"]) == 6 for topic in topics_of(explorer))


def test_every_position_of_the_slider_agrees_with_top_words():
    corpus = make_topics(n_documents=200, n_topics=5, random_state=0)
    model = GibbsLDA(5, random_state=0).fit(corpus.data)
    named = {"feature_names": corpus.feature_names}
    explorer = TopicExplorer.from_estimator(model, corpus.data, **named)
    for step in range(21):
        expected = top_words(model, 30, method="relevance", frequency_weight=step / 20, **named)
        assert listed_words(explorer, step) == expected


@pytest.mark.parametrize("estimator", [ARTMTransformer, NMF, LSI])
@pytest.mark.parametrize("vectorizer", [CountVectorizer, TfidfVectorizer])
def test_counts_in_the_corpus_are_exact(stories, estimator, vectorizer):
    model = make_pipeline(vectorizer(), estimator(2, random_state=0)).fit(stories.texts)
    texts = stories.texts[::3]
    data = TopicExplorer.from_estimator(model, texts).data
    counts = Counter(" ".join(texts).replace(".", "").split())
    assert data["wordTotals"] == [counts[word] for word in data["words"]]
    assert data["hasCounts"]


def test_frequency_breaks_ties_between_equally_distinctive_words():
    X = pd.DataFrame([[1, 7, 3, 9, 0], [0, 0, 0, 0, 4]], columns=list("abcde"))
    model = NMF(2).fit(X)
    model.components_[:] = X
    assert listed_words(TopicExplorer.from_estimator(model, X), 0)[0] == list("dbca")


def test_a_passage_that_different_documents_share_is_quoted_once():
    rng = np.random.default_rng(0)
    words = [f"{a}{b}{c}" for a in "bcdfgh" for b in "aeiou" for c in "klmnpr"]
    signature = " ".join(words[:100])
    texts = [f"{signature} {' '.join(rng.choice(words[100:], 200))}" for _ in range(5)]
    texts += [" ".join(rng.choice(words[:30], 200)) for _ in range(5)]
    model = make_pipeline(CountVectorizer(), NMF(1)).fit(texts)
    model[-1].components_[0] = np.arange(180) < 30
    (topic,) = topics_of(TopicExplorer.from_estimator(model, texts, n_excerpts=10))
    assert sum(int(document["row"]) < 5 for document in topic["documents"]) == 1
    assert len(topic["documents"]) == 6


def test_topics_that_share_only_their_rare_words_are_not_duplicates():
    X = pd.DataFrame(np.ones((3, 300)), columns=[f"word{i}" for i in range(300)])
    model = NMF(3).fit(X)
    model.components_[:] = 1
    model.components_[0, :30] = model.components_[1, 5:35] = model.components_[2, 30:60] = 5
    neighbours = topics_of(TopicExplorer.from_estimator(model, X))[0]["neighbours"]
    assert [(each["topic"], each["duplicate"]) for each in neighbours] == [(1, True), (2, False)]
    assert neighbours[1]["similarity"] > 0.8


def test_edits_are_keyed_to_the_model_and_not_to_its_documents(stories):
    def key(model, texts=stories.texts):
        return TopicExplorer.from_estimator(model, texts).data["levels"][0]["storageKey"]

    assert key(stories.model) == key(deepcopy(stories.model), stories.texts[::2])
    assert key(stories.model) != key(edit_topics(stories.model, names={0: "pets"}))
    assert key(stories.model) != key(clone(stories.model).fit(stories.texts[1:]))


def test_years_are_shown_over_time_and_other_numbers_as_groups(stories):
    texts = pd.Series(stories.texts, np.arange(100)[::-1])
    years = [1990] * 20 + [1991] * 30 + [1992] * 25 + [1995] * 25
    time = TopicExplorer.from_estimator(stories.model, texts, groups=years).data["breakdowns"][
        "time"
    ]
    assert (time["names"], time["sizes"]) == (["1990", "1991", "1992", "1995"], [20, 30, 25, 25])
    assert time["followsGap"] == [False, False, False, True]
    both = TopicExplorer.from_estimator(
        stories.model, texts, groups=np.arange(100) / 4, bins=4, dates=years, freq="10Y"
    )
    assert [len(axis["names"]) for axis in both.data["breakdowns"].values()] == [4, 1]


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
    pieces = sorted(topic["documents"][0]["pieces"] for topic in topics_of(explorer))
    assert pieces == [["", "dog", ", ", "cat", ""], ["", "tea", ", ", "milk", ""]]


def test_lists_of_tokens_are_quoted_and_marked():
    X = [["cat", "cat", "dog"], ["tea", "milk"]]
    model = make_pipeline(CountVectorizer(analyzer=list), NMF(2)).fit(X)
    topics = topics_of(TopicExplorer.from_estimator(model, X))
    assert sorted(topic["documents"][0]["pieces"][1::2] for topic in topics) == X


def test_modalities_show_the_words_of_the_largest(stories):
    frame = pd.DataFrame({"text": stories.texts, "tag": stories.subjects})
    columns = ColumnTransformer([(name, CountVectorizer(), name) for name in ("tag", "text")])
    model = TopicModel(GibbsLDA(3, random_state=0), columns).fit(frame)
    explorer = TopicExplorer.from_estimator(model, frame, groups="tag")
    assert listed_words(explorer) == top_words(model, 30)
    assert explorer.data["breakdowns"]["groups"]["names"] == ["drinks", "pets", "space"]
    assert len(topics_of(explorer)[0]["documents"][0]["pieces"]) > 10


def test_listed_words_stay_when_the_vocabulary_is_cut(stories, monkeypatch):
    monkeypatch.setattr(_words, "MAX_SEARCHABLE_WORDS", 2)
    monkeypatch.setattr(_words, "MIN_SEARCHABLE_WORDS", 2)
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
    with pytest.raises(ValueError, match="one number for each of the 3 topics"):
        TopicExplorer.from_estimator(stories.model, stories.texts, stability=[1, 1])
    with pytest.raises(ValueError, match="dates holds 'pets', which is not a date"):
        TopicExplorer.from_estimator(stories.model, stories.texts, dates=stories.subjects)
    with pytest.raises(ValueError, match="Pass feature_names"):
        TopicExplorer.from_estimator(NMF(2).fit(np.eye(3)), np.eye(3))
    with pytest.raises(ValueError, match="1,001 groups"):
        TopicExplorer.from_estimator(stories.model, ["cat"] * 1001, groups=np.arange(1001))
