"""Transformer models, run by ONNX Runtime."""

import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..._core._optional import import_optional
from ..._core._parallel import Workers
from ..._core.linalg._dense import unit_rows
from ._bert import build_bert
from ._modules import Modules
from ._quantization import Inputs, calibrate
from ._tokenizer import Tokenizer

# Sentence models are trained on passages of about this many tokens.
PASSAGE_TOKENS = 128
# Enough tokens that the weights are fetched seldom, and few enough to stay in the cache.
BATCH_TOKENS = 384
# The calibration's passages and tokens. Saved models' embeddings depend on it.
_SAMPLE_SHAPE = (4, 30)
# Calibration is given up if it moves this sentence further. It moves most texts to about 0.99.
_SENTENCE, _LEAST_COSINE = "The committee will publish its report on 3 May, won't it?", 0.98


class OnnxEncoder:
    """Shares passages out among threads, each of which runs the model by itself.

    No embedding depends on another: a batch holds passages of one length, so nothing is padded,
    and there are batches only for a graph that we have built or calibrated.
    """

    def __init__(
        self, model_file: Path, tokenizer: Tokenizer, modules: Modules, max_tokens: int | None
    ) -> None:
        self.tokenizer, self._modules = tokenizer, modules
        is_onnx = model_file.suffix == ".onnx"
        graph, self._constants = (model_file, {}) if is_onnx else build_bert(model_file)
        self._session = _start_session(graph)
        self._inputs = {node.name for node in self._session.get_inputs()}
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

        bare, marked = tokenizer("a"), tokenizer("a", add_special_tokens=True)
        start = marked.index(bare[0])
        # A prompt's last space belongs to the text's first token.
        prompt = tokenizer(modules.prompt.rstrip())
        self._n_prompt_tokens = len(prompt)
        self._opening, self._closing = marked[:start] + prompt, marked[start + len(bare) :]
        max_tokens = min(max_tokens or PASSAGE_TOKENS, PASSAGE_TOKENS + len(prompt))
        self._room = max(max_tokens - len(self._opening) - len(self._closing), 1)
        self._embed_batch([bare])  # A model of another kind fails here, while loading.
        if is_onnx:
            self._calibrate(model_file)

    def split(self, text: str) -> list[list[int]]:
        """The tokens of equally long passages."""
        tokens = _shorten_runs(self.tokenizer(self._modules.prompt + text)[self._n_prompt_tokens :])
        n_passages = -(-len(tokens) // self._room) or 1
        cuts = [len(tokens) * i // n_passages for i in range(n_passages + 1)]
        return [tokens[start:end] for start, end in pairwise(cuts)]

    def embed(self, passages: Sequence[list[int]], workers: Workers) -> np.ndarray:
        rows_by_length = defaultdict(list)
        for row, tokens in enumerate(passages):
            rows_by_length[len(tokens)].append(row)
        batches = []
        for length, rows in rows_by_length.items():
            # A lone token is multiplied by another routine, which rounds differently.
            size = BATCH_TOKENS // max(length, 4) if self._constants and length > 1 else 1
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        embeddings = workers.map(
            lambda rows: self._embed_batch([passages[row] for row in rows]), batches
        )
        return np.concatenate(embeddings)[np.argsort(np.concatenate(batches))]

    def _calibrate(self, model_file: Path) -> None:
        """Calibrate on tokens from all over the vocabulary, if the model takes that well."""
        sample = np.linspace(0, self.tokenizer.n_tokens - 1, np.prod(_SAMPLE_SHAPE), dtype=np.int64)
        inputs = self._model_inputs(sample.reshape(_SAMPLE_SHAPE, order="F").tolist())
        sentence, published = self.split(_SENTENCE)[:1], (self._session, self._constants)
        before = unit_rows(self._embed_batch(sentence))
        try:
            calibrated = calibrate(model_file, inputs, _start_session)
            self._session, self._constants = calibrated or published
            is_sound = np.vdot(before, unit_rows(self._embed_batch(sentence))) >= _LEAST_COSINE
        except ImportError:
            raise
        except Exception:  # As from a model that was exported for one text at a time.
            is_sound = False
        if not is_sound:
            self._session, self._constants = published

    def _model_inputs(self, passages: list[list[int]]) -> Inputs:
        ids = np.array([[*self._opening, *tokens, *self._closing] for tokens in passages], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, np.int64)[1],
        }
        return {name: inputs[name] for name in self._inputs & inputs.keys()} | self._constants

    def _embed_batch(self, passages: list[list[int]]) -> np.ndarray:
        (states,) = self._session.run([self._output], self._model_inputs(passages))
        modules = self._modules
        if states.ndim == 2:  # The graph holds the modules.
            return states[:, : modules.n_dimensions]
        if modules.pooling == "cls":
            return modules.apply_layers(states[:, 0].copy())
        first = len(self._opening) if modules.prompt and not modules.pools_prompt else 0
        return modules.apply_layers(states[:, first:].mean(axis=1))


def _shorten_runs(tokens: list[int]) -> list[int]:
    """Keep three of a run of one token, since a ruled line would drown the words around it."""
    fours = zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)
    return tokens[:3] + [d for a, b, c, d in fours if not d == c == b == a]


def import_runtime() -> Any:
    # Unless told otherwise before it starts, ONNX Runtime reports its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    if sys.version_info >= (3, 15) and not find_spec("onnxruntime"):
        raise ImportError(
            "This encoder runs on ONNX Runtime, which has no build for Python 3.15 yet. Use Python "
            "3.14, a static model in Model2Vec's format, an encoder object of your own, or "
            "text.embed(texts, embeddings=array).",
            name="onnxruntime",
        )
    return import_optional("onnxruntime", "embeddings")


def _start_session(model: Path | bytes) -> Any:
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A little quicker, and its error is far below that of 8 bits.
    options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
