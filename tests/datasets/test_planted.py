import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics.datasets import _planted, make_topics


@pytest.mark.parametrize("tokens_per_block", [2**22, 30_000])
def test_documents_follow_the_returned_truth(monkeypatch, tokens_per_block):
    monkeypatch.setattr(_planted, "TOKENS_PER_BLOCK", tokens_per_block)
    planted = make_topics(20, 30, 4, document_length=20_000, random_state=0)
    counts = planted.data.toarray()
    frequencies = counts / counts.sum(axis=1, keepdims=True)
    assert_allclose(frequencies, planted.mixtures @ planted.topics, atol=0.015)
    assert_allclose(counts.sum(axis=1).mean(), 20_000, rtol=0.01)
    assert planted.data.has_canonical_format
    assert planted.data.indices.dtype == np.int32


def test_a_seed_fixes_the_corpus():
    first, second, other = (make_topics(50, 40, 3, random_state=seed) for seed in (0, 0, 1))
    assert_array_equal(first.data.toarray(), second.data.toarray())
    assert (first.data != other.data).nnz


@pytest.mark.parametrize("shape", [(1, 1, 1), (30, 5, 8)])
def test_extreme_settings_leave_no_document_empty(shape):
    planted = make_topics(
        *shape, document_length=1, doc_topic_prior=1e-6, topic_word_prior=1e-6, random_state=0
    )
    assert_array_equal(planted.data.sum(axis=1), 1)
    assert_allclose(planted.topics.sum(axis=1), 1)
    assert_allclose(planted.mixtures.sum(axis=1), 1)


@pytest.mark.parametrize(
    "name",
    [
        "n_documents",
        "n_words",
        "n_topics",
        "document_length",
        "doc_topic_prior",
        "topic_word_prior",
    ],
)
def test_a_parameter_of_zero_is_refused_by_name(name):
    with pytest.raises(ValueError, match=name):
        make_topics(**{name: 0})
