"""A user's dictionary for Kiwi."""

import math
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

from yeonri.errors import InputError
from yeonri.text.normalise import normalise
from yeonri.text.tags import SEJONG_TAG_OF


class UserDictionary:
    """A file in Kiwi's format (form, tag and score, between tabs), checked when opened. A lone form is a name."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = path
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InputError(f"cannot read the user dictionary {path}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path}:{line}: a user dictionary must be saved as UTF-8") from None
        self._entries = [self._entry(line, number) for number, line in enumerate(text.split("\n"), 1)]

    def _entry(self, line: str, number: int) -> str:
        # Kiwi is given normalised text, so only normalised forms can match.
        fields = [field for raw in line.split("\t") if (field := normalise(raw).text)]
        if not fields or fields[0][0] == "#":
            return "#"
        fields = fields[: next((at for at, field in enumerate(fields) if field[0] == "#"), len(fields))]
        form, analysis, score = [*fields, *("", "NNP", "0")[len(fields) :]][:3]
        place = f"{self._path}:{number}"
        if len(fields) > 3 or (len(fields) == 1 and _holds_tag(form)):
            raise InputError(f"{place}: expected a form, a tag and an optional score, with a tab between them")
        for part in analysis.split(" + "):
            if (tag := part.rpartition("/")[2]) not in SEJONG_TAG_OF:
                raise InputError(f"{place}: {tag[:20]!r} is not a tag, such as NNP or NNG")
        try:
            if math.isfinite(float(score)):
                return f"{form}\t{analysis}\t{float(score)}"
        except ValueError:
            pass
        raise InputError(f"{place}: the score {score[:20]!r} is not a number")

    def add_to(self, kiwi: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:  # Kiwi reads its full format only from a file
            path = Path(folder, "user.dict")
            path.write_text("\n".join(self._entries) + "\n", encoding="utf-8", newline="\n")
            try:
                kiwi.load_user_dictionary(str(path))
            except Exception as error:  # it raises the base class
                raise InputError(f"Kiwi refuses the user dictionary {self._path}: {error}") from None


def _holds_tag(form: str) -> bool:
    """Whether a tag follows the form after something other than a tab."""
    return any(part in SEJONG_TAG_OF for part in form.translate(str.maketrans(",;/|", "    ")).split()[1:])
