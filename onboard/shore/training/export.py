"""Write a trained model, and its card, as the daemon reads them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto, checker, helper, numpy_helper

from onboard.advice.network import FORMAT, MODEL_FILE
from onboard.geo import Array

CARD_FILE = "card.json"


def dense_graph(layers: Sequence[tuple[Array, Array]]) -> GraphProto:
    """Dense layers of (weights, bias), with a ReLU between each pair."""
    nodes, weights, flowing = [], [], "inputs"
    for n, layer in enumerate(layers):
        names = [f"weights{n}", f"bias{n}"]
        weights += [
            numpy_helper.from_array(np.asarray(values, np.float32), name)
            for values, name in zip(layer, names, strict=True)
        ]
        if n:
            nodes.append(helper.make_node("Relu", [flowing], [flowing := f"active{n}"]))
        nodes.append(helper.make_node("Gemm", [flowing, *names], [flowing := f"layer{n}"]))
    inputs = helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["n", len(layers[0][0])])
    outputs = helper.make_tensor_value_info(flowing, TensorProto.FLOAT, ["n", len(layers[-1][1])])
    return helper.make_graph(nodes, "dense", [inputs], [outputs], weights)


def model_bytes(
    graph: GraphProto, layout: Sequence[str], metadata: Mapping[str, str] | None = None
) -> bytes:
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8, producer_name="ferrypilot")
    helper.set_model_props(
        model, {**(metadata or {}), "format": FORMAT, "layout": json.dumps(list(layout))}
    )
    checker.check_model(model)
    return bytes(model.SerializeToString())


def save_model(
    graph: GraphProto,
    folder: Path,
    layout: Sequence[str],
    card: Mapping[str, Any],
    metadata: Mapping[str, str] | None = None,
    beside: Mapping[str, bytes] | None = None,
) -> None:
    """`beside` holds any further files of the folder, by name."""
    text = json.dumps({"format": int(FORMAT), **card, "layout": list(layout)}, indent=1) + "\n"
    files = {MODEL_FILE: model_bytes(graph, layout, metadata), CARD_FILE: text.encode()}
    files |= beside or {}
    folder.mkdir(parents=True, exist_ok=True)
    # All are written before any is renamed, so that a full disk leaves the old model whole.
    for name, content in files.items():
        (folder / f"{name}.partial").write_bytes(content)
    for name in files:
        (folder / f"{name}.partial").replace(folder / name)
