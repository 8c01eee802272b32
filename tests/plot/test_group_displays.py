import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from sklearn_topics import edit_topics
from sklearn_topics.inspection import topic_effects, topic_prevalence, words_by_group
from sklearn_topics.plot import (
    PrevalenceDisplay,
    TopicEffectsDisplay,
    WordContrastDisplay,
    WordsOverTimeDisplay,
)

# No document is from April or June.
DATES = [f"2024-{month:02}-15" for month in (1, 2, 3, 5, 7)] * 20
IS_GAP = [False, False, False, True, False, True, False]


def draw(display, stories, *arguments, **options):
    # Read as a formula, "$^$" would be an error.
    model = edit_topics(stories.model, names={2: "$^$"})
    ax = Figure().subplots()
    result = display.from_estimator(model, stories.texts, *arguments, ax=ax, **options)
    ax.figure.draw_without_rendering()
    assert (result.ax_, result.figure_) == (ax, ax.figure)
    return result


def test_effects_are_ordered_by_size_and_filled_if_significant(stories):
    groups = np.where(stories.subjects == "drinks", "$^$", stories.subjects)
    display = draw(TopicEffectsDisplay, stories, groups, reference="pets")
    assert [label.get_text()[0] for label in display.ax_.get_yticklabels()] == ["1", "2", "0"]
    expected = topic_effects(stories.model, stories.texts, groups, reference="pets").iloc[[1, 2, 0]]
    assert_allclose(display.markers_[0].get_offsets()[:, 0], 100 * expected["effect"])
    bounds = np.array(display.intervals_[0].get_segments())[:, :, 0]
    assert_allclose(bounds, 100 * expected[["lower", "upper"]])
    is_white = (display.markers_[0].get_facecolors() == 1).all(axis=1)
    assert is_white.tolist() == [False, True, False]
    assert "minus pets" in display.ax_.get_xlabel()


def test_effects_of_categories_keep_their_order(stories):
    levels = pd.Categorical.from_codes(np.arange(100) % 3, ["low", "mid", "high", "unused"])
    legend = draw(TopicEffectsDisplay, stories, levels).ax_.get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["mid", "high"]


def test_effects_name_their_unit_and_refuse_too_many_terms(stories):
    assert "Per year" in draw(TopicEffectsDisplay, stories, DATES, topics=[0]).ax_.get_xlabel()
    with pytest.raises(ValueError, match="There are 9 terms"):
        draw(TopicEffectsDisplay, stories, list("abcdefghij") * 10)


def test_prevalence_leaves_gaps_and_takes_clusters(stories):
    options = {"freq": "M", "cluster": np.arange(100) % 7, "confidence": 0.8}
    display = draw(PrevalenceDisplay, stories, DATES, topics=[2], **options)
    assert np.isnan(display.lines_[0].get_ydata()).tolist() == IS_GAP
    expected = topic_prevalence(stories.model, stories.texts, DATES, **options).query("topic == 2")
    band, lone_intervals = display.ax_.collections
    assert band.get_paths()[0].vertices[:, 1].max() == expected["upper"][:3].max()
    assert len(lone_intervals.get_segments()) == 2


def test_words_over_time_are_the_weights_of_the_table(stories):
    display = draw(WordsOverTimeDisplay, stories, DATES, topic=2, words=["moon", "orbit"], freq="M")
    table = words_by_group(stories.model, stories.texts, DATES, freq="M")
    weights = display.lines_[0].get_ydata()
    assert np.isnan(weights).tolist() == IS_GAP
    expected = table.query("topic == 2 and word == 'moon'")["weight"]
    assert_allclose(weights[~np.isnan(weights)], expected, rtol=1e-5)
    image = draw(WordsOverTimeDisplay, stories, DATES, topic="$^$", top_n=8).image_.get_array()
    assert image.shape == (8, 7)
    assert_allclose(image.max(axis=1), 1)
    with pytest.raises(ValueError, match="Did you mean 'moon'"):
        draw(WordsOverTimeDisplay, stories, DATES, topic=2, words=["mooon"])


def test_two_groups_words_lie_at_the_two_ends(stories):
    sides = np.array(["a", "b", "c", "$^$"] * 25)
    swaps = {"a": ("moon", "rocket"), "$^$": ("rocket", "moon")}
    texts = [t.replace(*swaps.get(s, ("", ""))) for t, s in zip(stories.texts, sides, strict=True)]
    worded = type(stories)(model=stories.model, texts=texts)
    display = draw(WordContrastDisplay, worded, sides, topic=2, between=["a", "$^$"], top_n=2)
    assert display.weights.index[[0, -1]].tolist() == ["rocket", "moon"]
    assert_allclose(display.lines_[1].get_xdata(), display.weights["$^$"])
    assert display.weights.loc["rocket", "$^$"] == 0
    for between in None, ["a", "z"], ["a", "a"], "a":
        with pytest.raises(ValueError, match="between must name two of the groups"):
            draw(WordContrastDisplay, worded, sides, topic=2, between=between)
    assert draw(
        WordContrastDisplay, worded, DATES, topic=2, freq="Q", between=["2024-01", "2024-07"]
    )
