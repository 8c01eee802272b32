"""Each document's posterior over fixed topics, and the counts that a pass of EM collects."""

from typing import NamedTuple

import numpy as np

from ... import _kernels
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core.linalg._padded import as_padded, padded_empty, padded_zeros, task_blocks

# The most that one token can tell against a topic, so that a zero is no veto.
_LEAST_RATIO = 1e-7
_BLOCKS_AT_ONCE = 16  # enough for the threads, and a bound on the posteriors in memory


class Statistics(NamedTuple):
    counts: np.ndarray  # words by topics
    sizes: np.ndarray  # the documents in each topic
    log_likelihood: float


class Classifier(NamedTuple):
    """Naive Bayes. A word that no topic has is ignored."""

    log_ratios: np.ndarray  # padded, of a word's probability to its largest, per unit of X
    log_largest: np.ndarray
    log_prior: np.ndarray

    @classmethod
    def of(
        cls,
        phi: np.ndarray,
        shrinkage: np.ndarray,
        unigram: np.ndarray,
        prior: np.ndarray,
        token_weight: float,
    ) -> Classifier:
        """From padded words by topics, which are used up and shrunk, and the topics' shares."""
        phi *= (1 - shrinkage).astype(np.float32)[:, None]
        phi += (shrinkage * unigram).astype(np.float32)[:, None]
        largest = _kernels.mixture.row_maxima(phi)
        phi[largest == 0] = largest[largest == 0] = 1
        phi /= largest[:, None]
        np.log(np.maximum(phi, _LEAST_RATIO, out=phi), out=phi)
        phi /= np.float32(token_weight)
        with np.errstate(divide="ignore"):
            return cls(
                phi, np.log(largest) / token_weight, np.log(prior / prior.sum()).astype(np.float32)
            )

    def posterior(self, block: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Documents by topics, and the logarithm of what each row was divided by."""
        sums = padded_empty(block.n_documents, len(self.log_prior))
        _kernels.products.multiply(*block.arrays, self.log_ratios, sums)
        # A document that is too heavy for float32 would otherwise have no possible topic.
        logits = np.maximum(sums[:, : len(self.log_prior)], -1e38) + self.log_prior
        peaks = logits.max(axis=1, keepdims=True)
        weights = np.exp(np.subtract(logits, peaks, out=logits), out=logits)
        totals = weights.sum(axis=1, keepdims=True)
        return np.divide(weights, totals, out=weights), (peaks + np.log(totals, dtype=float))[:, 0]

    def blocks(self, corpus: Corpus) -> list[slice]:
        # The exponentials of a short text cost far more than its products.
        return task_blocks(corpus, 8 * self.log_ratios.shape[1])

    def transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        out = np.empty((corpus.n_documents, len(self.log_prior)))

        def fill(rows: slice) -> None:
            out[rows] = self.posterior(corpus.rows(rows))[0]
            out[rows] /= out[rows].sum(axis=1, keepdims=True)  # again, in double precision

        workers.map(fill, self.blocks(corpus))
        return out

    def expect(self, corpus: Corpus, workers: Workers) -> Statistics:
        """The E-step. Blocks are added up in order, so that threads cannot change the sums."""
        n_topics, n_words = len(self.log_prior), corpus.n_words
        counts, sizes, log_likelihood = padded_zeros(n_words, n_topics), np.zeros(n_topics), 0.0

        def explain(rows: slice) -> tuple[Corpus, np.ndarray, np.ndarray, float]:
            block = corpus.rows(rows)
            weights, evidence = self.posterior(block)
            shared = np.dot(self.log_largest[block.words].astype(float), block.counts)
            return (
                block,
                as_padded(weights),
                weights[np.diff(block.indptr) > 0].sum(axis=0, dtype=float),
                evidence.sum() + shared,
            )

        blocks = self.blocks(corpus)
        for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
            for block, weights, n_documents, evidence in workers.map(
                explain, blocks[start : start + _BLOCKS_AT_ONCE]
            ):
                _kernels.products.add_transposed(*block.arrays, weights, counts, 0, n_words)
                sizes += n_documents
                log_likelihood += evidence
        return Statistics(counts[:, :n_topics].astype(float), sizes, log_likelihood)
