"""Embeddings of the morphemes, tags and syllables in a lexicon."""

import torch
from torch import Tensor, nn

from yeonri.text.featurisers.layout import ROOT, UNKNOWN

SPREAD = 0.3
"""The standard deviation that random and pretrained vectors both start with."""


class LexicalEmbedding(nn.Embedding):
    """In training it takes a share of the items as unknown, so that the unknown item's vector is learnt too."""

    def __init__(self, items: int, width: int, dropout: float = 0.0) -> None:
        super().__init__(items, width)
        nn.init.normal_(self.weight, std=SPREAD)
        self.dropout = dropout

    def forward(self, items: Tensor) -> Tensor:
        if self.training and self.dropout:
            hidden = torch.rand(items.shape, device=items.device) < self.dropout
            items = items.masked_fill(hidden & (items != ROOT), UNKNOWN)
        return super().forward(items)
