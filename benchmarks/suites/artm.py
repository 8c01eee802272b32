"""ARTM with defaults beside 30 passes of BigARTM without regularizers."""

from sklearn.metrics import adjusted_mutual_info_score

from .. import ours, peers
from ..judge import judge
from ..rows import Measurement, Row, at_least, at_most, mean_quality

GOALS = [
    at_least("NPMI", times=1.1),
    at_least("diversity", plus=0.05),
    at_least("zeros", 0.7),
    at_most("perplexity", times=1.03),
    at_most("dead topics", 0),
]


def fit_artm(run, n_topics, with_labels=False):
    X = run.corpus.train
    model = ours.make(run, "ARTMTransformer", n_topics)
    with run.timed():
        model.fit(X)
    if with_labels:
        main_topics = model.transform(X).argmax(axis=1)
        return {"AMI": adjusted_mutual_info_score(run.corpus.train_labels, main_topics)}
    return judge(model.components_, X, run.corpus.test) | {"dead topics": len(model.dead_topics_)}


def rows(bench):
    each = []
    for corpus, n_topics, setting in bench.settings("kos", "ap", "newsgroups", topics=(20, 50)):
        artm = bench.measure(fit_artm, corpus, n_topics=n_topics).named("ARTMTransformer")
        bigartm = bench.peer_quality(peers.bigartm, corpus, n_topics=n_topics)
        each.append(Row("Quality", setting, artm, bigartm))
        yield each[-1]
    if each:
        artm = Measurement("ARTMTransformer", quality=mean_quality([r.ours.quality for r in each]))
        bigartm = Measurement(bigartm.label, quality=mean_quality([r.peer.quality for r in each]))
        settings = "; ".join(row.setting for row in each)
        yield Row("Mean quality", "all", artm, bigartm, goals=GOALS, note=f"Over {settings}")

    for corpus, n_topics, setting in bench.settings("stackoverflow", topics=(20,)):
        artm = bench.measure(fit_artm, corpus, n_topics=n_topics, with_labels=True)
        yield Row("Main topic against labels", setting, artm, goals=[at_least("AMI", 0.6)])
