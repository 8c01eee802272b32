import numpy as np
import pytest
from numpy.testing import assert_allclose
from subjects import LABELS, SUBJECTS, TEXTS, topic_of, with_topics

from sklearn_topics import PLSA, TopicModel
from sklearn_topics.inspection import words_by_group

SIDES = ["east", "west"] * 30
WORDED = [
    text.replace("dog", "kitten") if side == "east" else text.replace("kitten", "dog")
    for text, side in zip(TEXTS, SIDES, strict=True)
]


def test_each_group_words_a_topic_in_its_own_way(model):
    table = words_by_group(model, WORDED, SIDES, top_n=1, method="distinctiveness")
    pets = table[table["topic"] == topic_of(model)["pets"]]
    assert pets[["group", "word"]].values.tolist() == [["east", "kitten"], ["west", "dog"]]
    assert pets["distinctiveness"].min() > 4 > table.drop(pets.index)["distinctiveness"].max()


def test_a_groups_heaviest_words_are_those_of_its_subject(model):
    table = words_by_group(model, TEXTS, LABELS, top_n=6)
    for subject, topic in topic_of(model).items():
        rows = table[(table["group"] == subject) & (table["topic"] == topic)]
        assert set(rows["word"]) == set(SUBJECTS[subject])
        assert rows["weight"].is_monotonic_decreasing
        assert rows["weight"].sum() == pytest.approx(1, abs=0.01)


def test_a_shared_word_goes_to_the_topic_of_its_document():
    model = with_topics([[1, 1, 0], [0, 1, 1]])
    words = ["river", "bank", "loan"]
    table = words_by_group(model, [[4, 4, 0], [0, 6, 6]], [2020, 2020], feature_names=words)
    assert_allclose(table.query("word == 'bank'")["count"], [4, 6], atol=0.01)


def test_a_word_that_one_document_repeats_is_weak_evidence():
    texts = ["tax " * 50 + "relief"] * 20 + ["tax " * 50] * 20
    texts[0] += " zeppelin" * 20
    model = TopicModel(PLSA(1)).set_params(vectorizer__min_df=1).fit(texts)
    table = words_by_group(model, texts, np.repeat([0, 1], 20)).query("group == 0")
    scores = table.set_index("word")["distinctiveness"]
    assert scores["relief"] > 4 > 2 > scores["zeppelin"]


def test_dates_are_grouped_by_period():
    model = TopicModel(PLSA(1)).fit(TEXTS)
    table = words_by_group(model, TEXTS, ["13/05/1994", "02/01/2011"] * 30, freq="10Y", top_n=1)
    assert table["group"].dt.year.tolist() == [1990, 2010]
