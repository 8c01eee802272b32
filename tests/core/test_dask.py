import os

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from sklearn_topics import DMM, LSI, NMF, PLSA, ARTMTransformer, GibbsLDA, TopicModel
from sklearn_topics._core import _corpus as _corpus
from sklearn_topics._core import _dask
from sklearn_topics.datasets import load_docstrings, make_topics
from sklearn_topics.regularizers import ImproveCoherence

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

KINDS = [PLSA, ARTMTransformer, GibbsLDA, LSI]
PLANTED = make_topics(2300, 400, 6, random_state=0)
X, HELD_OUT = PLANTED.data[:2000], PLANTED.data[2000:]


def in_blocks(X, sizes=(700, 0, 1, 499, 300, 500)):
    return da.from_array(X, chunks=(sizes, -1), asarray=False)


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # A busy machine is slow to restart a worker, and others should not wait for the dead one.
    timeouts = {"deploy.lost-worker-timeout": "120s", "comm.timeouts.connect": "5s"}
    with (
        dask.config.set({f"distributed.{name}": value for name, value in timeouts.items()}),
        distributed.LocalCluster(n_workers=2, **options) as cluster,
    ):
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


def test_from_one_start_em_equals_the_fit_in_memory(client):
    names = [f"{'ab'[i >= 380]}__{i}" for i in range(400)]
    start = np.random.default_rng(0).random((6, 400))
    model = ARTMTransformer(
        6, init=start, max_iter=5, tol=0, feature_names=names, modality_weights={"b": 3}
    )
    remote = clone(model).fit(in_blocks(X))
    assert_allclose(remote.components_, model.fit(X).components_, atol=1e-6)
    assert_allclose(remote.history_["perplexity"], model.history_["perplexity"], rtol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_match_the_fit_in_memory(client, kind, monkeypatch):
    local = kind(6, random_state=0).fit(X)
    monkeypatch.setattr(_corpus, "_SAMPLE_DOCUMENTS", 300)
    remote = kind(6, random_state=0).fit(in_blocks(X))
    assert remote.score(HELD_OUT) == pytest.approx(local.score(HELD_OUT), abs=0.01)
    assert remote.score(in_blocks(X)) == pytest.approx(remote.score(X), rel=1e-6)
    weights = remote.transform(in_blocks(X))
    assert weights.shape == (2000, 6)
    assert_array_equal(weights.compute(), remote.transform(X))


def before_each_round_trip(monkeypatch, action):
    compute = _dask._compute
    monkeypatch.setattr(_dask, "_compute", lambda tasks: action() or compute(tasks))


@pytest.mark.parametrize(
    ("kind", "method"),
    [*((kind, "fit") for kind in KINDS), (DMM, "fit"), (ARTMTransformer, "partial_fit")],
)
def test_a_fit_survives_the_death_of_a_worker(client, kind, method, monkeypatch):
    monkeypatch.setattr(_corpus, "_SAMPLE_DOCUMENTS", 300)
    trips = []
    before_each_round_trip(monkeypatch, lambda: trips.append(None))
    model = kind(6, max_iter=3, tol=0, random_state=0)
    learn = getattr(kind, method)
    expected = learn(clone(model).fit(HELD_OUT), in_blocks(X)).components_
    fatal_trip = 2 * len(trips) - 2  # the last but one of the second fit
    pids = client.run(os.getpid)

    def kill_a_worker_that_holds_documents():
        if len(trips) == fatal_trip:
            held = client.has_what()
            os.kill(pids.pop(max(held, key=lambda worker: len(held[worker]))), 9)

    before_each_round_trip(monkeypatch, kill_a_worker_that_holds_documents)
    assert_array_equal(learn(model.fit(HELD_OUT), in_blocks(X)).components_, expected)
    assert len(pids) == 1


def test_a_fit_draws_one_sample(monkeypatch):
    """The start, the stopping rule and a regularizer all want one."""
    draws, draw = [], _dask._draw
    monkeypatch.setattr(_dask, "_draw", lambda *arguments: draws.append(None) or draw(*arguments))
    blocks = in_blocks(X)
    ARTMTransformer(6, regularizers=[("it", ImproveCoherence())], max_iter=2).fit(blocks)
    assert len(draws) == blocks.numblocks[0]


def test_from_parquet_files_to_topics(client, tmp_path):
    pytest.importorskip("pyarrow")
    import dask.dataframe as dd

    texts = [*load_docstrings().data[:599], None]
    for part in range(3):
        pd.DataFrame({"text": texts[200 * part :][:200]}).to_parquet(tmp_path / f"{part}.parquet")
    column = dd.read_parquet(tmp_path)["text"]
    model = TopicModel(ARTMTransformer(5, n_background_topics=1), random_state=0).fit(column)
    local = clone(model).fit(texts)
    assert model.vectorizer_.vocabulary_ == local.vectorizer_.vocabulary_
    assert model.score(column) == pytest.approx(local.score(texts), rel=0.005)
    assert_array_equal(model.predict(column).compute(), model.predict(texts))


def test_a_search_on_joblibs_dask_backend(client):
    search = GridSearchCV(PLSA(random_state=0), {"n_components": [2, 6]}, cv=2, n_jobs=-1)
    with parallel_config(backend="dask"):
        assert search.fit(X).best_params_ == {"n_components": 6}


@pytest.mark.parametrize("kind", KINDS)
def test_without_a_cluster_and_with_dense_blocks(kind):
    sparse = kind(6, max_iter=3, random_state=0).fit(in_blocks(X))
    dense = clone(sparse).fit(in_blocks(X.toarray()))
    assert_array_equal(dense.components_, sparse.components_)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sizes", [(0, 2050, 0), (0, 50, 0, 2000, 0)])
def test_blocks_without_documents_or_without_words(kind, sizes, monkeypatch):
    monkeypatch.setattr(_corpus, "_SAMPLE_DOCUMENTS", 300)
    padded = sp.vstack([sp.csr_array((50, 400)), X], format="csr")
    blocks, local = in_blocks(padded, sizes), kind(6, random_state=0).fit(X).partial_fit(X)
    model = kind(6, random_state=0).fit(blocks).partial_fit(blocks)
    assert model.n_samples_seen_ == 4100
    assert model.score(blocks) == pytest.approx(local.score(X), abs=0.01)
    assert_array_equal(model.transform(blocks).compute(), model.transform(padded))


def test_a_lazy_result_keeps_the_model_of_its_time():
    model = PLSA(6, max_iter=2, random_state=0).fit(X)
    lazy, expected = model.transform(in_blocks(X)), model.transform(X)
    model.partial_fit(HELD_OUT)
    assert_array_equal(lazy.compute(), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PLSA().fit(in_blocks(-X)), "Negative values"),
        (lambda: PLSA().fit(da.ones((4, 4), chunks=2)), r"rechunk\(\{1: -1\}\)"),
        (lambda: PLSA().fit(da.ones(4)), "2-D array"),
        (lambda: PLSA().fit(da.ones((0, 4))), "no documents"),
        (lambda: PLSA(2).fit(sp.eye_array(5)).transform(in_blocks(X)), "400 features"),
        (lambda: NMF().fit(in_blocks(X)), "needs X in memory"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
