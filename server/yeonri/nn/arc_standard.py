"""Chen and Manning's feed-forward network. `text.featurisers.morphemes` describes its input.

A word is its first and last morpheme, and its tag is theirs. The encoder stops at each word's share of the hidden
layer in each of the 18 slots; the decoder adds up those that a configuration holds. An empty slot adds nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from yeonri.decoding.arc_standard_layout import ACTION, GAIN, LABEL_SLOTS, LEFT, LEGAL, WORD_SLOTS
from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.model import Manifest
from yeonri.nn.heads import cross_entropy
from yeonri.nn.layers import MASKED, Tensors, first_and_last, rows_of
from yeonri.nn.lexical import LexicalEmbedding
from yeonri.nn.network import Network
from yeonri.text.featurisers.layout import ANALYSED_WORD, GOLD, MORPHEME


@dataclass(frozen=True, kw_only=True)
class Settings:
    morphemes: int
    tags: int
    syllables: int
    morpheme_vectors: str
    morpheme_width: int
    tag_width: int
    label_width: int
    hidden: int
    dropout: float
    input_dropout: float
    morpheme_dropout: float


class ArcStandard(Network):
    entity_units = "morphemes"
    action_kind: Tensor
    action_scheme: Tensor

    def __init__(self, manifest: Manifest, settings: Settings) -> None:
        super().__init__()
        self.settings = s = settings
        owners = [index for index, scheme in enumerate(manifest.schemes) for _ in scheme.relations]
        word_width = 2 * (s.morpheme_width + s.tag_width)
        self.morpheme = LexicalEmbedding(s.morphemes, s.morpheme_width, s.morpheme_dropout)
        self.tag, self.label = LexicalEmbedding(s.tags, s.tag_width), LexicalEmbedding(len(owners), s.label_width)
        self.word_slots = nn.Linear(word_width, WORD_SLOTS * s.hidden, bias=False)
        self.label_slots = nn.Linear(s.label_width, LABEL_SLOTS * s.hidden, bias=False)
        self.hidden_bias = nn.Parameter(torch.zeros(s.hidden))
        self.action = nn.Linear(s.hidden, LEFT + 2 * len(owners))
        self.upos = nn.Linear(word_width, max(1, *(len(scheme.upos) for scheme in manifest.schemes)))
        self.dropout, self.input_dropout = nn.Dropout(s.dropout), nn.Dropout(s.input_dropout)
        kinds = torch.tensor([*range(LEFT), *[LEFT, LEFT + 1] * len(owners)])
        self.register_buffer("action_kind", kinds, persistent=False)
        self.register_buffer("action_scheme", torch.tensor([-1, *owners]).repeat_interleave(2), persistent=False)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        morphemes = inputs["morphemes"]
        vectors = torch.cat(
            [self.morpheme(morphemes[:, MORPHEME.morpheme]), self.tag(morphemes[:, MORPHEME.tag])], dim=1
        )
        ends = first_and_last(inputs["words"][:, ANALYSED_WORD.morphemes], morphemes)
        words = self.input_dropout(torch.cat([rows_of(vectors, rows) for rows in ends], dim=1))
        return {"features": self.word_slots(words), "upos": self.upos(words)}

    def losses(self, batch: Tensors) -> dict[str, Tensor]:
        outputs, moves = self(batch), batch["moves"].long()
        features = outputs["features"].float().clamp(-128 / FEATURE_SCALE, 127 / FEATURE_SCALE)
        hidden = _sum_slots(features, moves[:, :WORD_SLOTS]) + _sum_slots(self._labels(), moves[:, WORD_SLOTS:ACTION])
        with torch.autocast(hidden.device.type, enabled=False):
            actions = self.action(self.dropout((hidden / GAIN + self.hidden_bias) ** 3))
        scheme = rows_of(batch["words"][:, ANALYSED_WORD.scheme, None], moves[:, 0])
        legal = (moves[:, LEGAL, None] >> self.action_kind & 1).bool()
        legal &= (self.action_scheme < 0) | (self.action_scheme == scheme)
        return {
            "moves": cross_entropy(actions.masked_fill(~legal, MASKED), (moves[:, ACTION] + 1) * legal.any(1)),
            "upos": cross_entropy(outputs["upos"], batch["gold"][:, GOLD.upos]),
        }

    def _labels(self) -> Tensor:
        return self.label_slots(self.label.weight).float()

    @torch.no_grad()
    def decoder_weights(self) -> dict[str, Tensor]:
        weights = {"actions": self.action.weight, "action_bias": self.action.bias, "hidden_bias": self.hidden_bias}
        weights["labels"] = self._labels().unflatten(1, (LABEL_SLOTS, -1)) / GAIN
        return {name: weight.detach() for name, weight in weights.items()}


def _sum_slots(shares: Tensor, seen: Tensor) -> Tensor:
    """shares [items, slots × hidden] and the item in each slot [moves, slots], or -1, to [moves, hidden]."""
    slots = seen.shape[1]
    rows = seen.clamp(min=0) * slots + torch.arange(slots, device=seen.device)
    table = shares.reshape(shares.shape[0] * slots, -1)
    return nn.functional.embedding_bag(rows, table, mode="sum", per_sample_weights=(seen >= 0).float())


def build(manifest: Manifest, settings: Mapping[str, Any]) -> ArcStandard:
    return ArcStandard(manifest, Settings(**settings))
