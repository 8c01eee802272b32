"""Sentence models from Hugging Face or a folder, run by ONNX Runtime."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..._core._optional import import_optional
from ..._core._parallel import Workers
from ..._core.linalg._dense import unit_rows
from ._quantization import Inputs, calibrate

# In order of preference: 8-bit weights are about twice as fast on a CPU.
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
POOLING_FILE = "1_Pooling/config.json"
# Sentence models are trained on passages of about this many tokens, and all accept them.
PASSAGE_TOKENS = 128
# Enough tokens that the weights are fetched seldom, and few enough to stay in the cache.
BATCH_TOKENS = 384
# The calibration's passages and tokens. Saved models' embeddings depend on it.
_SAMPLE_SHAPE = (4, 30)
# Calibration is given up if it moves this sentence further. It moves the default model's to 0.99.
_SENTENCE, _LEAST_COSINE = "The committee will publish its report on 3 May, won't it?", 0.98


class OnnxEncoder:
    """Shares passages out among threads, each of which runs the model by itself.

    No embedding depends on another: a batch holds passages of one length, so nothing is padded,
    and there are batches only for a model whose quantization has been calibrated.
    """

    def __init__(self, model_file: Path, tokenizer_file: Path, pooling_file: Path) -> None:
        self._session = _start_session(model_file)
        self._ranges: Inputs = {}
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._pooling = _read_pooling(pooling_file) if pooling_file.is_file() else "mean"

        self._tokenizer = _load_tokenizer(tokenizer_file)
        bare, marked = self._tokenize("a"), self._tokenizer.encode("a").ids
        start = marked.index(bare[0])
        self._opening, self._closing = marked[:start], marked[start + len(bare) :]
        self._embed_batch([bare])  # A model of another kind fails here, while loading.
        self._allow_batches(model_file)

    def split(self, text: str) -> list[list[int]]:
        """The tokens of equally long passages."""
        tokens = _shorten_runs(self._tokenize(text))
        room = PASSAGE_TOKENS - len(self._opening) - len(self._closing)
        n_passages = -(-len(tokens) // room) or 1
        cuts = [len(tokens) * i // n_passages for i in range(n_passages + 1)]
        return [tokens[start:end] for start, end in pairwise(cuts)]

    def embed(self, passages: Sequence[list[int]], workers: Workers) -> np.ndarray:
        rows_by_length = defaultdict(list)
        for row, tokens in enumerate(passages):
            rows_by_length[len(tokens)].append(row)
        batches = []
        for length, rows in rows_by_length.items():
            size = BATCH_TOKENS // max(length, 4) if self._ranges else 1
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        embeddings = workers.map(
            lambda rows: self._embed_batch([passages[row] for row in rows]), batches
        )
        return np.concatenate(embeddings)[np.argsort(np.concatenate(batches))]

    def _tokenize(self, text: str) -> list[int]:
        # The tokenizer refuses lone surrogates.
        text = text.encode(errors="ignore").decode()
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _allow_batches(self, model_file: Path) -> None:
        """Calibrate on tokens from all over the vocabulary, if the model takes that well."""
        last_token = self._tokenizer.get_vocab_size() - 1
        sample = np.linspace(0, last_token, np.prod(_SAMPLE_SHAPE), dtype=np.int64)
        inputs = self._model_inputs(sample.reshape(_SAMPLE_SHAPE, order="F").tolist())
        sentence, published = self.split(_SENTENCE), (self._session, self._ranges)
        before = unit_rows(self._embed_batch(sentence))
        try:
            self._session, self._ranges = calibrate(model_file, inputs, _start_session) or published
            is_sound = np.vdot(before, unit_rows(self._embed_batch(sentence))) >= _LEAST_COSINE
        except ImportError:
            raise
        except Exception:  # As from a model that was exported for one text at a time.
            is_sound = False
        if not is_sound:
            self._session, self._ranges = published

    def _model_inputs(self, passages: list[list[int]]) -> Inputs:
        ids = np.array([[*self._opening, *tokens, *self._closing] for tokens in passages], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return {name: inputs[name] for name in self._inputs} | self._ranges

    def _embed_batch(self, passages: list[list[int]]) -> np.ndarray:
        (states,) = self._session.run([self._output], self._model_inputs(passages))
        if states.ndim == 2:
            return states
        return states[:, 0].copy() if self._pooling == "cls" else states.mean(axis=1)


def _shorten_runs(tokens: list[int]) -> list[int]:
    """Keep three of a run of one token, since a ruled line would drown the words around it."""
    fours = zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)
    return tokens[:3] + [d for a, b, c, d in fours if not d == c == b == a]


def _import_runtime() -> Any:
    # Unless told otherwise before it starts, ONNX Runtime reports its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    if sys.version_info >= (3, 15) and not find_spec("onnxruntime"):
        raise ImportError(
            "This encoder runs on ONNX Runtime, which has no build for Python 3.15 yet. Use Python "
            "3.14, pass an encoder of your own, or pass text.embed(texts, embeddings=array).",
            name="onnxruntime",
        )
    return import_optional("onnxruntime", "embeddings")


def _start_session(model: Path | bytes) -> Any:
    onnxruntime = _import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A little quicker, and its error is far below that of 8 bits.
    options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _read_pooling(file: Path) -> str:
    """How a model turns its tokens into one vector; earlier files have a flag for each way."""
    settings = json.loads(file.read_bytes())
    flags = [key.split("_")[2] for key, on in settings.items() if "_mode_" in key and on]
    pooling = settings.get("pooling_mode") or "+".join(flags)
    if pooling not in ("mean", "cls"):
        raise ValueError(f"it pools by {pooling!r}, and only 'mean' and 'cls' are supported")
    return pooling


def _load_tokenizer(file: Path) -> Any:
    """A tokenizer that neither pads nor truncates."""
    tokenizer = import_optional("tokenizers", "embeddings").Tokenizer.from_file(str(file))
    # Version 1 changed the interface, and sentence-transformers still needs the earlier one.
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@lru_cache(maxsize=2)
def load_encoder(name: str) -> OnnxEncoder:
    """The model of an absolute path or a Hugging Face name, kept so that estimators hold none."""
    _import_runtime()
    try:
        folder = Path(name) if Path(name).is_absolute() else _download(name)
        if not _is_complete(folder):
            raise FileNotFoundError("found no tokenizer.json, or no model in ONNX format")
        return OnnxEncoder(
            next(folder / file for file in MODEL_FILES if (folder / file).is_file()),
            folder / "tokenizer.json",
            folder / POOLING_FILE,
        )
    except ImportError:
        raise
    except Exception as error:  # The libraries' errors have no other base in common.
        raise OSError(
            f"Cannot load the encoder {name!r}: {error}\nIt must be a folder, or the name of a "
            f"model on Hugging Face, that holds tokenizer.json and one of {', '.join(MODEL_FILES)}."
            " The first use of a name needs the network. For a model without ONNX weights, pass "
            "encoder=sentence_transformers.SentenceTransformer(name)."
        ) from error


def _is_complete(folder: Path) -> bool:
    has_model = any((folder / file).is_file() for file in MODEL_FILES)
    return has_model and (folder / "tokenizer.json").is_file()


def _download(name: str) -> Path:
    """The model's folder in Hugging Face's cache. Once it is there, the network is left alone."""
    hub = import_optional("huggingface_hub", "embeddings")
    cached = hub.try_to_load_from_cache(name, "tokenizer.json")
    if isinstance(cached, str) and _is_complete(Path(cached).parent):
        return Path(cached).parent
    available = hub.list_repo_files(name)
    model_files = [file for file in MODEL_FILES if file in available][:1]
    # Weights above 2 GB lie in a second file, whose name extends the model's.
    patterns = ["tokenizer.json", POOLING_FILE, *(f"{file}*" for file in model_files)]
    return Path(hub.snapshot_download(name, allow_patterns=patterns))
