"""A first pass over the corpora: it checks every sentence, and finds the schemes and labels that they use."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from yeonri.errors import InputError
from yeonri.formats.corpora import Example, read_corpus
from yeonri.model import Scheme
from yeonri.segmentation.limits import refusal
from yeonri.training.data.texts import Sample, counted

MOST_MENTIONS = 5000


@dataclass(frozen=True)
class Corpus:
    """A corpus as the command line names it: `[SCHEME=]PATH[*REPEATS]`."""

    path: Path
    scheme: str | None = None
    repeats: int = 1

    @classmethod
    def parse(cls, argument: str) -> Self:
        match = re.fullmatch(r"(?:([\w-]+)=)?(.+?)(?:\*([1-9]\d*))?", argument, re.S)
        if match is None or Path(argument).exists():
            return cls(Path(argument))
        return cls(Path(match[2]).expanduser(), match[1], int(match[3] or 1))


@dataclass
class Survey:
    """What one corpus holds."""

    sentences: int = 0
    relations: set[str] = field(default_factory=set)
    """Those of words other than the root."""
    root_relations: set[str] = field(default_factory=set)
    upos: set[str] = field(default_factory=set)
    mentions: dict[str, set[str]] = field(default_factory=dict)
    """For each entity type, its first few thousand different texts."""
    layers: set[str] = field(default_factory=set)
    splits_punctuation: bool = False
    head_final: bool = True
    projective: bool = True
    sample: list[str] = field(default_factory=list)
    """Sentences drawn evenly from it, to learn a vocabulary from."""

    def scheme_for(self, corpus: Corpus) -> str | None:
        """The scheme that was named, or else the one that the trees look like. Entities alone need none."""
        if corpus.scheme or not self.root_relations:
            return corpus.scheme
        return "ud" if self.splits_punctuation or "root" in self.root_relations else "sejong"

    def add(self, example: Example, layers: Sequence[str]) -> None:
        self.sentences += 1
        if example.entities is not None and "entities" in layers:
            self.layers.add("entities")
            for start, end, label in example.entities:
                if len(texts := self.mentions.setdefault(label, set())) < MOST_MENTIONS:
                    texts.add(example.span.text[start:end])
        if example.heads and example.relations and "trees" in layers:
            self.layers.add("trees")
            self.upos.update(example.upos or ())
            root = example.heads.index(0)
            self.root_relations.add(example.relations[root])
            self.relations.update(example.relations[:root], example.relations[root + 1 :])
            self.splits_punctuation |= len(example.heads) > len(example.span.text.split())
            self.head_final = self.head_final and all(head > word for word, head in enumerate(example.heads[:-1], 1))
            self.projective = self.projective and not _crosses(example.heads)


def _crosses(heads: Sequence[int]) -> bool:
    open_ends: list[int] = []
    for left, right in sorted((min(word, head), -max(word, head)) for word, head in enumerate(heads, 1)):
        while open_ends and open_ends[-1] <= left:
            open_ends.pop()
        if open_ends and open_ends[-1] < -right:
            return True
        open_ends.append(-right)
    return False


def survey(path: Path, sample_size: int = 0, layers: Sequence[str] = ("trees", "entities")) -> Survey:
    """Read a whole corpus for `layers`. Any sentence that is broken or too long is an `InputError` with its line."""
    found, sample = Survey(), Sample(sample_size)
    for example in counted(read_corpus(path), f"checking {path.name}"):
        if problem := refusal(example.span, split_punctuation=True):
            raise InputError(f"{path}:{example.line}: {problem}")
        found.add(example, layers)
        sample.add(example.span.text)
    if not found.layers:
        raise InputError(f"{path} has no {' or '.join(layers)}, which is what this recipe learns")
    found.sample = sample.texts
    return found


def schemes_of(surveys: Iterable[tuple[Corpus, Survey]]) -> list[Scheme]:
    """The schemes of the corpora, in order of first mention, each with every constraint that all its trees meet."""
    groups: dict[str, list[Survey]] = {}
    for corpus, found in surveys:
        if name := found.scheme_for(corpus):
            groups.setdefault(name, []).append(found)
    upos = sorted({tag for group in groups.values() for found in group for tag in found.upos})
    schemes = []
    for name, group in groups.items():
        others = {relation for found in group for relation in found.relations}
        roots = {relation for found in group for relation in found.root_relations}
        projective = bool(roots) and all(found.projective for found in group)
        schemes.append(
            Scheme(
                name,
                relations=sorted(others | roots),
                upos=upos if any(found.upos for found in group) else [],
                split_punctuation=any(found.splits_punctuation for found in group),
                head_final=projective and all(found.head_final for found in group),
                projective=projective,
                root_relation=min(roots) if len(roots) == 1 and others and not roots & others else None,
            )
        )
    return schemes
