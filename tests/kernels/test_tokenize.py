import unicodedata

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sklearn_topics._kernels.tokenize import Tokenizer


def documents_of(tokenizer):
    offsets, stream, words = tokenizer.result()
    assert len(set(words)) == len(words)
    return [[words[i] for i in ids if i >= 0] for ids in np.split(stream, offsets[1:-1])]


def cut(*texts):
    tokenizer = Tokenizer(True, False, False, str.lower, frozenset())
    tokenizer.add_documents(texts)
    return documents_of(tokenizer)


def test_many_words_that_differ_in_one_place_stay_distinct():
    rng = np.random.default_rng(0)
    letters = ["a", "b", "é", "\0", "\x80", "я", "😀"]
    tokens = ["".join(rng.choice(np.array(letters, object), n % 7)) for n in range(5000)]
    tokens += ["x" * n + token for n in range(7, 14) for token in tokens[:1000]]
    tokenizer = Tokenizer(False, False, False, str, frozenset())
    tokenizer.add_documents([tokens])
    assert documents_of(tokenizer) == [list(filter(None, tokens))]


@given(st.lists(st.text("aBé", min_size=2, max_size=14) | st.text("語言", min_size=2, max_size=5)))
def test_a_word_has_one_number_however_it_comes(words):
    tokenizer = Tokenizer(True, True, False, str.lower, frozenset())
    tokenizer.add_documents([" ".join(words), words, np.array(words)])
    assert documents_of(tokenizer) == 3 * [[w.lower() for w in words]]


@given(st.lists(st.text("abcXYZéя \n\t", max_size=50), min_size=1))
def test_plain_text_is_cut_as_by_split(texts):
    assert cut(*texts) == [[w for w in text.lower().split() if len(w) > 1] for text in texts]


PIECES = [
    *"aMc#+.@:/\\'-_&`1 \n中カé\u0301한\ud800\0",
    "www",
    ".net",
    ".com",
    "://",
    "n't",
    "x" * 30,
    *("ab-\n", "U.S", "US", "http", ".ly/", ",", "(", ")", "\u200d", "pic.twitter."),
]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join) | st.text()


@given(st.lists(TEXTS, min_size=1))
def test_a_document_is_cut_alike_alone_in_a_batch_and_decomposed(texts):
    together = cut(*texts)
    assert together == [cut(text)[0] for text in texts]
    composed = [unicodedata.normalize("NFC", text) for text in texts]
    assert cut(*composed) == cut(*(unicodedata.normalize("NFD", text) for text in texts))
