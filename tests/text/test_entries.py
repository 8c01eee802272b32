"""Stop words and vocabularies that users give."""

import pytest

from sklearn_topics.text import TopicVectorizer

pytestmark = pytest.mark.filterwarnings("error")
TEXT = "New York hospital treats COVID-19 patients in new ways, Bank of York says"


@pytest.mark.parametrize(
    ("entry", "parameters", "gone"),
    [
        (" Hospital\n", {}, "hospital"),
        ("COVID-19", {}, "covid"),
        ("new york", {}, "new york"),
        ("Bank of York", {}, "bank of york"),
        ("patient", {"word_forms": "stem"}, "patients"),
        ("treated", {"word_forms": "lemma"}, "treat"),
        ("New York", {"lowercase": False}, "New York"),
        ("New York", {"tokenizer": str.split}, "new york"),
    ],
)
def test_a_stop_word_is_read_as_the_texts_are(entry, parameters, gone):
    before, after = (
        " ".join(TopicVectorizer(stop_words=words, **parameters).fit([TEXT]).build_analyzer()(TEXT))
        for words in (None, [entry, "", "42", "don't"])
    )
    assert gone in before
    assert after.split() == before.replace(gone, "", 1).split()


def test_a_stop_phrase_stays_within_a_document():
    assert TopicVectorizer(stop_words=["new york"]).fit_transform(["new", "york"]).sum() == 2


def test_stop_words_are_not_cut_for_lists_of_tokens():
    analyze = TopicVectorizer(stop_words=["COVID-19 "]).build_analyzer()
    assert analyze(["covid-19", "covid"]) == ["covid"]


def test_extending_the_automatic_list_does_not_drop_its_stems():
    stop_words = [*TopicVectorizer().get_stop_words(), "tool"]
    vectorizer = TopicVectorizer(stop_words=stop_words, word_forms="stem").fit(["useful tools"])
    assert list(vectorizer.vocabulary_) == ["useful"]


def test_a_stop_word_that_cannot_match_is_reported():
    with pytest.warns(UserWarning, match="stop_words can never match: 'vitamin C'"):
        vectorizer = TopicVectorizer(stop_words=["vitamin C"]).fit(["vitamin C, vitamin D"])
    assert "vitamin" in vectorizer.vocabulary_


@pytest.mark.parametrize(
    ("entry", "document", "parameters"),
    [
        ("NASA", "nasa", {}),
        ("cafe\u0301", "Café", {}),
        ("Café", "cafe", {"strip_accents": "unicode"}),
        ("COVID-19", "covid-19", {}),
        ("COVID-19", ["covid-19", "covid"], {}),
        ("Go", "go", {}),
        ("Space Stations", "space station", {"ngram_range": (1, 2), "word_forms": "stem"}),
        ("mice", "mouse", {"word_forms": "lemma"}),
    ],
)
def test_a_vocabulary_is_read_as_the_texts_are_and_keeps_its_names(entry, document, parameters):
    vectorizer = TopicVectorizer(vocabulary=[entry], **parameters)
    assert vectorizer.fit_transform([document]).sum() == 1
    assert vectorizer.get_feature_names_out().tolist() == [entry]
    assert entry in vectorizer.build_analyzer()(document)
    assert vectorizer.grow_vocabulary([document]).transform([document])[0, 0] == 1


@pytest.mark.parametrize("entry", ["space station", "1984", "Windows 10", "Apple", "pear"])
def test_a_vocabulary_entry_that_cannot_match_is_reported(entry):
    vectorizer = TopicVectorizer(vocabulary=[entry, "apple"], stop_words=["pear"])
    with pytest.warns(UserWarning, match=f"vocabulary can never match: '{entry}'\\."):
        counts = vectorizer.fit_transform(["Apple pear space station 1984 Windows 7"])
    assert counts.toarray().tolist() == [[0, 1]]
