"""Triton's inference request and reply as bytes."""

import math
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from yeonri.encoders import output_offsets
from yeonri.encoders.triton.tensors import (
    HASH,
    MODEL_NAME,
    datatype,
    digest,
    input_shapes,
    no_sentences,
    output_shapes,
    to_tensors,
)
from yeonri.errors import YeonriError
from yeonri.model import Manifest
from yeonri.model.ragged import Ragged


class Messages:
    def __init__(self, manifest: Manifest) -> None:
        try:
            from tritonclient.grpc import service_pb2
        except ModuleNotFoundError:
            raise YeonriError('Triton needs an extra: run pip install ".[triton]" in the clone') from None
        self.types = service_pb2
        self.no_features, self.no_scores = no_sentences(input_shapes(manifest)), no_sentences(output_shapes(manifest))
        self._manifest = manifest
        self._datatypes = {name: datatype(dtype) for name, (dtype, _) in input_shapes(manifest).items()}
        self._outputs = {name: (np.dtype(dtype), shape) for name, (dtype, shape) in output_shapes(manifest).items()}
        self._digest = digest(manifest).tobytes()

    def request(self, features: Ragged, version: str) -> bytes:
        request = self.types.ModelInferRequest(model_name=MODEL_NAME, model_version=version)
        for name, tensor in to_tensors(self._manifest, features).items():
            request.inputs.add(name=name, datatype=self._datatypes[name], shape=(1, *tensor.shape))
            request.raw_input_contents.append(tensor.tobytes())
        return request.SerializeToString()

    def read(self, kind: str, reply: bytes) -> Any:
        try:
            return getattr(self.types, kind).FromString(reply)
        except DecodeError:
            raise ValueError(f"the reply is not a {kind}") from None

    def scores(self, reply: bytes, features: Ragged) -> Ragged:
        """Raises ValueError unless this model sent exactly the rows that `features` call for.

        The decoders index these tables without bounds checks.
        """
        message = self.read("ModelInferResponse", reply)
        tensors = dict(zip((output.name for output in message.outputs), message.raw_output_contents, strict=False))
        if tensors.get(HASH) != self._digest:
            raise ValueError("the reply lacks this model's hash (under NumPy 2, Triton 2.51 sends empty tensors)")
        offsets, tables = output_offsets(self._manifest, features), {}
        for name, bounds in offsets.items():
            dtype, (_, columns) = self._outputs[name]
            shape, content = (int(bounds[-1]), columns), tensors.get(name, b"")
            if len(content) != (size := math.prod(shape) * dtype.itemsize):
                raise ValueError(f"output {name} has {len(content):,} bytes instead of {size:,}")
            tables[name] = np.frombuffer(content, dtype).reshape(shape)
        return Ragged(tables, offsets)
