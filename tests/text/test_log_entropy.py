import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_topics.text import LogEntropyTransformer


@parametrize_with_checks([LogEntropyTransformer()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_formula():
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
