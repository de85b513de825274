"""Scoring a parser on a labelled corpus, from raw text. Attachment scores are those of the CoNLL 2018 `udeval`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from yeonri.columns import Span
from yeonri.document import Sentence
from yeonri.formats.corpora import Example
from yeonri.model.ragged import Array

Place = tuple[int, int]
"""A span counted in the corpus's characters other than white space, so that any two segmentations line up."""
Arc = tuple[Place | None, str, str | None]


@dataclass(frozen=True)
class Report:
    scores: dict[str, Any]
    """Percentages, but for `sentences` and `rounds`."""
    attached: Array
    """For each gold sentence: its words, those with the right head, and those with the right relation too."""


def _before(text: str, shift: int) -> list[int]:
    return list(accumulate((not character.isspace() for character in text), initial=shift))


def _arcs(
    words: Sequence[Place], heads: Iterable[int], relations: Iterable[str], upos: Iterable[str | None]
) -> Iterator[tuple[Place, Arc]]:
    for word, head, relation, tag in zip(words, heads, relations, upos, strict=True):
        yield word, (words[head - 1] if head else None, relation.partition(":")[0], tag)


def _f1(right: int, gold: int, found: int) -> float:
    return 200 * right / (gold + found) if gold + found else 0.0


def score(examples: Sequence[Example], sentences: Sequence[Sentence]) -> Report:
    """Compare parsed sentences with the gold ones. They must cover the same text, but may divide it differently."""
    arcs: dict[Place, Arc] = {}
    entities: set[tuple[int, int, str]] = set()
    agreed: dict[Place, bool] = {}
    shift = 0
    for sentence in sentences:
        before, words = _before(sentence.text, shift), sentence.words
        places = [(before[word.start - sentence.start], before[word.end - sentence.start]) for word in words]
        if words and words[0].head is not None:
            heads, relations = [word.head or 0 for word in words], [word.deprel or "" for word in words]
            arcs.update(_arcs(places, heads, relations, [word.upos for word in words]))
            agreed.update((place, w.agreed) for place, w in zip(places, words, strict=True) if w.agreed is not None)
        entities.update(
            (before[e.start - sentence.start], before[e.end - sentence.start], e.label) for e in sentence.entities
        )
        shift = before[-1]

    attached = np.zeros((len(examples), 3), np.int64)
    gold_entities: set[tuple[int, int, str]] = set()
    counts: Counter[str] = Counter()
    shift = 0
    for row, example in enumerate(examples):
        before = _before(example.span.text, shift)
        gold_entities.update((before[start], before[end], label) for start, end, label in example.entities or ())
        if example.heads and example.relations and example.span.words:
            places = [(before[start], before[end]) for start, end in example.span.words]
            for place, gold in _arcs(places, example.heads, example.relations, example.upos or [None] * len(places)):
                found = arcs.get(place)
                right = found is not None and found[0] == gold[0]
                attached[row] += 1, right, found is not None and found[:2] == gold[:2]
                counts["words"] += found is not None
                counts["upos"] += found is not None and gold[2] is not None and found[2] == gold[2]
                if place in agreed:
                    counts[f"{agreed[place]}"] += 1
                    counts[f"{agreed[place]} right"] += right
        shift = before[-1]

    scores: dict[str, Any] = {"sentences": len(examples)}
    total, heads_right, relations_right = attached.sum(0).tolist()
    if total and arcs:
        right_by_name = {"words": counts["words"], "upos": counts["upos"], "uas": heads_right, "las": relations_right}
        scores |= {name: _f1(n, total, len(arcs)) for name, n in right_by_name.items() if n or name != "upos"}
    if total and agreed:
        scores |= {
            "rounds": sum(sentence.rounds for sentence in sentences) / len(sentences),
            "converged": 100 * sum(sentence.converged for sentence in sentences) / len(sentences),
            "agreed": 100 * counts["True"] / max(counts["True"] + counts["False"], 1),
            "uas_agreed": 100 * counts["True right"] / max(counts["True"], 1),
            "uas_disputed": 100 * counts["False right"] / max(counts["False"], 1),
        }
    if gold_entities:
        scores |= _entity_scores(gold_entities, entities)
    return Report(scores, attached)


def _entity_scores(gold: set[tuple[int, int, str]], found: set[tuple[int, int, str]]) -> dict[str, Any]:
    """F1 on exact spans: the mean over the gold types, as KLUE defines it, and over all entities."""
    right, wanted, given = (Counter(label for _, _, label in spans) for spans in (gold & found, gold, found))
    by_type = {label: _f1(right[label], wanted[label], given[label]) for label in sorted(wanted)}
    return {
        "entity_f1": sum(by_type.values()) / len(by_type),
        "entity_micro_f1": _f1(right.total(), len(gold), len(found)),
        "entity_types": by_type,
    }


def raw_spans(examples: Iterable[Example]) -> list[Span]:
    """The sentences without their gold words."""
    return [Span(example.span.text) for example in examples]


def paired_interval(ours: Report, baseline: Report, samples: int = 10_000) -> dict[str, list[float]]:
    """The gain in UAS and LAS over a baseline with its 95% interval, by a seeded bootstrap over sentences."""
    gains, words = ours.attached[:, 1:] - baseline.attached[:, 1:], ours.attached[:, 0]
    random = np.random.default_rng(0)
    draws = (random.integers(len(words), size=len(words)) for _ in range(samples))
    low, high = np.percentile([100 * gains[draw].sum(0) / words[draw].sum() for draw in draws], [2.5, 97.5], axis=0)
    gain = 100 * gains.sum(0) / words.sum()
    return {name: [float(gain[at]), float(low[at]), float(high[at])] for at, name in enumerate(("uas", "las"))}
