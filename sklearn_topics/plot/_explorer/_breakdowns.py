"""The explorer's comparisons of groups and of periods."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._core._dates import are_years, find_dates, parse_dates
from ..._fitted._documents import Documents
from ...inspection._effects import against_rest_table
from ...inspection._group_words import group_words_table
from ...inspection._groups import read_groups, read_variable
from ...inspection._prevalence import prevalence_table
from .._groups import PrevalenceGrid

if TYPE_CHECKING:
    import pandas as pd

# Estimates are stored as whole numbers of this part of a document, which are short in JSON.
UNITS = 10_000
N_GROUP_WORDS = 6
WORD_RANKINGS = "weight", "distinctiveness"
# The words of a smaller group would give away what its few documents say.
MIN_WORDED_DOCUMENTS = 5
# Pairs of a topic and a group whose words are listed. Each takes about 120 bytes of the page.
MAX_WORDED_PAIRS = 3000


class Breakdown:
    """One way to divide the documents. Periods without any are left out, and leave a gap.

    ``field`` is what a document's card calls its value, and ``grouping`` holds freq or bins.
    """

    def __init__(
        self, documents: Documents, values: pd.Series, field: str, cluster: Any, **grouping: Any
    ) -> None:
        self.values, self.field, self._cluster, self._grouping = values, field, cluster, grouping
        table = prevalence_table(documents, values.array, cluster=cluster, **grouping)
        grid = PrevalenceGrid.from_table(table)
        sizes = table["n_documents"].to_numpy()[:: documents.topics.n_topics]
        filled = np.flatnonzero(sizes)
        self._groups, names = grid.groups[filled], grid.names
        self.axis = {"names": [names[i] for i in filled], "sizes": sizes[filled].tolist()}
        if (positions := grid.positions) is not None:
            positions = (positions[filled] - positions[0]) / np.ptp(positions)
            self.axis["positions"] = positions.round(5).tolist()
            self.axis["followsGap"] = (np.diff(filled, prepend=-1) > 1).tolist()

    def value_of(self, row: int) -> str | None:
        """A document's own group or date, as text."""
        import pandas as pd

        value = self.values.iloc[row]
        if pd.isna(value) is True:
            return None
        if isinstance(value, pd.Timestamp):
            return value.isoformat(" ", "minutes").removesuffix(" 00:00")
        return f"{value:.10g}" if isinstance(value, float) else str(value)

    def estimates(self, documents: Documents, mask: Callable[[str], str]) -> dict[str, Any]:
        """Prevalence and effects, each with its bounds, and words; all by topic and then group."""
        options = {"groups": self.values.array, "cluster": self._cluster, **self._grouping}
        return {
            "prevalence": self._by_topic(prevalence_table(documents, **options), "prevalence"),
            "effects": self._by_topic(against_rest_table(documents, **options), "effect"),
            "words": [self._words(documents, mask, method) for method in WORD_RANKINGS],
            "negativeAxes": self._negative_axes(documents) if documents.topics.is_signed else {},
        }

    def _negative_axes(self, documents: Documents) -> dict[int, list[int]]:
        """For each group, the axes on whose negative side it lies, which prevalence cannot tell."""
        freq, bins = self._grouping.get("freq"), self._grouping.get("bins")
        found = read_groups(documents, self.values.array, freq, bins, ~documents.is_empty)
        columns = self._groups.get_indexer(found.names).tolist()
        return {
            columns[group]: np.flatnonzero(documents.weights[rows].sum(axis=0) < 0).tolist()
            for group, rows in found.members()
        }

    def _words(
        self, documents: Documents, mask: Callable[[str], str], method: str
    ) -> list[dict[int, str]]:
        """For each topic, its words in those groups that use it most."""
        n_topics = documents.topics.n_topics
        table = group_words_table(
            documents, self.values.array, top_n=N_GROUP_WORDS, method=method, **self._grouping
        )
        table["group"] = self._groups.get_indexer(table["group"])
        is_large = np.greater_equal(self.axis["sizes"], MIN_WORDED_DOCUMENTS)
        table = table[table["group"].isin(np.flatnonzero(is_large))]
        n_tokens = (table["count"] / table["weight"]).groupby([table["topic"], table["group"]])
        ranks = n_tokens.first().groupby("topic").rank(method="first", ascending=False)
        table = table.join(ranks.rename("rank"), on=["topic", "group"])
        table = table[table["rank"] <= MAX_WORDED_PAIRS // n_topics]
        words: list[dict[int, str]] = [{} for _ in range(n_topics)]
        lists = table["word"].map(mask).groupby([table["topic"], table["group"]]).agg(", ".join)
        for (topic, group), text in lists.items():
            words[topic][group] = text
        return words

    def _by_topic(self, table: pd.DataFrame, estimate: str) -> list[Any]:
        """An estimate and its two bounds, with None where there is no value."""
        columns = self._groups.get_indexer(table["group"])
        is_shown = columns >= 0
        values = np.full((3, table["topic"].max() + 1, len(self._groups)), np.nan)
        figures = table[[estimate, "lower", "upper"]].to_numpy()[is_shown].T
        values[:, table["topic"][is_shown], columns[is_shown]] = np.rint(UNITS * figures)
        known = np.isfinite(values)
        whole = np.full(values.shape, None)
        whole[known] = values[known].astype(int)
        return whole.tolist()


def read_breakdowns(
    documents: Documents,
    groups: Any,
    dates: Any,
    freq: str | None,
    bins: Any,
    cluster: Any,
    mask: Callable[[str], str],
) -> dict[str, Breakdown]:
    """A breakdown for each of the page's tabs "groups" and "time" that has something to show."""
    if groups is None and bins is not None:
        raise ValueError("bins need groups.")
    if groups is None and dates is None and (freq is not None or cluster is not None):
        raise ValueError("freq and cluster need groups or dates.")

    def over_time(values: pd.Series, parameter: str, bins: Any = None) -> Breakdown:
        # A year stays a number, or a document's date would read as the first of January.
        times = values if _are_years(values) else parse_dates(values, parameter)
        return Breakdown(documents, times, "date", cluster, freq=freq, bins=bins)

    breakdowns = {}
    if groups is not None:
        groups = read_variable(documents, groups, "groups")
        if dates is None and (freq is not None or _are_times(groups)):
            breakdowns["time"] = over_time(groups, "groups", bins)
        else:
            breakdowns["groups"] = Breakdown(
                documents, _with_safe_names(groups, mask), "group", cluster, bins=bins
            )
    if dates is not None:
        breakdowns["time"] = over_time(read_variable(documents, dates, "dates"), "dates")
    return breakdowns


def _with_safe_names(groups: pd.Series, mask: Callable[[str], str]) -> pd.Series:
    """Mask names such as e-mail addresses, and number them so that their groups stay apart."""
    if _are_times(groups):
        return groups
    names = [name for name in groups.unique() if isinstance(name, str)]
    private = [name for name in names if mask(name) != name]
    safe = {name: f"{mask(name)} {number}" for number, name in enumerate(private, 1)}
    if "" in names:
        safe[""] = "(blank)"
    return groups.map(lambda name: safe.get(name, name)) if safe else groups


def _are_years(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" and are_years(values.dropna().to_numpy(float))


def _are_times(values: pd.Series) -> bool:
    return _are_years(values) or find_dates(values, "groups") is not None
