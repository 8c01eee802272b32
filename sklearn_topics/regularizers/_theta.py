"""Regularizers of the documents' mixtures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core._validation import check_number
from ._base import CorpusScale, ThetaRegularizer, check_distribution


@dataclass(eq=False, repr=False, kw_only=True)
class SmoothSparseTheta(ThetaRegularizer):
    """Smooth the mixtures with a positive τ, or make them sparse with a negative one.

    The addition is r_td = m_t, which is 1 unless ``distribution`` gives it. With ``tau="auto"``
    it sparses, with a ``limit`` of 0.6: τ is minus the mean nonzero of X for documents of up to
    5 distinct words, and falls in inverse proportion for longer ones. With ``relative=True`` it
    is −0.1.

    Parameters
    ----------
    tau, relative, topics, start, schedule
        See :class:`ThetaRegularizer`.
    distribution : array-like of shape (n_topics,), optional
        A weight m_t for each of this regularizer's topics.
    limit : float, optional
        An absolute, negative τ takes from a count at most this share of the document's largest
        count. Under 1, no document can be emptied.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> pairs = [("mine", SmoothSparseTheta(0.5))]
    >>> model = ARTMTransformer(5, regularizers=pairs, tau_theta=0, random_state=0).fit(X)
    >>> bool(model.transform(X).all())
    True
    """

    distribution: Any = None
    limit: float | None = None

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        if self.relative:
            return {"tau": -0.1, "relative": True}
        # A handful of words cannot support a mixture: left free, each word picks its own topic.
        tau = -scale.weighted_entry * min(1, 5 / scale.words_per_document)
        return {"tau": tau, "relative": False, "limit": 0.6}

    def addition(self, counts: np.ndarray, topic_totals: np.ndarray) -> np.ndarray:
        if self.distribution is None:
            return np.ones(len(topic_totals))
        return check_distribution(self.distribution, len(topic_totals), "topics")

    def _sparsing_limit(self, tau: float) -> float | None:
        return None if self.limit is None or tau > 0 else check_number(self.limit, "limit", 0, 1)


class SelectTopics(ThetaRegularizer):
    """Starve the smallest topics, so that a model with too many ends with fewer.

    The addition is r_td = −n_td n / (T n_t), over this regularizer's T topics and their n tokens.
    It is scale-free as it stands, and no topic under τ times the mean size survives it. With
    ``tau="auto"``, τ is 0.3.

    Parameters
    ----------
    tau, relative, topics, start, schedule
        See :class:`ThetaRegularizer`.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> pairs = [("mine", SelectTopics())]
    >>> model = ARTMTransformer(20, regularizers=pairs, random_state=0).fit(X)
    >>> len(model.dead_topics_) > 0
    True
    """

    _prunes = True

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        return {"tau": 0.3, "relative": False}

    def addition(self, counts: np.ndarray, topic_totals: np.ndarray) -> np.ndarray:
        mean = topic_totals.mean() or 1.0
        return counts * (-mean / np.maximum(topic_totals, 1e-12 * mean) * (topic_totals > 0))


# These are slope_t n_td + offset_t, which the kernel can apply. An override is not among them.
AFFINE_ADDITIONS = SmoothSparseTheta.addition, SelectTopics.addition
