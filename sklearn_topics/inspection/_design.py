"""From variables, controls and clusters to the arrays of a regression."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._core._containers import column_names, get_column
from .._core._dates import find_dates, parse_dates
from .._core._memory import check_memory
from .._core._regression import Estimates, NotEstimableError, regress
from .._core._validation import check_number
from .._fitted._documents import Documents
from ._groups import read_variable

if TYPE_CHECKING:
    import pandas as pd

# Time grows with the square of the columns. More categories than this are identifiers.
MAX_CATEGORIES = 1000
# A smooth control is a cubic spline with knots at this many quantiles: enough to rise and fall
# twice, and few enough for a few hundred documents.
_N_KNOTS = 5
_DOCUMENTS_FOR_A_CURVE = 50  # with fewer, a number is a straight line
_NUMBERS = "integer", "floating", "mixed-integer-float", "decimal"


@dataclass(frozen=True)
class Adjustments:
    """The controls and clusters of the documents, and which documents have them all."""

    controls: list[pd.Series]  # named for messages
    clusters: np.ndarray | None
    is_complete: np.ndarray

    @classmethod
    def read(cls, documents: Documents, controls: Any, cluster: Any) -> Self:
        import pandas as pd

        columns = [
            read_regressor(documents, values, "controls")
            for values in _split_controls(controls, len(documents))
        ]
        is_complete = documents.estimated_shares.any(axis=1)
        for column in columns:
            is_complete &= column.notna().to_numpy()
        if cluster is None:
            return cls(columns, None, is_complete)
        clusters = pd.factorize(read_variable(documents, cluster, "cluster"))[0]
        return cls(columns, clusters, is_complete & (clusters >= 0))

    def clusters_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.clusters is None else self.clusters[rows]

    def regress(
        self,
        columns: np.ndarray,
        contrasts: np.ndarray,
        shares: np.ndarray,
        rows: np.ndarray,
        *,
        are_differences: bool,
    ) -> Estimates:
        """Contrasts among ``columns``, which span a constant, with the controls at their means."""
        controls = [_encode(control.iloc[rows]) for control in self.controls]
        design = np.hstack([columns, *(block - block.mean(axis=0) for block in controls)])
        contrasts = np.pad(contrasts, ((0, 0), (0, design.shape[1] - columns.shape[1])))
        clusters = self.clusters_of(rows)
        try:
            return regress(
                design, shares[rows], contrasts, clusters, at_least_pooled=are_differences
            )
        except NotEstimableError:
            names = ", ".join(repr(control.name) for control in self.controls)
            raise ValueError(
                f"The controls ({names}) determine what is being compared, so nothing is left of "
                "it to have an effect. If one is the author or source, pass it as cluster instead."
            ) from None


def read_regressor(documents: Documents, values: Any, parameter: str) -> pd.Series:
    """A named variable: floats for numbers and, in years, for dates; otherwise categories.

    ``attrs["unit"]`` says which of the first two it is.
    """
    import pandas as pd

    column = read_variable(documents, values, parameter).infer_objects()
    name = parameter if column.name is None else column.name
    read_dates = parse_dates if isinstance(column.dtype, pd.PeriodDtype) else find_dates
    if (dates := read_dates(column, str(name))) is not None:
        column = 1970 + (dates - pd.Timestamp(0, unit="s")) / pd.Timedelta(days=365.2425)
        column.attrs = {"unit": "year"}
    elif pd.api.types.infer_dtype(column) in _NUMBERS:
        column = pd.Series(pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan))
        column.attrs = {"unit": "unit"}
        if np.isinf(column).any():
            raise ValueError(f"{name} holds an infinite number. Correct it, or make it missing.")
    return column.rename(name)


def check_confidence(confidence: Any) -> float:
    if not 0 < check_number(confidence, "confidence") < 1:
        raise ValueError(f"confidence must lie between 0 and 1, such as 0.95, got {confidence}.")
    return float(confidence)


def indicators(codes: np.ndarray, name: Any) -> np.ndarray:
    """A column for each category."""
    n_categories = codes.max() + 1
    if n_categories > MAX_CATEGORIES or 2 < n_categories == len(codes):
        raise ValueError(
            f"{name} has {n_categories:,} different values among {len(codes):,} documents, which "
            "is too many to compare as categories. Group its values, or convert it to numbers."
        )
    check_memory(40 * len(codes) * n_categories, f"A regression on {n_categories:,} categories")
    return np.eye(n_categories)[codes]


def _encode(control: pd.Series) -> np.ndarray:
    """Categories as indicators, and numbers as a smooth curve."""
    import pandas as pd
    from sklearn.preprocessing import SplineTransformer

    if control.dtype.kind != "f" or control.nunique() <= 2:
        # A constant is redundant beside the intercept.
        return indicators(pd.factorize(control)[0], control.name)[:, 1:]
    numbers = control.to_numpy()[:, np.newaxis]
    if len(numbers) < _DOCUMENTS_FOR_A_CURVE:
        return numbers
    knots = np.unique(np.quantile(numbers, np.linspace(0, 1, _N_KNOTS)))[:, np.newaxis]
    return SplineTransformer(knots=knots).fit_transform(numbers)


def _split_controls(controls: Any, n_documents: int) -> list[Any]:
    """One name or column for each control, however they were given."""
    if controls is None:
        return []
    if (names := column_names(controls)) is not None:
        return [get_column(controls, name, "controls") for name in names]
    if isinstance(controls, np.ndarray) and controls.ndim == 2:
        return list(controls.T)
    is_list = isinstance(controls, list | tuple)
    if is_list and (len(controls) != n_documents or any(map(np.ndim, controls[:1]))):
        return list(controls)
    return [controls]
