"""What the networks that have tree heads and an entity head over characters share."""

from torch import Tensor, nn

from yeonri.nn.heads import TreeHeads, cross_entropy
from yeonri.nn.layers import Tensors
from yeonri.nn.network import Network
from yeonri.text.featurisers.layout import ITEM


class JointNetwork(Network):
    """A head is None when no corpus had its layer."""

    trees: TreeHeads | None
    entities: nn.Module | None

    def losses(self, batch: Tensors) -> dict[str, Tensor]:
        outputs = self(batch)
        losses = self.trees.losses(outputs, batch) if self.trees else {}
        if self.entities:
            losses["entities"] = cross_entropy(outputs["entities"], batch["tags"][:, ITEM])
        return losses

    def decoder_weights(self) -> dict[str, Tensor]:
        return self.trees.decoder_weights() if self.trees else {}
