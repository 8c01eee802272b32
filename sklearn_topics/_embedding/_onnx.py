"""Sentence models from Hugging Face or a folder, run by ONNX Runtime."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .._utils._optional import import_optional
from .._utils._parallel import Workers

# In order of preference: 8-bit weights are about twice as fast on a CPU.
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
POOLING_FILE = "1_Pooling/config.json"
# Sentence models are trained on passages of about this many tokens, and all accept them.
PASSAGE_TOKENS = 128
# A line of dashes is one token per dash: slow to read, and it drowns the words around it.
LONGEST_RUN = 3


class OnnxEncoder:
    """Runs each passage by itself on one thread, and shares the passages out among threads.

    There are no batches: 8-bit models scale their activations by the whole batch's range, so an
    embedding would depend on its neighbours. On a CPU, batches gain only about a tenth.
    """

    def __init__(self, model_file: Path, tokenizer_file: Path, pooling_file: Path) -> None:
        # Unless told otherwise before it starts, ONNX Runtime reports its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        onnxruntime = import_optional("onnxruntime", "embeddings")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            model_file, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._pooling = _read_pooling(pooling_file) if pooling_file.is_file() else "mean"

        self._tokenizer = _load_tokenizer(tokenizer_file)
        bare, marked = self._tokenize("a"), self._tokenizer.encode("a").ids
        start = marked.index(bare[0])
        self._opening = np.array(marked[:start], np.int64)
        self._closing = np.array(marked[start + len(bare) :], np.int64)
        self._embed_passage(bare)  # A model of another kind fails here, while loading.

    def split(self, text: str) -> list[np.ndarray]:
        """The tokens of equally long passages."""
        tokens = _shorten_runs(self._tokenize(text))
        room = PASSAGE_TOKENS - len(self._opening) - len(self._closing)
        return np.array_split(tokens, -(-len(tokens) // room) or 1)

    def embed(self, passages: Sequence[np.ndarray], workers: Workers) -> np.ndarray:
        return np.array(workers.map(self._embed_passage, passages))

    def _tokenize(self, text: str) -> np.ndarray:
        # The tokenizer refuses lone surrogates.
        text = text.encode(errors="ignore").decode()
        return np.array(self._tokenizer.encode(text, add_special_tokens=False).ids, np.int64)

    def _embed_passage(self, tokens: np.ndarray) -> np.ndarray:
        ids = np.concatenate([self._opening, tokens, self._closing])[None]
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run([self._output], {name: inputs[name] for name in self._inputs})
        states = np.atleast_2d(output[0][0])
        return states[0] if self._pooling == "cls" else states.mean(axis=0)


def _shorten_runs(tokens: np.ndarray) -> np.ndarray:
    if len(tokens) <= LONGEST_RUN:
        return tokens
    run_numbers = np.cumsum(np.diff(tokens, prepend=-1) != 0)
    is_surplus = run_numbers[LONGEST_RUN:] == run_numbers[:-LONGEST_RUN]
    return np.delete(tokens, LONGEST_RUN + np.flatnonzero(is_surplus))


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
    except Exception as error:  # The three libraries' errors have no other base in common.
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
