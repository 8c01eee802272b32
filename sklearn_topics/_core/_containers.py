"""Columns and frames of pandas, polars and Arrow, behind one set of functions."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any

import narwhals.stable.v2 as nw
import scipy.sparse as sp
from narwhals import dependencies

if TYPE_CHECKING:
    import pandas as pd

# The attribute in which a sparse matrix carries a pandas index. SciPy does not copy it to slices
# or products, so it cannot outlive the order of the rows.
_ROW_LABELS = "_sklearn_topics_row_labels"


def as_frame(X: Any) -> nw.DataFrame[Any] | None:
    """A data frame in memory, of any library; None for anything else."""
    if dependencies.is_polars_lazyframe(X):
        raise TypeError("X is a LazyFrame. Pass X.collect().")
    if (arrow := dependencies.get_pyarrow()) and isinstance(X, arrow.RecordBatch):
        X = arrow.table(X)
    return nw.from_native(X, eager_only=True) if dependencies.is_into_dataframe(X) else None


def as_column(X: Any) -> nw.Series[Any] | None:
    """A column in memory, of any library; None for anything else."""
    if (arrow := dependencies.get_pyarrow()) and isinstance(X, arrow.Array):
        X = arrow.chunked_array([X])
    return nw.from_native(X, series_only=True) if dependencies.is_into_series(X) else None


def column_names(X: Any) -> list[Any] | None:
    """The names of a frame's columns; None if ``X`` is no frame."""
    return None if (frame := as_frame(X)) is None else frame.columns


def get_column(X: Any, name: Hashable, parameter: str) -> Any:
    """A frame's column, in the frame's own library. ``parameter`` is what asked for it."""
    frame = as_frame(X)
    if frame is None or name not in frame.columns:
        found = "X is not a data frame" if frame is None else f"X has {frame.columns!r:.200}"
        raise ValueError(f"{parameter} is {name!r}, but X has no column of that name: {found}.")
    return frame.get_column(name).to_native()  # type: ignore[arg-type]


def with_columns(X: Any, names: Iterable[str]) -> Any:
    """A frame with those of these columns that it lacks added, as missing values."""
    if (frame := as_frame(X)) is None:
        return X
    added = {name: nw.lit(None) for name in names if name not in frame.columns}
    return frame.with_columns(**added).to_native() if added else X


def as_list(values: Any) -> list[Any]:
    """The items of a column, array or other iterable, as Python objects."""
    if (column := as_column(values)) is not None:
        return column.to_list()
    return values.tolist() if hasattr(values, "tolist") else list(values)


def as_pandas(values: Any) -> pd.Series:
    """Any column or iterable as a Series, with its dates' zone and its categories' order."""
    import pandas as pd

    if isinstance(values, pd.Series):
        return values
    if (column := as_column(values)) is None:
        if isinstance(values, pd.Index):
            values = values.to_flat_index()
        return pd.Series(list(values) if isinstance(values, Iterator) else values)
    # Polars' own conversion would need pyarrow.
    if isinstance(column.dtype, nw.Enum):
        values = pd.Categorical(column.to_list(), column.dtype.categories, ordered=True)
    elif column.implementation.is_pyarrow():
        values = column.to_native().to_pandas()  # Narwhals' own drops the time zone.
    else:
        values = column.to_numpy() if column.dtype.is_numeric() else column.to_list()
    return pd.Series(values, name=column.name or None)


def row_labels(X: Any) -> pd.Index | None:
    """The pandas index of ``X``, or the one that a sparse matrix was made from, or None."""
    if dependencies.is_pandas_series(X) or dependencies.is_pandas_dataframe(X):
        return X.index
    labels = getattr(X, _ROW_LABELS, None)
    return labels if labels is not None and len(labels) == X.shape[0] else None


def with_row_labels[Result](result: Result, source: Any) -> Result:
    """Give a new sparse matrix or pandas frame the labels of the rows that it was made from."""
    if (labels := row_labels(source)) is not None:
        if sp.issparse(result):
            setattr(result, _ROW_LABELS, labels)
        elif dependencies.is_pandas_dataframe(result):
            result.index = labels
    return result


def keeps_row_labels[Method: Callable[..., Any]](transform: Method) -> Method:
    """Make a ``transform`` pass its input's row labels on.

    A ``ColumnTransformer`` joins pandas output by its index, so a pipeline that lost the index at
    a sparse matrix would give rows each other's topics.
    """

    @wraps(transform)
    def labelled(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
        return with_row_labels(transform(self, X, *args, **kwargs), X)

    return labelled  # type: ignore[return-value]
