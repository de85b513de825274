"""What every network offers to training, export and the CUDA encoder. Each kind is the module of that name."""

import importlib
from abc import ABC, abstractmethod
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.errors import ModelError
from yeonri.model import NETWORK, Manifest, Model
from yeonri.nn.layers import Tensors

KINDS = ("compact", "bilstm", "arc_standard", "lstm_crf")
INT8_OUTPUTS = ("features", "entities")
"""Encoders round these to int8: see `decoding.layout.FEATURE_SCALE`."""


class Trainable(nn.Module, ABC):
    @abstractmethod
    def losses(self, batch: Tensors) -> dict[str, Tensor]:
        """Each head's loss on inputs and their targets."""


class Network(Trainable):
    entity_units = "chars"
    """The input table whose rows entities are tagged over."""
    capturable = True
    """Whether it runs without reading a tensor back to the host, so that it can be a CUDA graph."""

    @abstractmethod
    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        """From the featuriser's tables and their grid: any of `arcs`, `features`, `upos` and `entities`, as floats."""

    @abstractmethod
    def decoder_weights(self) -> dict[str, Tensor]:
        """The weights that `decoding` needs."""

    def for_export(self) -> Self:
        """A network that computes the same, in the form that ONNX Runtime runs fastest."""
        return self

    def serve(self, inputs: Tensors) -> dict[str, Tensor]:
        """The encoder's outputs, before `INT8_OUTPUTS` are rounded."""
        outputs = self(inputs)
        if "upos" in outputs:
            outputs["upos"] = outputs["upos"].argmax(1, keepdim=True).to(torch.int32)
        if "entities" in outputs:  # only differences within a row matter, so put its best at the top of the range
            best = outputs["entities"].amax(1, keepdim=True)
            outputs["entities"] = outputs["entities"] - (best - 127 / FEATURE_SCALE)
        return outputs


def build_network(manifest: Manifest) -> Network:
    """An untrained network."""
    settings = dict(manifest.network)
    kind = settings.pop("kind")
    if kind not in KINDS:
        raise ModelError(f"unknown network {kind!r}: upgrade Yeonri to open this model")
    network: Network = importlib.import_module(f"yeonri.nn.{kind}").build(manifest, settings)
    return network


def load_network(model: Model) -> Network:
    network = build_network(model.manifest)
    network.load_state_dict(load_file(model.folder / NETWORK))
    return network.eval()
