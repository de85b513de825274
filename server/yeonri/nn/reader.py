"""The reader: residual convolutions over characters, which score each one's readings and a space before it."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from yeonri.nn.network import Tensors, Trainable

IGNORED = -100
LIMIT = 4.0
"""Embeddings are stored as bytes, between this and its negative."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The recipe's `[network]` table."""

    width: int = 96
    slots: int = 64
    """The outputs of a character: one for a space before it, and the others for its readings."""
    pairs: int = 1 << 17
    triples: int = 1 << 18
    cues: int = 1 << 19
    """The rows of the hashed tables."""
    hash_dropout: float = 0.12


WIDTHS = {"characters": 48, "places": 16, "pairs": 32, "triples": 32}
LAYERS = (0, 1, 2, 3, 0)
"""Which of the tables of neighbours each layer reads."""


class Reader(Trainable):
    """`parts` numbers each character and its three jamo, and `allowed` has the slots that are readings of it."""

    parts: Tensor
    barred: Tensor

    def __init__(self, settings: Settings, parts: Tensor, allowed: Tensor, places: int) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("parts", parts, persistent=False)
        self.register_buffer("barred", torch.where(allowed, 0.0, -1e4), persistent=False)
        self.characters = nn.Embedding(int(parts.max()) + 1, WIDTHS["characters"])
        self.places = nn.Embedding(places, WIDTHS["places"])
        self.pairs = nn.Embedding(settings.pairs, WIDTHS["pairs"], sparse=True)
        self.triples = nn.Embedding(settings.triples, WIDTHS["triples"], sparse=True)
        self.cues = nn.Embedding(settings.cues, 1, sparse=True)
        for table, spread in (self.characters, 0.3), (self.places, 0.3), (self.pairs, 0), (self.triples, 0):
            nn.init.normal_(table.weight, std=spread)
        nn.init.zeros_(self.cues.weight)
        inputs = [sum(WIDTHS.values())] + [settings.width] * (len(LAYERS) - 1)
        self.layers = nn.ModuleList(nn.Linear(3 * width, settings.width) for width in inputs)
        self.output = nn.Linear(settings.width, settings.slots)

    def character_vectors(self) -> Tensor:
        return self.characters(self.parts).sum(1)

    def activations(self, lookups: Tensor, neighbours: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """What each layer adds, and the sum so far. The inputs are those of `features.look_around`."""
        characters, places, pairs, triples = lookups.unbind(1)
        hashed = [self.pairs(pairs), self.triples(triples)]
        if self.training:  # so that it can read words which it has never seen
            chance = torch.rand(len(lookups), 1, device=lookups.device) / self.settings.hash_dropout
            hashed = [hashed[0] * (chance > 0.7), hashed[1] * (chance > 1.3)]
        vectors = [self.character_vectors().index_select(0, characters), self.places.weight.index_select(0, places)]
        hidden = functional.hardtanh(torch.cat([*vectors, *hashed], 1), -LIMIT, LIMIT)
        if torch.is_autocast_enabled(hidden.device.type):
            hidden = hidden.bfloat16()
        for depth, (layer, kind) in enumerate(zip(self.layers, LAYERS, strict=True)):
            change = layer(hidden.index_select(0, neighbours[kind].flatten()).view(len(hidden), -1)).relu_()
            hidden = hidden + change if depth else change
            yield change, hidden

    def forward(self, lookups: Tensor, neighbours: Tensor) -> Tensor:
        *_, (_, hidden) = self.activations(lookups, neighbours)
        return self.output(hidden)

    def losses(self, batch: Tensors) -> dict[str, Tensor]:
        scores = self(batch["lookups"], batch["neighbours"]).float()
        readings = scores + self.barred.index_select(0, batch["lookups"][:, 0])
        taught, rows = batch["taught"], len(scores)
        suspicion = self.cues(batch["cues"]).sum((1, 2))
        binary = functional.binary_cross_entropy_with_logits
        wrong = functional.cross_entropy(readings, batch["slots"], reduction="none")
        return {
            "readings": (wrong * batch["weights"]).sum() / rows,
            "spaces": binary(scores[:, -1], batch["missing"], taught, reduction="sum") / rows,
            "suspicion": binary(suspicion, batch["missing"], taught, reduction="sum") / rows,
        }
