"""Encoders run the network. They are the only part of the pipeline that changes with the deployment."""

from collections.abc import Sequence
from typing import Protocol

from yeonri.errors import InputError
from yeonri.model import Manifest, Model
from yeonri.model.ragged import Array, Ragged, offsets_of


class Encoder(Protocol):
    def encode(self, batches: Sequence[Ragged]) -> list[Ragged]:
        """For each batch of `manifest.inputs`, its `manifest.outputs`. Safe to call from several threads.

        Any order of sentences is right, and shortest first is fastest.
        """
        ...


def open_encoder(model: Model, device: str = "cpu") -> Encoder:
    """An encoder in this process: ONNX Runtime on `cpu`, one core a call, or torch on `cuda`."""
    if device == "cpu":
        from yeonri.encoders.onnx import OnnxEncoder

        return OnnxEncoder(model)
    if device.startswith("cuda"):
        from yeonri.encoders.cuda import open_cuda

        return open_cuda(model, device)
    raise InputError(f"unknown device {device!r}: choose cpu or cuda")


def output_offsets(manifest: Manifest, features: Ragged) -> dict[str, Array]:
    """How the rows of each output table divide among the sentences of `features`."""
    return {
        name: offsets_of(features.counts("words") ** 2) if output.rows == "arcs" else features.offsets[output.rows]
        for name, output in manifest.outputs.items()
    }
