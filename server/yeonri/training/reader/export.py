"""A trained reader as the files that parsing opens.

Every activation is a byte with a scale fixed here, so each row is exact integer arithmetic, the same in any batch.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from torch import Tensor, nn

from yeonri.model.ragged import Array
from yeonri.morphology.reader.features import REACHES
from yeonri.morphology.reader.network import ARRAYS, CUE_STEP, GRAPH, Tables
from yeonri.nn.network import Tensors
from yeonri.nn.reader import LAYERS, LIMIT, WIDTHS, Reader
from yeonri.training.export.quantise import TAIL, WEIGHT_LIMIT
from yeonri.training.reader.inventory import Inventory

EMBEDDING_STEP, EMBEDDING_ZERO = LIMIT / 127, 128


@torch.no_grad()
def export(network: Reader, inventory: Inventory, sample: Tensors, folder: Path) -> None:
    """`sample` is a batch on which to measure the ranges of the activations."""
    embeddings = network.character_vectors(), network.places.weight, network.pairs.weight, network.triples.weight
    as_bytes = [(_rounded(table, EMBEDDING_STEP) + EMBEDDING_ZERO).astype(np.uint8) for table in embeddings]
    cues = _rounded(network.cues.weight[:, 0], CUE_STEP).astype(np.int8)
    tables = Tables._make([inventory.alphabet, inventory.readings, inventory.slots, *as_bytes, cues])
    save_file(tables._asdict(), folder / ARRAYS)
    onnx.save(_graph(network, sample), folder / GRAPH)


def _rounded(values: Tensor, step: float) -> Array:
    return (values / step).round().clamp(-127, 127).detach().numpy()


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, kind: str, *inputs: str | Array | np.generic) -> str:
        """The output of a new node, whose inputs are the names of tensors, or constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain = "com.microsoft" if kind.startswith("Q") else ""
        self.nodes.append(helper.make_node(kind, names, [f"{kind}.{len(self.nodes)}"], domain=domain))
        return self.nodes[-1].output[0]

    def _constant(self, value: Array | np.generic) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant.{len(self.constants)}"))
        return self.constants[-1].name


Steps = tuple[np.float32, np.uint8]
"""What one unit of a byte stands for, and which byte is zero."""


def _steps(activations: Tensor) -> Steps:
    """None is negative. Saturating at zero is the ReLU."""
    return np.float32(max(np.quantile(activations.numpy(), 1 - TAIL), 1e-6) / 255), np.uint8(0)


def _weights(layer: nn.Linear, steps: Steps) -> list[Array]:
    weight, bias = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
    scale = (np.abs(weight).max(0) / WEIGHT_LIMIT).clip(min=1e-6)
    matrix, offset = np.round(weight / scale).astype(np.int8), np.round(bias / scale / steps[0]).astype(np.int32)
    return [matrix, scale, np.zeros(len(scale), np.int8), offset]


def _graph(network: Reader, sample: Tensors) -> onnx.ModelProto:
    graph, hidden, steps = _Graph(), "vectors", (np.float32(EMBEDDING_STEP), np.uint8(EMBEDDING_ZERO))
    neighbours = {kind: graph.add("Gather", "neighbours", np.int64(kind)) for kind in sorted(set(LAYERS))}
    activations = network.activations(sample["lookups"], sample["neighbours"])
    for layer, kind, (changes, totals) in zip(network.layers, LAYERS, activations, strict=True):
        assert isinstance(layer, nn.Linear)
        seen = graph.add("Flatten", graph.add("Gather", hidden, neighbours[kind]))
        change = graph.add("QGemm", seen, *steps, *_weights(layer, steps), *_steps(changes))
        if totals is not changes:
            change = graph.add("QLinearAdd", hidden, *steps, change, *_steps(changes), *_steps(totals))
        hidden, steps = change, _steps(totals)
    graph.add("QGemm", hidden, *steps, *_weights(network.output, steps))
    graph.nodes[-1].output[0] = "scores"
    inputs = [
        helper.make_tensor_value_info("vectors", TensorProto.UINT8, ["rows", sum(WIDTHS.values())]),
        helper.make_tensor_value_info("neighbours", TensorProto.INT32, [len(REACHES), "rows", 3]),
    ]
    scores = helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["rows", network.settings.slots])
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    whole = helper.make_graph(graph.nodes, "reader", inputs, [scores], graph.constants)
    return helper.make_model(whole, opset_imports=versions, ir_version=8)
