"""Peak memory of the whole process during a fit."""

from .. import ours, peers
from ..rows import Row

NOTE = "Before the call we hold scikit-learn and the matrix; BigARTM keeps its input on disk"


def rows(bench):
    for corpus, n_topics, setting in bench.settings("imdb"):
        common = {"corpus": corpus, "n_topics": n_topics, "judged": False}
        for estimator, peer_job in (("PLSA", peers.bigartm), ("GibbsLDA", peers.tomotopy)):
            yield Row(
                f"{estimator} with defaults",
                setting,
                bench.measure(ours.fit, estimator=estimator, **common).memory(),
                bench.measure(peer_job, **common).memory(),
                target=1,
                note=NOTE,
            )
