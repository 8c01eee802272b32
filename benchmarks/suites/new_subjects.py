"""Noticing a label that was left out, and adding topics for it."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from .. import ours
from ..rows import Row, at_least, mean_quality
from .embeddings import documents, embeddings

ESTIMATORS = ("ARTMTransformer", "PLSA", "GibbsLDA", "NMF", "EmbeddingTopics")
LEAST_AUC = {"stackoverflow": 0.8, "newsgroups": 0.7}
N_FAMILIAR_BATCHES = 10


def read(corpus, estimator):
    """The documents as the model takes them, and their labels."""
    from sklearn_topics.text import embed

    if estimator != "EmbeddingTopics":
        return np.array(corpus.texts, object), np.array(corpus.labels)
    texts, labels = documents(corpus)
    return embed(texts, embeddings=embeddings(corpus)), np.array(labels)


def make(run, estimator, n_topics):
    from sklearn_topics import TopicModel

    model = ours.make(run, estimator, n_topics)
    return model if estimator == "EmbeddingTopics" else TopicModel(model)


def divide(labels, seed):
    """Masks of the old documents, the batch, and a tenth that no model sees."""
    draws = np.random.default_rng(seed).random(len(labels))
    return draws < 0.45, (draws >= 0.45) & (draws < 0.9), draws >= 0.9


def leave_each_label_out(run, estimator):
    from sklearn_topics import add_topics
    from sklearn_topics.inspection import novelty

    X, labels = read(run.corpus, estimator)
    old, batch, unseen = divide(labels, run.seed)
    n_topics, figures = len(set(labels)), []
    for label in np.unique(labels):
        is_new = labels == label
        model = make(run, estimator, n_topics - 1).fit(X[old & ~is_new])
        refit = make(run, estimator, n_topics).fit(X[old & ~is_new | batch]).predict(X)
        after = add_topics(model, X[batch]).predict(X)
        best = np.argmax([f1_score(is_new[batch], refit[batch] == t) for t in range(n_topics)])
        figures.append(
            {
                "AUC": roc_auc_score(is_new[batch], novelty(model, X[batch])),
                "AUC unpooled": roc_auc_score(is_new[batch], novelty(model, X[batch], pool=False)),
                "F1": f1_score(is_new[batch], after[batch] >= n_topics - 1),
                "refit's F1": f1_score(is_new[batch], refit[batch] == best),
                "unseen F1": f1_score(is_new[unseen], after[unseen] >= n_topics - 1),
                "refit's unseen F1": f1_score(is_new[unseen], refit[unseen] == best),
                "others unmoved": np.mean((after == model.predict(X))[~is_new]),
            }
        )
    means = mean_quality(figures)
    return means | {"F1 over refit's": means["F1"] / means["refit's F1"]}


def show_nothing_new(run, estimator):
    """Each time with another division, and batches from 200 documents to nearly half of all."""
    from sklearn_topics import add_topics

    X, labels = read(run.corpus, estimator)
    n_topics, is_unchanged = len(set(labels)), []
    for seed, size in enumerate(np.geomspace(200, len(labels) / 2, N_FAMILIAR_BATCHES)):
        old, batch, _ = divide(labels, 100 + seed)
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(batch))[: int(size)]
        grown = add_topics(make(run, estimator, n_topics).fit(X[old]), X[rows])
        is_unchanged.append(len(grown.components_) == n_topics)
    return {"runs that add none": np.mean(is_unchanged)}


def rows(bench):
    for corpus in bench.corpora(*LEAST_AUC):
        for estimator in ESTIMATORS:
            goals = [
                at_least("AUC", LEAST_AUC[corpus.name]),
                at_least("F1 over refit's", 0.9),
                at_least("others unmoved", 0.95),
            ]
            for work, job, own_goals in (
                ("each label left out", leave_each_label_out, goals),
                ("nothing new", show_nothing_new, [at_least("runs that add none", 0.9)]),
            ):
                found = bench.measure(job, corpus, estimator=estimator, n_seeds=1)
                untimed = replace(found, values=[])
                yield Row(f"{estimator}, {work}", corpus.name, untimed, goals=own_goals)
