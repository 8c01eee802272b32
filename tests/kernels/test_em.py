from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import _kernels
from sklearn_topics._core import _topic_words
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._modalities import Modalities
from sklearn_topics._core._parallel import Workers
from sklearn_topics._core.linalg import _dense
from sklearn_topics._core.linalg._padded import as_padded
from sklearn_topics._kernels import halves
from sklearn_topics._models._mixtures import FoldIn
from sklearn_topics._models._priors import DocumentPrior
from sklearn_topics._models.em import _expectation

pytestmark = pytest.mark.usefixtures("instruction_set")


def problem(n_topics, n_documents=40, n_words=70):
    """Documents of every length from none to all words; word 3 has probability 0."""
    rng = np.random.default_rng(n_topics)
    shape = n_documents, n_words
    X = rng.gamma(1, 2, shape) * (rng.random(shape) < rng.random((n_documents, 1)) ** 3)
    X[5], X[6] = 0, 1
    phi = rng.dirichlet(np.ones(n_words), n_topics)
    phi[:, 3] = 0
    return X, phi


def ratios(X, theta, phi):
    p = theta @ phi
    return np.divide(X, p, out=np.zeros_like(X), where=p > 1e-16)


def mixtures(X, phi, n_iterations, slope=0, offset=0, offset_per_token=0, sparsing=0, limit=0):
    theta = np.ones((len(X), len(phi)))
    lengths = X.sum(axis=1, keepdims=True)
    for _ in range(n_iterations):
        counts = theta * (ratios(X, theta, phi) @ phi.T)
        removed = np.minimum(sparsing, limit * counts.max(axis=1, keepdims=True))
        theta = np.maximum(counts * (1 + slope) + offset + offset_per_token * lengths - removed, 0)
        theta = theta * (lengths > 0) / np.maximum(theta.sum(axis=1, keepdims=True), 1e-300)
    return theta


@dataclass(frozen=True, eq=False)
class GivenOffsets(DocumentPrior):
    def offsets(self, block):
        return block.row_data.get("offsets", self.alpha)


def fold_in(n_topics, n_iterations, **terms):
    names = "slope", "offset", "offset_per_token", "sparsing", "limit"
    coefficients = np.tile([terms.get(name, 0.0) for name in names], (n_topics, 1))
    return FoldIn(GivenOffsets(np.zeros(n_topics), coefficients=coefficients), n_iterations)


@pytest.mark.parametrize("n_topics", [1, 3, 8, 17, 100])
@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"offset": -0.02},
        {"slope": -0.3, "offset": 0.1, "offset_per_token": 0.01},
        {"sparsing": 0.3, "limit": 0.2},
    ],
)
def test_fold_in(n_topics, terms):
    X, phi = problem(n_topics)
    corpus, theta = Corpus.from_matrix(X), as_padded(np.ones((len(X), n_topics)))
    fold_in(n_topics, 4, **terms).infer(corpus, as_padded(phi.T), theta)
    assert_allclose(theta[:, :n_topics], mixtures(X, phi, 4, **terms), atol=2e-5)
    assert not theta[:, n_topics:].any()


@pytest.mark.parametrize("n_topics", [3, 21, 500])
@pytest.mark.parametrize("terms", [{}, {"offset": 0.1}, {"sparsing": 0.03, "limit": 0.2}])
@pytest.mark.parametrize("own_offsets", [False, True])
def test_documents_that_share_a_tile_change_no_bit_of_each_other(n_topics, terms, own_offsets):
    """Their lengths take each number of lanes."""
    X, phi = problem(n_topics, n_documents=60, n_words=600)
    corpus, padded = Corpus.from_matrix(X), as_padded(phi.T)
    infer = fold_in(n_topics, 3, **terms).mixtures
    if own_offsets:
        offsets = np.random.default_rng(0).random((60, n_topics)) / n_topics
        corpus = corpus.with_row_data({"offsets": offsets})
        terms = {**terms, "offset": terms.get("offset", 0) + offsets}
    together = infer(corpus, padded, Workers(1))
    alone = [infer(corpus.rows(slice(i, i + 1)), padded, Workers(1)) for i in range(60)]
    assert_array_equal(together, np.vstack(alone))
    assert_allclose(together[:, :n_topics], mixtures(X, phi, 3, **terms), atol=2e-5)


def test_additions_in_numpy_equal_those_in_the_kernel():
    X, phi = problem(5)
    offsets = np.random.default_rng(0).random((len(X), 5))
    corpus = Corpus.from_matrix(X).with_row_data({"offsets": offsets})
    prior = GivenOffsets(np.ones(5), additions=[lambda counts: -0.3 * counts])
    theta = FoldIn(prior, 4).mixtures(corpus, as_padded(phi.T), Workers(1))
    assert_allclose(theta, mixtures(X, phi, 4, slope=-0.3, offset=offsets), atol=1e-5)


@pytest.mark.parametrize("n_topics", [2, 20])
@pytest.mark.parametrize("chunked", [False, True])
def test_expectation(n_topics, chunked, monkeypatch):
    if chunked:
        monkeypatch.setattr(_expectation, "_FLOATS_PER_CHUNK", 100)
        monkeypatch.setattr(_expectation, "_DOCUMENTS_PER_SUM", 9)
    X, phi = problem(n_topics)
    unigram = (X.sum(axis=0) / X.sum()).astype(np.float32)
    arguments = as_padded(phi.T), fold_in(n_topics, 3), unigram, True, Corpus.from_matrix(X)
    with Workers(3) as workers:
        found = _expectation.expect(*arguments, workers)
    theta = mixtures(X, phi, 3)
    p = theta @ phi
    assert_allclose(found.ratio_sums[:, :n_topics], ratios(X, theta, phi).T @ theta, rtol=1e-5)
    assert_allclose(found.log_likelihood, (X * np.log(np.where(p, p, unigram))).sum(), rtol=1e-6)
    assert found.n_zero_weights == (theta == 0).sum()


def test_sums_over_short_and_long_documents_are_the_same_at_any_thread_count():
    rng = np.random.default_rng(0)
    X = rng.random((900, 50)) * (rng.random((900, 50)) < 0.07)
    X[::300] = 1
    phi, unigram = rng.dirichlet(np.ones(50), 9), np.ones(50, np.float32)
    arguments = as_padded(phi.T), fold_in(9, 2), unigram, False, Corpus.from_matrix(X)
    with Workers(3) as workers:
        sums = _expectation.expect(*arguments, workers).ratio_sums
    assert_array_equal(sums, _expectation.expect(*arguments, Workers(1)).ratio_sums)
    theta = mixtures(X, phi, 2)
    assert_allclose(sums[:, :9], ratios(X, theta, phi).T @ theta, rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_passes_over_arrays(dtype, monkeypatch):
    monkeypatch.setattr(_dense, "_WORK_PER_TASK", 1)  # so that there are many tasks
    monkeypatch.setattr(_topic_words, "_FEWEST_SHARED", 0)
    rng = np.random.default_rng(0)
    values, other = rng.normal(size=(2, 700, 21))
    modalities = Modalities(["a", "b"], rng.integers(2, size=700, dtype=np.int32))
    of_word, by_modality = modalities.of_column, np.eye(2)[modalities.of_column].T
    factors, shared = rng.random((2, 21)), rng.random(700)
    table, out = as_padded(values), np.full((700, 23), np.nan, dtype)
    context = modalities, Workers(1)

    sums = _topic_words.multiply(table, as_padded(other), 3, *context)
    expected = 3 * values * other
    assert_allclose(sums[:, :21], by_modality @ expected, atol=1e-4)
    kept, added, prior = rng.random((3, 700, 1))
    weights = kept[:, 0], added[:, 0]
    sums = _topic_words.blend(table, other.astype(dtype), factors, weights, *context, prior[:, 0])
    expected = (added * expected + kept * (other * factors[of_word] - prior).clip(0)).clip(0)
    assert_allclose(sums[:, :21], by_modality @ expected, atol=1e-4)
    _topic_words.normalize(table, sums, *context)
    assert_allclose(table[:, :21], expected / sums[of_word, :21], atol=1e-8, rtol=1e-5)
    assert_allclose(_topic_words.clip(table, *context)[:, :21], 1, rtol=1e-6)

    for source in values, as_padded(values)[:, :21]:
        _topic_words.rescale(source, out, factors, *context, shared, -0.5)
        expected = (values * factors[of_word] - 0.5 * shared[:, None]).clip(0)
        assert_allclose(out, np.pad(expected, [(0, 0), (0, 2)]), atol=1e-6)


def test_regularizers_kernels_on_views():
    rng = np.random.default_rng(0)
    view = rng.random((30, 24), np.float32)[:, 2:21]
    overlaps, bounded = np.empty((2, *view.shape), np.float32)
    _kernels.m_step.overlaps(view, None, overlaps)
    assert_allclose(overlaps, -view * (view.sum(axis=1, keepdims=True) - view), rtol=1e-5)
    weights = view[::-1].copy()
    _kernels.m_step.overlaps(view, weights, bounded)
    assert_allclose(bounded, -weights * (1 - view / view.sum(axis=1, keepdims=True)), rtol=1e-5)
    mixed = overlaps + 4
    assert_allclose(
        _kernels.m_step.signed_sums(mixed), [mixed.sum(axis=0), abs(mixed).sum(axis=0)], atol=1e-4
    )
    factors = rng.random(19, np.float32)
    for addition in (mixed, mixed[:, :1].copy()):
        expected = view + addition * factors
        _kernels.m_step.add_scaled(view, addition, factors)
        assert_allclose(view, expected, atol=1e-5)


def test_halves_share_out_whole_tokens_by_a_fair_coin():
    X = np.random.default_rng(0).poisson(0.3, (4000, 30)).astype(float)
    X[:, :4] = 0.4, 2.25, 100, 1e6
    first, second = (
        sp.csr_array(part[::-1], X.shape).toarray()
        for part in halves.split(*Corpus.from_matrix(X).arrays)
    )
    assert_allclose(first + second, X, rtol=1e-6)
    assert_allclose(np.unique(first[:, 0]), [0, 0.4])
    assert_array_equal(np.unique(first[:, 1]), [0, 0.25, 1, 1.25, 2, 2.25])
    assert_allclose(first[:, :4].mean(axis=0), X[0, :4] / 2, rtol=0.05)
    assert_allclose(first[:, 2:4].var(axis=0), X[0, 2:4] / 4, rtol=0.1)
