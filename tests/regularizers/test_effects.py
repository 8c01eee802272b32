"""Each regularizer moves a model of planted data in the promised direction, untuned."""

import numpy as np
import pytest

from sklearn_topics import ARTMTransformer
from sklearn_topics import regularizers as r
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import top_words
from sklearn_topics.metrics import coherence

pytestmark = pytest.mark.filterwarnings("error")

PLANTED = make_topics(400, 300, 5, document_length=40, topic_word_prior=0.2, random_state=0)
X = PLANTED.data.toarray()


def fit(regularizer=None, X=X, n_components=5, **parameters):
    plain = {"tau_phi": 0, "tau_theta": 0, "tau_decorrelation": 0, "random_state": 0}
    return ARTMTransformer(
        n_components, regularizers=[("it", regularizer)], **plain | parameters
    ).fit(X)


def zeros(array):
    return (array == 0).mean()


def test_smooth_sparse_phi():
    assert zeros(fit(r.SmoothSparsePhi()).components_) > zeros(fit().components_) + 0.15
    assert fit(r.SmoothSparsePhi(1)).components_.min() > 1e-4


def test_smooth_sparse_theta():
    assert zeros(fit(r.SmoothSparseTheta()).transform(X)) > zeros(fit().transform(X)) + 0.15
    assert fit(r.SmoothSparseTheta(1)).transform(X).min() > 0.01


def test_decorrelate_phi():
    def overlap(model):
        return np.triu(model.components_ @ model.components_.T, 1).sum()

    assert overlap(fit(r.DecorrelatePhi())) < 0.8 * overlap(fit())


def test_improve_coherence():
    def mean_coherence(regularizer):
        return coherence(fit(regularizer, n_components=20, init="random"), X).mean()

    assert mean_coherence(r.ImproveCoherence()) > mean_coherence(None) + 0.02


def test_select_topics():
    assert len(fit(n_components=12).dead_topics_) == 0
    assert 2 <= len(fit(r.SelectTopics(), n_components=12).dead_topics_) <= 7


@pytest.mark.parametrize("max_iter", [10, 300])
def test_seeds_last_and_keep_their_topic_numbers(max_iter):
    names = PLANTED.feature_names
    best = np.argsort(-PLANTED.topics * (PLANTED.topics / PLANTED.topics.sum(axis=0)))
    shared = names[np.argmax(np.minimum(PLANTED.topics[0], PLANTED.topics[1]))]
    seeds = {3: [*names[best[0, :2]], shared], 1: [*names[best[1, :2]], shared]}
    model = ARTMTransformer(
        5, seed_words=seeds, feature_names=names, max_iter=max_iter, tol=0, random_state=0
    ).fit(X)
    assert (np.sqrt(PLANTED.topics) @ np.sqrt(model.components_).T).argmax(1)[:2].tolist() == [3, 1]
    assert all(set(words) <= set(top_words(model)[topic]) for topic, words in seeds.items())


def with_modality(name, values):
    counts = np.eye(values.max() + 1)[values]
    names = [f"text__{word}" for word in PLANTED.feature_names]
    names += [f"{name}__{value}" for value in range(counts.shape[1])]
    return {"X": np.c_[X, counts], "feature_names": names}


def test_balance_labels():
    main = PLANTED.mixtures.argmax(axis=1)
    is_rare = (main == 0) & (np.arange(400) % 4 == 0)
    data = with_modality("label", is_rare.astype(int))

    def rare_probability(model):
        return model.predict_modality(data["X"][is_rare], "label")[:, 1].mean()

    balanced = fit(r.BalanceLabels(modalities="label"), **data)
    assert rare_probability(balanced) > 1.3 * rare_probability(fit(**data))


def test_keep_top_words():
    assert np.count_nonzero(fit(r.KeepTopWords(n_words=20)).components_, axis=1).max() == 20


def test_smooth_over_time():
    data = with_modality("year", np.random.default_rng(0).integers(20, size=400))

    def roughness(model):
        return abs(np.diff(model.components_[:, 300:])).sum()

    smooth = fit(r.SmoothOverTime(modalities="year"), **data)
    assert roughness(smooth) < 0.8 * roughness(fit(**data))


def test_a_users_theta_regularizer_reaches_transform():
    class FavourMainTopic(r.ThetaRegularizer):
        def addition(self, counts, topic_totals):
            return counts * (counts == counts.max(axis=1, keepdims=True))

    model = fit(FavourMainTopic(5))
    assert model.transform(X).max(axis=1).min() > 0.8
    assert np.array_equal(model.transform(X[3:4]), model.transform(X)[3:4])
