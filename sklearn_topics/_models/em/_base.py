"""What PLSA and ARTMTransformer have in common: everything but the regularizers."""

from typing import Any

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._sample_weights import scaled, with_sample_weights
from ..._core._validation import check_integer, make_generator
from .._priors import DocumentPrior
from .._streams import Batch
from ..covariates._base import CovariateTopicModel
from ._settings import Settings, weigh_words
from ._solver import Problem, Solution, solve, update

_LEAST_MEAN_ENTRY = 1e-30  # below this, expected counts underflow float32


class EMTopicModel(CovariateTopicModel):
    """Fits by EM. ``ARTMTransformer`` adds its regularizers to the ``_settings``."""

    init: Any
    max_doc_update_iter: int
    random_state: Any
    verbose: int

    n_iter_: int

    _fits_in_blocks = True

    def _fit(
        self,
        corpus: AnyCorpus,
        dtype: type,
        resume: bool,
        workers: Workers,
        n_documents: float | None = None,
    ) -> None:
        """The corpus may stand for a larger one, of ``n_documents``."""
        if 0 < corpus.word_totals.sum() < _LEAST_MEAN_ENTRY * corpus.n_entries:
            raise ValueError(
                f"The entries of X average under {_LEAST_MEAN_ENTRY:g}, which is too small for "
                f"{type(self).__name__}'s single precision. Scale X up."
            )
        n_documents = n_documents or corpus.n_documents
        word_totals = n_documents / corpus.n_documents * corpus.word_totals
        settings = self._settings(corpus, dtype, resume)
        problem = Problem(corpus, settings, word_totals, n_documents, workers)
        start = self._solution() if resume else self.init
        prior = self._initial_prior(corpus, resume)
        solution, prior = solve(problem, start, prior, make_generator(self.random_state))
        if not resume:
            self.history_, self.n_iter_ = {}, 0
        self.n_samples_seen_ = corpus.n_documents
        self._store(solution, prior, problem)

    def _weighted(self, corpus: AnyCorpus, weights: np.ndarray) -> AnyCorpus:
        """Scaled counts make every sum over documents exact. The E-step scales them back."""
        return with_sample_weights(corpus, weights).map(scaled)

    def _fit_first_batch(self, corpus: AnyCorpus, dtype: type, workers: Workers) -> None:
        self._fit(corpus, dtype, False, workers, self.total_samples)

    def _learn_batch(self, batch: Batch, workers: Workers) -> None:
        settings = self._settings(batch.corpus, self.components_.dtype.type, True, batch.share)
        problem = Problem(batch.corpus, settings, batch.word_totals, batch.n_documents, workers)
        prior = self._initial_prior(batch.corpus, True)
        earlier = self._solution(scale=batch.n_documents / self._n_documents)
        self._store(*update(problem, earlier, prior, batch), problem)

    def _settings(self, corpus: AnyCorpus, dtype: type, resume: bool, share: float = 1) -> Settings:
        """In a stream, the corpus is only a ``share`` of the documents."""
        n_topics, n_words = self._check_common_parameters(resume), corpus.n_words
        n_inner = check_integer(self.max_doc_update_iter, "max_doc_update_iter", 1, 100_000)
        check_memory(20 * n_topics * n_words, f"Fitting {n_topics:,} topics of {n_words:,} words")
        loop = int(self.max_iter), n_inner, self.tol, self.verbose
        return Settings(n_topics, *loop, dtype, self._modalities())

    def _solution(self, scale: float = 1) -> Solution:
        """Undo ``_store``, for a corpus ``scale`` times as large."""
        totals = scale * self.topic_totals_, scale * self._padded(self.word_totals_)
        return Solution(self.components_, *totals, [], self.n_iter_)

    def _store(self, solution: Solution, prior: DocumentPrior, problem: Problem) -> None:
        blank = [np.nan] * len(self.history_.get("perplexity", ()))
        self.components_, self.topic_totals_, self.word_totals_, history, self.n_iter_ = solution
        self.dead_topics_ = np.flatnonzero(self.topic_totals_ == 0)
        self.history_ = {
            name: self.history_.get(name, blank) + [row.get(name, np.nan) for row in history]
            for name in {**self.history_, **history[0]}
        }
        self._n_documents, self._word_weights = problem.n_documents, problem.settings.word_weights
        self._n_inner_iterations = problem.settings.n_inner
        self._store_prior(prior)

    def _has_seen_words(self) -> bool:
        # Regularizers may have emptied every topic.
        return bool(self.word_totals_.any())

    def _as_learned(self, corpus: Corpus) -> Corpus:
        return corpus if self._word_weights is None else weigh_words(self._word_weights, corpus)

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        return super()._transform(self._as_learned(corpus), workers)
