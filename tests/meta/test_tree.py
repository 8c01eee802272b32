import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from subjects import NESTED, nested_encode

from sklearn_topics import (
    DMM,
    LSI,
    NMF,
    PLSA,
    ARTMTransformer,
    EmbeddingTopics,
    GibbsLDA,
    TopicModel,
    TopicTree,
    add_topics,
    edit_topics,
)
from sklearn_topics._fitted._unwrap import unwrap
from sklearn_topics.inspection import describe_topics, top_words, topic_stability
from sklearn_topics.text import TopicVectorizer

TEXTS, FIELDS, SUBJECTS = NESTED
COUNTS = CountVectorizer().fit_transform(TEXTS)
ESTIMATORS = {
    "ARTM": TopicModel(),
    "PLSA": make_pipeline(CountVectorizer(), PLSA()),
    "GibbsLDA": TopicModel(GibbsLDA()),
    "DMM": TopicModel(DMM()),
    "NMF": make_pipeline(CountVectorizer(), NMF()),
    "embeddings": EmbeddingTopics(encoder=nested_encode),
    "sklearn NMF": make_pipeline(CountVectorizer(), decomposition.NMF()),
}


@pytest.fixture(scope="module")
def tree():
    return TopicTree(TopicModel(), (3, 6), random_state=0).fit(TEXTS)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_each_level_finds_its_planted_topics(kind):
    tree = TopicTree(ESTIMATORS[kind], (3, 6), random_state=0).fit(TEXTS)
    coarse, fine = (unwrap(level).predict(TEXTS) for level in tree.levels_)
    assert adjusted_rand_score(FIELDS, coarse) > 0.95
    assert adjusted_rand_score(SUBJECTS, fine) > 0.9
    assert np.mean(tree.parents_[0][fine] == coarse) > 0.95
    # The fields are equally large, so only their variety can tell how many children each gets.
    assert sorted(np.bincount(tree.parents_[0])) == [1, 2, 3]
    assert_array_equal(tree.predict(TEXTS), fine)
    assert type(tree.levels_[1]) is type(ESTIMATORS[kind])


@pytest.mark.parametrize("estimator", [ARTMTransformer, GibbsLDA, DMM, NMF])
def test_children_add_up_to_their_parent_and_the_first_level_is_a_flat_fit(estimator):
    tree = TopicTree(estimator(random_state=0), (2, 5, 9)).fit(COUNTS)
    assert_array_equal(
        tree.levels_[0].components_, estimator(2, random_state=0).fit(COUNTS).components_
    )
    for above, level, parents in zip(tree.levels_, tree.levels_[1:], tree.parents_, strict=False):
        siblings = [np.flatnonzero(parents == topic) for topic in range(above.n_components)]
        merged = edit_topics(level, merge=siblings)
        assert_allclose(merged.components_, above.components_, atol=1e-6)
        assert_allclose(merged.topic_totals_, above.topic_totals_, rtol=1e-5)


def test_a_tree_stands_for_its_finest_level(tree):
    finest = tree.levels_[-1]
    assert top_words(tree) == top_words(finest)
    assert describe_topics(tree, TEXTS).equals(describe_topics(finest, TEXTS))
    assert tree.score(TEXTS) == finest.score(TEXTS)
    assert tree.perplexity(TEXTS) == finest.perplexity(TEXTS) < tree.levels_[0].perplexity(TEXTS)
    assert_array_equal(pickle.loads(pickle.dumps(tree)).transform(TEXTS), finest.transform(TEXTS))
    assert_array_equal(clone(tree).fit_transform(iter(TEXTS)), finest.transform(TEXTS))
    assert (
        len(clone(finest).fit(TEXTS).components_) == len(finest.partial_fit(TEXTS).components_) == 6
    )


def test_the_outline_lists_children_under_their_parent():
    estimator = ARTMTransformer(feature_names=CountVectorizer().fit(TEXTS).get_feature_names_out())
    tree = TopicTree(estimator, (1, 2, 3), random_state=0)
    assert str(tree) == repr(tree)
    named = edit_topics(tree.fit(COUNTS), names=["a", "b\nc", "d"])
    lines = [line.rpartition(" (")[0] for line in str(named).splitlines()]
    assert lines[0].startswith("0: ")
    assert [line[:6] for line in lines[1:]] == ["├─ 0: ", "│  ├─ ", "│  └─ ", "└─ 1: ", "   └─ "]
    assert [lines[i][6:] for i in (2, 3, 5)] == ["0: a", "1: b c", "2: d"]
    assert str(named).splitlines()[0].endswith("(100.0%)")


def test_edits_keep_the_tree_whole_or_are_refused(tree):
    parents = tree.parents_[0]
    siblings = np.flatnonzero(parents == np.bincount(parents).argmax())
    merged = edit_topics(tree, merge=siblings[:2])
    assert_array_equal(merged.parents_[0], np.delete(parents, siblings[1]))
    assert merged.n_components == (3, 5)
    assert edit_topics(tree, split=0, X=TEXTS).parents_[0].tolist() == [*parents, parents[0]]
    for change in {"drop": siblings}, {"merge": [0, 5]}:
        with pytest.raises(ValueError, match="every parent a child"):
            edit_topics(tree, **change)
    with pytest.raises(ValueError, match="levels_"):
        add_topics(tree, TEXTS, 1)


def test_seeds_and_the_background_belong_to_the_first_level():
    estimator = ARTMTransformer(seed_words=[["fieldc"]], n_background_topics=1)
    texts = [f"{text} common usual" for text in TEXTS]
    tree = TopicTree(TopicModel(estimator), (4, 7), random_state=0).fit(texts)
    assert "fieldc" in top_words(tree.levels_[0], 3)[0]
    assert (
        unwrap(tree).background_topics.tolist()
        == np.flatnonzero(tree.parents_[0] == 3).tolist()
        == [6]
    )


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_topics_beyond_the_distinct_documents_are_dead(kind):
    texts = [TEXTS[0], TEXTS[-1], TEXTS[200], ""] * 3
    tree = TopicTree(ESTIMATORS[kind], (2, 6), random_state=0).fit(texts)
    weights = tree.transform(texts)
    assert len(unwrap(tree).dead_topics) == 3
    assert np.isfinite(weights).all()
    assert not weights[:, unwrap(tree).dead_topics].any()


@parametrize_with_checks([TopicTree(n_components=(2, 3))])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_parts_keep_their_own_words_under_a_content_covariate():
    sides = np.resize(["left", "right"], len(TEXTS))
    texts = [
        f"{text} {(field + side + ' ') * 3}"
        for text, field, side in zip(TEXTS, FIELDS, sides, strict=True)
    ]
    frame = pd.DataFrame({"body": texts, "side": sides})
    model = TopicModel(n_components=3, text="body", content="side", random_state=0).fit(frame)
    split = edit_topics(model, split={model.predict(frame)[-1]: 3}, X=frame)
    # The counts from which each side's topics are made must follow the parts' words.
    counts = split.estimator_._content.counts.sum(axis=0).reshape(-1, 5).T
    assert_allclose(counts / counts.sum(axis=1, keepdims=True), split.components_, atol=0.005)


def test_threads_do_not_change_the_tree():
    one, two = (TopicTree(PLSA(n_jobs=n), random_state=0).fit(COUNTS) for n in (1, 2))
    assert_array_equal(one.components_, two.components_)


def test_a_search_chooses_among_trees():
    grid = {"n_components": [(2, 3), (3, 6)], "estimator__max_iter": [20]}
    search = GridSearchCV(TopicTree(random_state=0), grid, cv=[(np.r_[1:360:2], np.r_[:360:2])])
    assert search.fit(COUNTS).best_params_["n_components"] == (3, 6)


def test_stability_and_a_pipeline_see_the_finest_level():
    pipeline = make_pipeline(CountVectorizer(), TopicTree(n_components=(3, 6), random_state=0))
    assert len(topic_stability(pipeline.fit(TEXTS), TEXTS)) == 6
    assert {words[0] for words in top_words(pipeline)} <= set(" ".join(TEXTS).split())
    assert len(edit_topics(pipeline, split=0, X=TEXTS)[-1].parents_[0]) == 7


def test_a_frame_and_a_dask_array_are_taken():
    frame = pd.DataFrame({"body": TEXTS, "field": FIELDS}, index=np.arange(len(TEXTS)) + 5)
    tree = TopicTree(TopicModel(text="body"), (3, 6), random_state=0).set_output(transform="pandas")
    assert tree.fit_transform(frame).index.equals(frame.index)
    blocks = da.from_array(sp.csr_array(COUNTS), (100, -1), asarray=False)
    tree = TopicTree(n_components=(3, 6), random_state=0).fit(blocks)
    assert adjusted_rand_score(SUBJECTS, tree.predict(blocks).compute()) > 0.9


def test_texts_are_encoded_once():
    seen = []
    encoder = lambda texts: seen.extend(texts) or nested_encode(texts)  # noqa: E731
    TopicTree(EmbeddingTopics(encoder=encoder), (2, 3, 6)).fit_transform(TEXTS)
    assert len(seen) <= len(TEXTS)


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (TopicTree(n_components=()), "at each level, such as"),
        (TopicTree(n_components=(5, 5)), "must increase"),
        (TopicTree(n_components=(0, 5)), "n_components"),
        (TopicTree(LSI()), "orthogonal axes"),
        (TopicTree((5, 20)), "must be a topic model"),
        (TopicTree(make_pipeline(PLSA(), LogisticRegression())), "after the topic model"),
    ],
)
def test_bad_trees_say_what_is_wrong(tree, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tree.fit(COUNTS, FIELDS)


@pytest.mark.parametrize(
    "model",
    [
        TopicTree(ESTIMATORS["embeddings"], (2, 3)),
        make_pipeline(TopicVectorizer(), TopicTree(n_components=(2, 3))),
    ],
    ids=["embeddings", "after a vectorizer"],
)
def test_pandas_output_keeps_the_index(model):
    texts = pd.Series(TEXTS).sample(frac=1, random_state=0)
    model = clone(model).set_output(transform="pandas")
    assert model.fit_transform(texts).index.equals(texts.index)
    assert model.transform(texts).index.equals(texts.index)
