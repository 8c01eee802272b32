import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.base import clone

from sklearn_topics import LSI, NMF, PLSA, ARTMTransformer, GibbsLDA
from sklearn_topics.datasets import make_topics
from sklearn_topics.regularizers import SmoothSparsePhi

X = make_topics(500, 200, 5, document_length=30, random_state=0).data
X = sp.csr_array(X[:, np.unique(X.indices)])
COLUMNS = np.sort(np.random.default_rng(0).choice(5000, X.shape[1], replace=False))
WIDE = sp.csr_array((X.data, COLUMNS[X.indices], X.indptr), (500, 5000))
MODELS = [
    *(
        kind(init=init)
        for kind in (PLSA, ARTMTransformer, GibbsLDA, NMF)
        for init in ("auto", "random")
    ),
    ARTMTransformer(n_background_topics=1),
    ARTMTransformer(regularizers=[("it", SmoothSparsePhi(0.1, relative=True))]),
    GibbsLDA(topic_word_prior=0.1, algorithm="importance"),
    LSI(),
]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_empty_columns_change_neither_a_fit_nor_a_stream(model):
    def learn(X):
        fitted = clone(model).set_params(n_components=6, random_state=0).fit(X[:300])
        return fitted.partial_fit(X[300:]) if hasattr(fitted, "partial_fit") else fitted

    narrow, wide = learn(X), learn(WIDE)
    assert wide.n_iter_ == narrow.n_iter_
    assert_allclose(wide.components_[:, COLUMNS], narrow.components_, atol=1e-5, rtol=1e-3)
    assert not np.delete(wide.components_, COLUMNS, axis=1).any()


def test_gibbs_keeps_its_start_and_seeds_in_their_columns():
    start, names = np.random.default_rng(0).random((3, 5000)), np.arange(5000).astype(str)
    start[:, np.setdiff1d(np.arange(5000), COLUMNS)] = 0
    parameters = {"seed_words": [names[COLUMNS[5:7]]], "max_iter": 10, "tol": 0, "random_state": 0}
    wide = GibbsLDA(3, init=start, feature_names=names, **parameters).fit(WIDE)
    narrow = GibbsLDA(3, init=start[:, COLUMNS], feature_names=names[COLUMNS], **parameters).fit(X)
    assert_allclose(wide.components_[:, COLUMNS], narrow.components_)
