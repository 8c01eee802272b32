import os
import shutil
import sys

import numpy as np
import onnx
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import train_test_split

from sklearn_topics.text import TopicVectorizer, embed
from sklearn_topics.text._encoders import _onnx
from sklearn_topics.text._encoders._loading import load_encoder
from sklearn_topics.text._encoders._sources import DEFAULT_MODEL, ONNX_FILES, find_folder


@pytest.fixture
def folder(tmp_path):
    load_encoder(DEFAULT_MODEL)
    unused = shutil.ignore_patterns("model.onnx")
    return shutil.copytree(find_folder(DEFAULT_MODEL), tmp_path / "model", ignore=unused)


def test_an_embedding_depends_on_its_text_alone():
    texts = [
        "A cat",
        "Interest rates rose again. " * 60,
        "🙂 déjà vu",
        "Where is 北京?",
        "A cat",
        "x\ud800y",
    ]
    texts += ["Two dogs", "Taxes rose", "! ?", "\u200b", "\u200b\u200b", "?!" * 300]
    together = embed(texts, n_jobs=2).embeddings
    assert_allclose(np.linalg.norm(together, axis=1), 1, rtol=1e-6)
    assert_array_equal(np.vstack([embed([text], n_jobs=1).embeddings for text in texts]), together)


def test_calibration_keeps_the_embeddings_and_is_given_up_if_not(folder, prose, monkeypatch):
    texts = [*prose[0][::10], "Taxes", "Où est mon chat ?"]
    batched = embed(texts, DEFAULT_MODEL).embeddings
    assert load_encoder(DEFAULT_MODEL)._constants
    monkeypatch.setattr(_onnx, "_LEAST_COSINE", 1)
    published = embed(texts, folder).embeddings
    assert not load_encoder(str(folder))._constants
    assert (batched * published).sum(axis=1).min() > 0.97
    assert_array_equal(embed(texts[:1], folder).embeddings, published[:1])


def test_a_model_exported_for_one_text_at_a_time_still_works(folder):
    file = folder / ONNX_FILES[0]
    model = onnx.load(file)
    for node in model.graph.input:
        node.type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(model, file)
    texts = ["Two dogs", "Taxes rose"]
    assert (embed(texts, folder).embeddings * embed(texts).embeddings).sum(axis=1).min() > 0.97


def test_a_subject_that_begins_after_the_length_limit_counts():
    opening = "Thank you all for coming to the meeting today. " * 60
    endings = ["Comets and planets orbit the sun. " * 60, "Bake the cake with butter. " * 60]
    documents = embed([opening + ending for ending in endings]).embeddings
    cosines = documents @ embed(["astronomy", "cookery"]).embeddings.T
    assert (cosines.diagonal() > np.fliplr(cosines).diagonal() + 0.05).all()


def test_every_word_of_a_long_text_is_read():
    text = " ".join(f"The comet of {year} is in orbit." for year in range(1000, 1400))
    encoder = load_encoder(DEFAULT_MODEL)
    assert embed([text]).encoder.startswith(f"{DEFAULT_MODEL}@751bff3")
    assert np.concatenate(encoder.split(text)).tolist() == encoder.tokenizer(text)


def test_a_python_without_onnx_runtime_is_named(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 15, 0))
        patch.setattr(_onnx, "find_spec", lambda name: None)
        with pytest.raises(ImportError, match=r"ONNX Runtime.*no build for Python 3\.15"):
            _onnx.import_runtime()


def test_ruled_lines_do_not_drown_a_text():
    plain, ruled = embed(["Comets orbit the sun", "-" * 500 + " Comets orbit the sun"]).embeddings
    assert plain @ ruled > 0.85


def test_blank_and_missing_texts_are_zero():
    X = embed(pd.Series(["word", None, " \n", np.nan]))
    assert list(X) == ["word", "", " \n", ""]
    assert X.embeddings.any(axis=1).tolist() == [True, False, False, False]
    assert embed([]).embeddings.shape == (0, 384)


def test_progress_is_shown(capsys):
    embed(iter(["one", "two"]))
    assert "2/2" in capsys.readouterr().err


def test_a_folder_works_as_its_name_does(folder):
    assert_array_equal(embed(["A cat"], folder).embeddings, embed(["A cat"]).embeddings)


def test_telemetry_is_switched_off(folder, monkeypatch):
    embed(["Start ONNX Runtime before the variable is removed."])
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    embed(["A cat"], folder)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_model_says_how_it_pools(folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert embed(["A cat"], folder).embeddings[0] @ embed(["A cat"]).embeddings[0] < 0.9


@pytest.mark.parametrize(
    "damage", ["no tokenizer", "no weights", "bad weights", "pooling", "no folder"]
)
def test_a_model_that_cannot_be_loaded(folder, damage):
    if damage == "no tokenizer":
        (folder / "tokenizer.json").unlink()
    elif damage == "pooling":
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling/config.json").write_text('{"pooling_mode_lasttoken": true}')
    elif damage == "bad weights":
        (folder / ONNX_FILES[0]).write_text("not a model")
    else:
        shutil.rmtree(folder / "onnx" if damage == "no weights" else folder)
    with pytest.raises(OSError, match=r"Cannot load the encoder .*model"):
        embed(["text"], folder)


def test_an_encoder_that_states_its_limit_gets_passages():
    class Truncating:
        max_seq_length = 8

        def encode(self, texts):
            return [[text.split()[:8].count(word) for word in ("early", "late")] for text in texts]

    embeddings = embed(["early " * 14 + "late " * 14, "late"], Truncating()).embeddings
    assert_allclose(embeddings, [[0.5**0.5, 0.5**0.5], [0, 1]], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embeddings": np.ones((3, 4))}, "3 embeddings for 2 texts"),
        ({"embeddings": [[np.nan], [1]]}, "NaN"),
        ({"encoder": lambda texts: np.ones((1, 4))}, "1 embeddings for 2 texts"),
    ],
)
def test_bad_embeddings(options, message):
    with pytest.raises(ValueError, match=message):
        embed(["one", "two"], **options)


def test_embedded_texts_split_like_an_array_and_read_like_a_list():
    texts, vectors = ["cat", "dog", "owl", "bee"], 2 * np.eye(4)
    X = embed(texts, embeddings=vectors)
    assert_array_equal(vectors, 2 * np.eye(4))
    assert X[-1] == "bee"
    for part in train_test_split(X, random_state=0):
        assert list(part) == [texts[i] for i in part.embeddings.argmax(axis=1)]
    assert TopicVectorizer().fit_transform(X).shape == (4, 4)
