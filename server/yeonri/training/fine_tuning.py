"""Starting from a trained model: its labels beside the user's, its weights, and what it should not forget."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

from safetensors.torch import load_file

from yeonri.columns import Span
from yeonri.formats.corpora import Example
from yeonri.model import NETWORK, Manifest, Model, Scheme
from yeonri.nn.network import Network
from yeonri.options import Options
from yeonri.parser import Parser, Setup


def merged_labels(known: list[str], own: list[str]) -> list[str]:
    """A corpus that uses only known labels keeps them all. One with labels of its own gets exactly those."""
    return known if set(own) <= set(known) else own


def merged_schemes(base: Manifest, own: Sequence[Scheme]) -> list[Scheme]:
    """The user's schemes first, so that theirs is the default, then the rest of the model's."""
    known = {scheme.name: scheme for scheme in base.schemes}
    schemes = []
    for scheme in own:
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
    relations = [(name, own) for name, s in zip(names, manifest.schemes, strict=True) for own in s.relations]
    return {
        "scheme": names,
        "trees.scheme": names,
        "trees.relation": relations,
        "trees.upos": max((scheme.upos for scheme in manifest.schemes), key=len),
        "entities.output": ["O", *((part, label) for label in manifest.entity_labels for part in "BI")],
    }


def copy_weights(base: Model, network: Network, manifest: Manifest) -> None:
    """Give a network the base's weights. New labels keep their fresh rows; a new scheme starts as the most alike."""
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
        elif weights[name].shape == old.shape:
            weights[name].copy_(old)


def rehearsal(
    base: Model, examples: Iterable[Example], scheme: str, *, trees: bool, entities: bool
) -> Iterator[Example]:
    """The user's sentences as the base model labels them: training on these keeps the layers that the user lacks."""
    known = scheme in (old.name for old in base.manifest.schemes)
    options = Options(scheme if known else None, "graph", trees=trees, entities=entities, morphemes=False)
    examples, copies = tee(examples)
    parsed = Parser(Setup(base.folder, threads=1), options).parse_spans(Span(e.span.text) for e in copies)
    for example, sentence in zip(examples, parsed, strict=True):
        words = [word for word in sentence.words if word.head is not None]
        if sentence.error is None:
            yield Example(
                example.line,
                example.name,
                Span(sentence.text, 0, [(word.start, word.end) for word in words] or None),
                [word.head or 0 for word in words],
                [word.deprel or "" for word in words],
                [word.upos for word in words if word.upos],
                [(entity.start, entity.end, entity.label) for entity in sentence.entities] if entities else None,
            )
