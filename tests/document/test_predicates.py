"""Predicates from the bundled model, on the kinds of sentence in predicate_cases.txt."""

from pathlib import Path
from typing import get_args

import pytest

from yeonri.document.results import Mood

SLOTS = {"s": "subject", "o": "object", "c": "complement"}


def read_cases():
    cases = {}
    for line in Path(__file__).with_name("predicate_cases.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = cases[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            kind.append(tuple(line.split(" => ")))
    return cases


CASES = read_cases()


def matches(predicate, expected):
    lemma, *fields = expected.split()
    facts = {predicate.mood, "asserted" if predicate.asserted else "open", *["not"] * predicate.negated}
    facts |= {f"{key}={getattr(predicate, slot) or '-'}".replace(" ", "_") for key, slot in SLOTS.items()}
    return predicate.lemma == lemma and facts.issuperset(fields) and predicate.negated == ("not" in fields)


def missing(document, expected):
    found = document.predicates
    return [each for each in expected.split("; ") if not any(matches(predicate, each) for predicate in found)]


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
@pytest.mark.parametrize("kind", CASES)
def test_each_kind(parser, kind, scheme):
    """The model may misread one sentence of a kind. The rules alone are held exactly in test_grammar*.py."""
    documents = parser.parse_many([text for text, _ in CASES[kind]], scheme=scheme)
    faults = [
        (document.text, lacking)
        for document, (_, expected) in zip(documents, CASES[kind], strict=True)
        if (lacking := missing(document, expected))
    ]
    assert len(faults) <= 1, faults


def test_the_cases_cover_every_mood():
    assert set(get_args(Mood)) <= {word.rstrip(";") for _, expected in CASES["mood"] for word in expected.split()}
