"""Short texts: DMM beside topica's GSDMM, and beside our default model.

Every model gets the counts of our default vectorizer, and as many topics as there are labels or
three times as many. AMI compares each training document's main topic with its label.
"""

import warnings

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import adjusted_mutual_info_score

from .. import ours
from ..corpora import CACHE
from ..job import peer
from ..peers import token_lists
from ..rows import Row, at_least

# These corpora's texts are cut to their first words.
FIRST_WORDS = {"newsgroups": 30, "german": 30}


def planted(n_documents, n_subjects, length, skew, own_share, n_words=6000):
    """Subjects of skewed sizes. A word is the subject's, its family's, or common to all."""
    rng = np.random.default_rng(0)

    def zipf(size, power=1.0):
        weights = np.arange(1, size + 1) ** -power
        return weights / weights.sum()

    def vocabularies(count):
        topics = np.zeros((count, n_words))
        for topic in topics:
            topic[rng.choice(n_words, 50, replace=False, p=zipf(n_words, 0.5))] = zipf(50)
        return topics

    families = vocabularies(n_subjects // 8)[np.arange(n_subjects) % (n_subjects // 8)]
    topics = own_share * vocabularies(n_subjects) + 0.1 * families
    topics += (0.9 - own_share) * zipf(n_words)
    labels = np.sort(rng.choice(n_subjects, n_documents, p=zipf(n_subjects, skew)))
    blocks = [
        sp.csr_array(rng.multinomial(2 + rng.poisson(length - 2, size), topics[subject]))
        for subject, size in zip(*np.unique(labels, return_counts=True), strict=True)
    ]
    order = rng.permutation(n_documents)
    return sp.vstack(blocks, format="csr")[order], labels[order]


def counted(corpus):
    from sklearn_topics.text import TopicVectorizer

    texts = [" ".join(text.split()[: FIRST_WORDS.get(corpus.name)]) for text in corpus.texts]
    return sp.csr_array(TopicVectorizer().fit_transform(texts)), np.array(corpus.labels)


def save(name, counts, labels):
    """For the peer's Python, without the empty documents and columns that libraries differ on."""
    rows = np.flatnonzero(np.diff(counts.indptr))
    counts = counts[rows][:, np.unique(counts.indices)].astype(np.int64)
    CACHE.mkdir(parents=True, exist_ok=True)
    path = CACHE / f"short-{name}.npz"
    np.savez(path, counts.data, counts.indices, counts.indptr, labels[rows])
    return str(path), len(set(labels[rows]))


def load(path):
    with np.load(path) as file:
        *arrays, labels = file.values()
    return sp.csr_array(tuple(arrays)), labels


def quality(labels, weights):
    topics = np.asarray(weights).argmax(axis=1)
    return {"AMI": adjusted_mutual_info_score(labels, topics), "topics": len(set(topics))}


def fit(run, path, estimator, n_topics):
    counts, labels = load(path)
    ours.make(run, estimator, 2).fit(counts[:100])  # The peer's import is not timed either.
    model = ours.make(run, estimator, n_topics)
    with run.timed():
        model.fit(counts)
    return quality(labels, model.transform(counts))


@peer("topica GSDMM", "topica", try_one_thread=False)
def gsdmm(run, path, n_topics):
    """With its defaults: 30 sweeps on one thread, which is all that it can use."""
    import topica

    warnings.filterwarnings("ignore", "GSDMM used")
    counts, labels = load(path)
    documents = topica.Corpus.from_documents(list(token_lists(counts)))
    model = topica.GSDMM(n_topics, seed=run.seed)
    with run.timed():
        model.fit(documents)
    return quality(labels, model.doc_topic)


def corpora(bench):
    for corpus in bench.corpora("stackoverflow", "chinese", "newsgroups", "german"):
        cut = f", first {FIRST_WORDS[corpus.name]} words" if corpus.name in FIRST_WORDS else ""
        yield corpus.name + cut, *save(corpus.name, *counted(corpus))
    yield "planted, 2,500 texts", *save("few", *planted(2500, 100, 8, 1.0, 0.6))
    yield "planted, 11,000 texts", *save("many", *planted(11_000, 150, 6, 0.7, 0.6))


def rows(bench):
    for name, path, n_labels in corpora(bench):
        for n_topics in n_labels, 3 * n_labels:
            common, setting = {"path": path, "n_topics": n_topics}, f"{name}, K={n_topics}"
            mine = bench.measure(fit, estimator="DMM", **common)
            goals = [at_least("AMI")]
            yield Row("DMM", setting, mine, bench.measure(gsdmm, **common), 10, goals)
            if n_topics == n_labels:
                default = bench.measure(fit, estimator="ARTMTransformer", **common)
                yield Row("DMM beside our default", setting, mine, default, goals=goals)
