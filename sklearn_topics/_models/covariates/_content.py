"""Topics whose words vary with a covariate.

At level g, topic t is φ_gwt ∝ φ_wt κ_gw ρ_gwt. Each factor is a ratio of observed to expected
counts, shrunk toward 1 by a gamma prior: κ for the word in any topic, then ρ for what is left in
this one. Neighbouring periods share their counts. Only the counts are kept, as a sparse matrix, and
a level's topics are made from them when they are needed.

The counts are kept for two halves of the documents. The strength of each prior and the reach of the
sharing are those under which one half best predicts the other.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._modalities import Modalities
from ..._core._parallel import Workers
from ..._core._topic_words import clip, normalize
from ..._core.linalg._padded import as_padded
from .._mixtures import FoldIn
from ..em._expectation import expect
from ._encoding import Covariate

# In typical entries of X. Smaller counts are most of the cells, and little of the tokens.
_LEAST_COUNT = 0.1
# The counts that are kept, for each number in ``components_``. Past this the smallest go.
_MOST_COUNTS_PER_WEIGHT = 4
_LEAST_SHARING = 0.05  # Periods that would lend less than this are not worth the time.
# Settings are compared on this many counts, which takes milliseconds, or twice ``components_``.
_TUNING_CELLS = 1 << 18
# Log-likelihood that chance can gain, in all and per token. With no more, the levels stay alike.
_CHANCE_GAIN, _CHANCE_GAIN_PER_TOKEN = 10, 5e-4
# What is tried: a prior's strength in typical entries, and the weight of the next period.
_STRENGTHS = (1e9, 300, 100, 30, 10, 5, 2, 1, 0.5)
_DECAYS = (0, 0.15, 0.3, 0.5, 0.7)


@dataclass(frozen=True, eq=False)
class Content:
    """What a content covariate does to the topics."""

    covariate: Covariate
    counts: sp.csr_array  # row 2g + h is half h of level g, and column wT + t is word w in topic t
    unit: float = 1  # a typical entry of X
    word_strength: float = _STRENGTHS[0]  # of the prior on κ
    topic_strength: float = _STRENGTHS[0]  # of the prior on ρ
    decay: float = 0  # the weight of a period's counts, one period away

    @classmethod
    def empty(cls, name: str) -> Self:
        return cls(Covariate(name), sp.csr_array((0, 0), dtype=np.float32))

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> Self:
        counts = sp.csr_array(*state["counts"])
        return replace(cls(**state), covariate=Covariate(**state["covariate"]), counts=counts)

    def as_dict(self) -> dict[str, Any]:
        arrays = self.counts.data, self.counts.indices, self.counts.indptr
        return vars(self) | {
            "covariate": asdict(self.covariate),
            "counts": (arrays, self.counts.shape),
        }

    def extended(self, values: Any, corpus: AnyCorpus, n_topics: int, kept: float) -> Self:
        """Ready for these documents: with room for their levels, and a share of the counts kept."""
        covariate, places = self.covariate.extended(values)
        old, shape = self.counts.tocoo(), (2 * len(covariate.levels), corpus.n_words * n_topics)
        cells = 2 * places[old.row // 2] + old.row % 2, old.col
        unit = self.unit if old.nnz else float(corpus.word_totals.sum() / (corpus.n_entries or 1))
        counts = sp.csr_array((old.data * np.float32(kept), cells), shape)
        return replace(self, covariate=covariate, counts=counts, unit=unit)

    def levels_of(self, values: Any) -> np.ndarray:
        """The row data that the other methods read: each value's nearest level, or -1."""
        positions = self.covariate.positions(values)[:, 0]
        return np.nan_to_num(positions, nan=-1).round().astype(np.int32)

    def regrouped(self, merge: np.ndarray, lifts: dict[int, np.ndarray]) -> Self:
        """For new topics, which ``merge`` makes from the old: old by new, of shares."""
        words = sp.eye_array(self.counts.shape[1] // len(merge), dtype=np.float32)
        merged = self.counts @ sp.kron(words, merge.astype(np.float32), "csr")
        if lifts:
            factors = np.ones((len(next(iter(lifts.values()))), merge.shape[1]), np.float32)
            factors[:, list(lifts)] = np.transpose(list(lifts.values()))
            merged.data *= factors.ravel()[merged.indices]
        return replace(self, counts=merged)

    def learned(
        self,
        corpus: AnyCorpus,
        topics: LevelTopics,
        fold_in: FoldIn,
        weigh: Callable[[Corpus], Corpus],
        workers: Workers,
    ) -> Self:
        """With the counts of these documents added, and the settings that suit all the counts."""
        # One pass. A second would let each half see the other, and so flatter weak priors.
        step = partial(_count, replace(topics, content=self), fold_in, weigh)
        most = _MOST_COUNTS_PER_WEIGHT * max(self.counts.shape[1], _TUNING_CELLS)
        counts = _largest(self.counts + corpus.total(step, workers)[0], most)
        settings = _choose_settings(counts, self.unit, topics.n_topics, self.covariate.is_ordered)
        return type(self)(self.covariate, counts, self.unit, *settings)


@dataclass(frozen=True, eq=False)
class LevelTopics:
    """Gives each level's topics as a padded array of words by topics. Level -1 gets ``phi``."""

    phi: np.ndarray
    n_topics: int
    modalities: Modalities
    content: Content | None

    def __call__(self, level: int) -> np.ndarray:
        phi, content, modalities = self.phi, self.content, self.modalities
        if (
            level < 0
            or not content
            or content.word_strength == content.topic_strength == _STRENGTHS[0]
        ):
            return phi
        weights = _sharing(content.counts.shape[0] // 2, content.decay)[level]
        flat, indptr = np.zeros(len(phi) * self.n_topics, np.float32), content.counts.indptr
        for other in np.flatnonzero(weights):
            cells = slice(indptr[2 * other], indptr[2 * other + 2])
            values = content.counts.data[cells] * (weights[other] / np.float32(content.unit))
            np.add.at(flat, content.counts.indices[cells], values)
        counts, alone = as_padded(flat.reshape(-1, self.n_topics)), Workers(1)
        totals = clip(counts, modalities, alone).astype(np.float32)
        expected = phi * (totals[modalities.of_column] if len(totals) > 1 else totals)
        topics = _factors(counts, expected, content.word_strength, content.topic_strength)
        topics *= phi
        normalize(topics, clip(topics, modalities, alone), modalities, alone)
        return topics


def map_levels[Result](
    function: Callable[[int, np.ndarray, Workers], Result], corpus: Corpus, workers: Workers
) -> list[Result]:
    """The results for each level that has documents, given their positions and threads to use."""
    levels = corpus.row_data.get("content", np.full(corpus.n_documents, -1))
    order = np.argsort(levels, kind="stable")
    present, starts = np.unique(levels[order], return_index=True)
    tasks = list(zip(present.tolist(), np.split(order, starts[1:]), strict=False))
    if len(tasks) < 2 * workers.n_threads:
        return [function(*task, workers) for task in tasks]
    return workers.map(lambda task: function(*task, Workers(1)), tasks)


def _count(
    topics: LevelTopics,
    fold_in: FoldIn,
    weigh: Callable[[Corpus], Corpus],
    block: Corpus,
    workers: Workers,
) -> tuple[sp.csr_array]:
    """The E-step: a block's expected counts."""
    assert topics.content
    n_topics, shape, unit = topics.n_topics, topics.content.counts.shape, topics.content.unit
    # By a document's words, so that its copies are in the same half, wherever they are.
    bits = np.random.default_rng(0).integers(2, size=block.n_words, dtype=np.uint8)
    parities = np.bitwise_xor.accumulate(np.r_[np.uint8(0), bits[block.words]])[block.indptr]
    halves = parities[:-1] ^ parities[1:]
    rows = [(np.zeros(0, np.float32), np.zeros(0, int))] * shape[0]

    def count(level: int, documents: np.ndarray, workers: Workers) -> None:
        phi = topics(level)
        for half in range(2 if level >= 0 else 0):
            part = weigh(block.take(documents[halves[documents] == half]))
            if not part.n_entries:
                continue
            # Only the words that occur, since a level has few of them.
            words = np.flatnonzero(part.document_frequencies)
            numbers = np.cumsum(part.document_frequencies > 0, dtype=np.int32) - np.int32(1)
            part, own = replace(part, words=numbers[part.words], n_words=len(words)), phi[words]
            sums = expect(own, fold_in, np.ones(len(words), "f"), False, part, workers).ratio_sums
            counts = (sums[:, :n_topics] * own[:, :n_topics]).ravel()
            cells = np.flatnonzero(counts >= _LEAST_COUNT * unit)
            places, topic = np.divmod(cells, n_topics)
            rows[2 * level + half] = counts[cells], words[places] * n_topics + topic

    map_levels(count, block, workers)
    data, columns = (np.concatenate(arrays) for arrays in zip(*rows, strict=True))
    indptr = np.cumsum([0, *(len(values) for values, _ in rows)])
    return (sp.csr_array((data, columns, indptr), shape),)


def _factors(
    counts: np.ndarray, expected: np.ndarray, word_strength: float, topic_strength: float
) -> np.ndarray:
    """κρ, from arrays whose last axis is the topics. Both are overwritten."""
    observed, predicted = np.einsum("...t->...", counts), np.einsum("...t->...", expected)
    by_word = ((observed + word_strength) / (predicted + word_strength))[..., None]
    expected += topic_strength / by_word
    counts += topic_strength
    counts /= expected
    return counts


def _sharing(n_levels: int, decay: float) -> np.ndarray:
    """The weight that each level gives to each one's counts."""
    weights = np.float32(decay) ** abs(np.arange(n_levels) - np.arange(n_levels)[:, None])
    return np.where(weights >= _LEAST_SHARING, weights, 0).astype(np.float32)


def _largest(counts: sp.csr_array, n_kept: int) -> sp.csr_array:
    if counts.nnz > n_kept:
        counts.data[counts.data <= np.partition(counts.data, -n_kept - 1)[-n_kept - 1]] = 0
        counts.eliminate_zeros()
    return counts


def _choose_settings(
    counts: sp.csr_array, unit: float, n_topics: int, is_ordered: bool
) -> tuple[float, float, float]:
    """Climb to the settings under which each half best predicts the other, in a sample of words."""
    n_levels, cells = counts.shape[0] // 2, (counts / unit).tocoo()
    words, topics = np.divmod(cells.col, n_topics)
    totals = np.bincount(cells.row * n_topics + topics, cells.data, 2 * n_levels * n_topics)
    totals = totals.reshape(n_levels, 2, 1, n_topics).swapaxes(0, 1).astype(np.float32)
    # Evenly spaced by frequency, so that the sample has its share of common words.
    word_totals = np.bincount(words, cells.data, counts.shape[1] // n_topics)
    ranked = np.argsort(word_totals, kind="stable")[np.count_nonzero(word_totals == 0) :]
    step = -(-len(ranked) * totals.size // max(_TUNING_CELLS, 2 * counts.shape[1])) or 1
    chosen = ranked[min(step // 2, len(ranked) // 2) :: step]
    numbers = np.full(len(word_totals), -1)
    numbers[chosen] = np.arange(len(chosen))
    kept = np.flatnonzero(numbers[words] >= 0)
    sample = np.zeros((2, n_levels, len(chosen), n_topics), np.float32)
    rows = cells.row[kept]
    sample[rows % 2, rows // 2, numbers[words[kept]], topics[kept]] = cells.data[kept]

    phi = sample.sum(axis=1, keepdims=True) / (totals.sum(axis=1, keepdims=True) + 1e-9)
    held_out, held_out_expected = (sample * (phi[::-1] > 0))[::-1], totals[::-1] * phi
    seen = np.flatnonzero(held_out)
    held_out = held_out.ravel()[seen]

    @cache
    def shared(decay: float) -> tuple[np.ndarray, np.ndarray]:
        weights = _sharing(n_levels, decay)
        pooled = (weights @ a.reshape(2, n_levels, -1) for a in (sample, totals))
        return next(pooled).reshape(sample.shape), next(pooled).reshape(totals.shape) * phi

    @cache
    def gain(word: int, topic: int, decay: int) -> float:
        """In Poisson log-likelihood, which needs no sum over the whole vocabulary."""
        observed, expected = shared(_DECAYS[decay])
        factors = _factors(observed.copy(), expected.copy(), _STRENGTHS[word], _STRENGTHS[topic])
        logs = np.log(factors.ravel()[seen])
        return float(
            np.einsum("i,i", held_out, logs) - ((factors - 1) * held_out_expected).sum(dtype=float)
        )

    limits = len(_STRENGTHS), len(_STRENGTHS), len(_DECAYS) if is_ordered else 1
    best: tuple[int, ...] = 4, 4, 2 * is_ordered
    previous = None
    while best != previous:
        previous, best = best, max([best, *_neighbours(best, limits)], key=lambda c: gain(*c))
    by_chance = _CHANCE_GAIN + _CHANCE_GAIN_PER_TOKEN * held_out.sum()
    word, topic, decay = best if gain(*best) > by_chance else (0, 0, 0)
    return _STRENGTHS[word], _STRENGTHS[topic], _DECAYS[decay]


def _neighbours(point: tuple[int, ...], limits: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for axis, limit in enumerate(limits):
        for value in point[axis] - 1, point[axis] + 1:
            if 0 <= value < limit:
                yield *point[:axis], value, *point[axis + 1 :]
