"""The saved page, driven in a browser."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import edit_topics
from sklearn_topics.inspection import describe_topics, top_documents, top_words, topic_prevalence
from sklearn_topics.plot import TopicExplorer

MARKUP = "</script><!--<script><img/src=x/onerror=document.body.remove()>&amp;'\"<b>"


class Page(SimpleNamespace):
    def open(self, explorer, width=1280):
        explorer.save(self.folder / "page.html", documents=True)
        self.resize(width)
        self.browser.get((self.folder / "page.html").as_uri())

    def resize(self, width):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def select(self, topic):
        self.find(f'#topics [data-topic="{topic}"]').click()

    @property
    def words(self):
        return self.each("#words .word-text")

    @property
    def listed(self):
        return self.each("#topics [data-topic]", "Number(node.dataset.topic)")

    @property
    def selected(self):
        return self.each('#map [aria-pressed="true"]', "Number(node.dataset.topic)")

    @property
    def areas(self):
        areas = np.square(self.each("#map .disc", "Number(node.getAttribute('r'))"))
        return areas / areas.sum()


@pytest.fixture(scope="module")
def explorer(stories):
    return TopicExplorer.from_estimator(stories.model, stories.texts, groups=stories.subjects)


@pytest.fixture
def blank(browser, tmp_path):
    yield Page(browser=browser, folder=tmp_path)
    # Errors, and anything that the page tried to load, would be here.
    assert browser.get_log("browser") == []


@pytest.fixture
def page(blank, explorer):
    blank.open(explorer)
    return blank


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
    page.select(0)
    within, overall = (
        dict(zip(page.words, page.each(bars, "parseFloat(node.style.width)"), strict=True))
        for bars in ("#words .within", "#words .overall")
    )
    in_pets, in_all = (" ".join(stories.texts[:n]).count("good") for n in (20, 100))
    assert within["good"] / overall["good"] == pytest.approx(in_pets / in_all, abs=0.01)
    assert within["cat"] == pytest.approx(overall["cat"], rel=0.01)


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
    row = page.find(f"#words .word:nth-child({page.words.index('cat') + 1})")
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


def test_search_finds_the_topics_of_a_word(page):
    page.press("/", "CAFE")
    assert page.each("#suggestions .word-text") == ["café"]
    assert page.listed == [1]
    page.press(Keys.ENTER)
    assert page.selected == [1]
    page.find("#clear-word").click()
    assert page.listed == [2, 1, 0]
    page.press("/", "zebra")
    assert "No such word" in page.find("#suggestions").text


def test_top_documents_have_the_topics_words_marked(page, stories):
    page.select(2)
    expected = top_documents(stories.model, stories.texts, top_n=6, topic=2)
    assert page.each("#documents .source") == [f"Document {row}" for row in expected["document"]]
    assert page.each("#documents p") == expected["text"].tolist()
    assert {"orbit", "moon"} <= set(page.each("mark")) <= set(top_words(stories.model, 30)[2])


def test_exported_names_are_what_edit_topics_takes(page, stories):
    download = {"behavior": "allow", "downloadPath": str(page.folder)}
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", download)
    page.select(2)
    page.find("#rename").click()
    page.press('Étoiles / <i>"x"', Keys.ENTER)
    assert page.each("#topics .topic-name")[0] == 'Étoiles / <i>"x"'
    leaving = "return dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert not page.browser.execute_script(leaving)
    page.find("#export").click()
    assert page.browser.execute_script(leaving)
    path = page.folder / "topic_names.json"
    WebDriverWait(path, 20, 0.05).until(lambda path: path.exists() and path.stat().st_size)
    named = edit_topics(stories.model, **json.loads(path.read_text("utf-8")))
    assert named[-1].topic_names_.tolist() == ["", "", 'Étoiles / <i>"x"']

    page.open(TopicExplorer.from_estimator(named, stories.texts))
    assert page.each("#topics .topic-name")[0] == 'Étoiles / <i>"x"'


def test_keyboard_reaches_and_selects_topics(page):
    page.press(Keys.TAB * 8, Keys.ENTER)
    assert page.selected == [2]
    page.press(Keys.DOWN, Keys.DOWN)
    assert page.selected == [0]
    page.press(Keys.ESCAPE)
    assert page.selected == []
    page.press(Keys.TAB, Keys.SPACE)
    assert page.selected == [0]


def test_prevalence_by_group(page, stories):
    assert page.each("#prevalence .heat-labels > span") == ["drinks", "pets", "space"]
    page.find('#prevalence [data-topic="0"]').click()
    table = topic_prevalence(stories.model, stories.texts, stories.subjects).query("topic == 0")
    assert page.each("#prevalence .word-text")[0] == "pets"
    assert page.each("#prevalence .figure")[0] == f"{table['prevalence'].max():.1%}".replace(
        "100.0", "100"
    )


def test_prevalence_over_time(blank, stories):
    dates = pd.date_range("2024-01-01", periods=100, freq="3D")
    blank.open(TopicExplorer.from_estimator(stories.model, stories.texts, groups=dates, freq="M"))
    blank.select(2)
    heights = blank.each(".timeline circle", "node.cy.baseVal.value")
    assert len(heights) == 10
    assert heights[-1] < heights[0]
    assert blank.each(".timeline title")[0].startswith("Jan 2024: 0.")


def test_theme_follows_the_system_and_the_button(page):
    def is_dark():
        colour = page.each("body", "getComputedStyle(node).backgroundColor.match(/\\d+/g)")[0]
        return int(colour[0]) < 128

    for scheme in "dark", "light":
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        assert is_dark() == (scheme == "dark")
    page.find("#theme").click()
    assert is_dark()


@pytest.mark.parametrize("width", [340, 740])
def test_narrow_window_does_not_scroll_sideways(blank, explorer, width):
    blank.open(explorer, width)
    for _ in "overview", "topic":
        assert blank.each("html, main", "node.scrollWidth - node.clientWidth") == [0, 0]
        blank.select(0)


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
    for selector in "h1", "mark", "#topics .topic-name", "#suggestions .word-text", ".group span":
        assert blank.each(selector, "node.textContent.toWellFormed()")[0] == MARKUP
    assert blank.each(".source")[0] == f"Document {MARKUP}"
    assert blank.each("img, body script", "node.tagName") == ["SCRIPT", "SCRIPT"]


def test_two_pages_in_one_notebook_are_independent(blank, explorer, stories):
    other = TopicExplorer.from_estimator(stories.model, stories.texts, title=MARKUP)
    path = blank.folder / "notebook.html"
    path.write_text(f"<meta charset=utf-8>{explorer._repr_html_()}{other._repr_html_()}", "utf-8")
    blank.resize(1280)
    blank.browser.get(path.as_uri())
    blank.browser.switch_to.frame(0)
    blank.select(1)
    assert blank.words == top_words(stories.model, 30)[1]
    blank.browser.switch_to.default_content()
    blank.browser.switch_to.frame(1)
    assert (blank.selected, blank.listed, blank.each("h1")) == ([], [2, 1, 0], [MARKUP])
    blank.browser.switch_to.default_content()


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


def test_signed_topics_show_both_ends_and_no_slider(blank, stories):
    model = make_pipeline(CountVectorizer(), TruncatedSVD(3, random_state=0)).fit(stories.texts)
    blank.open(TopicExplorer.from_estimator(model, stories.texts))
    blank.select(1)
    assert blank.words[:10] == top_words(model)[1]
    assert blank.words[-1] == model[0].get_feature_names_out()[model[1].components_[1].argmin()]
    assert not blank.find("#relevance").is_displayed()
