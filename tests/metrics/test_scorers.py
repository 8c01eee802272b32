import pickle

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline

from sklearn_topics import PLSA, coherence_scorer, make_coherence_scorer, perplexity_scorer
from sklearn_topics.datasets import make_topics
from sklearn_topics.metrics import coherence

TEXTS = ["cat dog pet", "tea milk cup", "cat dog", "tea milk", "dog pet", "milk cup"] * 2


@pytest.fixture(scope="module")
def planted():
    return make_topics(200, n_topics=5, random_state=0)


def test_distinct_topics_score_their_mean_coherence(model_of, planted):
    model = model_of(planted.topics)
    expected = coherence(model, planted.data).mean()
    assert coherence_scorer(model, planted.data) == pytest.approx(expected, rel=0.01)


def test_copies_of_a_topic_share_its_credit(model_of, planted):
    once = coherence_scorer(model_of(planted.topics[:1]), planted.data)
    assert coherence_scorer(model_of(planted.topics[[0] * 4]), planted.data) == pytest.approx(
        once / 4
    )


def test_a_pair_is_shared_in_either_order_and_blame_is_not(model_of):
    model, scorer = model_of([[2, 1], [1, 2]]), make_coherence_scorer(top_n=2)
    together, apart = [[1, 1], [0, 0]] * 5, [[1, 0], [0, 1]] * 5
    assert scorer(model, together) == pytest.approx(coherence(model, together)[0] / 2)
    assert scorer(model, apart) == pytest.approx(coherence(model, apart)[0])


def test_every_pair_of_ten_words_counts_even_in_a_small_vocabulary(model_of):
    model, X = model_of([[2, 1]]), [[1, 1], [0, 0]] * 5
    assert coherence_scorer(model, X) == pytest.approx(coherence(model, X)[0] / 45)


def test_honest_topics_beat_degenerate_ones(model_of, planted):
    topics, X = planted.topics, planted.data
    best = coherence(model_of(topics), X).argmax()
    is_rare = np.asarray(X.sum(axis=0)).ravel() <= 2
    degenerate = [
        model_of(topics[[best] * 5]),
        model_of(topics, dead_topics_=np.delete(np.arange(5), best)),
        model_of(topics * (topics >= np.sort(topics)[:, [-2]])),
        model_of(topics * is_rare),
    ]
    honest = coherence_scorer(model_of(topics), X)
    assert max(coherence_scorer(model, X) for model in degenerate) < honest / 2


@pytest.mark.parametrize("measure", ["npmi", "uci", "umass", "cv"])
def test_textbook_scorers_are_plain_means(model_of, planted, measure):
    model = model_of(planted.topics[[0, 0, 1]])
    expected = coherence(model, planted.data, measure, top_n=5).mean()
    assert make_coherence_scorer(measure, 5)(model, planted.data) == pytest.approx(expected)


def test_a_reference_replaces_the_fold_and_survives_reuse_and_pickling():
    model = make_pipeline(CountVectorizer(), PLSA(2, random_state=0)).fit(TEXTS)
    scorer = make_coherence_scorer("npmi", 3, reference=iter(TEXTS), window=2)
    expected = pytest.approx(coherence(model, TEXTS, "npmi", 3, window=2).mean())
    assert scorer(model, ["tea"]) == expected
    assert pickle.loads(pickle.dumps(scorer))(model, ["cat"]) == expected


def test_cross_validation_over_raw_text_with_labels():
    scoring = {"coherence": coherence_scorer, "perplexity": perplexity_scorer}
    model = make_pipeline(CountVectorizer(), PLSA(2, random_state=0))
    scores = cross_validate(
        model, TEXTS, [0, 1] * 6, scoring=pickle.loads(pickle.dumps(scoring)), cv=2
    )
    assert (scores["test_coherence"] > 0).all()
    assert (scores["test_perplexity"] > -6).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda model, texts: texts.__setitem__(0, "tea cat"),
        lambda model, texts: model.set_params(countvectorizer__binary=True),
        lambda model, texts: model.fit([*TEXTS[:2], "a tea pot"]),
    ],
)
def test_a_scorer_sees_changes_since_the_last_call(change):
    texts = [*TEXTS, "tea tea tea dog"]
    model = make_pipeline(CountVectorizer(), PLSA(2, random_state=0)).fit(texts)
    coherence_scorer(model, texts)
    change(model, texts)
    assert perplexity_scorer(model, texts) == -model[-1].perplexity(model[0].transform(texts))


def test_settings_are_checked_before_any_search():
    with pytest.raises(ValueError, match="measure must be one of"):
        make_coherence_scorer("c_npmi")
