"""What every estimator that takes a matrix promises."""

import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

from sklearn_topics import DMM, LSI, NMF, PLSA, ARTMTransformer, GibbsLDA, _kernels
from sklearn_topics._core import _parallel
from sklearn_topics._core.linalg import _padded as _tables
from sklearn_topics.datasets import make_topics

PROBABILISTIC = [ARTMTransformer, DMM, GibbsLDA, PLSA]
ALL = [*PROBABILISTIC, LSI, NMF]
every_kind = pytest.mark.parametrize("kind", ALL)
probabilistic = pytest.mark.parametrize("kind", PROBABILISTIC)


@pytest.fixture(scope="module")
def X():
    return make_topics(123, 80, 4, document_length=40, random_state=0).data.astype(float)


@pytest.fixture(scope="module", params=ALL)
def model(request, X):
    return request.param(4, random_state=0).fit(X)


# As for scikit-learn's KMeans. test_sample_weight.py shows the equivalence from one start.
RANDOM_START = {
    f"check_sample_weight_equivalence_on_{kind}_data": "The start depends on the order of the rows."
    for kind in ("dense", "sparse")
}


@estimator_checks.parametrize_with_checks(
    [kind(3) for kind in ALL], expected_failed_checks=lambda _: RANDOM_START
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_kind
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_dataframe_column_names_consistency,
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_checks_that_the_default_suite_omits(kind, check):
    check(kind.__name__, kind(3, random_state=0))


def test_a_row_depends_on_its_document_alone(model, X):
    together = model.transform(X)
    order = np.random.default_rng(0).permutation(X.shape[0])
    assert len(np.unique(together.argmax(axis=1))) > 1
    assert_array_equal(model.transform(X), together)
    assert_array_equal(model.transform(X[order]), together[order])
    assert_array_equal(np.vstack([model.transform(X[[row]]) for row in range(20)]), together[:20])
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X), together)


def test_fit_transform_is_fit_then_transform(model, X):
    assert_array_equal(clone(model).fit_transform(X), model.transform(X))


def test_components_are_a_plain_writable_fortran_array(model):
    assert type(model.components_) is np.ndarray
    assert model.components_.flags.f_contiguous
    assert model.components_.flags.writeable
    assert len(pd.DataFrame(model.history_)) == model.n_iter_


def test_concurrent_transforms(model, X):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model.transform, [X] * 16))
    assert all(np.array_equal(result, results[0]) for result in results)


@every_kind
def test_a_seed_fixes_the_result_at_any_thread_count(kind, monkeypatch):
    monkeypatch.setattr(_tables, "_WORK_PER_TASK", 1 << 16)
    X = make_topics(1041, 500, 8, random_state=0).data
    first, *others = (kind(8, random_state=0, n_jobs=n_jobs).fit(X) for n_jobs in (1, 2, 8))
    for other in others:
        assert_array_equal(other.components_, first.components_)
        assert_array_equal(other.transform(X), first.transform(X))
        assert other.score(X) == first.score(X)


def scrambled(X):
    """The same matrix with 64-bit, unsorted, duplicated and explicitly zero entries, read-only."""
    X = X.tocoo()
    rows, columns = np.r_[X.row, X.row, X.row], np.r_[X.col, X.col, X.col[::-1]]
    values = np.r_[X.data / 2, X.data / 2, 0 * X.data]
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), rows))
    indptr = np.searchsorted(rows[order], np.arange(X.shape[0] + 1))
    result = sp.csr_array((values[order], columns[order].astype(np.int64), indptr), X.shape)
    for array in (result.data, result.indices, result.indptr):
        array.flags.writeable = False
    return result


@pytest.mark.parametrize(
    "convert",
    [scrambled, sp.csr_matrix, sp.csc_array, sp.coo_array, lambda X: X.toarray().astype(np.uint8)],
)
def test_the_form_of_the_matrix_does_not_matter(model, X, convert):
    other = convert(X)
    before = pickle.dumps(other)
    assert_array_equal(clone(model).fit(other).components_, model.components_)
    assert_array_equal(model.transform(other), model.transform(X))
    assert pickle.dumps(other) == before


@every_kind
def test_fractions_are_weights(kind):
    X = np.kron(np.eye(2), np.full((20, 6), 0.4))
    main_topics = kind(2, random_state=0).fit_transform(X * np.repeat([[1], [2]], 20, 0))
    assert len(set(abs(main_topics[:20]).argmax(axis=1))) == 1
    assert abs(main_topics[0]).argmax() != abs(main_topics[-1]).argmax()


@probabilistic
def test_an_empty_document_gets_the_prior_and_an_empty_column_does_no_harm(kind, X):
    X = X.toarray()
    X[1], X[:, 7] = 0, 0
    model = kind(4, random_state=0).fit(X)
    prior = getattr(model, "doc_topic_prior_", np.ones(4))
    assert_allclose(model.transform(X[:3])[1], prior / prior.sum(), rtol=1e-6)
    assert_allclose(model.transform(np.eye(80)).sum(axis=1), 1)
    assert_allclose(model.components_.sum(axis=1), 1)


@pytest.mark.parametrize("convert", [sp.csr_array, lambda X: X.toarray()])
def test_bad_input_names_its_cause(model, X, convert):
    X = convert(X)
    with pytest.raises(ValueError, match=r"has 7 features.*expecting 80"):
        model.transform(X[:, :7])
    with pytest.raises(NotFittedError):
        clone(model).transform(X)
    with pytest.raises(ValueError, match=r"NaN.*fillna"):
        model.transform(X * np.nan)
    with pytest.raises(ValueError, match="TopicModel"):
        clone(model).fit(["some text", "more text"])
    if not isinstance(model, LSI):
        with pytest.raises(ValueError, match="Negative values"):
            model.transform(-X)


def test_an_interrupted_fit_keeps_the_earlier_one(model, X, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = pickle.loads(pickle.dumps(model))
    expected = model.transform(X)
    with monkeypatch.context() as patch:
        patch.setattr(_parallel.Workers, "map", interrupt)
        patch.setattr(_kernels.mixture, "sweep", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.fit(X[:, :50])
    assert_array_equal(model.transform(X), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_after_a_fit_does_not_hang():
    X = make_topics(3000, 500, 8, random_state=0).data
    model = PLSA(8, random_state=0, n_jobs=2).fit(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        child = pool.apply_async(clone(model).fit, [X]).get(timeout=120)
    assert_array_equal(child.components_, model.components_)


def test_threads_shrink_to_a_workers_share(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert _parallel.Workers(-1).n_threads == 1
    assert _parallel.Workers(3).n_threads == 3


@probabilistic
class TestScore:
    def test_repeating_the_documents_changes_nothing(self, kind, X):
        model = kind(4, random_state=0).fit(X[30:])
        assert model.score(sp.vstack([X[:30]] * 10)) == pytest.approx(model.score(X[:30]))
        assert model.perplexity(X) == np.exp(-model.score(X))

    def test_a_uniform_model_of_8_words_has_perplexity_8(self, kind, X):
        model = kind(3, random_state=0).fit(X[:, :8])
        model.components_[:] = 1 / 8
        assert model.perplexity(X[:, :8]) == pytest.approx(8)

    def test_an_impossible_word_costs(self, kind, X):
        X = X.toarray()
        X[:, 0] = 0
        model = kind(4, random_state=0).fit(X)
        without = model.perplexity(X)
        X[:, 0] = 1
        assert without < model.perplexity(X) < np.inf


@pytest.mark.parametrize("kind", [*PROBABILISTIC, LSI, NMF])
class TestStreaming:
    def test_five_streamed_passes_come_close_to_a_fit(self, kind):
        X = make_topics(2300, 400, 6, random_state=0).data
        train, test = X[:2000], X[2000:]
        model = kind(6, random_state=0)
        for start in list(range(0, 2000, 200)) * 5:
            model.partial_fit(train[start : start + 200])
        expected = kind(6, random_state=0).fit(train).score(test)
        assert model.score(test) > expected - 0.02

    def test_new_words_can_be_learned(self, kind):
        old, new = np.kron(np.eye(2), np.ones((30, 5))), np.kron(np.eye(2), np.ones((30, 2)))
        model = kind(2, random_state=0).fit(old * np.repeat([[1], [2]], 30, 0))
        with pytest.raises(ValueError, match="14 features"):
            model.partial_fit(np.c_[old, new])
        before = model.transform(old)
        model.grow_vocabulary(14)
        assert_allclose(model.transform(np.c_[old, 0 * new]), before)
        for _ in range(3):
            model.partial_fit(np.c_[old, new] * np.repeat([[1], [2]], 30, 0))
        by_new_words = model.transform(np.c_[0 * old, new])
        assert_array_equal(by_new_words.argmax(axis=1), before.argmax(axis=1))

    def test_growing_checks_the_old_words(self, kind):
        frame = pd.DataFrame(np.eye(3), columns=list("abc"))
        model = kind(2, random_state=0).fit(frame)
        with pytest.raises(ValueError, match="must begin with"):
            model.grow_vocabulary(list("acbd"))
        with pytest.raises(ValueError, match="names of all columns"):
            model.grow_vocabulary(4)
        model.grow_vocabulary(list("abcd")).partial_fit(frame.assign(d=1))
        assert model.components_[:, 3].any()
