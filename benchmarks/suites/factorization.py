"""LSI and NMF of TF-IDF weights."""

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer

from .. import ours
from ..job import peer
from ..rows import Row, at_least
from .streaming import N_PASSES, batches

CAPTURED = "% of norm captured"


def weights(run, dense=False):
    X = TfidfTransformer().fit_transform(run.corpus.train)
    return X.toarray() if dense else X


def captured(X, W, H):
    """The percentage of the squared norm of X that W @ H reconstructs."""
    X, W, H = sp.csr_array(X), np.asarray(W, float), np.asarray(H, float)
    reconstructed = 2 * np.vdot(X @ H.T, W) - np.vdot(W.T @ W, H @ H.T)
    return {CAPTURED: 100 * reconstructed / np.vdot(X.data, X.data)}


def our_fit(run, estimator, n_topics, dense=False):
    X, model = weights(run, dense), ours.make(run, estimator, n_topics)
    with run.timed():
        model.fit(X)
    return captured(X, model.transform(X), model.components_)


@peer("scikit-learn", "scikit-learn")
def sklearn_fit(run, estimator, n_topics, dense=False):
    from sklearn import decomposition

    X = weights(run, dense)
    model = getattr(decomposition, estimator)(n_topics, random_state=run.seed)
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


def our_stream(run, n_topics):
    X, model = weights(run), ours.make(run, "LSI", n_topics)
    parts = batches(X)
    with run.timed():
        for batch in parts * N_PASSES:
            model.partial_fit(batch)
    return captured(X, model.transform(X), model.components_)


@peer("gensim", "gensim")
def gensim_stream(run, n_topics):
    from gensim.models import LsiModel

    X = weights(run)
    parts = [batch.T.tocsc() for batch in batches(X)]
    words = {word: str(word) for word in range(X.shape[1])}
    model = LsiModel(None, n_topics, words, random_seed=run.seed)
    with run.timed():
        for batch in parts * N_PASSES:
            model.add_documents(batch)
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

    for corpus, n_topics, setting in bench.settings("kos", topics=(100,)):
        common = {"corpus": corpus, "n_topics": n_topics, "dense": True}
        mine = bench.measure(our_fit, estimator="LSI", **common)
        theirs = bench.measure(sklearn_fit, estimator="TruncatedSVD", **common)
        yield Row(
            "LSI of a dense array (TruncatedSVD)", setting, mine, theirs, target=2, goals=goals
        )

    for corpus, n_topics, setting in bench.settings("newsgroups", topics=(100,)):
        common = {"corpus": corpus, "n_topics": n_topics, "n_seeds": 1}
        mine, theirs = bench.measure(our_stream, **common), bench.measure(gensim_stream, **common)
        yield Row("LSI, five streamed passes", setting, mine, theirs, target=3, goals=goals)

    for corpus, n_topics, setting in bench.settings():
        common = {"corpus": corpus, "estimator": "NMF", "n_topics": n_topics}
        mine, theirs = bench.measure(our_fit, **common), bench.measure(sklearn_fit, **common)
        yield Row("NMF", setting, mine, theirs, target=5, goals=goals)
