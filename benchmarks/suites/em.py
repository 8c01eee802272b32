"""EM beside BigARTM."""

from .. import ours, peers
from ..rows import Row, at_least, at_most


def rows(bench):
    for corpus, n_topics, setting in bench.settings():
        bigartm = bench.measure(peers.bigartm, corpus, n_topics=n_topics)
        fixed = bench.measure(ours.fit, corpus, n_topics=n_topics, max_iter=30, **ours.FIXED_EM)
        yield Row(
            "EM, 30 passes of 10",
            setting,
            fixed,
            bigartm,
            target=20,
            goals=[at_most("perplexity", times=1.02)],
            note="The same algorithm from another random start, so perplexity may differ by 2%",
        )
        yield Row(
            "PLSA with defaults",
            setting,
            bench.measure(ours.fit, corpus, estimator="PLSA", n_topics=n_topics),
            bigartm,
            target=25,
            goals=[at_most("perplexity"), at_least("NPMI", times=0.97)],
        )
