"""The compact network: subwords, then words, then heads. `text.featurisers.jamo` describes its input."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self, cast

import torch
from torch import Tensor, nn

from yeonri.model import Manifest
from yeonri.nn.heads import TreeHeads
from yeonri.nn.joint import JointNetwork
from yeonri.nn.layers import (
    BEFORE,
    Convolution,
    Grid,
    HeadGrid,
    Tensors,
    TransformerLayer,
    centre,
    first_and_last,
    rows_of,
    windows,
)
from yeonri.text.featurisers.layout import ITEM, JAMO_CHAR, JAMO_WORD, ROOT

MARKS = 32
PAIR_STRIDE = 12289
MASK = 1
"""Stands for a hidden subword, and for an unknown syllable."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    subwords: int
    syllables: int
    subword_width: int
    syllable_width: int
    width: int
    layers: int
    heads: int
    feed_forward: int
    farthest: int
    arc: int
    relation: int
    transition: int
    entity_width: int
    entity_layers: int
    pairs: int
    pair_width: int
    dropout: float
    subword_dropout: float


class EntityHead(nn.Module):
    """Tags each character, which keeps particles out of entities.

    Hashed pairs of syllables let it know words where spaces are missing, and the word states say little.
    """

    def __init__(self, settings: Settings, types: int) -> None:
        super().__init__()
        width = settings.entity_width
        self.syllable = nn.Linear(settings.syllable_width, width)
        self.subword, self.word = nn.Linear(settings.subword_width, width), nn.Linear(settings.width, width)
        self.pairs, self.pair = nn.Embedding(settings.pairs, settings.pair_width), nn.Linear(settings.pair_width, width)
        nn.init.zeros_(self.pairs.weight)
        self.convolutions = nn.ModuleList(Convolution(width) for _ in range(settings.entity_layers))
        self.output = nn.Linear(width, 2 * types + 1)

    def forward(self, chars: Tensor, syllables: Tensor, subwords: Tensor, words: Tensor) -> Tensor:
        subword, _ = first_and_last(chars[:, JAMO_CHAR.subword_steps])
        word, _ = first_and_last(chars[:, JAMO_CHAR.word_steps])
        states = self.syllable(syllables) + rows_of(self.subword(subwords), subword) + rows_of(self.word(words), word)
        syllable = chars[:, JAMO_CHAR.syllable]
        window = windows(syllable == ROOT)
        pairs = (syllable.index_select(0, window[:, BEFORE]) * PAIR_STRIDE + syllable) % self.pairs.num_embeddings
        states = states + self.pair(self.pairs(pairs))
        for convolution in self.convolutions:
            states = convolution(states, window)
        return self.output(states)


class Compact(JointNetwork):
    def __init__(self, manifest: Manifest, settings: Settings) -> None:
        super().__init__()
        self.settings = s = settings
        self.subword = nn.Embedding(s.subwords, s.subword_width)
        self.syllable, self.marks = nn.Embedding(s.syllables, s.syllable_width), nn.Embedding(MARKS, s.syllable_width)
        self.scheme = nn.Embedding(len(manifest.schemes), s.width)
        for embedding in (self.subword, self.syllable, self.marks, self.scheme):
            nn.init.normal_(embedding.weight, std=0.3)
        self.convolution = Convolution(s.subword_width)
        self.project = nn.Linear(3 * s.subword_width + 2 * s.syllable_width, s.width)
        self.layers = nn.ModuleList(
            TransformerLayer(
                width=s.width, heads=s.heads, feed_forward=s.feed_forward, farthest=s.farthest, dropout=s.dropout
            )
            for _ in range(s.layers)
        )
        self.norm, self.dropout = nn.LayerNorm(s.width), nn.Dropout(s.dropout)
        self.trees = self.entities = None
        if any(scheme.relations for scheme in manifest.schemes):
            self.trees = TreeHeads(
                manifest.schemes,
                width=s.width,
                arc=s.arc,
                relation=s.relation,
                transition=s.transition,
                dropout=s.dropout,
            )
        if manifest.entity_labels:
            self.entities = EntityHead(s, len(manifest.entity_labels))

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        words, chars, tokens, grid = inputs["words"], inputs["chars"], inputs["subwords"][:, ITEM], Grid.of(inputs)
        window = windows(tokens == ROOT)
        if self.training:
            hidden = torch.rand(tokens.shape, device=tokens.device) < self.settings.subword_dropout
            tokens = tokens.masked_fill(hidden & (tokens > 0), MASK)
        subwords = self.convolution(self.dropout(self.subword(tokens)), window)
        syllables = self.dropout(self.syllable(chars[:, JAMO_CHAR.syllable]) + self.marks(chars[:, JAMO_CHAR.marks]))

        first_char, last_char = first_and_last(words[:, JAMO_WORD.chars])
        first, last = first_and_last(words[:, JAMO_WORD.subwords])
        inner = rows_of(subwords, torch.minimum(first + 1, last)) + rows_of(subwords, torch.maximum(last - 1, first))
        parts = [rows_of(subwords, first), rows_of(subwords, last), inner * 0.5]
        parts += [rows_of(syllables, first_char), rows_of(syllables, last_char)]
        states = self.project(torch.cat(parts, dim=1)) + self.scheme(words[:, JAMO_WORD.scheme])

        heads = HeadGrid.of(grid, self.settings.heads, states.dtype)
        for layer in self.layers:
            states = layer(states, grid, heads)
        states = self.norm(states)

        outputs = self.trees(states, words[:, JAMO_WORD.scheme], grid) if self.trees else {}
        if self.entities:
            outputs["entities"] = self.entities(chars, syllables, subwords, self.dropout(states))
        return outputs

    def for_export(self) -> Self:
        """Every reader of the word states drops their mean. With the writers centred, a norm takes half the time."""
        network = deepcopy(self)
        centre(network.project)
        network.scheme.weight.data -= network.scheme.weight.data.mean(1, keepdim=True)
        for layer in network.layers:
            cast(TransformerLayer, layer).keep_centred()
        return network


def build(manifest: Manifest, settings: Mapping[str, Any]) -> Compact:
    return Compact(manifest, Settings(**settings))
