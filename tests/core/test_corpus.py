import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from sklearn.base import clone

from sklearn_topics import PLSA, ARTMTransformer
from sklearn_topics._core import _corpus as _matrix
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._dask import DaskCorpus
from sklearn_topics._models.em import _expectation
from sklearn_topics.datasets import make_topics
from sklearn_topics.regularizers import ImproveCoherence

X = make_topics(300, 200, 5, random_state=0).data.astype(np.int64).sorted_indices()
MODALITIES = {
    "feature_names": [f"{'ab'[i >= 180]}__{i}" for i in range(200)],
    "modality_weights": {"b": 0.3},
}


@pytest.fixture
def small_matrices_are_borrowed(monkeypatch):
    monkeypatch.setattr(_matrix, "_SAMPLE_ENTRIES", 2000)
    monkeypatch.setattr(_matrix, "_ENTRIES_PER_PART", 1000)


@pytest.mark.usefixtures("small_matrices_are_borrowed")
@pytest.mark.parametrize(
    "model",
    [
        PLSA(5),
        PLSA(20),  # Its start wants all the documents.
        ARTMTransformer(5, regularizers=[("it", ImproveCoherence())]),
        ARTMTransformer(5, **MODALITIES),
    ],
)
def test_borrowed_counts_give_the_same_fit(model, monkeypatch):
    assert np.shares_memory(Corpus.from_matrix(X, borrow=True).counts, X.data)
    borrowed = clone(model).set_params(random_state=0, max_iter=4).fit(X)
    monkeypatch.setattr(type(model), "_fits_in_blocks", False)
    assert_array_equal(borrowed.components_, clone(borrowed).fit(X).components_)


@pytest.mark.usefixtures("small_matrices_are_borrowed")
@pytest.mark.parametrize("fault", ["underflow", "duplicate"])
def test_a_fault_in_the_last_part_of_borrowed_counts_is_repaired(fault):
    faulty = X.astype(float)
    if fault == "underflow":
        faulty.data[-1] = 1e-60
    else:
        faulty.indices[-1] = faulty.indices[-2]
    assert Corpus.from_matrix(faulty, borrow=True).n_entries == X.nnz - 1


@pytest.mark.usefixtures("small_matrices_are_borrowed")
def test_em_holds_no_copy_of_the_counts(monkeypatch):
    monkeypatch.setattr(_expectation, "_FLOATS_PER_CHUNK", 20_000)
    large = sp.csr_array(np.ones((2000, 200), np.int64))
    # On a busy machine, a second thread's queue holds on to finished blocks for a while.
    model = PLSA(3, max_iter=2, random_state=0, n_jobs=1).fit(X)
    tracemalloc.start()
    model.fit(large)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * large.nnz


@pytest.mark.parametrize("entries_per_document", [1, 20])
def test_blocks_cover_the_documents_with_even_work(entries_per_document):
    blocks = Corpus.from_matrix(X).blocks(1000, entries_per_document)
    assert_array_equal(np.r_[*blocks], np.arange(300))
    costs = np.diff(X.indptr) + entries_per_document
    mean = costs.sum() / len(blocks)
    assert 800 < mean <= 1000
    assert all(abs(costs[rows].sum() - mean) <= costs.max() for rows in blocks)


def test_a_sample_holds_a_document_however_long_they_are(monkeypatch):
    monkeypatch.setattr(_matrix, "_SAMPLE_ENTRIES", 50)
    filled = np.ones((30, 200))
    assert Corpus.from_matrix(filled).sample(0, np.random.default_rng(0)).n_documents == 1
    assert ARTMTransformer(5, max_iter=1).fit(filled).components_.shape == (5, 200)


@pytest.mark.parametrize("on_dask", [False, True])
def test_row_data_follows_its_documents(on_dask, monkeypatch):
    monkeypatch.setattr(_matrix, "_SAMPLE_DOCUMENTS", 40)
    corpus = Corpus.from_matrix(X)
    row_data = {"lengths": np.column_stack([corpus.document_totals] * 2)}
    if on_dask:
        blocks = pytest.importorskip("dask.array").from_array(X, ((120, 0, 180), -1), asarray=False)
        corpus = DaskCorpus.from_array(blocks, Corpus.from_matrix)
    tripled = corpus.with_row_data(row_data).map(lambda block: block.weighted(np.float32(3)))
    sample = tripled.sample(0, np.random.default_rng(0))
    assert 40 <= sample.n_documents <= 42
    for part in sample, sample.rows(slice(5, 9)), sample.take(np.array([7, 2])):
        assert_array_equal(3 * part.row_data["lengths"][:, 1], part.document_totals)
