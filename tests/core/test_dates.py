from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sklearn_topics._core._dates import find_dates, group_by_period, parse_dates

DAYS = pd.date_range("2024-01-01", periods=120, unit="us")
LATE = DAYS + pd.Timedelta(hours=23, minutes=30)
OFFSETS = [f"{time:%Y-%m-%dT%H:%M}-0{5 - (time.month > 2)}:00" for time in LATE]


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"),
        *("%d/%m/%y", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y", " %Y-%m-%d ", "%Y-%m-%dT%H:%M:%S.%fZ"),
        *("%d/%m/%Y %H:%M", "%m/%d/%Y, %I:%M %p", "%Y-%m-%d %H:%M:%S UTC"),
        *("%a, %d %b %Y %H:%M:%S -0500 (EST)", "%a %b %d %H:%M:%S +0000 %Y"),
    ],
)
def test_strings_are_found_to_be_dates(layout):
    dates = find_dates([*LATE.strftime(layout), None, ""], "date")
    assert dates[:-2].tolist() == list(LATE if "%M" in layout else DAYS)
    assert dates[-2:].isna().all()


@pytest.mark.parametrize(
    "values",
    [
        OFFSETS,
        list(map(datetime.fromisoformat, OFFSETS)),
        LATE.tz_localize("Asia/Tokyo"),
        LATE.to_numpy(),
        pd.Categorical(OFFSETS),
        pd.Series(LATE.tz_localize("Asia/Tokyo"), dtype="timestamp[us, Asia/Tokyo][pyarrow]"),
        pl.Series(LATE.to_numpy()).dt.replace_time_zone("America/New_York"),
        pa.array(LATE.tz_localize("Asia/Tokyo")),
        pa.chunked_array([OFFSETS[:7], OFFSETS[7:]]),
    ],
    ids=lambda values: type(values).__name__,
)
def test_a_date_counts_at_its_local_time(values):
    assert find_dates(values, "date").tolist() == list(LATE)


@pytest.mark.parametrize(
    "labels", [["1.2.10", "1.3.11"], ["May", "June"], ["2019-20"], [2020, 2021], [None], [(1, 2)]]
)
def test_labels_are_not_taken_for_dates(labels):
    assert find_dates(labels, "date") is None


def test_years_and_months_are_dates_when_dates_are_asked_for():
    expected = [pd.Timestamp("1790-01-01"), pd.NaT]
    for values in [1790, np.nan], ["1790", None], ["1790-01", None], ["January 1790", None]:
        assert parse_dates(values, "date").tolist() == expected


def test_the_order_of_day_and_month_is_never_guessed():
    assert parse_dates(["01.02.2024"], "date")[0].month == 2
    with pytest.raises(ValueError, match=r"posted, such as '01/02/2024', are ambiguous"):
        find_dates(["01/01/2024", "01/02/2024"], "posted")
    with pytest.raises(ValueError, match="'01/14/2024', which is not a date"):
        find_dates(["13/01/2024", "01/14/2024"], "posted")


@pytest.mark.parametrize("stray", ["unknown", "2024-02-30", "May", "now"])
def test_a_stray_value_among_dates_is_named(stray):
    with pytest.raises(ValueError, match=f"posted holds '{stray}', which is not a date"):
        find_dates([*DAYS.strftime("%Y-%m-%d")[:9], stray], "posted")


def periods(dates, freq=None):
    codes, starts = group_by_period(parse_dates(dates, "date"), freq)
    return dict(zip(starts.strftime("%Y-%m-%d"), np.bincount(codes).tolist(), strict=True))


def test_multiples_follow_the_calendar_and_empty_periods_are_kept():
    assert periods([1795, 1799, 1810], "10Y") == {"1790-01-01": 2, "1800-01-01": 0, "1810-01-01": 1}
    assert periods([1600, 1604], "3Y") == {"1599-01-01": 1, "1602-01-01": 1}
    for freq in "3M", "3MS", "3ME", "Q", "QE":
        assert periods(DAYS, freq) == {"2024-01-01": 91, "2024-04-01": 29}
    assert list(periods(DAYS, "2W").values())[1:-1] == [14] * 8
    assert periods(DAYS, "2W").keys() >= periods(DAYS[9:], "2W").keys()


def test_few_dates_stand_for_themselves_with_the_gaps_of_a_regular_series():
    assert list(periods(["2024-01-15", "2024-02-15", "2024-03-15", "2024-05-15"]).items())[2:] == [
        ("2024-03-15", 1),
        ("2024-04-01", 0),
        ("2024-05-15", 1),
    ]
    assert 0 not in periods(["2001-05-01", "2008-02-11", "2020-12-30"]).values()
    assert len(periods(range(1790, 2026))) == 48


@pytest.mark.parametrize("freq", ["monthly", "0Y", "-1D", "1.5D", "", 5, "s"])
def test_a_bad_freq_is_named(freq):
    with pytest.raises(ValueError, match="freq"):
        periods(DAYS, freq)
