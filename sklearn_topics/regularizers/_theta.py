"""Regularizers of the documents' mixtures."""

from typing import Any

import numpy as np

from .._core._validation import check_number
from .._models._mixtures import make_terms
from ._base import CorpusScale, Schedule, Tau, ThetaRegularizer, Topics, check_distribution


class SmoothSparseTheta(ThetaRegularizer):
    """Smooth the mixtures with a positive τ, or make them sparse with a negative one.

    The addition is r_td = m_t, which is 1 unless ``distribution`` gives it. With ``tau="auto"``
    it sparses, with a ``limit`` of 0.6: τ is minus the mean nonzero of X for documents of up to
    5 distinct words, and falls in inverse proportion for longer ones.

    Parameters
    ----------
    tau, relative, topics, start, schedule
        See :class:`ThetaRegularizer`.
    distribution : array-like of shape (n_topics,), optional
        A weight m_t for each of this regularizer's topics.
    limit : float, optional
        An absolute, negative τ takes from a count at most this share of the document's largest
        count. Under 1, no document can be emptied.
    """

    def __init__(
        self,
        tau: Tau = "auto",
        *,
        distribution: Any = None,
        limit: float | None = None,
        relative: bool = False,
        topics: Topics = "subject",
        start: int = 0,
        schedule: Schedule = None,
    ) -> None:
        super().__init__(tau, relative=relative, topics=topics, start=start, schedule=schedule)
        self.distribution = distribution
        self.limit = limit

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        # A handful of words cannot support a mixture: left free, each word picks its own topic.
        tau = -scale.entry * min(1, 5 / scale.words_per_document)
        return {"tau": tau, "relative": False, "limit": 0.6 if self.limit is None else self.limit}

    def addition(self, counts: np.ndarray, topic_totals: np.ndarray) -> np.ndarray:
        return self._weights(len(topic_totals))

    def _weights(self, n_topics: int) -> np.ndarray:
        if self.distribution is None:
            return np.ones(n_topics)
        return check_distribution(self.distribution, n_topics, "topics")

    def _terms(self, tau: float, topic_totals: np.ndarray) -> np.ndarray:
        n_topics = len(topic_totals)
        weights = self._weights(n_topics)
        if self.relative:
            return make_terms(n_topics, offset_per_token=tau * weights / weights.sum())
        if self.limit is None or tau > 0:
            return make_terms(n_topics, offset=tau * weights)
        limit = check_number(self.limit, "limit", 0, 1)
        return make_terms(n_topics, sparsing=-tau * weights, limit=limit)


class SelectTopics(ThetaRegularizer):
    """Starve the smallest topics, so that a model with too many ends with fewer.

    The addition is r_td = −n_td n / (T n_t), over this regularizer's T topics and their n tokens.
    It is scale-free as it stands, and no topic under τ times the mean size survives it. With
    ``tau="auto"``, τ is 0.3.

    Parameters
    ----------
    tau, relative, topics, start, schedule
        See :class:`ThetaRegularizer`.
    """

    _prunes = True

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        return {"tau": 0.3, "relative": False}

    def addition(self, counts: np.ndarray, topic_totals: np.ndarray) -> np.ndarray:
        return counts * self._slopes(topic_totals)

    def _slopes(self, topic_totals: np.ndarray) -> np.ndarray:
        mean = topic_totals.mean() or 1.0
        return -mean / np.maximum(topic_totals, 1e-12 * mean) * (topic_totals > 0)

    def _terms(self, tau: float, topic_totals: np.ndarray) -> np.ndarray | None:
        if self.relative:
            return None
        return make_terms(len(topic_totals), slope=tau * self._slopes(topic_totals))
