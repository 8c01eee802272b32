"""Themes, narrow windows and accessibility."""

import shutil
import subprocess
from pathlib import Path

import pytest

VIEWS = [
    f"tab={tab}{topic}" for tab in ("overview", "groups", "time") for topic in ("", "&topic=1")
]
VIEWS += ["tab=table", "tab=edits&topic=0&search=cat"]


@pytest.fixture(scope="module")
def axe():
    """The source of axe-core, from wherever Node.js finds it."""
    command = ["node", "--print", "require.resolve('axe-core/axe.min.js')"]
    found = shutil.which("node") and subprocess.run(command, capture_output=True, text=True).stdout
    if not found:
        pytest.skip("needs npm's axe-core in a folder on NODE_PATH")
    return Path(found.strip()).read_text("utf-8")


def visit_views(page):
    """Show each view of a page that has edits of every kind, and then its pop-ups."""
    page.rename(0, "Pets of every kind, with a name that is far too long for its place")
    page.click("#merge", "#dialog .primary")
    page.select(next(topic for topic in page.listed if page.names[topic][0] != "P"))
    page.click("#drop")
    for view in VIEWS:
        page.browser.execute_script("location.hash = arguments[0]", view)
        yield view
    page.click("#search")
    page.press("\b\b")
    yield "suggestions"
    page.click("h1", "#merge")
    yield "dialog"


def test_theme_follows_the_system_and_the_button(page):
    def is_dark():
        colour = page.each("body", "getComputedStyle(node).backgroundColor.match(/\\d+/g)")[0]
        return int(colour[0]) < 128

    for scheme in "dark", "light":
        page.prefer(scheme)
        assert is_dark() == (scheme == "dark")
    page.find("#theme").click()
    assert is_dark()
    page.browser.refresh()
    assert is_dark()


def test_no_view_scrolls_sideways(page):
    for view in visit_views(page):
        for width in 740, 320:
            page.resize(width)
            assert page.each("html, main", "node.scrollWidth - node.clientWidth") == [0, 0], view


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (375, "dark")])
def test_axe_finds_nothing(axe, page, width, scheme):
    page.resize(width)
    page.prefer(scheme)
    page.browser.execute_script(axe)
    check = """return axe.run({resultTypes: ["violations"]}).then(({violations}) =>
        violations.map(({id, nodes}) => [id, nodes[0].html, nodes[0].failureSummary]))"""
    found = {view: page.browser.execute_script(check) for view in visit_views(page)}
    assert {view: faults for view, faults in found.items() if faults} == {}
