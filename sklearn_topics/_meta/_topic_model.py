"""A vectorizer and a topic estimator as one model that takes text."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import estimator_html_repr
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from .._core._containers import row_labels
from .._core._dask import is_dask
from .._core._mixins import RowLabelsMixin, TextInputMixin, atomic, on_snapshot
from .._core._saving import VersionedStateMixin
from .._core._validation import is_auto
from .._fitted._adapters import family_of
from .._fitted._notebook import topics_as_html
from .._fitted._pipelines import (
    TopicWrapper,
    input_for,
    last_step,
    transform_without,
    weight_parameter,
    words_at_last_step,
)
from .._fitted._unwrap import unwrap
from .._models._regrouping import Regrouping
from .._models.em._artm import ARTMTransformer
from ..metrics._perplexity import likelihood_gain, perplexity
from ..metrics._scorers import coherence_scorer
from ..text import ColumnSelector, TopicVectorizer

# Parameters of TopicModel that stand for the estimator's own.
_SHORTCUTS = ("n_components", "random_state")


def _estimator_has(method: str) -> Callable[[TopicModel], bool]:
    def check(model: TopicModel) -> bool:
        return hasattr(getattr(model, "estimator_", model._part("estimator")), method)

    return check


class TopicModel(
    VersionedStateMixin,
    TopicWrapper,
    RowLabelsMixin,
    TextInputMixin,
    TransformerMixin,
    BaseEstimator,
):
    """Find topics in texts.

    Unlike a ``Pipeline``, it tells the estimator which word each column is, in every fold of a
    cross-validation, so seed words and modalities can be given by name. In a notebook a fitted
    model shows a table of its topics.

    Parameters
    ----------
    estimator : estimator, default=None
        Any transformer with ``components_``, or a ``Pipeline`` that ends in one. None means
        :class:`ARTMTransformer`, whose parameters can still be set and searched, as in
        ``estimator__tau_phi``.
    vectorizer : transformer, default=None
        Turns the documents into a matrix. None means :class:`~sklearn_topics.text.TopicVectorizer`,
        and its parameters too can be set. Each part of a ``ColumnTransformer`` or ``FeatureUnion``
        is a modality. For LSI and NMF, a ``TopicVectorizer`` gives weights, not counts: see
        :class:`~sklearn_topics.text.EqualVarianceTransformer`.
    n_components : int, default=None
        The number of topics. None leaves the estimator's own.
    random_state : int or RandomState, default=None
        The seed. None leaves the estimator's own.
    text : str, default=None
        The column of texts, if ``X`` is a data frame. Every function that takes the model then
        takes that frame, and can name its other columns.
    prevalence : list of str, or transformer, default=None
        Columns that shift each document's prior over topics: categories, numbers or dates. A
        transformer of the frame gives features with linear effects instead. Read more in the
        :ref:`manual <covariates>`.
    content : str, default=None
        A column with which each topic's words vary: a category, or a date or number for a
        dynamic topic model.

    Attributes
    ----------
    vectorizer_ : transformer
        The fitted copy of the vectorizer.
    estimator_ : estimator
        The fitted copy of the estimator.
    columns_ : ColumnSelector or None
        Reads the data frame, if any column is named.

    Examples
    --------
    >>> from sklearn_topics import NMF, TopicModel
    >>> texts = ["Cats chase mice", "The mice fear cats", "Stocks beat bonds", "Bonds or stocks?"]
    >>> model = TopicModel(NMF(2), random_state=0).fit(texts)
    >>> cats, mice, bonds = model.predict(["cats", "mice", "bonds"]).tolist()
    >>> cats == mice != bonds
    True
    """

    __module__ = "sklearn_topics"

    columns_: ColumnSelector | None
    vectorizer_: Any
    estimator_: Any

    def __init__(
        self,
        estimator: Any = None,
        vectorizer: Any = None,
        *,
        n_components: int | None = None,
        random_state: Any = None,
        text: Any = None,
        prevalence: Any = None,
        content: Any = None,
    ) -> None:
        self.estimator = estimator
        self.vectorizer = vectorizer
        self.n_components = n_components
        self.random_state = random_state
        self.text = text
        self.prevalence = prevalence
        self.content = content

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the vocabulary and the topics.

        If the estimator has ``warm_start=True``, a second fit keeps the vocabulary and continues.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes
        y : array-like, optional
            Passed to the vectorizer and the estimator.
        sample_weight : array-like of shape (n_documents,), default=None
            A document of weight 2 counts as two copies of it. See :ref:`sample_weight`.

        Returns
        -------
        self
        """
        self._start("fit", X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Do ``fit(X).transform(X)``, reading the documents once.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes
        y : array-like, optional
            Passed to the vectorizer and the estimator.
        sample_weight : array-like of shape (n_documents,), default=None
            A document of weight 2 counts as two copies of it. See :ref:`sample_weight`.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
        """
        counts, covariates = self._start("fit", X, y, sample_weight)
        return _as_array(self.estimator_.transform(counts, **covariates))

    @available_if(_estimator_has("partial_fit"))
    @atomic
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from one more batch.

        The first batch fixes the vocabulary, until :meth:`grow_vocabulary` adds to it.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes
        y : array-like, optional
            Passed to the vectorizer and the estimator.

        Returns
        -------
        self
        """
        if hasattr(self, "estimator_"):
            self.estimator_ = self._resumed().partial_fit(
                self._vectorize(X), y, **self._covariates(X)
            )
        else:
            self._start("partial_fit", X, y)
        return self

    @atomic
    def grow_vocabulary(self, X: Any) -> Self:
        """Add the new words of these documents, for :meth:`partial_fit` to learn.

        Before the first batch it does nothing, so a loop can call both on every batch.

        Parameters
        ----------
        X : iterable of documents

        Returns
        -------
        self
        """
        for part in (self._part("vectorizer"), self._part("estimator")):
            if not hasattr(part, "grow_vocabulary"):
                raise TypeError(
                    f"A {type(part).__name__} cannot take new words. Use a TopicVectorizer with "
                    "PLSA, ARTMTransformer, GibbsLDA, DMM, LSI or NMF."
                )
        if hasattr(self, "estimator_"):
            vectorizer = copy(self.vectorizer_).grow_vocabulary(self._texts(X))
            self.estimator_ = copy(self.estimator_).grow_vocabulary(
                vectorizer.get_feature_names_out()
            )
            self.vectorizer_ = vectorizer
        return self

    @on_snapshot
    def transform(self, X: Any) -> np.ndarray:
        """Give each document its topic weights.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes

        Returns
        -------
        ndarray of shape (n_documents, n_components)
        """
        counts = self._vectorize(X)
        return _as_array(self.estimator_.transform(counts, **self._covariates(X)))

    @on_snapshot
    def predict(self, X: Any) -> np.ndarray:
        """Give each document the number of its heaviest topic.

        Background topics are passed over, since stop words outweigh any one subject. A document
        with no known word gets -1.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes

        Returns
        -------
        ndarray of shape (n_documents,)
        """
        check_is_fitted(self)
        return unwrap(self).predict(X)

    @available_if(_estimator_has("predict_modality"))
    @on_snapshot
    def predict_modality(self, X: Any, modality: str) -> Any:
        """Predict one modality from the others, such as tags from text.

        Parameters
        ----------
        X : what the vectorizer takes
            The modality's own column is not used, and a data frame may lack it.
        modality : str
            The name of a part of the vectorizer.

        Returns
        -------
        DataFrame of shape (n_documents, n_words_of_modality)
            Probabilities, with a column for each of the modality's words.
        """
        import pandas as pd

        check_is_fitted(self)
        topics = unwrap(self)
        words = topics.plain_words[topics.modality_columns(modality)]
        if isinstance(self.vectorizer_, ColumnTransformer):
            counts = transform_without(self.vectorizer_, X, modality, len(words))
        else:
            counts = self._vectorize(X)
        probabilities = self.estimator_.predict_modality(counts, modality)
        return pd.DataFrame(np.asarray(probabilities), row_labels(X), words)

    @available_if(_estimator_has("score"))
    @on_snapshot
    def score(self, X: Any, y: Any = None) -> float:
        """Score held-out documents, comparably across vocabularies. Higher is better.

        For probabilistic models, scikit-learn's LDA included, it is the log-likelihood per
        document that the topics gain over plain word frequencies. A word outside the vocabulary
        gains nothing, and 0 means that the topics predict nothing. For LSI and NMF it is
        :func:`coherence_scorer`.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes
        y : ignored

        Returns
        -------
        float
        """
        check_is_fitted(self)
        topics = unwrap(self)
        return (likelihood_gain if topics.is_probabilistic else coherence_scorer)(topics, X)

    def perplexity(self, X: Any) -> float:
        """Held-out perplexity, as :func:`~sklearn_topics.metrics.perplexity` gives it.

        Parameters
        ----------
        X : iterable of documents, or what the vectorizer takes

        Returns
        -------
        float
        """
        check_is_fitted(self)
        return perplexity(self, X)

    @property
    def components_(self) -> np.ndarray:
        """The estimator's topics by words."""
        check_is_fitted(self)
        return last_step(self.estimator_).components_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each topic. The words are ``vectorizer_.get_feature_names_out()``.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str objects
        """
        check_is_fitted(self)
        return last_step(self.estimator_).get_feature_names_out()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, with those of the default estimator and vectorizer.

        Parameters
        ----------
        deep : bool, default=True
            Whether to include the parameters of the parts.

        Returns
        -------
        dict
        """
        params = super().get_params(deep)
        for name in ("estimator", "vectorizer"):
            if deep and params[name] is None:
                params |= {f"{name}__{k}": v for k, v in self._part(name).get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, with those of the default estimator and vectorizer.

        Parameters
        ----------
        **params : dict

        Returns
        -------
        self
        """
        for name in ("estimator", "vectorizer"):
            is_nested = any(key.startswith(f"{name}__") for key in params)
            if is_nested and params.get(name, getattr(self, name)) is None:
                params[name] = _default(name)
        for name in _SHORTCUTS:
            # A shortcut given earlier must not override what a search sets now.
            if any(key.startswith("estimator__") and key.endswith(f"__{name}") for key in params):
                params.setdefault(name, None)
        return super().set_params(**params)

    def _part(self, name: str) -> Any:
        part = getattr(self, name)
        return _default(name) if part is None else part

    @on_snapshot
    def _fitted_parts(self) -> list[Any] | None:
        if not hasattr(self, "estimator_"):
            return None
        parts = self.columns_, self.vectorizer_, self.estimator_
        return [part for part in parts if part is not None]

    def _start(
        self, method: str, X: Any, y: Any, sample_weight: Any = None
    ) -> tuple[Any, dict[str, Any]]:
        """Fit every part. Returns the matrix and the covariates."""
        columns = self._fit_columns(X, y)
        covariates = {} if columns is None else columns.covariates(X)
        if covariates and not has_fit_parameter(self._part("estimator"), "prevalence"):
            raise TypeError(
                f"{next(iter(covariates))} needs an ARTMTransformer, PLSA or GibbsLDA, not a "
                f"{type(self.estimator).__name__}. topic_effects and words_by_group compare groups "
                "under any model."
            )
        vectorizer, counts, estimator = self._prepare(X, y)
        weights = {} if sample_weight is None else {weight_parameter(estimator): sample_weight}
        getattr(estimator, method)(counts, y, **covariates, **weights)
        self.columns_, self.vectorizer_, self.estimator_ = columns, vectorizer, estimator
        return counts, covariates

    def _fit_columns(self, X: Any, y: Any = None) -> ColumnSelector | None:
        names = self.text, self.prevalence, self.content
        return None if all(n is None for n in names) else ColumnSelector(*names).fit(X, y)

    def _prepare(self, X: Any, y: Any = None) -> tuple[Any, Any, Any]:
        for name in ("estimator", "vectorizer"):
            if not hasattr(self._part(name), "transform"):
                raise TypeError(
                    f"{name} must be a transformer or None, got {getattr(self, name)!r:.50}. "
                    "To choose the number of topics, write TopicModel(n_components=20)."
                )
        if isinstance(self.estimator, TopicWrapper):
            raise TypeError(
                f"A TopicModel cannot hold a {type(self.estimator).__name__}. For a tree of "
                "topics in texts, write TopicTree(TopicModel())."
            )
        if family_of(self.estimator).has_embeddings:
            raise TypeError(
                f"{type(self.estimator).__name__} reads texts itself. Fit it without TopicModel."
            )
        estimator = self._new_estimator()
        last = last_step(estimator)
        if getattr(last, "warm_start", False) and hasattr(self, "estimator_"):
            return self.vectorizer_, self._vectorize(X), self._resumed()

        vectorizer = clone(self._part("vectorizer"))
        if family_of(estimator).prefers_weights and is_auto(getattr(vectorizer, "weighting", None)):
            vectorizer.set_params(weighting="equal_variance")
        texts = ColumnSelector(self.text).transform(X)
        counts = vectorizer.fit_transform(input_for(vectorizer, texts), y)
        if "feature_names" in last.get_params():
            words = words_at_last_step(vectorizer, counts, estimator, y)
            last.set_params(feature_names=last.feature_names if words is None else words)
        return vectorizer, counts, estimator

    def _new_estimator(self) -> Any:
        estimator = clone(self._part("estimator"))
        shortcuts = {name: v for name in _SHORTCUTS if (v := getattr(self, name)) is not None}
        last_step(estimator).set_params(**shortcuts)
        return estimator

    def _resumed(self) -> Any:
        """A copy of the fitted estimator, under the parameters as they are now."""
        wanted = last_step(self._new_estimator())
        estimator = family_of(self.estimator_).copy_to_fit()
        last = last_step(estimator)
        if not isinstance(last, type(wanted)):
            raise ValueError(
                f"The estimator is now a {type(wanted).__name__}, but the model to continue is a "
                f"{type(last).__name__}. Fit a clone to start afresh."
            )
        parameters = wanted.get_params(deep=False)
        parameters.pop("feature_names", None)
        last.set_params(**parameters)
        return estimator

    def _follow_edit(self, edit: Regrouping) -> None:
        given = last_step(self._part("estimator"))
        estimator = clone(self.estimator_)
        last = last_step(estimator)
        for name in {"feature_names", "random_state"} & given.get_params().keys():
            setattr(last, name, getattr(given, name))
        self.estimator = estimator
        if self.n_components is not None:
            self.n_components = last.n_components

    def _vectorize(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.vectorizer_.transform(input_for(self.vectorizer_, self._texts(X)))

    def _texts(self, X: Any) -> Any:
        return X if self.columns_ is None else self.columns_.transform(X)

    def _covariates(self, X: Any) -> dict[str, Any]:
        return {} if self.columns_ is None else self.columns_.covariates(X)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.text = self.prevalence = self.content = None
        if hasattr(self, "estimator_"):
            self.columns_ = None

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "estimator_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        if hasattr(self, "estimator_"):
            return topics_as_html(unwrap(self))
        return estimator_html_repr(self)


def _default(name: str) -> Any:
    return ARTMTransformer() if name == "estimator" else TopicVectorizer()


def _as_array(weights: Any) -> Any:
    return weights if is_dask(weights) else np.asarray(weights)
