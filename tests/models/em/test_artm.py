import numpy as np
import pandas as pd
import pytest
from em_oracle import one_pass
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.model_selection import GridSearchCV

from sklearn_topics import PLSA, ARTMTransformer, edit_topics
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import top_words
from sklearn_topics.regularizers import DecorrelatePhi, SmoothSparsePhi, SmoothSparseTheta

PLAIN = {"tau_phi": 0, "tau_theta": 0, "tau_decorrelation": 0}


@pytest.fixture(scope="module")
def planted():
    return make_topics(300, 200, 5, random_state=0)


def test_the_published_kos_run(corpora, referee):
    X, words = referee.load_counts("kos")
    model = ARTMTransformer(
        15,
        tau_phi=-0.1,
        tau_theta=-0.15,
        tau_decorrelation=1.5e5,
        init=np.load(corpora / "kos/bigartm_start.npy"),
        max_iter=15,
        max_doc_update_iter=1,
        tol=0,
    ).fit(X)
    published = "6873 2590 2684 2578 2602 2550 2532 2475 2410 2320 2221 2126 2052 1995 1951"
    assert_allclose(model.history_["perplexity"], np.array(published.split(), float), rtol=1e-3)
    assert (model.components_ == 0).mean() == pytest.approx(0.469, abs=1e-3)
    top = top_words(model, 6, feature_names=words)
    assert top[0] == ["party", "state", "campaign", "tax", "political", "republican"]
    assert top[5] == ["edwards", "dean", "john", "clark", "iowa", "lieberman"]


def test_numeric_taus_are_exact_offline_em(planted, instruction_set):
    X = planted.data.toarray().astype(float)
    phi = start = np.random.default_rng(0).dirichlet(np.ones(200), 5)
    for _ in range(3):
        phi, counts = one_pass(
            X, phi, 4, lambda phi, _: -0.1 - 500 * phi * (phi.sum(0) - phi), lambda _: -0.2
        )
    taus = {"tau_phi": -0.1, "tau_theta": -0.2, "tau_decorrelation": 500}
    model = ARTMTransformer(5, **taus, init=start, max_iter=3, max_doc_update_iter=4, tol=0).fit(X)
    assert_allclose(model.components_, phi, atol=1e-6)
    assert_allclose(model.topic_totals_, counts.sum(axis=1), rtol=1e-5)


def test_plsa_is_artm_without_regularizers(planted):
    plsa = PLSA(5, random_state=0).fit(planted.data)
    artm = ARTMTransformer(5, **PLAIN, random_state=0).fit(planted.data)
    assert_allclose(plsa.transform(planted.data), artm.transform(planted.data), atol=1e-4)
    assert 3 <= plsa.n_iter_ < plsa.max_iter


@pytest.mark.parametrize("kind", [PLSA, ARTMTransformer])
def test_planted_topics_are_recovered(kind, planted):
    topics = kind(5, random_state=0).fit(planted.data).components_
    assert (np.sqrt(planted.topics) @ np.sqrt(topics).T).max(axis=1).min() > 0.96


def test_the_default_stops_before_too_many_topics_overfit():
    X = make_topics(4000, 500, 3, document_length=12, topic_word_prior=1, random_state=0).data
    model = PLSA(30, random_state=0)
    stopped = clone(model).fit(X[:3500]).perplexity(X[3500:])
    assert stopped < 0.85 * model.set_params(tol=0, max_iter=40).fit(X[:3500]).perplexity(X[3500:])


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_auto_is_scale_free(planted, factor):
    start = PLSA(5, max_iter=1, tol=0, random_state=0).fit(planted.data).components_
    model = ARTMTransformer(5, init=start, max_iter=8, tol=0)
    scaled = clone(model).fit(planted.data * factor)
    assert_allclose(scaled.components_, model.fit(planted.data).components_, atol=1e-5)


@pytest.mark.filterwarnings("error")
def test_auto_on_50_documents(referee):
    X = referee.load_counts("kos")[0][:50]
    model = ARTMTransformer(20, random_state=0).fit(X)
    assert len(model.dead_topics_) == 0
    assert model.topic_totals_.sum() > 0.99 * X.sum()


def test_auto_on_short_texts(referee):
    texts, labels = referee.load_texts("stackoverflow")
    mixtures = ARTMTransformer(20, random_state=0).fit_transform(referee.count_words(texts)[0])
    assert adjusted_mutual_info_score(labels, mixtures.argmax(axis=1)) > 0.6


def test_auto_gathers_stop_words_in_a_background_topic():
    X = make_topics(400, 1000, 5, random_state=0).data.toarray()
    assert len(ARTMTransformer(5, random_state=0).fit(X).background_topics_) == 0
    X = np.c_[np.random.default_rng(0).poisson(6, (400, 8)), X]
    model = ARTMTransformer(6, random_state=0).fit(X)
    assert_array_equal(model.background_topics_, [5])
    assert model.components_[5, :8].sum() > 0.7
    assert model.components_[:5, :8].sum(axis=1).max() < 0.05
    for name in PLAIN:
        assert len(clone(model).set_params(**{name: 0}).fit(X).background_topics_) == 1
    assert len(model.set_params(**PLAIN).fit(X).background_topics_) == 0


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tau_phi": -700}, r"no topic.*tau_phi=-700"),
        ({"tau_phi": -1e9}, r"5 of 5 topics died.*tau_phi=-1e\+09"),
        ({"tau_theta": -60, "tau_phi": -0.01}, r"left with no topic.*tau_theta=-60"),
        (
            {"regularizers": [("apart", DecorrelatePhi(1e8))], "n_background_topics": 1},
            r"into the background.*apart__tau=1e\+08",
        ),
    ],
)
def test_ruinous_regularizers_are_named_and_the_output_stays_valid(planted, parameters, message):
    with pytest.warns(ConvergenceWarning, match=message) as caught:
        model = ARTMTransformer(5, **parameters, random_state=0).fit(planted.data)
    assert caught[0].filename == __file__
    mixtures = model.transform(planted.data)
    assert_allclose(mixtures.sum(axis=1), 1)
    assert_allclose(model.components_.sum(axis=1), 1)
    unigram = planted.data.sum(axis=0) / planted.data.sum()
    for topic in model.dead_topics_:
        assert_allclose(model.components_[topic], unigram, rtol=1e-5)
        assert len(model.dead_topics_) == 5 or not mixtures[:, topic].any()
    honest = ARTMTransformer(5, random_state=0).fit(planted.data)
    assert -np.inf < model.score(planted.data) < honest.score(planted.data)


def test_a_document_that_sparsing_empties_keeps_its_subject(planted):
    model = ARTMTransformer(5, tau_theta=-2, random_state=0).fit(planted.data)
    one_word = np.eye(200)[model.components_.argmax(axis=1)]
    assert_array_equal(model.transform(one_word).argmax(axis=1), range(5))


def test_warm_start_continues_exactly_and_takes_new_regularizers(planted):
    model = ARTMTransformer(5, max_iter=4, tol=0, warm_start=True, random_state=0)
    whole = clone(model).set_params(max_iter=8).fit(planted.data)
    model.fit(planted.data).fit(planted.data)
    assert_allclose(model.components_, whole.components_, atol=1e-6)
    assert_allclose(model.history_["perplexity"], whole.history_["perplexity"], rtol=1e-5)

    model.set_params(tau_phi=-5, diagnostics=True).fit(planted.data)
    assert (model.components_ == 0).mean() > (whole.components_ == 0).mean() + 0.05
    history = pd.DataFrame(model.history_)
    assert history["phi_sparsity"].isna().tolist() == [True] * 8 + [False] * 4
    assert history["phi_sparsity"].iloc[-1] == pytest.approx((model.components_ == 0).mean())
    with pytest.raises(ValueError, match="has 5 topics"):
        model.set_params(n_components=6).fit(planted.data)


def test_online_tau_means_what_it_does_offline():
    X = make_topics(2000, 200, 5, random_state=0).data
    offline = ARTMTransformer(5, **{**PLAIN, "tau_phi": 100}, random_state=0).fit(X)
    online = clone(offline).set_params(total_samples=2000, init=offline.components_)
    for start in list(range(0, 2000, 100)) * 5:
        online.partial_fit(X[start : start + 100])
    assert_allclose(online.components_.min(axis=1), offline.components_.min(axis=1), rtol=0.03)
    assert_allclose(online.topic_totals_, offline.topic_totals_, rtol=0.05)


def test_regularizers_are_searchable(planted):
    model = ARTMTransformer(5, regularizers=[("smooth", SmoothSparsePhi())], random_state=0)
    grid = [{"smooth__tau": [0.01, 1e4]}, {"smooth": [SmoothSparseTheta(1e4)]}]
    search = GridSearchCV(model, grid, cv=2).fit(planted.data)
    assert search.best_params_ == {"smooth__tau": 0.01}
    assert len(set(search.cv_results_["mean_test_score"])) == 3
    assert model.get_params()["smooth__tau"] == "auto"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tau_phi": "strong"}, "tau_phi must be a number, 'auto' or a multiple"),
        ({"tau_theta": np.nan}, "tau_theta must be finite"),
        ({"n_background_topics": 5}, "n_background_topics == 5"),
        ({"regularizers": [SmoothSparsePhi()]}, r"\(name, regularizer\) pairs"),
        ({"regularizers": [("tol", SmoothSparsePhi())]}, "cannot be named 'tol'"),
        ({"regularizers": [("a", SmoothSparsePhi(topics=[5]))]}, "a__topics == 5"),
        ({"regularizers": [("a", SmoothSparsePhi(schedule=[]))]}, "a__schedule"),
        ({"seed_words": [["cat"]]}, "TopicModel"),
        ({"modality_weights": {"tags": 2}}, "TopicModel"),
        ({"feature_names": ["a"]}, "1 names, but X has 200"),
    ],
)
def test_bad_parameters(planted, parameters, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ARTMTransformer(5, **parameters).fit(planted.data)


def test_an_edited_model_goes_on_learning(planted):
    seeds = {4: [planted.feature_names[planted.topics[0].argmax()]]}
    model = ARTMTransformer(5, seed_words=seeds, feature_names=planted.feature_names)
    edited = edit_topics(model.set_params(random_state=0).fit(planted.data), drop=[1])
    assert edited.partial_fit(planted.data).transform(planted.data).shape == (300, 4)
    assert top_words(edited, 1)[3] == seeds[4]
