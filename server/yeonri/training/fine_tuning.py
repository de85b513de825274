"""Starting from a trained model: its labels beside the user's, and its weights."""

from collections.abc import Sequence
from dataclasses import replace

from safetensors.torch import load_file

from yeonri.model import NETWORK, Manifest, Model, Scheme
from yeonri.nn.network import Network


def merged_schemes(base: Manifest, taught: Sequence[Scheme]) -> list[Scheme]:
    """The user's schemes first, so that theirs is the default, then the rest of the model's."""
    known = {scheme.name: scheme for scheme in base.schemes}
    schemes = []
    for scheme in taught:
        old = known.pop(scheme.name, None)
        if old and not scheme.relations:
            scheme = old
        elif old and set(scheme.relations) <= set(old.relations):
            scheme = replace(
                old,
                upos=scheme.upos or old.upos,
                split_punctuation=old.split_punctuation or scheme.split_punctuation,
                head_final=old.head_final and scheme.head_final,
                projective=old.projective and scheme.projective,
                root_relation=old.root_relation if old.root_relation == scheme.root_relation else None,
            )
        schemes.append(scheme)
    schemes += known.values()
    upos = sorted({tag for scheme in schemes for tag in scheme.upos})  # all schemes share one UPOS layer
    return [replace(scheme, upos=upos if scheme.upos else []) for scheme in schemes]


def _row_names(manifest: Manifest, aliases: dict[str, str]) -> dict[str, Sequence[object]]:
    """What each row stands for, in the layers whose size depends on the labels."""
    names = [aliases.get(scheme.name, scheme.name) for scheme in manifest.schemes]
    relations = [(name, label) for name, s in zip(names, manifest.schemes, strict=True) for label in s.relations]
    return {
        "scheme": names,
        "trees.scheme": names,
        "trees.relation": relations,
        "trees.upos": max((scheme.upos for scheme in manifest.schemes), key=len),
        "entities.output": ["O", *((part, label) for label in manifest.entity_labels for part in "BI")],
    }


def copy_weights(base: Model, network: Network, manifest: Manifest) -> None:
    """Give a network the base's weights. A new scheme starts as the most alike, and a new entity type as the mean type.

    Other new labels keep their fresh rows.
    """
    old_names = [scheme.name for scheme in base.manifest.schemes]
    aliases = {
        scheme.name: min(base.manifest.schemes, key=lambda old: old.split_punctuation != scheme.split_punctuation).name
        for scheme in manifest.schemes
        if scheme.name not in old_names
    }
    old_rows, new_rows = _row_names(base.manifest, {}), _row_names(manifest, aliases)
    weights = network.state_dict()
    for name, old in load_file(base.folder / NETWORK).items():
        if (layer := name.rpartition(".")[0]) in new_rows:
            for row, meaning in enumerate(new_rows[layer]):
                if meaning in old_rows[layer]:
                    weights[name][row] = old[old_rows[layer].index(meaning)]
                elif layer == "entities.output":  # its rows are O, then B and I of each type
                    weights[name][row] = old[2 - row % 2 :: 2].float().mean(0)
        elif weights[name].shape == old.shape:
            weights[name].copy_(old)
