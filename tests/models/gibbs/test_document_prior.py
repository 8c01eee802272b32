"""Two topics have the same words, so only a document's own prior can tell them apart."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_topics import GibbsLDA
from sklearn_topics._core import _corpus
from sklearn_topics._core._corpus import Corpus
from sklearn_topics._models._priors import DocumentPrior
from sklearn_topics._models.gibbs._priors import LearnedPrior

GROUPS = np.arange(600) % 4 == 0
X = np.random.default_rng(0).multinomial(20, np.full(30, 1 / 30), 600)


@dataclass(frozen=True, eq=False)
class ByGroup(DocumentPrior):
    """It favours the topic of a document's group, and notes the share of tokens that follow."""

    followed: float = 0
    learns = True

    def offsets(self, block):
        return np.where(block.row_data["group"][:, None], [100, 1e-3], [1e-3, 100])

    def statistics(self, block, counts):
        return np.array([counts[self.offsets(block) > 1].sum(), counts.sum()])

    def updated(self, statistics, weight=1):
        return replace(self, followed=statistics[0] / statistics[1])


class GroupedLDA(GibbsLDA):
    def _read_anywhere(self, X, **options):
        corpus, dtype = super()._read_anywhere(X, **options)
        return corpus.with_row_data({"group": self.groups}), dtype

    def _initial_prior(self, corpus, resume):
        return ByGroup(np.ones(2))

    def _store_prior(self, prior):
        super()._store_prior(prior)
        self.followed_ = prior.followed


@pytest.mark.parametrize("way", ["memory", "stream", "dask"])
def test_a_prior_for_each_document_reaches_the_sampler(way, monkeypatch):
    model = GroupedLDA(2, max_iter=20, tol=0, random_state=0)
    model.groups = GROUPS
    if way == "memory":
        model.fit(X)
    elif way == "dask":
        monkeypatch.setattr(_corpus, "_SAMPLE_DOCUMENTS", 100)
        model.fit(pytest.importorskip("dask.array").from_array(X, (250, -1)))
        assert model.n_iter_ > 20
    else:
        for rows in np.split(np.arange(600), 3):
            model.groups, model.followed_ = GROUPS[rows], 0
            model.partial_fit(X[rows])
    assert model.followed_ > 0.99
    assert_allclose(model.topic_totals_ / model.topic_totals_.sum(), [0.25, 0.75], atol=0.01)


def test_the_importance_sampler_refuses_it():
    model = GroupedLDA(2, algorithm="importance")
    model.groups = GROUPS
    with pytest.raises(ValueError, match="without covariates"):
        model.fit(X)


@pytest.mark.parametrize("unit", [1, 0.1])
def test_alpha_is_learned_under_a_factor_for_each_document(unit):
    rng, alpha = np.random.default_rng(0), np.array([0.2, 0.5, 1])
    factors = rng.lognormal(size=(3000, 3))
    counts = unit * rng.multinomial(30, [rng.dirichlet(row) for row in alpha * factors])

    class Scaled(LearnedPrior):
        def offsets(self, block):
            return self.alpha * factors

    prior, block = Scaled(np.full(3, 0.1 * unit), unit), Corpus.from_matrix(counts)
    for _ in range(40):
        prior = prior.updated(prior.statistics(block, counts))
    assert_allclose(prior.alpha, unit * alpha, rtol=0.07)
