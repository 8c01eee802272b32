"""Priors for tests that build a Gibbs chain themselves."""

import numpy as np

from sklearn_topics._models.gibbs._priors import Priors, document_prior


def make_priors(document, word, n_topics, n_words):
    learn_word = isinstance(word, str)
    word = np.full(n_words, 0.01 if learn_word else word, float)
    return Priors(document_prior(document, n_topics, 1), word, learn_word)
