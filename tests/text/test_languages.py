import sys

import pytest

from sklearn_topics.text import TopicVectorizer

GERMAN = ["Die Katze schläft auf dem Sofa, und der Hund ist im Garten.", "Wir haben eine Katze."]


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", ["The cat is on the sofa, and the dog is in the garden."]),
        ("en", ["sofa garden", "die cast", "de facto"]),
        ("de", GERMAN),
        ("fr", ["Le chat dort sur le canapé et nous sommes dans la cuisine avec les enfants."]),
        ("ru", ["Кошка спит на диване, а мы с ней уже были в саду, но он не пришёл."]),
        ("zh", ["北京大学的学生在图书馆学习"]),
        ("ja", ["東京の大学で日本語を勉強しています"]),
    ],
)
def test_language_is_found(language, texts):
    assert TopicVectorizer().fit([None] * 300 + texts).language_ == language


def test_the_language_found_gives_the_stop_words():
    assert list(TopicVectorizer().fit(GERMAN).vocabulary_) == [
        *("garten", "hund", "katze", "schläft", "sofa")
    ]


def test_without_the_extra(monkeypatch):
    for module in ("rjieba", "snowballstemmer", "simplemma"):
        monkeypatch.setitem(sys.modules, module, None)
    assert list(TopicVectorizer().fit(["the cats", "dogs"]).vocabulary_) == ["cats", "dogs"]
    with pytest.warns(UserWarning, match=r"\.\[text\]"):
        assert "北京" in TopicVectorizer().fit(["北京大学"]).vocabulary_
    with pytest.raises(ImportError, match=r"\.\[text\]"):
        TopicVectorizer(word_forms="stem").fit(GERMAN)


def test_stems_show_as_their_commonest_form():
    texts = ["studies studies studied", "study node.js", "universities"]
    vectorizer = TopicVectorizer(word_forms="stem")
    counts = vectorizer.fit_transform(texts)
    assert list(vectorizer.vocabulary_) == ["node.js", "studies", "universities"]
    assert counts.toarray().tolist() == [[0, 3, 0], [1, 1, 0], [0, 0, 1]]
    assert vectorizer.build_analyzer()("studying ponies") == ["studies", "ponies"]


def test_stems_keep_their_names_in_a_given_or_grown_vocabulary():
    vectorizer = TopicVectorizer(word_forms="stem", vocabulary=["study"]).fit(["studies studies"])
    vectorizer.grow_vocabulary(["studied studied ponies"])
    assert list(vectorizer.vocabulary_) == ["study", "ponies"]
    assert vectorizer.transform(["studied pony pony"]).toarray().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [("en", "Mice wrote studies", "mouse write study"), ("de", "Die Häuser", "haus")],
)
def test_lemmas(language, text, expected):
    analyze = TopicVectorizer(language=language, word_forms="lemma").build_analyzer()
    assert analyze(text) == expected.split()
