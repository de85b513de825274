"""A user's dictionary: words for the analysers, and names that are entities."""

import hashlib
import math
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from yeonri.errors import InputError
from yeonri.morphology.tags import SEJONG_TAG_OF
from yeonri.text.normalise import normalise

ENTITY = "entity="


class Entry(NamedTuple):
    form: str
    """Normalised, as the text that it is sought in. It may hold spaces. A final $ makes it a variant of an ending."""
    analysis: str
    """A tag (NNG), the morpheme that it is a variant of (사귀/VV), or several (사귀/VV + 었/EP + 다/EF)."""
    score: float
    entity: str | None

    @property
    def morphemes(self) -> list[tuple[str, str]]:
        """Each form with its Sejong tag."""
        parts = (part.rpartition("/") for part in self.analysis.split(" + "))
        return [(form or self.form, SEJONG_TAG_OF[tag]) for form, _, tag in parts]


class UserDictionary:
    """A file in Kiwi's format (form, tag and score, between tabs), checked when opened. A lone form is a name."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = path
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InputError(f"cannot read the user dictionary {path}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path}:{line}: a user dictionary must be saved as UTF-8") from None
        self.digest = hashlib.sha256(text.encode()).hexdigest()
        entries = (_entry(line, f"{path}:{number}") for number, line in enumerate(text.split("\n"), 1))
        self.entries = [entry for entry in entries if entry]


def _entry(line: str, place: str) -> Entry | None:
    fields = [field for raw in line.split("\t") if (field := normalise(raw).text)]
    fields = fields[: next((at for at, field in enumerate(fields) if field[0] == "#"), len(fields))]
    if not fields:
        return None
    types = [field.removeprefix(ENTITY).strip() for field in fields[1:] if field.startswith(ENTITY)]
    fields = [fields[0], *(field for field in fields[1:] if not field.startswith(ENTITY))]
    form, analysis, score = [*fields, *("", "NNP", "0")[len(fields) :]][:3]
    if len(fields) > 3 or (len(fields) == 1 and _holds_tag(form)):
        raise InputError(f"{place}: expected a form, a tag and an optional score, with a tab between them")
    if len(types) > 1 or not all(name.replace("-", "_").isidentifier() for name in types):
        raise InputError(f"{place}: expected one entity type of letters, digits and _, as in {ENTITY}PRODUCT")
    for part in analysis.split(" + "):
        if (tag := part.rpartition("/")[2]) not in SEJONG_TAG_OF:
            raise InputError(
                f"{place}: {tag[:20]!r} is not a tag, such as NNP or NNG. For an entity type, write {ENTITY}{tag[:20]}"
            )
    try:
        if math.isfinite(float(score)):
            return Entry(form, analysis, float(score), types[0] if types else None)
    except ValueError:
        pass
    raise InputError(f"{place}: the score {score[:20]!r} is not a number")


def _holds_tag(form: str) -> bool:
    """Whether a tag or a type follows the form after something other than a tab."""
    parts = form.translate(str.maketrans(",;/|", "    ")).split()[1:]
    return any(part in SEJONG_TAG_OF or part.startswith(ENTITY) for part in parts)
