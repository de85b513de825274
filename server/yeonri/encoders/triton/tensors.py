"""The tensors of one call to Triton. The gateway, the served model and its config all follow this file.

Each tensor has a leading axis of 1, which is the one that Triton's dynamic batcher counts: it joins whole calls.
"""

from collections.abc import Mapping

import numpy as np

from yeonri.model import Manifest
from yeonri.model.ragged import Array, Ragged, offsets_of

MODEL_NAME = "yeonri"
WEIGHTS = "weights"
"""The model folder inside a version's folder. Without one, Triton serves the bundled model."""
COUNTS = "row_counts"
"""An input: for each input table, how many of its rows each sentence owns."""
HASH = "content_hash"
"""An input and an output: the model that the caller tokenised for, and the one that answered."""
WRONG_MODEL = "Triton serves another model"

Shapes = dict[str, tuple[str, tuple[int, ...]]]
"""Each tensor's NumPy dtype and its shape without the leading axis. -1 varies."""


def input_shapes(manifest: Manifest) -> Shapes:
    tables: Shapes = {name: ("int32", (-1, columns)) for name, columns in manifest.inputs.items()}
    return tables | {COUNTS: ("int32", (len(tables), -1)), HASH: ("uint8", (32,))}


def output_shapes(manifest: Manifest) -> Shapes:
    tables: Shapes = {name: (output.dtype, (-1, output.columns)) for name, output in manifest.outputs.items()}
    return tables | {HASH: ("uint8", (32,))}


def datatype(dtype: str) -> str:
    """Triton's name for a NumPy dtype."""
    return dtype.replace("float", "fp").upper()


def digest(manifest: Manifest) -> Array:
    return np.frombuffer(bytes.fromhex(manifest.content_hash), np.uint8)


def no_sentences(shapes: Shapes) -> Ragged:
    """The tables among `shapes`, with no rows."""
    tables = {name: np.zeros((0, shape[1]), dtype) for name, (dtype, shape) in shapes.items() if shape[0] == -1}
    return Ragged(tables, dict.fromkeys(tables, offsets_of([])))


def to_tensors(manifest: Manifest, features: Ragged) -> dict[str, Array]:
    tensors = {name: np.ascontiguousarray(features.tables[name], np.int32) for name in manifest.inputs}
    counts = np.array([features.counts(name) for name in manifest.inputs], np.int32)
    return tensors | {COUNTS: counts, HASH: digest(manifest)}


def from_tensors(manifest: Manifest, tensors: Mapping[str, Array]) -> Ragged:
    """The inverse of `to_tensors`. Another model's features are refused before their ids index anything."""
    if not np.array_equal(tensors[HASH], digest(manifest)):
        raise ValueError(f"{WRONG_MODEL}, with content hash {manifest.content_hash[:12]}")
    offsets = {name: offsets_of(counts) for name, counts in zip(manifest.inputs, tensors[COUNTS], strict=True)}
    if (tensors[COUNTS] < 0).any() or any(offsets[name][-1] != len(tensors[name]) for name in offsets):
        raise ValueError(f"{COUNTS} does not match the rows of the tables")
    return Ragged({name: tensors[name] for name in offsets}, offsets)
