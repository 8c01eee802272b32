"""Quality with defaults, by four measures."""

from .. import ours, peers
from ..rows import Row

PEERS = {"ARTMTransformer": peers.bigartm, "PLSA": peers.bigartm, "GibbsLDA": peers.tomotopy}


def rows(bench):
    corpora = "kos", "newsgroups", "stackoverflow"
    for corpus, n_topics, setting in bench.settings(*corpora, topics=(20,)):
        for estimator, peer in PEERS.items():
            mine = bench.measure(ours.fit, corpus, estimator=estimator, n_topics=n_topics)
            yield Row(estimator, setting, mine, bench.measure(peer, corpus, n_topics=n_topics))
