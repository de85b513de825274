"""Bidirectional LSTMs over runs of rows in a packed table."""

from collections.abc import Callable
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from yeonri.nn.layers import Grid, first_and_last, rows_of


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
        cells = first_and_last(counts)[0][:, None] + torch.arange(width, device=counts.device)
        return cls(cells.clamp(max=table.shape[0] - 1), counts.clamp(min=1))

    @property
    def starts(self) -> Tensor:
        return self.rows[:, 0]


def sentence_lengths(grid: Grid) -> Tensor:
    return grid.valid.sum(1).clamp(min=1)


class BiLstm(nn.Module):
    """`width` is that of each direction. No sequence sees its padding."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.ahead, self.back = (nn.LSTM(inputs, width, batch_first=True) for _ in range(2))

    def forward(self, padded: Tensor, lengths: Tensor) -> Tensor:
        """[runs, cells, inputs] to [runs, cells, 2 × width]."""
        if torch.onnx.is_in_onnx_export():
            return self._operator(padded, lengths)[0].permute(2, 0, 1, 3).flatten(2)

        def states(group: Tensor, group_lengths: Tensor) -> Tensor:
            ahead, back = self._both_ways(group, group_lengths)
            both = torch.cat([ahead, _reversed(back, group_lengths)], dim=2)
            return nn.functional.pad(both, (0, 0, 0, padded.shape[1] - group.shape[1]))

        return by_length(states, padded, lengths)

    def summary(self, padded: Tensor, lengths: Tensor) -> Tensor:
        """[runs, cells, inputs] to [runs, 2 × width]: the last state of each direction."""
        if torch.onnx.is_in_onnx_export():
            return self._operator(padded, lengths)[1].transpose(0, 1).flatten(1)

        def last(group: Tensor, group_lengths: Tensor) -> Tensor:
            rows = torch.arange(len(group), device=group.device) * group.shape[1] + group_lengths - 1
            return torch.cat([rows_of(way.flatten(0, 1), rows) for way in self._both_ways(group, group_lengths)], dim=1)

        return by_length(last, padded, lengths)

    def _both_ways(self, padded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each direction's states in the order that it read them. Packed sequences train far more slowly on a CPU."""
        with torch.autocast(padded.device.type, enabled=False):
            inputs = padded.to(next(self.parameters()).dtype)
            return self.ahead(inputs)[0], self.back(_reversed(inputs, lengths))[0]

    def _operator(self, padded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """ONNX's own LSTM, which takes lengths."""

        def gates(name: str) -> Tensor:
            weights = torch.stack([getattr(lstm, f"{name}_l0") for lstm in (self.ahead, self.back)])
            enter, forget, cell, output = (weights[:, at * self.width : (at + 1) * self.width] for at in range(4))
            return torch.cat([enter, output, forget, cell], dim=1)

        biases = torch.cat([gates("bias_ih"), gates("bias_hh")], dim=1)
        runs, cells = padded.shape[:2]
        states, last = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            [padded.transpose(0, 1), gates("weight_ih"), gates("weight_hh"), biases, lengths.int()],
            {"direction": "bidirectional", "hidden_size": self.width},
            dtypes=[padded.dtype] * 2,
            shapes=[[cells, 2, runs, self.width], [2, runs, self.width]],
        )
        return states, last


def _reversed(padded: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence back to front, with its padding still at the end."""
    runs, cells = (torch.arange(size, device=padded.device) for size in padded.shape[:2])
    return rows_of(padded.flatten(0, 1), runs[:, None] * len(cells) + (lengths[:, None] - 1 - cells) % len(cells))


def by_length(
    function: Callable[[Tensor, Tensor], Tensor], padded: Tensor, lengths: Tensor, groups_a_doubling: int = 1
) -> Tensor:
    """A GPU pays for each call, so it gets one. A CPU pays for each cell, so it gets groups of like length."""
    if padded.is_cuda:
        return function(padded, lengths)
    lengths, order = lengths.sort(stable=True)
    sizes = (lengths.log2() * groups_a_doubling).ceil().unique_consecutive(return_counts=True)[1].tolist()
    groups = zip(rows_of(padded, order).split(sizes), lengths.split(sizes), strict=True)
    return rows_of(torch.cat([function(group[:, : counts[-1]], counts) for group, counts in groups]), order.argsort())
