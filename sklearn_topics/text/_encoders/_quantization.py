"""Static quantization, which makes an 8-bit ONNX model safe to run on batches.

As published, it quantizes the input of each product to the range of the whole batch, so an
embedding would depend on its neighbours. The ranges hardly vary, so they are calibrated once.
Batches encode titles at least a fifth faster than single texts do.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..._core._optional import import_optional

type Inputs = dict[str, np.ndarray]


def calibrate(
    model_file: Path, sample: Inputs, start_session: Callable[[bytes], Any]
) -> tuple[Any, Inputs] | None:
    """A session that quantizes to the sample's ranges, and those; None for a model of floats.

    The ranges are inputs: as constants, they would keep ONNX Runtime from fusing the products.
    """
    onnx = import_optional("onnx", "embeddings")
    model = onnx.load(model_file, load_external_data=False)
    graph = model.graph
    quantizers = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    if not quantizers or any(tensor.external_data for tensor in graph.initializer):
        return None

    # Each quantizer puts out its result, its scale and its zero point.
    names = [name for node in quantizers for name in node.output[1:]]
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    ranges = dict(
        zip(names, start_session(model.SerializeToString()).run(names, sample), strict=True)
    )
    del graph.output[-len(names) :]

    for node in quantizers:
        node.op_type = "QuantizeLinear"
        node.input.extend(node.output[1:])
        del node.output[1:]
    for name, value in ranges.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
        graph.input.append(onnx.helper.make_tensor_value_info(name, kind, []))
    return start_session(model.SerializeToString()), ranges
