"""What a regularizer is, and what it sees of the fit."""

import inspect
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator

from .._core._corpus import MAX_ENTRY
from .._core._parallel import Workers
from .._core._saving import VersionedStateMixin
from .._core._validation import check_integer, check_number, check_option

MAX_TAU = MAX_ENTRY  # for the same reason: float32

type Tau = float | str
type Topics = str | Sequence[int]
type Schedule = Sequence[float] | Callable[[int], float] | None
type ModalityNames = str | Sequence[str] | None


class CorpusScale(NamedTuple):
    """What automatic settings adapt to."""

    entry: float  # the mean nonzero of X
    weighted_entry: float  # the same after the modalities' weights
    words_per_document: float  # distinct ones


@dataclass(frozen=True, eq=False)
class FitState:
    """What a φ regularizer sees: its own topics, in one modality. The arrays are read-only.

    Attributes
    ----------
    phi : ndarray of shape (n_topics, n_words)
        The topics that entered this pass.
    counts : ndarray of shape (n_topics, n_words)
        This pass's expected counts, n_wt.
    topics : ndarray of shape (n_topics,)
        The model's number for each row.
    words : ndarray of shape (n_words,) or None
        Each column's word, without its modality, if the model knows it.
    feature_names : ndarray of shape (n_words,) or None
        Each column's whole name.
    word_totals : ndarray of shape (n_words,)
        Each word's count in the corpus.
    sample : callable
        Returns a sample of the documents, as a sparse array of these words' counts.
    cache : dict
        A place for whatever is worth keeping until the next pass.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.regularizers import PhiRegularizer
    >>> class Watch(PhiRegularizer):
    ...     def addition(self, state):
    ...         print(state.counts.shape, state.word_totals)
    ...         return 0
    >>> model = ARTMTransformer(2, regularizers=[("watch", Watch())], max_iter=1, tol=0)
    >>> _ = model.fit([[2, 1, 0], [0, 1, 3]])
    (2, 3) [2. 2. 3.]
    """

    phi: np.ndarray
    counts: np.ndarray
    topics: np.ndarray
    words: np.ndarray | None
    feature_names: np.ndarray | None
    word_totals: np.ndarray
    sample: Callable[[], sp.csr_array]
    cache: dict[str, Any] = field(default_factory=dict)
    _workers: Workers = field(default_factory=lambda: Workers(1), repr=False)


@dataclass(eq=False, repr=False)
class Regularizer(VersionedStateMixin, BaseEstimator):
    """How strongly, when and on which topics a regularizer acts."""

    tau: Tau = "auto"
    _: KW_ONLY
    relative: bool | None = None
    topics: Topics = "subject"
    start: int | None = None
    schedule: Schedule = None

    # Whether losing topics or words is what the regularizer is for, and so needs no warning.
    _prunes = False
    # What the settings that are None stand for, unless τ is automatic.
    _unset: ClassVar[dict[str, Any]] = {"relative": False, "start": 0}

    def _auto_parameters(self, scale: CorpusScale) -> dict[str, Any]:
        """What ``tau="auto"`` stands for, given the settings that the user has made."""
        return {"tau": 0.1, "relative": True}

    def _resolved(self, name: str, scale: CorpusScale) -> Self:
        """A checked copy whose τ is a number."""
        self._check(name)
        resolved = deepcopy(self)  # Each batch of a stream comes here, and ``clone`` is slow.
        settings = self._unset
        if (multiple := auto_multiple(self.tau)) is not None:
            settings = settings | self._auto_parameters(scale)
            resolved.tau = multiple * settings.pop("tau")
            if self._is_set("relative") and self.relative != settings["relative"]:
                raise ValueError(
                    f"{name} has no automatic tau with relative={self.relative}. Give {name}__tau "
                    "a number, or leave relative unset."
                )
        resolved.__dict__.update({k: v for k, v in settings.items() if not self._is_set(k)})
        return resolved

    def _is_set(self, name: str) -> bool:
        """A user's subclass may have a default other than None, and that is no choice either."""
        if (value := getattr(self, name)) is None:
            return False
        parameter = inspect.signature(type(self)).parameters.get(name)
        is_default = parameter is not None and value == parameter.default
        return not (is_default and value == self._unset.get(name))

    def _migrate(self, version: int) -> None:
        """Format 1 could not leave a setting unset, and let an automatic τ override it."""
        super()._migrate(version)
        if auto_multiple(self.tau) is not None:
            unset = {"relative": None, "bounded": None, "start": self.start or None}
            self.__dict__.update({name: unset[name] for name in self._unset})

    def _check(self, name: str) -> None:
        if auto_multiple(self.tau) is None:
            check_tau(self.tau, f"{name}__tau")
        if self.start is not None:
            check_integer(self.start, f"{name}__start", 0)
        if self.schedule is not None and not callable(self.schedule):
            if np.ndim(self.schedule) != 1 or len(self.schedule) == 0:
                raise ValueError(
                    f"{name}__schedule must be a list of factors or a function of the pass, "
                    f"got {self.schedule!r}."
                )
            for factor in self.schedule:
                check_tau(factor, f"{name}__schedule")

    def _tau_at(self, n_pass: int) -> float:
        """The τ of a pass, counted from 0."""
        tau = float(self.tau)
        step = n_pass - int(self.start or 0)
        if step < 0:
            return 0.0
        if self.schedule is None:
            return tau
        if callable(self.schedule):
            factor = self.schedule(step)
        else:
            factor = self.schedule[min(step, len(self.schedule) - 1)]
        return check_tau(tau * factor, "tau times its schedule")

    @property
    def _last_change(self) -> int:
        """The pass from which τ is settled, as far as is known beforehand."""
        is_listed = self.schedule is not None and not callable(self.schedule)
        return int(self.start or 0) + (len(self.schedule) - 1 if is_listed else 0)  # type: ignore[arg-type]

    def _chosen_topics(self, is_background: np.ndarray, name: str) -> np.ndarray:
        if isinstance(self.topics, str):
            kind = check_option(self.topics, f"{name}__topics", ("subject", "background", "all"))
            return np.flatnonzero((kind == "all") | (is_background == (kind == "background")))
        last = len(is_background) - 1
        numbers = [check_integer(t, f"{name}__topics", 0, last) for t in np.ravel(self.topics)]
        return np.unique(np.array(numbers, int))


def auto_multiple(tau: Any) -> float | None:
    """1 for ``"auto"``, 2 for ``"2*auto"`` and so on; None for anything else."""
    match = isinstance(tau, str) and re.fullmatch(
        r"(?:(-?\d{1,6}(?:\.\d*)?|-?\.\d+) *\* *)?auto", tau
    )
    return float(match[1] or 1) if match else None


def check_tau(value: Any, name: str) -> float:
    if isinstance(value, str):
        raise ValueError(
            f"{name} must be a number, 'auto' or a multiple such as '2*auto', got {value!r}."
        )
    return check_number(value, name, -MAX_TAU, MAX_TAU)


def check_distribution(values: Any, length: int, items: str) -> np.ndarray:
    if np.shape(values) != (length,):
        raise ValueError(
            f"distribution must have a weight for each of the regularizer's {length} {items}, "
            f"got shape {np.shape(values)}."
        )
    weights = np.asarray(values, float)
    if not (weights.min() >= 0 and 0 < weights.max() <= MAX_ENTRY):
        raise ValueError(
            f"distribution must be non-negative and at most {MAX_ENTRY:g}, and not all zeros."
        )
    return weights


@dataclass(eq=False, repr=False, kw_only=True)
class PhiRegularizer(Regularizer):
    """The base of regularizers of the topics φ. A subclass defines ``addition``.

    Each pass ends by setting φ_wt in proportion to max(n_wt + τ r_wt, 0).

    Parameters
    ----------
    tau : float or str, default="auto"
        The strength τ. ``"auto"`` is a scale-free setting that suits the regularizer, and
        ``"2*auto"`` is twice that. It also chooses the settings that are left as None.
    relative : bool, optional
        If False, a numeric τ multiplies r_wt as it stands, as in BigARTM. If True, the
        additions to each topic are scaled to sum, in absolute value, to τ times its tokens.
        With a numeric τ, None means False.
    topics : {"subject", "background", "all"} or list of int, default="subject"
        The topics to act on. Subject topics are all but the background ones.
    modalities : str or list of str, optional
        The modalities to act on; by default, all, unless the regularizer says otherwise.
    start : int, optional
        The number of passes to sit out. With a numeric τ, None means 0.
    schedule : list of float or callable, optional
        Factors for τ in the passes from ``start`` on, of which the last holds for the rest; or
        a function from 0, 1, 2, ... to the factor.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_topics.regularizers import PhiRegularizer
    >>> class AvoidShortWords(PhiRegularizer):
    ...     def addition(self, state):
    ...         is_short = np.array([len(word) < 4 for word in state.words])
    ...         return -state.counts * is_short
    """

    modalities: ModalityNames = None

    # Whether it is meant for one modality of labels or time stamps, and would harm the text.
    _is_for_labels = False

    def addition(self, state: FitState) -> np.ndarray | float:
        """The r_wt at τ = 1.

        Parameters
        ----------
        state : FitState

        Returns
        -------
        array-like
            Anything that broadcasts to the shape of ``state.counts``.
        """
        raise NotImplementedError(f"{type(self).__name__} must define addition(state).")


class ThetaRegularizer(Regularizer):
    """The base of regularizers of the mixtures θ. A subclass defines ``addition``.

    Each inner iteration, in ``fit`` and in ``transform``, sets θ_td in proportion to
    max(n_td + τ r_td, 0).

    Parameters
    ----------
    tau : float or str, default="auto"
        The strength τ. ``"auto"`` is a scale-free setting that suits the regularizer, and
        ``"2*auto"`` is twice that. It also chooses the settings that are left as None.
    relative : bool, optional
        If False, a numeric τ multiplies r_td as it stands, as in BigARTM. If True, the
        additions to each document are scaled to sum, in absolute value, to τ times its tokens.
        With a numeric τ, None means False.
    topics : {"subject", "background", "all"} or list of int, default="subject"
        The topics to act on. Subject topics are all but the background ones.
    start : int, optional
        The number of passes to sit out. With a numeric τ, None means 0.
    schedule : list of float or callable, optional
        Factors for τ in the passes from ``start`` on, of which the last holds for the rest; or
        a function from 0, 1, 2, ... to the factor.

    Examples
    --------
    >>> from sklearn_topics.regularizers import ThetaRegularizer
    >>> class FavourMainTopic(ThetaRegularizer):
    ...     def addition(self, counts, topic_totals):
    ...         return counts * (counts == counts.max(axis=1, keepdims=True))
    """

    def addition(self, counts: np.ndarray, topic_totals: np.ndarray) -> np.ndarray | float:
        """The r_td at τ = 1. A row must depend on that row of ``counts`` alone.

        Parameters
        ----------
        counts : ndarray of shape (n_documents, n_topics)
            The expected counts n_td of some documents, in this regularizer's topics.
        topic_totals : ndarray of shape (n_topics,)
            Those topics' tokens in the whole corpus, as of the last pass.

        Returns
        -------
        array-like
            Anything that broadcasts to the shape of ``counts``.
        """
        raise NotImplementedError(f"{type(self).__name__} must define addition(counts, totals).")

    def _sparsing_limit(self, tau: float) -> float | None:
        """The most that an absolute τ may take from a count, as a share of the largest count."""
        return None
