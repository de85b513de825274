"""Yu and Ko's BiLSTM-CRF over morphemes. `text.featurisers.morphemes` describes its input."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from yeonri.model import Manifest
from yeonri.nn.layers import MASKED, Grid, Tensors, rows_of
from yeonri.nn.lexical import LexicalEmbedding
from yeonri.nn.network import Network
from yeonri.nn.recurrent import BiLstm, Runs
from yeonri.text.featurisers.layout import ANALYSED_WORD, ITEM, MORPHEME, ROOT

FUSED_PENALTY = 30.0
"""No entity begins on a morpheme that shares a character with an earlier one, so entities never overlap."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    morphemes: int
    tags: int
    syllables: int
    morpheme_vectors: str
    tag_vectors: str
    syllable_vectors: str
    distribution: bool
    morpheme_width: int
    tag_width: int
    syllable_width: int
    speller_width: int
    width: int
    dropout: float
    morpheme_dropout: float


class Crf(nn.Module):
    """A linear chain over BIO tags that starts from O. `decoding.viterbi` numbers the tags."""

    illegal: Tensor

    def __init__(self, inputs: int, tags: int) -> None:
        super().__init__()
        self.output = nn.Linear(inputs, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        tag, previous = torch.arange(tags)[:, None], torch.arange(tags)
        illegal = (tag > 0) & (tag % 2 == 0) & (previous != tag) & (previous != tag - 1)
        self.register_buffer("illegal", illegal, persistent=False)

    def loss(self, emissions: Tensor, tags: Tensor, used: Tensor) -> Tensor:
        """The negative log-likelihood a tag. emissions [B, L, tags]; tags and used [B, L]; cell 0 is the root's."""
        transitions = self.transitions.masked_fill(self.illegal, MASKED)
        totals = transitions[:, 0] + emissions[:, 1]
        for emission, inside in zip(emissions.unbind(1)[2:], used.unbind(1)[2:], strict=True):
            totals = torch.where(inside[:, None], (totals[:, None] + transitions).logsumexp(2) + emission, totals)
        steps = rows_of(transitions.flatten(), tags[:, 1:] * len(transitions) + tags[:, :-1])
        steps = steps + emissions[:, 1:].gather(2, tags[:, 1:, None]).squeeze(2)
        total = (totals.logsumexp(1) * used[:, 1]).sum() - (steps * used[:, 1:]).sum()
        return total / used[:, 1:].sum().clamp(min=1)


class LstmCrf(Network):
    entity_units = "morphemes"
    capturable = False
    distributions: Tensor
    """For each syllable, the share of its occurrences in the training corpus under each tag."""

    def __init__(self, manifest: Manifest, settings: Settings) -> None:
        super().__init__()
        self.settings = s = settings
        tags = 2 * len(manifest.entity_labels) + 1
        self.morpheme = LexicalEmbedding(s.morphemes, s.morpheme_width, s.morpheme_dropout)
        self.tag: nn.Embedding | None = None
        if s.tag_vectors == "one-hot":
            self.tag = nn.Embedding.from_pretrained(torch.eye(s.tags))
        elif s.tag_vectors != "none":
            self.tag = LexicalEmbedding(s.tags, s.tag_width)
        self.syllable = None if s.syllable_vectors == "none" else LexicalEmbedding(s.syllables, s.syllable_width)
        self.register_buffer("distributions", torch.zeros(s.syllables, tags))
        spelling_width = (s.syllable_width if self.syllable else 0) + tags * s.distribution
        self.speller = BiLstm(spelling_width, s.speller_width) if spelling_width else None
        inputs = s.morpheme_width + (self.tag.embedding_dim if self.tag else 0)
        self.lstm = BiLstm(inputs + (2 * s.speller_width if self.speller else 0), s.width)
        self.entities, self.dropout = Crf(2 * s.width, tags), nn.Dropout(s.dropout)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        morphemes, syllables = inputs["morphemes"], inputs["syllables"][:, ITEM]
        parts = [self.morpheme(morphemes[:, MORPHEME.morpheme])]
        if self.tag:
            parts.append(self.tag(morphemes[:, MORPHEME.tag]))
        if self.speller:
            letters = [self.syllable(syllables)] if self.syllable else []
            if self.settings.distribution:
                letters.append(rows_of(self.distributions, syllables).softmax(1))
            runs = Runs.of(morphemes[:, MORPHEME.syllables], syllables)
            parts.append(self.speller.summary(rows_of(torch.cat(letters, dim=1), runs.rows), runs.lengths))

        sentences = _sentences(inputs)
        padded = self.lstm(rows_of(self.dropout(torch.cat(parts, dim=1)), sentences.rows), sentences.lengths)
        width = sentences.rows.shape[1]
        sentence = ((morphemes[:, MORPHEME.morpheme] == ROOT) & (morphemes[:, MORPHEME.syllables] > 0)).cumsum(0) - 1
        cell = torch.arange(morphemes.shape[0], device=sentence.device) - sentences.starts.index_select(0, sentence)
        states = rows_of(padded.reshape(-1, padded.shape[2]), sentence * width + cell.clamp(max=width - 1))
        emissions = self.entities.output(self.dropout(states))
        begins = torch.arange(emissions.shape[1], device=emissions.device) % 2
        return {"entities": emissions - FUSED_PENALTY * morphemes[:, MORPHEME.fused, None].to(emissions.dtype) * begins}

    def losses(self, batch: Tensors) -> dict[str, Tensor]:
        sentences = _sentences(batch)
        tags = rows_of(batch["tags"][:, ITEM].long(), sentences.rows)
        inside = torch.arange(tags.shape[1], device=tags.device) < sentences.lengths[:, None]
        emissions = rows_of(self(batch)["entities"].float(), sentences.rows)
        return {"entities": self.entities.loss(emissions, (tags - 1).clamp(min=0), inside & (tags > 0))}

    def decoder_weights(self) -> dict[str, Tensor]:
        return {"entity_transitions": self.entities.transitions.detach()}


def _sentences(inputs: Tensors) -> Runs:
    """Each sentence's rows of `morphemes`."""
    grid = Grid.of(inputs)
    counts = grid.pad(inputs["words"][:, ANALYSED_WORD.morphemes, None]).squeeze(2) * grid.valid
    return Runs.of(counts.sum(1), inputs["morphemes"])


def build(manifest: Manifest, settings: Mapping[str, Any]) -> LstmCrf:
    return LstmCrf(manifest, Settings(**settings))
