"""Streams that are sorted by subject."""

import pickle

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from .. import ours
from ..rows import Row, at_least, at_most

N_TOPICS = 20


def stream(run, estimator, is_sorted, batch_size):
    """One pass. Each seed has its own order of the subjects, and of the documents within them."""
    X, rng = run.corpus.train, np.random.default_rng(run.seed)
    names, labels = np.unique(run.corpus.train_labels, return_inverse=True)
    order = rng.permutation(len(labels))
    if is_sorted:
        order = order[np.argsort(rng.permutation(len(names))[labels[order]], kind="stable")]
    batches = [X[order[start : start + batch_size]] for start in range(0, len(order), batch_size)]
    model = ours.make(run, estimator, N_TOPICS)
    with run.timed():
        for batch in batches:
            model.partial_fit(batch)
    topics = model.transform(run.corpus.test).argmax(axis=1)
    return {
        "NMI": normalized_mutual_info_score(run.corpus.test_labels, topics),
        "saved MB": len(pickle.dumps(model)) / 1e6,
    }


def rows(bench):
    for corpus in bench.corpora("stackoverflow", "newsgroups"):
        for estimator in ("ARTMTransformer", "PLSA", "GibbsLDA"):
            for batch_size in (1000, 200):
                common = {"estimator": estimator, "batch_size": batch_size}
                yield Row(
                    f"{estimator}, batches of {batch_size:,}",
                    f"{corpus.name}, K={N_TOPICS}",
                    bench.measure(stream, corpus, is_sorted=True, **common).named("sorted"),
                    bench.measure(stream, corpus, is_sorted=False, **common).named("shuffled"),
                    goals=[at_least("NMI", times=0.9), at_most("saved MB", times=1.05)],
                    note="NMI of the held-out documents' main topics with their labels",
                )
