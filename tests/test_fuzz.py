"""Whatever comes in, what comes out is a right result or an error that names the cause.

For a longer search, run with ``--hypothesis-profile=thorough``.
"""

import pickle
import re
import traceback
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, partial

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import DMM, LSI, NMF, PLSA, ARTMTransformer, GibbsLDA, metrics, regularizers
from sklearn_topics._core import _memory
from sklearn_topics._core._corpus import Corpus
from sklearn_topics.datasets import make_topics
from sklearn_topics.model_selection import select_n_topics
from sklearn_topics.text import LogEntropyTransformer

PROBABILISTIC = (ARTMTransformer, DMM, GibbsLDA, PLSA)
every_kind = pytest.mark.parametrize("kind", [*PROBABILISTIC, LSI, NMF])
pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

N_TOPICS, N_WORDS = 3, 12
PLANTED = make_topics(30, N_WORDS, N_TOPICS, topic_word_prior=0.5, random_state=0).data
NAMES = [f"{modality}__{word}" for modality in ("text", "tag") for word in "abcdef"]


def one_of(*values):
    return st.sampled_from(values)


def some_of(**options):
    """A dict of one to three of the options."""
    names = st.lists(one_of(*options), min_size=1, max_size=3, unique=True)
    return names.flatmap(lambda chosen: st.fixed_dictionaries({n: options[n] for n in chosen}))


@cache
def _fitted(kind):
    if kind is ARTMTransformer:
        in_numpy = [("select", regularizers.SelectTopics(0.01, relative=True))]
        return kind(N_TOPICS, regularizers=in_numpy, max_iter=5, random_state=0).fit(PLANTED)
    return kind(N_TOPICS, max_iter=5, random_state=0).fit(PLANTED)


def fitted(kind):
    return deepcopy(_fitted(kind))


@contextmanager
def right_or_naming(*causes):
    """Let an error pass if a check raised it on purpose, and it names one of the causes."""
    try:
        yield
    except (ValueError, TypeError, MemoryError) as error:
        is_deliberate = traceback.extract_tb(error.__traceback__)[-1].line.startswith("raise")
        if not (is_deliberate and any(re.search(cause, str(error)) for cause in causes)):
            raise


def check_fit(model, n_modalities=1):
    topics = model.components_
    assert topics.shape == (model.n_components, model.n_features_in_)
    for name, value in vars(model).items():
        if name.endswith("_") and isinstance(value, np.ndarray) and value.dtype != object:
            assert np.isfinite(value).all(), name
    assert all(np.isfinite(values).all() for values in model.history_.values())
    assert isinstance(model, LSI) or topics.min() >= 0
    if isinstance(model, PROBABILISTIC):
        assert_allclose(topics.sum(axis=1), n_modalities, rtol=1e-4)


def check_transform(model, X):
    weights = model.transform(X)
    assert weights.shape == (X.shape[0], len(model.components_))
    assert np.isfinite(weights).all()
    assert isinstance(model, LSI) or weights.min() >= 0
    if isinstance(model, PROBABILISTIC):
        assert_allclose(weights.sum(axis=1), 1, rtol=1e-4)


def check_score(model, X):
    with right_or_naming("no known words"):
        assert -np.inf < model.score(X) <= (1e-5 if isinstance(model, PROBABILISTIC) else 1)


def learns(method, X):
    """Whether it does, rather than refuse entries that are too small for single precision."""
    try:
        method(X)
    except ValueError as error:
        if "Scale X up" not in str(error):
            raise
        assert Corpus.from_matrix(X).counts.mean(dtype=float) < 1e-30
        return False
    return True


def check_learning(model, X, more, n_modalities=1):
    if not learns(model.fit, X):
        return
    check_fit(model, n_modalities)
    check_transform(model, more)
    check_score(model, more)
    if hasattr(model, "partial_fit") and learns(model.partial_fit, more):
        check_fit(model, n_modalities)
        check_transform(model, X)


def check_metrics(model, X):
    for measure in ("smoothed_npmi", "npmi", "uci", "umass", "cv"):
        assert np.isfinite(metrics.coherence(model, X, measure)).all()
    assert 0 <= metrics.diversity(model) <= 1
    assert 0 <= metrics.background_ratio(model, X) <= 1
    assert np.isfinite(metrics.topic_kernels(model, X)).all(axis=None)
    assert metrics.sparsity(model, X).stack().dropna().between(0, 1).all()


# Matrices

VALUES = [0.4, 1, 2, 7, 1e-300, 1e-45, 1e-38, 1e-20, 1e-8, 300, 2**24 + 1, 2**31, 1e15]
DTYPES = ["f8", "f4", "f2", "g", "i8", "i4", "u8", "u1", "?", ">f8"]
SPARSE = [sp.csr_array, sp.csr_matrix, sp.csc_array, sp.coo_array, sp.bsr_array, sp.lil_array]
WIDTHS = one_of(1, 2, 3, 7, 8, 9, 17, 70)


@st.composite
def matrices(draw, n_words):
    """Valid input, of any shape, scale, type and format."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    shape = draw(one_of(1, 2, 3, 5, 9, 40)), n_words
    values = draw(st.lists(one_of(*VALUES), min_size=1, max_size=3))
    X = rng.choice(values, shape) * (rng.random(shape) < draw(one_of(0.5, 1, 0.1, 0)))
    dtype = np.dtype(draw(one_of(*DTYPES)))
    if dtype.kind != "b":
        X = np.minimum(X, float((np.finfo if dtype.kind == "f" else np.iinfo)(dtype).max))
    X = X.astype(dtype)
    if dtype == "f2" or not dtype.isnative or draw(st.booleans()):
        return draw(one_of(X, np.asfortranarray(X), X[::-1, ::-1]))
    X = draw(one_of(*SPARSE))(X)
    if hasattr(X, "indptr") and draw(st.booleans()):
        X.indptr, X.indices = X.indptr.astype(np.int64), X.indices.astype(np.int64)
    return X


@every_kind
@given(data=st.data(), n_words=WIDTHS, n_topics=one_of(1, 2, 3, 5, 8, 9, 17, 33, 130))
def test_any_valid_matrix_gives_a_result(kind, data, n_words, n_topics):
    model = kind(n_topics, max_iter=6, random_state=0)
    check_learning(model, data.draw(matrices(n_words)), data.draw(matrices(n_words)))


@given(data=st.data(), kind=one_of(*PROBABILISTIC, LSI, NMF), n_words=WIDTHS, n_topics=WIDTHS)
def test_metrics_of_any_valid_matrix(data, kind, n_words, n_topics):
    model = kind(n_topics, max_iter=3, random_state=0).fit(data.draw(matrices(n_words)))
    check_metrics(model, data.draw(matrices(n_words)))


def _with_item(array, value, position):
    array = array.astype(np.int64)
    array.flat[position % array.size] = value
    return array


@st.composite
def damaged_matrices(draw):
    """A sparse matrix with one of its arrays changed by hand. SciPy does not notice."""
    X = PLANTED.astype(float).asformat(draw(one_of("csr", "csc", "coo", "bsr", "dia", "lil")))
    if X.format == "bsr":
        X = X.tobsr(draw(one_of((1, 1), (2, 3))))
    parts = {"coo": ["coords"], "dia": ["offsets"], "lil": ["rows"]}
    name = draw(one_of(*parts.get(X.format, ["indptr", "indices"]), "data"))
    changes = [lambda a: a[:-1], lambda a: a[:0], lambda a: np.r_[a, a], lambda a: a[None]]
    changes += [lambda a: a[::-1], lambda a: a[..., :1], lambda a: a[..., :0]]
    if name != "data":
        values = one_of(-1, N_WORDS, 30, 10**6, 2**31 - 1, 2**32, -(2**40))
        changes += [partial(_with_item, value=draw(values), position=draw(st.integers(-1, 40)))] * 5
        changes += [lambda a, dtype=dtype: a.astype(dtype) for dtype in ("f8", "u8", "i2", "i8")]
    change = draw(one_of(*changes))
    if name == "coords":
        axis = draw(one_of(0, 1))
        X.coords = tuple(change(c) if i == axis else c for i, c in enumerate(X.coords))
    elif X.format == "lil":
        getattr(X, name)[3] = change(np.array(getattr(X, name)[3])).tolist()
    else:
        setattr(X, name, change(getattr(X, name)))
    return X


@every_kind
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@given(X=damaged_matrices())
def test_a_damaged_sparse_matrix_is_refused_or_still_valid(kind, X):
    model = fitted(kind)
    for use in (check_transform, check_score, check_metrics, partial(check_learning, more=X)):
        with right_or_naming("malformed sparse"):
            use(model, X)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "lil"])
@pytest.mark.parametrize("index", [-1, 30, 2**31 - 1])
def test_an_index_outside_the_matrix_is_refused(layout, index):
    X = PLANTED.asformat(layout, copy=True)
    indices = X.rows[0] if layout == "lil" else X.row if layout == "coo" else X.indices
    indices[0] = index
    lsi = fitted(LSI)
    uses = lsi.inverse_transform, partial(metrics.coherence, lsi), partial(select_n_topics, lsi)
    for use in (*uses, PLSA().fit, LogEntropyTransformer().fit):
        with pytest.raises(ValueError, match="malformed sparse"):
            use(X)


@every_kind
@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.ones((0, N_WORDS)), "0 sample"),
        (sp.csr_array((3, 0)), "feature"),
        (np.ones(N_WORDS), "2D array"),
        (sp.coo_array(np.ones(N_WORDS)), "2 dimensions"),
        (np.ones((2, N_WORDS, 2)), "dim 3"),
        (np.full((2, N_WORDS), 1j), "Complex"),
        (np.full((2, N_WORDS), np.inf), "infinity"),
        (sp.lil_array(np.full((2, N_WORDS), np.nan)), "NaN"),
        (sp.dok_array(np.full((2, N_WORDS), np.nan)), "NaN"),
        (np.full((2, N_WORDS), 1e300), "limit is 1e"),
        (sp.csr_array(([1e15] * 9, [0] * 9, [0, 9]), (1, N_WORDS)), "limit is 1e"),
    ],
)
def test_what_is_no_matrix_of_counts_is_refused(kind, X, cause):
    model = fitted(kind)
    for use in (model.transform, model.score, model.fit):
        with pytest.raises(ValueError, match=cause):
            use(X)


# Parameters

WRONG = one_of(None, "other", np.nan, np.inf, -1, 0, 0.5, [1, 2], 1e300, 10**400)
SIZES = one_of(1e-300, 1e-40, 1e-10, 0.1, 1, 1e3, 1e10, 1e15)
SIGNED = st.one_of(SIZES, SIZES.map(lambda size: -size))


def weights(*shape):
    """Arrays of weights that may differ by hundreds of orders of magnitude."""
    values = st.lists(SIZES | one_of(0, 1e300), min_size=1, max_size=5)
    return values.map(lambda values: np.resize(np.array(values, float), shape))


PARAMETERS = {
    "n_components": one_of(1, 2, 40, np.int8(127), np.uint64(3), 2**16, 2**40),
    "max_iter": one_of(1, 2, np.int8(12)),
    "max_doc_update_iter": one_of(1, np.int8(127), 2**31),
    "tol": SIZES,
    "total_samples": SIZES,
    "half_life": SIZES,
    "warm_start": st.just(True),
    "n_jobs": one_of(1, 3, -1000, 10**12),
    "random_state": one_of(0, 2**64),
    "init": st.just("random") | weights(N_TOPICS, N_WORDS) | weights(N_WORDS, N_TOPICS),
    "tau_phi": SIGNED,
    "tau_theta": SIGNED,
    "tau_decorrelation": SIGNED,
    "n_background_topics": one_of(1, 2, 3),
    "doc_topic_prior": SIZES | weights(N_TOPICS),
    "topic_word_prior": SIZES | weights(N_WORDS),
    "alpha_W": SIZES,
    "alpha_H": SIZES,
    "l1_ratio": one_of(1e-300, 0.5, 1),
}


def parameters(kind):
    options = {name: PARAMETERS[name] for name in kind().get_params() if name in PARAMETERS}
    wrong = {name: WRONG for name in options if name not in ("max_iter", "warm_start")}
    return st.one_of(*[some_of(**options)] * 2, some_of(**wrong))


@every_kind
@given(data=st.data(), X=st.just(PLANTED) | matrices(N_WORDS))
def test_extreme_parameters(kind, data, X):
    chosen = data.draw(parameters(kind))
    model = kind(N_TOPICS, max_iter=6, random_state=0).set_params(**chosen)
    with right_or_naming(*chosen):
        check_learning(model, X, PLANTED)


@every_kind
@given(data=st.data())
def test_parameters_changed_after_a_fit_wait_for_the_next(kind, data):
    chosen = data.draw(parameters(kind))
    model = fitted(kind).set_params(**chosen)
    with right_or_naming("n_jobs"):
        assert_array_equal(model.transform(PLANTED), _fitted(kind).transform(PLANTED))
        assert model.score(PLANTED) == _fitted(kind).score(PLANTED)
    with right_or_naming(*chosen):
        check_fit(getattr(model, "partial_fit", model.fit)(PLANTED))
        check_learning(model, PLANTED, PLANTED)


REGULARIZERS = {
    regularizers.SmoothSparsePhi: {"distribution": st.just("unigram") | weights(6)},
    regularizers.SmoothSparseTheta: {"distribution": weights(N_TOPICS), "limit": SIZES},
    regularizers.DecorrelatePhi: {"bounded": st.just(True)},
    regularizers.ImproveCoherence: {"cooccurrence": weights(6, 6) | weights(2, 6)},
    regularizers.SelectTopics: {},
    partial(regularizers.SeedWords, [["a"], [], ["a", "tag__b"]]): {},
    regularizers.BalanceLabels: {"distribution": weights(6)},
    regularizers.KeepTopWords: {"n_words": one_of(0, 1, 2**70), "mass": SIZES},
    regularizers.SmoothOverTime: {},
}


@st.composite
def regularizer_objects(draw):
    kind = draw(one_of(*REGULARIZERS))
    options = some_of(
        relative=st.booleans(),
        topics=one_of("all", "background", [], [1], [0, 2], [2, 2, 0], [3]),
        start=one_of(0, 2, 2**70),
        schedule=st.lists(SIGNED, max_size=2),
        **REGULARIZERS[kind],
    )
    return kind(tau=draw(SIGNED | st.just("auto")), **draw(options))


@pytest.mark.parametrize("n_regularizers", [1, 3])
@given(data=st.data(), X=st.just(PLANTED) | matrices(N_WORDS), weight=one_of(1, 0, 1e-40, 1e6))
def test_extreme_regularizers(n_regularizers, data, X, weight):
    model = ARTMTransformer(
        N_TOPICS,
        regularizers=[(f"r{i}", data.draw(regularizer_objects())) for i in range(n_regularizers)],
        feature_names=data.draw(one_of(NAMES, sorted(NAMES, key=lambda name: name[-1]))),
        modality_weights={"tag": weight},
        diagnostics=True,
        max_iter=4,
        random_state=0,
    )
    causes = (r"r\d__", "schedule", "distribution", "limit", "cooccurrence", "n_words", "mass")
    with right_or_naming(*causes):
        check_learning(model, X, PLANTED, n_modalities=2)
        assert_allclose(model.predict_modality(X, "tag").sum(axis=1), 1, rtol=1e-4)


@pytest.mark.parametrize("first_text", [0, 1])
def test_documents_that_a_modality_weight_empties(first_text):
    X = np.zeros((3, N_WORDS))
    X[0, 0], X[:, -1] = first_text, 1
    model = ARTMTransformer(N_TOPICS, feature_names=NAMES, modality_weights={"tag": 0})
    check_learning(model.set_params(random_state=0), X, PLANTED, n_modalities=2)


def test_a_start_of_equal_topics_with_vanishing_weights():
    init = np.resize([1e-40, 0.1], (N_TOPICS, N_WORDS))
    check_learning(NMF(N_TOPICS, init=init, max_iter=6), PLANTED, PLANTED)


def test_a_damaged_cooccurrence_matrix_is_refused():
    matrix = sp.eye_array(N_WORDS, format="csr")
    matrix.indices[0] = 2**30
    named = [("coherence", regularizers.ImproveCoherence(cooccurrence=matrix))]
    with pytest.raises(ValueError, match="cooccurrence is a malformed sparse"):
        ARTMTransformer(N_TOPICS, regularizers=named).fit(PLANTED)


@given(
    top_n=WRONG | one_of(1, 2, 13, 2**31, 2**70, np.int8(127)),
    threshold=WRONG | SIZES,
    window=st.just("auto") | WRONG.filter(lambda value: value != 10**400),
)
def test_extreme_settings_of_metrics(top_n, threshold, window):
    model = _fitted(PLSA)
    with right_or_naming("top_n", "window"):
        assert np.isfinite(metrics.coherence(model, PLANTED, top_n=top_n, window=window)).all()
    with right_or_naming("top_n"):
        assert 0 < metrics.diversity(model, top_n=top_n) <= 1
    with right_or_naming("threshold"):
        assert 0 <= metrics.background_ratio(model, threshold=threshold) <= 1
        assert np.isfinite(metrics.topic_kernels(model, threshold=threshold)).all(axis=None)


# Edited topics

EDITS = {
    "fewer topics": lambda topics: topics[:-1],
    "more topics": lambda topics: np.tile(topics, (9, 1)),
    "fewer words": lambda topics: topics[:, :1],
    "more words": lambda topics: np.tile(topics, 9),
    "transposed": lambda topics: topics.T,
    "flat": np.ravel,
    "list": np.ndarray.tolist,
    "sparse": sp.csr_array,
    "integers": lambda topics: (100 * topics).astype(np.int8),
    "float16": lambda topics: topics.astype(np.float16),
    "bytes swapped": lambda topics: topics.astype(topics.dtype.newbyteorder()),
    "complex": lambda topics: topics + 1j,
    "zeros": np.zeros_like,
    "a topic of zeros": lambda topics: topics * [[0], [1], [1]],
    "a word of zeros": lambda topics: topics * (np.arange(N_WORDS) > 0),
    "equal topics": lambda topics: np.broadcast_to(topics[0], topics.shape),
    **{
        f"times {factor}": lambda topics, factor=factor: topics * np.float64(factor)
        for factor in (np.nan, -1, 1e-300, 1e-40, 1e-18, 2, 1e14, 1e30, 1e300)
    },
}


@every_kind
@pytest.mark.parametrize("edit", EDITS)
def test_edited_components(kind, edit):
    model = fitted(kind)
    model.components_ = EDITS[edit](model.components_)
    # A single short document reads only its own words' weights.
    for X in (PLANTED, sp.eye_array(1, N_WORDS) * 1e15):
        for check in (check_transform, check_score):
            with right_or_naming("components_"):
                check(model, X)
    with right_or_naming("components_"):
        check_metrics(model, PLANTED)
    if hasattr(model, "partial_fit"):
        with right_or_naming("components_"):
            check_fit(deepcopy(model).partial_fit(PLANTED))
        with right_or_naming("components_"):
            check_transform(deepcopy(model).grow_vocabulary(20), np.ones((2, 20)))
    if hasattr(model, "warm_start"):
        with right_or_naming("components_"):
            check_fit(model.set_params(warm_start=True).fit(PLANTED))


@every_kind
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_type_and_layout_of_components_do_not_matter(kind, dtype):
    model = fitted(kind)
    model.components_ = np.ascontiguousarray(model.components_, dtype)
    model.components_.flags.writeable = False
    assert_allclose(model.transform(PLANTED), _fitted(kind).transform(PLANTED), 1e-3, 1e-3)
    assert model.score(PLANTED) == pytest.approx(_fitted(kind).score(PLANTED), 1e-4)


@pytest.mark.parametrize("kind", PROBABILISTIC)
def test_inflated_topics_cannot_flatter_a_score(kind):
    model = fitted(kind)
    model.components_[:] = 0.5
    with pytest.raises(ValueError, match=r"components_.*sum"):
        model.score(PLANTED)


# Sizes


@every_kind
@pytest.mark.parametrize("count", [2**20, 2**24 + 2, 2**33, 10**14])
def test_huge_counts_neither_overflow_nor_stall(kind, count):
    """Each topic holds over 2^24 tokens, and from the second count on, all hold over 2^31."""
    topics = np.kron(np.eye(2), [1, 2, 5]) / 8
    X = np.repeat(topics * 8 * count, [20, 10], axis=0)
    model = kind(2, random_state=0).fit(X)
    order = model.transform(X[[0, -1]]).argmax(axis=1)
    found = model.components_[order]
    assert_allclose(found / found.sum(axis=1, keepdims=True), topics, atol=0.01)
    if kind is not LSI:
        assert_allclose(model.topic_totals_[order], [160 * count, 80 * count], rtol=0.01)
    check_score(model, X)


@pytest.mark.parametrize("kind", PROBABILISTIC)
def test_single_tokens_still_count_beside_a_huge_cell(kind):
    """In float32, 2^24 + 1 is 2^24, so one running sum would lose them all."""
    X = sp.csr_array(np.r_[2**24, np.ones(10**6)][:, None])
    model = kind(1, init="random", max_iter=1, random_state=0).fit(X)
    assert model.topic_totals_[0] == pytest.approx(X.sum(), rel=0.02)


@every_kind
@pytest.mark.parametrize(
    ("shape", "n_topics", "cause"),
    [
        ((2, 2**31), 1, "columns; the limit is 2,147,483,647"),
        ((2, 2**62), 1, "columns; the limit is 2,147,483,647"),
        ((2**45, 2), 1, "GiB"),
        ((2, 2**31 - 1), 1000, "GiB"),
        ((2, 2**23), 2**16 - 1, "GiB"),
        ((2, 2), 2**16, "n_components.*65535"),
    ],
)
def test_sizes_past_the_limits_are_refused(kind, shape, n_topics, cause):
    model = fitted(kind).set_params(n_components=n_topics)
    before = pickle.dumps(model)
    with pytest.raises((ValueError, MemoryError), match=cause):
        model.fit(sp.coo_array(([1, 1], ([0, 1], [0, 1])), shape))
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("kind", [PLSA, ARTMTransformer])
def test_tiny_entries_give_the_same_topics_or_are_refused(kind):
    model = kind(N_TOPICS, max_iter=5, tol=0, random_state=0)
    expected = model.fit(PLANTED * 1e-3).components_
    assert_allclose(model.fit(PLANTED * 1e-30).components_, expected, atol=0.01)
    with pytest.raises(ValueError, match="Scale X up"):
        model.fit(PLANTED * 1e-35)


def test_results_too_large_for_memory_are_refused(monkeypatch):
    model = LSI(10_000).fit(np.eye(2))
    # Enough for a float32 table of the documents, but not for the result as well.
    monkeypatch.setattr(_memory, "_memory_limit", lambda: 2**27)
    with pytest.raises(MemoryError, match="Transforming 2,000 documents"):
        model.transform(np.ones((2000, 2)))
    with pytest.raises(MemoryError, match="Comparing 10,000 topics"):
        model.score(np.eye(2))
