"""Min, Na, Shin and Kim's network, with or without BERT. `text.featurisers.characters` describes its input."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from yeonri.model import Manifest
from yeonri.nn.heads import TreeHeads
from yeonri.nn.joint import JointNetwork
from yeonri.nn.layers import Convolution, Grid, Tensors, first_and_last, rows_of, windows
from yeonri.nn.lexical import LexicalEmbedding
from yeonri.nn.recurrent import BiLstm, Runs, sentence_lengths
from yeonri.text.featurisers.layout import ANALYSED_CHAR, ANALYSED_WORD, MARKS, MORPHEME, ROOT


@dataclass(frozen=True, kw_only=True)
class Settings:
    morphemes: int
    tags: int
    syllables: int
    encoder: Mapping[str, Any] | None = None
    """A Hugging Face configuration."""
    morpheme_vectors: str
    morpheme_width: int
    composer_width: int
    tag_width: int
    width: int
    layers: int
    arc: int
    relation: int
    transition: int
    entity_width: int
    dropout: float
    morpheme_dropout: float


class EntityHead(nn.Module):
    """Tags each character. The paper has no such head: it lets one large model label text for `compact`."""

    def __init__(self, settings: Settings, subword_width: int, types: int) -> None:
        super().__init__()
        width = settings.entity_width
        self.syllable, self.tag = nn.Embedding(settings.syllables, width), nn.Embedding(settings.tags, width)
        self.marks = nn.Embedding(MARKS, width)
        for embedding in (self.syllable, self.tag, self.marks):
            nn.init.normal_(embedding.weight, std=0.2)
        self.context = nn.Linear(2 * settings.width + subword_width, width)
        self.convolutions = nn.ModuleList([Convolution(width), Convolution(width)])
        self.output = nn.Linear(width, 2 * types + 1)

    def forward(self, chars: Tensor, context: Tensor) -> Tensor:
        states = self.syllable(chars[:, ANALYSED_CHAR.syllable]) + self.tag(chars[:, ANALYSED_CHAR.tag])
        states = states + self.marks(chars[:, ANALYSED_CHAR.marks]) + self.context(context)
        window = windows(chars[:, ANALYSED_CHAR.syllable] == ROOT)
        for convolution in self.convolutions:
            states = convolution(states, window)
        return self.output(states)


class BiLstmParser(JointNetwork):
    capturable = False

    def __init__(self, manifest: Manifest, settings: Settings) -> None:
        super().__init__()
        self.settings = s = settings
        self.morpheme = self.composer = self.tag = self.encoder = self.trees = self.entities = None
        if s.morpheme_width:
            self.morpheme = LexicalEmbedding(s.morphemes, s.morpheme_width, s.morpheme_dropout)
            self.composer = BiLstm(s.morpheme_width, s.composer_width)
        if s.tag_width:
            self.tag = LexicalEmbedding(s.tags, s.tag_width)
        if s.encoder:
            from yeonri.nn.pretrained import PretrainedEncoder

            self.encoder = PretrainedEncoder(s.encoder)
        subword_width = self.encoder.width if self.encoder else 0
        word_width = (2 * s.composer_width if self.composer else 0) + 2 * s.tag_width + subword_width
        self.scheme = nn.Embedding(len(manifest.schemes), word_width)
        nn.init.zeros_(self.scheme.weight)
        self.layers = nn.ModuleList(BiLstm(2 * s.width if at else word_width, s.width) for at in range(s.layers))
        self.norm, self.dropout = nn.LayerNorm(2 * s.width), nn.Dropout(s.dropout)
        if any(scheme.relations for scheme in manifest.schemes):
            self.trees = TreeHeads(
                manifest.schemes,
                width=2 * s.width,
                arc=s.arc,
                relation=s.relation,
                transition=s.transition,
                dropout=s.dropout,
            )
        if manifest.entity_labels:
            self.entities = EntityHead(s, subword_width, len(manifest.entity_labels))

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        words, morphemes, chars, grid = inputs["words"], inputs["morphemes"], inputs["chars"], Grid.of(inputs)
        parts, context = [], []
        if self.morpheme and self.composer:
            runs = Runs.of(words[:, ANALYSED_WORD.morphemes], morphemes)
            vectors = self.dropout(self.morpheme(morphemes[:, MORPHEME.morpheme]))
            parts.append(self.composer.summary(rows_of(vectors, runs.rows), runs.lengths))
        if self.tag:
            tags = self.tag(morphemes[:, MORPHEME.tag])
            parts += [rows_of(tags, rows) for rows in first_and_last(words[:, ANALYSED_WORD.morphemes], morphemes)]
        if self.encoder:
            subwords = self.encoder(inputs)
            context.append(rows_of(subwords, first_and_last(chars[:, ANALYSED_CHAR.subword_steps], subwords)[0]))
            parts.append(rows_of(context[0], first_and_last(words[:, ANALYSED_WORD.chars], chars)[1]))

        padded = grid.pad(torch.cat(parts, dim=1) + self.scheme(words[:, ANALYSED_WORD.scheme]))
        lengths = sentence_lengths(grid)
        for layer in self.layers:
            padded = layer(self.dropout(padded), lengths)
        states = self.norm(grid.pack(padded))

        outputs = self.trees(states, words[:, ANALYSED_WORD.scheme], grid) if self.trees else {}
        if self.entities:
            context.append(rows_of(states, first_and_last(chars[:, ANALYSED_CHAR.word_steps], states)[0]))
            outputs["entities"] = self.entities(chars, self.dropout(torch.cat(context, dim=1)))
        return outputs


def build(manifest: Manifest, settings: Mapping[str, Any]) -> BiLstmParser:
    return BiLstmParser(manifest, Settings(**settings))
