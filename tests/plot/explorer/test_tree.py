"""A TopicTree on the page."""

import json

import numpy as np
import pytest
from selenium.webdriver import Keys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import TopicModel, TopicTree, edit_topics
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import top_words
from sklearn_topics.plot import TopicExplorer

CORPUS = make_topics(300, n_topics=8, random_state=0)
NAMED = {"feature_names": CORPUS.feature_names}


@pytest.fixture(scope="module")
def tree():
    return TopicTree(n_components=(2, 4, 8), random_state=0).fit(CORPUS.data)


@pytest.fixture
def page(blank, tree):
    blank.open(TopicExplorer.from_estimator(tree, CORPUS.data, **NAMED), "sort=number")
    return blank


def outline(page):
    pairs = page.each("#topics .topic", "[Number(node.dataset.level), Number(node.dataset.topic)]")
    return list(map(tuple, pairs))


def test_the_tree_opens_level_by_level(page, tree):
    children = np.flatnonzero(tree.parents_[0] == 0).tolist()
    grandchildren = np.flatnonzero(tree.parents_[1] == children[0]).tolist()
    assert outline(page) == [(0, 0), (0, 1)]
    page.select(0)
    assert outline(page) == [(0, 0), *((1, child) for child in children), (0, 1)]
    assert page.words == top_words(tree.levels_[0], 30, **NAMED)[0]
    page.press(Keys.DOWN, Keys.RIGHT, Keys.DOWN)
    assert [topic for level, topic in outline(page) if level == 2] == grandchildren
    opened = outline(page)
    page.browser.refresh()
    assert (outline(page), len(page.areas)) == (opened, 8)
    assert page.words == top_words(tree, 30, **NAMED)[grandchildren[0]]
    page.click("#notices .topic-link")
    assert page.words == top_words(tree.levels_[1], 30, **NAMED)[children[0]]
    for level, n_rows in (2, 14), (0, 2):
        page.click(f'#levels [data-level="{level}"]')
        assert len(outline(page)) == n_rows


def test_each_level_has_its_own_edits_and_the_page_says_where_they_apply(page, tree):
    def apply_edits():
        edits = json.loads(page.text("#exported"))
        target = page.text("#recipe").partition("edit_topics(")[2].partition(",")[0]
        levels = {f"model.levels_[{i}]": level for i, level in enumerate(tree.levels_)}
        return edit_topics({"model": tree, **levels}[target], **edits)

    page.rename(1, "Broad")
    page.click("#tab-edits")
    assert apply_edits().topic_names_.tolist() == ["", "Broad"]
    page.click('#levels [data-level="2"]', '#topics [data-level="2"][data-topic="0"]', "#rename")
    page.press("Fine", Keys.ENTER)
    assert apply_edits().levels_[-1].topic_names_.tolist() == ["Fine"] + [""] * 7
    page.click("#merge", '#dialog [value="7"]', "#dialog .primary")
    assert len(apply_edits().components_) == 7


@pytest.mark.parametrize(
    "model",
    [
        TopicTree(TopicModel(), (2, 3), random_state=0),
        make_pipeline(CountVectorizer(), TopicTree(n_components=(2, 3), random_state=0)),
    ],
)
def test_a_tree_of_texts_has_documents_and_groups_at_every_level(stories, model):
    model.fit(stories.texts)
    explorer = TopicExplorer.from_estimator(model, iter(stories.texts), groups=stories.subjects)
    for n_topics, level in zip((2, 3), explorer.data["levels"], strict=True):
        assert [len(topic["documents"]) for topic in level["topics"]] == [6] * n_topics
        assert np.shape(level["breakdowns"]["groups"]["effects"]) == (3, n_topics, 3)
    assert '"pieces":' not in explorer.to_html()
