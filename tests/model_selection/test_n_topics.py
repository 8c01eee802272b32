import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from pandas.testing import assert_frame_equal
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from subjects import TEXTS, short_texts

from sklearn_topics import LSI, NMF, PLSA, ARTMTransformer, EmbeddingTopics, GibbsLDA, TopicModel
from sklearn_topics.datasets import make_topics
from sklearn_topics.model_selection import select_n_topics


@pytest.fixture(scope="module")
def planted():
    return make_topics(150, n_words=300, n_topics=4, random_state=0)


@pytest.fixture(scope="module")
def texts(planted):
    return [" ".join(np.repeat(planted.feature_names, row)) for row in planted.data.toarray()]


@pytest.mark.parametrize("n_topics", [5, 12, 30])
def test_planted_counts_are_recovered(n_topics):
    X = make_topics(n_topics=n_topics, random_state=0).data
    assert select_n_topics(ARTMTransformer(), X).n_components == pytest.approx(n_topics, rel=0.2)


@pytest.mark.parametrize("estimator", [PLSA, GibbsLDA, NMF, LatentDirichletAllocation])
def test_every_score_marks_the_planted_count(planted, estimator):
    result = select_n_topics(estimator(), planted.data, [12, 2, 4, 4])
    scores = result.scores
    assert scores.index.tolist() == [2, 4, 12]
    assert result.n_components == scores["coherence"].idxmax() == 4
    if estimator is not LatentDirichletAllocation:  # whose random start can miss a topic
        assert scores["stability"].idxmax() == 4
    assert scores["diversity"][4] > scores["diversity"][12]
    if estimator is NMF:
        assert scores["perplexity"].isna().all()
    else:
        assert scores["perplexity"][4] < scores["perplexity"][2]


def test_the_order_of_documents_and_the_threads_change_nothing(planted):
    by_subject = np.argsort(planted.mixtures.argmax(axis=1))
    shuffled = select_n_topics(PLSA(), planted.data, [2, 4, 8], n_jobs=1)
    in_order = select_n_topics(PLSA(), planted.data[by_subject], [2, 4, 8], n_jobs=4)
    assert_frame_equal(in_order.scores, shuffled.scores, check_exact=True)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda counts: TopicModel(PLSA(), counts, n_components=7),
        lambda counts: make_pipeline(counts, "passthrough", PLSA(), LogisticRegression()),
        lambda counts: make_pipeline(make_pipeline(counts), make_pipeline(PLSA())),
    ],
)
def test_each_text_is_read_once(texts, wrap):
    read = []
    model = wrap(CountVectorizer(analyzer=lambda text: read.append(text) or text.split()))
    assert select_n_topics(model, iter(texts), [2, 4, 8]).n_components == 4
    assert read == texts


def test_an_embedding_model_encodes_each_text_once(texts):
    encoded = []

    def encode(batch):
        encoded.extend(batch)
        return HashingVectorizer(n_features=64).transform(batch).toarray()

    result = select_n_topics(EmbeddingTopics(encoder=encode), texts, [2, 4, 12])
    assert result.n_components == 4
    # Each of the nine fits may probe the encoder with one text.
    assert len(texts) <= len(encoded) <= len(texts) + 9


def test_a_frozen_vectorizer_is_not_refitted(texts):
    counts = CountVectorizer().fit([*texts, "extra"])
    select_n_topics(make_pipeline(FrozenEstimator(counts), PLSA()), texts, [2])
    assert "extra" in counts.vocabulary_


def test_frames_and_lists_are_read_as_matrices(planted):
    expected = select_n_topics(LSI(), planted.data, [3]).scores
    dense = planted.data.toarray()
    for X in (dense.tolist(), pd.DataFrame(dense, columns=planted.feature_names)):
        assert_frame_equal(select_n_topics(LSI(), X, [3]).scores, expected)


def test_a_small_corpus_gets_few_counts(texts):
    assert select_n_topics(TopicModel(), [*texts[:20], "", None]).scores.index.tolist() == [2, 3, 4]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.eye(9), {"n_components": 5}, "list the counts"),
        (np.eye(9), {"n_components": []}, "list the counts"),
        (np.eye(9), {"n_components": [0, 5]}, "n_components"),
        (np.eye(9), {"cv": 1}, "cv"),
        (np.eye(9, 2), {}, "at least 3 documents with words"),
        (["some", "raw", "texts"], {}, "TopicModel"),
    ],
)
def test_bad_input(X, options, message):
    with pytest.raises(ValueError, match=message):
        select_n_topics(PLSA(), X, **options)


def test_a_model_without_topics_is_refused(texts):
    with pytest.raises(TypeError, match="no topic model"):
        select_n_topics(CountVectorizer(), texts)


@pytest.mark.parametrize(
    ("estimator", "fewest"),
    [
        (GibbsLDA(seed_words=[["cat"], ["tea"], ["moon"]]), 3),
        (ARTMTransformer(seed_words={4: ["cat"]}, n_background_topics=2), 7),
    ],
)
def test_default_counts_leave_room_for_seeded_and_background_topics(estimator, fewest):
    assert select_n_topics(TopicModel(estimator), TEXTS).scores.index[0] == fewest


def test_nmf_is_not_left_to_coherence_on_skewed_subjects():
    assert select_n_topics(NMF(), short_texts(1500, 20)).n_components >= 20


def test_short_texts_with_many_skewed_subjects():
    result = select_n_topics(ARTMTransformer(), short_texts(2400, 120))
    assert result.n_components == pytest.approx(120, rel=0.25)
    low, high = result.n_components_range
    assert 60 <= low <= result.n_components <= high <= 230


def test_large_counts_are_not_tried_once_the_scores_fall():
    result = select_n_topics(PLSA(), make_topics(1000, n_topics=6, random_state=0).data)
    assert result.n_components == 6
    assert {5, 6, 8} <= set(result.scores.index)
    assert result.scores.index.max() == 40


def test_copies_do_not_raise_the_count(planted):
    copied = sp.vstack([planted.data] * 5)
    assert select_n_topics(ARTMTransformer(), copied, [2, 4, 10, 40]).n_components == 4


def test_a_model_of_a_data_frame(texts):
    frame = pd.DataFrame({"party": ["left", "right"] * 75, "body": texts})
    model = TopicModel(text="body", prevalence=["party"])
    assert select_n_topics(model, frame, [2, 4, 8]).n_components == 4
