"""LSI and NMF of TF-IDF weights."""

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from .. import ours
from ..job import peer
from ..rows import Row, at_least

CAPTURED = "% of norm captured"


def weights(run):
    return TfidfTransformer().fit_transform(run.corpus.train)


def captured(X, W, H):
    """The percentage of the squared norm of X that W @ H reconstructs."""
    W, H = np.asarray(W, float), np.asarray(H, float)
    reconstructed = 2 * np.vdot(X @ H.T, W) - np.vdot(W.T @ W, H @ H.T)
    return {CAPTURED: 100 * reconstructed / np.vdot(X.data, X.data)}


def our_fit(run, estimator, n_topics):
    X, model = weights(run), ours.make(run, estimator, n_topics)
    with run.timed():
        model.fit(X)
    return captured(X, model.transform(X), model.components_)


@peer("scikit-learn", "scikit-learn")
def sklearn_fit(run, estimator, n_topics):
    from sklearn import decomposition

    X, model = weights(run), getattr(decomposition, estimator)(n_topics, random_state=run.seed)
    with run.timed():
        W = model.fit_transform(X)  # Its fit does just this.
    return captured(X, W, model.components_)


@peer("gensim", "gensim")
def gensim_lsi(run, n_topics):
    """A sparse matrix is its fastest input: it is decomposed in one piece."""
    from gensim.models import LsiModel

    X = weights(run)
    columns, words = X.T.tocsc(), {word: str(word) for word in range(X.shape[1])}
    with run.timed():
        model = LsiModel(columns, n_topics, words, random_seed=run.seed)
    return captured(X, X @ model.projection.u, model.projection.u.T)


def rows(bench):
    goals = [at_least(CAPTURED)]
    for corpus, n_topics, setting in bench.settings(topics=(100,)):
        common = {"corpus": corpus, "n_topics": n_topics}
        mine = bench.measure(our_fit, estimator="LSI", **common)
        for name, theirs in [
            ("TruncatedSVD", bench.measure(sklearn_fit, estimator="TruncatedSVD", **common)),
            ("gensim", bench.measure(gensim_lsi, **common)),
        ]:
            yield Row(f"LSI ({name})", setting, mine, theirs, target=3, goals=goals)

    for corpus, n_topics, setting in bench.settings():
        common = {"corpus": corpus, "estimator": "NMF", "n_topics": n_topics}
        mine, theirs = bench.measure(our_fit, **common), bench.measure(sklearn_fit, **common)
        yield Row("NMF", setting, mine, theirs, target=5, goals=goals)
