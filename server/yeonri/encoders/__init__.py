"""Encoders run the network. They are the only part of the pipeline that changes with the deployment."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from yeonri.encoders.triton import TritonSettings
from yeonri.errors import InputError, YeonriError
from yeonri.model import Manifest, Model
from yeonri.model.ragged import Array, Ragged, offsets_of

Trace = Mapping[str, str]
"""The headers of a W3C trace context, such as `traceparent`."""


class EncoderUnavailable(YeonriError):
    """An encoder elsewhere did not answer in time. The batch is not at fault, so it may be sent again."""


class Encoder(Protocol):
    """Any thread may call it. Open it after a fork, not before."""

    @property
    def ready(self) -> bool:
        """Whether a batch would be encoded now. Asking never waits."""
        ...

    def encode(
        self, batches: Sequence[Ragged], deadline: float | None = None, trace: Trace | None = None
    ) -> list[Ragged]:
        """For each batch of `manifest.inputs`, its `manifest.outputs`. Shortest sentences first is fastest.

        An encoder elsewhere is sent `trace`, and is retried until `deadline` on the clock of `time.monotonic`.
        Then `EncoderUnavailable` is raised.
        """
        ...

    def close(self) -> None:
        """Let go of threads and connections. Calls that wait for them raise `EncoderUnavailable`."""
        ...


class Runtime(Protocol):
    """The network under ONNX Runtime or torch."""

    def encode(self, batches: Sequence[Ragged]) -> list[Ragged]: ...


class LocalEncoder:
    """An encoder in this process, which is always ready and has nothing to wait for or to close."""

    ready = True

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def encode(
        self, batches: Sequence[Ragged], deadline: float | None = None, trace: Trace | None = None
    ) -> list[Ragged]:
        return self.runtime.encode(batches)

    def close(self) -> None:
        pass


def open_encoder(model: Model, device: str | TritonSettings = "cpu") -> Encoder:
    """ONNX Runtime on `cpu`, one core a call; torch on `cuda` or `cuda:N`; or Triton.

    For Triton it returns once a replica is ready or all have been tried. Finding none is no error.
    """
    if isinstance(device, TritonSettings):
        from yeonri.encoders.triton.client import TritonEncoder

        return TritonEncoder(model, device)
    if parse_device(device)[0] == "cpu":
        from yeonri.encoders.onnx import OnnxEncoder

        return LocalEncoder(OnnxEncoder(model))
    try:
        from yeonri.encoders.cuda import open_cuda
    except ModuleNotFoundError as error:
        raise InputError(f'a GPU needs {error.name}: run pip install ".[cuda]" in the clone') from None
    return LocalEncoder(open_cuda(model, device))


def parse_device(device: str) -> tuple[str, int | None]:
    """Its kind, and its number if it has one: `cuda:1` is ("cuda", 1)."""
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", device):
        raise InputError(f"unknown device {device!r}: choose cpu, cuda or cuda:N")
    kind, _, number = device.partition(":")
    return kind, int(number) if number else None


def output_offsets(manifest: Manifest, features: Ragged) -> dict[str, Array]:
    """How the rows of each output table divide among the sentences of `features`."""
    return {
        name: offsets_of(features.counts("words") ** 2) if output.rows == "arcs" else features.offsets[output.rows]
        for name, output in manifest.outputs.items()
    }
