"""What the two samplers share: the priors, and the average of the samples."""

from abc import ABC, abstractmethod

import numpy as np

from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ._priors import LEARNED_RANGE, USABLE_RANGE, Histogram, LearnedPrior, Priors, learn_word_prior

START_SWEEPS = 5  # under the starting topics, in which the documents find their own


class Chain(ABC):
    """Every token's topic, and the priors.

    Inside, weights are multiples of ``unit``, so that the scale of the data does not matter.
    """

    _topic_totals: np.ndarray

    def __init__(
        self,
        corpus: Corpus,
        unit: float,
        priors: Priors,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._corpus, self._unit, self._rng, self._workers = corpus, unit, rng, workers
        self._alpha_limit = self._beta_limit = USABLE_RANGE[1]
        self._adopt(priors)
        # Counts in fixed point must know beforehand how large their priors may become.
        self._alpha_limit = max(self._alpha.max(), priors.document.learns * LEARNED_RANGE[1])
        self._beta_limit = max(self._beta.max(), priors.learn_word * LEARNED_RANGE[1])
        self._n_topics = priors.n_topics
        self._lengths = corpus.document_totals / unit
        self._length_histogram = np.unique(self._lengths, return_counts=True)
        self._sample_sum, self._n_samples = np.zeros((corpus.n_words, self._n_topics)), 0

    def _adopt(self, priors: Priors) -> None:
        """``_alpha`` is by topic, or by document and topic."""
        self.priors, offsets = priors, priors.document.offsets(self._corpus)
        self._alpha = np.clip(offsets / self._unit, USABLE_RANGE[0], self._alpha_limit)
        self._beta = np.clip(priors.word / self._unit, USABLE_RANGE[0], self._beta_limit)

    @abstractmethod
    def sweep(self) -> float:
        """Redraw every token. Returns their mean log-likelihood, each given all the others."""

    def learn_priors(self) -> None:
        prior = self.priors.document
        if type(prior) is LearnedPrior:
            prior = prior.fitted(self._document_histogram(), self._unit, *self._length_histogram)
        elif prior.learns:
            prior = prior.updated(self.document_statistics())
        word = self.priors.word
        if self.priors.learn_word:
            _, counts, frequencies = self._word_histogram()
            totals = np.maximum(self._topic_totals, 0)
            word = self._unit * learn_word_prior(self._beta, counts, frequencies, totals)
        self._adopt(self.priors._replace(document=prior, word=word))

    def document_statistics(self) -> np.ndarray:
        """What the document prior learns from."""
        raise NotImplementedError

    def keep_sample(self) -> None:
        """Add the words' present counts to the average."""
        self._n_samples += 1
        self._add_sample()

    def finish(self) -> np.ndarray:
        """End the chain with the mean of the kept samples, words by topics."""
        self._sample_sum *= self._unit / self._n_samples
        return self._sample_sum

    @abstractmethod
    def _document_histogram(self) -> Histogram: ...

    @abstractmethod
    def _word_histogram(self) -> Histogram: ...

    @abstractmethod
    def _add_sample(self) -> None: ...
