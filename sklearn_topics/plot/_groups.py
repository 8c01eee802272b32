"""The table of ``topic_prevalence``, arranged for drawing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

MAX_GROUPS = 1000  # about the pixels across a plot


@dataclass(frozen=True)
class PrevalenceGrid:
    """``mean``, ``lower`` and ``upper`` are topics by groups."""

    topics: np.ndarray
    labels: list[str]
    groups: pd.Index
    mean: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """A period without documents is a column of NaN."""
        import pandas as pd

        columns, groups = pd.factorize(table["group"])
        rows, topics = pd.factorize(table["topic"])
        check_group_count(table.dropna(subset="prevalence")["group"].nunique())
        values = np.full((3, len(topics), len(groups)), np.nan)
        values[:, rows, columns] = table[["prevalence", "lower", "upper"]].to_numpy().T
        labels = table.drop_duplicates("topic")["label"].tolist()
        return cls(np.asarray(topics), labels, pd.Index(list(groups), tupleize_cols=False), *values)

    @property
    def names(self) -> list[str]:
        return group_names(self.groups)

    @property
    def positions(self) -> np.ndarray | None:
        return group_positions(self.groups)


def check_group_count(n_groups: int) -> None:
    if n_groups > MAX_GROUPS:
        raise ValueError(
            f"There are {n_groups:,} groups, and at most {MAX_GROUPS:,} can be drawn. "
            "Group numbers with bins=, or dates with freq=."
        )


def group_names(groups: pd.Index) -> list[str]:
    import pandas as pd

    if isinstance(groups, pd.DatetimeIndex) and (groups == groups.normalize()).all():
        if (groups.day == 1).all():
            return groups.strftime("%Y" if (groups.month == 1).all() else "%b %Y").tolist()
        return groups.strftime("%Y-%m-%d").tolist()
    return [f"{group:.10g}" if isinstance(group, float) else str(group) for group in groups]


def group_positions(groups: pd.Index) -> np.ndarray | None:
    """Where the groups lie along an axis, or None if they are categories."""
    import pandas as pd

    # Small whole numbers from 0 or 1 are the codes of classes, such as a data set's target.
    are_codes = groups.dtype.kind in "iu" and groups.min() in (-1, 0, 1)
    if isinstance(groups, pd.IntervalIndex):
        groups = groups.mid
    elif isinstance(groups, pd.PeriodIndex):
        groups = groups.to_timestamp()
    if len(groups) < 3 or are_codes or groups.dtype.kind not in "Mfiu":
        return None
    return groups.to_numpy() if np.isfinite(groups.to_numpy()).all() else None
