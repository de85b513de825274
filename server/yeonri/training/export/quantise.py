"""Turning an ONNX graph's linear layers to int8 with fixed scales.

With scales fixed at export, a layer is exact integer arithmetic on each row alone, so no sentence's answer can depend
on its batch. Scales measured at run time, as in dynamic quantisation, would.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from yeonri.encoders.padding import Arrays
from yeonri.model.ragged import Array
from yeonri.model.runtime import open_session

WEIGHT_LIMIT = 63
"""Seven bits: processors without VNNI add pairs of products in 16 bits, which eight would overflow."""
TAIL = 1e-5
"""The share of each input's values, at either end, that its range may clip."""
LARGE_TABLE = 1 << 16


class Graph:
    """An ONNX graph being rewritten."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self.constants = {tensor.name: tensor for tensor in model.graph.initializer}
        self.readers: dict[str, list[NodeProto | None]] = defaultdict(list)
        for node in model.graph.node:
            for name in node.input:
                self.readers[name].append(node)
        for output in model.graph.output:
            self.readers[output.name].append(None)

    def add(self, name: str, value: Array | np.generic) -> str:
        self.constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def value(self, name: str) -> Array:
        return numpy_helper.to_array(self.constants[name])

    def only_reader(self, node: NodeProto, kind: str) -> NodeProto | None:
        readers = self.readers[node.output[0]]
        return readers[0] if len(readers) == 1 and readers[0] is not None and readers[0].op_type == kind else None

    def replace_nodes(self, nodes: Sequence[NodeProto]) -> None:
        used = {name for node in nodes for name in node.input}
        graph = self.model.graph
        kept = [tensor for name, tensor in self.constants.items() if name in used]
        graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))


def round_outputs(model: onnx.ModelProto, names: Iterable[str], scale: float) -> None:
    """Make the named outputs int8, in steps of 1 / `scale`."""
    graph = Graph(model)
    nodes = list(model.graph.node)
    steps = graph.add("output.scale", np.float32(1 / scale)), graph.add("output.zero", np.int8(0))
    for output in (output for output in model.graph.output if output.name in names):
        producer = next(node for node in nodes if output.name in node.output)
        producer.output[0] = f"{output.name}.float"
        nodes.append(helper.make_node("QuantizeLinear", [producer.output[0], *steps], [output.name]))
        output.type.tensor_type.elem_type = onnx.TensorProto.INT8
    graph.replace_nodes(nodes)


def quantise(model: onnx.ModelProto, samples: Sequence[Arrays]) -> None:
    """Rewrite each linear layer and large embedding table in place, with ranges measured on `samples`."""
    graph = Graph(model)
    layers = {
        node.output[0] for node in model.graph.node if node.op_type == "Gemm" and node.input[1] in graph.constants
    }
    inputs = sorted({node.input[0] for node in model.graph.node if node.output[0] in layers})
    ranges = _measure(model, inputs, samples)
    scales = {name: max(high - low, 1e-6) / 255 for name, (low, high) in ranges.items()}
    steps = {
        name: (
            graph.add(f"{name}.scale", np.float32(scales[name])),
            graph.add(f"{name}.zero", np.uint8(round(-low / scales[name]))),
        )
        for name, (low, _) in ranges.items()
    }

    nodes: list[NodeProto] = []
    quantised: set[str] = set()
    for node in model.graph.node:
        if node.output[0] in layers:
            source = node.input[0]
            if source not in quantised:
                quantised.add(source)
                nodes.append(helper.make_node("QuantizeLinear", [source, *steps[source]], [f"{source}.int8"]))
            arguments, output = (
                [f"{source}.int8", *steps[source], *_weights(graph, node, scales[source])],
                node.output[0],
            )
            relu = graph.only_reader(node, "Relu")
            following = relu and graph.only_reader(relu, "Gemm")
            if relu and following and following.output[0] in layers:  # saturating at zero is the ReLU
                quantised.add(relu.output[0])
                arguments, output = [*arguments, *steps[relu.output[0]]], f"{relu.output[0]}.int8"
            nodes.append(helper.make_node("QGemm", arguments, [output], domain="com.microsoft"))
        elif node.op_type == "Gather" and np.prod(getattr(graph.constants.get(node.input[0]), "dims", 0)) > LARGE_TABLE:
            nodes += _half_precision_lookup(graph, node)
        elif node.output[0] not in quantised:
            nodes.append(node)
    graph.replace_nodes(nodes)
    while _quantise_before_copying(Graph(model)):
        pass
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _quantise_before_copying(graph: Graph) -> bool:
    """Swap one copy of floats with the quantising after it, so that it moves bytes. False if none is left."""
    for copy in graph.model.graph.node:
        rounding = graph.only_reader(copy, "QuantizeLinear")
        if rounding and copy.op_type in ("Gather", "Reshape") and copy.input[0] not in graph.constants:
            between = f"{rounding.output[0]}.early.{copy.output[0]}"
            first = helper.make_node("QuantizeLinear", [copy.input[0], *rounding.input[1:]], [between])
            rounding.CopyFrom(_rewired(copy, between, rounding.output[0]))
            copy.CopyFrom(first)
            return True
    return False


def _rewired(node: NodeProto, source: str, target: str) -> NodeProto:
    moved = helper.make_node(node.op_type, [source, *node.input[1:]], [target])
    moved.attribute.extend(node.attribute)
    return moved


def _weights(graph: Graph, layer: NodeProto, input_scale: float) -> list[str]:
    """A layer's int8 matrix, its scale for each column, its zero point, and its int32 bias."""
    name, weight = layer.output[0], graph.value(layer.input[1])
    if any(attribute.name == "transB" and attribute.i for attribute in layer.attribute):
        weight = weight.T
    bias = graph.value(layer.input[2]) if len(layer.input) > 2 else np.zeros(weight.shape[1], np.float32)
    scale = np.maximum(np.abs(weight).max(0) / WEIGHT_LIMIT, np.abs(bias) / input_scale / 2**30).clip(min=1e-9)
    return [
        graph.add(f"{name}.weight", np.round(weight / scale).astype(np.int8)),
        graph.add(f"{name}.weight_scale", scale.astype(np.float32)),
        graph.add(f"{name}.weight_zero", np.zeros(len(scale), np.int8)),
        graph.add(f"{name}.bias", np.round(bias / scale / input_scale).astype(np.int32)),
    ]


def _half_precision_lookup(graph: Graph, lookup: NodeProto) -> list[NodeProto]:
    """Weights are stored in float16 anyway, so this halves the table for nothing."""
    table = graph.add(f"{lookup.input[0]}.half", graph.value(lookup.input[0]).astype(np.float16))
    rows = f"{lookup.output[0]}.half"
    return [
        helper.make_node("Gather", [table, lookup.input[1]], [rows]),
        helper.make_node("Cast", [rows], lookup.output, to=onnx.TensorProto.FLOAT),
    ]


def _measure(model: onnx.ModelProto, names: list[str], samples: Sequence[Arrays]) -> dict[str, tuple[float, float]]:
    """The range of each named tensor, which always includes zero."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = open_session(probe.SerializeToString())
    wanted = [argument.name for argument in session.get_inputs()]
    runs = (session.run(names, {name: sample[name] for name in wanted}) for sample in samples)
    ends = np.array([[np.quantile(values, (TAIL, 1 - TAIL)) for values in run] for run in runs])
    lows, highs = ends.min((0, 2)).clip(max=0).tolist(), ends.max((0, 2)).clip(min=0).tolist()
    return dict(zip(names, zip(lows, highs, strict=True), strict=True))
