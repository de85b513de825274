"""Writing a trained network as a model folder."""

import logging
import shutil
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.encoders.padding import Arrays, grid_of
from yeonri.errors import InputError
from yeonri.model import CARD, GRAPH, HEADS, MANIFEST, NETWORK, Manifest, Model, Output, content_hash
from yeonri.nn.network import INT8_OUTPUTS, Network
from yeonri.ragged import Ragged
from yeonri.training.quantise import quantise, round_outputs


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
    save_file(
        {name: w.half().float().cpu().contiguous() for name, w in network.decoder_weights().items()}, folder / HEADS
    )


def check_destination(destination: Path) -> None:
    """Refuse to replace anything but a model folder or an empty one."""
    if (
        destination.exists()
        and not (destination / MANIFEST).exists()
        and (destination.is_file() or any(destination.iterdir()))
    ):
        raise InputError(f"{destination} exists and is not a model folder: choose another place")


def export(
    network: Network, manifest: Manifest, vocabulary: Path, samples: Sequence[Ragged], card: str, destination: Path
) -> Model:
    """Write a whole model folder beside `destination`, then move it into place. `samples` fix the int8 scales."""
    check_destination(destination)
    network.cpu().half().float().eval()  # every encoder then has the very same weights
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{destination.name}.", dir=destination.parent) as scratch:
        folder = Path(scratch) / "new"
        shutil.copytree(vocabulary, folder)
        save_weights(network, folder)
        inputs = [network_inputs(manifest, sample) for sample in samples]
        graph = _trace(network, inputs[0], list(manifest.outputs))
        quantise(graph, inputs)
        round_outputs(graph, INT8_OUTPUTS, FEATURE_SCALE)
        onnx.save(graph, folder / GRAPH)
        (folder / CARD).write_text(card, encoding="utf-8")
        manifest = replace(manifest, content_hash=content_hash(folder, manifest))
        (folder / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")
        for path in folder.iterdir():
            shutil.copymode(folder / CARD, path)  # safetensors writes files that only their owner can read
        if destination.exists():
            destination.rename(Path(scratch) / "old")
        folder.rename(destination)
    return Model.open(destination)


class _Served(nn.Module):
    def __init__(self, network: Network, inputs: list[str], outputs: list[str]) -> None:
        super().__init__()
        self.network, self.inputs, self.outputs = network, inputs, outputs

    def forward(self, *tensors: Tensor) -> list[Tensor]:
        outputs = self.network.serve(dict(zip(self.inputs, tensors, strict=True)))
        return [outputs[name] for name in self.outputs]


def _trace(network: Network, sample: Arrays, outputs: list[str]) -> onnx.ModelProto:
    free = torch.export.Dim.DYNAMIC
    shapes = tuple({0: free, 1: free} if name in ("grid", "valid") else {0: free} for name in sample)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Served(network, list(sample), outputs).eval(),
            tuple(torch.tensor(array) for array in sample.values()),
            input_names=list(sample),
            output_names=outputs,
            dynamic_shapes=(shapes,),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    for part in (
        graph,
        graph.graph,
        *graph.graph.node,
        *graph.graph.input,
        *graph.graph.output,
        *graph.graph.initializer,
    ):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    return graph
