"""Behaviour that estimators of every kind share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin
from sklearn.utils import Tags

from ._containers import keeps_row_labels


@contextmanager
def restored_on_failure(estimator: BaseEstimator) -> Iterator[None]:
    """Undo a fit that fails or is interrupted. Fits replace arrays, and never change them."""
    state = vars(estimator).copy()
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(state)
        raise


def on_snapshot[Method: Callable[..., Any]](method: Method) -> Method:
    """Run on the model as it is now, whatever an ``atomic`` method does in another thread."""

    @wraps(method)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        return method(_shallow_copy(self), *args, **kwargs)

    return cast(Method, wrapper)


def atomic[Method: Callable[..., Any]](method: Method) -> Method:
    """Update a copy, and adopt all its attributes in one step. The method must return ``self``."""

    @wraps(method)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        self.__dict__ = vars(method(_shallow_copy(self), *args, **kwargs))
        return self

    return cast(Method, wrapper)


def _shallow_copy(estimator: Any) -> Any:
    """``copy`` would go through the hooks for saving, which is slow and not one step."""
    twin = object.__new__(type(estimator))
    twin.__dict__ = vars(estimator).copy()
    return twin


class RowLabelsMixin:
    """Labels the rows of pandas output. List it before ``TransformerMixin``."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # scikit-learn wraps the same methods here, to make the frame that is then labelled.
        super().__init_subclass__(**kwargs)
        for name in {"transform", "fit_transform"} & vars(cls).keys():
            setattr(cls, name, keeps_row_labels(vars(cls)[name]))


class TopicNamesMixin(RowLabelsMixin, ClassNamePrefixFeaturesOutMixin):
    """Names the output columns, by ``topic_names_`` where ``edit_topics`` has set it."""

    components_: np.ndarray

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each topic: as ``edit_topics`` did, or else by the estimator and its number.

        Parameters
        ----------
        input_features : array-like of str, optional
            Only checked against the names seen in ``fit``.

        Returns
        -------
        ndarray of str objects
        """
        numbered = super().get_feature_names_out(input_features)
        names = getattr(self, "topic_names_", numbered)
        return np.where(names == "", numbered, names)

    def _forget_topic_names(self) -> None:
        """For a fit from scratch, whose topics are new ones."""
        self.__dict__.pop("topic_names_", None)

    @property
    def _n_features_out(self) -> int:
        return self.components_.shape[0]


class FixedOutputMixin:
    """For steps whose output must not become a frame. List it before ``TransformerMixin``."""

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: the output stays as it is, and a pipeline's later steps can still be set.

        The output carries the documents' pandas index to this library's later steps. Other
        libraries' steps number their rows afresh, unless a :class:`~sklearn_topics.TopicModel`
        holds them.

        Parameters
        ----------
        transform : ignored

        Returns
        -------
        self
        """
        return self


class TextInputMixin:
    """Tells scikit-learn that X is a sequence of texts. List it before ``TransformerMixin``."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags
