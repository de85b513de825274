"""What a new network knows before training: pretrained vectors, a pretrained encoder, and counts from the corpora."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from yeonri.errors import InputError
from yeonri.model import Manifest
from yeonri.model.ragged import Array, Ragged
from yeonri.nn.lexical import SPREAD
from yeonri.nn.network import Network
from yeonri.text.featurisers.layout import FIRST_KNOWN, ITEM, MORPHEME
from yeonri.training.vocabulary.lexicon import KINDS, VECTORS

_CHUNK = 10_000


@torch.no_grad()
def initialise(network: Network, manifest: Manifest, vocabulary: Path, stores: Sequence[Ragged]) -> None:
    settings = manifest.network
    for kind in KINDS:
        if settings.get(f"{kind}_vectors") == "cbow" and (width := settings[f"{kind}_width"]):
            vectors = load_file(vocabulary / VECTORS).get(kind)
            if vectors is None or vectors.shape[1] != width:
                raise InputError(f"the --vocabulary folder has no {kind} vectors of width {width}")
            network.get_parameter(f"{kind}.weight")[FIRST_KNOWN:] = vectors.float() * SPREAD
    if settings.get("encoder"):
        network.get_submodule("encoder").load(manifest.featuriser["encoder"])  # type: ignore[operator]
    count_distributions(network, manifest, stores)


def count_distributions(network: Network, manifest: Manifest, stores: Sequence[Ragged]) -> None:
    if manifest.network.get("distribution"):
        table = network.get_buffer("distributions")
        table.copy_(torch.from_numpy(tag_shares(stores, *table.shape)))


def tag_shares(stores: Sequence[Ragged], syllables: int, tags: int) -> Array:
    """[syllable, tag]: the share of each syllable's occurrences that lie in a morpheme with that entity tag."""
    counts = np.zeros((syllables, tags + 1))
    for store in stores:
        for first in range(0, len(store), _CHUNK):
            tables = store.cut(first, min(first + _CHUNK, len(store))).tables
            syllable_tags = tables["tags"][:, ITEM].repeat(tables["morphemes"][:, MORPHEME.syllables])
            np.add.at(counts, (tables["syllables"][:, ITEM], syllable_tags), 1)
    return counts[:, 1:] / counts[:, 1:].sum(1, keepdims=True).clip(min=1)
