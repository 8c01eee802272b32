"""A small corpus of three subjects, and every kind of model fitted to it."""

from functools import cache

import numpy as np
import scipy.sparse as sp
from sklearn import decomposition
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sklearn_topics
from sklearn_topics.inspection import top_words

SUBJECTS = {
    "pets": ["cat", "dog", "hamster", "rabbit", "parrot", "kitten"],
    "drinks": ["tea", "milk", "coffee", "juice", "water", "cocoa"],
    "space": ["moon", "orbit", "rocket", "comet", "planet", "star"],
}
LABELS = np.repeat(list(SUBJECTS), [30, 20, 10])
_rng = np.random.default_rng(0)
TEXTS = [
    " ".join(_rng.choice(SUBJECTS[label], 20, p=[0.4, 0.2, 0.1, 0.1, 0.1, 0.1])) for label in LABELS
]


_WORDS = [word for words in SUBJECTS.values() for word in words]
_VECTORS = np.repeat(np.eye(3, 8), 6, axis=0) + _rng.normal(0, 0.1, (18, 8))


def encode(texts):
    """A toy encoder: the sum of a vector for each word. It also knows "puppy", as a dog."""
    texts = [text.replace("puppy", "dog") for text in texts]
    return CountVectorizer(vocabulary=_WORDS).transform(texts) @ _VECTORS


def _after_counts(estimator):
    return make_pipeline(CountVectorizer(), estimator(3, random_state=0))


MODELS = {
    "ARTM": lambda: sklearn_topics.TopicModel(n_components=3, random_state=0),
    "PLSA": lambda: _after_counts(sklearn_topics.PLSA),
    "GibbsLDA": lambda: sklearn_topics.TopicModel(sklearn_topics.GibbsLDA(3), random_state=0),
    "LSI": lambda: _after_counts(sklearn_topics.LSI),
    "NMF": lambda: sklearn_topics.TopicModel(
        sklearn_topics.NMF(3), sklearn_topics.text.TopicVectorizer(weighting=None), random_state=0
    ),
    "embeddings": lambda: sklearn_topics.EmbeddingTopics(
        3, encoder=encode, words="ctfidf", random_state=0
    ),
    "sklearn LDA": lambda: make_pipeline(
        CountVectorizer(), decomposition.LatentDirichletAllocation(3, random_state=1)
    ),
    "sklearn NMF": lambda: _after_counts(decomposition.NMF),
    "sklearn SVD": lambda: _after_counts(decomposition.TruncatedSVD),
    "search": lambda: GridSearchCV(
        _after_counts(decomposition.NMF), {}, scoring=sklearn_topics.coherence_scorer, cv=2
    ),
}


@cache
def fitted(kind):
    return MODELS[kind]().fit(TEXTS)


def topic_of(model):
    """The number of each subject's topic."""
    firsts = [words[0] for words in top_words(model)]
    return {subject: firsts.index(words[0]) for subject, words in SUBJECTS.items()}


def with_topics(components, estimator=decomposition.NMF):
    """A model with exactly these topics."""
    components = np.array(components, float)
    model = estimator(len(components), random_state=0).fit(np.eye(components.shape[1]))
    model.components_ = components
    return model


def short_texts(n_documents, n_subjects):
    """Counts of six words a document, on subjects of skewed sizes with 15 words each."""
    rng = np.random.default_rng(0)
    sizes = rng.permutation(np.geomspace(1, 8, n_subjects))
    mixtures = rng.multinomial(1, sizes / sizes.sum(), n_documents)
    counts = rng.multinomial(6, rng.dirichlet(np.ones(15)), n_documents)
    return sp.csr_array(
        (mixtures[:, :, None] * counts[:, None].astype("f")).reshape(n_documents, -1)
    )


def _nested():
    """Three fields of 120 texts, with one, two and three subjects; and each text's labels."""
    rng = np.random.default_rng(0)
    subjects = np.repeat(["a0", "b0", "b1", "c0", "c1", "c2"], [120, 60, 60, 40, 40, 40]).tolist()
    letters = np.array(list("abcdefghijklmnopqrst"))

    def text(subject):
        own = subject[0] + "xyz"[int(subject[1])] + rng.choice(letters, 8)
        shared = subject[0] + "w" + rng.choice(letters, 10)
        return " ".join([f"field{subject[0]}"] * 2 + [*own, *shared])

    return [text(subject) for subject in subjects], [s[0] for s in subjects], subjects


NESTED = _nested()


def nested_encode(texts):
    """A toy encoder for those texts, which knows every word of them."""
    words = sorted(set(" ".join(NESTED[0]).split()))
    return CountVectorizer(vocabulary=words).transform(texts).toarray().astype(float)
