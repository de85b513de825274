"""A CoNLL-U block as the plain data of `Sentence.to_dict()`."""

import math
import unicodedata
from typing import Any

from yeonri.formats.checks import misspelt
from yeonri.formats.conllu.fields import LEMMA, LENGTHS, MISC, MISC_NAMES, UPOS, WHOLE_LEMMA, XPOS
from yeonri.formats.conllu.morphemes import morphemes_of
from yeonri.formats.conllu.reading import Entry
from yeonri.morphology.tags import SEJONG_TAGS

_ANSWERS = {"Yes": True, "No": False}


def record_of(entry: Entry) -> dict[str, Any]:
    """Offsets count from the start of the sentence. Tags of another set than Sejong's give no morphemes."""
    text, _, spans = entry.span
    words: list[dict[str, Any]] = [{"form": text[a:b], "start": a, "end": b} for a, b in spans or ()]
    rounds = entry.comments.get("rounds", "")
    record: dict[str, Any] = {"text": text, "words": words}
    if rounds.isdecimal():
        record |= {"rounds": int(rounds[:9]), "converged": entry.comments.get("converged") != "no"}
    if entry.has_heads:
        for word, head, relation in zip(words, *entry.tree(), strict=True):
            word["head"], word["deprel"] = head, relation
    analysed = any(not SEJONG_TAGS.isdisjoint(fields[XPOS].split("+")) for fields in entry.words)
    for number, (word, fields) in enumerate(zip(words, entry.words, strict=True), 1):
        misc = dict(item.strip().partition("=")[::2] for item in fields[MISC].split("|"))
        if fields[UPOS] not in ("_", ""):
            word["upos"] = fields[UPOS]
        if "rounds" in record:
            word["agreed"] = True
        for name, title in MISC_NAMES.items():
            if title in misc:
                word[name] = _value(misc[title])
        if analysed:
            word["morphemes"] = _morphemes(entry, number, word, misc)
    if (entities := entry.entities()) is not None:
        record["entities"] = [{"start": start, "end": end, "label": label} for start, end, label in entities]
    return record


def _value(written: str) -> bool | float | None:
    """None for anything else, since other tools may use the same names in MISC."""
    try:
        return number if math.isfinite(number := float(written)) else None
    except ValueError:
        return _ANSWERS.get(written)


def _morphemes(entry: Entry, number: int, word: dict[str, Any], misc: dict[str, str]) -> list[dict[str, Any]]:
    fields, shift = entry.words[number - 1], word["start"]
    lemma = unicodedata.normalize("NFC", misc.get(WHOLE_LEMMA, fields[LEMMA]))
    if fields[XPOS] in ("_", "") or (lemma in ("_", "") and word["form"] != "_"):
        return []
    morphemes = morphemes_of(word["form"], lemma, fields[XPOS], misc.get(LENGTHS, ""))
    if morphemes is None:
        problem = f"XPOS needs one tag for each morpheme, but {lemma[:40]!r} has {fields[XPOS][:40]!r}"
        raise entry.broken(number, problem)
    for morpheme in morphemes:
        if complaint := misspelt(morpheme.tag):
            raise entry.broken(number, complaint)
    return [
        {"form": form, "tag": tag, "start": shift + start, "end": shift + end} for form, tag, start, end in morphemes
    ]
