"""KRongBERT with its two pretraining tasks. `training.pretraining` describes its input."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from yeonri.nn.heads import cross_entropy
from yeonri.nn.layers import Grid, Tensors, rows_of
from yeonri.nn.network import Trainable

CHOSEN, MASKED_SHARE, RANDOM_SHARE = 0.15, 0.8, 0.1
"""The share of tokens to predict, and the shares of those that are masked and that are replaced at random."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    classes: int
    window: int
    mask: int
    """The mask token, which is the last of the special ones."""
    width: int
    layers: int
    heads: int
    feed_forward: int
    morpheme_embedding: bool
    dropout: float


class Pretrainer(Trainable):
    token_classes: Tensor

    def __init__(self, settings: Settings, token_classes: Sequence[int]) -> None:
        super().__init__()
        self.settings = s = settings
        config = BertConfig(
            vocab_size=len(token_classes),
            hidden_size=s.width,
            num_hidden_layers=s.layers,
            num_attention_heads=s.heads,
            intermediate_size=s.feed_forward,
            max_position_embeddings=s.window,
            hidden_dropout_prob=s.dropout,
            attention_probs_dropout_prob=s.dropout,
        )
        self.bert = BertModel(config)
        self.morpheme = nn.Embedding(s.classes, s.width)
        nn.init.normal_(self.morpheme.weight, std=config.initializer_range)
        self.transform = nn.Sequential(nn.Linear(s.width, s.width), nn.GELU(), nn.LayerNorm(s.width))
        self.token_bias, self.order = nn.Parameter(torch.zeros(len(token_classes))), nn.Linear(s.width, 2)
        self.register_buffer("token_classes", torch.tensor(token_classes), persistent=False)

    def token_vectors(self) -> Tensor:
        """Each token's own embedding plus that of its morpheme class. A masked token does not show its class."""
        own = self.bert.get_input_embeddings().weight
        return own + self.morpheme(self.token_classes) if self.settings.morpheme_embedding else own

    def forward(self, batch: Tensors, chance: torch.Generator | None = None) -> dict[str, tuple[Tensor, Tensor]]:
        """Each task's logits, and its targets counted from 1, under fresh masks and swaps."""
        grid, mask = Grid.of(batch), self.settings.mask
        tokens, in_second = (grid.pad(batch["words"].long()) * grid.valid[:, :, None]).unbind(2)

        def draw(*shape: int) -> Tensor:
            return torch.rand(shape, generator=chance, device=tokens.device)

        vectors = self.token_vectors()
        chosen, fate = (draw(*tokens.shape) < CHOSEN) & (tokens > mask), draw(*tokens.shape)
        others = mask + 1 + (draw(*tokens.shape) * (len(vectors) - mask - 1)).long().clamp(max=len(vectors) - mask - 2)
        shown = torch.where(chosen & (fate >= 1 - RANDOM_SHARE), others, tokens)
        shown = shown.masked_fill(chosen & (fate < MASKED_SHARE), mask)

        # BERT knows order only by positions and segments, so those are all that a swap has to change.
        swapped = draw(len(tokens), 1) < 0.5
        cell = torch.arange(tokens.shape[1], device=tokens.device)
        moved = swapped & grid.valid & (cell > 0)
        second = in_second.sum(1, keepdim=True)
        first = grid.valid.sum(1, keepdim=True) - 1 - second
        positions = (cell + moved * torch.where(in_second > 0, -first, second)) * grid.valid
        output = self.bert(
            inputs_embeds=nn.functional.embedding(shown, vectors),
            position_ids=positions,
            token_type_ids=in_second ^ moved,
            attention_mask=grid.valid | (cell == 0),
        )
        places = chosen.flatten().nonzero()[:, 0]
        states = self.transform(rows_of(output.last_hidden_state.flatten(0, 1), places))
        return {
            "mlm": (nn.functional.linear(states, vectors, self.token_bias), tokens.flatten()[places] + 1),
            "sop": (self.order(output.pooler_output), (swapped[:, 0] + 1) * grid.valid[:, 0]),
        }

    def losses(self, batch: Tensors) -> dict[str, Tensor]:
        return {task: cross_entropy(logits, targets) for task, (logits, targets) in self(batch).items()}

    @torch.no_grad()
    def folded(self) -> BertModel:
        """A plain BERT that computes the same: a token's class is fixed, so its two embeddings can be added once."""
        bert = deepcopy(self.bert)
        bert.get_input_embeddings().weight.copy_(self.token_vectors())
        return bert
