import pickle
import warnings

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from sklearn_topics import PLSA, ARTMTransformer
from sklearn_topics.datasets import make_topics
from sklearn_topics.regularizers import (
    BalanceLabels,
    DecorrelatePhi,
    PhiRegularizer,
    SmoothOverTime,
    SmoothSparsePhi,
    SmoothSparseTheta,
)

PLANTED = make_topics(400, 200, 5, document_length=10, random_state=0)
X = sp.hstack([PLANTED.data, np.eye(5)[PLANTED.mixtures.argmax(axis=1)]], format="csr")
NAMES = [f"text__w{i}" for i in range(200)] + [f"tags__{i}" for i in range(5)]


def fit(X=X, feature_names=NAMES, **parameters):
    return ARTMTransformer(5, feature_names=feature_names, random_state=0, **parameters).fit(X)


def taus(model):
    return np.array([regularizer.tau for regularizer in model.regularizers_.values()])


def test_weighing_every_modality_alike_changes_nothing():
    plain, heavy = (fit(modality_weights={"text": w, "tags": w}) for w in (1, 32))
    assert_allclose(heavy.transform(X), plain.transform(X), atol=1e-4)


def test_a_heavy_modality_does_not_sparse_the_others_topics():
    light, heavy = (fit(modality_weights={"text": 1 / w, "tags": 20 / w}) for w in (1, 20))
    assert_allclose(heavy.components_, light.components_, atol=1e-4)
    assert light.components_[:, :200].any(axis=0).mean() == fit().components_[:, :200].any(0).mean()


@pytest.mark.parametrize("book", [np.ones((1, 30_000)), np.full((1, 3), 1e5)])
def test_a_giant_document_barely_moves_the_taus(book):
    with_book = sp.block_diag([X, book], format="csr")
    assert_allclose(taus(fit(with_book, None)), taus(fit(X, None)), rtol=0.06)


def test_a_multiple_scales_its_own_tau_alone():
    model = fit(tau_phi="0.5*auto", tau_decorrelation="2 * auto")
    assert_allclose(taus(model), taus(fit()) * [0.5, 1, 2])
    assert_array_equal(fit(tau_theta="0*auto").components_, fit(tau_theta=0).components_)


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        (SmoothSparseTheta, {"relative": True}),
        (SmoothSparseTheta, {"limit": 0.2}),
        (SmoothSparsePhi, {"relative": True}),
        (SmoothSparsePhi, {"start": 0}),
        (DecorrelatePhi, {"bounded": False}),
        (DecorrelatePhi, {"relative": True}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_auto_keeps_an_explicit_setting_and_suits_it(kind, setting):
    model = fit(regularizers=[("mine", kind(**setting))])
    assert setting.items() <= model.regularizers_["mine"].get_params().items()
    assert model.perplexity(X) < 1.15 * fit().perplexity(X)


def test_auto_refuses_a_setting_that_it_cannot_suit():
    with pytest.raises(ValueError, match="mine has no automatic tau with relative=False"):
        fit(regularizers=[("mine", BalanceLabels(relative=False))])


def test_a_subclasss_own_default_is_not_an_explicit_setting():
    class Mine(PhiRegularizer):
        def __init__(self, tau="auto", *, relative=False, start=0):
            super().__init__(tau, relative=relative, start=start)

        def addition(self, state):
            return 1.0

    assert fit(regularizers=[("mine", Mine())]).regularizers_["mine"].relative


def test_a_regularizer_of_format_1_resolves_as_it_did(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sklearn_topics._core._saving.FORMAT_VERSION", 1)
        saved = pickle.dumps(DecorrelatePhi(relative=False, start=0, bounded=False))
    resolved = fit(regularizers=[("old", pickle.loads(saved))]).regularizers_["old"]
    assert (resolved.tau, resolved.bounded, resolved.start) == (0.3, True, 1)


@pytest.mark.parametrize("kind", [BalanceLabels, SmoothOverTime])
def test_a_regularizer_of_labels_leaves_the_text_alone(kind):
    named, unnamed = (fit(regularizers=[("r", kind(modalities=m))]) for m in ("tags", None))
    assert_array_equal(unnamed.components_, named.components_)
    with pytest.raises(ValueError, match="r__modalities"):
        fit(feature_names=[*NAMES[:-1], "year__1"], regularizers=[("r", kind())])


def test_a_tau_that_deletes_the_commonest_words_is_named():
    X = np.c_[PLANTED.data.toarray(), np.ones(400)]
    names = [*PLANTED.feature_names, "everywhere"]
    settings = {"tau_phi": -0.5, "tau_theta": 0, "init": "random", "tol": 0, "max_iter": 10}
    with pytest.warns(ConvergenceWarning, match="commonest.*'everywhere'.*tau_decorrelation=8000"):
        fit(X, names, tau_decorrelation=8000, **settings)


@pytest.mark.parametrize("kind", [ARTMTransformer, PLSA])
def test_stopping_at_max_iter_warns_unless_tol_is_0(kind):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        kind(5, init="random", max_iter=2, random_state=0).fit(X)
    with warnings.catch_warnings(action="error"):
        kind(5, init="random", max_iter=2, tol=0, random_state=0).fit(X)
        kind(5, random_state=0).fit(X)
