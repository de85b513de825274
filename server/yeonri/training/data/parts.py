"""What an epoch is made of: which corpora go under which schemes, and what the starting model labels in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from yeonri.model import Manifest
from yeonri.training.data.rehearsal import rehearsable
from yeonri.training.data.survey import Survey
from yeonri.training.request import Request

VARIANTS = 3
"""The copies with other mentions that a sentence gets each epoch, if its corpus has a new entity type."""


@dataclass(frozen=True)
class Part:
    """One corpus under one scheme."""

    corpus: int | None
    """None is the bundled general text."""
    scheme: int
    repeats: int = 1
    old_trees: bool = False
    old_types: list[str] = field(default_factory=list)
    """The trees, and the entities of these types, are the starting model's."""
    marks_entities: bool = False
    """If so, a sentence of the corpus without entity labels stays without."""
    variants: int = 0
    """If not 0, the part is this many copies of the corpus with other mentions of the new types."""


@dataclass(frozen=True)
class Plan:
    parts: list[Part]
    passes: int = 1
    """How many of the user's epochs the parts hold. A small corpus repeats, to meet new general text each time."""
    general_sentences: int = 0
    """In each part of general text."""
    new_mentions: dict[str, list[str]] = field(default_factory=dict)
    """What the user marked with new types. General text that has any is left out, since it would be unmarked there."""

    @property
    def new_texts(self) -> list[str]:
        return [text for texts in self.new_mentions.values() for text in texts]


def _unmarked_types(found: Survey, surveys: Sequence[Survey], old_types: Sequence[str]) -> list[str]:
    """The types that the starting model should find in a corpus: those that the user did not mark there."""
    anywhere = {label for other in surveys for label in other.mentions}
    if "entities" not in found.layers:  # labelling it would teach that it has none of the new types
        return list(old_types) if anywhere <= set(old_types) else []
    marked = found.mentions or anywhere or old_types  # a corpus that marks nothing is one of counterexamples
    return [label for label in old_types if label not in marked]


def plan_parts(request: Request, surveys: Sequence[Survey], manifest: Manifest) -> Plan:
    """A corpus of entities alone goes under every scheme, since word states differ between schemes."""
    names = [found.scheme_for(corpus) for corpus, found in zip(request.corpora, surveys, strict=True)]
    taught = {name for name, found in zip(names, surveys, strict=True) if found.root_relations}
    old_types = request.base.manifest.entity_labels if request.base and not request.only_my_types else []
    new_types = set(manifest.entity_labels) - set(request.base.manifest.entity_labels) if request.base else set()
    parts, general = [], []
    for index, scheme in enumerate(manifest.schemes):
        old_trees = bool(request.base and scheme.relations) and scheme.name not in taught
        for at, (corpus, found, name) in enumerate(zip(request.corpora, surveys, names, strict=True)):
            if old_trees or name in (None, scheme.name):
                unmarked = _unmarked_types(found, surveys, old_types)
                parts.append(Part(at, index, corpus.repeats, old_trees, unmarked, "entities" in found.layers))
                if new_types & found.mentions.keys():
                    parts.append(replace(parts[-1], old_trees=False, variants=VARIANTS))
        if request.recipe.training["rehearsal"] and (old_trees or old_types):
            general.append(Part(None, index, 1, old_trees, old_types))
    mentions = {
        label: sorted({text for found in surveys for text in found.mentions.get(label, ())}) for label in new_types
    }
    plan = Plan(parts, new_mentions=mentions)
    if not general:
        return plan

    schedule = request.recipe.training
    shown = sum(surveys[p.corpus].sentences * p.repeats for p in parts if p.corpus is not None and not p.variants)
    wanted, available = shown * schedule["rehearsal"] / len(general), len(rehearsable(plan.new_texts))
    passes = max(math.floor(min(available / wanted, schedule["epochs"])), 1)
    parts = [
        replace(part, variants=part.variants * passes)
        if part.variants
        else replace(part, repeats=part.repeats * passes)
        for part in parts
    ]
    return Plan(parts + general * (available > 0), passes, math.ceil(min(wanted * passes, available)), mentions)
