"""What a sentence-transformers folder says to do around its model: prompt, pooling and layers."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..._core._optional import import_optional
from ..._core.linalg._dense import unit_rows
from ._sources import SAFETENSORS_FILE

_ACTIVATIONS: dict[str, Callable] = {"Identity": np.positive, "Tanh": np.tanh}


@dataclass
class Modules:
    """The steps of ``modules.json``. A folder without that file holds a model and its pooling."""

    model_folder: Path
    is_static: bool
    prompt: str = ""
    pooling: str = "mean"
    pools_prompt: bool = True
    layers: list[Callable[[np.ndarray], np.ndarray]] = field(default_factory=list)
    n_dimensions: int | None = None

    @classmethod
    def bare(cls, folder: Path) -> Self:
        """The model and its pooling, whatever else the folder lists."""
        modules = cls(folder, is_static=False)
        modules._add("Pooling", folder / "1_Pooling")
        return modules

    @classmethod
    def read(cls, folder: Path) -> Self:
        listed = read_json(folder / "modules.json") or [
            {"type": "Transformer", "path": ""},
            {"type": "Pooling", "path": "1_Pooling"},
        ]
        (kind, path), *rest = [(m["type"].rpartition(".")[2], folder / m["path"]) for m in listed]
        if kind not in ("Transformer", "StaticEmbedding"):
            raise ValueError(f"its modules.json lists a {kind} module, which is not supported")
        is_model2vec = read_json(path / "config.json").get("model_type") == "model2vec"
        modules = cls(path, is_static=is_model2vec or kind == "StaticEmbedding")
        for kind, path in rest:
            modules._add(kind, path)
        settings = read_json(folder / "config_sentence_transformers.json")
        if prompt_name := settings.get("default_prompt_name"):
            modules.prompt = settings["prompts"][prompt_name]
        modules.n_dimensions = settings.get("truncate_dim")
        return modules

    def _add(self, kind: str, folder: Path) -> None:
        settings = read_json(folder / "config.json")
        if kind == "Pooling":
            # Earlier files have a flag for each way.
            flags = [key.split("_")[2] for key, on in settings.items() if "_mode_" in key and on]
            self.pooling = settings.get("pooling_mode") or "+".join(flags) or "mean"
            self.pools_prompt = settings.get("include_prompt", True)
            if self.pooling not in ("mean", "cls"):
                raise ValueError(f"it pools by {self.pooling!r}, and not by 'mean' or 'cls'")
        elif kind == "Dense":
            activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
            if activation not in _ACTIVATIONS or settings.get("use_residual"):
                raise ValueError(f"its Dense module's settings are not supported: {settings}")
            tensors = read_tensors(folder / SAFETENSORS_FILE)
            weight, bias = tensors["linear.weight"], tensors.get("linear.bias", 0)
            self.layers.append(partial(_dense, weight, bias, _ACTIVATIONS[activation]))
        elif kind == "Normalize":
            self.layers.append(unit_rows)
        else:
            raise ValueError(f"its modules.json lists a {kind} module, which is not supported")

    def apply_layers(self, pooled: np.ndarray) -> np.ndarray:
        for layer in self.layers:
            pooled = layer(pooled)
        return pooled[:, : self.n_dimensions]


def _dense(weight: np.ndarray, bias: Any, activation: Callable, rows: np.ndarray) -> np.ndarray:
    # Unlike BLAS, einsum gives a row the same bits in any batch.
    return activation(np.einsum("nd,kd->nk", rows, weight) + bias)


def read_json(file: Path) -> Any:
    """The file's content, or {} if there is no such file."""
    return json.loads(file.read_bytes()) if file.is_file() else {}


def read_tensors(file: Path) -> dict[str, np.ndarray]:
    return import_optional("safetensors.numpy", "embeddings").load_file(file)
