import shutil

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

from sklearn_topics import GibbsLDA

SUBJECTS = {
    "pets": "cat dog kitten puppy leash collar hamster parrot vet fur",
    "drinks": "tea coffee milk café juice cocoa kettle mug brew lemon",
    "space": "orbit moon rocket comet planet launch lunar probe star nebula",
}


@pytest.fixture(scope="session")
def stories():
    """Texts on three subjects of 20, 30 and 50 documents, and a model with them in that order."""
    rng = np.random.default_rng(0)
    subjects = np.repeat(list(SUBJECTS), [20, 30, 50])
    odds = 1 / np.arange(1, 14)
    texts = [
        " ".join(rng.choice(f"good {SUBJECTS[s]} new day".split(), 40, p=odds / odds.sum())) + "."
        for s in subjects
    ]
    counts = CountVectorizer().fit_transform(texts).toarray()
    start = np.array([counts[subjects == subject].sum(axis=0) for subject in SUBJECTS], float)
    model = make_pipeline(CountVectorizer(), GibbsLDA(3, init=start, max_iter=2, tol=0)).fit(texts)
    return Bunch(texts=texts, subjects=subjects, model=model)


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium with no network."""
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver (Debian's chromium and chromium-driver)")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # Chromium's own sandbox cannot start as root, as in a container.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-gpu"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        yield browser
