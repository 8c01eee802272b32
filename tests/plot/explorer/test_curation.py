"""Renaming, merging and dropping on the page, and keeping that work."""

import json

import pytest
from selenium.webdriver import ActionChains, Keys

from sklearn_topics import edit_topics
from sklearn_topics.plot import TopicExplorer

NO_EDITS = {"names": {}, "drop": [], "merge": []}


def exported(page):
    page.click("#tab-edits")
    return json.loads(page.download("#export"))


def import_file(page, text):
    (page.folder / "edits.json").write_text(text, "utf-8")
    page.browser.execute_script("toast.textContent = ''")
    page.find("#import-file").send_keys(str(page.folder / "edits.json"))
    page.wait(lambda: page.text("#toast") or page.each("dialog[open]"))


@pytest.mark.parametrize("browser", ["blank", "firefox"], ids=["chromium", "firefox"])
def test_main_path_from_a_search_to_an_edited_model(request, browser, explorer, stories):
    page = request.getfixturevalue(browser)
    page.open(explorer)
    page.press("/", "Orbit!", Keys.ENTER)
    assert (page.selected, page.words[1]) == ([2], "orbit")
    assert "orbit" in page.each("mark")
    page.click("#clear-search", "#tab-time")
    assert len(page.each(".timeline .line")) == 2
    page.rename(2, 'Étoiles / <i>"x"')
    page.click("#tab-overview", '[data-merge="0"]')
    page.select(1)
    page.click("#drop")
    page.browser.refresh()
    assert page.selected == [1]
    assert page.each("#topics .flag.edit") == ["merged with 0", "dropped", "merged with 2"]
    edits = exported(page)
    assert edits == {"names": {"2": 'Étoiles / <i>"x"'}, "drop": [1], "merge": [[0, 2]]}

    edited = edit_topics(stories.model, **edits)
    page.open(TopicExplorer.from_estimator(edited, stories.texts))
    assert page.names == {0: 'Étoiles / <i>"x"'}
    assert exported(page) == NO_EDITS


def test_escape_restores_the_old_name_and_leaving_the_box_keeps_the_new(page):
    page.rename(2, "Space")
    page.click("#rename")
    page.press("Oops", Keys.ESCAPE)
    assert (page.names[2], page.find("#name").get_property("value")) == ("Space", "Space")
    assert page.selected == [2]
    page.click("#rename")
    page.press("Stars")
    page.select(0)
    assert (page.names[2], page.selected) == ("Stars", [0])
    page.click("#rename")
    page.press("Still typing")
    page.browser.refresh()
    assert page.names[0] == "Still typing"


def test_one_name_for_two_topics_asks_to_rename_or_merge(page, stories):
    page.rename(0, "Home")
    page.rename(1, "Home")
    assert page.find("#dialog-title").text == "Topic 0 is already named “Home”"
    page.press(Keys.ENTER, "Hearth", Keys.ENTER)
    assert page.names[1] == "Hearth"
    page.rename(1, "Home")
    page.press(Keys.ESCAPE)
    assert page.names[1] == "Hearth"
    page.rename(1, "Home")
    page.click("#dialog-answers :nth-child(2)")
    assert edit_topics(stories.model, **exported(page))[-1].topic_names_.tolist() == ["Home", ""]


def test_edits_that_edit_topics_would_refuse_are_refused(page):
    page.rename(0, "Home")
    page.click("#drop")
    page.rename(1, "Home")
    page.select(0)
    page.click("#drop")
    assert "would share the name “Home”" in page.find("#dialog").text
    page.press(Keys.ESCAPE)
    for topic in 1, 2:
        page.select(topic)
        page.click("#drop")
    assert "must remain" in page.find("#dialog").text
    page.press(Keys.ESCAPE)
    assert exported(page)["drop"] == [0, 1]


def test_undo_and_redo_outlive_a_reload(page):
    page.rename(0, "Pets")
    page.click("#merge", "#dialog .primary", "#tab-edits", "#reset")
    assert exported(page) == NO_EDITS
    page.browser.refresh()
    page.click("#undo")
    assert page.each("#edits .flag") == ["Renamed", "Merged"]
    ActionChains(page.browser).key_down(Keys.CONTROL).send_keys("zzz").key_up(
        Keys.CONTROL
    ).perform()
    assert page.each("#edits .flag") == []
    page.click("#redo", "#redo", '[data-reverse="Renamed"]')
    assert page.each("#edits .flag") == ["Merged"]


def test_import_means_what_edit_topics_means(blank, stories):
    model = edit_topics(stories.model, names=["pets", "2", ""])
    blank.open(TopicExplorer.from_estimator(model, stories.texts))
    for edits in (
        {"merge": ["pets", 1]},
        {"names": {"2": "drinks"}, "drop": "pets"},
        {"names": ["", "2", "space"], "drop": [False, True, False], "merge": None},
        {"names": ["a", "2", "b"], "merge": [[2, 0]]},
    ):
        import_file(blank, json.dumps(edits))
        given, again = (edit_topics(model, **each)[-1] for each in (edits, exported(blank)))
        assert again.topic_names_.tolist() == given.topic_names_.tolist()
        assert (again.components_ == given.components_).all()
        assert set(filter(None, given.topic_names_)) <= set(blank.names.values())


def test_a_bad_file_is_explained_and_loses_nothing(page):
    page.rename(0, "Pets")
    for text, reason in {
        "topic,name": "not a JSON file",
        '{"0": "Pets"}': "only keys are names, drop and merge",
        '{"drop": [3]}': "no topic 3",
        '{"names": {"1": 5}}': "must be a string",
        '{"drop": [1], "merge": [[1, 2]]}': "more than once",
    }.items():
        import_file(page, text)
        assert reason in page.text("#dialog")
        page.press(Keys.ESCAPE)
    assert exported(page) == NO_EDITS | {"names": {"0": "Pets"}}


def test_without_storage_the_page_asks_before_it_closes(page):
    may_leave = "return dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    page.rename(0, "Pets")
    assert page.browser.execute_script(may_leave)
    page.browser.execute_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.rename(1, "Drinks")
    assert "Export your edits" in page.text("#toast")
    assert not page.browser.execute_script(may_leave)
    assert exported(page)["names"] == {"0": "Pets", "1": "Drinks"}
    assert page.browser.execute_script(may_leave)


def test_pages_in_one_notebook_share_only_the_edits_of_one_model(blank, explorer, stories):
    other = TopicExplorer.from_estimator(edit_topics(stories.model, names={2: "x"}), stories.texts)
    frames = "".join(each._repr_html_() for each in (explorer, other, explorer))
    (blank.folder / "notebook.html").write_text(f"<meta charset=utf-8>{frames}", "utf-8")
    address = (blank.folder / "notebook.html").as_uri()

    def enter(frame):
        blank.browser.switch_to.default_content()
        blank.browser.switch_to.frame(frame)

    blank.browser.get(address)
    enter(0)
    blank.rename(1, "Drinks")
    blank.search("tea")
    enter(2)
    blank.wait(lambda: blank.names[1] == "Drinks")
    assert (blank.selected, blank.listed) == ([], [2, 1, 0])
    blank.rename(0, "Pets")
    enter(1)
    assert not {"Drinks", "Pets"} & set(blank.names.values())
    assert blank.browser.current_url == address
    blank.browser.refresh()
    enter(0)
    assert (blank.names[0], blank.names[1]) == ("Pets", "Drinks")
