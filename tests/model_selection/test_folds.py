import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV

from sklearn_topics import TopicModel
from sklearn_topics.datasets import make_topics
from sklearn_topics.model_selection import DocumentKFold

PLANTED = make_topics(150, 500, 5, document_length=40, random_state=0)
TEXTS = [" ".join(np.repeat(PLANTED.feature_names, row)) for row in PLANTED.data.toarray()]
COPIED = [f"{prefix} {text}" for prefix in ("", "", "RT ann", "RT bob") for text in TEXTS]


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.Series,
        lambda texts: [text.split() for text in texts],
        lambda texts: pd.DataFrame({"party": "left", "body": texts, "year": range(len(texts))}),
        lambda texts: CountVectorizer().fit_transform(texts),
        lambda texts: CountVectorizer().fit_transform(texts).toarray().tolist(),
        lambda texts: pd.DataFrame(CountVectorizer().fit_transform(texts).toarray()),
    ],
)
def test_exact_and_near_copies_share_a_fold(form):
    folds = list(DocumentKFold().split(form(COPIED)))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(600))
    for train, test in folds:
        assert (len(train), len(test)) == (400, 200)
        assert set(train % 150).isdisjoint(test % 150)


def test_a_named_column_is_the_one_compared():
    frame = pd.DataFrame({"title": ["cat", "tea", "moon"] * 2, "body": TEXTS[:6]})
    for _, test in DocumentKFold(text="title").split(frame):
        assert frame["title"][test].nunique() == 1


def test_folds_follow_the_seed_and_not_the_order():
    def first_fold(texts, seed):
        splitter = pickle.loads(pickle.dumps(DocumentKFold(random_state=seed)))
        return {texts[row] for row in next(splitter.split(texts))[1]}

    assert first_fold(TEXTS, 0) == first_fold(TEXTS[::-1], 0) != first_fold(TEXTS, 1)


def test_copies_do_not_mislead_a_search():
    model, grid = TopicModel(random_state=0), {"n_components": [5, 40]}
    assert GridSearchCV(model, grid, cv=3).fit(COPIED).best_params_ == {"n_components": 40}
    search = GridSearchCV(model, grid, cv=DocumentKFold()).fit(COPIED)
    assert search.best_params_ == {"n_components": 5}


def test_what_cannot_be_split_says_why():
    with pytest.raises(ValueError, match="not copies of each other; X has 2"):
        next(DocumentKFold().split(TEXTS[:2] * 5))
    with pytest.raises(ValueError, match="GroupKFold"):
        next(DocumentKFold().split(TEXTS, groups=range(150)))
