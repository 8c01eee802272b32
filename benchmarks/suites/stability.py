"""The consensus of eight fits, and the stability of topics."""

import numpy as np
import scipy.sparse as sp

from .. import ours
from ..rows import Row, at_least, at_most
from .selection import DOCUMENTS, plant

# Two seeds either share their last topic or do not, so a few of them say little.
N_SEEDS = 8


def stability(run, estimator, kind, shuffle):
    from sklearn_topics.inspection import topic_stability

    X = plant(20, *DOCUMENTS[kind], skew=0, seed=run.seed).tocoo()
    rows, words = (np.repeat(index, X.data.astype(int)) for index in X.coords)
    if shuffle:
        words = np.random.default_rng(run.seed).permutation(words)
    X = sp.csr_array((np.ones(len(rows)), (rows, words)), X.shape)
    model = ours.make(run, estimator, 20).fit(X)
    with run.timed():
        values = topic_stability(model, X, n_jobs=run.threads)
    return {"mean": values.mean(), "least": values.min(), "greatest": values.max()}


def rows(bench):
    for corpus, n_topics, setting in bench.settings("kos", "newsgroups", topics=(20,)):
        for estimator, n_seeds in ("ARTMTransformer", N_SEEDS), ("GibbsLDA", 3), ("NMF", 3):
            common = {"estimator": estimator, "n_topics": n_topics, "n_seeds": n_seeds}
            pooled = bench.measure(ours.fit, corpus, n_init=8, **common)
            single = bench.measure(ours.fit, corpus, **common).named("n_init=1")
            # Half of the disagreement, where there is any to speak of, and no less than 0.97.
            least = float(np.clip((1 + single.quality.get("seed agreement", 0)) / 2, 0.97, 0.995))
            goals = [at_least("seed agreement", least), at_most("perplexity"), at_least("NPMI")]
            yield Row(f"{estimator}, n_init=8", setting, pooled, single, 1 / 8, goals)
    for estimator in "ARTMTransformer", "GibbsLDA", "NMF":
        for kind in "articles on a few topics", "titles":
            for shuffle, goal in (False, at_least("mean", 0.9)), (True, at_most("greatest", 0.3)):
                mine = bench.measure(
                    stability, estimator=estimator, kind=kind, shuffle=shuffle, n_seeds=1
                )
                setting = f"{'shuffled' if shuffle else 'planted'} {kind}, K=20"
                yield Row(f"topic_stability of {estimator}", setting, mine, goals=[goal])
