"""Making an 8-bit ONNX model safe to run on batches.

As published, it rounds the input of each product to the range of the whole batch, so an embedding
would depend on its neighbours. The ranges hardly vary, so they can be measured once and fixed.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..._core._optional import import_optional

type Inputs = dict[str, np.ndarray]


def fix_ranges(
    model_file: Path, sample: Inputs, start_session: Callable[[bytes], Any]
) -> tuple[Any, Inputs] | None:
    """A session that rounds to the sample's ranges, and those; None if the model does not round.

    The ranges are inputs: as constants, they would keep ONNX Runtime from fusing the products.
    """
    onnx = import_optional("onnx", "embeddings")
    model = onnx.load(model_file, load_external_data=False)
    graph = model.graph
    roundings = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    if not roundings or any(table.external_data for table in graph.initializer):
        return None

    # Each rounding puts out its result, its scale and its zero point.
    names = [name for node in roundings for name in node.output[1:]]
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    ranges = dict(
        zip(names, start_session(model.SerializeToString()).run(names, sample), strict=True)
    )
    del graph.output[-len(names) :]

    for node in roundings:
        node.op_type = "QuantizeLinear"
        node.input.extend(node.output[1:])
        del node.output[1:]
    for name, value in ranges.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
        graph.input.append(onnx.helper.make_tensor_value_info(name, kind, []))
    return start_session(model.SerializeToString()), ranges
