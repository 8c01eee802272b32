from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from subjects import short_texts

from sklearn_topics import DMM, NMF, PLSA, ARTMTransformer, GibbsLDA
from sklearn_topics._core.linalg._ward import ward_clusters
from sklearn_topics._models._consensus import _places
from sklearn_topics.datasets import make_topics

MODELS = [ARTMTransformer, PLSA, GibbsLDA, NMF]
PLANTED = make_topics(400, 300, 12, document_length=40, doc_topic_prior=0.05, random_state=0)
X = PLANTED.data


def agreement(first, second):
    cosines = cosine_similarity(first, second)
    return cosines[linear_sum_assignment(cosines, maximize=True)].mean()


def test_a_weight_counts_as_copies_in_wards_method():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(60, 5)), rng.integers(1, 5, 60)
    expected = fcluster(linkage(points.repeat(weights, axis=0), "ward"), 7, "maxclust")
    found = ward_clusters(points @ points.T, weights, 7)
    assert adjusted_rand_score(expected, found.repeat(weights)) == 1


def test_topics_join_the_first_runs_places_unless_reserved_or_dead():
    topics = np.eye(4, dtype="f")[[[0, 1, 2, 3], [2, 0, 3, 1], [3, 0, 2, 1]]]
    is_living = topics[:, :, 3] == 0
    assert _places(topics, 1.0 * is_living, []).tolist() == [
        [0, 1, 2, -1],
        [2, 0, -1, 1],
        [-1, 0, 2, 1],
    ]
    assert (_places(topics, np.ones((3, 4)), [0])[:, 0] == 0).all()


@pytest.mark.parametrize("Model", MODELS)
def test_a_consensus_repairs_what_random_starts_miss(Model):
    def fits(n_init):
        models = (Model(12, init="random", n_init=n_init, random_state=seed) for seed in range(4))
        return [model.fit(X).components_ for model in models]

    single, pooled = fits(1), fits(8)
    errors = [
        1 - np.mean([agreement(*two) for two in combinations(f, 2)]) for f in (single, pooled)
    ]
    assert errors[1] <= max(errors[0] / 2, 0.002)
    assert min(agreement(PLANTED.topics, topics) for topics in pooled) > 0.97


@pytest.mark.parametrize("Model", [*MODELS, DMM])
def test_the_result_is_an_ordinary_model_at_any_thread_count(Model):
    one, three = (Model(8, n_init=3, random_state=0, n_jobs=n).fit(X) for n in (1, 3))
    assert_array_equal(one.components_, three.components_)
    assert one.get_params() == Model(8, n_init=3, random_state=0, n_jobs=1).get_params()
    assert one.components_.flags.f_contiguous
    assert_allclose(one.components_.sum(axis=1), 1, rtol=1e-4)
    assert one.score(X) > Model(8, random_state=0).fit(X).score(X) - 0.05
    assert {len(values) for values in one.history_.values()} == {one.n_iter_}


@pytest.mark.parametrize("Model", [ARTMTransformer, GibbsLDA])
def test_seeded_topics_keep_their_numbers(Model):
    seeds = {5: PLANTED.feature_names[np.argsort(-PLANTED.topics[0])[:3]].tolist()}
    model = Model(
        8, seed_words=seeds, feature_names=PLANTED.feature_names, n_init=4, random_state=0
    )
    assert cosine_similarity(model.fit(X).components_, PLANTED.topics[:1]).argmax() == 5


def test_the_background_stays_last():
    counts = np.hstack([X.toarray(), np.random.default_rng(0).poisson(3, (400, 10))])
    model = ARTMTransformer(9, n_background_topics=1, n_init=4, random_state=0).fit(counts)
    assert model.components_[:, 300:].sum(axis=1).argmax() == 8


@pytest.mark.parametrize("Model", MODELS)
def test_a_given_start_is_fitted_once(Model):
    once, asked = (Model(12, init=PLANTED.topics, n_init=n, random_state=0).fit(X) for n in (1, 5))
    assert_array_equal(once.components_, asked.components_)


@pytest.mark.parametrize("Model", [*MODELS, DMM])
@pytest.mark.parametrize("tiny", [np.zeros((3, 4)), np.ones((1, 5)), np.ones((5, 1)), np.eye(2)])
def test_more_topics_than_the_data_holds(Model, tiny):
    assert np.isfinite(Model(4, n_init=3, random_state=0).fit(tiny).transform(tiny)).all()


@pytest.mark.parametrize("Model", MODELS)
@pytest.mark.parametrize("bad", [0, "auto", 2.5])
def test_a_bad_n_init_is_named(Model, bad):
    with pytest.raises((TypeError, ValueError), match="n_init"):
        Model(n_init=bad).fit(X)


def test_surplus_topics_of_a_mixture_stay_dead():
    titles = short_texts(1000, 8)
    model = DMM(20, n_init=4, random_state=0).fit(titles)
    living = np.delete(model.components_, model.dead_topics_, axis=0)
    assert sorted(living.argmax(axis=1) // 15) == list(range(8))
    assert not model.transform(titles)[:, model.dead_topics_].any()


@pytest.mark.parametrize("Model", [ARTMTransformer, GibbsLDA])
def test_covariates_follow_the_consensus(Model):
    group = (PLANTED.mixtures[:, 0] > 0.2).astype(str)
    model = Model(12, n_init=3, random_state=0).fit(X, prevalence=group)
    topic = cosine_similarity(model.components_, PLANTED.topics[:1]).argmax()
    expected = model.transform(np.zeros((2, 300)), prevalence=["False", "True"])
    assert (expected[1] - expected[0]).argmax() == topic
