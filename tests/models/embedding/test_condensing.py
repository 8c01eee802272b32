import itertools
import string
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_topics import EmbeddingTopics
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.text import embed
from sklearn_topics.text._encoders._condensing import condense
from sklearn_topics.text._encoders._encoding import DEFAULT_MODEL, resolve_encoder
from sklearn_topics.text._encoders._onnx import _download, load_encoder

RARE_WORDS = ["".join(word) for word in itertools.product("qxz", *2 * [string.ascii_lowercase])]
LONG_TEXT = "The comet is in orbit, and the telescope will follow it. " * 50


def condensed_words(text, n_words):
    return condense(text, n_words, lambda word: 1).split()


@pytest.mark.parametrize(
    ("word", "weight"),
    [("orbit", 1), ("NASA's", 1), ("1993", 0.4), (",", 0.1), ("\u201c", 0.1), ("\u2500", 0.1)]
    + [(word, 0.35) for word in ["it", "x", "don't", "It\u2019s", "we'll"]],
)
def test_words_keep_their_proportions_and_empty_ones_less(word, weight):
    kept = Counter(condensed_words(f"comet the {word} of " * 1000, 500))
    assert kept[word.replace("\u2019", "'")] == pytest.approx(weight * kept["comet"], abs=2)


def test_a_word_of_many_tokens_keeps_less():
    costs = {"comet": 1, "the": 1, "qzxjk": 8}
    kept = Counter(condense("comet the qzxjk " * 1000, 535, costs.get).split())
    assert kept == pytest.approx({"comet": 100, "the": 35, "qzxjk": 50}, abs=1)


def test_case_does_not_matter():
    text = " the ".join(RARE_WORDS[:300] * 3)
    kept = condensed_words(text[:3000].upper() + text[3000:], 200)
    assert [word.lower() for word in kept] == condensed_words(text, 200)


def test_rare_words_and_numbers_get_their_share():
    text = " ".join(f"the comet {word} {number + 10}" for number, word in enumerate(RARE_WORDS))
    kept = condensed_words(text, 275)
    assert sum(word in RARE_WORDS for word in kept) == pytest.approx(100, abs=10)
    assert sum(map(str.isdigit, kept)) == pytest.approx(40, abs=10)


@pytest.mark.parametrize("clutter", [("\n" + "-" * 72) * 200, "\u2500" * 9000, "ACGT" * 750])
def test_clutter_does_not_push_out_the_words(clutter):
    cluttered, plain = embed([LONG_TEXT + clutter, LONG_TEXT]).embeddings
    assert cluttered @ plain > 0.9


def test_a_word_larger_than_the_room_is_left_out_unless_it_is_alone():
    assert condense("the comet " + "x1" * 500, 100, len) == "the comet"
    assert condense("x1" * 500, 100, len) == "x1" * 500


def test_words_come_in_order_from_every_part_of_the_text():
    kept = condensed_words(" the ".join(RARE_WORDS), 400)
    positions = [RARE_WORDS.index(word) for word in kept if word != "the"]
    positions = [0, *positions, len(RARE_WORDS)]
    assert 0 <= np.diff(positions).min() <= np.diff(positions).max() < len(RARE_WORDS) / 20


@pytest.mark.parametrize(
    "name",
    [
        "C++",
        "g++",
        "C#",
        ".NET",
        "ASP.NET",
        "electroencephalographically",
        "node.js",
        "3.5",
        "won't",
        "हिन्दी",
    ],
)
def test_a_name_is_kept_in_one_piece(name):
    assert name in condensed_words(f"So, we use ({name}) for it. " * 50, 30)


@pytest.mark.parametrize(
    "sentence",
    [
        "धूमकेतु सूर्य की परिक्रमा करता है। ",
        "Der Komet kreist um die Sonne. ",
        "Комета летит к Солнцу. ",
        "彗星绕着太阳运行。",
    ],
)
def test_another_language_is_read_whole(sentence):
    text = sentence * 50
    assert_array_equal(embed([text]).embeddings, embed([text], DEFAULT_MODEL).embeddings)


def test_english_that_is_mostly_names_is_condensed():
    entry = "Arnold Toynbee, Oxford University Press, London, New York, printed in March. "
    assert len(condensed_words(entry * 50, 100)) == 100


def test_a_text_of_one_passage_is_read_whole():
    text = "The comet is in orbit. " * 21
    assert load_encoder(resolve_encoder(None)).split(text) == load_encoder(DEFAULT_MODEL).split(
        text
    )


@pytest.mark.parametrize("unit", ["the comet", "7 ,", "7 the"])
def test_the_model_reads_the_cube_root_of_the_passages_unless_it_is_named(unit):
    text = f"{unit} " * 63 * 27
    assert len(load_encoder(resolve_encoder(None)).split(text)) == 3
    assert len(load_encoder(DEFAULT_MODEL).split(text)) == 27


@pytest.mark.parametrize("place", range(5))
def test_a_subject_counts_wherever_it_stands(place):
    parts = ["The striker scored a goal in the match, and his team won the cup. " * 30] * 4
    without = "".join(parts)
    parts.insert(place, "Comets and planets orbit the sun, as our telescope shows. " * 30)
    *texts, query = embed(["".join(parts), without, "the solar system"]).embeddings
    assert texts[0] @ query > texts[1] @ query + 0.05


def test_condensed_texts_stay_close_to_whole_ones():
    texts = [text for text in load_docstrings().data if len(text) > 1000][:30]
    cosines = embed(texts).embeddings @ embed(texts, DEFAULT_MODEL).embeddings.T
    assert cosines.argmax(axis=1).tolist() == list(range(30))
    assert 0.85 < cosines.diagonal().mean() < 0.99


def test_a_folder_takes_the_suffix(monkeypatch):
    folder = _download(DEFAULT_MODEL)
    monkeypatch.chdir(folder.parent)
    X = embed([LONG_TEXT], f"{folder.name}:condensed")
    assert X.encoder == f"{folder}:condensed"
    assert_array_equal(X.embeddings, embed([LONG_TEXT]).embeddings)


def test_condensed_embeddings_do_not_stand_for_whole_ones():
    texts = ["A cat", "Taxes rose", LONG_TEXT]
    model = EmbeddingTopics(2, encoder=DEFAULT_MODEL).fit(texts)
    assert_array_equal(model.embed_documents(embed(texts)), model.embed_documents(texts))
