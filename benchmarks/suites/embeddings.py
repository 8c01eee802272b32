"""Embedding topics.

Both libraries cluster the same embeddings, which are made once in each run.
"""

import math
import pickle
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_mutual_info_score

from ..corpora import Corpus, make_vectorizer
from ..job import peer
from ..judge import npmi
from ..rows import Row, at_least, at_most, mean_quality

SAMPLE_SIZES = {"newsgroups": 5000}


@cache
def documents(corpus):
    """Texts and labels of the corpus or its sample, without the blank ones."""
    texts, labels = corpus.texts, corpus.labels
    rows = range(len(texts))
    if corpus.name in SAMPLE_SIZES:
        rows = np.random.default_rng(0).permutation(rows)[: SAMPLE_SIZES[corpus.name]]
    rows = [row for row in rows if texts[row].strip()]
    return [texts[row] for row in rows], [labels[row] for row in rows]


def embeddings(corpus):
    path = corpus.cache / "embeddings.npy"
    if not path.exists():
        from sklearn_topics.text import embed

        np.save(path, embed(documents(corpus)[0]).embeddings)
    return np.load(path)


def quality(corpus, topics, weights, words):
    """Outliers count as one group. Only the judge's words are ranked, so no stop word is."""
    texts, labels = documents(corpus)
    vectorizer = make_vectorizer()
    counts = vectorizer.fit_transform(texts).tocsc()
    columns = np.array([vectorizer.vocabulary_.get(word, -1) for word in words])
    weights, columns = weights[:, columns >= 0], columns[columns >= 0]
    tops = [columns[[i for i in np.argsort(-row)[:10] if row[i] > 0]] for row in weights]
    return {
        "AMI": adjusted_mutual_info_score(labels, topics),
        "NPMI": np.mean([npmi(top[None], counts) for top in tops if len(top) > 1]),
        "topics": len(weights),
        "left out": np.mean(np.asarray(topics) < 0),
    }


def fit(run, n_topics):
    from sklearn_topics import EmbeddingTopics
    from sklearn_topics.text import embed

    texts, vectors = documents(run.corpus)[0], embeddings(run.corpus)
    model = EmbeddingTopics(n_topics, random_state=run.seed, n_jobs=run.threads)
    with run.timed():
        topics = model.fit_predict(embed(texts, embeddings=vectors))
    return quality(run.corpus, topics, model.components_, model.vectorizer_.get_feature_names_out())


@peer("bertopic", "bertopic", try_one_thread=False)
def bertopic_fits(run, folder, n_runs):
    """All corpora in one process, since numba takes minutes to compile UMAP in each."""
    from bertopic import BERTopic
    from umap import UMAP

    warm_up = UMAP(n_components=5, metric="cosine", force_approximation_algorithm=True)
    warm_up.fit(np.random.default_rng(0).random((300, 20), np.float32))
    for corpus in (Corpus(Path(folder), name) for name in n_runs):
        texts, vectors = documents(corpus)[0], embeddings(corpus)
        seconds, qualities = [], []
        for _ in range(n_runs[corpus.name]):
            model = BERTopic()
            with run.timed():
                topics, _ = model.fit_transform(texts, vectors)
            words = model.vectorizer_model.get_feature_names_out()
            weights = model.c_tf_idf_[int(-1 in topics) :]
            seconds.append(run.seconds)
            qualities.append(quality(corpus, topics, weights.toarray(), words))
        save(corpus, "figures", {"values": seconds, "quality": mean_quality(qualities)})
        save(corpus, "model", (topics, weights, words))


def save(corpus, name, result):
    (corpus.cache / f"bertopic-{name}").write_bytes(pickle.dumps(result))


def load(corpus, name):
    return pickle.loads((corpus.cache / f"bertopic-{name}").read_bytes())


def time_encoding(run, encode, one_in):
    """Time every ``one_in``-th text in order of length, so that long ones have their share."""
    texts = documents(run.corpus)[0]
    chosen = sorted(texts, key=len)[one_in // 2 :: one_in]
    np.random.default_rng(0).shuffle(chosen)
    encode(["Load the model."])
    with run.timed():
        vectors = encode(chosen)
    run.share_done = len(chosen) / len(texts)
    return search_quality(chosen, vectors, encode)


def search_quality(texts, vectors, encode):
    """The mean reciprocal rank of each long text, sought by one of its sentences at random."""
    rng, queries = np.random.default_rng(0), {}
    for row, text in enumerate(texts):
        sentences = [s for s in re.split(r"(?<=[.?!])\s", text) if 10 <= len(s.split()) <= 30]
        if len(sentences) > 3:
            queries[row] = sentences[rng.integers(len(sentences))]
    if not queries:
        return {}
    cosines = encode(list(queries.values())) @ vectors.T
    own = cosines[np.arange(len(queries)), list(queries)]
    return {"search MRR": np.mean(1 / (cosines >= own[:, None]).sum(axis=1))}


def onnx_encode(run, one_in):
    from sklearn_topics.text import embed

    def encode(texts):
        return embed(texts, n_jobs=run.threads, verbose=0).embeddings

    return time_encoding(run, encode, one_in)


@peer("bertopic", "bertopic", try_one_thread=False)
def bertopic_encode(run, one_in):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    return time_encoding(run, model.encode, one_in)


class FixedLabels(BaseEstimator):
    def __init__(self, labels):
        self.labels = labels

    def fit_predict(self, X):
        return self.labels


def class_tfidf(run):
    """Our weights for the peer's clusters and words, against its own."""
    from sklearn.metrics import pairwise_distances_argmin

    from sklearn_topics import BERTopic
    from sklearn_topics.text import embed

    topics, theirs, words = load(run.corpus, "model")
    # The peer deletes all but ASCII letters, digits and spaces.
    texts = [
        re.sub("[^A-Za-z0-9 ]", "", re.sub("[\n\t]", " ", t)) for t in documents(run.corpus)[0]
    ]
    model = BERTopic(
        theirs.shape[0],
        reducer="passthrough",
        clusterer=FixedLabels(topics),
        vectorizer=CountVectorizer(vocabulary=words),
        diversity=0,
    )
    with run.timed():
        model.fit(embed(texts, embeddings=embeddings(run.corpus)))
    theirs = theirs.toarray()
    ours = model.components_[pairwise_distances_argmin(theirs, model.components_)]
    difference = np.max(np.abs(ours - theirs) / np.maximum(ours, 1e-12))
    # It truncates the mean class size A, which can change a weight by up to 1 / A of itself.
    mean_size = model.vectorizer_.transform(texts).sum() / len(set(topics))
    return {"difference over rounding": difference * mean_size}


def plus(fitting, encoding):
    """The time of both steps, and the quality of both."""
    values = [value + encoding.typical for value in fitting.values if encoding.values]
    notes = tuple(note.replace("'s time", "'s encoding") for note in encoding.notes)
    return replace(fitting, values=values, notes=notes, quality=fitting.quality | encoding.quality)


def rows(bench):
    goals = [at_least("AMI", plus=0.1), at_least("NPMI"), at_most("left out", 0)]
    is_full = bench.peer_seconds == math.inf
    encoding = {"one_in": 1 if is_full else 10, "n_seeds": 1}
    sizes = {}
    for corpus in bench.corpora("stackoverflow", "newsgroups"):
        # The encoder may have changed.
        (corpus.cache / "embeddings.npy").unlink(missing_ok=True)
        # Encoded here, since the peer's Python cannot run our encoder.
        sizes[corpus] = len(embeddings(corpus))
    if not sizes or bench.peer_quality_only:
        return
    fits = bench.measure(
        bertopic_fits,
        n_seeds=1,
        judged=False,
        folder=str(bench.data),
        # The peer's AMI varies by 0.04 from run to run, and a sample is cheap to repeat.
        n_runs={c.name: bench.n_seeds if is_full or c.name in SAMPLE_SIZES else 1 for c in sizes},
    )
    for corpus, size in sizes.items():
        setting = f"{corpus.name}, {size:,} texts"
        mine = bench.measure(fit, corpus, n_topics="auto")
        theirs = replace(fits, **load(corpus, "figures")) if fits.values else fits
        note = "the peer's compilation by numba is not counted"
        yield Row("EmbeddingTopics, after encoding", setting, mine, theirs, 10, goals, note)

        mine = plus(mine, bench.measure(onnx_encode, corpus, **encoding))
        theirs = plus(theirs, bench.measure(bertopic_encode, corpus, **encoding))
        note = "we read every word, and the peer reads its first 256 tokens"
        yield Row("EmbeddingTopics, from raw text", setting, mine, theirs, 3, note=note)

        if corpus.name == "stackoverflow":
            given = bench.measure(fit, corpus, n_topics=20)
            yield Row("EmbeddingTopics, K=20", setting, given, goals=[at_least("AMI", 0.7)])
        if fits.values:
            agreement = bench.measure(class_tfidf, corpus, n_seeds=1)
            goal = at_most("difference over rounding", 1)
            yield Row("c-TF-IDF of bertopic's clusters", setting, agreement, goals=[goal])
