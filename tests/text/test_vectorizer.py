import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import skops.io
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics.text import TopicVectorizer

RNG = np.random.default_rng(0)
TEXTS = [
    " ".join(f"w{i}" for i in RNG.zipf(1.3, RNG.integers(40)) % 500)
    + RNG.choice(["", " the hard disks", " Café, studies", " studied 北京大学"])
    for _ in range(120)
]
SETTINGS = [
    {},
    {"phrases": True, "word_forms": "stem"},
    {"ngram_range": (1, 2), "max_features": 50},
    {"language": "zh"},
]


def vocabulary(texts, **parameters):
    return TopicVectorizer(**parameters).fit(texts).get_feature_names_out().tolist()


@pytest.mark.parametrize(
    "parameters",
    [
        {"min_df": 1, "max_df": 1.0},
        {"min_df": 3, "max_df": 0.3, "binary": True},
        {"min_df": 0.05, "max_df": 20, "dtype": np.float32},
        {"min_df": 1, "max_df": 1.0, "max_features": 3},
        {"vocabulary": ["w3", "the", "absent"]},
        {"vocabulary": {"w1": 1, "w2": 0}},
    ],
)
def test_parameters_mean_what_they_do_in_count_vectorizer(parameters):
    ours = TopicVectorizer(stop_words=None, tokenizer=str.split, **parameters)
    theirs = CountVectorizer(tokenizer=str.split, token_pattern=None, **parameters)
    counts, expected = ours.fit_transform(TEXTS), theirs.fit_transform(TEXTS)
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert counts.dtype == expected.dtype
    assert (counts != expected).nnz == 0


@pytest.mark.parametrize("parameters", SETTINGS)
def test_every_way_of_counting_agrees(parameters):
    vectorizer = TopicVectorizer(**parameters)
    counts = vectorizer.fit_transform(TEXTS)
    assert sp.csr_array((counts.data, counts.indices, counts.indptr)).has_canonical_format
    assert counts.data.all()
    assert (counts != vectorizer.transform(TEXTS)).nnz == 0

    analyze, words = vectorizer.build_analyzer(), vectorizer.get_feature_names_out()
    offsets, table = vectorizer._token_table(TEXTS)
    for row, text in enumerate(TEXTS):
        terms = analyze(text)
        assert counts[row].toarray()[0].tolist() == list(map(Counter(terms).__getitem__, words))
        columns = table[offsets[row] : offsets[row + 1]]
        expected = [term for term in terms if term in vectorizer.vocabulary_]
        assert words[columns[columns >= 0]].tolist() == expected


@pytest.mark.parametrize("parameters", SETTINGS)
def test_saving(parameters):
    vectorizer = TopicVectorizer(**parameters)
    counts = vectorizer.fit_transform(TEXTS)
    trusted = ["sklearn_topics.text.TopicVectorizer"]
    for loaded in (
        pickle.loads(pickle.dumps(vectorizer)),
        skops.io.loads(skops.io.dumps(vectorizer), trusted=trusted),
    ):
        assert (loaded.transform(TEXTS) != counts).nnz == 0


@pytest.mark.parametrize("parameters", [{}, {"word_forms": "stem"}, {"phrases": True}])
def test_a_saved_vectorizer_holds_no_dropped_word(parameters):
    vectorizer = TopicVectorizer(**parameters).fit([*TEXTS, "swordfish password " * 9])
    assert b"swordfish" not in pickle.dumps(vectorizer)


@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        lambda texts: np.array(texts, object),
        lambda texts: pd.Series(texts, index=[5, 3, 9]),
        lambda texts: pd.Series(texts, dtype="string"),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame({"text": texts}),
        lambda texts: [text.split() if text else np.nan for text in texts],
        lambda texts: [text and text.encode() for text in texts],
    ],
)
def test_containers_and_missing_values(container):
    counts = TopicVectorizer().fit_transform(container(["cats cats", None, "émus"]))
    assert counts.toarray().tolist() == [[2, 0], [0, 0], [0, 1]]


def test_twenty_documents_lose_their_rare_words_and_keep_their_common_ones():
    texts = [f"report cats dogs rare{i}" for i in range(12)] + ["report stocks bonds"] * 8
    assert vocabulary(texts) == ["bonds", "cats", "dogs", "report", "stocks"]


def test_automatic_limits_never_take_most_of_the_text():
    assert vocabulary(["cats dogs"] * 60) == ["cats", "dogs"]
    assert len(vocabulary([f"a{i} b{i} shared{i // 2}" for i in range(20)])) == 50
    assert len(vocabulary([f"a{i}" for i in range(300)])) == 300
    assert vocabulary(["cats dogs", "cats"]) == ["cats", "dogs"]


def test_missing_values_do_not_move_the_automatic_limits():
    assert vocabulary(TEXTS + [None] * 5000) == vocabulary(TEXTS)


def test_a_word_asked_for_is_no_stop_word():
    counts = TopicVectorizer(vocabulary=["rust", "go"]).fit_transform(["Go or go"])
    assert counts.toarray().tolist() == [[0, 2]]


def test_growing_appends_columns():
    vectorizer = TopicVectorizer(max_features=4).fit(["mice dogs"])
    vectorizer.grow_vocabulary(["dogs zebras zebras cats cats emus"]).grow_vocabulary(
        ["owls", None]
    )
    assert vectorizer.get_feature_names_out().tolist() == ["dogs", "mice", "cats", "zebras"]
    assert vectorizer.transform(["cats dogs"]).toarray().tolist() == [[1, 0, 1, 0]]


def test_growing_keeps_the_weights_of_known_words():
    vectorizer = TopicVectorizer(weighting="log_entropy").fit(["mice dogs", "dogs"])
    before = vectorizer.transform(["mice dogs"]).toarray()[0].tolist()
    vectorizer.grow_vocabulary(["mice cats", "mice"]).grow_vocabulary([])
    after = vectorizer.transform(["mice dogs", "cats"]).toarray().tolist()
    assert after == [[*before, 0], [0, 0, 1]]


def test_scikit_learn_settings():
    with config_context(sparse_interface="sparray", transform_output="pandas"):
        assert isinstance(TopicVectorizer().fit_transform(TEXTS), sp.csr_array)
    pipeline = make_pipeline(TopicVectorizer(), TruncatedSVD(2)).set_output(transform="pandas")
    assert isinstance(clone(pipeline).fit_transform(TEXTS), pd.DataFrame)


@pytest.mark.parametrize(
    ("parameters", "X", "message"),
    [
        ({}, "one text", "iterable of texts, got a str"),
        ({}, pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        ({}, sp.csr_array((3, 1)), "is a matrix"),
        ({}, ["cats", 42], "Document 1 is 42"),
        ({}, [["cats", 42]], "token must be a string"),
        ({}, [], "No word is left of 0"),
        ({}, ["the 42"], "nothing but stop words"),
        ({"min_df": 2}, ["cats", "dogs"], "Lower min_df"),
        ({"min_df": 5, "max_df": 2}, TEXTS, "fewer documents than min_df"),
        ({"max_df": 1.5}, TEXTS, "max_df"),
        ({"min_df": "many"}, TEXTS, "min_df"),
        ({"language": "german"}, TEXTS, "ISO 639-1"),
        ({"language": "xx"}, TEXTS, "no stop words for language='xx'"),
        ({"language": "ja", "word_forms": "stem"}, TEXTS, "no stemmer"),
        ({"language": "ja", "word_forms": "lemma"}, TEXTS, "no lemmas"),
        ({"stop_words": "german"}, TEXTS, "language="),
        ({"stop_words": [1]}, TEXTS, "stop_words"),
        ({"word_forms": True}, TEXTS, "word_forms"),
        ({"ngram_range": (2, 1)}, TEXTS, "ngram_range"),
        ({"ngram_range": (1, 2), "phrases": True}, TEXTS, "leave out ngram_range"),
        ({"tokenizer": str.strip}, TEXTS, "list of tokens"),
        ({"vocabulary": ["a", "a"]}, TEXTS, "none twice"),
        ({"vocabulary": {"a": 1}}, TEXTS, "from 0"),
        ({"dtype": np.int8}, ["cats " * 200], "does not fit"),
    ],
)
def test_errors_name_their_cause(parameters, X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TopicVectorizer(**parameters).fit_transform(X)


def test_a_failed_fit_changes_nothing():
    vectorizer = TopicVectorizer()
    with pytest.raises(ValueError, match="No word"):
        vectorizer.fit(["the"])
    with pytest.raises(NotFittedError):
        vectorizer.transform(["cats"])
