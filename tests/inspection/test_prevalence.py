import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from planted import draw_counts, draw_shares, topic_order
from subjects import LABELS, TEXTS, fitted, topic_of, with_topics

from sklearn_topics import ARTMTransformer
from sklearn_topics.inspection import topic_effects, topic_prevalence

IDENTITY = with_topics(np.eye(2))


def test_each_group_is_about_its_subject(model):
    table = topic_prevalence(model, iter([*TEXTS, "", "cat"]), iter([*LABELS, "pets", None]))
    assert_allclose(table.groupby("group")["prevalence"].sum(), 1)
    assert table["prevalence"].between(table["lower"], table["upper"]).all()
    largest = table.loc[table.groupby("group")["prevalence"].idxmax()].set_index("group")
    assert largest["topic"].to_dict() == topic_of(model)
    assert largest["n_documents"].to_dict() == {"pets": 30, "drinks": 20, "space": 10}


@pytest.mark.parametrize("n_documents", [200, 2500])
def test_intervals_are_as_wide_as_theory_says(n_documents):
    shares = np.sort(np.random.default_rng(0).random(n_documents))
    X = np.column_stack([shares, 1 - shares])
    row = topic_prevalence(IDENTITY, X, np.zeros(n_documents), confidence=0.9).iloc[0]
    assert row["prevalence"] == pytest.approx(shares.mean())
    width = 2 * 1.645 * shares.std() / np.sqrt(n_documents)
    assert row["upper"] - row["lower"] == pytest.approx(width, rel=0.1)


def test_one_document_gives_no_interval():
    table = topic_prevalence(IDENTITY, [[1, 3]], ["alone"])
    assert_allclose(table["prevalence"], [0.25, 0.75])
    assert table[["lower", "upper"]].isna().all(axis=None)


def test_dates_and_numbers_are_gathered_in_order():
    def sizes(groups, **options):
        table = topic_prevalence(IDENTITY, np.ones((60, 2)), groups, n_resamples=5, **options)
        return table.query("topic == 0").set_index("group")["n_documents"]

    days = pd.date_range("2024-01-01", periods=60)[::-1]
    by_month = {pd.Timestamp("2024-01-01"): 31, pd.Timestamp("2024-02-01"): 29}
    for dates in days, days.strftime("%Y-%m-%d"), days.tz_localize("Asia/Tokyo"), days.date:
        assert sizes(dates, freq="M").to_dict() == by_month
    assert sizes(days).tolist() == [7] * 8 + [4]
    assert sizes(range(60), bins=[0, 9, 59]).tolist() == [10, 50]
    seasons = pd.Categorical(["winter", "spring"] * 30, ["winter", "spring", "summer"])
    assert sizes(seasons).index.tolist() == ["winter", "spring"]
    assert sizes(dict(enumerate("ab" * 30))).to_dict() == {"a": 30, "b": 30}
    with pytest.raises(ValueError, match="bins needs numbers"):
        sizes(list("ab" * 30), bins=2)
    with pytest.raises(ValueError, match="freq needs dates"):
        sizes(range(60), freq="Y")


def test_a_series_of_groups_is_aligned_by_label():
    model, texts, groups = fitted("sklearn NMF"), pd.Series(TEXTS), pd.Series(LABELS)
    expected = topic_prevalence(model, TEXTS[10:], LABELS[10:])
    assert_frame_equal(topic_prevalence(model, texts[10:], groups[::-1]), expected)
    with pytest.raises(ValueError, match="index of groups does not match"):
        topic_prevalence(model, texts, groups[10:])
    with pytest.raises(ValueError, match="50 values for 60 documents"):
        topic_prevalence(model, TEXTS, LABELS[10:])


@pytest.mark.parametrize(
    ("groups", "options"),
    [
        (["2024-01-05", "2024-02-05", "2024-04-05"], {"freq": "M"}),
        (["2024-01-05", "2024-01-06", "2024-01-08"], {}),
        (pd.PeriodIndex(["2024Q1", "2024Q2", "2024Q4"], freq="Q"), {}),
        ([2001, 2002, 2004], {}),
        ([0.5, 1.5, 3.5], {"bins": range(-1, 6)}),
    ],
)
def test_periods_without_documents_are_gaps(groups, options):
    table = topic_prevalence(IDENTITY, np.ones((3, 2)), groups, **options).query("topic == 0")
    assert table["n_documents"].tolist() == [1, 1, 0, 1]
    assert table["prevalence"].isna().tolist() == [False, False, True, False]


def test_prevalence_is_the_mean_of_the_true_shares():
    shares, groups = draw_shares([[0.1, 0.4, 0.3, 0.2], [0.4, 0.1, 0.3, 0.2]])
    X = draw_counts(shares)
    model = ARTMTransformer(4, random_state=0).fit(X)
    found = topic_prevalence(model, X, groups)["prevalence"].to_numpy().reshape(2, 4)
    assert_allclose(
        found[:, topic_order(model)], pd.DataFrame(shares).groupby(groups).mean(), atol=0.02
    )
    assert_allclose(found[1] - found[0], topic_effects(model, X, groups)["effect"])


def test_controls_make_groups_comparable():
    is_old = np.repeat([True, False, True, False], [90, 10, 10, 90])
    X = np.where(is_old[:, None], [4, 1], [1, 4])
    groups = np.repeat(["a", "b"], 100)
    assert_allclose(topic_prevalence(IDENTITY, X, groups)["prevalence"], [0.74, 0.26, 0.26, 0.74])
    assert_allclose(topic_prevalence(IDENTITY, X, groups, controls=[is_old])["prevalence"], 0.5)


def test_repeating_each_author_adds_no_certainty():
    shares = np.random.default_rng(0).uniform(0.4, 0.6, 12)
    X, authors = np.column_stack([shares, 1 - shares]), np.arange(12).repeat(20)
    once = topic_prevalence(IDENTITY, X, np.zeros(12))
    often = topic_prevalence(IDENTITY, X[authors], np.zeros(240), cluster=authors)
    assert_allclose(often[["lower", "upper"]], once[["lower", "upper"]], atol=1e-3)


def test_a_small_group_that_misses_a_rare_topic_keeps_a_wide_interval():
    X = np.repeat([[0, 1], [1, 0]], [950, 50], axis=0)
    row = topic_prevalence(IDENTITY, X, np.arange(1000) >= 20).iloc[0]
    # Wilson's interval for 0 of 20.
    assert_allclose(row[["prevalence", "lower", "upper"]].tolist(), [0, 0, 0.161], atol=1e-3)
