"""How ``DMM`` answers the fitted-model protocol."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..._core._parallel import Workers
from .._family import ProbabilisticFamily
from .._responsibilities import Sample


class MixtureFamily(ProbabilisticFamily):
    def cluster(
        self, sample: Sample, n_clusters: int, rng: np.random.Generator, workers: Workers
    ) -> np.ndarray:
        """The model is itself a clustering, and a better one of short texts than k-means."""
        X, seed = sample.corpus.to_csr(), int(rng.integers(2**31))
        # No warning at max_iter is due for clusters that are only a step.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = type(self.model)(n_clusters, random_state=seed, n_jobs=self.model.n_jobs).fit(X)
        return model.transform(X).argmax(axis=1)
