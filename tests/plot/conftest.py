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
