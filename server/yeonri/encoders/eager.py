"""The encoder as a plain torch network."""

from collections.abc import Sequence

import torch
from torch import Tensor

from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.encoders import output_offsets
from yeonri.encoders.padding import Arrays, encode_in_groups, grid_of
from yeonri.model import Manifest
from yeonri.model.ragged import Ragged
from yeonri.nn.layers import Tensors
from yeonri.nn.network import INT8_OUTPUTS, Network
from yeonri.options import MAX_WORDS

WIDTHS = (32, 64, 128, 256, MAX_WORDS + 8)
MOST_CELLS = 1 << 15


class EagerEncoder:
    """Runs a network as it is, on any device. Training scores its dev sets with this."""

    def __init__(self, network: Network, manifest: Manifest) -> None:
        self.network, self.manifest = network, manifest
        self.device = next(network.parameters()).device

    def encode(self, batches: Sequence[Ragged]) -> list[Ragged]:
        return encode_in_groups(batches, self.manifest, WIDTHS, MOST_CELLS, self._run)

    @torch.inference_mode()
    def _run(self, features: Ragged, width: int) -> Arrays:
        inputs = {**features.tables, **grid_of(features.offsets["words"], width)}
        outputs = self._compute({name: torch.tensor(array, device=self.device) for name, array in inputs.items()})
        return {name: outputs[name][:rows].cpu().numpy() for name, rows in self._rows(features).items()}

    def _rows(self, features: Ragged) -> dict[str, int]:
        return {name: int(offsets[-1]) for name, offsets in output_offsets(self.manifest, features).items()}

    def _compute(self, inputs: Tensors) -> dict[str, Tensor]:
        """The output tables, each followed by its padding. No shape depends on a value, as a graph requires."""
        outputs = self.network.serve(inputs)
        for name in outputs.keys() & INT8_OUTPUTS:
            outputs[name] = (outputs[name].float() * FEATURE_SCALE).round().clamp(-128, 127).to(torch.int8)
        if "arcs" in outputs:
            used = (inputs["valid"][:, :, None] & inputs["valid"][:, None, :]).flatten()
            cell = torch.arange(len(used), device=used.device)
            before = used.cumsum(0) - used.long()
            place = torch.where(used, before, len(used) - 1 - (cell - before))
            arcs = outputs["arcs"].float().flatten()
            outputs["arcs"] = torch.empty_like(arcs).scatter_(0, place, arcs)[:, None]
        return outputs
