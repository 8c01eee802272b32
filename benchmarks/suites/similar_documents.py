"""Search for similar documents."""

from .. import ours
from ..job import peer
from ..rows import Row

N_QUERIES = 200


def fitted(run, n_topics):
    """A model, the documents to search, and queries."""
    X, test = run.corpus.train, run.corpus.test
    model = ours.make(run, "PLSA", n_topics).fit(X[:10_000])
    return model, X, [test[[row]] for row in test.getnnz(axis=1).nonzero()[0][:N_QUERIES]]


def our_query(run, n_topics, word_weight):
    """From word counts to a table of the ten nearest documents."""
    from sklearn_topics.inspection import DocumentIndex

    model, X, queries = fitted(run, n_topics)
    index = DocumentIndex(model, X, word_weight=word_weight)
    index.query(queries[0])  # pandas is imported here, off the clock.
    with run.timed(n_calls=len(queries)):
        for query in queries:
            index.query(query)


@peer("scikit-learn NearestNeighbors", "scikit-learn", try_one_thread=False)
def sklearn_query(run, n_topics):
    """With our topics, and the queries already transformed."""
    from sklearn.neighbors import NearestNeighbors

    model, X, queries = fitted(run, n_topics)
    index = NearestNeighbors(n_neighbors=10, metric="cosine").fit(model.transform(X))
    vectors = [model.transform(query) for query in queries]
    with run.timed(n_calls=len(queries)):
        for vector in vectors:
            index.kneighbors(vector)


@peer("gensim MatrixSimilarity", "gensim", try_one_thread=False)
def gensim_query(run, n_topics):
    """The same."""
    from gensim.similarities import MatrixSimilarity

    model, X, queries = fitted(run, n_topics)
    index = MatrixSimilarity(model.transform(X), num_best=10, num_features=n_topics)
    vectors = [list(enumerate(model.transform(query)[0])) for query in queries]
    with run.timed(n_calls=len(queries)):
        for vector in vectors:
            index[vector]


def rows(bench):
    for corpus, n_topics, setting in bench.settings("imdb"):
        common = {"corpus": corpus, "n_topics": n_topics, "judged": False}
        blended = bench.measure(our_query, word_weight="auto", **common)
        yield Row("DocumentIndex, one query by topics and words", setting, blended)
        mine = bench.measure(our_query, word_weight=0, **common)
        for job in sklearn_query, gensim_query:
            other = bench.measure(job, **common)
            work = f"DocumentIndex, one query by topics ({other.label.split()[0]})"
            yield Row(work, setting, mine, other)
