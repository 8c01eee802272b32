import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import NMF

from sklearn_topics import ARTMTransformer
from sklearn_topics.metrics import background_ratio, diversity, sparsity, topic_kernels

TOPICS = [[0.5, 0.3, 0.2, 0], [0, 0.1, 0.2, 0.7]]
UNIGRAM = [0.25] * 4


def test_diversity(model_of):
    assert diversity(model_of(TOPICS), top_n=2) == 1
    assert diversity(model_of(TOPICS), top_n=3) == 4 / 6
    assert diversity(model_of([TOPICS[0]] * 4), top_n=2) == 1 / 4


def test_a_dead_topic_flatters_nothing(model_of):
    model = model_of([TOPICS[1], UNIGRAM], dead_topics_=[1])
    assert diversity(model, top_n=2) == 1 / 2
    assert_allclose(sparsity(model)["phi"], [1 / 4, np.nan])
    assert topic_kernels(model).loc[1].tolist() == [0, 0, 0]


def test_sparsity_of_documents():
    X = [[3, 2, 1, 0], [6, 4, 2, 0], [0, 0, 0, 2]]
    table = sparsity(NMF(2, init="nndsvd").fit(X), X)
    assert_allclose(table[["phi", "theta"]], [[1 / 4, 1 / 3], [3 / 4, 2 / 3]])


def test_kernels_weigh_topics_by_size(model_of):
    # p(first topic | word) is 1, 0.9, 0.75 and 0.
    table = topic_kernels(model_of(TOPICS, topic_totals_=[30, 10]), threshold=0.2)
    assert_allclose(table[["size", "purity", "contrast"]], [[3, 1, 2.65 / 3], [2, 0.9, 0.625]])


def test_background_words(model_of):
    # The middle words are shared, and no topic has the last.
    assert background_ratio(model_of(np.c_[TOPICS, [0, 0]])) == 3 / 5
    assert background_ratio(model_of(TOPICS), threshold=0.01) == 1 / 4
    assert background_ratio(model_of(TOPICS, background_topics_=[1])) == 3 / 4


def test_modalities_are_described_apart(model_of):
    names = [*(f"text__{word}" for word in "abcd"), "tags__p", "tags__q"]
    model = model_of(np.c_[TOPICS, [[1, 0], [1, 0]]], feature_names=names)
    assert_allclose(topic_kernels(model), topic_kernels(model_of(TOPICS)))
    assert diversity(model, top_n=1, modality="tags") == 1 / 2
    assert sparsity(model, modality="tags")["phi"].tolist() == [1 / 2, 1 / 2]


@pytest.mark.parametrize("metric", [diversity, topic_kernels, background_ratio])
def test_a_setting_in_place_of_the_documents_is_not_ignored(model_of, metric):
    with pytest.raises(TypeError, match="by keyword"):
        metric(model_of(TOPICS), 10)


def test_the_kernels_of_bigartms_published_run(corpora, referee):
    model = ARTMTransformer(
        15,
        tau_phi=-0.1,
        tau_theta=-0.15,
        tau_decorrelation=1.5e5,
        init=np.load(corpora / "kos/bigartm_start.npy"),
        max_iter=15,
        max_doc_update_iter=1,
        tol=0,
    ).fit(referee.load_counts("kos")[0])
    kernel = topic_kernels(model, threshold=0.3).mean()
    assert kernel["size"] == pytest.approx(396.4, abs=0.2)
    assert_allclose(kernel[["purity", "contrast"]], [0.359, 0.525], atol=6e-4)
    assert sparsity(model)["phi"].mean() == pytest.approx(0.469, abs=6e-4)
