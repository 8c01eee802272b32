import sys

import pytest

from sklearn_topics.text import TopicVectorizer
from sklearn_topics.text._stop_words import _read, function_words, uncorrected_words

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
        ("zh", ["臺灣的經濟發展很快"]),
        ("ko", ["학생들은 도서관에서 공부한다"]),
        ("th", ["นักเรียนอ่านหนังสือในห้องสมุด"]),
        ("uk", ["Кіт спить на дивані, а ми вже були в саду, але він не прийшов."]),
        ("es", ["El gato duerme en el sofá y los niños están en la cocina con su madre."]),
        ("pt", ["O gato dorme no sofá e as crianças estão na cozinha com a sua mãe."]),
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


ENGLISH = ["The war in the north has cost them all that they had.", "A man was hurt in the war."]
MORE_GERMAN = ["Das Wetter war nicht gut, und man blieb mit dem Hund im Haus.", *GERMAN]


def analyze(text, **parameters):
    return " ".join(TopicVectorizer(**parameters).build_analyzer()(text))


def test_each_language_loses_its_function_words_and_keeps_their_homographs():
    texts = 10 * (ENGLISH + MORE_GERMAN)
    vectorizer = TopicVectorizer()
    counts = vectorizer.fit_transform(texts)
    assert vectorizer.languages_ == ["de", "en"]
    assert not {"die", "und", "nicht", "they", "has"} & set(vectorizer.vocabulary_)
    assert counts[:5, vectorizer.vocabulary_["war"]].toarray().ravel().tolist() == [1, 1, 0, 0, 0]
    assert (counts != vectorizer.transform(texts)).nnz == 0
    assert vectorizer.build_analyzer()(MORE_GERMAN[0]) == ["wetter", "blieb", "hund", "haus"]


def test_languages_can_be_given():
    assert analyze("le chat und der Hund", language=["fr", "de"]) == "chat hund"


def test_a_long_notice_on_every_text_is_not_the_main_language():
    notice = "You are on this list because you asked to be, and you can leave it at any time. "
    vectorizer = TopicVectorizer().fit([notice * 2 + text for text in MORE_GERMAN * 10])
    assert vectorizer.languages_ == ["de", "en"]


def test_alternating_languages_are_both_found():
    assert set(TopicVectorizer().fit([ENGLISH[0], GERMAN[0]] * 2000).languages_) == {"de", "en"}


def test_a_later_batch_adds_no_function_words_of_a_new_language():
    vectorizer = TopicVectorizer().fit(ENGLISH).grow_vocabulary(GERMAN)
    assert list(vectorizer.vocabulary_)[-6:] == [
        "war",
        "garten",
        "hund",
        "katze",
        "schläft",
        "sofa",
    ]


def test_a_language_without_a_list_is_reported():
    with pytest.warns(UserWarning, match="'ka', for which there are no stop words"):
        TopicVectorizer().fit(["კატა დივანზე სძინავს და ძაღლი ბაღშია"])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "die Zeit und das Recht", "zeit recht"),
        ("fr", "la valeur et la force de cet état", "valeur force état"),
        ("it", "la vita della gente nel mondo", "vita gente mondo"),
        ("pt", "o trabalho do povo", "trabalho povo"),
        ("ru", "вода для города и работа для народа", "вода города работа народа"),
        ("ms", "bank dan kerajaan kerana ekonomi", "bank kerajaan ekonomi"),
        ("lt", "iš miesto už upės", "miesto upės"),
        ("ro", "pâine și apă", "pâine apă"),
    ],
)
def test_stop_words_are_function_words(language, text, expected):
    assert analyze(text, language=language) == expected


def test_every_correction_of_a_stop_list_still_applies():
    for line in _read("stop_word_corrections.txt").strip().splitlines():
        language, sign, *words = line.split()
        if sign == "-":
            assert set(words) <= uncorrected_words(language) - function_words(language)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("zh", "我們在臺灣學習經濟，他们在北京", "臺灣 學習 經濟 北京"),
        ("ja", "猫はアイコンを図書館で見た", "猫 アイコン 図書館 見"),
        ("th", "รัฐบาลกำหนดนโยบาย", "รัฐบาล กำหนด นโยบาย"),
    ],
)
def test_scripts_without_spaces_are_cut_into_words(language, text, expected):
    assert analyze(text, language=language) == expected


def test_segmented_texts_stay_as_they_are_and_raw_ones_are_still_cut():
    vectorizer = TopicVectorizer().fit(["机器学习 是 热门 专业", "猫 喜欢 北京"])
    assert list(vectorizer.vocabulary_) == ["专业", "北京", "喜欢", "机器学习", "热门", "猫"]
    assert vectorizer.transform(["他们都非常喜欢北京的天气"]).sum() == 2


def test_the_corpus_settles_a_turkish_capital_i():
    texts = ["Instagram IŞIK SINIR", "instagram ışık sinir sınır", ["IRMAK", "İZMİR", "Instagram"]]
    vectorizer = TopicVectorizer(language="tr")
    counts = vectorizer.fit_transform(texts)
    assert list(vectorizer.vocabulary_) == ["instagram", "izmir", "sinir", "sınır", "ırmak", "ışık"]
    assert counts.sum(axis=0).tolist() == [[3, 1, 1, 2, 1, 2]]
    assert (counts != vectorizer.transform(texts)).nnz == 0


def test_stems_need_no_compiled_stemmer(monkeypatch):
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    monkeypatch.delitem(sys.modules, "snowballstemmer", raising=False)
    vectorizer = TopicVectorizer(language="de", word_forms="stem").fit(["Häuser Haus Haus"])
    assert list(vectorizer.vocabulary_) == ["haus"]
