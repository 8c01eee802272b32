"""Regularizers of the topics."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .. import _kernels
from .._core._seed_words import columns_by_word, words_by_topic
from .._core._topic_words import map_words
from .._core._validation import check_integer, check_number, check_option
from ._base import (
    CorpusScale,
    FitState,
    ModalityNames,
    PhiRegularizer,
    Schedule,
    Tau,
    Topics,
    check_distribution,
)


@dataclass(eq=False, repr=False, kw_only=True)
class SmoothSparsePhi(PhiRegularizer):
    """Smooth the topics with a positive τ, or make them sparse with a negative one.

    The addition is r_wt = c_w, which is 1 unless ``distribution`` gives it. With ``tau="auto"``
    it sparses from the second pass on, by 0.04 of the mean nonzero of X times the modality's
    weight; or, with ``relative=True``, by 0.1.

    Parameters
    ----------
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.
    distribution : "unigram", dict or array-like of shape (n_words,), optional
        The weights c_w: each word's share of the corpus, a dict from words to weights (0 for
        the others), or a weight for each word of the modality.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> pairs = [("mine", SmoothSparsePhi(0.5))]
    >>> model = ARTMTransformer(5, regularizers=pairs, tau_phi=0, random_state=0).fit(X)
    >>> bool(model.components_.all())
    True
    """

    distribution: Any = None

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        # Before the first pass, even a word's proper topic may hold a tiny count.
        tau = -0.1 if self.relative else -0.04 * scale.entry
        return {"tau": tau, "relative": bool(self.relative), "start": 1}

    def addition(self, state: FitState) -> np.ndarray | float:
        if self.distribution is None:
            # Empty columns must not dilute a share. A plain τ reaches them, as in BigARTM.
            return 1.0 * (state.word_totals > 0) if self.relative else 1.0
        if isinstance(self.distribution, str):
            check_option(self.distribution, "distribution", ["unigram"])
            return state.word_totals / (state.word_totals.sum() or 1)
        weights = self.distribution
        if isinstance(weights, Mapping):
            if "weights" not in state.cache:
                state.cache["weights"] = _weights_by_column(weights, state)
            weights = state.cache["weights"]
        return check_distribution(weights, len(state.word_totals), "words")


@dataclass(eq=False, repr=False, kw_only=True)
class DecorrelatePhi(PhiRegularizer):
    """Make the topics differ, by taking from each the words that the others use.

    The addition is r_wt = −φ_wt Σ_s φ_ws, over this regularizer's other topics s. With
    ``tau="auto"`` it is ``bounded``, τ is 0.3, and it acts from the second pass on; with
    ``bounded=False`` or ``relative=True``, τ is a relative 0.03.

    Parameters
    ----------
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.
    bounded : bool, optional
        Whether to add r_wt = −n_wt (1 − φ_wt / Σ_s φ_ws) instead, over all its topics s. This is
        scale-free and takes at most τ of any count, where the classic form falls on the most
        frequent words and can remove them from every topic. With a numeric τ, None means False.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> pairs = [("mine", DecorrelatePhi("2*auto", topics=[0, 1]))]
    >>> model = ARTMTransformer(5, regularizers=pairs, random_state=0).fit(X)
    >>> model.regularizers_["mine"].tau
    0.6
    """

    bounded: bool | None = None

    _unset: ClassVar[dict[str, Any]] = PhiRegularizer._unset | {"bounded": False}

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        # The classic form has no scale-free τ but a relative one.
        relative = bool(self.relative or not (self.bounded is None or self.bounded))
        return {"tau": 0.03 if relative else 0.3, "relative": relative, "bounded": True, "start": 1}

    def addition(self, state: FitState) -> np.ndarray:
        phi, counts = state.phi.T, state.counts.T
        overlaps = np.empty(phi.shape, np.float32)

        def fill(words: slice) -> None:
            weights = counts[words] if self.bounded else None
            _kernels.m_step.overlaps(phi[words], weights, overlaps[words])

        map_words(fill, phi, state._workers)
        return overlaps.T


class SeedWords(PhiRegularizer):
    """Draw chosen topics toward given words. They keep their topic numbers.

    The addition is r_wt = 1 where w is a seed of t. With ``tau="auto"``, the relative τ is 0.1.

    Parameters
    ----------
    seed_words : list of list of str, or dict
        The words of topics 0, 1, ..., or a dict from topic numbers or names to words.
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> names = [f"w{i}" for i in range(200)]
    >>> pairs = [("mine", SeedWords({2: ["w7"]}, tau="3*auto"))]
    >>> model = ARTMTransformer(5, regularizers=pairs, feature_names=names, random_state=0).fit(X)
    >>> names[model.components_[2].argmax()]
    'w7'
    """

    def __init__(
        self,
        seed_words: Any,
        tau: Tau = "auto",
        *,
        relative: bool | None = None,
        topics: Topics = "subject",
        modalities: ModalityNames = None,
        start: int | None = None,
        schedule: Schedule = None,
    ) -> None:
        super().__init__(
            tau,
            relative=relative,
            topics=topics,
            modalities=modalities,
            start=start,
            schedule=schedule,
        )
        self.seed_words = seed_words

    def addition(self, state: FitState) -> np.ndarray:
        if "columns" not in state.cache:
            # The model has checked the words; some may belong to another modality.
            columns = columns_by_word(state.feature_names, "Seed words")
            state.cache["columns"] = {
                topic: [column for word in words for column in columns.get(word, [])]
                for topic, words in words_by_topic(self.seed_words)
            }
        addition = np.zeros_like(state.counts)
        for row, topic in enumerate(state.topics):
            addition[row, state.cache["columns"].get(topic, [])] = 1
        return addition


@dataclass(eq=False, repr=False, kw_only=True)
class BalanceLabels(PhiRegularizer):
    """Even out a modality of labels, so that rare labels are predicted too.

    The addition is r_wt = c_w n_wt / Σ_s n_ws: each label gains c_w tokens, placed in the topics
    that it already has. c_w is 1 unless ``distribution`` gives it. With ``tau="auto"``, the
    relative τ is 1. Of two modalities it acts by default on the smaller; among more, name one.

    Parameters
    ----------
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.
    distribution : array-like of shape (n_words,), optional
        A weight c_w for each label.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> names = [f"text__{i}" for i in range(190)] + [f"tag__{i}" for i in range(10)]
    >>> pairs = [("mine", BalanceLabels(modalities="tag"))]
    >>> model = ARTMTransformer(5, regularizers=pairs, feature_names=names, random_state=0).fit(X)
    >>> model.predict_modality(X, "tag").shape
    (300, 10)
    """

    distribution: Any = None

    _is_for_labels = True

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        return {"tau": 1.0, "relative": True}

    def addition(self, state: FitState) -> np.ndarray:
        totals = np.einsum("tw->w", state.counts)
        factors = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 1e-30)
        shares = state.counts * factors
        if self.distribution is not None:
            shares *= check_distribution(self.distribution, len(totals), "words")
        return shares


@dataclass(eq=False, repr=False, kw_only=True)
class KeepTopWords(PhiRegularizer):
    """Cut each topic down to its heaviest words.

    The addition is r_wt = −n_wt for all other words, so that τ = 1, which ``"auto"`` stands for,
    removes them. Words that tie with the last one stay.

    Parameters
    ----------
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.
    n_words : int, default=100
        The most words to keep.
    mass : float, default=0.99
        Keep fewer, if they already hold this share of the topic.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> pairs = [("mine", KeepTopWords(n_words=20, start=3))]
    >>> model = ARTMTransformer(5, regularizers=pairs, random_state=0).fit(X)
    >>> int((model.components_ > 0).sum(axis=1).max())
    20
    """

    _prunes = True

    n_words: int = 100
    mass: float = 0.99

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        return {"tau": 1.0, "relative": False}

    def addition(self, state: FitState) -> np.ndarray:
        n_words = min(check_integer(self.n_words, "n_words", 1), state.counts.shape[1])
        needed = check_number(self.mass, "mass", 0, 1) * np.einsum("tw->t", state.counts)
        top = -np.sort(np.partition(np.negative(state.counts, order="C"), n_words - 1)[:, :n_words])
        n_short = (top.cumsum(axis=1) < needed[:, None]).sum(axis=1, keepdims=True)
        lightest = np.take_along_axis(top, np.minimum(n_short, n_words - 1), axis=1)
        return state.counts * -(state.counts < lightest).view(np.int8)


class SmoothOverTime(PhiRegularizer):
    """Make each topic change gradually along a modality of time stamps.

    The addition is r_wt = φ_wt (sign(φ_w−1,t − φ_wt) + sign(φ_w+1,t − φ_wt)), and 0 at both ends.
    Stamps that are all whole numbers are taken in numeric order, others in the columns' order.
    With ``tau="auto"``, the relative τ is 0.1. Of two modalities it acts by default on the
    smaller; among more, name one.

    Parameters
    ----------
    tau, relative, topics, modalities, start, schedule
        See :class:`PhiRegularizer`.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> names = [f"text__{i}" for i in range(190)] + [f"year__{2000 + i}" for i in range(10)]
    >>> pairs = [("mine", SmoothOverTime(modalities="year"))]
    >>> model = ARTMTransformer(5, regularizers=pairs, feature_names=names, random_state=0).fit(X)
    >>> model.components_[:, 190:].sum(axis=1).round(3)  # over the years
    array([1., 1., 1., 1., 1.])
    """

    _is_for_labels = True

    def addition(self, state: FitState) -> np.ndarray:
        if state.words is None or not all(str(word).isdecimal() for word in state.words):
            return _pull_to_neighbours(state.phi)
        order = np.argsort([int(word) for word in state.words])
        return _pull_to_neighbours(state.phi[:, order])[:, np.argsort(order)]


def _pull_to_neighbours(phi: np.ndarray) -> np.ndarray:
    earlier, later = phi[:, :-1], phi[:, 1:]
    slopes = (later > earlier).view(np.int8) - (later < earlier).view(np.int8)
    addition = np.zeros_like(phi)
    np.multiply(phi[:, 1:-1], np.diff(slopes), out=addition[:, 1:-1])
    return addition


def _weights_by_column(weights: Mapping[str, float], state: FitState) -> np.ndarray:
    columns = columns_by_word(state.feature_names, "Weights given by word")
    if unknown := [word for word in weights if word not in columns]:
        raise ValueError(
            f"distribution has words that are not in the vocabulary: {unknown}. If the columns "
            "have modalities, name the words' own as the regularizer's modalities."
        )
    by_column = np.zeros(len(state.word_totals))
    for word, weight in weights.items():
        by_column[columns[word]] = weight
    return by_column
