import numpy as np
import pytest
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from subjects import short_texts

from sklearn_topics import (
    NMF,
    PLSA,
    ARTMTransformer,
    GibbsLDA,
    coherence_scorer,
    perplexity_scorer,
)
from sklearn_topics.datasets import make_topics
from sklearn_topics.model_selection import DocumentKFold, best_tradeoff

BOTH = {"coherence": coherence_scorer, "perplexity": perplexity_scorer}


def choice(params, coherence, perplexity=None):
    """The winner, where each coherence has a standard error of 0.01 over five folds."""
    results = {
        "params": params,
        "mean_test_coherence": np.array(coherence),
        "std_test_coherence": np.full(len(params), 0.02),
        **{f"split{fold}_test_coherence": None for fold in range(5)},
    }
    if perplexity is not None:
        results["mean_test_perplexity"] = -np.array(perplexity)
    return best_tradeoff(results)


def each(key, *values):
    return [{key: value} for value in values]


@pytest.fixture(scope="module")
def planted():
    return make_topics(300, n_topics=5, random_state=0).data


@pytest.mark.parametrize(
    "params",
    [
        each("n_components", 40, 20, 10, 5),
        each("topics__n_components", *np.array([40, 20, 10, 5])),
        each("topics", PLSA(40), GibbsLDA(20), NMF(10), PLSA(5)),
        each("n_components", "auto", 20, 10, 5),
    ],
)
def test_the_fewest_topics_within_a_standard_error_win(params):
    assert choice(params, [0.3, 0.295, 0.291, 0.289]) == 2


def test_among_equal_counts_the_most_coherent_wins():
    assert choice(each("tau_phi", 0, -0.1, -1), [0.295, 0.3, 0.2]) == 1


@pytest.mark.parametrize(
    "params",
    [
        each("tau_phi", 0, -5),
        each("topics__doc_topic_prior", None, np.ones(3)),
        each("estimator__sparse__tau", 0, -5),
        each("keep__n_words", 5000, 10),
        each("topics__keep__n_words", 5000, 10),
        each("topics", PLSA(), ARTMTransformer()),
        [{"topics__n_components": 5, "topics__mine__width": width} for width in (1, 2)],
        [{"counts__min_df": 5, "counts__stop_words": None, "topics__tau_phi": t} for t in (0, -5)],
    ],
)
def test_a_model_that_fits_far_worse_is_discarded(params):
    assert choice(params, [0.2, 0.3], [1000, 2000]) == 0
    assert choice(params, [0.2, 0.3], [1000, 1050]) == 1


@pytest.mark.parametrize(
    "params",
    [
        each("counts__min_df", 20, 2),
        each("counts__max_df", 1, 1.0),
        each("vectorizer__stop_words", ["a"], ["b"]),
        each("counts", CountVectorizer(min_df=20), CountVectorizer()),
        each("tfidf", "passthrough", None),
        [{"counts__n_jobs": 1, "counts__min_df": n} for n in (20, 2)],
        [{"topics__n_components": 5, "topics__vectorizer__min_df": n} for n in (20, 2)],
    ],
)
def test_perplexities_of_different_vectorizers_are_not_compared(params):
    assert choice(params, [0.2, 0.3], [1000, 2000]) == 1


def test_failed_fits_lose_and_models_without_a_perplexity_stay():
    params = each("n_components", 2, 5, 10)
    assert choice(params, [np.nan, 0.2, 0.3], [1, 1000, np.nan]) == 2
    assert choice(params, [np.nan, 0.3, 0.2], [np.nan] * 3) == 1
    with pytest.raises(ValueError, match="error_score"):
        choice(params, [np.nan] * 3)


def test_an_unnamed_scorer_is_explained():
    with pytest.raises(ValueError, match="named 'coherence'"):
        best_tradeoff({"params": [{}], "mean_test_score": [1]})


@pytest.mark.parametrize("estimator", [PLSA, ARTMTransformer, GibbsLDA])
def test_searches_find_the_planted_count(planted, estimator):
    model, grid = estimator(random_state=0), {"n_components": [2, 5, 10, 20]}
    assert GridSearchCV(model, grid, cv=3).fit(planted).best_params_ == {"n_components": 5}
    search = GridSearchCV(model, grid, scoring=BOTH, refit=best_tradeoff, cv=3).fit(planted)
    assert search.best_params_ == {"n_components": 5}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_honest_model_beats_repeated_dead_and_ruined_ones(planted):
    plain = {"tau_phi": 0, "tau_theta": 0, "tau_decorrelation": 0}
    spoilers = [
        {"init": [np.ones((5, planted.shape[1]))]},
        {"tau_phi": [-50, -300]},
        {"tau_theta": [-40]},
    ]
    model = ARTMTransformer(5, random_state=0, **plain)
    search = GridSearchCV(model, [*spoilers, {}], scoring=BOTH, refit=best_tradeoff, cv=3)
    assert search.fit(planted).best_params_ == {}
    assert np.isfinite(search.cv_results_["mean_test_coherence"]).all()


def test_a_clear_minimum_of_perplexity_outweighs_coherence():
    params, coherence = each("n_components", 20, 40, 80, 160), [0.09, 0.07, 0.05, 0.03]
    assert choice(params, coherence, [1150, 1060, 1000, 1080]) == 2
    assert choice(params, coherence, [1150, 1030, 1000, 1010]) == 0
    assert choice(params, coherence, [1200, 1120, 1050, 1000]) == 0


def test_searches_on_short_texts_with_many_subjects():
    X, model = short_texts(1600, 80), ARTMTransformer(random_state=0)
    grid, cv = {"n_components": [5, 10, 20, 30, 40, 60, 80, 100, 160]}, DocumentKFold()
    full = GridSearchCV(model, grid, scoring=BOTH, refit=best_tradeoff, cv=cv)
    halving = HalvingGridSearchCV(model, grid, cv=cv, random_state=0)
    for search in full, halving:
        assert search.fit(X).best_params_["n_components"] == pytest.approx(80, rel=0.25)
    with pytest.warns(UserWarning, match="too few documents.*min_resources"):
        halving.set_params(scoring=coherence_scorer).fit(X)
