import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from subjects import MODELS, TEXTS, fitted

from sklearn_topics import NMF, PLSA, ARTMTransformer, GibbsLDA
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import novelty


@pytest.mark.parametrize("kind", MODELS)
def test_a_number_stands_alone_without_pooling(kind):
    texts = [*TEXTS[::10], "", "cat moon tea", "cat moon milk"]
    together = novelty(fitted(kind), texts, pool=False)
    alone = [novelty(fitted(kind), [text])[0] for text in texts]
    assert_allclose(together, alone, atol=1e-5)
    assert together[-3] == 0


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind != "embeddings"])
def test_unknown_words_count_against_a_document(kind):
    texts = ["cat cat dog cat", "cat cat flour yeast", "dough oven flour yeast"]
    assert (np.diff(novelty(fitted(kind), texts)) > 0).all()


def test_an_embedding_between_the_topics_is_novel():
    scores = novelty(fitted("embeddings"), [*TEXTS, "cat moon tea"])
    assert scores.argmax() == len(TEXTS)


@pytest.mark.parametrize("estimator", [ARTMTransformer, PLSA, GibbsLDA, NMF])
def test_a_subject_that_was_left_out_is_found_and_pooling_helps(estimator):
    rng = np.random.default_rng(0)
    topics = make_topics(10, 300, 6, random_state=0).topics
    topics[0] = 0.3 * topics[0] + 0.7 * topics[1]
    labels = rng.integers(6, size=1200)
    X = rng.multinomial(20, topics[labels] / topics[labels].sum(axis=1, keepdims=True))
    model = estimator(5, random_state=0).fit(X[:600][labels[:600] > 0])
    alone, pooled = (
        roc_auc_score(labels[600:] == 0, novelty(model, X[600:], pool=pool))
        for pool in (False, True)
    )
    assert 0.75 < alone < pooled
