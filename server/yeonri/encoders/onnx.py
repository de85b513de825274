"""The encoder on a CPU, with ONNX Runtime."""

from collections.abc import Sequence

import onnxruntime

from yeonri.encoders.padding import Arrays, encode_in_groups, grid_of
from yeonri.model import GRAPH, Model
from yeonri.model.ragged import Ragged
from yeonri.options import MAX_WORDS

WIDTHS = (8, 12, 16, 20, 24, 32, 40, 48, *range(64, MAX_WORDS + 17, 16))
MOST_CELLS = 512
"""The activations of this many words stay in a core's own cache."""


def session_options() -> onnxruntime.SessionOptions:
    """One core a call: callers run batches side by side, which scales better than splitting each one."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
    options.log_severity_level = 3
    return options


class OnnxEncoder:
    def __init__(self, model: Model) -> None:
        self._manifest = model.manifest
        self._session = onnxruntime.InferenceSession(
            model.folder / GRAPH, session_options(), providers=["CPUExecutionProvider"]
        )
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
