"""Results as plain data, which is what JSON holds."""

from itertools import accumulate, pairwise
from typing import Any

from yeonri.document.results import Sentence
from yeonri.layers import annotations

_WORD_COLUMNS = [(column.name, column.field or "", column.labels) for column in annotations("word")]


def record(sentence: Sentence) -> dict[str, Any]:
    """The sentence as plain data. A layer that it lacks has no keys."""
    # Read from the columns: building `Word` objects first would take three times as long.
    columns, row, text, shift = sentence._columns, sentence._row, sentence.text, sentence.start
    part, named, inner = columns.extent(row, row + 1)
    spans = zip(columns.word_starts[part], columns.word_ends[part], strict=True)
    words: list[dict[str, Any]] = [{"form": text[a:b], "start": shift + a, "end": shift + b} for a, b in spans]
    for name, key, labels in _WORD_COLUMNS:
        if values := getattr(columns, name)[part]:
            shown = map(getattr(columns, labels).__getitem__, values) if labels else values
            for word, value in zip(words, shown, strict=True):
                word[key] = value
    if columns.morpheme_counts:
        fields = columns.morpheme_forms, columns.morpheme_tags, columns.morpheme_starts, columns.morpheme_ends
        morphemes = [
            {"form": form, "tag": tag, "start": shift + a, "end": shift + b}
            for form, tag, a, b in zip(*(field[inner] for field in fields), strict=True)
        ]
        for word, (a, b) in zip(words, pairwise(accumulate(columns.morpheme_counts[part], initial=0)), strict=True):
            word["morphemes"] = morphemes[a:b]

    entities = zip(columns.entity_starts[named], columns.entity_ends[named], columns.entity_labels[named], strict=True)
    result = {
        "text": text,
        "start": shift,
        "end": shift + len(text),
        "words": words,
        "entities": [
            {"text": text[a:b], "start": shift + a, "end": shift + b, "label": columns.entity_names[label]}
            for a, b, label in entities
        ],
        "rounds": sentence.rounds,
        "converged": sentence.converged,
    }
    if row in columns.errors:
        result["error"] = columns.errors[row]
    return result
