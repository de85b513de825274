"""What each label means, in Korean and English. The web page reads the same file."""

from functools import cache
from typing import Literal, NamedTuple

from yeonri.errors import InputError

Kind = Literal["relation", "entity", "upos", "morpheme", "mood", "predicate"]


class Explanation(NamedTuple):
    label: str
    kind: str
    korean: str
    english: str
    example: str
    """An arrow in it runs from the head to the dependent, as in a drawing."""

    def __str__(self) -> str:
        return f"{self.label}: {self.korean} / {self.english}" + (f" ({self.example})" if self.example else "")


def explain(label: str, kind: Kind | None = None) -> Explanation:
    """Look up a relation, entity type, UPOS tag, morpheme tag, mood or field of a predicate.

    The first kind that has the label answers, unless `kind` says which. `NP` is both a relation (noun phrase)
    and a morpheme tag (pronoun), and `X` both a relation and a UPOS tag.
    """
    for name, entries in _glossary().items():
        if kind in (None, name) and label in entries:
            return Explanation(label, name, *entries[label])
    raise InputError(f"{label!r} is not a known {kind + ' ' if kind else ''}label")


@cache
def _glossary() -> dict[str, dict[str, list[str]]]:
    import json
    from importlib.resources import files

    return json.loads((files("yeonri.document") / "glossary.json").read_bytes())
