"""The fitted-model protocol's answers for estimators that are not ours."""

import warnings
from typing import Any

import numpy as np
from scipy.special import digamma
from sklearn import decomposition

from .._core._parallel import Workers
from .._models._completion import held_out_log_likelihood
from .._models._family import Family, SVDFamily
from .._models._regrouping import Regrouping


class LDAAdapter(Family):
    """Its ``components_`` are counts."""

    is_probabilistic = True

    @property
    def components(self) -> np.ndarray:
        return self.model.components_ / self.totals[:, None]

    @property
    def totals(self) -> np.ndarray:
        return self.model.components_.sum(axis=1)

    def score(self, X: Any, **covariates: Any) -> float:
        # Its own score is a bound that favours ever fewer topics.
        corpus = self.read_matrix(X, non_negative=True)
        with Workers(-1) as workers:
            return held_out_log_likelihood(corpus, self.components, workers)

    def _refresh(self) -> None:
        # Its counts include the prior, so none is 0.
        np.maximum(self.model.components_, 1e-9, out=self.model.components_)
        expected_logs = digamma(self.model.components_) - digamma(self.totals[:, None])
        self.model.exp_dirichlet_component_ = np.exp(expected_logs)

    def _regrouped_components(self, edit: Regrouping) -> np.ndarray:
        return edit.sums(self.model.components_)


class NMFAdapter(Family):
    prefers_weights = True

    def _refresh(self) -> None:
        self.model.n_components = len(self.model.components_)


class MiniBatchNMFAdapter(NMFAdapter):
    def _refresh(self) -> None:
        super()._refresh()
        # Its running sums are private. A first batch of the topics themselves restarts them.
        model, topics = self.model, self.model.components_
        public = {name: value for name, value in vars(model).items() if not name.startswith("_")}
        del model.components_
        model.set_params(init="custom")
        model.partial_fit(topics, W=np.eye(len(topics), dtype=topics.dtype), H=topics.copy())
        vars(model).update(public)


class UnknownAdapter(Family):
    def _refresh(self) -> None:
        """It may keep more by topic or word than we know of, so try it on one document."""
        try:
            with warnings.catch_warnings(action="ignore"):
                weights = self.model.transform(np.abs(self.components[:1]))
            np.reshape(weights, len(self.components))
        except (ValueError, IndexError) as error:
            name = type(self.model).__name__
            raise TypeError(f"The topics of a {name} cannot be changed.") from error


_ADAPTERS = {
    decomposition.LatentDirichletAllocation: LDAAdapter,
    decomposition.NMF: NMFAdapter,
    decomposition.MiniBatchNMF: MiniBatchNMFAdapter,
    decomposition.TruncatedSVD: SVDFamily,
    decomposition.PCA: SVDFamily,
    decomposition.IncrementalPCA: SVDFamily,
}


def family_of(estimator: Any) -> Family:
    """The protocol's answers for an estimator, fitted or not."""
    adapters = (adapter for kind, adapter in _ADAPTERS.items() if isinstance(estimator, kind))
    return getattr(estimator, "_family", next(adapters, UnknownAdapter))(estimator)
