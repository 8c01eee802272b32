import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_topics.inspection._excerpts import EXCERPT_LENGTH, Excerpter
from sklearn_topics.text import TopicVectorizer


def excerpt(text, words, analyzer=None):
    return Excerpter(analyzer).excerpts([text], words)[0]


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ('A "Cat", a catalogue.', ["cat"], ["Cat"]),
        ("car/carpet, scar-car", ["car"], ["car", "car"]),
        ("In New York today", ["new york"], ["New", "York"]),
    ],
)
def test_whole_words_are_marked(text, words, marked):
    assert excerpt(text, words)[1::2] == marked


def test_the_models_analyser_decides_what_a_word_is():
    assert excerpt("two (Ponies) ran", ["poni"], lambda text: [text.strip("()").lower()[:4]]) == [
        "two (",
        "Ponies",
        ") ran",
    ]
    analyzer = TopicVectorizer().build_analyzer()
    assert excerpt("Use C++ or .NET, now", ["c++", ".net"], analyzer)[1::2] == ["C++", ".NET"]
    assert excerpt("今天股票上涨", ["股票"], analyzer) == ["今天", "股票", "上涨"]


def test_the_passage_with_the_most_words_is_chosen():
    pieces = excerpt("cat " + "filler " * 500 + "cat dog cat " + "filler " * 500, ["cat", "dog"])
    assert pieces[1::2] == ["cat", "dog", "cat"]
    assert pieces[0].startswith("… filler ")
    assert pieces[-1].endswith(" filler\xa0…")


@given(st.lists(st.sampled_from(["cat", "İ", " ", "\n", ".", "猫", "x" * 150]), max_size=60))
def test_an_excerpt_is_a_short_part_of_the_text(parts):
    text = "".join(parts)
    passage = "".join(excerpt(text, ["cat", "猫"])).removeprefix("… ").removesuffix("\xa0…")
    assert len(passage) <= EXCERPT_LENGTH
    assert passage in " ".join(text.split())
