import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_topics.datasets import make_topics
from sklearn_topics.metrics import coherence
from sklearn_topics.text import TopicVectorizer

TEXTBOOK = ["npmi", "uci", "umass", "cv"]
MEASURES = ["smoothed_npmi", *TEXTBOOK]
NOTHING = {"smoothed_npmi": 0, "npmi": -1, "uci": np.log(1e-12), "umass": np.log(1e-12), "cv": 0}
TEXTS = ["a b a c x b", "b c", "x", ""]
# Word 0 is in four documents, word 1 in two, and both in one.
PAIR = np.array([[2, 1, 0], [1, 0, 0], [1, 0, 0], [3, 0, 0], [0, 1, 0], *[[0, 0, 0]] * 5])


@pytest.fixture
def text_model(model_of):
    def make(words, **options):
        counts = CountVectorizer(token_pattern=r"\w+", vocabulary=words, **options).fit(TEXTS)
        return make_pipeline(counts, model_of([np.arange(len(words), 0, -1)]))

    return make


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("smoothed_npmi", np.log(1.25 / 1.05) / -np.log(1.25 / 10.5)),
        ("npmi", np.log(0.1 / 0.08) / -np.log(0.1)),
        ("uci", np.log(0.1 / 0.08)),
        ("umass", np.log(1 / 4)),
    ],
)
def test_one_pair_by_hand(model_of, measure, expected):
    assert_allclose(coherence(model_of([[3, 2, 1]]), PAIR, measure, top_n=2), [expected])


@pytest.mark.parametrize(
    ("measure", "expected"), [("uci", 0.1934116917), ("npmi", 0.1890131369), ("cv", 0.7629345372)]
)
def test_exact_windows(text_model, model_of, measure, expected):
    model = text_model(["a", "b", "c"])
    assert_allclose(coherence(model, TEXTS, measure, window=3), [expected], atol=1e-9)
    assert_allclose(coherence(model, iter(TEXTS), measure, window=3), [expected], atol=1e-9)
    tokens = [text.split() for text in TEXTS]
    bare = coherence(model_of([[3, 2, 1]]), tokens, measure, window=3, feature_names=list("abc"))
    assert_allclose(bare, [expected], atol=1e-9)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_window_longer_than_every_text_is_the_document(text_model, measure):
    model = text_model(["a", "b", "c"])
    by_document = coherence(model, iter(TEXTS), measure, window=None)
    assert_allclose(coherence(model, TEXTS, measure, window=10**30), by_document)


def test_only_cv_slides_a_window_unasked(text_model):
    model, texts = text_model(["a", "b", "c"]), [*TEXTS, "a " + "x " * 150 + "c"]
    assert coherence(model, texts, "cv") == coherence(model, texts, "cv", window=110)
    assert coherence(model, texts, "cv") != coherence(model, texts, "cv", window=None)
    assert coherence(model, texts, "npmi") == coherence(model, texts, "npmi", window=None)


def test_a_phrase_stands_where_it_starts(text_model):
    model = text_model(["new york", "city"], ngram_range=(1, 2), stop_words=["the"])
    # Of five windows, one holds the phrase, three the word, and one both.
    value = coherence(model, ["New York the city x x", "x", ""], "uci", window=3)
    assert_allclose(value, [np.log(0.2 / (0.2 * 0.6))])


def test_our_vectorizers_ngrams_stand_where_they_start(model_of):
    counts = TopicVectorizer(vocabulary=["red wine", "cheese"], ngram_range=(1, 2)).fit(TEXTS)
    model = make_pipeline(counts, model_of([[2, 1]]))
    value = coherence(model, ["Red wine with cheese, figs, nuts", "red, wine", ""], "uci", window=3)
    assert_allclose(value, [np.log(0.2 / (0.2 * 0.6))])


def test_npmi_agrees_with_the_referee(model_of, referee):
    planted = make_topics(200, n_topics=5, random_state=0)
    values = coherence(model_of(planted.topics), planted.data, "npmi")
    assert values.mean() == pytest.approx(referee.npmi(planted.topics, planted.data))


@pytest.mark.parametrize("measure", MEASURES)
def test_missing_words_and_dead_topics_earn_nothing(model_of, measure):
    model = model_of([[2, 1, 0], [1, 0, 0], [0, 0, 0], [2, 1, 0]], dead_topics_=[3])
    values = coherence(model, PAIR, measure, top_n=2)
    assert values[0] > NOTHING[measure]
    assert_allclose(values[1:], NOTHING[measure])
    assert_allclose(coherence(model, np.zeros((3, 3)), measure), NOTHING[measure])


@pytest.mark.parametrize("measure", ["smoothed_npmi", "npmi", "uci", "umass"])
def test_a_top_word_that_the_reference_lacks(model_of, measure):
    assert_allclose(coherence(model_of([[2, 0, 1]]), PAIR, measure, top_n=2), NOTHING[measure])


def test_words_that_are_everywhere_are_independent(model_of):
    assert coherence(model_of([[2, 1]]), np.ones((4, 2)), "npmi") == 0


@pytest.mark.parametrize("measure", MEASURES)
def test_topics_are_scored_independently(model_of, measure):
    planted = make_topics(50, n_topics=3, random_state=0)
    values = coherence(model_of(planted.topics), planted.data, measure)
    repeated = coherence(model_of(planted.topics[[1, 1]]), planted.data, measure)
    assert_allclose(repeated, values[1])


@pytest.mark.parametrize("measure", TEXTBOOK)
def test_repeating_the_documents_changes_nothing(model_of, measure):
    planted = make_topics(30, n_topics=3, random_state=0)
    model, repeated = model_of(planted.topics), sp.vstack([planted.data] * 10)
    assert_allclose(coherence(model, repeated, measure), coherence(model, planted.data, measure))


def test_only_presence_counts(model_of):
    stored_zero_and_duplicate = sp.csr_array(([0.4, 0.4, 2, 0, 1], [1, 1, 0, 1, 0], [0, 3, 5, 5]))
    model = model_of([[2, 1]])
    assert_array_equal(
        coherence(model, stored_zero_and_duplicate), coherence(model, [[1, 1], [1, 0], [0, 0]])
    )


@pytest.mark.parametrize("estimator", [LatentDirichletAllocation, NMF, TruncatedSVD])
def test_pipelines_of_scikit_learn(estimator):
    texts = ["cat dog pet", "cat dog", "tea milk cup", "tea milk", "dog pet"]
    steps = CountVectorizer(), TfidfTransformer(), estimator(2, random_state=0)
    model = make_pipeline(*steps).fit(texts)
    values = coherence(model, texts, top_n=2)
    assert_array_equal(values, coherence(model[-1], model[0].transform(texts), top_n=2))
    assert (values > 0).all()


def test_modalities_are_judged_apart(model_of):
    names = ["tags__p", "tags__q", "text__a", "text__b", "text__c"]
    model, X = model_of([[9, 9, 3, 2, 1]], feature_names=names), np.c_[PAIR[:, [0, 0]], PAIR]
    assert coherence(model, X, top_n=2) == coherence(model_of([[3, 2, 1]]), PAIR, top_n=2)
    assert coherence(model, X, "npmi", modality="tags") == pytest.approx(1)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.ones((2, 7)), {}, "7 columns"),
        ([[1, np.nan, 0]], {}, "NaN"),
        (TEXTS, {}, "strings"),
        (pd.DataFrame(PAIR, columns=list("cba")), {}, "in their order"),
        (PAIR, {"measure": "c_v"}, "measure must be one of"),
        (PAIR, {"top_n": 1}, "top_n"),
        (PAIR, {"window": 1}, "window"),
        (PAIR, {"window": 10}, "order of the words"),
        (sp.csr_array(PAIR), {"window": 10}, "order of the words"),
        (TEXTS, {"window": 10}, "list of words"),
        ([], {"window": 10}, "no documents"),
    ],
)
def test_bad_input(model_of, X, options, message):
    with pytest.raises(ValueError, match=message):
        coherence(model_of([[3, 2, 1]], feature_names_in_=list("abc")), X, **options)


def test_too_many_top_words_are_refused(model_of):
    with pytest.raises(ValueError, match="too large"):
        coherence(model_of(np.ones((2, 20_000))), np.ones((1, 20_000)), top_n=20_000)


@pytest.mark.parametrize("options", [{}, {"phrases": True}])
def test_our_vectorizer_gives_the_windows_of_its_analyser(options):
    texts = ["New York has cats, dogs and mice", None, "Dogs chase cats", "Tea in New York"] * 9
    selector = FunctionTransformer(lambda X: X[:, 1:], feature_names_out=lambda _, names: names[1:])
    model = make_pipeline(TopicVectorizer(**options), selector, NMF(2, random_state=0)).fit(texts)
    words = model[0].get_feature_names_out()[1:]
    tokens = map(model[0].build_analyzer(), texts)
    expected = coherence(model[-1], tokens, "npmi", 3, window=2, feature_names=words)
    assert_array_equal(coherence(model, iter(texts), "npmi", 3, window=2), expected)


@pytest.mark.parametrize("in_columns", [True, False])
def test_windows_follow_the_vectorizer_of_a_modality(model_of, in_columns):
    tags = CountVectorizer(vocabulary=["xx"])
    text = CountVectorizer(token_pattern=r"\w+", vocabulary=list("abc"))
    if in_columns:
        X = pd.DataFrame({"body": TEXTS, "tag": "xx"})
        parts = ColumnTransformer([("tags", tags, "tag"), ("text", text, "body")])
    else:
        X, parts = TEXTS, FeatureUnion([("tags", tags), ("text", text)])
    model = make_pipeline(parts.fit(X), model_of([[9, 3, 2, 1]]))
    assert_allclose(coherence(model, X, "npmi", window=3), [0.1890131369], atol=1e-9)


@pytest.mark.parametrize("window", [None, 3])
def test_a_frame_of_texts_is_not_read_as_its_column_names(text_model, window):
    model, frame = text_model(["a", "b", "c"]), pd.DataFrame({"text": TEXTS})
    expected = coherence(model, TEXTS, window=window)
    assert_array_equal(coherence(model, frame, window=window), expected)
    with pytest.raises(ValueError, match="Pass that column"):
        coherence(model, frame.assign(year=2000), window=window)
