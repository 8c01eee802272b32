"""What users know about their documents: groups, numbers and dates, one for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core import _dates
from .._core._containers import as_pandas, get_column, row_labels
from .._fitted._documents import Documents
from .._fitted._words import topic_labels

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Groups:
    """``codes`` gives each document's position in ``names``, or -1 if it is left out.

    Periods and intervals that hold no document have a name too, so that they show as gaps.
    """

    codes: np.ndarray
    names: pd.Index

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]

    def members(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each group that has documents, and their positions."""
        order = np.argsort(self.codes, kind="stable")
        stops = np.cumsum(self.sizes) + np.count_nonzero(self.codes < 0)
        for group in np.flatnonzero(self.sizes).tolist():
            yield group, order[stops[group] - self.sizes[group] : stops[group]]


def by_topic(documents: Documents, name: str, keys: pd.Index, **figures: Any) -> pd.DataFrame:
    """A row for each key and topic, from arrays of keys by topics."""
    import pandas as pd

    shape = len(keys), documents.topics.n_topics
    return pd.DataFrame(
        {
            name: keys.repeat(shape[1]),
            "topic": np.tile(np.arange(shape[1]), len(keys)),
            "label": topic_labels(documents.topics) * len(keys),
            **{key: np.broadcast_to(values, shape).ravel() for key, values in figures.items()},
        }
    )


def read_variable(documents: Documents, values: Any, parameter: str) -> pd.Series:
    """One value for each document, in their order, from a column's name or from the values."""
    import pandas as pd

    column = _aligned(documents, values, parameter)
    if column.dtype == object and not all(map(pd.api.types.is_hashable, column)):
        raise ValueError(
            f"{parameter} holds lists, but each document must have one value. To study one tag, "
            "pass whether each document has it."
        )
    return column


def _aligned(documents: Documents, values: Any, parameter: str) -> pd.Series:
    import pandas as pd

    if isinstance(values, str):
        return as_pandas(get_column(documents.X, values, parameter))
    if not np.iterable(values) or len(getattr(values, "shape", ())) > 1:
        raise ValueError(
            f"{parameter} must be the name of a column of X, or one value for each document; got "
            f"a {type(values).__name__} of shape {np.shape(values)}."
        )
    labels = row_labels(documents.X)
    if isinstance(values, pd.Series) and labels is not None and not values.index.equals(labels):
        if not (values.index.is_unique and labels.isin(values.index).all()):
            raise ValueError(
                f"The index of {parameter} does not match that of X. To pair them by position, "
                f"pass {parameter}.to_numpy()."
            )
        return values.reindex(labels)
    values = as_pandas(values)
    if len(values) != len(documents):
        raise ValueError(
            f"{parameter} has {len(values):,} values for {len(documents):,} documents."
        )
    return values


def read_groups(
    documents: Documents, groups: Any, freq: str | None, bins: Any, is_kept: np.ndarray
) -> Groups:
    """Group the kept documents by category, by period or by interval."""
    import pandas as pd

    if freq is not None and bins is not None:
        raise ValueError("Give freq or bins, not both.")
    values = read_variable(documents, groups, "groups")
    read_dates = _dates.find_dates if freq is None else _dates.parse_dates
    if (dates := read_dates(values, "groups")) is not None:
        values = dates
    if bins is not None:
        if pd.api.types.is_string_dtype(values):
            raise ValueError("bins needs numbers or dates, but groups holds text.")
        values = pd.cut(values, bins, include_lowest=True)
    is_kept = is_kept & values.notna().to_numpy()
    if not is_kept.any():
        raise ValueError("No document has both a group and a word that the model knows.")
    values, codes = values[is_kept], np.full(len(values), -1)
    if bins is not None:
        first, last = values.cat.codes.min(), values.cat.codes.max()
        codes[is_kept], names = values.cat.codes - first, values.cat.categories[first : last + 1]
    elif dates is not None:
        codes[is_kept], names = _dates.group_by_period(values, freq)
    else:
        codes[is_kept], names = _by_value(values)
    return Groups(codes, names)


def _by_value(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """The distinct values in order, with those that a run of years or periods skips."""
    import pandas as pd

    codes, names = pd.factorize(values, sort=True)
    if isinstance(names, pd.PeriodIndex):
        skipped = pd.PeriodIndex.from_ordinals(_dates.skipped_numbers(names.asi8), freq=names.freq)
    elif names.dtype.kind in "iuf" and _dates.are_years(names.to_numpy(float)):
        skipped = pd.Index(_dates.skipped_numbers(names.to_numpy(int)), names.dtype)
    else:
        return codes, names
    complete = names.union(skipped)
    return complete.get_indexer(names)[codes], complete
