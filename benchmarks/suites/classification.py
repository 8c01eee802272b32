"""Topics as features for a classifier."""

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .. import ours
from ..job import peer
from ..rows import Row, at_least

N_TOPICS = 50


def accuracy(run, model):
    """Time the topics' fit; score logistic regression on a quarter of the documents, unseen."""
    X, X_test, y, y_test = train_test_split(
        run.corpus.train, run.corpus.train_labels, random_state=0
    )
    with run.timed():
        model.fit(X)
    features, test_features = model.transform(X), model.transform(X_test)
    plain = LogisticRegression(max_iter=1000)
    scaled = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return {
        "accuracy": plain.fit(features, y).score(test_features, y_test),
        "accuracy, scaled": scaled.fit(features, y).score(test_features, y_test),
    }


def our_topics(run, estimator, weighted):
    """LSI and NMF get the weights that a TopicModel would give them."""
    from sklearn_topics.text import LogEntropyTransformer

    model = ours.make(run, estimator, N_TOPICS)
    return accuracy(run, make_pipeline(LogEntropyTransformer(), model) if weighted else model)


@peer("scikit-learn LDA", "scikit-learn", try_one_thread=False)
def sklearn_lda(run):
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(N_TOPICS, n_jobs=run.threads, random_state=run.seed)
    return accuracy(run, model)


def rows(bench):
    goals = [at_least("accuracy", plus=0.1), at_least("accuracy, scaled", plus=0.1)]
    for corpus in bench.corpora("newsgroups"):
        theirs = bench.measure(sklearn_lda, corpus)
        for estimator in "ARTMTransformer", "PLSA", "GibbsLDA", "LSI", "NMF":
            weighted = estimator in ("LSI", "NMF")
            mine = bench.measure(our_topics, corpus, estimator=estimator, weighted=weighted)
            work = f"{estimator} of {'log-entropy weights' if weighted else 'counts'}"
            yield Row(work, f"{corpus.name}, K={N_TOPICS}", mine, theirs, goals=goals)
