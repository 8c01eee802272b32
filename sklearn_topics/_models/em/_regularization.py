"""Applies regularizers: picks their topics, modalities and τ, and scales what they add."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ... import _kernels
from ..._core._dask import AnyCorpus
from ..._core._modalities import Modalities, as_index
from ..._core._parallel import Workers
from ..._core._topic_words import map_words
from ..._core.linalg._ranking import largest
from ...regularizers import FitState, PhiRegularizer, ThetaRegularizer
from ...regularizers._base import Regularizer
from ...regularizers._theta import AFFINE_ADDITIONS
from .._priors import (
    LIMIT,
    N_COEFFICIENTS,
    OFFSET,
    OFFSET_PER_TOKEN,
    SLOPE,
    SPARSING,
    DocumentPrior,
)
from ._settings import NamedRegularizer, Settings

_N_KEY_WORDS = 20  # enough to hold a corpus's main subjects, and all far too common to be noise


def regularize_prior(
    prior: DocumentPrior, regularizers: Sequence[NamedRegularizer], n_pass: int, totals: np.ndarray
) -> DocumentPrior:
    """The prior with the θ regularizers of a pass: as coefficients, if they all have that form."""
    active = _theta_regularizers(regularizers, n_pass)
    coefficients = np.zeros((len(totals), N_COEFFICIENTS))
    for regularizer, tau, topics in active.values():
        if (own := _coefficients(regularizer, tau, totals[topics])) is None:
            additions = [partial(_theta_addition, *item, totals) for item in active.values()]
            return replace(prior, additions=additions)
        coefficients[topics] += own
    return replace(prior, coefficients=coefficients)


def _theta_regularizers(
    regularizers: Sequence[NamedRegularizer], n_pass: int
) -> dict[str, tuple[ThetaRegularizer, float, np.ndarray]]:
    return {
        name: (regularizer, tau, topics)
        for name, regularizer, topics, *_ in regularizers
        if isinstance(regularizer, ThetaRegularizer) and (tau := regularizer._tau_at(n_pass))
    }


def _coefficients(regularizer: ThetaRegularizer, tau: float, totals: np.ndarray) -> Any:
    """Read from its ``addition`` at counts of 0 and 1, if that is known to be affine; else None."""
    if type(regularizer).addition not in AFFINE_ADDITIONS:
        return None
    at_zero, at_one = (regularizer.addition(np.full(len(totals), n), totals) for n in (0.0, 1.0))
    coefficients = np.zeros((len(totals), N_COEFFICIENTS))
    coefficients[:, SLOPE] = tau * (at_one - at_zero)
    if regularizer.relative:
        coefficients[:, OFFSET_PER_TOKEN] = tau * at_zero / (np.sum(at_zero) or 1)
        return None if coefficients[:, SLOPE].any() else coefficients
    if (limit := regularizer._sparsing_limit(tau)) is None:
        coefficients[:, OFFSET] = tau * at_zero
    else:
        coefficients[:, SPARSING], coefficients[:, LIMIT] = -tau * at_zero, limit
    return coefficients


def _theta_addition(
    regularizer: ThetaRegularizer,
    tau: float,
    topics: np.ndarray,
    totals: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    own = counts[:, topics]
    addition = _broadcast(regularizer.addition(own, totals[topics]), own.shape, regularizer)
    sizes = np.abs(addition).sum(axis=1, keepdims=True)
    _check_finite(sizes, regularizer)
    total = np.zeros_like(counts)
    total[:, topics] = tau * addition
    if regularizer.relative:
        total *= counts.sum(axis=1, keepdims=True) / np.where(sizes > 0, sizes, 1)
    elif (limit := regularizer._sparsing_limit(tau)) is not None:
        total = np.maximum(total, -limit * own.max(axis=1, keepdims=True))
    return total


@dataclass(eq=False)
class Regularization:
    """The regularizers of one fit, and what they know of its corpus."""

    settings: Settings
    corpus: AnyCorpus
    word_totals: np.ndarray
    n_documents: float
    workers: Workers
    # For each regularizer, the largest share of the tokens that it has tried to remove.
    removed_shares: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    # For each that the user set, the tokens that it has tried to take from the commonest words.
    removed_from_key_words: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    _caches: dict[tuple[str, int], dict[str, Any]] = field(default_factory=dict)

    def add_to_prior(self, prior: DocumentPrior, n_pass: int, totals: np.ndarray) -> DocumentPrior:
        """The document prior of a pass, with every τ r_td."""
        for name, item in _theta_regularizers(self.settings.regularizers, n_pass).items():
            on_mean_document = _theta_addition(*item, totals, totals[None] / self.n_documents)
            self._record(name, -np.minimum(on_mean_document, 0).sum() * self.n_documents)
        return regularize_prior(prior, self.settings.regularizers, n_pass, totals)

    def add_to_counts(
        self, n_pass: int, phi: np.ndarray, counts: np.ndarray, sums: np.ndarray
    ) -> None:
        """Add every τ r_wt to the padded ``counts``, whose ``sums`` are by modality and topic."""
        # Regularizers do not see one another, so all are evaluated before any is added.
        pending = list(self._phi_additions(n_pass, phi, counts, sums))
        for index, addition, factors in pending:
            block = counts[index]
            _add_scaled(block, addition, factors, self.workers)
            counts[index] = block

    def _phi_additions(
        self, n_pass: int, phi: np.ndarray, counts: np.ndarray, sums: np.ndarray
    ) -> Iterator[tuple[tuple[Any, ...], np.ndarray, np.ndarray]]:
        modalities = self.settings.modalities
        for named in self.settings.regularizers:
            name, regularizer, topics, *_ = named
            if not (
                isinstance(regularizer, PhiRegularizer) and (tau := regularizer._tau_at(n_pass))
            ):
                continue
            removed = 0.0
            for modality in chosen_modalities(regularizer, modalities, name):
                index = _block_index(modalities.columns[modality], topics)
                state = self._state(phi[index], counts[index], named, modality)
                addition = _phi_addition(regularizer, state)
                totals, sizes = _signed_sums(addition, self.workers)
                _check_finite(sizes, regularizer)
                factors = np.full(len(topics), tau)
                if regularizer.relative:
                    factors *= sums[modality, topics] / np.where(sizes > 0, sizes, np.inf)
                elif named.follows_weights and (weights := self.settings.word_weights) is not None:
                    factors *= weights[modalities.columns[modality]][0]
                if named.parameter:
                    self._record_key_words(name, modality, addition, factors)
                removed += (abs(factors) * sizes - factors * totals).sum() / 2
                yield index, addition, factors.clip(-1e37, 1e37).astype(np.float32)
            self._record(name, removed)

    def _state(
        self, phi: np.ndarray, counts: np.ndarray, named: NamedRegularizer, modality: int
    ) -> FitState:
        modalities = self.settings.modalities
        columns = modalities.columns[modality]
        words, names = modalities.words, modalities.feature_names
        phi.flags.writeable = counts.flags.writeable = False
        return FitState(
            phi.T,
            counts.T,
            named.topics,
            None if words is None else words[columns],
            None if names is None else names[columns],
            self.word_totals[columns],
            lambda: self.corpus.sample(0, np.random.default_rng(0)).to_csr()[:, columns],
            self._caches.setdefault((named.name, modality), {}),
            self.workers,
        )

    @cached_property
    def key_words(self) -> np.ndarray:
        """The columns of the commonest words."""
        return largest(self.word_totals, _N_KEY_WORDS, above=0)

    def _record_key_words(
        self, name: str, modality: int, addition: np.ndarray, factors: np.ndarray
    ) -> None:
        columns = np.flatnonzero(self.settings.modalities.of_column == modality)
        rows = columns.searchsorted(np.intersect1d(self.key_words, columns, assume_unique=True))
        self.removed_from_key_words[name] -= np.minimum(addition[rows] * factors, 0).sum()

    def _record(self, name: str, removed: float) -> None:
        share = removed / (self.word_totals.sum() or 1)
        self.removed_shares[name] = max(self.removed_shares[name], share)


def chosen_modalities(regularizer: PhiRegularizer, modalities: Modalities, name: str) -> list[int]:
    if regularizer.modalities is not None:
        return sorted(set(map(modalities.position, np.ravel(regularizer.modalities).tolist())))
    if not regularizer._is_for_labels or len(modalities.names) == 1:
        return list(range(len(modalities.names)))
    if len(modalities.names) == 2:
        return [1 - modalities.largest]
    raise ValueError(
        f"{type(regularizer).__name__} is meant for one modality. Set {name}__modalities to one "
        f"of {modalities.names}."
    )


def _block_index(words: slice | np.ndarray, topics: np.ndarray) -> tuple[Any, ...]:
    """An index that gives contiguous rows: a view, if words and topics are consecutive."""
    topic_index = as_index(topics)
    if isinstance(topic_index, slice):
        return words, topic_index
    return np.ix_(np.r_[words], topics)


def _phi_addition(regularizer: PhiRegularizer, state: FitState) -> np.ndarray:
    """Words by topics, or a single column if the topics all get the same."""
    addition = _broadcast(regularizer.addition(state), state.counts.shape, regularizer)
    if np.may_share_memory(addition, state.counts):
        addition = addition.copy("F")
    return np.ascontiguousarray((addition if addition.strides[0] else addition[:1]).T, np.float32)


def _signed_sums(addition: np.ndarray, workers: Workers) -> np.ndarray:
    parts = map_words(lambda words: _kernels.m_step.signed_sums(addition[words]), addition, workers)
    return np.sum(parts, axis=0)


def _add_scaled(
    counts: np.ndarray, addition: np.ndarray, factors: np.ndarray, workers: Workers
) -> None:
    add = _kernels.m_step.add_scaled
    map_words(lambda words: add(counts[words], addition[words], factors), counts, workers)


def _broadcast(addition: Any, shape: tuple[int, ...], regularizer: Regularizer) -> np.ndarray:
    try:
        return np.broadcast_to(addition, shape)
    except ValueError:
        raise ValueError(
            f"{type(regularizer).__name__}.addition returned shape {np.shape(addition)}, which "
            f"does not broadcast to the shape of the counts, {shape}."
        ) from None


def _check_finite(values: np.ndarray, regularizer: Regularizer) -> None:
    if not np.isfinite(values).all():
        raise ValueError(f"{type(regularizer).__name__}.addition returned NaN or infinity.")
