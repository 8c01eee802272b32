"""The step that reads a data frame for a model of its texts."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags

from .._core._containers import as_column, as_frame, column_names, get_column, row_labels
from .._core._dask import is_dask
from .._core._mixins import FixedOutputMixin
from .._core._saving import VersionedStateMixin


class ColumnSelector(
    VersionedStateMixin,
    FixedOutputMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Take the column of texts from a data frame, for a vectorizer to read.

    :class:`~sklearn_topics.TopicModel` uses it for its parameters of the same names, and with
    ``text`` alone it can begin a ``Pipeline``. Texts that come without a frame pass through.

    Parameters
    ----------
    text : str, default=None
        The column of texts. None passes the whole frame on.
    prevalence : list of str, or transformer, default=None
        The columns, or a transformer of the frame, that :meth:`covariates` gives by this name.
    content : str, default=None
        The column that :meth:`covariates` gives by this name.

    Attributes
    ----------
    prevalence_ : list of str, transformer or None
        The columns, or the fitted copy of the transformer.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_topics.text import ColumnSelector
    >>> frame = pd.DataFrame({"year": [1999, 2024], "body": ["Cats chase mice", "Bonds fall"]})
    >>> ColumnSelector("body").fit_transform(frame).tolist()
    ['Cats chase mice', 'Bonds fall']
    """

    __module__ = "sklearn_topics.text"

    def __init__(self, text: Any = None, prevalence: Any = None, content: Any = None) -> None:
        self.text = text
        self.prevalence = prevalence
        self.content = content

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the columns, and fit ``prevalence`` if it is a transformer.

        Parameters
        ----------
        X : data frame of pandas, polars, Arrow or Dask
        y : array-like, optional
            Passed to that transformer.

        Returns
        -------
        self
        """
        for parameter in "text", "content":
            if np.ndim(name := getattr(self, parameter)):
                raise TypeError(f"{parameter} must be the name of one column, got {name!r:.60}.")
        given = [name for name, value in self.get_params(deep=False).items() if value is not None]
        if given and not _is_frame(X):
            raise ValueError(
                f"{given[0]} is {getattr(self, given[0])!r:.60}, so X must be a data frame, but "
                f"it is a {type(X).__name__}."
            )
        prevalence = self.prevalence
        if hasattr(prevalence, "fit"):
            prevalence = clone(prevalence).fit(self._without_texts(X), y)
        elif prevalence is not None:
            names = [prevalence] if isinstance(prevalence, str) else prevalence
            if not np.iterable(names):
                raise TypeError(
                    f"prevalence must be a list of columns or a transformer, got {names!r:.60}."
                )
            prevalence = list(dict.fromkeys(names)) or None
        self.prevalence_ = prevalence
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Do ``fit(X).transform(X)`` for a ``Pipeline``, which cannot pass covariates on."""
        if self.prevalence is not None or self.content is not None:
            raise ValueError(
                "A Pipeline passes only the texts on, so the topics would be fitted without "
                "prevalence and content. Give those to a TopicModel instead."
            )
        return self.fit(X, y).transform(X)

    def transform(self, X: Any) -> Any:
        """Take the texts.

        Parameters
        ----------
        X : data frame, or iterable of documents

        Returns
        -------
        Series or list
        """
        if self.text is None or not _is_frame(X):
            return X
        texts = _column(X, self.text, "text")
        # The items of an Arrow or polars column are that library's own objects.
        column = as_column(texts)
        return texts if column is None or row_labels(texts) is not None else column.to_list()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray | None:
        """Name the column of texts, or without ``text`` give ``input_features`` back."""
        return input_features if self.text is None else np.array([self.text], object)

    def covariates(self, X: Any) -> dict[str, Any]:
        """Take the covariates, as keyword arguments for a topic estimator's methods.

        Parameters
        ----------
        X : data frame, or iterable of documents

        Returns
        -------
        dict
            With the keys ``"prevalence"`` and ``"content"``, where they are set. It is empty if
            ``X`` is not a data frame.
        """
        found: dict[str, Any] = {}
        prevalence = getattr(self, "prevalence_", None)
        if not _is_frame(X):
            return found
        if isinstance(prevalence, list):
            found["prevalence"] = {name: _column(X, name, "prevalence") for name in prevalence}
        elif prevalence is not None:
            features = prevalence.transform(self._without_texts(X))
            found["prevalence"] = features if column_names(features) is None else np.array(features)
        if self.content is not None:
            found["content"] = {self.content: _column(X, self.content, "content")}
        return found

    def _without_texts(self, X: Any) -> Any:
        """A Dask frame's other columns, in memory. Any other frame stays whole."""
        return X.drop(columns=[self.text], errors="ignore").compute() if is_dask(X) else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and X.ndim == 2 if is_dask(X) else as_frame(X) is not None


def _column(X: Any, name: Any, parameter: str) -> Any:
    if is_dask(X):
        get_column(X._meta, name, parameter)
        return X[name]
    return get_column(X, name, parameter)
