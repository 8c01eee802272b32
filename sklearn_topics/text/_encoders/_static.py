"""Static embeddings, in Model2Vec's format: a text's vector is the mean of its tokens'."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from ..._core._parallel import Workers
from ._modules import Modules, read_json, read_tensors
from ._tokenizer import Tokenizer


class StaticEncoder:
    """Needs no runtime and has no limit of length, so a text is one passage."""

    def __init__(self, model_file: Path, tokenizer: Tokenizer, modules: Modules) -> None:
        self.tokenizer, self._modules = tokenizer, modules
        tensors = read_tensors(model_file)
        vectors = tensors.get("embeddings", tensors.get("embedding.weight"))
        if vectors is None:
            raise ValueError(f"{model_file.name} holds no static embeddings")
        self._vectors = vectors.astype(np.float32, copy=False)
        # In a model with a quantized vocabulary, tokens share vectors and differ in weight.
        self._rows = tensors.get("mapping", np.arange(len(vectors)))
        self._weights = tensors.get("weights", np.ones(len(self._rows))).astype(np.float32)
        if not (
            len(self._rows) == len(self._weights) >= tokenizer.n_tokens
            and 0 <= self._rows.min() <= self._rows.max() < len(vectors)
        ):
            raise ValueError("its vectors do not match its tokenizer's vocabulary")
        settings = read_json(modules.model_folder / "tokenizer.json")["model"]
        unknown = settings.get("unk_id", tokenizer.find(settings.get("unk_token") or ""))
        if unknown is not None:
            self._weights[unknown] = 0

    def split(self, text: str) -> list[list[int]]:
        return [self.tokenizer(self._modules.prompt + text)]

    def embed(self, passages: Sequence[list[int]], workers: Workers) -> np.ndarray:
        tokens = np.fromiter(chain.from_iterable(passages), np.intp)
        lengths = np.array([len(passage) for passage in passages])
        weights = self._weights[tokens] / np.repeat(lengths, lengths).astype(np.float32)
        means = sp.csr_array(
            (weights, self._rows[tokens], np.r_[0, lengths.cumsum()]),
            shape=(len(passages), len(self._vectors)),
        )
        return self._modules.apply_layers(means @ self._vectors)
