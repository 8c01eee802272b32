"""Search for similar documents."""

from .. import ours
from ..job import peer
from ..rows import Row

N_QUERIES = 100


def fitted(run, n_topics):
    """A model, and the documents to search."""
    X = run.corpus.train
    return ours.make(run, "PLSA", n_topics).fit(X[:5000]), X


def time_queries(run, search, queries):
    search(queries[0])  # Imports happen here, off the clock.
    with run.timed(n_calls=len(queries)):
        for query in queries:
            search(query)


def new_query(run, n_topics):
    """From word counts to a table of the ten nearest documents, with the default similarity."""
    from sklearn_topics.inspection import DocumentIndex

    model, X = fitted(run, n_topics)
    time_queries(run, DocumentIndex(model, X).query, [X[[row]] for row in range(N_QUERIES)])


def our_neighbours(run, n_topics):
    """The peers' work: the neighbours of an indexed document, by topics alone."""
    from sklearn_topics.inspection import DocumentIndex

    index = DocumentIndex(*fitted(run, n_topics), word_weight=0)
    time_queries(run, lambda row: index.query(document=row), range(N_QUERIES))


@peer("scikit-learn NearestNeighbors", "scikit-learn", try_one_thread=False)
def sklearn_neighbours(run, n_topics):
    from sklearn.neighbors import NearestNeighbors

    model, X = fitted(run, n_topics)
    weights = model.transform(X)
    index = NearestNeighbors(n_neighbors=10, metric="cosine").fit(weights)
    time_queries(run, index.kneighbors, weights[:N_QUERIES, None])


@peer("gensim MatrixSimilarity", "gensim", try_one_thread=False)
def gensim_neighbours(run, n_topics):
    from gensim.similarities import MatrixSimilarity

    model, X = fitted(run, n_topics)
    weights = model.transform(X)
    index = MatrixSimilarity(weights, num_best=10, num_features=n_topics)
    time_queries(run, index.__getitem__, weights[:N_QUERIES])


def rows(bench):
    for corpus, n_topics, setting in bench.settings("imdb", topics=(100,)):
        common = {"corpus": corpus, "n_topics": n_topics, "judged": False}
        yield Row("DocumentIndex, a new query", setting, bench.measure(new_query, **common))
        mine = bench.measure(our_neighbours, **common)
        for job in sklearn_neighbours, gensim_neighbours:
            other = bench.measure(job, **common)
            work = f"DocumentIndex, neighbours by topics ({other.label.split()[0]})"
            yield Row(work, setting, mine, other)
