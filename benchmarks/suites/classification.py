"""Topics as features for a classifier."""

from itertools import product

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .. import ours
from ..job import peer
from ..rows import Row, at_least

N_TOPICS = 50
# Each estimator gets what a TopicModel would give it. The other weightings are shown for contrast.
DEFAULTS = [(estimator, None) for estimator in ("ARTMTransformer", "PLSA", "GibbsLDA")]
DEFAULTS += [(estimator, "equal-variance") for estimator in ("LSI", "NMF")]
OTHERS = list(product(("LSI", "NMF"), ("log-entropy", "TF-IDF", None)))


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


def our_topics(run, estimator, weighting=None):
    from sklearn_topics import text

    weighers = {
        "equal-variance": text.EqualVarianceTransformer(),
        "log-entropy": text.LogEntropyTransformer(),
        "TF-IDF": TfidfTransformer(),
        None: None,
    }
    return accuracy(run, make_pipeline(weighers[weighting], ours.make(run, estimator, N_TOPICS)))


@peer("scikit-learn LDA", "scikit-learn", try_one_thread=False)
def sklearn_lda(run):
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(N_TOPICS, n_jobs=run.threads, random_state=run.seed)
    return accuracy(run, model)


def rows(bench):
    goals = [at_least("accuracy", plus=0.1), at_least("accuracy, scaled", plus=0.1)]
    for corpus in bench.corpora("newsgroups"):
        theirs = bench.measure(sklearn_lda, corpus)
        for estimator, weighting in DEFAULTS + OTHERS:
            mine = bench.measure(our_topics, corpus, estimator=estimator, weighting=weighting)
            work = f"{estimator} of {f'{weighting} weights' if weighting else 'counts'}"
            wanted = goals if (estimator, weighting) in DEFAULTS else []
            yield Row(work, f"{corpus.name}, K={N_TOPICS}", mine, theirs, goals=wanted)
