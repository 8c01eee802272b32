"""What PLSA and ARTMTransformer have in common: everything but the regularizers."""

from typing import Any

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._parallel import Workers
from ..._core._validation import check_integer, make_generator
from .._priors import DocumentPrior
from .._probabilistic import ProbabilisticTopicModel
from ._settings import Settings, weigh_words
from ._solver import Problem, Solution, solve, update

_LEAST_MEAN_ENTRY = 1e-30  # below this, expected counts underflow float32


class EMTopicModel(ProbabilisticTopicModel):
    """Fits by EM. ``ARTMTransformer`` adds its regularizers to the ``_settings``."""

    init: Any
    max_doc_update_iter: int
    random_state: Any
    verbose: int

    history_: dict[str, list[float]]
    n_iter_: int
    n_samples_seen_: int
    word_totals_: np.ndarray
    _n_documents: float  # that the totals stand for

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

    def _fit_first_batch(self, corpus: AnyCorpus, dtype: type, workers: Workers) -> None:
        self._fit(corpus, dtype, False, workers, self.total_samples)

    def _update(self, corpus: AnyCorpus, workers: Workers) -> None:
        settings = self._settings(corpus, self.components_.dtype.type, resume=True)
        n_earlier, n_seen = self.n_samples_seen_, self.n_samples_seen_ + corpus.n_documents
        n_documents = self.total_samples or n_seen
        earlier = self._solution(scale=n_documents / self._n_documents)
        word_totals = (earlier.word_totals * n_earlier + corpus.word_totals * n_documents) / n_seen
        problem = Problem(corpus, settings, word_totals, n_documents, workers)
        solution, prior = update(problem, earlier, self._initial_prior(corpus, True), n_seen)
        self.n_samples_seen_ = n_seen
        self._store(solution, prior, problem)

    def _settings(self, corpus: AnyCorpus, dtype: type, resume: bool) -> Settings:
        n_topics, n_words = self._check_common_parameters(resume), corpus.n_words
        n_inner = check_integer(self.max_doc_update_iter, "max_doc_update_iter", 1, 100_000)
        check_memory(20 * n_topics * n_words, f"Fitting {n_topics:,} topics of {n_words:,} words")
        loop = int(self.max_iter), n_inner, self.tol, self.verbose
        return Settings(n_topics, *loop, dtype, self._modalities())

    def _solution(self, scale: float = 1) -> Solution:
        """Undo ``_store``, for a corpus ``scale`` times as large."""
        word_totals = np.pad(self.word_totals_, (0, self.n_features_in_ - len(self.word_totals_)))
        totals = scale * self.topic_totals_
        return Solution(self.components_, totals, scale * word_totals, [], self.n_iter_)

    def _store(self, solution: Solution, prior: DocumentPrior, problem: Problem) -> None:
        blank = [np.nan] * self.n_iter_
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

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        if self._word_weights is not None:
            corpus = weigh_words(self._word_weights, corpus)
        return super()._transform(corpus, workers)
