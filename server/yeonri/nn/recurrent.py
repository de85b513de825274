"""Bidirectional LSTMs over runs of rows in a packed table."""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from yeonri.nn.layers import Grid


class Runs(NamedTuple):
    """Consecutive runs of a table's rows, laid out as a grid as wide as the longest."""

    rows: Tensor
    """[runs, width]: the row in each cell."""
    lengths: Tensor
    """An empty run, which is padding, is read as one row."""

    @classmethod
    def of(cls, counts: Tensor, table: Tensor, multiple: int = 1) -> Self:
        counts = counts.long()
        width = ((counts.max().clamp(min=2) + multiple - 1) // multiple * multiple).item()
        torch._check(width >= 2)  # export cannot see the data, and treats a size that may be 0 or 1 as special
        cells = (counts.cumsum(0) - counts)[:, None] + torch.arange(width, device=counts.device)
        return cls(cells.clamp(max=table.shape[0] - 1), counts.clamp(min=1))


def first_and_last(counts: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
    """The first and last row of each run of a table. An empty run gets the rows around it."""
    stops = counts.cumsum(0)
    return (stops - counts).clamp(max=table.shape[0] - 1), (stops - 1).clamp(min=0)


def sentence_lengths(grid: Grid) -> Tensor:
    return grid.valid.sum(1).clamp(min=1)


class BiLstm(nn.Module):
    """`width` is that of each direction. No sequence sees its padding."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.lstm = nn.LSTM(inputs, width, bidirectional=True, batch_first=True)

    def forward(self, padded: Tensor, lengths: Tensor) -> Tensor:
        """[runs, cells, inputs] to [runs, cells, 2 × width]."""
        if torch.onnx.is_in_onnx_export():
            return self._operator(padded, lengths)[0].permute(2, 0, 1, 3).flatten(2)
        return pad_packed_sequence(self._packed(padded, lengths)[0], True, total_length=padded.shape[1])[0]

    def summary(self, padded: Tensor, lengths: Tensor) -> Tensor:
        """[runs, cells, inputs] to [runs, 2 × width]: the last state of each direction."""
        run = self._operator if torch.onnx.is_in_onnx_export() else self._packed
        return run(padded, lengths)[1].transpose(0, 1).flatten(1)

    def _packed(self, padded: Tensor, lengths: Tensor) -> tuple[nn.utils.rnn.PackedSequence, Tensor]:
        with torch.autocast(padded.device.type, enabled=False):
            inputs = padded.to(next(self.lstm.parameters()).dtype)
            states, (last, _) = self.lstm(pack_padded_sequence(inputs, lengths.cpu(), True, enforce_sorted=False))
        return states, last

    def _operator(self, padded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """ONNX's own LSTM, which takes lengths. torch cannot export packed sequences."""

        def both_ways(name: str) -> Tensor:
            weights = torch.stack([getattr(self.lstm, f"{name}_l0"), getattr(self.lstm, f"{name}_l0_reverse")])
            enter, forget, cell, output = (weights[:, at * self.width : (at + 1) * self.width] for at in range(4))
            return torch.cat([enter, output, forget, cell], dim=1)

        biases = torch.cat([both_ways("bias_ih"), both_ways("bias_hh")], dim=1)
        runs, cells = padded.shape[:2]
        states, last = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            [padded.transpose(0, 1), both_ways("weight_ih"), both_ways("weight_hh"), biases, lengths.int()],
            {"direction": "bidirectional", "hidden_size": self.width},
            dtypes=[padded.dtype] * 2,
            shapes=[[cells, 2, runs, self.width], [2, runs, self.width]],
        )
        return states, last
