"""Collapsed variational inference on documents in memory.

A document is judged by the counts of all the others. Under plain EM, a short text's own words
would hold it in whatever topic it started in.
"""

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus
from ..._core.linalg._padded import as_padded, padded_width, padded_zeros
from ..gibbs._seeding import add_seed_counts
from ._topics import Priors, word_shrinkage

# A topic with fewer expected documents lives on scraps of other topics' documents.
_FEWEST_DOCUMENTS = 1
# Two topics are one if their responsibilities have this cosine. Distinct subjects seldom reach it.
_SAME_DOCUMENTS = 0.3
# A topic that loses this share of its documents in a sweep is dying, which the likelihood hides.
_DYING_RATE = 0.05
# A topic must add this times ln(documents) to the log-likelihood, as a parameter must under BIC.
_LEAST_USE = 0.5
# The least that other topics are taken to have of a document, about float32's precision.
_LEAST_SHARE = 1e-6
# Dead topics' columns are removed once that saves enough to pay for the copy.
_COMPACT_SHARE = 0.75


class Chain:
    """The responsibilities of topics for documents, and their sums. Every word must occur.

    The arrays have a column for each of ``topics``, which loses dead ones as the sweeps go.
    """

    def __init__(
        self,
        corpus: Corpus,
        responsibilities: np.ndarray,
        n_topics: int,
        priors: Priors,
    ) -> None:
        self.corpus, self.responsibilities = corpus, responsibilities
        self.topics, self.priors = np.arange(n_topics), priors
        self.counts, self.word_totals = count_words(corpus, responsibilities), corpus.word_totals
        self.sizes = np.einsum("dt->t", responsibilities)
        self.is_seeded = np.isin(np.arange(len(self.sizes)), priors.seeded)
        self.living = (self.sizes > 0) | self.is_seeded
        self.is_settled = False

    def add_seed_counts(self) -> None:
        """Before the first sweep."""
        before = self.counts.sum(axis=1)
        add_seed_counts(
            self.counts[:, : len(self.topics)], self.priors.seeds, self.word_totals.sum()
        )
        self.word_totals = self.word_totals + (self.counts.sum(axis=1) - before)

    def sweep(self) -> float:
        """Visit every document. Returns the log-likelihood per token of each, given the others."""
        self.living &= (self.sizes >= min(_FEWEST_DOCUMENTS, self.sizes.max())) | self.is_seeded
        shrinkage = word_shrinkage(_kernels.mixture.row_maxima(self.counts), self.word_totals)
        totals, sizes = np.einsum("wt->t", self.counts).clip(0), self.sizes.copy()
        masses = totals + self.priors.word * len(shrinkage)
        # A word of vanishing weight must not overflow the kernel's ratios.
        unigram = np.maximum(self.word_totals / self.word_totals.sum(), 1e-20)
        # Shrunk topics sum to more than 1 if they have words of their own, which rightly favours
        # them, but must not flatter the likelihood.
        kept = (1 - shrinkage).astype(np.float32)
        sums = (kept @ self.counts + self.priors.word * kept.sum()) / masses + shrinkage @ unigram
        evidence = np.empty(self.corpus.n_documents, np.float32)
        _kernels.mixture.sweep(
            *self.corpus.arrays,
            ((1 - shrinkage) / unigram).astype(np.float32),
            shrinkage.astype(np.float32),
            self.living.astype(np.float32),
            self.priors.word,
            self.priors.document,
            self.responsibilities,
            self.counts,
            masses.astype(np.float32),
            self.sizes,
            evidence,
        )
        self.is_settled = not (self.living & (self.sizes < (1 - _DYING_RATE) * sizes)).any()
        prior_mass = len(evidence) - 1 + self.priors.document * self.living.sum()
        gain = evidence.sum(dtype=float) - len(evidence) * np.log(prior_mass)
        tokens, excess = self.corpus.word_totals, totals @ np.log(sums) / totals.sum()
        if padded_width(self.living.sum()) <= _COMPACT_SHARE * len(self.living):
            self._remove_dead()
        return (gain + tokens @ np.log(unigram)) / tokens.sum() - excess

    def _remove_dead(self) -> None:
        columns = np.flatnonzero(self.living)
        padding = 0, padded_width(len(columns)) - len(columns)
        self.topics = self.topics[columns]
        self.responsibilities = as_padded(self.responsibilities.take(columns, axis=1))
        self.counts = as_padded(self.counts.take(columns, axis=1))
        self.sizes, self.is_seeded, self.living = (
            np.pad(array[columns], padding) for array in (self.sizes, self.is_seeded, self.living)
        )

    def uses(self) -> np.ndarray:
        """The log-likelihood lost without each topic; infinite if it is dead or seeded."""
        others = np.maximum(1 - self.responsibilities, _LEAST_SHARE)
        # The other topics would gain its share of the prior.
        uses = -np.einsum("dt->t", np.log(others, out=others)) - self.sizes
        return np.where(self.living & ~self.is_seeded, uses, np.inf)

    def drop_useless(self) -> None:
        is_useless = self.uses() < _LEAST_USE * np.log(self.corpus.n_documents)
        is_useless[self.sizes.argmax()] = False
        self.living &= ~is_useless
        self.is_settled &= not is_useless.any()

    def merge_duplicates(self) -> None:
        """Join topics that share their documents, as the parts of one subject come to."""
        products = self.responsibilities.T @ self.responsibilities
        lengths = np.sqrt(products.diagonal()) + 1e-10
        cosines = np.triu(products / lengths / lengths[:, None], 1)
        cosines[np.ix_(self.is_seeded, self.is_seeded)] = 0
        pairs = np.argwhere(cosines > _SAME_DOCUMENTS)
        for pair in pairs[np.argsort(-cosines[*pairs.T], kind="stable")].tolist():
            if self.living[pair[0]] and self.living[pair[1]]:
                gone, kept = sorted(pair, key=lambda t: (self.is_seeded[t], self.sizes[t]))
                for array in self.responsibilities, self.counts, self.sizes:
                    array[..., kept] += array[..., gone]
                    array[..., gone] = 0
                self.living[gone] = self.is_settled = False


def count_words(corpus: Corpus, responsibilities: np.ndarray) -> np.ndarray:
    """Padded words by topics."""
    counts = padded_zeros(corpus.n_words, responsibilities.shape[1])
    _kernels.products.add_transposed(*corpus.arrays, responsibilities, counts, 0, corpus.n_words)
    return counts
