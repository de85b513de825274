"""How many predicates with an argument are right, on labelled reviews and legal sentences.

    python benchmarks/predicates.py [--errors]
    python benchmarks/predicates.py --draw DATA --seed 4 > unlabelled.txt

The labels, with their format and sources, are in predicates-labels.txt. DATA holds reviews.txt and legal.txt.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tables import publish

import yeonri

LABELS = Path(__file__).with_name("predicates-labels.txt")
SAMPLE = {"reviews": 100, "legal": 50}
HELD_OUT = 10
"""Samples come from every tenth line. Develop rules on the other nine."""
SLOTS = {"s": "subject", "o": "object", "c": "complement"}


class Label(NamedTuple):
    lemmas: list[str]
    slots: dict[str, list[str]]
    negated: bool
    asserted: bool | None
    """None where the text can be read either way."""


def draw(data: Path, seed: int) -> Iterator[str]:
    for kind, size in SAMPLE.items():
        lines = (data / f"{kind}.txt").read_text(encoding="utf-8").splitlines()[::HELD_OUT]
        for text in random.Random(seed).sample(lines, size):
            yield f"{kind}\t{text}"


def read(path: Path) -> list[tuple[str, str, list[Label]]]:
    """Each text's kind, the text, and its labels."""
    items: list[tuple[str, str, list[Label]]] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("\t"):
            items[-1][2].extend(map(label, line.split(";")))
        elif line and not line.startswith("#"):
            kind, text = line.split("\t", 1)
            items.append((kind, text, []))
    return items


def label(written: str) -> Label:
    lemmas, *fields = written.split()
    slots = {SLOTS[field[0]]: field[2:].split("|") for field in fields if field[1:2] == "="}
    return Label(lemmas.split("|"), slots, "not" in fields, None if "either" in fields else "open" not in fields)


def letters(text: str) -> str:
    """Spacing, marks and the spoken 거 for 것 make no difference."""
    return re.sub(r"[\W_ㆍ]", "", text).replace("거", "것")


def fits(phrase: yeonri.Phrase, allowed: list[str]) -> bool:
    found = letters(phrase.text)
    return any(
        found.endswith(letters(each)) if each.startswith("…") else found and letters(each).endswith(found)
        for each in allowed
    )


def agrees(predicate: yeonri.Predicate, label: Label) -> bool:
    filled = {slot: phrase for slot in SLOTS.values() if (phrase := getattr(predicate, slot))}
    return (
        letters(predicate.lemma) in map(letters, label.lemmas)
        and predicate.negated == label.negated
        and all(fits(phrase, label.slots.get(slot, [])) for slot, phrase in filled.items())
    )


def score(document: yeonri.Document, labels: list[Label], wrong: list[yeonri.Predicate]) -> Counter[str]:
    """Each label can be matched once."""
    counts = Counter(labelled=sum(bool(label.slots) for label in labels))
    unmatched = list(labels)
    for predicate in document.predicates:
        if not any(getattr(predicate, slot) for slot in SLOTS.values()):
            continue
        counts["found"] += 1
        matches = [label for label in unmatched if agrees(predicate, label)]
        exact = [label for label in matches if label.asserted in (None, predicate.asserted)]
        if matches:
            unmatched.remove((exact or matches)[0])
            counts["right"] += 1
            counts["also asserted"] += bool(exact)
        else:
            wrong.append(predicate)
    return counts


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("--labels", type=Path, default=LABELS)
    command.add_argument("--analyser", nargs="+", default=["kiwi", "fast"])
    command.add_argument("--scheme", nargs="+", default=["sejong", "ud"])
    command.add_argument("--errors", action="store_true", help="also list the wrong predicates")
    command.add_argument("--draw", type=Path, metavar="DATA", help="print a sample to label, and score nothing")
    command.add_argument("--seed", type=int, default=3)
    arguments = command.parse_args()
    if arguments.draw:
        print(*draw(arguments.draw, arguments.seed), sep="\n")
        return

    items, errors, rows = read(arguments.labels), [], []
    for analyser in arguments.analyser:
        parser = yeonri.load(analyser=analyser)
        for scheme in arguments.scheme:
            totals: dict[str, Counter[str]] = {kind: Counter() for kind in (*SAMPLE, "both")}
            documents = parser.parse_many([text for _, text, _ in items], scheme=scheme)
            for (kind, text, labels), document in zip(items, documents, strict=True):
                wrong: list[yeonri.Predicate] = []
                counts = score(document, labels, wrong)
                totals[kind] += counts
                totals["both"] += counts
                errors += [f"{analyser} {scheme}: {described(each)} in {text}" for each in wrong]
            for kind, total in totals.items():
                shares = (("right", "found"), ("also asserted", "found"), ("right", "labelled"))
                cells = (f"{100 * total[part] / max(total[whole], 1):.1f}" for part, whole in shares)
                rows.append([f"`{analyser}`", f"`{scheme}`", kind, total["found"], *cells])
    header = ["Analyser", "Scheme", "Text", "Predicates", "Right, %", "With `asserted`, %", "Labels found, %"]
    publish("predicates", header, rows)
    if arguments.errors:
        print("", *errors, sep="\n")


def described(predicate: yeonri.Predicate) -> str:
    slots = [f"{slot}={phrase}" for slot in SLOTS.values() if (phrase := getattr(predicate, slot))]
    return f"{'not ' * predicate.negated}{predicate.lemma}({', '.join(slots)})"


if __name__ == "__main__":
    main()
