"""Adding topics, against a refit on the old and the new texts together."""

from ..rows import Row
from .new_subjects import ESTIMATORS, divide, make, read


def learn_new_label(run, estimator, refit):
    """The batch is as large as the old corpus. Embeddings are given, which favours the refit."""
    from sklearn_topics import add_topics

    X, labels = read(run.corpus, estimator)
    old, batch, _ = divide(labels, run.seed)
    names = sorted(set(labels))
    old &= labels != names[-6 - run.seed % 10]
    model = make(run, estimator, len(names) - 1).fit(X[old])
    X = X[old | batch] if refit else X[batch]
    with run.timed():
        if refit:
            make(run, estimator, len(names)).fit(X)
        else:
            add_topics(model, X)


def rows(bench):
    for corpus in bench.corpora("stackoverflow", "newsgroups"):
        for estimator in ESTIMATORS:
            added, refit = (
                bench.measure(learn_new_label, corpus, estimator=estimator, refit=refit)
                for refit in (False, True)
            )
            yield Row(estimator, corpus.name, added.named("add_topics"), refit.named("refit"), 1)
