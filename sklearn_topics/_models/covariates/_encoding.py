"""From the user's covariates to numbers: each value's position among a bounded set of levels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

from ..._core._blocks import even_slices
from ..._core._containers import as_pandas, column_names, get_column
from ..._core._dask import is_dask
from ..._core._dates import find_dates, parse_dates
from ..._core._memory import check_memory

# Learning prevalence costs the cube of the levels, and content a pass over the topics for each.
MAX_CATEGORIES = 256
MAX_PERIODS = 24
MAX_FEATURES = 1000
# Strings that differ this often are identifiers or texts, unless there are too few to tell.
_IDENTIFIER_SHARE, _FEWEST_IDENTIFIERS = 0.95, 5


@dataclass(frozen=True, eq=False)
class Covariate:
    """One covariate, as far as it has been seen.

    The levels of a ``"category"`` are its values. Those of a ``"number"`` or ``"date"`` are the
    centres of periods with about equally many documents. ``"features"`` are a matrix's columns,
    with their means as levels and their ranges as sizes. The kind is None until a value is seen.
    """

    name: str
    kind: str | None = None
    levels: np.ndarray = field(default_factory=lambda: np.zeros(0))
    sizes: np.ndarray = field(default_factory=lambda: np.zeros(0))  # documents at each level

    @property
    def is_ordered(self) -> bool:
        return self.kind in ("number", "date")

    def extended(self, values: Any) -> tuple[Self, np.ndarray]:
        """The covariate once it has seen these values too, and where each old level went."""
        unmoved = np.arange(len(self.levels))
        if self.kind == "features":
            return self, unmoved
        if self.kind is None and np.ndim(values) == 2:
            return self._with_features(self._read_features(values)), unmoved
        covariate = self if self.kind else replace(self, kind=_kind_of(values, self.name))
        if covariate.kind == "category":
            return covariate._with_categories(values), unmoved
        return covariate._with_periods(values) if covariate.kind else (covariate, unmoved)

    def positions(self, values: Any) -> np.ndarray:
        """Documents by one column of positions among the levels, or by scaled features.

        A value between two periods has a fractional position. A missing or unseen one has NaN.
        """
        if self.kind == "features":
            features = np.nan_to_num((self._read_features(values) - self.levels) / self.sizes)
            return features.clip(-1, 1).astype(np.float32)
        if self.kind is None:
            positions = np.full(len(as_pandas(values)), np.nan)
        elif self.is_ordered:
            numbers = self._read_numbers(values)
            positions = np.interp(numbers, self.levels, np.arange(len(self.levels)))
            positions[np.isnan(numbers)] = np.nan
        else:
            codes, distinct = _factorize(values, self.name)
            known = {level: position for position, level in enumerate(self.levels)}
            positions = np.array([*(known.get(value, np.nan) for value in distinct), np.nan])[codes]
        return positions.astype(np.float32)[:, None]

    @property
    def labels(self) -> np.ndarray:
        """The levels as the user would write them."""
        return self.levels.round().astype("M8[s]") if self.kind == "date" else self.levels

    def _with_categories(self, values: Any) -> Self:
        codes, distinct = _factorize(values, self.name)
        counts = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:]
        is_unique = _FEWEST_IDENTIFIERS <= len(counts) > _IDENTIFIER_SHARE * counts.sum()
        if is_unique and isinstance(distinct[0], str) and not len(self.levels):
            raise ValueError(
                f"{self.name} has a different value in all or nearly all documents, such as "
                f"{distinct[0]!r:.40}, so it groups none of them. Leave it out, or convert it if "
                "it holds numbers or dates."
            )
        sizes = dict(zip(self.levels, self.sizes, strict=True))
        for position in np.argsort(-counts, kind="stable"):
            value = distinct[position]
            if value != "" and (value in sizes or len(sizes) < MAX_CATEGORIES):
                sizes[value] = sizes.get(value, 0.0) + counts[position]
        levels = np.fromiter(sizes, object)
        return replace(self, levels=levels, sizes=np.fromiter(sizes.values(), float))

    def _with_periods(self, values: Any) -> tuple[Self, np.ndarray]:
        numbers = self._read_numbers(values)
        centres, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        if len(centres) > MAX_PERIODS:
            # Finer than needed, so that a value which many documents share wastes no periods.
            starts = [rows.start for rows in even_slices(counts, 8 * MAX_PERIODS)]
            sums, counts = (np.add.reduceat(a, starts) for a in (centres * counts, counts))
            centres = sums / counts
        levels, places = np.unique(np.r_[self.levels, centres], return_inverse=True)
        sizes = np.bincount(places, np.r_[self.sizes, counts])
        while len(levels) > MAX_PERIODS:
            first = (sizes[:-1] + sizes[1:]).argmin()
            pair = slice(first, first + 2)
            levels[first], sizes[first] = np.average(levels[pair], 0, sizes[pair], returned=True)
            levels, sizes = np.delete(levels, first + 1), np.delete(sizes, first + 1)
            places -= places > first
        return replace(self, levels=levels, sizes=sizes), places[: len(self.levels)]

    def _with_features(self, features: np.ndarray) -> Self:
        known = np.ma.masked_invalid(features)
        means, ranges = known.mean(axis=0).filled(0), np.ma.ptp(known, axis=0).filled(0)
        return replace(self, kind="features", levels=means, sizes=np.where(ranges > 0, ranges, 1))

    def _read_features(self, values: Any) -> np.ndarray:
        options = {"accept_sparse": True, "dtype": float, "ensure_all_finite": "allow-nan"}
        features = check_array(values, input_name=self.name, **options)
        n_rows, n_columns = features.shape
        if n_columns > MAX_FEATURES or (self.kind and n_columns != len(self.levels)):
            wanted = (
                f"the fit had {len(self.levels)}" if self.kind else f"the limit is {MAX_FEATURES}"
            )
            raise ValueError(f"{self.name} has {n_columns} columns, but {wanted}.")
        check_memory(24 * n_rows * n_columns, f"{self.name} with {n_columns} columns")
        return features.toarray() if sp.issparse(features) else features

    def _read_numbers(self, values: Any) -> np.ndarray:
        """Dates become seconds, and whatever is missing or too large to add up NaN."""
        if self.kind == "date":
            dates = parse_dates(values, self.name).to_numpy().astype("M8[s]")
            return np.where(np.isnat(dates), np.nan, dates.astype(float))
        column = as_pandas(values)
        try:
            if column.dtype.kind in "Mm":
                raise TypeError(f"it has the type {column.dtype}")
            numbers = column.to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{self.name} held numbers in the fit, but now {error}.") from None
        return np.where(abs(numbers) < 1e200, numbers, np.nan)


def as_columns(values: Any, parameter: str) -> dict[str, Any]:
    """Covariates in memory, by the name that messages give each."""
    if values is None:
        return {}
    if np.isscalar(values):
        raise TypeError(
            f"{parameter} must hold a value for each document, got {values!r}. To name a column "
            f"of a data frame, use TopicModel(text=..., {parameter}=...)."
        )
    values = _in_memory(values)
    if (names := column_names(values)) is not None:
        values = {name: get_column(values, name, parameter) for name in names}
    if isinstance(values, Mapping):
        return {f"{parameter} column {name!r}": _in_memory(values[name]) for name in values}
    if parameter == "content" and np.ndim(values) > 1:
        raise ValueError(f"content must be one column, got shape {np.shape(values)}.")
    return {parameter: values}


def _in_memory(values: Any) -> Any:
    return values.compute() if is_dask(values) else values


def _kind_of(values: Any, name: str) -> str | None:
    from pandas.api.types import infer_dtype

    column = as_pandas(values).dropna()
    if not any(value != "" for value in _factorize(column, name)[1]):
        return None
    if column.dtype.kind == "m":
        raise ValueError(f"{name} holds durations. Convert them, as with .dt.total_seconds().")
    if infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "number" if np.isfinite(column.to_numpy(float)).any() else None
    return "category" if find_dates(column, name) is None else "date"


def _factorize(values: Any, name: str) -> tuple[np.ndarray, list[Any]]:
    """Each value's number, or -1 if it is missing, and the distinct ones in a form to save."""
    try:
        codes, distinct = as_pandas(values).factorize()
    except (TypeError, NotImplementedError) as error:
        raise ValueError(f"{name} must hold one value for each document: {error}.") from None
    return codes, [v if type(v) in (str, int, float, bool) else str(v) for v in distinct.tolist()]
