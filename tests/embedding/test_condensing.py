import itertools
import string
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_topics import EmbeddingTopics
from sklearn_topics._embedding._condensing import condense
from sklearn_topics._embedding._encoding import DEFAULT_MODEL, resolve_encoder
from sklearn_topics._embedding._onnx import _download, load_encoder
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.text import embed

RARE_WORDS = ["".join(word) for word in itertools.product("qxz", *2 * [string.ascii_lowercase])]
LONG_TEXT = "The comet is in orbit, and the telescope will follow it. " * 50


def condensed_words(text, n_words):
    return condense(text, n_words, lambda word: 1).split()


def test_words_keep_their_proportions_and_stop_words_less():
    kept = Counter(condensed_words("comet the comet, the comet orbit " * 100, 96))
    assert kept == {"comet": 60, "orbit": 20, "the": 14, ",": 2}


def test_words_come_in_order_from_every_part_of_the_text():
    kept = condensed_words(" the ".join(RARE_WORDS), 400)
    positions = [RARE_WORDS.index(word) for word in kept if word != "the"]
    positions = [0, *positions, len(RARE_WORDS)]
    assert 0 <= np.diff(positions).min() <= np.diff(positions).max() < len(RARE_WORDS) / 20


@pytest.mark.parametrize("name", ["C++", "C#", "ASP.NET", "node.js", "3.5", "won't", "हिन्दी"])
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
