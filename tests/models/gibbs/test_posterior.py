"""Each sampler beside the posterior found by enumeration.

The fast paths need thousands of tokens. So the corpus is many copies of a tiny one, each with
documents and words of its own. The copies meet only in the topics' totals, which hardly vary.
"""

from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from gibbs_priors import make_priors
from scipy.special import gammaln, softmax

from sklearn_topics._core._corpus import Corpus
from sklearn_topics._core._parallel import Workers
from sklearn_topics._models._priors import DocumentPrior
from sklearn_topics._models.gibbs import _grid
from sklearn_topics._models.gibbs._full import FullChain
from sklearn_topics._models.gibbs._importance import ImportanceChain

pytestmark = pytest.mark.usefixtures("instruction_set")
TINY = np.array([[2, 1, 0], [0, 1, 1]])
ALPHA, BETA, N_COPIES = np.array([0.3, 0.9]), 0.4, 3000


def exact_posterior(tiny, alpha):
    """The probability of every way to give each entry some of its tokens in topic 0."""
    firsts = np.array(list(product(*(range(n + 1) for n in tiny.ravel())))).reshape(-1, *tiny.shape)
    counts = np.stack([firsts, tiny - firsts], axis=-1)
    log_weights = (
        gammaln(counts.sum(axis=2) + alpha).sum(axis=(1, 2))
        + gammaln(counts.sum(axis=1) + BETA).sum(axis=(1, 2))
        - gammaln(counts + 1).sum(axis=(1, 2, 3))
    )
    totals, masses = counts.sum(axis=(1, 2)), np.ones(2)
    for _ in range(2000):
        posterior = softmax(log_weights - totals @ np.log(masses))
        masses += 0.05 * (posterior @ totals + BETA * tiny.shape[1] - masses)
    return posterior.reshape(tiny.ravel() + 1)


def frequencies(chain, tiny, read_tokens):
    visits = np.zeros(tiny.ravel() + 1)
    for sweep in range(120):
        chain.sweep()
        if sweep >= 60:
            documents, words, topics = read_tokens(chain)
            firsts = np.zeros((N_COPIES, *tiny.shape), int)
            np.add.at(firsts, (documents // 2, documents % 2, words // N_COPIES), topics == 0)
            np.add.at(visits, tuple(firsts.reshape(N_COPIES, -1).T), 1)
    return visits / visits.sum()


def problem(tiny):
    """A copy's words lie far apart, so that its tokens fall in different cells of the grid."""
    X = sp.hstack([sp.kron(sp.eye_array(N_COPIES), column[:, None]) for column in tiny.T])
    corpus = Corpus.from_matrix(X.tocsr())
    return corpus, None, make_priors(ALPHA, BETA, 2, corpus.n_words)


def grid_tokens(chain):
    documents, words, _, topics = chain._grid.tokens
    return documents, words, topics


def listed_tokens(chain):
    span, words = chain._words.tokens_of(slice(0, len(chain._words.starts) - 1))
    return chain._words.sources, words, chain._words.topics[span]


def distance(first, second):
    return np.abs(first - second).sum() / 2


@pytest.mark.parametrize(("n_groups", "n_jobs"), [(1, 1), (4, 3)])
def test_the_full_sampler_in_groups_and_on_threads(monkeypatch, n_groups, n_jobs):
    monkeypatch.setattr(_grid, "_count_groups", lambda work: n_groups)
    with Workers(n_jobs) as workers:
        chain = FullChain(*problem(TINY), [], np.random.default_rng(0), workers)
        found = frequencies(chain, TINY, grid_tokens)
    assert distance(found, exact_posterior(TINY, ALPHA)) < 0.01


def test_the_full_sampler_under_a_prior_for_each_document():
    alpha = np.array([[0.3, 0.9], [2, 0.2]])

    class ByDocument(DocumentPrior):
        def offsets(self, block):
            return np.tile(alpha, (N_COPIES, 1))

    corpus, start, priors = problem(TINY)
    priors = priors._replace(document=ByDocument(ALPHA))
    chain = FullChain(corpus, start, priors, [], np.random.default_rng(0), Workers(1))
    assert distance(frequencies(chain, TINY, grid_tokens), exact_posterior(TINY, alpha)) < 0.01


def importance_frequencies(tiny):
    with Workers(3) as workers:
        chain = ImportanceChain(*problem(tiny), np.random.default_rng(0), workers)
        return frequencies(chain, tiny, listed_tokens)


def test_the_importance_sampler_on_documents_of_ten_tokens():
    tiny = np.array([[8, 4], [2, 6]])
    assert distance(importance_frequencies(tiny), exact_posterior(tiny, ALPHA)) < 0.025


def test_on_shorter_ones_it_keeps_each_tokens_distribution():
    """Tokens that pick at the same time lose their dependence, so the joint one does differ."""
    found, exact = importance_frequencies(TINY), exact_posterior(TINY, ALPHA)
    firsts = np.indices(exact.shape).reshape(exact.ndim, -1)
    assert firsts @ found.ravel() == pytest.approx(firsts @ exact.ravel(), abs=0.015)
