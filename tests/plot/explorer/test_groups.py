"""Groups and periods on the page, and the tables that it downloads."""

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver.support.select import Select
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import LSI, NMF, GibbsLDA
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import (
    describe_topics,
    topic_effects,
    topic_prevalence,
    words_by_group,
)
from sklearn_topics.plot import TopicExplorer


def numbers(text):
    return [float(part.strip("%")) / 100 for part in text.replace("−", "-").split(" to ")]


def approx(values):
    """Equal to the tenth of a percent that the page shows."""
    return pytest.approx(list(values), abs=0.0006)


@pytest.mark.parametrize("cluster", [None, np.arange(100) // 5], ids=["documents", "clusters"])
def test_groups_show_prevalence_effects_and_words_without_hovering(blank, stories, cluster):
    model, texts = stories.model, stories.texts
    groups = np.repeat(["a", "b", "c"], [30, 40, 30])
    explorer = TopicExplorer.from_estimator(model, texts, groups=groups, cluster=cluster)
    blank.open(explorer, "tab=groups&sort=number")
    prevalence = topic_prevalence(model, texts, groups, cluster=cluster).set_index("topic")
    for topic, (_, *cells) in enumerate(blank.rows("#prevalence")):
        assert [float(cell) / 100 for cell in cells] == approx(prevalence["prevalence"][topic])

    Select(blank.find("#group")).select_by_visible_text("b")
    effects = topic_effects(model, texts, groups == "b", cluster=cluster)
    effects = effects.sort_values("effect", ascending=False)
    assert blank.each("#typical .badge", "Number(node.textContent)") == effects["topic"].tolist()
    for row, expected in zip(blank.rows("#typical"), effects.itertuples(), strict=True):
        shown = numbers(row[1]) + numbers(row[2])
        assert shown == approx([expected.effect, expected.lower, expected.upper])

    blank.click("#typical .topic-link")
    (group, mean, bounds, _, size), (words,) = blank.rows("#prevalence")[:2]
    expected = prevalence.query("group == 'b'").loc[1]
    assert (group, size) == ("b", "40")
    assert numbers(mean) + numbers(bounds) == approx(expected[["prevalence", "lower", "upper"]])
    commonest = words_by_group(model, texts, groups, top_n=6).query("topic == 1 and group == 'b'")
    assert words.startswith(", ".join(commonest["word"]))

    blank.click('[data-group="c"]')
    assert (blank.selected, blank.each("#typical .badge")[0]) == ([], "2")
    blank.browser.refresh()
    assert blank.find("#group").get_property("value") == "c"


def test_every_topic_and_every_group_can_be_seen(blank):
    corpus = make_topics(n_documents=200, n_topics=30, random_state=0)
    model = GibbsLDA(30, init=corpus.topics, max_iter=2, tol=0).fit(corpus.data)
    groups = [f"g{row % 35:02}" for row in range(200)]
    named = {"feature_names": corpus.feature_names}
    blank.open(
        TopicExplorer.from_estimator(model, corpus.data, groups=groups, **named), "tab=groups"
    )
    assert len(blank.rows("#prevalence")) == len(blank.rows("#typical")) == 30
    shown = blank.each("#prevalence .group-link")
    blank.click("[data-page]")
    assert shown + blank.each("#prevalence .group-link") == sorted(set(groups))
    assert len(blank.download_table("#prevalence-csv")) == 30 * 35


def test_a_group_on_the_negative_side_of_an_axis_is_flagged(blank, stories):
    model = make_pipeline(CountVectorizer(), LSI(3, random_state=0)).fit(stories.texts)
    explorer = TopicExplorer.from_estimator(model, stories.texts, groups=stories.subjects)
    means = pd.DataFrame(model.transform(stories.texts)).groupby(stories.subjects).mean()[1]
    blank.open(explorer, "tab=groups&topic=1")
    assert sorted(blank.each("th:has(.flag) .group-link")) == means.index[means < 0].tolist() != []
    blank.click(f'[data-group="{means.idxmin()}"]')
    assert "1" in blank.each("#typical th:has(.flag) .badge")


def test_no_line_crosses_a_period_without_documents(page):
    page.click("#tab-time")
    assert page.each(".sparkline .line", "node.getAttribute('d').match(/M/g).length") == [2] * 3
    page.select(2)
    assert page.each("#prevalence .group-link")[1:4] == ["Feb 2024", "Mar 2024", "Jun 2024"]
    x, y = np.transpose(
        page.each(".timeline circle", "[node.cx.baseVal.value, node.cy.baseVal.value]")
    )
    assert (x[3] - x[2]) / (x[1] - x[0]) == pytest.approx(3, abs=0.1)
    assert y[-1] < y[0]
    spans = page.each(".timeline .line", "[node.getBBox().x, node.getBBox().width]")
    np.testing.assert_allclose(np.cumsum(spans, axis=1), [x[[0, 2]], x[[3, -1]]], atol=0.01)


def test_table_of_topics_is_that_of_describe_topics(page, stories):
    page.click("#tab-table", '#table [data-sort="stability"]')
    assert [row[5] for row in page.rows("#table")] == ["0.95", "0.90", "0.20"]
    table = pd.DataFrame(page.download_table("#table-csv"))
    expected = describe_topics(stories.model, stories.texts).loc[[0, 2, 1]]
    assert table["words"].tolist() == expected["words"].tolist()
    for column in "share", "n_documents", "coherence", "exclusivity":
        np.testing.assert_allclose(table[column].astype(float), expected[column], atol=1e-6)


def test_text_stays_text_in_every_download(blank):
    words = ["=1+1", "+a", "-b", "@c", 'é,"x"']
    texts = [" ".join(words), "=1+1 +a", "tea milk", "tea"]
    model = make_pipeline(CountVectorizer(analyzer=str.split), NMF(2)).fit(texts)
    topic = int(model.transform(texts)[0].argmax())
    groups = ["=A1", "=A1", "\t=B1", "\t=B1"]
    blank.open(TopicExplorer.from_estimator(model, texts, groups=groups))
    blank.rename(topic, "=SUM(A1)")
    shown = {row["word"] for row in blank.download_table("#words-csv")}
    assert shown >= {"'=1+1", "'+a", "'-b", "'@c", 'é,"x"'}
    first = blank.download_table("#documents-csv")[0]
    assert (first["text"], first["group"]) == (f"'{texts[0]}", "'=A1")
    blank.click("#deselect", "#tab-groups")
    last = blank.download_table("#typical-csv")[-1]
    assert (last["name"], last["group"], last["words"]) == ("'=SUM(A1)", "'\t=B1", "")
    assert float(last["effect"]) == -1
