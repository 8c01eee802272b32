"""Browsers, and a driver for the page. A test is skipped if its browser is not installed."""

import csv
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from sklearn_topics.plot import TopicExplorer


class Page(SimpleNamespace):
    def open(self, explorer, fragment="", *, documents=True):
        explorer.save(self.folder / "page.html", documents=documents)
        self.browser.get("about:blank")
        self.browser.get(f"{(self.folder / 'page.html').as_uri()}#{fragment}")

    def resize(self, width, height=600):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return self.each(selector)[0]

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...node.cells].map(cell => cell.textContent)")

    def click(self, *selectors):
        for selector in selectors:
            self.find(selector).click()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def wait(self, condition, seconds=30):
        return WebDriverWait(self.browser, seconds, 0.02).until(lambda _: condition())

    def select(self, topic):
        self.click(f'#topics [data-topic="{topic}"]')

    def search(self, text):
        """Paste into the search box, and return the topics that are then listed."""
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, self.find("#search"), text)
        return self.listed

    def rename(self, topic, name):
        self.select(topic)
        self.click("#rename")
        self.press(name, Keys.ENTER)

    def download(self, selector):
        self.click(selector)

        def finished():
            paths = list(self.downloads.iterdir())
            is_whole = len(paths) == 1 and paths[0].suffix in (".csv", ".json")
            return is_whole and paths[0].stat().st_size and paths[0]

        path = self.wait(finished)
        text = path.read_text("utf-8-sig")
        path.unlink()
        return text

    def download_table(self, selector):
        return list(csv.DictReader(self.download(selector).splitlines(keepends=True)))

    @property
    def words(self):
        return self.each("#words .word-text")

    @property
    def listed(self):
        return self.each("#topics [data-topic]", "Number(node.dataset.topic)")

    @property
    def names(self):
        return dict(zip(self.listed, self.each("#topics .topic-name"), strict=True))

    @property
    def selected(self):
        return self.each('#topics [aria-current="true"]', "Number(node.dataset.topic)")

    @property
    def focused(self):
        return self.browser.switch_to.active_element

    @property
    def areas(self):
        areas = np.square(self.each("#map .disc", "Number(node.getAttribute('r'))"))
        return areas / areas.sum()


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def chromium(downloads):
    """Headless Chromium that can reach nothing but this machine."""
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver (Debian's chromium and chromium-driver)")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in "headless", "disable-dev-shm-usage", "disable-gpu", "disable-background-networking":
        options.add_argument(f"--{flag}")
    # Chromium's own sandbox cannot start as root, as in a container.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        behaviour = {"behavior": "allow", "downloadPath": str(downloads)}
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        yield browser


@pytest.fixture
def blank(chromium, downloads, tmp_path):
    """A wide Chromium window in the light theme, with nothing in its storage."""
    page = Page(browser=chromium, folder=tmp_path, downloads=downloads)
    page.resize(1100)
    page.prefer("light")
    yield page
    chromium.switch_to.default_content()
    chromium.execute_script("try { localStorage.clear() } catch {}")
    # Errors, and anything that the page tried to load, would be here.
    assert chromium.get_log("browser") == []


@pytest.fixture
def firefox(downloads, tmp_path):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (binary and driver):
        pytest.skip("needs Firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1280, 1000)
        yield Page(browser=browser, folder=tmp_path, downloads=downloads)


@pytest.fixture(scope="session")
def explorer(stories):
    """The stories by subject and by month. April and May have no documents."""
    days = pd.date_range("2024-01-01", "2024-12-31", freq="3D")
    return TopicExplorer.from_estimator(
        stories.model,
        stories.texts,
        groups=stories.subjects,
        dates=days[~days.month.isin([4, 5])][:100],
        freq="M",
        stability=[0.95, 0.2, 0.9],
    )


@pytest.fixture
def page(blank, explorer):
    blank.open(explorer)
    return blank
