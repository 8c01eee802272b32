import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import TruncatedSVD
from subjects import fitted, topic_of, with_topics

from sklearn_topics.inspection import match_topics


def test_every_kind_of_model_matches_another(model):
    other = fitted("sklearn NMF")
    table = match_topics(model, other).set_index("topic")
    for subject, topic in topic_of(model).items():
        assert table.loc[topic, "match"] == topic_of(other)[subject]
    assert_allclose(match_topics(model, model)["similarity"], 1)


def test_words_are_paired_by_name_and_unshared_ones_count_against():
    table = match_topics(
        with_topics([[1, 1, 0, 0], [0, 0, 1, 1]]),
        with_topics([[1, 1, 0, 0, 0], [0, 0, 0, 0, 1], [0, 0, 1, 1, 0]]),
        feature_names=["cat", "dog", "tea", "milk"],
        other_feature_names=["milk", "tea", "dog", "wolf", "moon"],
    )
    assert table["match"].tolist() == [2, 0]
    assert 0.25 < table["similarity"][0] <= 0.5
    assert table["similarity"][1] == pytest.approx(1)


def test_common_words_do_not_make_unrelated_topics_similar():
    # Each topic gives 60% of its weight to the same ten words, and the rest to one of its own.
    topics = np.hstack([np.full((20, 10), 0.06), 0.4 * np.eye(20)])
    table = match_topics(with_topics(topics[:10]), with_topics(topics[[0, *range(11, 20)]]))
    assert_allclose(table["similarity"], [1] + [0] * 9, atol=1e-6)


def test_models_of_one_topic_are_compared_by_their_overlap():
    table = match_topics(with_topics([[1, 1, 0]]), with_topics([[0, 1, 1]]))
    assert_allclose(table["similarity"], 0.5)


def test_an_axis_matches_its_mirror_image():
    axes = np.array([[0.6, -0.8, 0], [0, 0, 1]])
    table = match_topics(with_topics(axes, TruncatedSVD), with_topics(-axes[::-1], TruncatedSVD))
    assert table["match"].tolist() == [1, 0]
    assert_allclose(table["similarity"], 1)


def test_different_vocabularies_need_words():
    with pytest.raises(ValueError, match="does not know its words"):
        match_topics(with_topics([[1, 1]]), with_topics([[1, 1, 1]]))
