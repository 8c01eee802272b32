"""Applies regularizers: picks their topics, modalities and τ, and scales what they add."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ... import _kernels
from ..._core._dask import AnyCorpus
from ..._core._modalities import Modalities, as_index
from ..._core._parallel import Workers
from ..._core._topic_words import map_words
from ...regularizers import FitState, PhiRegularizer, ThetaRegularizer
from ...regularizers._base import Regularizer
from .._mixtures import MixtureRule, apply_terms, make_terms


class NamedRegularizer(NamedTuple):
    parameter: str  # what the user sets to change its τ
    regularizer: Regularizer
    topics: np.ndarray


def split_theta_regularizers(
    regularizers: Sequence[NamedRegularizer], n_pass: int, topic_totals: np.ndarray
) -> tuple[np.ndarray, list[Callable[[np.ndarray], np.ndarray]]]:
    """The terms of a ``MixtureRule``, and its additions for regularizers that have no terms."""
    terms = make_terms(len(topic_totals))
    additions: list[Callable[[np.ndarray], np.ndarray]] = []
    for named in regularizers:
        _, regularizer, topics = named
        if isinstance(regularizer, ThetaRegularizer) and (tau := regularizer._tau_at(n_pass)):
            if (own_terms := regularizer._terms(tau, topic_totals[topics])) is None:
                additions.append(partial(_theta_addition, named, tau, topic_totals))
            else:
                terms[topics] += own_terms
    return terms, additions


def _theta_addition(
    named: NamedRegularizer, tau: float, topic_totals: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    regularizer, topics = named.regularizer, named.topics
    assert isinstance(regularizer, ThetaRegularizer)
    shape = len(counts), len(topics)
    addition = regularizer.addition(counts[:, topics], topic_totals[topics])
    addition = _broadcast(addition, shape, regularizer)
    sizes = np.abs(addition).sum(axis=1, keepdims=True)
    _check_finite(sizes, regularizer)
    total = np.zeros_like(counts)
    total[:, topics] = tau * addition
    if regularizer.relative:
        total *= counts.sum(axis=1, keepdims=True) / np.where(sizes > 0, sizes, 1)
    return total


@dataclass(eq=False)
class Regularization:
    """The regularizers of one fit, and what they know of its corpus.

    ``pressures`` holds, for each τ, the largest share of the tokens that it has tried to remove.
    """

    regularizers: list[NamedRegularizer]
    modalities: Modalities
    word_totals: np.ndarray
    unigram: np.ndarray
    n_documents: float
    corpus: AnyCorpus
    workers: Workers
    pressures: dict[str, float] = field(default_factory=dict)
    _caches: dict[tuple[int, int], dict[str, Any]] = field(default_factory=dict)

    def mixture_rule(self, n_pass: int, topic_totals: np.ndarray, n_iterations: int) -> MixtureRule:
        mean_document = topic_totals[None] / self.n_documents
        rule_terms, rule_additions = make_terms(len(topic_totals)), []
        for named in self.regularizers:
            if isinstance(named.regularizer, ThetaRegularizer):
                terms, additions = split_theta_regularizers([named], n_pass, topic_totals)
                effect = apply_terms(terms, mean_document, mean_document.sum())
                effect += sum(addition(mean_document) for addition in additions)
                self._record(named, -effect.clip(max=0).sum() * self.n_documents)
                rule_terms += terms
                rule_additions += additions
        return MixtureRule(np.ones(len(rule_terms), bool), n_iterations, rule_terms, rule_additions)

    def add_to_counts(
        self, n_pass: int, phi: np.ndarray, counts: np.ndarray, sums: np.ndarray
    ) -> None:
        """Add every τ r_wt to the table ``counts``, whose ``sums`` are by modality and topic."""
        # Regularizers do not see one another, so all are evaluated before any is added.
        pending = list(self._phi_additions(n_pass, phi, counts, sums))
        for index, addition, factors in pending:
            block = counts[index]
            _add_scaled(block, addition, factors, self.workers)
            counts[index] = block

    def _phi_additions(
        self, n_pass: int, phi: np.ndarray, counts: np.ndarray, sums: np.ndarray
    ) -> Iterator[tuple[tuple[Any, ...], np.ndarray, np.ndarray]]:
        for number, named in enumerate(self.regularizers):
            _, regularizer, topics = named
            if not (
                isinstance(regularizer, PhiRegularizer) and (tau := regularizer._tau_at(n_pass))
            ):
                continue
            removed = 0.0
            for modality in chosen_modalities(regularizer, self.modalities):
                index = _block_index(self.modalities.columns[modality], topics)
                state = self._state(phi[index], counts[index], number, modality)
                addition = _phi_addition(regularizer, state)
                totals, sizes = _signed_sums(addition, self.workers)
                _check_finite(sizes, regularizer)
                factors = np.full(len(topics), tau)
                if regularizer.relative:
                    factors *= sums[modality, topics] / np.where(sizes > 0, sizes, np.inf)
                removed += (abs(factors) * sizes - factors * totals).sum() / 2
                yield index, addition, factors.clip(-1e37, 1e37).astype(np.float32)
            self._record(named, removed)

    def _state(self, phi: np.ndarray, counts: np.ndarray, number: int, modality: int) -> FitState:
        columns = self.modalities.columns[modality]
        words, names = self.modalities.words, self.modalities.feature_names
        phi.flags.writeable = counts.flags.writeable = False
        return FitState(
            phi.T,
            counts.T,
            self.regularizers[number].topics,
            None if words is None else words[columns],
            None if names is None else names[columns],
            self.word_totals[columns],
            lambda: self.corpus.sample(0, np.random.default_rng(0)).to_csr()[:, columns],
            self._caches.setdefault((number, modality), {}),
            self.workers,
        )

    def _record(self, named: NamedRegularizer, removed: float) -> None:
        share = removed / (self.word_totals.sum() or 1)
        self.pressures[named.parameter] = max(self.pressures.get(named.parameter, 0), share)


def chosen_modalities(regularizer: PhiRegularizer, modalities: Modalities) -> list[int]:
    if regularizer.modalities is None:
        return list(range(len(modalities.names)))
    return sorted({modalities.position(name) for name in np.ravel(regularizer.modalities).tolist()})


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
    table: np.ndarray, addition: np.ndarray, factors: np.ndarray, workers: Workers
) -> None:
    add = _kernels.m_step.add_scaled
    map_words(lambda words: add(table[words], addition[words], factors), table, workers)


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
