"""Plain data back into columns: the reverse of `Sentence.to_dict()`, with a check of all that an edit can break."""

import unicodedata
from collections.abc import Callable
from typing import Any

from yeonri.columns import Columns
from yeonri.formats.checks import Broken, check_entities, check_tree, misspelt
from yeonri.layers import COLUMNS, Unit

Record = dict[str, Any]
TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(("start", "end", "rounds", "head"), ((int,), "a whole number")),
    **dict.fromkeys(("agreed", "converged"), ((bool,), "true or false")),
    "confidence": ((int, float), "a number"),
}
"""Any other field is a string."""
REQUIRED = {"start", "end", "label", "form", "tag"}


def columns_of(record: Record, line: int, scheme: str | None = None) -> Columns:
    """One sentence's columns. Its `text` must be a string, and its `start` a number or missing."""
    text, shift = record["text"], record.get("start") or 0
    words, entities = _objects(record, "words", line), _objects(record, "entities", line)
    inner = [_objects(word, "morphemes", line) for word in words]
    if not words and not record.get("error"):
        raise Broken(line, "the sentence has no words")

    def broken(word: int, problem: str) -> Broken:
        return Broken(line, f"word {word}: {problem}")

    if any(word.get("head") is not None for word in words):
        check_tree([word.get("head") for word in words], [word.get("deprel") for word in words], broken)
    if all(type(entity.get("start")) is int for entity in entities):
        entities = sorted(entities, key=lambda entity: entity["start"])
    morphemes = [morpheme for of_word in inner for morpheme in of_word]
    values = _values({"sentence": [record], "word": words, "entity": entities, "morpheme": morphemes}, shift, line)
    values["word_counts"] = [len(words)]
    if record.get("entities") is not None:
        values["entity_counts"] = [len(entities)]
    if morphemes:
        values["morpheme_counts"] = [len(of_word) for of_word in inner]

    _check_words(words, inner, text, shift, broken)
    check_entities([(entity["start"], entity["end"], "") for entity in entities], shift, shift + len(text), line)
    for entity in entities:
        if problem := _misplaced(entity, "text", text, shift):
            raise Broken(line, f"the entity {problem}")
    errors = {0: str(record["error"])} if record.get("error") else None
    return Columns(scheme or _scheme(words), errors, **values)


def _objects(record: Record, name: str, line: int) -> list[Record]:
    objects = record.get(name)
    if objects is not None and (type(objects) is not list or set(map(type, objects)) - {dict}):
        raise Broken(line, f'"{name}" must be a list of objects')
    return objects or []


def _values(units: dict[Unit, list[Record]], shift: int, line: int) -> dict[str, Any]:
    """Each column that any unit has a value for, with its table of labels."""
    values: dict[str, Any] = {}
    for name, unit, field, labels in COLUMNS.values():
        if field is None:
            continue
        column = [each.get(field) for each in units[unit]]
        found = set(map(type, column))
        if field not in REQUIRED:
            found.discard(type(None))
        if not found:
            continue
        allowed, described = TYPES.get(field, ((str,), "a string"))
        if found.difference(allowed):
            at = next(at for at, value in enumerate(column) if type(value) in found.difference(allowed))
            raise Broken(line, f'{unit} {at + 1}: "{field}" must be {described}')
        if labels:
            values[labels], column = column, list(range(len(column)))
        elif shift and field in ("start", "end"):
            column = [offset - shift for offset in column]  # type: ignore[operator]  # checked just above
        values[name] = column
    return values


def _check_words(
    words: list[Record], inner: list[list[Record]], text: str, shift: int, broken: Callable[[int, str], Broken]
) -> None:
    previous = shift
    for number, (word, morphemes) in enumerate(zip(words, inner, strict=True), 1):
        start, end = word["start"], word["end"]
        if not previous <= start < end <= shift + len(text):
            raise broken(number, f"from {start} to {end}, it overlaps the word before it or lies outside the text")
        if problem := _misplaced(word, "form", text, shift):
            raise broken(number, f"the form {problem}")
        for morpheme in morphemes:
            if not (start <= morpheme["start"] <= morpheme["end"] <= end and morpheme["tag"]):
                raise broken(number, f"the morpheme {morpheme['form'][:40]!r} has no tag or lies outside its word")
            if problem := misspelt(morpheme["tag"]):
                raise broken(number, problem)
        previous = end


def _misplaced(unit: Record, field: str, text: str, shift: int) -> str | None:
    """Forms are slices of the text, so one that was changed without its offsets would be lost in silence."""
    start, end = unit["start"], unit["end"]
    there = text[start - shift : end - shift]
    if unit.get(field) in (None, there):
        return None
    composed = unicodedata.normalize("NFC", text)[start - shift : end - shift]
    if composed == unicodedata.normalize("NFC", str(unit[field])):
        return "has been decomposed, which moves its offsets: save the file in NFC"
    return f"is {str(unit[field])[:40]!r}, but the text from {start} to {end} is {there[:40]!r}"


def _scheme(words: list[Record]) -> str:
    return "ud" if any(word.get("deprel") == "root" or word.get("upos") for word in words) else "sejong"
