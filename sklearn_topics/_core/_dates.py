"""Dates in the forms that people have them, and the periods that they fall in.

A date counts at its own local time: zones and UTC offsets are dropped, not converted.
"""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from ._containers import as_pandas

if TYPE_CHECKING:
    import pandas as pd

# About as many as can be told apart along the axis of a plot.
MAX_AUTOMATIC_PERIODS = 50
# Every day for 270 years. A table has a row for each period and topic.
MAX_PERIODS = 100_000
_DAYS_PER_PERIOD = {"min": 1 / 1440, "h": 1 / 24, "D": 1, "W": 7, "M": 31, "Q": 92, "Y": 366}
_DAYS_PER_PERIOD |= {f"{n_years}Y": 366 * n_years for n_years in (2, 5, 10, 25, 100)}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Enough of a date that no label, such as the version "1.2.10", is mistaken for one.
_FULL_DATE = re.compile(
    rf"""(?: \d{{4}} ([-/.]) \d\d? \1 \d\d? | \d\d? ([-/.]) \d\d? \2 \d{{4}} | \d\d?/\d\d?/\d\d )
         (?: [T\s,]+ \d\d?:.* )?
       | (?: [a-z]{{3,9}},?\s+ )?
         (?: \d\d?\w{{0,2}} [-\s.]+ {_MONTH} | {_MONTH} [\s.]+ \d\d?\w{{0,2}} ) [-\s,.]+
         (?: \d\d?:\S+ \s+ (?:\S+\s+)? )? \d{{4}} (?: [T\s,]+ \d\d?:.* )?""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR_LAST = re.compile(r"^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b,?(.*)$")
_ZONE = re.compile(
    r"(\d:\d\d(?:[.,]\d+)?(?:\s*[AaPp][Mm])?)"
    r"(?:\s*(?:Z\b|[+-]\d\d(?::?\d\d)?\b|\(?[A-Z]{3,5}\b\)?))+"
)


def find_dates(values: Any, name: str) -> pd.Series | None:
    """``parse_dates`` if the values are dates or mostly spelt as dates, and otherwise None."""
    import pandas as pd

    values = as_pandas(values)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        return None
    if values.dtype.kind in "biuf":
        return None
    if values.dtype.kind != "M":
        distinct = values.dropna().drop_duplicates().astype(object)
        n_dates = sum(map(_is_date, distinct[:100]))
        if n_dates == 0 or 2 * n_dates < min(len(distinct), 100):
            return None
    return parse_dates(values, name)


def parse_dates(values: Any, name: str) -> pd.Series:
    """Dates without a zone, from dates, periods, strings or years; NaT for a missing one.

    ``name`` is what the user calls the values, for messages.
    """
    import pandas as pd

    values = as_pandas(values)
    if isinstance(values.dtype, pd.PeriodDtype):
        return values.dt.start_time
    if isinstance(values.dtype, np.dtype | pd.DatetimeTZDtype) and values.dtype.kind == "M":
        return values.dt.tz_localize(None)
    codes, distinct = pd.factorize(values)
    if pd.api.types.is_numeric_dtype(np.asarray(distinct.tolist())) and len(distinct):
        if not are_years(np.asarray(distinct, float)):
            raise ValueError(
                f"freq needs dates or years, but {name} holds other numbers. Use bins for those, "
                "or convert timestamps with pandas.to_datetime."
            )
        distinct = distinct.astype(int)
    dates = _parse_strings(pd.Series([str(value) for value in distinct], dtype=object), name)
    return pd.Series(dates.array.take(codes, allow_fill=True), values.index, name=values.name)


def are_years(numbers: np.ndarray) -> bool:
    return bool(((numbers >= 1000) & (numbers < 3000) & (numbers % 1 == 0)).all())


def _is_date(value: Any) -> bool:
    if isinstance(value, str):
        return _FULL_DATE.fullmatch(value.strip()) is not None
    return hasattr(value, "toordinal") or isinstance(value, np.datetime64)


def _parse_strings(written: pd.Series, name: str) -> pd.Series:
    import pandas as pd

    strings = written.str.strip().str.replace(_ZONE, r"\1", regex=True)
    strings = _year_first(strings, name)
    # pandas would take "now" or "May" for a date.
    has_year = strings.str.contains(r"\d{4}|^\d\d?\W\w+\W\d\d$")
    dates = pd.to_datetime(strings.where(has_year), format="ISO8601", errors="coerce")
    dates = dates.dt.as_unit("us")
    # The general parser is slow.
    others = dates.isna() & has_year
    dates[others] = pd.to_datetime(strings[others], format="mixed", errors="coerce")
    if len(unread := written[dates.isna() & ~strings.isin(["", "NaT"])]):
        raise ValueError(
            f"{name} holds {unread.iloc[0]!r:.60}, which is not a date. Correct it or make it "
            "missing, or convert the column with pandas.to_datetime."
        )
    return dates


def _year_first(strings: pd.Series, name: str) -> pd.Series:
    """Rewrite dates such as 31/01/2024, in one order of day and month for the whole column."""
    parts = strings.str.extract(_YEAR_LAST).dropna()
    if parts.empty:
        return strings
    first, separator, second, year, time = (parts[column] for column in parts)
    can_be_month = [(part.astype(int) <= 12).all() for part in (first, second)]
    # Where dates are written with dots, the day comes first.
    is_day_first = not can_be_month[0] or (can_be_month[1] and (separator == ".").all())
    differing = strings[parts.index][first.astype(int) != second.astype(int)]
    if all(can_be_month) and not is_day_first and len(differing):
        raise ValueError(
            f"The dates in {name}, such as {differing.iloc[0]!r}, are ambiguous: the day or the "
            "month may come first. Convert them with pandas.to_datetime(..., dayfirst=True) or "
            "dayfirst=False."
        )
    day, month = (first, second) if is_day_first else (second, first)
    # Two-digit years are read as POSIX does: 69 is 1969, and 68 is 2068.
    year = year.where(year.str.len() == 4, np.where(year.astype(int) < 69, "20", "19") + year)
    rewritten = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + time
    return rewritten.reindex(strings.index).fillna(strings)


def automatic_freq(dates: pd.Series) -> str:
    """The shortest usual period of which about ``MAX_AUTOMATIC_PERIODS`` span the dates."""
    days = (dates.max() - dates.min()).total_seconds() / 86_400 / MAX_AUTOMATIC_PERIODS
    return next((freq for freq, length in _DAYS_PER_PERIOD.items() if length >= days), "100Y")


def period_numbers(dates: pd.Series, freq: str) -> np.ndarray:
    """Number the period of each date, none of them missing. Neighbouring periods differ by 1.

    The numbers depend on ``freq`` alone, so ``"10Y"`` gives the calendar's decades.
    """
    multiple, unit, origin = _read_freq(freq)
    return (dates.dt.to_period(unit).array.asi8 + origin) // multiple


def period_starts(numbers: np.ndarray, freq: str) -> pd.DatetimeIndex:
    """When the periods of these numbers begin."""
    import pandas as pd

    multiple, unit, origin = _read_freq(freq)
    return pd.PeriodIndex.from_ordinals(numbers * multiple - origin, freq=unit).start_time


def group_by_period(dates: pd.Series, freq: str | None) -> tuple[np.ndarray, pd.DatetimeIndex]:
    """Each date's position among the periods from first to last, and when each of those starts.

    Periods without a date are included. Without ``freq``, a few distinct dates stand for
    themselves, and many are grouped by ``automatic_freq``. No date may be missing.
    """
    if freq is None and dates.nunique() <= MAX_AUTOMATIC_PERIODS:
        distinct = _with_skipped_periods(dates.drop_duplicates().sort_values())
        return distinct.get_indexer(dates), distinct
    freq = automatic_freq(dates) if freq is None else freq
    numbers = period_numbers(dates, freq)
    first, last = numbers.min(), numbers.max()
    if last - first >= MAX_PERIODS:
        raise ValueError(
            f"freq={freq!r} makes {last - first + 1:,} periods from {dates.min()} to "
            f"{dates.max()}, and the limit is {MAX_PERIODS:,}. Choose a longer period."
        )
    return numbers - first, period_starts(np.arange(first, last + 1), freq)


def skipped_numbers(numbers: np.ndarray) -> np.ndarray:
    """The integers missing from an increasing run, if most of its steps are 1."""
    steps = np.diff(numbers)
    if not len(steps) or np.median(steps) > 1.5 or steps.sum() > 20 * MAX_AUTOMATIC_PERIODS:
        return numbers[:0]
    return np.setdiff1d(np.arange(numbers[0], numbers[-1]), numbers)


def _with_skipped_periods(distinct: pd.Series) -> pd.DatetimeIndex:
    """Add the periods that a yearly, monthly or other regular series of dates skips."""
    import pandas as pd

    for freq in "Y", "Q", "M", "W", "D", "h":
        numbers = period_numbers(distinct, freq)
        if np.diff(numbers).all():
            return pd.DatetimeIndex(distinct).union(period_starts(skipped_numbers(numbers), freq))
    return pd.DatetimeIndex(distinct)


def _read_freq(freq: Any) -> tuple[int, str, int]:
    """The multiple, the pandas period that is multiplied, and what to add to its ordinals."""
    import pandas as pd

    # resample spells a month "ME" or "MS", and periods "M".
    match = re.fullmatch(r"([1-9]\d{0,5})?\s*(?:([YQM])[ES]|([A-Za-z][-\w]*))", str(freq))
    try:
        unit = pd.PeriodDtype(match[2] or match[3] if match else "").freq
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"freq must be a period such as 'D', 'W', 'M', 'Q' or 'Y', or a multiple such as "
            f"'2W' or '10Y', got {freq!r}."
        ) from error
    assert match
    # pandas counts years from 1970.
    return int(match[1] or 1), match[2] or match[3], 1970 * isinstance(unit, pd.offsets.YearEnd)
