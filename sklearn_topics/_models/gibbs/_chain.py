"""What the two samplers share: the priors, and the average of the samples."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._topic_words import map_words
from ._priors import Histogram, Priors, learn_document_prior, learn_word_prior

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
        self._unit, self._rng, self._workers = unit, rng, workers
        self._given_priors, self._priors = priors, priors.in_tokens(unit)
        self._n_topics = priors.n_topics
        self._lengths = corpus.document_totals / unit
        self._length_histogram = np.unique(self._lengths, return_counts=True)
        self._frozen_totals = np.zeros(1)
        self._sample_sum, self._n_samples = np.zeros((corpus.n_words, self._n_topics)), 0

    @property
    def priors(self) -> Priors:
        return self._given_priors.with_learned(self._priors, self._unit)

    @abstractmethod
    def sweep(self) -> float:
        """Redraw every token. Returns their mean log-likelihood, each given all the others."""

    def learn_priors(self) -> None:
        priors = self._priors
        if priors.learn_document:
            histograms = self._document_histogram(), *self._length_histogram
            priors = replace(priors, document=learn_document_prior(priors.document, *histograms))
        if priors.learn_word:
            totals = np.maximum(self._topic_totals, 0), self._frozen_totals.sum()
            word = learn_word_prior(priors.word, self._word_histogram(), *totals)
            priors = replace(priors, word=word)
        self._priors = priors

    def keep_sample(self) -> None:
        """Add the words' present counts to the average."""
        self._n_samples += 1
        self._add_sample()

    def finish(self) -> np.ndarray:
        """End the chain with the mean of the kept samples, words by topics."""
        total, factor = self._sample_sum, self._unit / self._n_samples
        map_words(
            lambda rows: np.multiply(total[rows], factor, out=total[rows]), total, self._workers
        )
        return total

    @abstractmethod
    def _document_histogram(self) -> Histogram: ...

    @abstractmethod
    def _word_histogram(self) -> Histogram: ...

    @abstractmethod
    def _add_sample(self) -> None: ...
