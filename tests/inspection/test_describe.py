import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.linalg import block_diag
from sklearn.decomposition import TruncatedSVD
from subjects import TEXTS, topic_of, with_topics

from sklearn_topics import NMF, ARTMTransformer
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import describe_topics, top_words
from sklearn_topics.metrics import coherence


def test_figures_match_the_planted_subjects(model):
    texts = ["", *TEXTS, "  "]
    table = describe_topics(model, iter(texts))
    assert table["words"].tolist() == [", ".join(words) for words in top_words(model)]
    assert_allclose(table["coherence"], coherence(model, texts))
    assert table.attrs["n_empty_documents"] == 2
    assert not table["junk"].any()
    by_subject = table.loc[list(topic_of(model).values())]
    assert by_subject["n_documents"].tolist() == [30, 20, 10]
    assert_allclose(by_subject["share"], [1 / 2, 1 / 3, 1 / 6], atol=0.07)
    assert [label.split(",")[0] for label in by_subject["label"]] == ["cat", "tea", "moon"]


def test_a_topic_that_these_documents_lack_is_not_junk(model):
    assert not describe_topics(model, TEXTS[:30])["junk"].any()
    with pytest.raises(ValueError, match="X holds no documents"):
        describe_topics(model, [])


def test_share_counts_tokens_and_exclusivity_counts_sharing():
    model = with_topics([[1, 1, 0], [0, 1, 1], [0, 0, 0]])
    table = describe_topics(model, [[9, 9, 0], [0, 1, 1]], feature_names=["cat", "the", "tea"])
    assert_allclose(table["share"], [0.9, 0.1, 0], atol=1e-3)
    assert_allclose(table["exclusivity"], [0.75, 0.75, 0])
    assert table["junk_reason"].tolist() == ["", "", "dead"]


def test_signed_topics_show_both_ends_even_without_documents():
    model = with_topics([[0.6, -0.8]], TruncatedSVD)
    table = describe_topics(model, feature_names=["hot", "cold"])
    assert table.loc[0, ["words", "opposite_words"]].tolist() == ["hot", "cold"]
    assert "coherence" not in table


@pytest.mark.parametrize(
    ("words", "n_documents", "reason"),
    [
        ("ax max g9v b8f a86", 100, "debris"),
        ("max bhj giz bxn chz", 6, "debris"),
        ("php css sql xml jsp", 100, ""),
        ("股票 基金 市场 银行 投资", 6, ""),
        ("jpeg image colour format quality", 1, "few documents"),
    ],
)
def test_junk(words, n_documents, reason):
    words = [*words.split(), "cats", "dogs", "hamster", "rabbit", "parrot", "kitten"]
    topics = np.array([[1] * 5 + [0] * 6, [0] * 5 + [1] * 6])
    X = np.repeat(topics * [[100 / n_documents], [1]], [n_documents, 100], axis=0)
    X = np.random.default_rng(0).poisson(3 * X)
    table = describe_topics(with_topics(topics), X, feature_names=words)
    assert table["junk_reason"].tolist() == [reason, ""]
    assert table["junk"].tolist() == [bool(reason), False]


def test_a_subject_with_one_long_document_is_not_junk():
    X = np.repeat([[500, 500, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]], [1, 20, 100], axis=0)
    model = with_topics([[1, 1, 0, 0], [0, 0, 1, 1]])
    table = describe_topics(model, X, feature_names=["jpeg", "image", "cats", "dogs"])
    assert not table["junk"].any()


def test_the_encoded_files_of_newsgroups_are_junk(referee):
    texts, _ = referee.load_texts("newsgroups")
    counts, words = referee.count_words(texts[::3])
    model = NMF(10, random_state=0).fit(counts)
    table = describe_topics(model, counts, feature_names=words)
    debris = table[table["words"].str.startswith("max,")]
    assert debris["junk_reason"].tolist() == ["debris"]
    assert table["junk_reason"].tolist().count("debris") == 1


def test_words_that_avoid_each_other_are_incoherent():
    X = np.repeat(np.eye(4), 50, axis=0)
    words = ["cats", "moon", "milk", "vote"]
    table = describe_topics(with_topics([[1, 1, 1, 1]]), X, feature_names=words)
    assert table["junk_reason"].tolist() == ["incoherent"]


def test_a_vocabulary_of_codes_is_not_debris():
    table = describe_topics(with_topics([[1, 1, 1]]), feature_names=["tp53", "brca1", "cd4"])
    assert not table["junk"].any()


@pytest.mark.parametrize(
    ("largest", "reasons"), [(np.inf, ["boilerplate", ""]), (1, ["repeated text"] * 2)]
)
def test_a_copied_text_is_boilerplate_and_long_documents_are_not(largest, reasons):
    rng = np.random.default_rng(0)
    topics = np.repeat(np.eye(2), 30, axis=1)
    copied, written = np.tile(rng.integers(1, 4, 30), (20, 1)), rng.poisson(20, (20, 30))
    X = np.minimum(block_diag(copied, written), largest)
    words = ["word" + "s" * number for number in range(60)]
    table = describe_topics(with_topics(topics), X, feature_names=words)
    assert table["junk_reason"].tolist() == reasons


@pytest.mark.parametrize(("n_copies", "reason"), [(0, ""), (5, ""), (400, "repeated text")])
def test_a_topic_that_near_copies_fill_is_junk(n_copies, reason):
    rng = np.random.default_rng(0)
    copies = np.tile(np.arange(80) < 8, (n_copies, 1)) + np.eye(80)[rng.integers(40, size=n_copies)]
    topics = np.kron(np.eye(2), np.linspace(0.4, 0.1, 40))
    X = np.vstack([copies, rng.poisson(topics.repeat(200, axis=0))])
    words = ["word" + "s" * number for number in range(80)]
    table = describe_topics(with_topics(topics), X, feature_names=words)
    assert table["junk_reason"].tolist() == [reason, ""]


@pytest.mark.parametrize("estimator", [NMF, ARTMTransformer])
@pytest.mark.parametrize(("n_documents", "length", "binary"), [(400, 100, False), (4000, 6, True)])
def test_topics_of_shuffled_words_are_no_better_than_chance(estimator, n_documents, length, binary):
    planted = make_topics(n_documents, n_topics=6, document_length=length, random_state=0)
    entries = planted.data.tocoo()
    rows, columns = np.repeat(entries.row, entries.data), np.repeat(entries.col, entries.data)

    def reasons(columns):
        X = sp.csr_array((np.ones(len(rows)), (rows, columns)), entries.shape)
        X = X.sign() if binary else X
        model = estimator(6, random_state=0).fit(X)
        return describe_topics(model, X, feature_names=planted.feature_names)["junk_reason"]

    assert (reasons(columns) == "").all()
    assert (reasons(np.random.default_rng(0).permutation(columns)) == "chance").mean() > 0.6
