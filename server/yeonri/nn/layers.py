"""Layers over packed tables. Shapes: B sentences, L cells a sentence, W words with the roots."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

Tensors = Mapping[str, Tensor]
MASKED = -1e4
"""Low enough to vanish in a softmax, and finite in float16."""
BEFORE = 0
"""The column of `windows` that holds the row before."""
RUN = 32
"""ONNX Runtime's Gather pays for each piece that it copies, so it copies this many neighbours as one."""


def rows_of(table: Tensor, index: Tensor) -> Tensor:
    """table[index], in the form that is quick to differentiate and that exports as one Gather."""
    if torch.onnx.is_in_onnx_export():
        return nn.functional.embedding(index, table)
    return table.index_select(0, index.flatten()).unflatten(0, index.shape)


def first_and_last(counts: Tensor, table: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The first and last row of each run: [0, 1, 3] and [0, 2, 5] for the counts [1, 2, 3].

    An empty run, which is padding, gets the rows around it. Name the `table` if it may have no row of padding.
    """
    stops = counts.cumsum(0)
    firsts = stops - counts
    return firsts if table is None else firsts.clamp(max=table.shape[0] - 1), (stops - 1).clamp(min=0)


class Grid(NamedTuple):
    """Maps between packed words [W, ...] and padded sentences [B, L, ...]: see `encoders.padding.grid_of`."""

    rows: Tensor
    valid: Tensor
    places: Tensor

    @classmethod
    def of(cls, inputs: Tensors) -> Self:
        return cls(inputs["grid"], inputs["valid"], inputs["places"])

    def pad(self, packed: Tensor) -> Tensor:
        return rows_of(packed, self.rows)

    def pack(self, padded: Tensor) -> Tensor:
        return rows_of(padded.reshape(-1, padded.shape[-1]), self.places)

    def by_distance(self, table: Tensor) -> Tensor:
        """[K, L, L]: for cells i and j, the row of table [2 × farthest + 1, K] for how far right of i j is."""
        width, farthest = self.rows.shape[1], table.shape[0] // 2

        def lookup(distances: Tensor) -> Tensor:
            return nn.functional.embedding(distances.clamp(-farthest, farthest) + farthest, table).permute(2, 0, 1)

        cells = torch.arange(width, device=table.device)
        if not torch.onnx.is_in_onnx_export():
            return lookup(cells - cells[:, None])
        least = -farthest - RUN
        runs = lookup(torch.arange(least, farthest + 1)[:, None] + torch.arange(RUN))  # a constant
        starts = (torch.arange(-least, width - least, RUN) - cells[:, None]).clamp(0, farthest - least)
        return runs.index_select(1, starts.flatten()).reshape(table.shape[1], width, -1).narrow(2, 0, width)


class HeadGrid(NamedTuple):
    """A `Grid` for attention. Its rows are one head wide, so that padding and packing also do the transposing."""

    query: Tensor
    key: Tensor
    value: Tensor
    """[B, heads, L]: rows of [W × 3 × heads, ...]."""
    places: Tensor
    """[W, heads]: rows of [B × heads × L, ...]."""
    mask: Tensor
    """[B, 1, 1, L]. ONNX Runtime gets [B, 1, L, L], which it adds in a quarter of the time."""

    @classmethod
    def of(cls, grid: Grid, heads: int, dtype: torch.dtype) -> Self:
        width, head = grid.rows.shape[1], torch.arange(heads, device=grid.rows.device)
        first, places = grid.rows[:, None].long() * (3 * heads), grid.places[:, None].long()
        query, key, value = (first + (head[:, None] + part * heads) for part in range(3))
        mask = torch.where(grid.valid, 0.0, MASKED).to(dtype)[:, None, None]
        if torch.onnx.is_in_onnx_export():
            mask = mask.repeat(1, 1, width, 1)
        return cls(query, key, value, places + (places // width * (heads - 1) + head) * width, mask)


def windows(is_root: Tensor) -> Tensor:
    """[N, 3]: each row of a table with its neighbours, where a row stands in for a neighbour in another sentence."""
    inside = (~is_root).long()
    row = torch.arange(inside.shape[0], device=inside.device)
    return torch.stack([row - inside, row, row + torch.cat([inside[1:], inside[:1]])], dim=1)


class Convolution(nn.Module):
    """A residual convolution of width 3."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(3 * width, width)

    def forward(self, states: Tensor, window: Tensor) -> Tensor:
        return states + self.linear(rows_of(states, window).reshape(-1, self.linear.in_features)).relu()


class TransformerLayer(nn.Module):
    """Pre-norm, with a learnt bias for relative position that starts with half the heads leaning each way."""

    def __init__(self, *, width: int, heads: int, feed_forward: int, farthest: int, dropout: float) -> None:
        super().__init__()
        self.head_width = width // heads
        self.attention_norm: nn.Module = nn.LayerNorm(width)
        self.feed_forward_norm: nn.Module = nn.LayerNorm(width)
        self.qkv, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.dropout = nn.Dropout(dropout)
        distance, head = torch.arange(-farthest, farthest + 1)[:, None], torch.arange(heads)
        wrong_side = distance * (1 - 2 * (head % 2)) <= 0
        self.position_bias = nn.Parameter(-distance.abs() * 0.4 ** (head // 2) - 2.0 * wrong_side)

    def forward(self, states: Tensor, grid: Grid, heads: HeadGrid) -> Tensor:
        """states [W, width]."""
        qkv = self.qkv(self.attention_norm(states)).reshape(-1, self.head_width)
        query, key, value = (rows_of(qkv, rows) for rows in (heads.query, heads.key, heads.value))
        scores = query @ key.transpose(2, 3) * self.head_width**-0.5 + grid.by_distance(self.position_bias) + heads.mask
        mixed = (scores.softmax(-1).to(value.dtype) @ value).reshape(-1, self.head_width)
        states = states + self.dropout(self.output(rows_of(mixed, heads.places).reshape(-1, self.output.in_features)))
        return states + self.dropout(self.contract(self.expand(self.feed_forward_norm(states)).relu()))

    def keep_centred(self) -> None:
        """Given states whose mean is 0, compute the same with norms that need not find it, and keep it 0."""
        self.attention_norm = CentredNorm(self.attention_norm, self.qkv)
        self.feed_forward_norm = CentredNorm(self.feed_forward_norm, self.expand)
        for linear in (self.output, self.contract):
            centre(linear)


def centre(linear: nn.Linear) -> None:
    """Make each output's mean 0."""
    for parameter in (linear.weight, linear.bias):
        parameter.data -= parameter.data.mean(0)


class CentredNorm(nn.Module):
    """A layer norm for inputs whose mean is 0. Its bias moves into the linear layer that follows."""

    def __init__(self, norm: nn.Module, following: nn.Linear) -> None:
        super().__init__()
        assert isinstance(norm, nn.LayerNorm)
        self.weight, self.eps = norm.weight, norm.eps
        following.bias.data += following.weight.data @ norm.bias.data

    def forward(self, states: Tensor) -> Tensor:
        """Spelt as ONNX Runtime fuses it."""
        return states / (states.pow(2).mean(-1, keepdim=True) + self.eps).sqrt() * self.weight
