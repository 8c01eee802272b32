"""Counting words."""

from ..job import peer
from ..rows import Row, at_least, at_most


def count(run, vectorizer, method):
    texts = run.corpus.texts
    vectorizer.fit(texts if method == "transform" else texts[:200])
    with run.timed():
        getattr(vectorizer, method)(texts)


def topic_vectorizer(run, method, longest):
    from sklearn_topics.text import TopicVectorizer

    count(run, TopicVectorizer(ngram_range=(1, longest)), method)


@peer("CountVectorizer", "scikit-learn", try_one_thread=False)
def count_vectorizer(run, method, longest):
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(
        stop_words="english", min_df=5, max_df=0.5, ngram_range=(1, longest)
    )
    count(run, vectorizer, method)


def our_log_entropy(run):
    from sklearn_topics.text import LogEntropyTransformer

    X, transformer = run.corpus.train, LogEntropyTransformer()
    with run.timed():
        weighted = transformer.fit_transform(X)
    return {"sum of weights": float(weighted.sum())}


@peer("gensim", "gensim", try_one_thread=False)
def gensim_log_entropy(run):
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LogEntropyModel

    documents = list(Sparse2Corpus(run.corpus.train, documents_columns=False))
    with run.timed():
        weighted = list(LogEntropyModel(documents)[documents])
    return {"sum of weights": float(sum(weight for row in weighted for _, weight in row))}


def rows(bench):
    for corpus in bench.corpora("newsgroups", "stackoverflow"):
        for work, method, longest in (
            ("Learn and count words", "fit_transform", 1),
            ("Count words", "transform", 1),
            ("Learn and count words and bigrams", "fit_transform", 2),
        ):
            common = {"method": method, "longest": longest, "judged": False}
            ours = bench.measure(topic_vectorizer, corpus, **common)
            theirs = bench.measure(count_vectorizer, corpus, **common)
            yield Row(work, corpus.name, ours, theirs, target=5)

    for corpus in bench.corpora("kos"):
        ours = bench.measure(our_log_entropy, corpus)
        theirs = bench.measure(gensim_log_entropy, corpus)
        agreement = [
            at_least("sum of weights", times=0.9999),
            at_most("sum of weights", times=1.0001),
        ]
        yield Row("Log-entropy weights", corpus.name, ours, theirs, target=2, goals=agreement)
