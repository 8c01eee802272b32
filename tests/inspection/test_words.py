import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import rankdata
from sklearn.decomposition import TruncatedSVD
from subjects import SUBJECTS, topic_of, with_topics

from sklearn_topics._fitted._measures import frex, relevance, saliency
from sklearn_topics.inspection import top_words

PHI = np.random.default_rng(0).dirichlet(np.ones(30), 4)
SHARES = np.array([0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("method", ["probability", "relevance", "frex"])
def test_each_topic_shows_its_subject(model, method):
    found = top_words(model, 3, method=method)
    for subject, topic in topic_of(model).items():
        assert len(found[topic]) == 3
        assert set(found[topic]) <= set(SUBJECTS[subject])
        assert all(type(word) is str for word in found[topic])


def test_formulas_are_the_published_ones():
    marginal = SHARES @ PHI
    assert_allclose(relevance(PHI, SHARES, 0.3), 0.3 * np.log(PHI) + 0.7 * np.log(PHI / marginal))
    posterior = PHI * SHARES[:, None] / marginal
    information = (posterior * np.log(posterior / SHARES[:, None])).sum(axis=0)
    assert_allclose(saliency(PHI, SHARES), marginal * information)
    frequent, exclusive = rankdata(PHI, axis=1) / 30, rankdata(PHI / PHI.sum(axis=0), axis=1) / 30
    assert_allclose(frex(PHI, 0.3), 1 / (0.3 / frequent + 0.7 / exclusive))


def test_relevance_demotes_a_word_that_all_topics_use():
    model, words = with_topics([[5, 4, 0], [5, 0, 4]]), ["the", "cat", "tea"]
    by_probability = [["the", "cat"], ["the", "tea"]]
    assert top_words(model, feature_names=words) == by_probability
    options = {"method": "relevance", "feature_names": words}
    assert top_words(model, **options) == [["cat", "the"], ["tea", "the"]]
    assert top_words(model, frequency_weight=1, **options) == by_probability


@pytest.mark.parametrize("method", ["probability", "relevance", "frex"])
def test_words_of_no_positive_weight_are_left_out(method):
    model = with_topics([[0.8, -0.6, 0], [0, 0, 0]], TruncatedSVD)
    assert top_words(model, method=method, feature_names=list("abc")) == [["a"], []]


def test_modalities_are_listed_apart():
    model = with_topics([[0.9, 0.1, 0.5, 0.3, 0.2]])
    words = ["tags__pets", "tags__food", "text__cat", "text____init__", "text__dog"]
    assert top_words(model, feature_names=words) == [["cat", "__init__", "dog"]]
    assert top_words(model, modality="tags", feature_names=words) == [["pets", "food"]]
    with pytest.raises(ValueError, match=r"no modality 'tag'.*'tags', 'text'"):
        top_words(model, modality="tag", feature_names=words)


@pytest.mark.parametrize(
    "options",
    [{"top_n": 0}, {"method": "lift"}, {"frequency_weight": 0.5}],
    ids=lambda options: next(iter(options)),
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        top_words(with_topics([[1, 2]]), feature_names=["a", "b"], **options)
