"""An ONNX graph for a BERT model that is published only as PyTorch's weights."""

from pathlib import Path
from typing import Any

import numpy as np

from ..._core._optional import import_optional
from ._modules import read_json, read_tensors
from ._quantization import Inputs

_SUPPORTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


def build_bert(model_file: Path) -> tuple[bytes, Inputs]:
    """The graph, and the weights that it takes as inputs so that they are in memory only once."""
    settings = {"position_embedding_type": "absolute"} | read_json(
        model_file.parent / "config.json"
    )
    for name, value in _SUPPORTED.items():
        if settings.get(name) != value:
            raise ValueError(
                f"it has no ONNX weights, and its {name} is {settings.get(name)!r}, not {value!r}"
            )
    onnx = import_optional("onnx", "embeddings")
    tensors = {name.removeprefix("bert."): t for name, t in read_tensors(model_file).items()}
    nodes: list[Any] = []
    weights: Inputs = {}

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(onnx.helper.make_node(operator, inputs, [str(len(nodes))], **attributes))
        return nodes[-1].output[0]

    def weight(name: str, index: Any = ...) -> str:
        weights[name] = np.ascontiguousarray(tensors.pop(name)[index], np.float32)
        return name

    def linear(name: str, x: str) -> str:
        tensors[f"{name}.weight"] = tensors[f"{name}.weight"].T
        return node("Add", node("MatMul", x, weight(f"{name}.weight")), weight(f"{name}.bias"))

    def add_and_normalize(name: str, x: str, residual: str) -> str:
        scale, shift = weight(f"{name}.LayerNorm.weight"), weight(f"{name}.LayerNorm.bias")
        total = node("Add", x, residual)
        return node("LayerNormalization", total, scale, shift, epsilon=settings["layer_norm_eps"])

    words = node("Gather", weight("embeddings.word_embeddings.weight"), "input_ids")
    places = node("Gather", weight("embeddings.position_embeddings.weight"), "position_ids")
    first_segment = weight("embeddings.token_type_embeddings.weight", 0)
    x = add_and_normalize("embeddings", node("Add", words, first_segment), places)
    n_heads = settings["num_attention_heads"]
    for layer in (f"encoder.layer.{i}" for i in range(settings["num_hidden_layers"])):
        parts = [linear(f"{layer}.attention.self.{part}", x) for part in ("query", "key", "value")]
        attended = node("Attention", *parts, q_num_heads=n_heads, kv_num_heads=n_heads)
        name = f"{layer}.attention.output"
        x = add_and_normalize(name, linear(f"{name}.dense", attended), x)
        hidden = node("Gelu", linear(f"{layer}.intermediate.dense", x))
        x = add_and_normalize(f"{layer}.output", linear(f"{layer}.output.dense", hidden), x)

    declare, types = onnx.helper.make_tensor_value_info, onnx.TensorProto
    inputs = [declare(name, types.INT64, ["n", "t"]) for name in ("input_ids", "position_ids")]
    inputs += [declare(name, types.FLOAT, value.shape) for name, value in weights.items()]
    graph = onnx.helper.make_graph(nodes, "bert", inputs, [declare(x, types.FLOAT, None)])
    # Opset 23 is the first with Attention.
    opsets = [onnx.helper.make_opsetid("", 23)]
    return onnx.helper.make_model_gen_version(
        graph, opset_imports=opsets
    ).SerializeToString(), weights
