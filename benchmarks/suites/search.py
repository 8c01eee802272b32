"""Searches from raw text: a grid of 4 topic counts by 3 folds, and select_n_topics."""

from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline

from ..job import peer
from ..rows import Row

GRID = {"topics__n_components": [5, 10, 20, 40]}


def count_vectorizer():
    return CountVectorizer(stop_words="english", min_df=5, max_df=0.5)


def folds(run, texts):
    return list(KFold(3, shuffle=True, random_state=run.seed).split(texts))


def our_search(run, vectorizer):
    from sklearn_topics import ARTMTransformer, coherence_scorer, perplexity_scorer
    from sklearn_topics.text import TopicVectorizer

    texts = run.corpus.texts
    counts = TopicVectorizer() if vectorizer == "TopicVectorizer" else count_vectorizer()
    search = GridSearchCV(
        Pipeline([("counts", counts), ("topics", ARTMTransformer(random_state=run.seed))]),
        GRID,
        scoring={"coherence": coherence_scorer, "perplexity": perplexity_scorer},
        refit=False,
        cv=folds(run, texts),
        n_jobs=run.threads,
    )
    with run.timed():
        search.fit(texts)


def our_selection(run):
    from sklearn_topics import TopicModel
    from sklearn_topics.model_selection import select_n_topics

    texts = run.corpus.texts
    with run.timed():
        result = select_n_topics(TopicModel(), texts, random_state=run.seed, n_jobs=run.threads)
    return {"topics chosen": result.n_components}


@peer("scikit-learn LDA", "scikit-learn", try_one_thread=False)
def sklearn_search(run):
    """By its own score alone, and a fold at a time, so that a time limit can cut it short."""
    texts = run.corpus.texts
    lda = LatentDirichletAllocation(random_state=run.seed)
    pipeline = Pipeline([("counts", count_vectorizer()), ("topics", lda)])
    waiting = folds(run, texts)
    for _ in run.timed_steps(len(waiting)):
        GridSearchCV(pipeline, GRID, refit=False, cv=[waiting.pop()], n_jobs=run.threads).fit(texts)


def rows(bench):
    for corpus in bench.corpora("newsgroups", "stackoverflow"):
        theirs = bench.measure(sklearn_search, corpus)
        for vectorizer, target in (("TopicVectorizer", 20), ("CountVectorizer", None)):
            mine = bench.measure(our_search, corpus, vectorizer=vectorizer)
            yield Row(f"Search with {vectorizer}", corpus.name, mine, theirs, target)
        yield Row("select_n_topics", corpus.name, bench.measure(our_selection, corpus))
