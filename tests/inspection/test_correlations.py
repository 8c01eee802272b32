import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import draw_counts, topic_order
from subjects import TEXTS, with_topics

from sklearn_topics import NMF, ARTMTransformer, GibbsLDA
from sklearn_topics.inspection import topic_correlations


def correlations(amounts, estimator=ARTMTransformer):
    X = draw_counts(amounts)
    model = estimator(amounts.shape[1], random_state=0).fit(X)
    order = topic_order(model)
    return topic_correlations(model, X).to_numpy()[np.ix_(order, order)]


@pytest.mark.parametrize("estimator", [ARTMTransformer, GibbsLDA, NMF])
@pytest.mark.parametrize("n_topics", [3, 8])
def test_independent_topics_are_uncorrelated(n_topics, estimator):
    amounts = np.random.default_rng(0).gamma(np.linspace(0.2, 0.4, n_topics), size=(3000, n_topics))
    assert_allclose(correlations(amounts, estimator), np.eye(n_topics), atol=0.11)


def test_topics_that_go_together_or_avoid_each_other_are_found():
    rng = np.random.default_rng(0)
    amounts = rng.gamma(0.4, size=(3000, 7))
    amounts[:, :2] = rng.gamma(0.1, size=(3000, 2)) + rng.gamma(0.3, size=(3000, 1))
    amounts[::2, 2] = amounts[1::2, 3] = 0
    found = correlations(amounts)
    assert found[0, 1] > 0.5
    assert found[2, 3] < -0.08
    assert_allclose(found[4:], np.eye(7)[4:], atol=0.1)


def test_every_model_gives_a_symmetric_matrix(model):
    assert_allclose(topic_correlations(model, ["", *TEXTS]), np.eye(3), atol=0.1)


def test_an_unused_topic_has_no_correlations():
    table = topic_correlations(with_topics(np.eye(3)), [[1, 2, 0], [3, 1, 0]])
    assert table.isna().all().tolist() == [False, False, True]
    with pytest.raises(ValueError, match="several documents"):
        topic_correlations(with_topics(np.eye(3)), [[1, 2, 0]])
