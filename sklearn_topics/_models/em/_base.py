"""What PLSA and ARTMTransformer have in common: everything but the regularizers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._memory import check_memory
from ..._core._modalities import Modalities
from ..._core._parallel import Workers
from ..._core._topic_words import clip, reciprocals, rescale
from ..._core._validation import check_integer, make_generator
from ..._core.linalg._padded import as_padded
from .._mixtures import MixtureRule
from .._probabilistic import ProbabilisticTopicModel
from .._start import resolve_init
from ._regularization import NamedRegularizer, Regularization
from ._solver import Figures, Problem, Topics, batch_weight, solve, update

# A topic with less than this share of the tokens is dead, whatever smoothing keeps in its φ.
_DEAD_SHARE = 1e-12
_LEAST_MEAN_ENTRY = 1e-30


class EMTopicModel(ProbabilisticTopicModel):
    """Fits by EM. ``ARTMTransformer`` overrides the hooks at the end."""

    init: Any
    max_doc_update_iter: int
    random_state: Any
    verbose: int

    history_: dict[str, list[float]]
    n_iter_: int
    n_samples_seen_: int
    word_totals_: np.ndarray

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
        self._check_parameters(corpus.n_words, resume)
        if 0 < corpus.word_totals.sum() < _LEAST_MEAN_ENTRY * corpus.n_entries:
            raise ValueError(
                f"The entries of X average under {_LEAST_MEAN_ENTRY:g}, which is too small for "
                f"{type(self).__name__}'s single precision. Scale X up."
            )
        n_documents = n_documents or corpus.n_documents
        word_totals = n_documents / corpus.n_documents * corpus.word_totals
        problem = self._problem(corpus, word_totals, n_documents, resume, workers)
        if not resume:
            self.history_, self.n_iter_ = {}, 0
        # No name here holds the first topics, so their memory is free after one pass.
        topics, history = solve(
            problem,
            self._fitted_topics(problem) if resume else self._first_topics(problem),
            self.n_iter_,
            int(self.max_iter),
            self.tol,
            self.verbose,
        )
        self.n_samples_seen_, self.word_totals_ = corpus.n_documents, word_totals
        sums = clip(topics.phi, problem.regularization.modalities, workers)
        self._store(topics, sums, history, problem, dtype)

    def _fit_first_batch(self, corpus: AnyCorpus, dtype: type, workers: Workers) -> None:
        self._fit(corpus, dtype, False, workers, self.total_samples)

    def _has_seen_words(self) -> bool:
        # Regularizers may have emptied every topic.
        return bool(self.word_totals_.any())

    def _update(self, corpus: AnyCorpus, workers: Workers) -> None:
        self._check_parameters(corpus.n_words, resume=True)
        n_earlier, n_seen = self.n_samples_seen_, self.n_samples_seen_ + corpus.n_documents
        n_documents = self.total_samples or n_seen
        growth = n_documents / self._n_documents
        word_totals = self._padded_word_totals() * (growth * n_earlier / n_seen)
        word_totals += corpus.word_totals * (n_documents / n_seen)
        problem = self._problem(corpus, word_totals, n_documents, True, workers)
        living = np.ones(len(self.components_), bool)
        living[self.dead_topics_] = False
        weight = batch_weight(corpus.n_documents, n_seen)
        topics, sums, figures = update(
            problem, self.components_, living, self.topic_totals_ * growth, weight, self.n_iter_
        )
        self.n_samples_seen_, self.word_totals_ = n_seen, word_totals
        self._store(topics, sums, [figures], problem, self.components_.dtype.type)

    def _check_parameters(self, n_words: int, resume: bool) -> None:
        n_topics = self._check_common_parameters(resume)
        check_integer(self.max_doc_update_iter, "max_doc_update_iter", 1, 100_000)
        check_memory(20 * n_topics * n_words, f"Fitting {n_topics:,} topics of {n_words:,} words")

    def _problem(
        self,
        corpus: AnyCorpus,
        word_totals: np.ndarray,
        n_documents: float,
        resume: bool,
        workers: Workers,
    ) -> Problem:
        modalities = self._modalities()
        regularizers = self._regularizers(corpus, modalities, resume)
        unigram = modalities.unigram(word_totals).astype(np.float32)
        self._word_weights = self._weigh_words(modalities)
        if self._word_weights is not None:
            word_totals = word_totals * self._word_weights
        regularization = Regularization(
            regularizers, modalities, word_totals, unigram, n_documents, corpus, workers
        )
        if self._word_weights is not None:
            corpus = corpus.map(partial(_weighted, self._word_weights))
        n_inner_iterations = int(self.max_doc_update_iter)
        return Problem(corpus, regularization, n_inner_iterations, self._diagnostics(), workers)

    def _first_topics(self, problem: Problem) -> Topics:
        phi = self._start(problem, make_generator(self.random_state))
        mean_total = problem.regularization.word_totals.sum() / self.n_components
        return Topics(phi, np.full(self.n_components, mean_total))

    def _padded_word_totals(self) -> np.ndarray:
        return np.pad(self.word_totals_, (0, self.n_features_in_ - len(self.word_totals_)))

    def _fitted_topics(self, problem: Problem) -> Topics:
        """Undo ``_store``, and give words that the model has never seen a way in."""
        phi = as_padded(self.components_.T)
        unseen = np.flatnonzero(self._padded_word_totals() == 0)
        phi[unseen, : self.n_components] += problem.regularization.unigram[unseen, None]
        phi[:, self.dead_topics_] = 0
        return Topics(phi, self.topic_totals_)

    def _store(
        self,
        topics: Topics,
        sums: np.ndarray,
        history: list[Figures],
        problem: Problem,
        dtype: type,
    ) -> None:
        """Keep the topics divided by their ``sums``, with the unigram where there is nothing."""
        totals, n_topics = topics.totals, len(topics.totals)
        modalities, unigram = problem.regularization.modalities, problem.regularization.unigram
        factors = reciprocals(sums[:, :n_topics]) * (totals > _DEAD_SHARE * totals.sum())
        fillers = (factors == 0) / modalities.totals(unigram)[:, None]
        phi = topics.phi[:, :n_topics]
        components: np.ndarray = np.empty(phi.shape, dtype)
        rescale(phi, components, factors, modalities, problem.workers, unigram, fillers)
        has_words = factors.any(axis=0)
        self.components_ = components.T
        self.topic_totals_ = totals * has_words
        self.dead_topics_ = np.flatnonzero(~has_words)
        self._n_documents = problem.regularization.n_documents
        self._n_inner_iterations = problem.n_inner_iterations

        blank = [np.nan] * self.n_iter_
        self.history_ = {
            name: self.history_.get(name, blank) + [row.get(name, np.nan) for row in history]
            for name in {**self.history_, **history[0]}
        }
        self.n_iter_ += len(history)
        self._conclude(topics, problem)

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        if self._word_weights is not None:
            corpus = _weighted(self._word_weights, corpus)
        return super()._transform(corpus, workers)

    def _mixture_rule(self, living: np.ndarray) -> MixtureRule:
        return MixtureRule(living, self._n_inner_iterations)

    def _weigh_words(self, modalities: Modalities) -> np.ndarray | None:
        return None

    def _regularizers(
        self, corpus: AnyCorpus, modalities: Modalities, resume: bool
    ) -> list[NamedRegularizer]:
        return []

    def _start(self, problem: Problem, rng: np.random.Generator) -> np.ndarray:
        n_topics = int(self.n_components)
        return resolve_init(self.init, problem.corpus, n_topics, rng, problem.workers)

    def _diagnostics(self) -> Callable[[Topics, float], Figures] | None:
        return None

    def _conclude(self, topics: Topics, problem: Problem) -> None:
        pass


def _weighted(word_weights: np.ndarray, corpus: Corpus) -> Corpus:
    # Words that the vocabulary has just gained have no topics yet, so any weight will do.
    return corpus.weighted(word_weights.take(corpus.words, mode="clip"))
