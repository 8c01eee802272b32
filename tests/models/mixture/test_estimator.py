import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.model_selection import GridSearchCV

from sklearn_topics import DMM, TopicModel, edit_topics
from sklearn_topics._core import _corpus
from sklearn_topics._models.mixture import _posterior, _solver
from sklearn_topics._models.mixture._topics import Priors, counts_from_topics, topics_from_counts


def planted(n_documents, n_topics, length=8, skew=0.0, n_words=1500, concentration=0.01):
    """Counts in which a document has one subject, and a fifth of its words are common to all."""
    rng = np.random.default_rng(0)
    sizes, common = np.arange(1.0, n_topics + 1) ** -skew, 1 / np.arange(1, n_words + 1)
    labels = rng.choice(n_topics, n_documents, p=sizes / sizes.sum())
    topics = rng.dirichlet(np.full(n_words, concentration), n_topics)
    topics = 0.8 * topics + 0.2 * common / common.sum()
    return sp.csr_array(rng.multinomial(length, topics[labels])), labels, topics


@pytest.fixture(scope="module")
def titles():
    return planted(1500, 6)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(_corpus, "_SAMPLE_DOCUMENTS", 300)
    monkeypatch.setattr(_solver, "_SAMPLE_ENTRIES", 1)
    monkeypatch.setattr(_posterior, "task_blocks", lambda corpus, work: corpus.blocks(400))


def labels_of(model, X):
    return model.transform(X).argmax(axis=1)


def test_transform_is_bayes_rule(titles):
    X = titles[0]
    model = DMM(6, random_state=0).fit(X)
    X = X[:50, :].multiply(X.sum(axis=0) > 0)
    unigram = model.word_totals_ / model.word_totals_.sum()
    topics = model.components_ + model.word_shrinkage_ * (unigram - model.components_)
    logits = X @ np.log(topics.T + 1e-300) + np.log(model.doc_topic_prior_)
    assert_allclose(model.transform(X), softmax(logits, axis=1), atol=1e-5)


@pytest.mark.parametrize("length", [6, 15, 300])
@pytest.mark.parametrize("n_components", [5, 15, 60])
def test_the_subjects_are_found_and_the_surplus_dies(n_components, length):
    X, labels, _ = planted(1000, 5, length)
    model = DMM(n_components, random_state=0).fit(X)
    weights = model.transform(X)
    # Among the shortest texts, a few that share rare words by chance can keep a topic.
    assert 5 <= n_components - len(model.dead_topics_) <= (7 if length == 6 else 5)
    assert ami(labels, weights.argmax(axis=1)) > 0.95
    assert not weights[:, model.dead_topics_].any()
    for topic in model.components_[model.dead_topics_]:
        assert_allclose(topic, X.sum(axis=0) / X.sum(), atol=1e-7)


def test_many_subjects_of_skewed_sizes():
    X, labels, _ = planted(4000, 100, skew=1, n_words=3000, concentration=0.005)
    found = labels_of(DMM(100, random_state=0).fit(X), X)
    assert ami(labels, found) > 0.94
    subjects = np.flatnonzero(np.bincount(labels) >= 20)
    own_topics = {np.bincount(found[labels == subject]).argmax() for subject in subjects}
    assert len(own_topics) > 0.95 * len(subjects) > 30


def test_a_word_in_nearly_every_document_does_not_take_the_start(titles):
    X, labels, _ = titles
    for share in 0.6, 1:
        column = np.random.default_rng(0).random((len(labels), 1)) < share
        wider = sp.hstack([X, column], format="csr")
        assert ami(labels, labels_of(DMM(6, random_state=0).fit(wider), wider)) > 0.97


def test_copies_do_not_become_topics(titles):
    X, labels, _ = titles
    rows = np.arange(len(labels)).repeat(np.random.default_rng(0).zipf(2, len(labels)).clip(2, 300))
    model = DMM(30, random_state=0).fit(X[rows])
    assert len(model.dead_topics_) == 24
    assert ami(labels, labels_of(model, X)) > 0.97
    assert model.topic_totals_.sum() == pytest.approx(X[rows].sum())


def test_the_scale_of_weights_and_empty_columns_change_nothing(titles):
    X, labels, _ = titles
    weights = TfidfTransformer().fit_transform(X)
    model = DMM(6, random_state=0)
    expected = model.fit_transform(weights)
    assert ami(labels, expected.argmax(axis=1)) > 0.97
    assert_allclose(model.fit_transform(weights / 1024), expected, atol=1e-5)
    wide = sp.hstack([weights, sp.csr_array((len(labels), 50_000))], format="csr")
    assert_allclose(model.fit_transform(wide), expected, atol=1e-5)


def test_a_larger_word_prior_leaves_fewer_topics():
    X = planted(1000, 40, skew=1)[0]
    dead = [len(DMM(40, topic_word_prior=b, random_state=0).fit(X).dead_topics_) for b in (0.01, 1)]
    assert dead[0] + 10 < dead[1]


def test_max_iter_and_tol(titles):
    assert DMM(6, max_iter=30, tol=0).fit(titles[0]).n_iter_ == 30
    with pytest.warns(ConvergenceWarning):
        model = DMM(6, max_iter=2, init="random", random_state=0).fit(titles[0])
    model.set_params(warm_start=True, max_iter=100).fit(titles[0])
    assert model.n_iter_ == len(model.history_["perplexity"]) > 2
    assert model.history_["perplexity"][-1] < model.history_["perplexity"][0]


def test_init_and_seed_words_fix_the_order_of_the_topics(titles):
    X, labels, topics = titles
    assert np.mean(labels_of(DMM(6, init=topics).fit(X), X) == labels) > 0.98
    names = [f"w{i}" for i in range(X.shape[1])]
    seeds = {7: [names[topics[2].argmax()]], 0: [names[topics[4].argmax()]]}
    model = DMM(8, seed_words=seeds, feature_names=names, random_state=0).fit(X)
    for _ in range(2):
        found = labels_of(model, X)
        assert np.mean((found == 7) == (labels == 2)) > 0.99
        assert np.mean((found == 0) == (labels == 4)) > 0.99
        model.partial_fit(X)


@pytest.mark.parametrize("seeds", [[], [(1, np.array([2, 3]))]])
def test_counts_come_back_from_the_topics(seeds):
    counts = np.random.default_rng(0).gamma(0.3, 10, (20, 4))
    counts[5], counts[:, 3] = 0, 0
    priors = Priors(0.05, 0.1, seeds, 0.5)
    topics = topics_from_counts(counts, priors)
    assert_allclose(counts_from_topics(topics, counts.sum(axis=0), priors), counts, atol=1e-9)


def test_a_corpus_beyond_the_sample_is_read_whole_at_any_thread_count(titles, small_sample):
    X, labels, _ = titles
    model, threaded = (DMM(6, random_state=0, n_jobs=n_jobs).fit(X) for n_jobs in (1, 3))
    assert model.topic_totals_.sum() == pytest.approx(X.sum())
    assert ami(labels, labels_of(model, X)) > 0.97
    assert_array_equal(threaded.components_, model.components_)
    assert DMM(6, max_iter=4, tol=0).fit(X).n_iter_ == 4


@pytest.mark.parametrize("is_sampled", [False, True])
def test_dask_finds_what_memory_does(titles, is_sampled, request):
    da = pytest.importorskip("dask.array")
    X = titles[0]
    expected = DMM(6, random_state=0).fit(X)
    if is_sampled:
        request.getfixturevalue("small_sample")
    blocks = da.from_array(X, chunks=((700, 0, 1, 799), -1), asarray=False)
    model = clone(expected).fit(blocks)
    assert model.topic_totals_.sum() == pytest.approx(X.sum())
    assert ami(labels_of(expected, X), labels_of(model, X)) > 0.99
    assert_array_equal(model.transform(blocks).compute(), model.transform(X))
    assert model.partial_fit(blocks).n_samples_seen_ == 3000


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("size", [20, 250])
def test_a_stream_finds_the_subjects(titles, is_sorted, size):
    X, labels, _ = titles
    rows = np.argsort(labels) if is_sorted else np.arange(len(labels))
    model = DMM(10, random_state=0)
    for start in range(0, len(rows), size):
        model.partial_fit(X[rows[start : start + size]])
    found = labels_of(model, X)
    assert ami(labels, found) > 0.9
    assert model.topic_totals_.sum() == pytest.approx(X.sum(), rel=0.02)
    assert_allclose(model.doc_topic_prior_, np.bincount(found, minlength=10) / 1500, atol=0.03)


def test_edited_topics_go_on_learning(titles):
    X = titles[0]
    model = DMM(6, random_state=0).fit(X)
    before = labels_of(model, X)
    edited = edit_topics(model, merge=[[0, 1]], names={2: "second"})
    for _ in range(2):
        assert np.mean(labels_of(edited, X) == np.maximum(before - 1, 0)) > 0.99
        edited.partial_fit(X)
    assert edited.get_feature_names_out()[1] == "second"


def test_the_score_prefers_enough_topics(titles):
    search = GridSearchCV(DMM(random_state=0), {"n_components": [2, 4, 6]}, cv=2).fit(titles[0])
    assert search.best_params_ == {"n_components": 6}


@pytest.mark.parametrize(
    "parameters",
    [{"doc_topic_prior": 0}, {"topic_word_prior": "high"}, {"init": "kmeans"}, {"max_iter": 0}],
)
def test_a_bad_parameter_is_named(titles, parameters):
    with pytest.raises((TypeError, ValueError), match=next(iter(parameters))):
        DMM(**parameters).fit(titles[0])


def test_question_titles_agree_with_their_tags(referee):
    texts, labels = referee.load_texts("stackoverflow")
    assert ami(labels, TopicModel(DMM(20), random_state=0).fit(texts).predict(texts)) > 0.71
