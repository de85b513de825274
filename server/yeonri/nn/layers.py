"""Layers over packed tables. Shapes: B sentences, L cells a sentence, W words with the roots."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

Tensors = Mapping[str, Tensor]
MASKED = -1e4
"""Low enough to vanish in a softmax, and finite in float16."""


def rows_of(table: Tensor, index: Tensor) -> Tensor:
    """table[index], in the form that is quick to differentiate and that exports as one Gather."""
    if torch.onnx.is_in_onnx_export():
        return nn.functional.embedding(index, table)
    return table.index_select(0, index.flatten()).unflatten(0, index.shape)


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

    def distances(self, farthest: int) -> Tensor:
        """[L, L]: how far right of cell i cell j is, clipped and shifted into 0 .. 2 × farthest."""
        positions = torch.arange(self.rows.shape[1], device=self.rows.device)
        return (positions - positions[:, None]).clamp(-farthest, farthest) + farthest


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
        self.heads, self.head_width = heads, width // heads
        self.attention_norm, self.feed_forward_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.dropout = nn.Dropout(dropout)
        distance, head = torch.arange(-farthest, farthest + 1)[:, None], torch.arange(heads)
        wrong_side = distance * (1 - 2 * (head % 2)) <= 0
        self.position_bias = nn.Parameter(-distance.abs() * 0.4 ** (head // 2) - 2.0 * wrong_side)

    def forward(self, states: Tensor, grid: Grid, distances: Tensor, mask: Tensor) -> Tensor:
        """states [W, width], distances [L, L], mask [B, 1, 1, L]."""
        qkv = grid.pad(self.qkv(self.attention_norm(states))).unflatten(2, (3, self.heads, self.head_width))
        query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind()
        bias = nn.functional.embedding(distances, self.position_bias).permute(2, 0, 1)
        scores = query @ key.transpose(2, 3) * self.head_width**-0.5 + bias + mask
        mixed = (scores.softmax(-1).to(value.dtype) @ value).transpose(1, 2).flatten(2)
        states = states + self.dropout(self.output(grid.pack(mixed)))
        return states + self.dropout(self.contract(self.expand(self.feed_forward_norm(states)).relu()))
