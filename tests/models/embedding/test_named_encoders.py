"""Revisions, modules, static models and scripts, mostly on tiny models made here."""

import json
import pickle

import huggingface_hub.constants
import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from sklearn.preprocessing import normalize, scale

from sklearn_topics import EmbeddingTopics
from sklearn_topics.text import embed
from sklearn_topics.text._encoders._loading import load_encoder, resolve_encoder
from sklearn_topics.text._encoders._sources import DEFAULT_MODEL, MULTILINGUAL_MODEL
from sklearn_topics.text._encoders._tokenizer import main_script

WORDS = ["[UNK]", "a", "find", ":", "owl", "hawk", "wren", "tea", "milk", "juice"]
TEXTS = ["owl hawk", "hawk wren", "wren owl", "tea milk", "milk juice", "juice tea"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype(np.float32)
FOREIGN = ["Комета летит к Солнцу", "彗星绕着太阳运行", "ดาวหางโคจร", "혜성이 돈다", "المذنب يدور"]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".json"):
            (folder / name).write_text(json.dumps(content))
        else:
            save_file(content, folder / name)
    return folder


def tokenizer():
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    return {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": model}


def modules(**kinds):
    return [{"path": path, "type": f"models.{kind}"} for kind, path in kinds.items()]


def static_model(folder, **tensors):
    files = {"tokenizer.json": tokenizer(), "config.json": {"model_type": "model2vec"}}
    return write(folder, files | {"model.safetensors": {"embeddings": VECTORS} | tensors})


def onnx_model(folder, files):
    """Looks each token up in VECTORS."""
    write(folder, {"tokenizer.json": tokenizer()} | files)
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        lookup (int64[n, t] input_ids) => (float[n, t, 8] states) {
            states = Gather(vectors, input_ids)
        }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(VECTORS, "vectors"))
    onnx.save(model, folder / "model.onnx")
    return folder


def mean(text, vectors=VECTORS):
    return vectors[[WORDS.index(word) for word in text.split()]].mean(axis=0)


def assert_embeds(folder, text, expected):
    assert_allclose(embed([text], folder).embeddings, normalize([expected]), atol=2e-4)


def test_a_static_model_averages_every_known_token(tmp_path):
    text = "owl " * 3000 + "tea " * 1000
    assert_embeds(static_model(tmp_path), f"{text} emu", mean(text))
    assert not embed(["emu", ""], tmp_path).embeddings.any()
    labels = EmbeddingTopics(2, encoder=tmp_path, random_state=0).fit_predict(TEXTS)
    assert sorted(set(labels)) == [0, 1]


def test_a_static_model_with_a_quantized_vocabulary(tmp_path):
    mapping, weights = np.arange(10) % 3, np.linspace(1, 2, 10)
    static_model(tmp_path, embeddings=VECTORS[:3].astype("f2"), mapping=mapping, weights=weights)
    assert_embeds(tmp_path, "owl milk", mean("owl milk", VECTORS[mapping] * weights[:, None]))


def test_a_static_model_as_sentence_transformers_saves_it(tmp_path):
    files = {
        "modules.json": modules(StaticEmbedding="0_Static"),
        "0_Static/tokenizer.json": tokenizer(),
        "0_Static/model.safetensors": {"embedding.weight": VECTORS},
    }
    assert_embeds(write(tmp_path, files), "owl tea", mean("owl tea"))


@pytest.mark.parametrize("tensors", [{"embeddings": VECTORS[:5]}, {"mapping": np.arange(10) + 1}])
def test_static_vectors_must_match_the_vocabulary(tmp_path, tensors):
    with pytest.raises(OSError, match="do not match"):
        embed(["juice"], static_model(tmp_path, **tensors))


def test_a_saved_model_keeps_its_revision_when_the_hub_moves_on(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--example--birds"
    (repository / "refs").mkdir(parents=True)
    saved, scores = [], []
    for commit, vectors in ("1" * 40, VECTORS), ("2" * 40, VECTORS[::-1].copy()):
        static_model(repository / "snapshots" / commit, embeddings=vectors)
        (repository / "refs/main").write_text(commit)
        model = EmbeddingTopics(2, encoder="example/birds", random_state=0).fit(TEXTS)
        assert model.encoder_ == f"example/birds@{commit}"
        saved.append(pickle.dumps(model))
        scores.append(model.outlier_score(TEXTS))
    load_encoder.cache_clear()
    assert not np.allclose(*scores)
    assert_array_equal([pickle.loads(file).outlier_score(TEXTS) for file in saved], scores)
    assert_embeds(f"example/birds@{'1' * 40}", "owl", mean("owl"))


def test_a_changed_folder_is_refused_by_an_old_model_and_used_by_a_new_one(tmp_path):
    folder = static_model(tmp_path / "me@home")
    model = EmbeddingTopics(2, encoder=str(folder)).fit(TEXTS)
    static_model(folder, embeddings=-VECTORS)
    assert_embeds(str(folder), "owl", -mean("owl"))
    load_encoder.cache_clear()
    with pytest.raises(OSError, match="changed since that revision"):
        model.transform(TEXTS)


def test_dense_layers_follow_the_pooling(tmp_path):
    weight, bias = VECTORS[:4], VECTORS[4, :4]
    files = {
        "modules.json": modules(Transformer="", Pooling="1_P", Normalize="2_N", Dense="3_D"),
        "3_D/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
        "3_D/model.safetensors": {"linear.weight": weight, "linear.bias": bias},
        "config_sentence_transformers.json": {"truncate_dim": 3},
    }
    expected = np.tanh(weight @ normalize([mean("owl tea")])[0] + bias)[:3]
    assert_embeds(onnx_model(tmp_path, files), "owl tea", expected)


def test_a_model_of_format_1_goes_on_skipping_its_encoders_modules(tmp_path, monkeypatch):
    model = EmbeddingTopics(2, encoder=onnx_model(tmp_path, {}), random_state=0).fit(TEXTS)
    expected, model.encoder_ = model.embed_documents(TEXTS), str(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("sklearn_topics._core._saving.FORMAT_VERSION", 1)
        saved = pickle.dumps(model)
    settings = {"prompts": {"query": "find: "}, "default_prompt_name": "query", "truncate_dim": 3}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(settings))
    assert_array_equal(pickle.loads(saved).embed_documents(TEXTS), expected)
    assert embed(TEXTS, tmp_path).embeddings.shape == (6, 3)


@pytest.mark.parametrize("is_pooled", [True, False])
def test_the_default_prompt_opens_each_passage(tmp_path, is_pooled):
    prompts = {"prompts": {"query": "find: ", "other": "a "}, "default_prompt_name": "query"}
    files = {
        "config_sentence_transformers.json": prompts,
        "sentence_bert_config.json": {"max_seq_length": 4, "do_lower_case": True},
        "1_Pooling/config.json": {"pooling_mode": "mean", "include_prompt": is_pooled},
    }
    passages = [mean("find : " * is_pooled + words) for words in ("owl hawk", "tea milk")]
    assert_embeds(onnx_model(tmp_path, files), "Owl hawk TEA milk", normalize(passages).sum(axis=0))


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"modules.json": modules(Router="")}, "Router"),
        ({"modules.json": modules(Transformer="", LSTM="1_LSTM")}, "LSTM"),
        ({"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, "max"),
        (
            {
                "modules.json": modules(Transformer="", Dense="1_D"),
                "1_D/config.json": {"activation_function": "torch.nn.SiLU"},
            },
            "SiLU",
        ),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(tmp_path, files, name):
    with pytest.raises(OSError, match=name):
        embed(["owl"], onnx_model(tmp_path, files))


def test_bert_weights_give_what_the_formulas_do(tmp_path):
    rng, tensors = np.random.default_rng(0), {}

    def new(name, *shape):
        tensors[name] = rng.normal(0, 0.5, shape).astype(np.float32)
        return tensors[name].astype(float)

    def linear(name, x, width=8):
        return x @ new(f"{name}.weight", width, x.shape[1]).T + new(f"{name}.bias", width)

    def norm(name, x):
        gain, shift = (new(f"{name}.LayerNorm.{part}", 8) for part in ("weight", "bias"))
        return scale(x, axis=1) * gain + shift

    x = new("embeddings.word_embeddings.weight", 10, 8)[[4, 7, 5]]
    x += new("embeddings.position_embeddings.weight", 128, 8)[:3]
    x = norm("embeddings", x + new("embeddings.token_type_embeddings.weight", 2, 8)[0])
    for layer in "encoder.layer.0", "encoder.layer.1":
        q, k, v = (linear(f"{layer}.attention.self.{p}", x) for p in ("query", "key", "value"))
        heads = [softmax(q[:, h] @ k[:, h].T / 2, axis=1) @ v[:, h] for h in np.s_[:4, 4:]]
        name = f"{layer}.attention.output"
        x = norm(name, x + linear(f"{name}.dense", np.hstack(heads)))
        hidden = linear(f"{layer}.intermediate.dense", x, 16)
        hidden *= (1 + erf(hidden / 2**0.5)) / 2
        x = norm(f"{layer}.output", x + linear(f"{layer}.output.dense", hidden))
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_attention_heads": 2, "num_hidden_layers": 2}
    files = {"tokenizer.json": tokenizer(), "config.json": config, "model.safetensors": tensors}
    assert_embeds(write(tmp_path, files), "owl tea hawk", x.mean(axis=0))

    singly = [embed([text], tmp_path).embeddings[0] for text in TEXTS + WORDS]
    assert_array_equal(embed(TEXTS + WORDS, tmp_path).embeddings, singly)
    with pytest.raises(OSError, match="model_type is 'mpnet'"):
        embed(["owl"], write(tmp_path, {"config.json": config | {"model_type": "mpnet"}}))


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("iPhone 手机降价", "CJK"),
        ("Ошибка в Python", "CYRILLIC"),
        ("The angle θ in 東京", "LATIN"),
        ("Ｆｕｌｌ 𝐛𝐨𝐥𝐝 Việt", "LATIN"),
        ("🙂 №5", "LATIN"),
    ],
)
def test_the_main_script(text, script):
    assert main_script(text) == main_script(text * 501) == script


@pytest.mark.parametrize("text", FOREIGN)
def test_the_default_follows_the_script_but_not_a_stray(text):
    assert resolve_encoder(None, [text] + 50 * ["A cat"]).startswith(f"{MULTILINGUAL_MODEL}@")
    assert resolve_encoder(None, [text] + 500 * ["Déjà vu"]).startswith(f"{DEFAULT_MODEL}@")


def test_the_multilingual_default_matches_translations():
    X = embed(["Кошка спит", "银行提高了利率", "ดาวหางโคจรรอบดวงอาทิตย์"])
    english = embed(["A cat sleeps", "The bank raised rates", "A comet orbits the sun"], X.encoder)
    cosines = X.embeddings @ english.embeddings.T
    assert cosines.diagonal().min() > 0.7 > 0.3 > (cosines - np.diag(cosines.diagonal())).max()


@pytest.mark.parametrize("text", FOREIGN)
def test_an_encoder_that_cannot_read_a_script_names_one_that_can(text):
    model = EmbeddingTopics(2, encoder=DEFAULT_MODEL)
    for call in model.fit, lambda texts: embed(texts, DEFAULT_MODEL):
        with pytest.raises(ValueError, match=f"2 of 3 texts.*{MULTILINGUAL_MODEL}"):
            call([text, text, "owl"])
    with pytest.warns(UserWarning, match="1 of 7 texts"):
        model.fit([*TEXTS, text])
    with pytest.warns(UserWarning, match=f"1 of 1 texts.*{MULTILINGUAL_MODEL}"):
        model.transform([text])
