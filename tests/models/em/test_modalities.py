import numpy as np
import pytest
from em_oracle import normalized, one_pass
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import ARTMTransformer
from sklearn_topics.datasets import make_topics
from sklearn_topics.regularizers import SmoothSparsePhi

NAMES = np.array([f"text__w{i}" for i in range(100)] + [f"tag__t{i}" for i in range(4)])


@pytest.fixture(scope="module")
def X():
    planted = make_topics(300, 100, 4, random_state=0)
    return np.c_[planted.data.toarray(), np.eye(4)[planted.mixtures.argmax(axis=1)]]


@pytest.mark.parametrize("interleaved", [False, True])
def test_weighted_modalities_against_numpy(X, interleaved):
    order = np.random.default_rng(0).permutation(104) if interleaved else np.arange(104)
    X, is_tag = X[:, order], order >= 100
    phi = np.random.default_rng(0).random((4, 104))
    for block in (is_tag, ~is_tag):
        phi[:, block] = normalized(phi[:, block])
    model = ARTMTransformer(
        4,
        tau_phi=0,
        tau_theta=0,
        tau_decorrelation=0,
        regularizers=[("smooth", SmoothSparsePhi(30, modalities="tag", topics=[0, 2]))],
        modality_weights={"tag": 5},
        feature_names=NAMES[order],
        init=phi,
        max_iter=3,
        tol=0,
    ).fit(X)
    addition = np.outer([30, 0, 30, 0], is_tag)
    for _ in range(3):
        weighted = X * np.where(is_tag, 5, 1)
        phi, _ = one_pass(weighted, phi, 10, lambda *_: addition, blocks=(is_tag, ~is_tag))
    assert_allclose(model.components_, phi, atol=1e-5)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_tags_are_predicted_from_text(X, method):
    model = ARTMTransformer(4, modality_weights={"tag": 5}, feature_names=NAMES, random_state=0)
    getattr(model.fit(X[:100]), method)(X[:200])
    predicted = model.predict_modality(X[200:], "tag")
    assert_allclose(predicted.sum(axis=1), 1)
    assert (predicted.argmax(axis=1) == X[200:, 100:].argmax(axis=1)).mean() > 0.9
    assert_array_equal(model.predict_modality(X[200:] * (np.arange(104) < 100), "tag"), predicted)
    with pytest.raises(ValueError, match=r"no modality 'author'.*\['text', 'tag'\]"):
        model.predict_modality(X, "author")


def test_a_modality_of_weight_0_has_no_say(X):
    model = ARTMTransformer(4, modality_weights={"tag": 0}, feature_names=NAMES, random_state=0)
    mixtures = model.fit_transform(X)
    assert_allclose(model.transform(X * (np.arange(104) < 100)), mixtures, atol=1e-6)
    assert_allclose(model.components_[:, 100:], np.tile(X[:, 100:].mean(axis=0), (4, 1)), rtol=1e-5)


def test_a_word_with_two_underscores_is_no_modality(X):
    names = ["__init__", "a__b", *map(str, range(102))]
    model = ARTMTransformer(4, feature_names=names, random_state=0).fit(X)
    assert_allclose(model.components_.sum(axis=1), 1)
