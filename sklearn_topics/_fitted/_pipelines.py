"""The steps inside pipelines, searches and other wrappers, and what passes through them."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from .._core._containers import as_column, as_frame, row_labels, with_columns
from .._core._validation import rereadable
from .._models._regrouping import Regrouping


class TopicWrapper:
    """The protocol's answers for an estimator of ours that holds a topic model."""

    def _fitted_parts(self) -> list[Any] | None:
        """The estimators that ``X`` passes through, or None before ``fit``."""
        raise NotImplementedError

    def _prepare(self, X: Any, y: Any = None) -> tuple[Any, Any, Any]:
        """The fitted vectorizer, the matrix, and an estimator that is ready to fit it."""
        raise NotImplementedError

    def _follow_edit(self, edit: Regrouping) -> None:
        """Called after an edit, which renumbers the fitted estimator's seeds, priors and so on."""


def flatten(model: Any) -> Iterator[Any]:
    """The estimators that ``X`` passes through, in order."""
    return (item for item in walk(model) if _parts(item) is None)


def walk(model: Any) -> Iterator[Any]:
    """The same, each after the pipelines, searches and other wrappers that hold it."""
    yield model
    for part in _parts(model) or ():
        yield from walk(part)


def _parts(model: Any) -> list[Any] | None:
    if isinstance(model, FrozenEstimator):
        return [model.estimator]
    if isinstance(model, Pipeline):
        return [step for _, step in model.steps if step not in (None, "passthrough")]
    if hasattr(model, "best_estimator_"):
        return [model.best_estimator_]
    return model._fitted_parts() if isinstance(model, TopicWrapper) else None


def wrappers(model: Any) -> list[TopicWrapper]:
    """Our wrappers in a fitted model, the innermost first."""
    return [item for item in walk(model) if isinstance(item, TopicWrapper)][::-1]


def prepare(model: Any, X: Any) -> tuple[Any, Any]:
    """An unfitted copy of the topic estimator, and ``X`` as it reaches that estimator."""
    steps = [clone(model)]
    while steps:
        step = steps.pop(0)
        if isinstance(step, Pipeline):
            steps[:0] = _parts(step) or []
        elif isinstance(step, TopicWrapper):
            _, X, estimator = step._prepare(X)
            steps = [estimator]
        elif "n_components" in step.get_params(deep=False):
            return step, X
        elif steps:
            X = step.transform(X) if isinstance(step, FrozenEstimator) else step.fit_transform(X)
    raise TypeError(
        f"Found no topic model in this {type(model).__name__}. Pass an estimator with "
        "n_components, or a Pipeline or TopicModel that holds one."
    )


def output_names(steps: Iterable[Any]) -> Any:
    """The columns that come out of fitted steps, or None if none of them names any."""
    names = None
    for step in steps:
        # A step that names nothing, such as np.log1p, is taken to keep its columns.
        try:
            names = step.get_feature_names_out(names)
        except AttributeError:
            names = getattr(step, "feature_names_in_", names)
    return names


def input_for(step: Any, X: Any) -> Any:
    """``X`` in a form that a step cannot misread or use up."""
    frame = as_frame(X)
    # A Dask series has ``columns`` too.
    is_frame = frame is not None or (hasattr(X, "columns") and getattr(X, "ndim", 2) == 2)
    if is_frame and _takes_texts(step):
        # scikit-learn's vectorizers would take the names of the columns for the documents.
        names = X.columns if frame is None else frame.columns
        if len(names) != 1:
            raise ValueError(
                f"X is a data frame of {len(names)} columns, but this model takes one column "
                "of texts. Pass that column, name it as TopicModel(text=...), or give a "
                "ColumnTransformer a vectorizer for each."
            )
        X = X[names[0]]
    # The items of an Arrow or polars column are that library's own objects, not strings and lists.
    if (column := as_column(X)) is not None and row_labels(X) is None:
        return column.to_list()
    return rereadable(X)


def _takes_texts(step: Any) -> bool:
    if isinstance(step, FeatureUnion):
        return any(_takes_texts(part) for _, part in step.transformer_list)
    return hasattr(next(flatten(step), None), "build_analyzer")


def apply_steps(steps: Sequence[Any], X: Any) -> Any:
    for step in steps:
        X = step.transform(X)
    return X


def words_at_last_step(vectorizer: Any, counts: Any, estimator: Any, y: Any) -> Any:
    """The names of the columns that reach the topic model, or None if a step does not tell."""
    steps = [vectorizer]
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        earlier = clone(estimator[:-1])
        counts = earlier.fit_transform(counts, y)
        steps += flatten(earlier)
    names = output_names(steps)
    return names if names is not None and len(names) == counts.shape[1] else None


def transform_without(parts: ColumnTransformer, X: Any, name: str, width: int) -> Any:
    """Transform with zeros for one part, whose columns may be absent or hold anything."""
    zeros = FunctionTransformer(lambda _: sp.csr_array((len(X), width)))
    columns = next(columns for part, _, columns in parts.transformers_ if part == name)
    X = with_columns(X, [name for name in np.ravel(columns).tolist() if isinstance(name, str)])
    parts = copy(parts)
    parts.transformers_ = [(n, zeros if n == name else t, c) for n, t, c in parts.transformers_]
    return parts.transform(X)


def last_step(estimator: Any) -> Any:
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def weight_parameter(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return f"{estimator.steps[-1][0]}__{weight_parameter(estimator[-1])}"
    return "sample_weight"
