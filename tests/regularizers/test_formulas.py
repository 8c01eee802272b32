"""One pass with each regularizer, against its formula in NumPy."""

import numpy as np
import pytest
from em_oracle import one_pass
from numpy.testing import assert_allclose

from sklearn_topics import ARTMTransformer
from sklearn_topics import regularizers as r

RNG = np.random.default_rng(0)
X = RNG.poisson(1.0, (60, 30)).astype(float)
START = RNG.dirichlet(np.ones(30), 4)
WORDS = [f"w{i}" for i in range(30)]
WEIGHTS, LINKS = RNG.random(30), RNG.random((30, 30)) / 30
SEEDS = np.zeros((4, 30))
SEEDS[2, [3, 5]] = 1


def fit(*regularizers, max_iter=1, **parameters):
    return ARTMTransformer(
        4,
        tau_phi=0,
        tau_theta=0,
        tau_decorrelation=0,
        regularizers=[(f"r{i}", item) for i, item in enumerate(regularizers)],
        init=START,
        max_iter=max_iter,
        max_doc_update_iter=3,
        tol=0,
        **{"feature_names": WORDS, **parameters},
    ).fit(X)


def outside_top(counts, n_words, mass):
    ranked = -np.sort(-counts)
    n_kept = np.minimum((ranked.cumsum(1) < mass * counts.sum(1)[:, None]).sum(1) + 1, n_words)
    return counts < ranked[range(4), n_kept - 1][:, None]


def over_time(phi, _):
    addition = np.zeros_like(phi)
    middle = phi[:, 1:-1]
    addition[:, 1:-1] = middle * (np.sign(phi[:, :-2] - middle) + np.sign(phi[:, 2:] - middle))
    return addition


class ReturnsItsInput(r.PhiRegularizer):
    def addition(self, state):
        return state.counts[:, ::-1]


class Squares(r.ThetaRegularizer):
    def addition(self, counts, topic_totals):
        return counts**2


PHI_CASES = [
    (r.SmoothSparsePhi(-2), lambda phi, n: np.ones_like(n)),
    (r.SmoothSparsePhi(3, distribution=WEIGHTS), lambda phi, n: WEIGHTS + 0 * n),
    (r.SmoothSparsePhi(3, distribution={"w3": 1, "w5": 1}), lambda phi, n: SEEDS[2] + 0 * n),
    (r.SmoothSparsePhi(50, distribution="unigram"), lambda phi, n: X.sum(0) / X.sum() + 0 * n),
    (r.DecorrelatePhi(500), lambda phi, n: -phi * (phi.sum(0) - phi)),
    (r.DecorrelatePhi(0.5, bounded=True), lambda phi, n: -n * (1 - phi / phi.sum(0))),
    (r.ImproveCoherence(2, cooccurrence=LINKS), lambda phi, n: n @ LINKS.T),
    (r.SeedWords({2: ["w3", "w5"]}, 9), lambda phi, n: SEEDS),
    (r.BalanceLabels(9, distribution=WEIGHTS), lambda phi, n: WEIGHTS * n / n.sum(0)),
    (r.KeepTopWords(0.9, n_words=7), lambda phi, n: -n * outside_top(n, 7, 0.99)),
    (r.KeepTopWords(0.9, mass=0.5), lambda phi, n: -n * outside_top(n, 100, 0.5)),
    (r.SmoothOverTime(40), over_time),
    (ReturnsItsInput(0.5), lambda phi, n: n[:, ::-1]),
]
THETA_CASES = [
    (r.SmoothSparseTheta(-1.5), lambda n: np.ones_like(n)),
    (r.SmoothSparseTheta(2, distribution=WEIGHTS[:4]), lambda n: WEIGHTS[:4] + 0 * n),
    (Squares(0.2), lambda n: n**2),
]


def scaled(addition, counts, tau, relative):
    sizes = abs(addition).sum(axis=1, keepdims=True)
    if relative:
        return tau * addition * counts.sum(axis=1, keepdims=True) / np.where(sizes, sizes, 1)
    return tau * addition


def configured(regularizer, relative):
    parameters = regularizer.get_params()
    if relative:
        parameters |= {"tau": np.sign(regularizer.tau) * 0.2, "relative": True}
    return type(regularizer)(**parameters)


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize(("regularizer", "formula"), PHI_CASES, ids=lambda x: type(x).__name__)
def test_phi(regularizer, formula, relative):
    regularizer = configured(regularizer, relative)
    expected, _ = one_pass(
        X, START, 3, lambda phi, n: scaled(formula(phi, n), n, regularizer.tau, relative)
    )
    assert abs(expected - one_pass(X, START, 3)[0]).max() > 1e-3
    assert_allclose(fit(regularizer).components_, expected, atol=1e-6)


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize(("regularizer", "formula"), THETA_CASES, ids=lambda x: type(x).__name__)
def test_theta(regularizer, formula, relative):
    regularizer = configured(regularizer, relative)
    expected, _ = one_pass(
        X, START, 3, None, lambda n: scaled(formula(n), n, regularizer.tau, relative)
    )
    assert_allclose(fit(regularizer).components_, expected, atol=1e-6)


def test_limited_sparsing():
    expected, _ = one_pass(X, START, 3, None, lambda n: -np.minimum(4, 0.3 * n.max(1))[:, None])
    assert_allclose(fit(r.SmoothSparseTheta(-4, limit=0.3)).components_, expected, atol=1e-6)


def test_select_topics_uses_the_totals_of_the_last_pass():
    phi, counts = one_pass(X, START, 3)
    totals = counts.sum(axis=1)
    expected, _ = one_pass(X, phi, 3, None, lambda n: -0.4 * n * totals.mean() / totals)
    assert_allclose(fit(r.SelectTopics(0.4), max_iter=2).components_, expected, atol=1e-6)


def test_regularizers_do_not_see_one_another():
    expected, _ = one_pass(X, START, 3, lambda phi, n: 5 + 0.5 * n[:, ::-1])
    assert_allclose(
        fit(r.SmoothSparsePhi(5), ReturnsItsInput(0.5)).components_, expected, atol=1e-6
    )


@pytest.mark.parametrize("topics", [[1, 2], [3, 0]])
def test_chosen_topics(topics):
    mask = np.isin(range(4), topics)[:, None]
    expected, _ = one_pass(
        X,
        START,
        3,
        lambda phi, n: -500 * mask * phi * (phi[topics].sum(0) - phi),
        lambda n: 2 * mask.T,
    )
    model = fit(r.DecorrelatePhi(500, topics=topics), r.SmoothSparseTheta(2, topics=topics))
    assert_allclose(model.components_, expected, atol=1e-6)


@pytest.mark.parametrize("schedule", [[1, 3], lambda step: min(1 + 2 * step, 3)])
def test_start_and_schedule(schedule):
    phi = START
    for tau in (0, 0, 2, 6, 6):
        phi, _ = one_pass(X, phi, 3, lambda *_, tau=tau: tau)
    model = fit(r.SmoothSparsePhi(2, start=2, schedule=schedule), max_iter=5)
    assert_allclose(model.components_, phi, atol=1e-6)


def test_numeric_time_stamps_are_taken_in_numeric_order():
    stamps = np.random.default_rng(0).permutation(30)
    order = np.argsort(stamps)
    expected, _ = one_pass(X, START, 3, lambda phi, n: 40 * over_time(phi[:, order], n)[:, stamps])
    model = fit(r.SmoothOverTime(40), feature_names=stamps.astype(str))
    assert_allclose(model.components_, expected, atol=1e-6)


@pytest.mark.parametrize("base", [r.PhiRegularizer, r.ThetaRegularizer])
@pytest.mark.parametrize(("result", "message"), [(np.nan, "NaN"), (np.ones(7), r"shape \(7,\)")])
def test_a_faulty_addition_is_named(base, result, message):
    faulty = type("Faulty", (base,), {"addition": lambda *_: result})
    with pytest.raises(ValueError, match=f"Faulty.addition returned {message}"):
        fit(faulty())


@pytest.mark.parametrize("base", [r.SmoothSparseTheta, r.SelectTopics])
def test_a_subclass_may_override_addition(base):
    first = np.eye(4)[0]
    model = fit(type("OnlyFirst", (base,), {"addition": lambda *_: first})(1000))
    expected, _ = one_pass(X, START, 3, None, lambda n: 1000 * first)
    assert_allclose(model.components_, expected, atol=1e-6)
    assert model.transform(X)[:, 0].mean() > 0.8


def test_limited_sparsing_beside_a_regularizer_that_the_kernel_cannot_apply():
    half = type("Half", (r.ThetaRegularizer,), {"addition": lambda _, n, totals: n})(0.5)
    expected, _ = one_pass(X, START, 3, None, lambda n: n / 2 - np.fmin(4, 0.3 * n.max(1))[:, None])
    assert_allclose(fit(r.SmoothSparseTheta(-4, limit=0.3), half).components_, expected, atol=1e-6)
