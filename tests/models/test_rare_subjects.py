import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics import adjusted_mutual_info_score, f1_score

from sklearn_topics import PLSA, ARTMTransformer, GibbsLDA
from sklearn_topics.datasets import make_topics


@pytest.mark.parametrize("kind", [ARTMTransformer, PLSA, GibbsLDA])
def test_a_distinct_subject_in_half_a_percent_of_titles_gets_a_topic(kind, referee):
    texts, labels = referee.load_texts("stackoverflow")
    rng = np.random.default_rng(0)
    rare = np.array([rng.permutation(16) < 4 for _ in range(25)])
    X = sp.block_diag([referee.count_words(texts[1::4])[0], rare], format="csr", dtype=float)
    topics = kind(28, random_state=0).fit_transform(X).argmax(axis=1)
    assert f1_score(np.arange(5025) >= 5000, topics == topics[-1]) > 0.8
    assert adjusted_mutual_info_score(labels[1::4], topics[:5000]) > 0.45


@pytest.mark.parametrize(("n_topics", "is_found"), [(16, True), (12, False)])
def test_a_rare_subject_takes_only_a_spare_topic(n_topics, is_found):
    planted = make_topics(4000, 2000, 12, document_length=30, random_state=0)
    rare = np.random.default_rng(0).multinomial(8, np.full(40, 1 / 40), 20)
    X = sp.block_diag([planted.data, rare], format="csr", dtype=float)
    topics = ARTMTransformer(n_topics, random_state=0).fit_transform(X).argmax(axis=1)
    assert (f1_score(np.arange(4020) >= 4000, topics == topics[-1]) > 0.8) == is_found
    assert adjusted_mutual_info_score(planted.mixtures.argmax(axis=1), topics[:4000]) > 0.7
