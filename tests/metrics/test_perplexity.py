import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import PLSA, perplexity_scorer
from sklearn_topics.datasets import make_topics
from sklearn_topics.metrics import perplexity


def lda_of(components):
    model = LatentDirichletAllocation(len(components))
    model.components_ = np.asarray(components, float)
    return model


@pytest.fixture(scope="module")
def planted():
    return make_topics(30, n_words=200, n_topics=3, random_state=0)


def test_a_uniform_model_has_the_size_of_its_vocabulary():
    X = np.random.default_rng(0).poisson(2, (20, 8))
    assert perplexity(lda_of(np.full((3, 8), 5)), X) == pytest.approx(8, rel=1e-5)


def test_repeating_the_documents_changes_nothing(planted):
    model, repeated = lda_of(planted.topics), sp.vstack([planted.data] * 10)
    assert perplexity(model, repeated) == pytest.approx(perplexity(model, planted.data), rel=1e-5)


def test_an_impossible_word_costs_a_finite_amount():
    model = lda_of([[3, 1, 0], [1, 3, 0]])
    assert perplexity(model, [[4, 2, 0]] * 5) < perplexity(model, [[4, 2, 1]] * 5) < np.inf


def test_one_procedure_scores_our_models_and_scikit_learns(planted):
    X = planted.data
    model = PLSA(3, random_state=0).fit(X)
    assert perplexity(model, X) == np.exp(-model.score(X)) == -perplexity_scorer(model, X)
    assert perplexity(lda_of(model.components_), X) == pytest.approx(perplexity(model, X), rel=1e-4)


def test_a_pipeline_takes_texts():
    texts = ["cat dog pet", "cat dog", "", "tea milk cup", "tea milk"]
    model = make_pipeline(CountVectorizer(), PLSA(2, random_state=0)).fit(texts)
    assert perplexity(model, iter(texts)) == model[-1].perplexity(model[0].transform(texts))


@pytest.mark.parametrize("estimator", [NMF, TruncatedSVD])
def test_models_without_probabilities_point_to_coherence(planted, estimator):
    with pytest.raises(ValueError, match="coherence"):
        perplexity(estimator(3, random_state=0).fit(planted.data), planted.data)


@pytest.mark.parametrize(
    ("X", "message"), [([[1, -1]], "Negative"), ([[1, 1, 1]], "3 columns"), ([[0, 0]], "no known")]
)
def test_bad_input(X, message):
    with pytest.raises(ValueError, match=message):
        perplexity(lda_of([[1, 1]]), X)
