import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_topics.text import TopicVectorizer


def filler(rng, length):
    return " ".join(f"w{i}" for i in rng.integers(40, size=length))


def among_filler(*pieces):
    rng = np.random.default_rng(0)
    return [f"{filler(rng, 9)} {piece} {filler(rng, 9)}" for piece in pieces * 20]


def test_collocations_become_terms():
    texts = among_filler("New York City", "hard-disk", "salt, pepper", "bread and butter")
    vectorizer = TopicVectorizer(phrases=True).fit(texts)
    assert [term for term in vectorizer.vocabulary_ if not term.startswith("w")] == [
        *("bread", "butter", "hard disk", "new york city", "pepper", "salt")
    ]
    assert not any(" " in term for term in vectorizer.vocabulary_ if term.startswith("w"))
    assert vectorizer.build_analyzer()("hard disk w1 new york city hard") == [
        *("hard disk", "w1", "new york city", "hard")
    ]


def test_no_phrase_spans_two_documents():
    vectorizer = TopicVectorizer(phrases=True).fit(among_filler("hard disk", "w1", "w2"))
    counts = vectorizer.transform(["w1 hard", "", "disk w1", "hard disk"])
    assert counts[:, [vectorizer.vocabulary_["hard disk"]]].toarray().ravel().tolist() == [
        0,
        0,
        0,
        1,
    ]


@pytest.mark.parametrize("ngram_range", [(1, 2), (2, 2), (1, 3), (3, 4)])
def test_ngrams_match_count_vectorizer(ngram_range):
    rng = np.random.default_rng(0)
    texts = [filler(rng, length) for length in (0, 1, 200, 2, 0, 3, 50, 1)]
    ours, theirs = (
        TopicVectorizer(ngram_range=ngram_range),
        CountVectorizer(ngram_range=ngram_range),
    )
    assert (ours.fit_transform(texts) != theirs.fit_transform(texts)).nnz == 0
    assert ours.vocabulary_ == theirs.vocabulary_


def test_token_columns_has_a_row_per_word():
    vectorizer = TopicVectorizer(ngram_range=(1, 2), vocabulary=["cat", "dog", "cat dog"]).fit([])
    offsets, table = vectorizer._token_columns(["the cat dog", "", "emu of dog"])
    assert offsets.tolist() == [0, 2, 2, 4]
    assert table.tolist() == [[0, 2], [1, -1], [-1, -1], [1, -1]]
