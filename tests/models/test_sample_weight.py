import dask.array as da
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from sklearn_topics import DMM, LSI, NMF, PLSA, ARTMTransformer, GibbsLDA, TopicModel
from sklearn_topics.datasets import make_topics

ALL = [ARTMTransformer, PLSA, GibbsLDA, DMM, NMF, LSI]
X = make_topics(200, 80, 4, document_length=12, random_state=0).data.astype(float)
WEIGHTS = np.random.default_rng(0).integers(4, size=200)
REPEATED = X[np.arange(200).repeat(WEIGHTS)]
START = {"init": np.random.default_rng(1).random((4, 80)), "tol": 0, "max_iter": 8}


@pytest.mark.parametrize(
    "model",
    [
        ARTMTransformer(4, **START),
        ARTMTransformer(4, tau_phi=-0.2, tau_theta=0.5, tau_decorrelation=50, **START),
        PLSA(4, **START),
        GibbsLDA(4, random_state=0),
        DMM(4, random_state=0),
        NMF(4, alpha_W=1e-3, **START | {"max_iter": 300}),
        LSI(4, tol=1e-7, max_iter=200, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_weight_is_a_number_of_copies(model):
    expected = dict(vars(model.fit(REPEATED)))
    assert not np.allclose(model.fit(X).components_, expected["components_"], atol=5e-3)
    model.fit(X, sample_weight=WEIGHTS)
    for name in expected.keys() & {"topic_totals_", "word_totals_", "explained_variance_", "mean_"}:
        assert_allclose(getattr(model, name), expected[name], rtol=2e-3)
    assert_allclose(model.components_, expected["components_"], atol=2e-4)


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("unit", [1e-3, 700.5])
def test_fractional_weights_of_any_scale_choose_the_subject(kind, unit):
    both = sp.block_diag([X, X], format="csr")
    weights = unit * np.r_[np.full(200, 0.02), np.random.default_rng(0).uniform(0.5, 2, 200)]
    topics = abs(kind(1, random_state=0).fit(both, sample_weight=weights).components_)
    assert topics[:, 80:].sum() > 0.95 * topics.sum()


@pytest.mark.parametrize("kind", [ARTMTransformer, GibbsLDA, LSI])
def test_weights_reach_the_blocks_of_a_dask_array(kind):
    model = kind(4, random_state=0)
    model.fit(da.from_array(X.toarray(), chunks=(70, -1)), sample_weight=WEIGHTS)
    totals = model.mean_ * WEIGHTS.sum() if kind is LSI else model.word_totals_
    assert_allclose(totals, REPEATED.sum(axis=0), rtol=1e-5)


def test_covariates_follow_their_repeated_documents():
    groups, model = np.array(["a", "b"] * 100), ARTMTransformer(4, random_state=0)
    expected = model.fit(REPEATED, prevalence=groups.repeat(WEIGHTS)).transform(
        X, prevalence=groups
    )
    assert_allclose(
        model.fit_transform(X, None, sample_weight=WEIGHTS, prevalence=groups), expected, atol=1e-5
    )


@pytest.mark.parametrize("estimator", [PLSA(1), make_pipeline(PLSA(1))])
def test_topic_model_passes_weights_on(estimator):
    model = TopicModel(estimator).fit(["cat", "cat", "dog", "dog"], sample_weight=[3, 3, 1, 1])
    assert_allclose(model.components_, [[0.75, 0.25]])


@pytest.mark.parametrize("weights", [-WEIGHTS, WEIGHTS[1:], 0 * WEIGHTS, WEIGHTS * np.nan, 1e30])
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        PLSA(4).fit(X, sample_weight=weights)
