"""scikit-learn's topic models, with the names that ``edit_topics`` gives.

This module is public only because saved models name it.
"""

from typing import Any

from sklearn import decomposition

from ._core._mixins import TopicNamesMixin
from ._core._saving import VersionedStateMixin


class _ForgetsNames(VersionedStateMixin, TopicNamesMixin):
    def fit(self, X: Any, y: Any = None, **params: Any) -> Any:
        self._forget_topic_names()
        return super().fit(X, y, **params)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        self._forget_topic_names()
        return super().fit_transform(X, y, **params)


# Each keeps its parent's class name, from which unnamed topics take theirs.
class LatentDirichletAllocation(_ForgetsNames, decomposition.LatentDirichletAllocation):
    """scikit-learn's estimator with ``topic_names_``."""


class NMF(_ForgetsNames, decomposition.NMF):
    """scikit-learn's estimator with ``topic_names_``."""


class MiniBatchNMF(_ForgetsNames, decomposition.MiniBatchNMF):
    """scikit-learn's estimator with ``topic_names_``."""


class TruncatedSVD(_ForgetsNames, decomposition.TruncatedSVD):
    """scikit-learn's estimator with ``topic_names_``."""


def allow_names(estimator: Any) -> None:
    """Turn one of scikit-learn's estimators into its subclass here. Ours need no change."""
    if isinstance(estimator, TopicNamesMixin):
        return
    for named in LatentDirichletAllocation, NMF, MiniBatchNMF, TruncatedSVD:
        if type(estimator) is named.__bases__[-1]:
            estimator.__class__ = named
            return
    raise TypeError(f"The topics of a {type(estimator).__name__} cannot be named.")
