import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_topics import NMF
from sklearn_topics.text import EqualVarianceTransformer, LogEntropyTransformer


@parametrize_with_checks([EqualVarianceTransformer(), LogEntropyTransformer()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_log_entropy_formula():
    X = np.array([[2, 1, 0], [2, 0, 0], [0, 0, 0]])
    # Over three documents ln(D + 1) is 2 ln 2, and word 0 has entropy ln 2.
    expected = np.array([[np.log(4) / 2, np.log(2), 0]])
    unseen = [[3, 1, 5]]
    assert_allclose(LogEntropyTransformer(norm=None).fit(X).transform(unseen).toarray(), expected)
    unit = LogEntropyTransformer().fit(X).transform([*unseen, [0, 0, 1]]).toarray()
    assert_allclose(unit, [[0.5**0.5, 0.5**0.5, 0], [0, 0, 0]])


def test_duplicates_and_stored_zeros_count_as_their_sum_and_stay_untouched():
    X = sp.csr_array(([1.0, 0.0, 2.0, 3.0, 1.0], [1, 2, 0, 1, 0], [0, 4, 5]), (2, 3))
    weighted = LogEntropyTransformer().fit_transform(X)
    assert X.data.tolist() == [1, 0, 2, 3, 1]
    expected = LogEntropyTransformer().fit_transform([[2, 4, 0], [1, 0, 0]])
    assert_allclose(weighted.toarray(), expected.toarray())


@pytest.mark.filterwarnings("error")
def test_equal_variance_formula():
    X = np.array([[2, 1, 0], [5, 0, 0], [1, 0, 0]])  # The seen words' mean frequency is 2.
    weighted = EqualVarianceTransformer(norm=None).fit(X).transform([[3, 1, 5]])
    assert_allclose(weighted.toarray(), [[np.log(4) * 0.4**0.5, np.log(2) * (2 / 3) ** 0.5, 0]])
    assert not EqualVarianceTransformer().fit(0 * X).weights_.any()


def test_equal_variance_keeps_common_words_from_taking_topics():
    rng = np.random.default_rng(0)
    labels = rng.integers(10, size=3000)
    subjects = np.kron(np.eye(10), np.full(500, 0.02))[labels]
    X = np.hstack([rng.poisson(subjects), 2 * (rng.random((3000, 10)) < 0.1)])

    def agreement(weigher):
        weights = NMF(10, random_state=0).fit_transform(weigher.fit_transform(X))
        return adjusted_rand_score(labels, weights.argmax(axis=1))

    assert agreement(LogEntropyTransformer()) < 0.3
    assert agreement(EqualVarianceTransformer()) > 0.6
