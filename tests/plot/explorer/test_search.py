"""The search box, and the view in the address."""

import numpy as np
import pandas as pd
from selenium.webdriver import Keys
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import NMF, edit_topics
from sklearn_topics.plot import TopicExplorer

TOPICS = [
    ["c++", ".net", "e-mail", "new york", "space", "bar"],
    ["net", "c", "new", "york", "mail", "space", "shuttle"],
    ["股票", "市场", "ice_cream", "wifi", "god", "theory"],
]


def test_search_suggests_words_and_opens_their_topic(page):
    page.press("/", "CAFE")
    assert page.each("#suggestions .word-text") == ["café"]
    assert page.listed == [1]
    page.press(Keys.ENTER)
    assert page.selected == [1]
    page.click("#clear-search")
    assert page.listed == [2, 1, 0]
    page.press("/", "orb", Keys.ENTER)
    assert (page.find("#search").get_property("value"), page.selected) == ("orbit", [2])


def test_phrases_punctuation_and_names_find_their_topics(blank):
    X = pd.DataFrame([dict.fromkeys(words, 5) for words in TOPICS]).fillna(0)
    model = NMF(3).fit(X)
    model.components_[:] = X
    blank.open(TopicExplorer.from_estimator(edit_topics(model, names={2: "Odds & ends"}), X))
    expected = {
        0: ["C++", "(c++),", ".NET", "E-mail?", "New  York", '"new york"', "new-york", "space bar"],
        1: ["c", "net.", "york new", "the space shuttle", "space/shuttle", blank.names[1]],
        2: ["股票市场", "ice cream", "Wi-Fi", "God’s", "odds & ENDS", "ends"],
    }
    for topic, searches in expected.items():
        assert {text: blank.search(text)[0] for text in searches} == dict.fromkeys(searches, topic)
    assert blank.search("space shuttle") == [1]
    for text in "the", "c#", "?!", "天气":
        assert blank.search(text) == []
        assert blank.text("#filter-text") == f"“{text}” is not in the model’s vocabulary."
    assert sorted(blank.search("god shuttle")) == [1, 2]
    assert blank.text("#filter-text").startswith("No topic uses all of “god” and “shuttle”.")


def test_search_tells_the_side_of_an_axis(blank, stories):
    model = make_pipeline(CountVectorizer(), TruncatedSVD(3, random_state=0)).fit(stories.texts)
    blank.open(TopicExplorer.from_estimator(model, stories.texts), "topic=1")
    axes, words = model[1].components_, model[0].get_feature_names_out()
    for column, side in (axes[1].argmax(), "positive"), (axes[1].argmin(), "negative"):
        listed = blank.search(words[column])
        signs = [share[0] for share in blank.each("#topics .share")]
        assert signs == np.where(axes[listed, column] > 0, "+", "−").tolist()
        assert f"on the {side} side" in blank.text("#notices")


def view_of(page):
    search, relevance = page.each("#search, #relevance", "node.value")
    tab, sort = page.text('[aria-selected="true"].tab'), page.text('.sorters [aria-pressed="true"]')
    return page.selected, search, relevance, sort, tab


def test_a_link_a_reload_and_back_restore_the_view(page, explorer):
    views = [view_of(page)]
    for step in (
        lambda: page.select(1),
        lambda: page.find("#relevance").send_keys(Keys.LEFT * 4),
        lambda: page.click('[data-sort="coherence"]'),
        lambda: page.press("/", "good & day"),
        lambda: page.click("#tab-time"),
    ):
        step()
        views.append(view_of(page))
    assert views[-1] == ([1], "good & day", "0.8", "Coherence", "Time")
    fragment = page.browser.current_url.partition("#")[2]
    page.browser.refresh()
    assert view_of(page) == views[-1]
    for view in views[-2::-1]:
        page.browser.back()
        assert view_of(page) == view
    page.open(explorer, fragment)
    assert view_of(page) == views[-1]


def test_an_address_that_does_not_fit_the_model_gives_the_first_view(page, explorer):
    first = view_of(page)
    page.open(explorer, "topic=3&level=1&tab=nope&sort=constructor&relevance=7&group=%E0")
    assert view_of(page) == first
