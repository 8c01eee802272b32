import pickle
import sqlite3
from collections import Counter
from contextlib import closing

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
    offsets, table = vectorizer._token_columns(TEXTS)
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
        ({}, [("Kettle", "It broke within a week of use")], "rows of 2 columns"),
        ({}, [["1", "It broke within a week of use"]] * 2, "rows of 2 columns"),
        ({"language": []}, TEXTS, "list of such codes"),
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


FOOTER = " Confidential message: notify the sender and delete every copy."
PAPERS = [f"deep neural network for task{i % 5} message message" for i in range(50)]


@pytest.mark.parametrize("parameters", [{}, {"ngram_range": (1, 2)}, {"phrases": True}])
def test_a_footer_is_dropped_and_a_common_subject_is_not(parameters):
    vectorizer = TopicVectorizer(**parameters).fit([text + FOOTER for text in PAPERS])
    kept = set(" ".join(vectorizer.vocabulary_).split())
    assert {"deep", "neural", "network", "message"} <= kept
    assert not {"notify", "sender", "delete"} & kept
    assert vectorizer.dropped_words_["delete"]["reason"] == "boilerplate"


def test_a_repeated_text_is_no_boilerplate():
    assert "sender" in vocabulary([FOOTER] * 90 + PAPERS[:10])
    assert "sender" in vocabulary([text + FOOTER for text in PAPERS], max_df=1.0)


def test_dropped_words_are_reported_by_count_and_reason():
    texts = ["the cat cat dog emu", "the the cat dog dog emu", "the cat cat owl"]
    report = TopicVectorizer(min_df=2, max_df=2, max_features=1).fit(texts).dropped_words_
    assert [(word, *row.values()) for word, row in report.items()] == [
        ("cat", 5, 3, "max_df"),
        ("the", 4, 3, "stop_words"),
        ("emu", 2, 2, "max_features"),
        ("owl", 1, 1, "min_df"),
    ]


def test_the_report_is_bounded():
    report = TopicVectorizer(min_df=20).fit(TEXTS).dropped_words_
    assert Counter(row["reason"] for row in report.values())["min_df"] == 50


@pytest.mark.parametrize(("name", "value"), [("max_df", 1), ("min_df", 1.0)])
def test_a_limit_of_the_wrong_type_is_reported(name, value):
    with pytest.warns(UserWarning, match=f"{name}={value} drops"):
        TopicVectorizer(**{name: value}).fit(["cats dogs", "cats"])


@pytest.mark.parametrize("row_type", [None, sqlite3.Row, lambda cursor, row: list(row)])
def test_rows_of_one_column_are_texts(row_type):
    query = "VALUES ('The kettle broke in a week'), (NULL), ('My parcel came to me late')"
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = row_type
        vectorizer = TopicVectorizer()
        assert vectorizer.fit_transform(database.execute(query)).shape == (3, 5)
    assert "kettle" in vectorizer.vocabulary_


def test_short_lists_and_tuples_of_tokens_are_no_rows():
    assert vocabulary([["New York"], ["R"]]) == ["new york", "r"]
    assert vocabulary([("New York", "R"), ("C", "R")]) == ["c", "new york", "r"]


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("en", "U.K. govern-\nment bit.ly/map tea_x000D_", "govern ment bit ly map tea_x000d"),
        ("de", "Das Recht der Katze", "katze"),
        ("tr", "Instagram instagram", "ınstagram instagram"),
        ("fa", "کتاب\u200cها", "کتاب\u200cها"),
        ("ja", "図書館", "図書 書館"),
        ("zh", "臺灣的經濟", "灣的 經濟"),
    ],
)
def test_a_vectorizer_of_format_1_reads_as_it_did_until_it_is_refitted(language, text, terms):
    """The terms are those that version 0.1.0 finds."""
    columns = {term: column for column, term in enumerate(terms.split())}
    learned = {"_shown_stems": {}, "_phrase_rounds": [], "_weigher": None}
    state = vars(TopicVectorizer(language=language)) | learned | {"_sklearn_topics_format": 1}
    old = TopicVectorizer.__new__(TopicVectorizer)
    old.__setstate__(state | {"language_": language, "vocabulary_": columns})
    old = pickle.loads(pickle.dumps(old))
    assert old.build_analyzer()(text) == terms.split()
    assert old.transform([text]).toarray().tolist() == [[1] * len(columns)]
    assert old.fit([text]).build_analyzer()(text) != terms.split()
