"""A prior of each document's own reaches EM, and learns from it, wherever the documents are."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from em_oracle import normalized, one_pass
from numpy.testing import assert_allclose

from sklearn_topics import PLSA
from sklearn_topics._models._priors import DocumentPrior

RNG = np.random.default_rng(0)
X = RNG.poisson(0.5, (90, 30)).astype(float)
OFFSETS = RNG.gamma(0.5, 4, (90, 3))
START = RNG.dirichlet(np.ones(30), 3)


@dataclass(frozen=True, eq=False)
class RowPrior(DocumentPrior):
    """Takes its offsets from the rows, and records the counts that it is shown."""

    seen: tuple = ()
    learns = True

    def offsets(self, block):
        return block.row_data["offsets"]

    def statistics(self, block, counts):
        return counts.T @ block.row_data["offsets"]

    def updated(self, statistics, weight=1):
        return replace(self, seen=(*self.seen, (statistics, weight)))


class Model(PLSA):
    offsets = OFFSETS

    def _read_anywhere(self, X, **options):
        corpus, dtype = super()._read_anywhere(X, **options)
        return corpus.with_row_data({"offsets": self.offsets}), dtype

    def _initial_prior(self, corpus, resume):
        return self.prior_ if resume else RowPrior(np.ones(3))

    def _store_prior(self, prior):
        self.prior_ = prior


def make_model(max_iter):
    return Model(3, init=START, max_iter=max_iter, max_doc_update_iter=4, tol=0)


@pytest.mark.parametrize("on_dask", [False, True])
def test_offline(on_dask):
    blocks = pytest.importorskip("dask.array").from_array(X, ((50, 0, 40), -1)) if on_dask else X
    model, phi = make_model(2).fit(blocks), START
    for statistics, weight in model.prior_.seen:
        theta = np.ones((90, 3))
        for _ in range(4):
            theta = normalized(theta * (X / (theta @ phi) @ phi.T) + OFFSETS)
        assert_allclose(statistics, (theta * (X / (theta @ phi) @ phi.T)).T @ OFFSETS, rtol=1e-5)
        assert weight == 1
        phi, _ = one_pass(X, phi, 4, None, lambda counts: OFFSETS)
    assert_allclose(model.components_, phi, atol=1e-6)
    assert abs(phi - one_pass(X, one_pass(X, START, 4)[0], 4)[0]).max() > 1e-3


def test_streamed():
    model = make_model(1).partial_fit(X)
    earlier = model.topic_totals_
    model.offsets = np.tile([0, 0, 1e6], (90, 1))
    model.partial_fit(X)
    weight = model.prior_.seen[1][1]
    assert 0.5 < weight < 1
    # The whole batch went to the last topic.
    expected = 2 * ((1 - weight) * earlier + weight * np.array([0, 0, X.sum()]))
    assert_allclose(model.topic_totals_, expected, rtol=1e-3)
