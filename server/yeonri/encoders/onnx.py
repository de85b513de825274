"""The encoder on a CPU, with ONNX Runtime."""

from collections.abc import Sequence

from yeonri.encoders.padding import WIDTHS, Arrays, encode_in_groups, grid_of
from yeonri.model import GRAPH, Model
from yeonri.model.ragged import Ragged
from yeonri.model.runtime import open_session

MOST_CELLS = 512
"""The activations of this many words stay in a core's own cache."""


class OnnxEncoder:
    def __init__(self, model: Model) -> None:
        self._manifest = model.manifest
        self._session = open_session(model.folder / GRAPH)
        self._inputs = [argument.name for argument in self._session.get_inputs()]
        self._outputs = list(model.manifest.outputs)

    def encode(self, batches: Sequence[Ragged]) -> list[Ragged]:
        return encode_in_groups(batches, self._manifest, WIDTHS, MOST_CELLS, self._run)

    def _run(self, features: Ragged, width: int) -> Arrays:
        inputs = {**features.tables, **grid_of(features.offsets["words"], width)}
        results = self._session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        outputs = dict(zip(self._outputs, results, strict=True))
        if "arcs" in outputs:
            outputs["arcs"] = outputs["arcs"][inputs["valid"][:, :, None] & inputs["valid"][:, None, :]][:, None]
        return outputs
