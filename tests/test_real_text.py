"""Kinds of text that are easy to get wrong, under the defaults. The inputs and their values are model-labelled.

A case may give all its `sentences`, `words` or `noun_phrases`; `entities` and `morphemes` that must be among those
found; `not_entities`; and `predicates`, each of which one `Predicate` must match.
"""

import json

import pytest

from support.toys import FIXTURES

CASES = [json.loads(line) for line in (FIXTURES / "real-text.jsonl").read_bytes().splitlines()]
STILL_WRONG = {"하마"}


def matches(predicate, wanted):
    values = {name: getattr(predicate, name) for name in wanted}
    return {name: getattr(value, "text", value) for name, value in values.items()} == wanted


def faults(document, case):
    words = [word for sentence in document for word in sentence]
    whole = {
        "sentences": [sentence.text for sentence in document],
        "words": [word.form for word in words],
        "noun_phrases": [phrase.text for phrase in document.noun_phrases],
    }
    among = {
        "entities": [[entity.text, entity.label] for entity in document.entities],
        "morphemes": [[morpheme.form, morpheme.tag] for word in words for morpheme in word.morphemes],
    }
    yield from (found for key, found in whole.items() if case.get(key, found) != found)
    yield from (found for key, found in among.items() for wanted in case.get(key, ()) if wanted not in found)
    yield from (entity for entity in document.entities if entity.text in case.get("not_entities", ()))
    for wanted in case.get("predicates", ()):
        if not any(matches(predicate, wanted) for predicate in document.predicates):
            yield document.predicates


@pytest.mark.parametrize("case", CASES, ids=[f"{case['kind']}-{number}" for number, case in enumerate(CASES, 1)])
def test_real_text(parser, case, request):
    if case["input"] in STILL_WRONG:
        request.applymarker(pytest.mark.xfail(reason="a known error of the bundled models"))
    assert list(faults(parser.parse(case["input"]), case)) == []
