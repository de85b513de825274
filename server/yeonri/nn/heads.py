"""The heads that turn word states into trees, with their losses."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from yeonri.decoding.layout import ACTIONS, AHEAD, BEHIND, DISTANCES, FEATURE_SCALE, SLOTS, VIEW
from yeonri.model import Scheme
from yeonri.nn.layers import MASKED, Grid, Tensors, rows_of
from yeonri.text.featurisers.layout import WORD

FARTHEST_ARC = 16


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """The mean loss over rows whose target, counted from 1, is not 0. It is 0 if there are none."""
    total = nn.functional.cross_entropy(logits.float(), targets.long() - 1, ignore_index=-1, reduction="sum")
    return total / (targets > 0).sum().clamp(min=1)


class TreeHeads(nn.Module):
    """Biaffine arcs, arc-hybrid moves, relations and UPOS. One set serves all schemes, told apart by an embedding.

    The encoder stops at per-word `features`. The layers after them (`distances`, `action`, `relation`) run in the
    decoders, on just the configurations and arcs that those visit.
    """

    relation_scheme: Tensor
    head_final: Tensor

    def __init__(
        self, schemes: Sequence[Scheme], *, width: int, arc: int, relation: int, transition: int, dropout: float
    ) -> None:
        super().__init__()
        self.arc_width, self.relation_width, self.transition_width = arc, relation, transition
        self.scheme = nn.Embedding(len(schemes), width)
        self.dependent, self.head = nn.Linear(width, arc), nn.Linear(width, arc)
        self.biaffine = nn.Linear(arc, arc)
        self.distance_bias = nn.Embedding(2 * FARTHEST_ARC + 1, 1)
        self.mix = nn.Linear(width, width)
        self.features = nn.Linear(width, SLOTS * transition + 2 * relation)
        self.upos = nn.Linear(width, max(1, *(len(scheme.upos) for scheme in schemes)))
        self.distances, self.action = nn.Embedding(2 * DISTANCES, transition), nn.Linear(transition, ACTIONS)
        self.relation = nn.Linear(relation, sum(len(scheme.relations) for scheme in schemes))
        self.dropout = nn.Dropout(dropout)
        for weight in (self.scheme.weight, self.distance_bias.weight, self.distances.weight, self.action.weight):
            nn.init.zeros_(weight)
        owners = [index for index, scheme in enumerate(schemes) for _ in scheme.relations]
        self.register_buffer("relation_scheme", torch.tensor(owners), persistent=False)
        self.register_buffer("head_final", torch.tensor([scheme.head_final for scheme in schemes]), persistent=False)

    def forward(self, states: Tensor, scheme: Tensor, grid: Grid) -> dict[str, Tensor]:
        """From states [W, width]: arcs [B, dependent, head], features [W, ...] and upos [W, tags]."""
        states = states + self.scheme(scheme)
        for_arcs, for_features = self.dropout(states), self.dropout(states)
        dependents = grid.pad(self.biaffine(self.dependent(for_arcs).relu()))
        heads = grid.pad(self.head(for_arcs).relu())
        arcs = dependents @ heads.transpose(1, 2) * self.arc_width**-0.5
        return {
            "arcs": arcs.float() + grid.by_distance(self.distance_bias.weight),
            "features": self.features(for_features + self.mix(for_features).relu()),
            "upos": self.upos(for_arcs),
        }

    def losses(self, outputs: Tensors, batch: Tensors) -> dict[str, Tensor]:
        """See `training.data.targets` for the tables `gold` and `moves`."""
        grid, scheme = Grid.of(batch), batch["words"][:, WORD.scheme]
        head, relation, upos = batch["gold"].unbind(1)
        width = grid.rows.shape[1]
        position, candidate = grid.places % width, torch.arange(width, device=head.device)
        legal = rows_of(grid.valid, grid.places // width) & (candidate != position[:, None])
        rightwards = legal & (candidate > position[:, None])
        rightwards[:, 0] = ~rightwards.any(1)
        legal = torch.where(self.head_final[scheme][:, None], rightwards, legal)

        features = outputs["features"].float().clamp(-128 / FEATURE_SCALE, 127 / FEATURE_SCALE)
        slots, as_dependent, as_head = features.split([SLOTS * self.transition_width, *[self.relation_width] * 2], 1)
        head_row = torch.arange(len(head), device=head.device) + (head - 1 - position) * (head > 0)
        relations = self.relation((as_dependent + rows_of(as_head, head_row)).relu())

        moves, slot = batch["moves"], torch.arange(SLOTS, device=head.device)
        hidden = rows_of(slots.reshape(-1, self.transition_width), moves[:, :SLOTS] * SLOTS + slot).sum(1)
        hidden = hidden + self.distances(moves[:, AHEAD]) + self.distances(moves[:, BEHIND] + DISTANCES)
        with torch.autocast(hidden.device.type, enabled=False):
            actions = self.action(hidden.relu().square())
        legal_actions = moves[:, VIEW + 1, None] >> torch.arange(ACTIONS, device=head.device) & 1
        return {
            "arcs": cross_entropy(grid.pack(outputs["arcs"]).masked_fill(~legal, MASKED), head),
            "relations": cross_entropy(
                relations.masked_fill(self.relation_scheme != scheme[:, None], MASKED), relation
            ),
            "moves": cross_entropy(actions.masked_fill(legal_actions == 0, MASKED), moves[:, VIEW]),
            "upos": cross_entropy(outputs["upos"], upos),
        }

    def decoder_weights(self) -> dict[str, Tensor]:
        layers = ("distances.", "action.", "relation.")
        return {name: weight for name, weight in self.state_dict().items() if name.startswith(layers)}
