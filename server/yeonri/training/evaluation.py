"""Scoring a parser on a labelled corpus, from raw text. Attachment scores are those of the CoNLL 2018 `udeval`."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from yeonri.columns import Span
from yeonri.document import Sentence
from yeonri.formats.corpora import Example
from yeonri.model.ragged import Array
from yeonri.training.comparison import Labelling, line_up

WORDS, RIGHT_HEADS, RIGHT_RELATIONS = range(3)
"""The columns of `Report.attached`."""


class Tally(NamedTuple):
    """How one relation or entity type fared."""

    gold: int
    found: int
    right: int

    @property
    def precision(self) -> float:
        return 100 * self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.gold + self.found, 1)


@dataclass(frozen=True)
class Report:
    scores: dict[str, Any]
    """Percentages, but for `sentences` and `rounds`."""
    attached: Array
    """For each gold sentence: its words, those with the right head, and those with the right relation too."""
    relations: dict[str, Tally] = field(default_factory=dict)
    """A word is right if its head and relation both are. The commonest comes first."""
    entity_types: dict[str, Tally] = field(default_factory=dict)


def score(examples: Sequence[Example], sentences: Sequence[Sentence]) -> Report:
    """Compare parsed sentences with the gold ones. They must cover the same text, but may divide it differently."""
    gold, found = line_up(examples, sentences)
    attached = [[0, 0, 0] for _ in examples]
    pairs = [(word, found.words[place]) for place, word in gold.words.items() if place in found.words]
    right_relations: Counter[str] = Counter()
    for word in gold.words.values():
        attached[word.row][WORDS] += 1
    for word, guess in pairs:
        if guess.head == word.head:
            attached[word.row][RIGHT_HEADS] += 1
            attached[word.row][RIGHT_RELATIONS] += guess.relation == word.relation
            right_relations[word.relation] += guess.relation == word.relation

    scores: dict[str, Any] = {"sentences": len(examples)}
    relations = {}
    if gold.words and found.words:
        right = {
            "words": len(pairs),
            "upos": sum(word.upos is not None and guess.upos == word.upos for word, guess in pairs),
            "uas": sum(row[RIGHT_HEADS] for row in attached),
            "las": right_relations.total(),
        }
        total = len(gold.words), len(found.words)
        scores |= {name: Tally(*total, count).f1 for name, count in right.items() if count or name != "upos"}
        wanted, given = ([word.relation for word in side.words.values()] for side in (gold, found))
        relations = _tallies(wanted, given, right_relations)
    if judged := Counter((guess.agreed, guess.head == word.head) for word, guess in pairs if guess.agreed is not None):
        agreed, disputed = (judged[kind, True] + judged[kind, False] for kind in (True, False))
        scores |= {
            "rounds": sum(sentence.rounds for sentence in sentences) / len(sentences),
            "converged": 100 * sum(sentence.converged for sentence in sentences) / len(sentences),
            "agreed": 100 * agreed / judged.total(),
            "uas_agreed": 100 * judged[True, True] / max(agreed, 1),
            "uas_disputed": 100 * judged[False, True] / max(disputed, 1),
        }
    types = _entity_tallies(gold, found) if gold.entities else {}
    return Report(scores | _entity_scores(types), np.array(attached, np.int64).reshape(-1, 3), relations, types)


def _tallies(gold: Collection[str], found: Collection[str], right: Counter[str]) -> dict[str, Tally]:
    wanted, given = Counter(gold), Counter(found)
    labels = sorted(wanted | given, key=lambda label: (-wanted[label], label))
    return {label: Tally(wanted[label], given[label], right[label]) for label in labels}


def _entity_tallies(gold: Labelling, found: Labelling) -> dict[str, Tally]:
    wanted, given = ({(place, entity.label) for place, entity in side.entities.items()} for side in (gold, found))
    right = Counter(label for _, label in wanted & given)
    return _tallies([label for _, label in wanted], [label for _, label in given], right)


def _entity_scores(types: dict[str, Tally]) -> dict[str, Any]:
    """F1 on exact spans: the mean over the gold types, as KLUE defines it, and over all entities."""
    by_type = {label: tally.f1 for label, tally in sorted(types.items()) if tally.gold}
    if not by_type:
        return {}
    return {
        "entity_f1": sum(by_type.values()) / len(by_type),
        "entity_micro_f1": Tally(*map(sum, zip(*types.values(), strict=True))).f1,
        "entity_types": by_type,
    }


def raw_spans(examples: Iterable[Example]) -> list[Span]:
    """The sentences without their gold words."""
    return [Span(example.span.text) for example in examples]


def paired_interval(ours: Report, baseline: Report, samples: int = 10_000) -> dict[str, list[float]]:
    """The gain in UAS and LAS over a baseline with its 95% interval, by a seeded bootstrap over sentences."""
    gains, words = (ours.attached - baseline.attached)[:, RIGHT_HEADS:], ours.attached[:, WORDS]
    random = np.random.default_rng(0)
    draws = (random.integers(len(words), size=len(words)) for _ in range(samples))
    low, high = np.percentile([100 * gains[draw].sum(0) / words[draw].sum() for draw in draws], [2.5, 97.5], axis=0)
    gain = 100 * gains.sum(0) / words.sum()
    return {name: [float(gain[at]), float(low[at]), float(high[at])] for at, name in enumerate(("uas", "las"))}
