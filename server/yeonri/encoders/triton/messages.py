"""Triton's inference request and reply as bytes, with as few copies of the scores as possible."""

import math
from collections.abc import Iterator

import numpy as np

from yeonri.encoders import output_offsets
from yeonri.encoders.triton.tensors import HASH, MODEL_NAME, datatype, digest, input_shapes, output_shapes, to_tensors
from yeonri.errors import YeonriError
from yeonri.model import Manifest
from yeonri.model.ragged import Ragged

_LENGTH_DELIMITED = 2


class Messages:
    def __init__(self, manifest: Manifest) -> None:
        try:
            from tritonclient.grpc import service_pb2
        except ModuleNotFoundError:
            raise YeonriError('Triton needs an extra: run pip install ".[triton]" in the clone') from None
        self.types = service_pb2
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

    def scores(self, reply: bytes, features: Ragged) -> Ragged:
        """Raises ValueError unless this model sent exactly the rows that `features` call for.

        The decoders index these tables without bounds checks.
        """
        names, contents, schema = [], [], self.types.ModelInferResponse
        for number, value in _fields(memoryview(reply)):
            if number == schema.OUTPUTS_FIELD_NUMBER:
                names.append(schema.InferOutputTensor.FromString(bytes(value)).name)
            elif number == schema.RAW_OUTPUT_CONTENTS_FIELD_NUMBER:
                contents.append(value)
        tensors = dict(zip(names, contents, strict=False))
        if tensors.get(HASH) != self._digest:
            raise ValueError("the reply lacks this model's hash (under NumPy 2, Triton 2.51 sends empty tensors)")
        offsets, tables = output_offsets(self._manifest, features), {}
        for name, bounds in offsets.items():
            dtype, (_, columns) = self._outputs[name]
            shape, content = (int(bounds[-1]), columns), tensors.get(name, b"")
            if len(content) != (size := math.prod(shape) * dtype.itemsize):
                raise ValueError(f"output {name} has {len(content):,} bytes instead of {size:,}")
            table = np.frombuffer(content, dtype).reshape(shape)
            tables[name] = table if table.flags.aligned else table.copy()  # int8, the bulk, never needs it
        return Ragged(tables, offsets)


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The numbers and values of a reply's fields, as views. Protobuf's own parser would copy each twice."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        if key & 7 != _LENGTH_DELIMITED:
            raise ValueError("the reply is not a ModelInferResponse")
        size, at = _varint(message, at)
        if at + size > len(message):
            raise ValueError("the reply is cut short")
        yield key >> 3, message[at : at + size]
        at += size


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(message[at : at + 10]):
        value |= (byte & 127) << (7 * place)
        if byte < 128:
            return value, at + place + 1
    raise ValueError("the reply is cut short")
