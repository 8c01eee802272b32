"""Coherence over sliding windows."""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from .. import ours
from ..job import peer
from ..rows import Row

TOP_N = 10
WINDOWS = {"npmi": 10, "cv": 110}


def prepared(run, n_topics):
    """A model, its top words, and the same lists of tokens for every library."""
    from sklearn_topics.inspection import top_words

    words = run.corpus.words
    model = ours.make(run, "GibbsLDA", n_topics, feature_names=words, max_iter=20)
    model.fit(run.corpus.train)
    analyze = CountVectorizer(stop_words="english").build_analyzer()
    return model, top_words(model, TOP_N), [analyze(text) for text in run.corpus.texts]


def our_coherence(run, n_topics, measure):
    from sklearn_topics.metrics import coherence

    model, _, documents = prepared(run, n_topics)
    with run.timed():
        values = coherence(model, documents, measure, TOP_N, window=WINDOWS[measure])
    return {"coherence": values.mean()}


@peer("gensim", "gensim", try_one_thread=False)
def gensim_coherence(run, n_topics, measure):
    """Its dictionary is built off the clock. Its values differ, since it miscounts windows."""
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    _, topics, documents = prepared(run, n_topics)
    dictionary = Dictionary(documents)
    with run.timed():
        value = CoherenceModel(
            topics=topics,
            texts=documents,
            dictionary=dictionary,
            coherence={"npmi": "c_npmi", "cv": "c_v"}[measure],
            topn=TOP_N,
            processes=run.threads,
        ).get_coherence()
    return {"coherence": value}


@peer("tomotopy", "tomotopy", try_one_thread=False)
def tomotopy_coherence(run, n_topics, measure):
    """Its corpus, in which tokens are already numbers, is built off the clock."""
    from tomotopy.coherence import Coherence
    from tomotopy.utils import Corpus

    _, topics, documents = prepared(run, n_topics)
    corpus = Corpus()
    for tokens in filter(None, documents):
        corpus.add_doc(tokens)
    name = {"npmi": "c_npmi", "cv": "c_v"}[measure]
    with run.timed():
        targets = {word for words in topics for word in words}
        scorer = Coherence(corpus, name, WINDOWS[measure], targets)
        values = [scorer.get_score(words) for words in topics]
    return {"coherence": np.mean(values)}


def rows(bench):
    for corpus, n_topics, setting in bench.settings("newsgroups", "stackoverflow"):
        for measure, label in (("npmi", "NPMI"), ("cv", "C_v")):
            common = {"corpus": corpus, "n_topics": n_topics, "measure": measure}
            mine = bench.measure(our_coherence, **common)
            for job, target in ((gensim_coherence, 30), (tomotopy_coherence, 2)):
                theirs = bench.measure(job, **common)
                yield Row(f"{label} from tokens ({job.peer})", setting, mine, theirs, target)
