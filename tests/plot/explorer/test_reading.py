"""Reading topics on the page: the list, the map, words, documents and the keyboard."""

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import GibbsLDA, edit_topics
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import describe_topics, top_documents, top_words
from sklearn_topics.plot import TopicExplorer

MARKUP = "</script><!--<script><img/src=x/onerror=document.body.remove()>&amp;'\"<b>"


def test_topics_keep_the_models_numbers_though_the_last_is_largest(page, stories):
    assert page.listed == [2, 1, 0]
    assert page.each("#map .bubble-number") == ["0", "1", "2"]
    np.testing.assert_allclose(page.areas, [0.2, 0.3, 0.5], atol=0.01)
    for topic, words in enumerate(top_words(stories.model, 30)):
        page.find(f'#map [data-topic="{topic}"]').click()
        assert page.words == words
        assert page.find("#number").text == str(topic)


def test_salient_words_show_until_a_topic_is_selected(page):
    salient = page.words
    assert set(salient[:3]) == {"cat", "tea", "orbit"}
    page.select(0)
    assert page.words != salient
    page.find("#deselect").click()
    assert page.words == salient


def test_bars_compare_the_topic_with_the_corpus(page, stories):
    page.select(2)
    within, overall = (
        dict(zip(page.words, page.each(bars, "parseFloat(node.style.width)"), strict=True))
        for bars in (".word .within", ".word .overall")
    )
    in_space, in_all = (" ".join(stories.texts[n:]).count("good") for n in (50, 0))
    assert within["good"] / overall["good"] == pytest.approx(in_space / in_all, abs=0.01)
    assert within["orbit"] == pytest.approx(overall["orbit"], rel=0.01)
    totals = dict(zip(page.words, page.each("#words .total"), strict=True))
    assert totals["good"] == f"{in_all:,}"
    page.select(0)
    assert page.each(".word:has(.cut) .word-text") == ["good"]


def test_slider_ranks_words_by_relevance(page, stories):
    page.select(1)
    assert page.words[0] == "good"
    for weight, n_steps in (0.6, 8), (0.3, 6), (0, 6):
        page.find("#relevance").send_keys(Keys.LEFT * n_steps)
        expected = top_words(stories.model, 30, method="relevance", frequency_weight=weight)
        assert page.words == expected[1]
    assert page.words[0] != "good"


def test_hovering_over_a_word_resizes_the_topics(page):
    before = page.areas
    row = page.browser.find_elements("css selector", ".word")[page.words.index("cat")]
    ActionChains(page.browser, duration=0).move_to_element(row).perform()
    np.testing.assert_allclose(page.areas, [1, 0, 0], atol=0.01)
    ActionChains(page.browser, duration=0).move_to_element(page.find("h1")).perform()
    np.testing.assert_array_equal(page.areas, before)


def test_list_sorts_and_shows_share_and_coherence(page, stories):
    table = describe_topics(stories.model, stories.texts)
    page.find('[data-sort="number"]').click()
    assert page.listed == [0, 1, 2]
    shown = page.each("#topics .figure")
    assert shown[::2] == [f"{share:.1%}" for share in table["share"]]
    assert shown[1::2] == [f"{coherence:.2f}" for coherence in table["coherence"]]
    for column in "coherence", "share":
        page.find(f'[data-sort="{column}"]').click()
        assert page.listed == table[column].sort_values(ascending=False).index.tolist()
    page.find('[data-sort="share"]').click()
    assert page.listed == [0, 1, 2]


def test_top_documents_have_the_topics_words_marked(page, stories):
    page.select(2)
    expected = top_documents(stories.model, stories.texts, top_n=6, topic=2)
    assert page.each("#documents .source") == [f"Document {row}" for row in expected["document"]]
    assert page.each("#documents p") == expected["text"].tolist()
    assert page.each("#documents .group") == ["space"] * 6
    dates = pd.to_datetime(page.each("#documents .date"), format="%Y-%m-%d")
    assert dates.argsort().tolist() == expected["document"].argsort().tolist()
    assert {"orbit", "moon"} <= set(page.each("mark")) <= set(top_words(stories.model, 30)[2])


def test_nmf_with_an_empty_document_and_a_dead_topic(blank, stories):
    texts = ["", *stories.texts]
    model = make_pipeline(CountVectorizer(), NMF(3, max_iter=1000)).fit(texts)
    model[-1].components_[1] = 0
    blank.open(TopicExplorer.from_estimator(model, texts, groups=np.arange(101) // 40 + 2000))
    assert blank.each('#topics [data-topic="1"] .flag') == ["dead"]
    for topic, words in enumerate(top_words(model, 30)):
        blank.select(topic)
        assert blank.words == words
        assert "NaN" not in blank.each("main", "node.innerHTML")[0]


def test_a_page_without_documents_says_how_to_include_them(blank, explorer):
    blank.open(explorer, "topic=2", documents=False)
    assert "documents=True" in blank.find("#documents-note").text
    assert blank.each("#documents article") == []


def test_an_axis_shows_the_words_and_documents_at_both_ends(blank, stories):
    model = make_pipeline(CountVectorizer(), TruncatedSVD(3, random_state=0)).fit(stories.texts)
    blank.open(TopicExplorer.from_estimator(model, stories.texts), "topic=1")
    ends = describe_topics(model, top_n=5).loc[1]
    n_positive = len(blank.each("#words .bar.within"))
    assert ", ".join(blank.words[:5]) == ends["words"]
    assert ", ".join(blank.words[n_positive:][:5]) == ends["opposite_words"]
    assert not blank.find("#relevance").is_displayed()
    coordinates = model.transform(stories.texts)[:, 1]
    assert blank.each(".source")[::3] == [
        f"Document {row}" for row in (coordinates.argmax(), coordinates.argmin())
    ]


def test_neighbours_duplicates_junk_and_instability_are_explained(blank, stories):
    counts = stories.model[0].transform(stories.texts)
    model = make_pipeline(stories.model[0], NMF(4, max_iter=1000).fit(counts))
    model[-1].components_ = stories.model[-1].components_[[0, 1, 0, 2]] * np.c_[[1, 1, 1, 0]]
    stability = [0.9, 0.2, 0.9, 0]
    blank.open(TopicExplorer.from_estimator(model, stories.texts, stability=stability), "topic=0")
    overlap = np.sqrt(model[-1].components_[0] * model[-1].components_[1]).sum()
    assert blank.each(".neighbour .badge") == ["2", "1"]
    assert blank.each(".neighbour > span.figure") == ["1.00", f"{overlap:.2f}"]
    assert blank.each(".neighbour .flag") == ["near-duplicate"]
    assert "same words as topic 2" in blank.text("#notices")
    assert "0.90 stability" in blank.text("#facts")
    blank.select(1)
    assert blank.text("#notices").startswith("Unstable")
    blank.select(3)
    assert "Perhaps junk: no document uses it" in blank.text("#notices")


def test_keyboard_reaches_and_selects_topics(page):
    page.press(Keys.TAB * 9, Keys.ENTER)
    assert page.selected == [2]
    page.press(Keys.DOWN, Keys.DOWN)
    assert page.selected == [0]
    page.press(Keys.ESCAPE)
    assert page.selected == []
    page.find("#tab-overview").send_keys(Keys.RIGHT)
    assert page.find("#group").is_displayed()
    page.press(Keys.LEFT, Keys.TAB * 3, Keys.SPACE)
    assert page.selected == [0]


def test_keyboard_keeps_the_focus_and_the_lists_position(blank):
    corpus = make_topics(n_documents=200, n_topics=40, random_state=0)
    model = GibbsLDA(40, init=corpus.topics, max_iter=2, tol=0).fit(corpus.data)
    named = {"feature_names": corpus.feature_names}
    blank.open(TopicExplorer.from_estimator(model, corpus.data, **named))
    blank.find("#topics .topic").send_keys(Keys.DOWN * 12)
    (before,), height = blank.each("#topics", "node.scrollTop"), blank.focused.size["height"]
    blank.press(Keys.DOWN)
    (position,) = blank.each("#topics", "node.scrollTop")
    assert position - before == pytest.approx(height, abs=2)
    blank.press(Keys.UP, Keys.ENTER)
    assert blank.focused.get_attribute("data-topic") == str(blank.listed[12])
    assert blank.each("#topics", "node.scrollTop") == [position]

    for selector in '.sorters [data-sort="number"]', ".word", "#tab-table", "#table [data-sort]":
        control = blank.find(selector)
        control.send_keys(Keys.ENTER)
        assert blank.focused == control
        if selector == ".word":
            blank.press(Keys.ENTER)
        elif "number" in selector:
            assert blank.listed == list(range(40))
            assert blank.each("#topics", "node.scrollTop") == [position]

    blank.click("#tab-overview")
    neighbour = blank.find(".neighbour .topic-link")
    topic = int(neighbour.get_attribute("data-topic"))
    neighbour.send_keys(Keys.ENTER)
    assert (blank.selected, blank.focused) == ([topic], neighbour)
    blank.find("#deselect").send_keys(Keys.ENTER)
    assert blank.focused == blank.find(".heading")


def test_users_text_stays_text(blank):
    texts = pd.Series([f"{MARKUP} {MARKUP} cat \ud800", "tea tea milk"], [MARKUP, "b"], object)
    counts = CountVectorizer(analyzer=str.split, vocabulary=[MARKUP, "cat", "tea", "milk"])
    model = make_pipeline(counts, NMF(2)).fit(texts)
    topic = int(model.transform(texts)[0].argmax())
    model = edit_topics(model, names={topic: MARKUP})
    blank.open(TopicExplorer.from_estimator(model, texts, groups=[MARKUP, "b"], title=MARKUP))
    blank.select(topic)
    blank.press("/", "<img")
    assert blank.words[0] == MARKUP
    for selector in "h1", "mark", "#topics .topic-name", "#suggestions .word-text", ".group":
        assert blank.each(selector, "node.textContent.toWellFormed()")[0] == MARKUP
    assert blank.each(".source")[0] == f"Document {MARKUP}"
    blank.click("#tab-groups", "#tab-table", "#tab-edits")
    assert blank.text("#prevalence .group-link") == MARKUP
    assert blank.each("img, body script", "node.tagName") == ["SCRIPT", "SCRIPT"]
