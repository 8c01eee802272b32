import io
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import DBSCAN, HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import GaussianRandomProjection
from sklearn.utils import estimator_checks

from sklearn_topics import BERTopic, EmbeddingTopics, Top2Vec, coherence_scorer
from sklearn_topics._core import _saving
from sklearn_topics.inspection import top_words
from sklearn_topics.text import embed

every_estimator = pytest.mark.parametrize("Estimator", [EmbeddingTopics, BERTopic, Top2Vec])


def reloaded(model):
    yield pickle.loads(pickle.dumps(model))
    joblib.dump(model, file := io.BytesIO())
    yield joblib.load(io.BytesIO(file.getvalue()))
    saved = skops.io.dumps(model)
    trusted = skops.io.get_untrusted_types(data=saved)
    assert all(name.startswith("sklearn_topics.") and "._" not in name for name in trusted)
    yield skops.io.loads(saved, trusted=trusted)


@every_estimator
def test_real_encoder_finds_the_subjects_from_plain_text(Estimator, prose):
    X, subjects = prose
    model = Estimator(random_state=0)
    labels = model.fit_predict(list(X))
    assert homogeneity_score(subjects, labels) == pytest.approx(1)
    # Sentences that share a noun are a subject within the subject, so cuts at 4 and 6 nearly tie.
    assert model.n_components_ <= (6 if Estimator is EmbeddingTopics else 4)
    assert adjusted_rand_score(subjects, Estimator(3, random_state=0).fit_predict(X)) == 1
    new = model.predict(["My guinea pig is hungry", "Banks lend money", "Telescopes watch stars"])
    assert [subjects[labels == topic][0] for topic in new] == [0, 1, 2]
    assert "kitten" in top_words(model)[new[0]]

    weights = model.transform(X)
    assert_array_equal(clone(model).fit_transform(X), weights)
    for copy in reloaded(model):
        assert_array_equal(copy.transform(list(X[:5])), weights[:5])


@every_estimator
def test_one_rule_for_overlapping_clusters(Estimator, planted):
    X, _ = planted(200, 3, noise=3)
    model = Estimator(3, random_state=0).fit(X)
    weights = model.transform(X)
    assert weights.shape == (200, 3)
    assert_allclose(weights.sum(axis=1), 1)
    assert_array_equal(model.predict(X), weights.argmax(axis=1))
    assert_array_equal(np.bincount(model.predict(X)), model.topic_totals_)
    assert_array_equal(np.vstack([model.transform(X[[i]]) for i in range(200)]), weights)
    assert_array_equal(model.transform(X[::-1]), weights[::-1])
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X), weights)


@every_estimator
@pytest.mark.parametrize("n_components", ["auto", 1, 2, 5])
@pytest.mark.parametrize("rows", [[0], [0, 30], range(0, 90, 9), [0] * 60])
def test_tiny_corpora_and_copies(Estimator, n_components, rows, prose):
    X = prose[0][list(rows)]
    model = Estimator(n_components, random_state=0)
    weights = model.fit_transform(X)
    assert_allclose(weights.sum(axis=1), 1)
    assert all(top_words(model))
    if n_components != "auto":
        assert weights.shape == (len(X), n_components)
        assert_array_equal(model.dead_topics_, np.arange(len(set(X)), n_components))
        assert not weights[:, model.dead_topics_].any()
    assert 0 <= model.score(X) <= 1


@every_estimator
def test_copies_of_three_texts_make_three_topics_every_time(Estimator, prose):
    X = prose[0][[0, 30, 60] * 40]
    first, second = (Estimator(random_state=0).fit_transform(X) for _ in range(2))
    assert_array_equal(first, second)
    assert first.shape[1] == len(set(first.argmax(axis=1))) == 3


@pytest.mark.parametrize(
    ("Estimator", "prefix"),
    [(EmbeddingTopics, ""), (EmbeddingTopics, "retweet "), (BERTopic, ""), (Top2Vec, "")],
)
def test_copies_do_not_raise_the_count(Estimator, prefix, planted):
    X, _ = planted(90, 3, noise=1.5)
    jitter = np.random.default_rng(0).normal(0, 0.01 * bool(prefix), (90 * 15, 64))
    texts = [*X, *(prefix + text for text in list(X) * 14)]
    copies = embed(texts, embeddings=np.tile(X.embeddings, (15, 1)) + jitter)
    model = Estimator(random_state=0).fit(copies)
    assert model.n_components_ == Estimator(random_state=0).fit(X).n_components_ == 3
    assert model.topic_totals_.sum() == len(copies)


@pytest.mark.parametrize(("n_documents", "n_topics"), [(12, 3), (300, 2), (900, 30), (12_000, 7)])
def test_the_count_is_found(n_documents, n_topics, planted):
    X, labels = planted(n_documents, n_topics, noise=0.7)
    model = EmbeddingTopics(random_state=0).fit(X)
    assert model.n_components_ == n_topics
    assert adjusted_rand_score(labels, model.predict(X)) > 0.99
    assert (np.diff(model.topic_totals_) <= 0).all()


def test_words_make_up_for_vague_embeddings(planted):
    X, labels = planted(600, 6, noise=4)
    wordless = embed(["same words"] * len(X), embeddings=X.embeddings)
    with_words, without = (
        adjusted_rand_score(labels, EmbeddingTopics(6, random_state=0).fit_predict(texts))
        for texts in (X, wordless)
    )
    assert with_words > 0.95
    assert without < 0.8


def test_words_do_not_divide_a_subject_by_language(planted):
    X, labels = planted(600, 4, noise=0.7)
    texts = [text.replace(" ", "o ") + "o" if i % 2 else text for i, text in enumerate(X)]
    found = EmbeddingTopics(random_state=0).fit_predict(embed(texts, embeddings=X.embeddings))
    assert adjusted_rand_score(labels, found) == 1


@every_estimator
def test_words_break_a_tie_but_not_in_the_published_recipes(Estimator, planted):
    X, labels = planted(200, 2, noise=0.5)
    model = Estimator(2, reducer="passthrough", random_state=0).fit(X)
    pair = X[[labels.argmin(), labels.argmax()]]
    midway = embed(pair, embeddings=np.tile(pair.embeddings.sum(axis=0), (2, 1)))
    if Estimator is EmbeddingTopics:
        assert_array_equal(model.predict(midway), model.predict(pair))
    else:
        assert_array_equal(*model.transform(midway))


def test_threads_do_not_change_the_result(planted):
    X, _ = planted(1500, 6, noise=3)
    models = [EmbeddingTopics(random_state=1, n_jobs=n_jobs).fit(X) for n_jobs in (1, 2, 8)]
    for model in models[1:]:
        assert_array_equal(model.components_, models[0].components_)
        assert_array_equal(model.transform(X), models[0].transform(X))


def test_the_model_does_not_grow_with_the_corpus(planted):
    models = [EmbeddingTopics(3, reducer=PCA(5)).fit(planted(n, 3)[0]) for n in (300, 3000)]
    small, large = (len(pickle.dumps(model)) for model in models)
    assert large < small + 100


@pytest.mark.parametrize("n_components", [2, 4, 9])
@pytest.mark.parametrize(
    "steps",
    [
        {"reducer": "passthrough", "clusterer": KMeans(4)},
        {"reducer": PCA(5), "clusterer": HDBSCAN(copy=True)},
        {"reducer": make_pipeline(GaussianRandomProjection(30)), "words": TfidfTransformer()},
        {"clusterer": GaussianMixture(6), "vectorizer": CountVectorizer(), "words": "nearest"},
        {"clusterer": DBSCAN(min_samples=1000)},
    ],
)
def test_any_steps_give_the_exact_count_under_one_seed(steps, n_components, planted):
    X, labels = planted(200, 4, noise=0.5)
    model = EmbeddingTopics(n_components, random_state=0, **steps)
    weights = model.fit_transform(X)
    assert len(set(weights.argmax(axis=1))) == len(model.components_) == n_components
    assert_array_equal(clone(model).fit_transform(X), weights)
    if n_components == 4:
        assert adjusted_rand_score(labels, weights.argmax(axis=1)) == 1


@pytest.mark.parametrize("scoring", [None, coherence_scorer])
def test_a_search_finds_the_planted_count(scoring, planted):
    search = GridSearchCV(
        EmbeddingTopics(clusterer=KMeans(), random_state=0),
        {"clusterer__n_clusters": [2, 5, 20]},
        scoring=scoring,
        cv=KFold(3, shuffle=True, random_state=0),
    )
    assert search.fit(planted(300, 5)[0]).best_params_ == {"clusterer__n_clusters": 5}


def test_a_search_reaches_the_default_steps(planted):
    grid = {"clusterer__n_clusters": [2, 5, 20], "reducer__n_neighbors": [10]}
    search = GridSearchCV(make_pipeline(EmbeddingTopics(random_state=0)), {}, cv=2)
    search.param_grid = {f"embeddingtopics__{name}": values for name, values in grid.items()}
    best = search.fit(planted(300, 5)[0]).best_estimator_[0]
    assert (best.n_components_, best.reducer) == (5, {"n_neighbors": 10})
    assert best.get_params()["reducer__n_neighbors"] == 10
    for copy in reloaded(best):
        assert copy.get_params() == best.get_params()


@pytest.mark.parametrize(
    ("Estimator", "setting", "value"),
    [
        (EmbeddingTopics, "reducer__n_components", 2),
        (EmbeddingTopics, "reducer__n_neighbors", 2),
        (EmbeddingTopics, "reducer__n_iter", 0),
        (EmbeddingTopics, "reducer__word_weight", 0),
        (EmbeddingTopics, "clusterer__n_clusters", 9),
        (BERTopic, "reducer__n_neighbors", 3),
        (Top2Vec, "clusterer__min_cluster_size", 2),
    ],
)
def test_a_setting_changes_the_fit_of_that_model_alone(Estimator, setting, value, planted):
    X, _ = planted(60, 4, noise=4)
    changed = Estimator(random_state=0).set_params(**{setting: value}).fit(X)
    plain = Estimator(random_state=0).fit(X)
    assert changed.topic_totals_.tolist() != plain.topic_totals_.tolist()


def test_a_step_and_its_parameter_can_be_set_together():
    model = EmbeddingTopics().set_params(reducer__n_components=3, reducer=PCA())
    assert model.reducer.n_components == 3


@pytest.mark.parametrize("is_fitted", [False, True])
def test_format_1_loses_the_suffix_that_skipped_words(is_fitted, planted, monkeypatch):
    X = planted(30, 2)[0]
    X.encoder = "some/model:condensed"
    model = EmbeddingTopics(2, encoder=X.encoder)
    with monkeypatch.context() as patch:
        patch.setattr(_saving, "FORMAT_VERSION", 1)
        if is_fitted:
            vars(model)["encoder_"] = X.encoder
        saved = pickle.dumps((model, X))
    model, X = pickle.loads(saved)
    assert (model.encoder, X.encoder) == ("some/model", "some/model@format-1")
    assert getattr(model, "encoder_", None) == (X.encoder if is_fitted else None)


def test_blank_documents_and_outliers(prose):
    X, _ = prose
    model = EmbeddingTopics(3, random_state=0).fit(pd.Series([None, *X, " "]))
    assert model.topic_totals_.sum() == len(X)
    texts = ["A kitten and a puppy", "", "Tighten the carburettor screws"]
    assert_allclose(model.transform(texts)[1], 1 / 3)
    typical, blank, outlier = model.outlier_score(texts)
    assert typical < 0.5 < outlier
    assert blank == 1
    assert model.transform([]).shape == (0, 3)


def test_own_embeddings_are_never_mixed_with_another_space(planted, prose):
    model = EmbeddingTopics(3).fit(planted(60, 3)[0])
    with pytest.raises(ValueError, match="without their encoder"):
        model.transform(["plain text"])
    with pytest.raises(ValueError, match="384 dimensions"):
        model.transform(prose[0])


class Letters:
    def __init__(self, letters):
        self.letters = letters

    def encode(self, texts):
        Letters.n_encoded += len(texts)
        return [[text.count(letter) for letter in self.letters] for text in texts]


def test_texts_are_encoded_again_only_for_another_encoder(prose):
    Letters.n_encoded = 0
    X = embed(prose[0], Letters("aeiou"), verbose=0)
    assert EmbeddingTopics(2).fit(X).transform(["a cat"]).shape == (1, 2)
    clone(EmbeddingTopics(2, encoder=X.encoder)).fit(X)
    assert Letters.n_encoded == len(X) + 2
    other = EmbeddingTopics(2, encoder=Letters("rstln")).fit(X)
    assert_array_equal(other.embed_documents(X), embed(X, Letters("rstln")).embeddings)


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (EmbeddingTopics(), "one text", "iterable of texts"),
        (EmbeddingTopics(), np.ones((5, 3)), "embeddings=array"),
        (EmbeddingTopics(), ["", None], "no text"),
        (EmbeddingTopics(0), ["text"], "n_components"),
        (EmbeddingTopics("many"), ["text"], "n_components"),
        (EmbeddingTopics(words="best"), ["text"], "words"),
        (EmbeddingTopics(diversity=2), ["text"], "diversity"),
        (EmbeddingTopics(reducer="umap"), ["text"], "reducer"),
        (EmbeddingTopics(clusterer=PCA()), ["text"], "clusterer"),
        (EmbeddingTopics(encoder=3), ["text"], "encoder"),
        (EmbeddingTopics(reducer={"n_neighbours": 5}), ["text"], "'n_neighbors'.*n_neighbours"),
        (EmbeddingTopics(clusterer={"n_init": 0}), ["text"], "clusterer__n_init"),
        (BERTopic(clusterer={"size": 5}), ["text"], "size"),
        (BERTopic(min_topic_size=1), ["text"], "min_topic_size"),
        (Top2Vec(merge_distance=-1), ["text"], "merge_distance"),
    ],
)
def test_errors_name_the_cause_and_leave_the_model_unfitted(model, X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X)
    with pytest.raises(NotFittedError):
        model.transform(["text"])


@every_estimator
def test_parameters_follow_the_conventions(Estimator):
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ):
        check(Estimator.__name__, Estimator())


def test_pandas_output(prose):
    X = pd.Series(list(prose[0][::9]), index=range(5, 15))
    model = EmbeddingTopics(2, random_state=0).set_output(transform="pandas")
    frame = model.fit_transform(X)
    assert frame.columns.tolist() == ["embeddingtopics0", "embeddingtopics1"]
    assert_array_equal(frame.index, X.index)
    assert_array_equal(model.predict(X), frame.to_numpy().argmax(axis=1))


def test_importing_loads_none_of_the_extra():
    script = (
        "import sys; from sklearn_topics import BERTopic; from sklearn_topics.text import embed\n"
        "extra = set('onnx onnxruntime tokenizers huggingface_hub umap hdbscan numba'.split())\n"
        "assert not extra & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@every_estimator
def test_no_result_depends_on_a_sum_of_nothing(Estimator, prose, monkeypatch):
    """NumPy's einsum can multiply an empty sum by uninitialized memory."""
    einsum = np.einsum

    def strict_einsum(subscripts, first, *others, **options):
        result = einsum(subscripts, first, *others, **options)
        assert first.size or not result.size or all(other is first for other in others)
        return result

    monkeypatch.setattr(np, "einsum", strict_einsum)
    # No two of these share a word.
    X = embed(["cats", "dogs", "taxes", "bonds"], embeddings=prose[0].embeddings[[0, 1, 30, 31]])
    model = Estimator(2, random_state=0).fit(X)
    assert 0 < model.score(X) <= 1
