"""GibbsLDA with defaults beside variational LDA."""

from .. import ours, peers
from ..rows import Row, at_least, at_most

PEERS = {"scikit-learn, 10 passes": peers.sklearn_lda, "gensim, 5 passes": peers.gensim_lda}


def rows(bench):
    for corpus, n_topics, setting in bench.settings("kos", "newsgroups", topics=(20,)):
        gibbs = bench.measure(ours.fit, corpus, estimator="GibbsLDA", n_topics=n_topics)
        for work, job in PEERS.items():
            peer = bench.measure(job, corpus, n_topics=n_topics)
            goals = [at_most("perplexity"), at_least("NPMI", times=0.97)]
            yield Row(work, setting, gibbs, peer, target=2, goals=goals)
