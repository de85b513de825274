"""Writing a trained network as a model folder."""

import logging
import shutil
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.encoders.padding import Arrays, grid_of
from yeonri.model import CARD, GRAPH, HEADS, NETWORK, Manifest, Model, Output, seal
from yeonri.model.ragged import Ragged
from yeonri.nn.network import INT8_OUTPUTS, Network
from yeonri.training.export.destination import replacing
from yeonri.training.export.quantise import quantise, round_outputs

TRACED_SENTENCES = 3
"""Tracing would take a size of 1 for a constant."""
LARGEST_GRAPH = 1_500_000_000
GRAPH_WEIGHTS = "encoder-weights.onnx"
"""An ONNX file ends at 2 GB, so a larger network's weights lie beside it."""


def network_inputs(manifest: Manifest, sentences: Ragged) -> Arrays:
    width = int(sentences.counts("words").max())
    return {name: sentences.tables[name] for name in manifest.inputs} | grid_of(sentences.offsets["words"], width)


def with_outputs(manifest: Manifest, network: Network, sample: Ragged) -> Manifest:
    """The manifest with the tables that this network's encoder returns."""
    with torch.no_grad():
        inputs = {name: torch.tensor(array) for name, array in network_inputs(manifest, sample).items()}
        tables = network.eval().serve(inputs)
    outputs = {
        "arcs": lambda _: Output("float32", 1, "arcs"),
        "features": lambda table: Output("int8", table.shape[1], "words"),
        "upos": lambda _: Output("int32", 1, "words"),
        "entities": lambda table: Output("int8", table.shape[1], network.entity_units),
    }
    return replace(manifest, outputs={name: outputs[name](table) for name, table in tables.items()})


def save_weights(network: Network, folder: Path) -> None:
    """All weights in float16, and the decoders' share in float32."""
    halves = {name: w.half() if w.is_floating_point() else w for name, w in network.state_dict().items()}
    save_file({name: weight.cpu().contiguous() for name, weight in halves.items()}, folder / NETWORK)
    save_decoder_weights(network, folder)


def save_decoder_weights(network: Network, folder: Path) -> None:
    weights = network.decoder_weights()
    save_file({name: weight.half().float().cpu().contiguous() for name, weight in weights.items()}, folder / HEADS)


def export(
    network: Network,
    manifest: Manifest,
    vocabulary: Path,
    samples: Sequence[Ragged],
    card: str,
    destination: Path,
    *,
    int8: bool = True,
) -> Model:
    """Write a whole model folder beside `destination`, then move it into place. `samples` fix the int8 scales."""
    network.cpu().half().float().eval()  # every encoder then has the very same weights
    with replacing(destination) as folder:
        shutil.copytree(vocabulary, folder, dirs_exist_ok=True)
        save_weights(network, folder)
        traced = samples[0].take(np.arange(TRACED_SENTENCES) % len(samples[0]))
        graph = trace(network, network_inputs(manifest, traced), list(manifest.outputs))
        if int8:
            quantise(graph, [network_inputs(manifest, sample) for sample in samples])
        round_outputs(graph, INT8_OUTPUTS, FEATURE_SCALE)
        large = sum(weight.nbytes for weight in network.parameters()) > LARGEST_GRAPH
        onnx.save(graph, folder / GRAPH, save_as_external_data=large, location=GRAPH_WEIGHTS)
        (folder / CARD).write_text(card, encoding="utf-8")
        seal(folder, manifest)
    return Model.open(destination)


class _Served(nn.Module):
    def __init__(self, network: Network, inputs: list[str], outputs: list[str]) -> None:
        super().__init__()
        self.network, self.inputs, self.outputs = network, inputs, outputs

    def forward(self, tensors: tuple[Tensor, ...]) -> list[Tensor]:
        outputs = self.network.serve(dict(zip(self.inputs, tensors, strict=True)))
        return [outputs[name] for name in self.outputs]


def trace(network: Network, sample: Arrays, outputs: list[str]) -> onnx.ModelProto:
    free = torch.export.Dim.DYNAMIC
    shapes = tuple({0: free, 1: free} if name in ("grid", "valid") else {0: free} for name in sample)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Served(network.for_export(), list(sample), outputs).eval(),
            (tuple(torch.tensor(array) for array in sample.values()),),
            input_names=list(sample),
            output_names=outputs,
            dynamic_shapes=(shapes,),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.input, *body.output, *body.initializer, *body.value_info]
    for part in parts:
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    return graph
