"""Counting words."""

from ..job import peer
from ..rows import Row, at_least, at_most

LANGUAGES = {"german": "de", "chinese": "zh"}


def count(run, vectorizer, method, tokenized):
    from sklearn.feature_extraction.text import CountVectorizer

    documents = run.corpus.texts
    if tokenized:
        documents = list(map(CountVectorizer().build_analyzer(), documents))
    vectorizer.fit(documents if method == "transform" else documents[:200])
    with run.timed():
        getattr(vectorizer, method)(documents)


def topic_vectorizer(run, method, longest=1, tokenized=False):
    from sklearn_topics.text import TopicVectorizer

    count(run, TopicVectorizer(ngram_range=(1, longest)), method, tokenized)


@peer("CountVectorizer", "scikit-learn", try_one_thread=False)
def count_vectorizer(run, method, longest=1, tokenized=False):
    """Outside English it is given our source of stop words, and for Chinese our segmenter."""
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(
        stop_words="english", min_df=5, max_df=0.5, ngram_range=(1, longest)
    )
    if language := LANGUAGES.get(run.corpus.name):
        from stopwordsiso import stopwords

        vectorizer.set_params(stop_words=sorted(stopwords(language)))
    if language == "zh":
        from rjieba import cut

        vectorizer.set_params(tokenizer=cut, token_pattern=None)
    if tokenized:
        vectorizer.set_params(preprocessor=unchanged, tokenizer=unchanged, token_pattern=None)
    count(run, vectorizer, method, tokenized)


def unchanged(document):
    return document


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
    for corpus in bench.corpora("newsgroups", "stackoverflow", *LANGUAGES):
        works = {"Learn and count words": {"method": "fit_transform"}}
        if corpus.name not in LANGUAGES:
            works |= {
                "Count words": {"method": "transform"},
                "Learn and count words and bigrams": {"method": "fit_transform", "longest": 2},
                "Learn and count token lists": {"method": "fit_transform", "tokenized": True},
            }
        for work, settings in works.items():
            ours = bench.measure(topic_vectorizer, corpus, judged=False, **settings)
            theirs = bench.measure(count_vectorizer, corpus, judged=False, **settings)
            yield Row(work, corpus.name, ours, theirs, target=5)

    for corpus in bench.corpora("kos"):
        ours = bench.measure(our_log_entropy, corpus)
        theirs = bench.measure(gensim_log_entropy, corpus)
        agreement = [
            at_least("sum of weights", times=0.9999),
            at_most("sum of weights", times=1.0001),
        ]
        yield Row("Log-entropy weights", corpus.name, ours, theirs, target=2, goals=agreement)
