"""The estimators' methods that take covariates."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._mixins import on_snapshot
from ..._core._parallel import Workers
from ..._core.linalg._padded import as_padded
from .._completion import complete, completion_prior
from .._mixtures import FoldIn
from .._priors import DocumentPrior
from .._probabilistic import ProbabilisticTopicModel
from .._streams import StreamingTopicModel
from ._content import Content, LevelTopics, map_levels
from ._encoding import as_columns
from ._prevalence import Prevalence, PrevalencePrior

_REQUESTS = {"prevalence": True, "content": True}


class CovariateTopicModel(StreamingTopicModel):
    """Adds ``prevalence``, through the document prior, and ``content``, after the topics' fit."""

    # With metadata routing on, searches and pipelines pass covariates without being asked to.
    __metadata_request__fit = __metadata_request__partial_fit = _REQUESTS
    __metadata_request__transform = __metadata_request__score = _REQUESTS

    # Plain dicts of arrays, so that a saved model names no private class.
    _prevalence_state: dict[str, Any] | None = None
    _content_state: dict[str, Any] | None = None

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        prevalence: Any = None,
        content: Any = None,
    ) -> Self:
        """Learn the topics.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_documents, n_words)
            Counts or weights.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_documents,), default=None
            A document of weight 2 counts as two copies of it. See :ref:`sample_weight`.
        prevalence : column, data frame, dict of columns or matrix, default=None
            :ref:`Covariates <covariates>` that shift each document's prior over topics. A column
            holds categories, numbers or dates. A matrix holds features with linear effects.
        content : column, default=None
            Categories, numbers or dates with which the words of each topic vary.

        Returns
        -------
        self
        """
        return self._learn(X, False, sample_weight, prevalence=prevalence, content=content)

    def partial_fit(
        self, X: Any, y: Any = None, *, prevalence: Any = None, content: Any = None
    ) -> Self:
        """Learn from one more batch of documents.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_documents, n_words)
            Counts or weights.
        y : None
            Ignored.
        prevalence, content : default=None
            As in :meth:`fit`. A batch may bring new categories and dates.

        Returns
        -------
        self
        """
        return self._learn(X, is_batch=True, prevalence=prevalence, content=content)

    def transform(self, X: Any, *, prevalence: Any = None, content: Any = None) -> np.ndarray:
        """Give each document its topic weights. A row depends on that document alone.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights.
        prevalence, content : default=None
            As in :meth:`fit`. Without them, each document counts as an average one.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            For a Dask array, a lazy Dask array.
        """
        return self._transform_input(X, prevalence=prevalence, content=content)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> np.ndarray:
        """Do ``fit(X).transform(X)``, with the same covariates in both.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_documents, n_words)
            Counts or weights.
        y : None
            Ignored.
        **params : dict
            The keyword arguments of :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
        """
        covariates = {name: params.get(name) for name in _REQUESTS}
        return self.fit(X, y, **params).transform(X, **covariates)

    @on_snapshot
    def score(self, X: Any, y: Any = None, *, prevalence: Any = None, content: Any = None) -> float:
        """The mean log-likelihood per held-out token, by document completion.

        Each document's tokens are split in two by a hash of its words, and the mixture that
        one half gives predicts the other half. Higher is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights of documents that the fit has not seen.
        y : None
            Ignored.
        prevalence, content : default=None
            As in :meth:`transform`.

        Returns
        -------
        float
        """
        if prevalence is None and content is None:
            return super().score(X)
        check_is_fitted(self, "components_")
        corpus = self._with_row_data(self._read_anywhere(X, reset=False)[0], prevalence, content)
        self._check_sums()
        with Workers(self.n_jobs) as workers:
            prior, weight = completion_prior(corpus, self._living(), workers)
            step = partial(_complete, self._level_topics(), self._with_prevalence(prior))
            return float(corpus.total(step, workers)[0] / weight)

    def perplexity(self, X: Any, *, prevalence: Any = None, content: Any = None) -> float:
        """The held-out perplexity, ``exp(-score(X))``. Lower is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights of documents that the fit has not seen.
        prevalence, content : default=None
            As in :meth:`transform`.

        Returns
        -------
        float
        """
        return float(np.exp(-self.score(X, prevalence=prevalence, content=content)))

    def components_at(self, value: Any) -> np.ndarray:
        """The topics at one value of the ``content`` covariate.

        Parameters
        ----------
        value : category, number or date
            A number or date gets the nearest of the periods in ``content_levels_``.

        Returns
        -------
        ndarray of shape (n_components, n_words)
        """
        check_is_fitted(self, "components_")
        self._check_components()
        content = self._content or _refuse_absent("content")
        (level,) = content.levels_of([value])
        if level < 0:
            known = content.covariate.labels.tolist()
            raise ValueError(f"{content.covariate.name} has no {value!r}; it has {known!r:.200}.")
        topics = self._level_topics()(level)[:, : len(self.components_)]
        return np.ascontiguousarray(topics, self.components_.dtype).T

    @property
    def content_levels_(self) -> np.ndarray:
        """The categories of the ``content`` covariate, or the centres of its periods."""
        if self._content is None:
            raise AttributeError("content_levels_ exists only after a fit with content.")
        return self._content.covariate.labels

    @property
    def _prevalence(self) -> Prevalence | None:
        return Prevalence.from_dict(self._prevalence_state) if self._prevalence_state else None

    @property
    def _content(self) -> Content | None:
        return Content.from_dict(self._content_state) if self._content_state else None

    def _keep(self, prevalence: Prevalence | None, content: Content | None) -> None:
        for name, part in ("_prevalence_state", prevalence), ("_content_state", content):
            if part is None:
                self.__dict__.pop(name, None)
            else:
                setattr(self, name, part.as_dict())

    def _learn_from(
        self,
        corpus: AnyCorpus,
        dtype: type,
        resume: bool,
        is_batch: bool,
        workers: Workers,
        weights: np.ndarray | None = None,
        **covariates: Any,
    ) -> None:
        given = {name: as_columns(covariates[name], name) for name in _REQUESTS}
        kept = self._retention(corpus.n_documents) if resume and is_batch else 0
        n_topics = self._check_common_parameters(resume)
        prevalence, content = (self._prevalence, self._content) if kept else (None, None)
        if given["prevalence"]:
            prevalence = prevalence or Prevalence.empty(list(given["prevalence"]), n_topics)
        if given["content"]:
            content = content or Content.empty(next(iter(given["content"])))
        if prevalence:
            columns = _in_order(given["prevalence"], prevalence.covariates, "prevalence", corpus)
            prevalence = prevalence.extended(columns, corpus, kept)
        if content:
            (column,) = _in_order(given["content"], [content.covariate], "content", corpus)
            content = content.extended(column, corpus, n_topics, kept)
        self._keep(prevalence, content)
        corpus = self._with_columns(corpus, given)
        if weights is not None and (prevalence or content):
            # Their statistics count documents.
            corpus, weights = ProbabilisticTopicModel._weighted(self, corpus, weights), None
        super()._learn_from(corpus, dtype, resume, is_batch, workers, weights)
        if (content := self._content) and content.counts.shape[0] and corpus.n_entries:
            fold_in = FoldIn(self._fitted_prior(), self._n_inner_iterations, self._living())
            content = content.learned(
                corpus, self._level_topics(), fold_in, self._as_learned, workers
            )
            self._keep(self._prevalence, content)

    def _retention(self, n_new: int) -> float:
        """The share of what was learned about covariates that outlasts a batch. It is never 0."""
        self._check_common_parameters(resume=True)
        kept = 0.5 ** (n_new / (self.half_life or np.inf))
        if self.total_samples and self.n_samples_seen_ >= self.total_samples:
            kept *= 1 - n_new / self.total_samples  # A second pass brings no more evidence.
        return max(kept, 1e-9)

    def _with_row_data(self, corpus: Any, prevalence: Any = None, content: Any = None) -> Any:
        given = {"prevalence": prevalence, "content": content}
        return self._with_columns(corpus, {name: as_columns(given[name], name) for name in given})

    def _with_columns(self, corpus: Any, given: Mapping[str, Mapping[str, Any]]) -> Any:
        row_data: dict[str, np.ndarray] = {}
        if given["prevalence"]:
            prevalence = self._prevalence or _refuse_absent("prevalence")
            columns = _in_order(given["prevalence"], prevalence.covariates, "prevalence", corpus)
            row_data |= prevalence.row_data(columns)
        if given["content"]:
            content = self._content or _refuse_absent("content")
            (column,) = _in_order(given["content"], [content.covariate], "content", corpus)
            row_data["content"] = content.levels_of(column)
        return corpus.with_row_data(row_data) if row_data else corpus

    def _with_prevalence(self, prior: DocumentPrior) -> DocumentPrior:
        prevalence = self._prevalence
        return PrevalencePrior(prior.alpha, prior, prevalence, prevalence) if prevalence else prior

    def _initial_prior(self, corpus: AnyCorpus, resume: bool) -> DocumentPrior:
        return self._with_prevalence(super()._initial_prior(corpus, resume))

    def _store_prior(self, prior: DocumentPrior) -> None:
        if isinstance(prior, PrevalencePrior):
            self._prevalence_state = prior.prevalence.as_dict()

    def _fitted_prior(self) -> DocumentPrior:
        return self._with_prevalence(super()._fitted_prior())

    def _level_topics(self) -> LevelTopics:
        self._check_weights(self.components_)
        phi = as_padded(self.components_.T)
        return LevelTopics(phi, len(self.components_), self._modalities(), self._content)

    def _transform(self, corpus: Corpus, workers: Workers) -> np.ndarray:
        if "content" not in corpus.row_data:
            return super()._transform(corpus, workers)
        topics, prior = self._level_topics(), self._fitted_prior()
        theta = np.empty((corpus.n_documents, topics.n_topics))

        def fill(level: int, documents: np.ndarray, workers: Workers) -> None:
            theta[documents] = self._fold_in(corpus.take(documents), topics(level), prior, workers)

        map_levels(fill, corpus, workers)
        return theta

    def _regroup_covariates(self, merge: np.ndarray, lifts: dict[int, np.ndarray]) -> None:
        """``merge`` is old topics by new ones, with the share of the old that the new holds.

        ``lifts`` gives, for each part of a split topic, its words' weights over that topic's.
        """
        prevalence, content = self._prevalence, self._content
        self._keep(
            prevalence and prevalence.regrouped(merge), content and content.regrouped(merge, lifts)
        )

    def _replace_topics(
        self, phi: np.ndarray, totals: np.ndarray, members: np.ndarray
    ) -> np.ndarray:
        self._regroup_covariates(members.T.astype(float), {})
        return super()._replace_topics(phi, totals, members)


def _complete(
    topics: LevelTopics, prior: DocumentPrior, block: Corpus, workers: Workers
) -> tuple[float]:
    def score(level: int, documents: np.ndarray, workers: Workers) -> float:
        components = topics(level)[:, : topics.n_topics].T
        return complete(components, prior, block.take(documents), workers)[0]

    return (sum(map_levels(score, block, workers)),)


def _in_order(
    given: Mapping[str, Any], fitted: Any, parameter: str, corpus: AnyCorpus
) -> list[Any]:
    """The columns of the fitted covariates, each checked to have a row for every document."""
    names = [covariate.name for covariate in fitted]
    if not given:
        raise ValueError(f"The model was fitted with {parameter}, so each batch needs it too.")
    if parameter == "content" and len(given) > 1:
        raise ValueError(f"content must be one column, got {len(given)}.")
    is_single = len(given) == len(names) == 1 and parameter in (*given, *names)
    if not is_single and (absent := [name for name in names if name not in given]):
        raise ValueError(f"The model was fitted with {absent[0]}, which is absent now.")
    columns = list(given.values()) if is_single else [given[name] for name in names]
    for name, values in zip(names, columns, strict=True):
        n_rows = values.shape[0] if hasattr(values, "shape") else len(values)
        if n_rows != corpus.n_documents:
            raise ValueError(f"{name} has {n_rows:,} rows, but X has {corpus.n_documents:,}.")
    return columns


def _refuse_absent(parameter: str) -> Any:
    raise ValueError(f"This model was fitted without {parameter}. Fit it again with {parameter}.")
