"""A few broad topics that open into finer ones."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._core._mixins import RowLabelsMixin
from .._core._saving import VersionedStateMixin
from .._core._validation import check_integer, rereadable
from .._fitted._adapters import family_of
from .._fitted._documents import Documents
from .._fitted._pipelines import TopicWrapper, flatten
from .._fitted._unwrap import unwrap, unwrap_levels
from .._fitted._words import topic_labels
from .._models._base import MAX_TOPICS
from .._models._regrouping import Regrouping
from .._models.em._artm import ARTMTransformer
from ..metrics._perplexity import perplexity
from ..text import EmbeddedTexts, embed
from ._batch import Batch
from ._edit import apply_edit, check_later_steps
from ._splitting import divide_all


def _estimator_has(method: str) -> Callable[[TopicTree], bool]:
    return lambda tree: hasattr(tree._estimator(), method)


class TopicTree(VersionedStateMixin, TopicWrapper, RowLabelsMixin, TransformerMixin, BaseEstimator):
    """Levels of topics, in which each broad topic opens into finer ones.

    The first level is a fit of the estimator. Each further level divides the topics above it by
    clustering their documents, so a topic's children add up to it. Varied topics get many
    children, and a narrow one may keep a single child. As a model, the tree stands for its finest
    level, and ``print`` shows its outline. Read more in the :doc:`manual </trees>`.

    Parameters
    ----------
    estimator : estimator, default=None
        Any topic model but LSI, or a ``TopicModel`` or ``Pipeline`` that ends in one. The tree
        takes what it takes. None means :class:`ARTMTransformer`, whose parameters can still be set
        and searched, as in ``estimator__tau_phi``. Seed words refer to the first level.
    n_components : sequence of int, default=(5, 20)
        The number of topics at each level, in increasing order.
    random_state : int or RandomState, default=None
        The seed. None leaves the estimator's own.

    Attributes
    ----------
    levels_ : list of estimators
        An ordinary fitted model for each level, the coarsest first.
    parents_ : list of ndarray
        For each level but the first, every topic's parent in the level above. Siblings are
        numbered together, the largest first.

    Examples
    --------
    >>> from sklearn_topics import TopicTree
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(500, n_topics=6, random_state=0).data
    >>> tree = TopicTree(n_components=(2, 6), random_state=0).fit(X)
    >>> [level.transform(X).shape for level in tree.levels_]
    [(500, 2), (500, 6)]
    >>> set(tree.parents_[0].tolist())
    {0, 1}
    """

    __module__ = "sklearn_topics"

    levels_: list[Any]
    parents_: list[np.ndarray]

    def __init__(
        self,
        estimator: Any = None,
        n_components: Sequence[int] = (5, 20),
        *,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn every level.

        Parameters
        ----------
        X : what the estimator takes
        y : array-like, optional
            Passed to the estimator.

        Returns
        -------
        self
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The same as ``fit(X).transform(X)``, but encodes any texts once."""
        return self.transform(self._fit(X, y))

    def transform(self, X: Any) -> np.ndarray:
        """Give each document its weights of the finest topics.

        Parameters
        ----------
        X : what the estimator takes

        Returns
        -------
        ndarray of shape (n_documents, n_components[-1])
        """
        weights = self._finest.transform(X)
        return np.asarray(weights) if hasattr(weights, "to_numpy") else weights

    def predict(self, X: Any) -> np.ndarray:
        """Give each document its main topic at the finest level, or -1 if it has no known word.

        Parameters
        ----------
        X : what the estimator takes

        Returns
        -------
        ndarray of shape (n_documents,)
        """
        return unwrap(self._finest).predict(X)

    @available_if(_estimator_has("score"))
    def score(self, X: Any, y: Any = None) -> float:
        """The finest level's score of held-out documents. Higher is better."""
        return self._finest.score(X)

    def perplexity(self, X: Any) -> float:
        """The finest level's :func:`~sklearn_topics.metrics.perplexity` on held-out documents."""
        return perplexity(self._finest, X)

    def outline(self, X: Any = None, *, feature_names: Any = None) -> str:
        """Write the tree as indented lines, each with a topic's number, label and share.

        Parameters
        ----------
        X : what the estimator takes, optional
            The documents whose tokens are shared out. By default, those of the fit.
        feature_names : array-like of str, optional
            The words, if the model does not know them.

        Returns
        -------
        str
        """
        check_is_fitted(self)
        levels, _ = unwrap_levels(self, feature_names)
        labels = [topic_labels(level) for level in levels]
        shares = [t.topic_shares if X is None else Documents(t, X).shares for t in levels]

        def lines(depth: int, topics: Sequence[int], indent: str) -> Iterator[str]:
            for topic in topics:
                branch, below = ("└─ ", "   ") if topic == topics[-1] else ("├─ ", "│  ")
                label = " ".join(labels[depth][topic].split())
                yield f"{indent}{branch * (depth > 0)}{topic}: {label} ({shares[depth][topic]:.1%})"
                if depth < len(self.parents_):
                    children = np.flatnonzero(self.parents_[depth] == topic).tolist()
                    yield from lines(depth + 1, children, indent + below * (depth > 0))

        return "\n".join(lines(0, range(levels[0].n_topics), ""))

    @property
    def components_(self) -> np.ndarray:
        """The finest level's topics by words."""
        return unwrap(self._finest).estimator.components_

    @property
    def n_features_in_(self) -> int:
        """The number of columns, if the estimator takes a matrix."""
        return self._finest.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        """Their names, if it was a data frame."""
        return self._finest.feature_names_in_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each topic of the finest level."""
        return self._finest.get_feature_names_out(input_features)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters; with ``deep``, those of the default estimator too."""
        nested = self._estimator().get_params() if deep and self.estimator is None else {}
        return super().get_params(deep) | {f"estimator__{k}": v for k, v in nested.items()}

    def set_params(self, **params: Any) -> Self:
        """Set parameters, which may be any that ``get_params`` lists."""
        is_nested = any(key.startswith("estimator__") for key in params)
        if is_nested and params.get("estimator", self.estimator) is None:
            params["estimator"] = ARTMTransformer()
        return super().set_params(**params)

    def __str__(self) -> str:
        return self.outline() if hasattr(self, "levels_") else repr(self)

    def __sklearn_tags__(self) -> Tags:
        tags, own = super().__sklearn_tags__(), get_tags(self._estimator())
        tags.input_tags = own.input_tags
        return tags

    @property
    def _finest(self) -> Any:
        check_is_fitted(self)
        return self.levels_[-1]

    def _estimator(self) -> Any:
        return ARTMTransformer() if self.estimator is None else self.estimator

    def _fit(self, X: Any, y: Any) -> Any:
        """Returns ``X`` in a form that can be read again without encoding it."""
        counts = self._check_counts()
        _topic_step(self._estimator())
        model, X = clone(self._estimator()), rereadable(X)
        step = _topic_step(model).set_params(n_components=counts[0])
        if self.random_state is not None:
            step.set_params(random_state=self.random_state)
        if step is model and family_of(step).has_embeddings and not isinstance(X, EmbeddedTexts):
            X = embed(X, step.encoder, n_jobs=step.n_jobs, verbose=step.verbose)
        levels, parents = [model.fit(X, y)], []
        topics = unwrap(model)
        check_later_steps(model, topics, changes_topics=True)
        topics.family.check_divisible()
        rng = topics.new_generator()
        batch = Batch.read(topics, X, rng)
        for n_topics in counts[1:]:
            levels.append(deepcopy(levels[-1]))
            parents.append(_divide(levels[-1], batch, n_topics, rng))
            batch = batch.under(unwrap(levels[-1]).estimator)
        self.levels_, self.parents_ = levels, parents
        return X

    def _check_counts(self) -> list[int]:
        given = np.atleast_1d(np.array(self.n_components, object))
        if not len(given):
            raise ValueError(
                "n_components must list the number of topics at each level, such as (5, 20); "
                f"got {self.n_components!r}."
            )
        counts = [check_integer(n, "n_components", 1, MAX_TOPICS) for n in given]
        if any(coarse >= fine for coarse, fine in pairwise(counts)):
            raise ValueError(f"n_components must increase from level to level, got {counts}.")
        return counts

    def _fitted_parts(self) -> list[Any] | None:
        return self.levels_[-1:] if hasattr(self, "levels_") else None

    def _prepare(self, X: Any, y: Any = None) -> tuple[Any, Any, Any]:
        """To refit a tree's topics is to fit a flat model of as many."""
        model = clone(self._estimator())
        _topic_step(model).set_params(n_components=self._check_counts()[-1])
        return None, X, model

    def _follow_edit(self, edit: Regrouping) -> None:
        if self.parents_:
            parents = [set(self.parents_[-1][group].tolist()) for group in edit.groups]
            if any(len(own) != 1 for own in parents) or set().union(*parents) != {
                *self.parents_[-1]
            }:
                raise ValueError(
                    "In a TopicTree every topic has one parent and every parent a child, which "
                    "this change would break. Make it to a level, such as tree.levels_[-1]."
                )
            self.parents_[-1] = np.array([own.pop() for own in parents])
        self.n_components = (*self._check_counts()[:-1], len(edit.groups))


def _topic_step(model: Any) -> Any:
    """The part of an unfitted model that takes the number of topics."""
    for step in flatten(model):
        if (
            hasattr(step, "fit")
            and hasattr(step, "n_components")
            and not isinstance(step, TopicTree)
        ):
            return step
    raise TypeError(
        "estimator must be a topic model with n_components, or a Pipeline that holds one; got "
        f"{model!r:.60}."
    )


def _divide(level: Any, batch: Batch, n_topics: int, rng: np.random.Generator) -> np.ndarray:
    """Turn a copy of the level above into the next one, and return its topics' parents."""
    above = batch.topics
    main = np.where(np.isin(batch.main_topics, above.background_topics), -1, batch.main_topics)
    divisions = divide_all(batch, main, above.n_topics, n_topics, rng)
    n_children = np.array([n for _, n in divisions])
    # Topics beyond the number of distinct documents are dead children of the largest one.
    n_children[np.argmax([len(tree.rows) for tree, _ in divisions])] += n_topics - n_children.sum()
    parents = np.repeat(np.arange(above.n_topics), n_children)
    labels = np.full(len(main), -1)
    for (tree, n_parts), first in zip(divisions, np.cumsum(n_children) - n_children, strict=True):
        labels[tree.rows] = first + tree.cut(n_parts)
    names = [""] * above.n_topics if above.topic_names is None else above.topic_names
    kept_names = [names[parent] * int(n_children[parent] == 1) for parent in parents]
    edit = Regrouping([[parent] for parent in parents.tolist()], above.topic_shares)
    apply_edit(level, edit, kept_names, batch, labels)
    return parents
