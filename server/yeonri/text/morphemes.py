"""Morphemes from Kiwi, fitted to our words."""

from functools import cached_property
from os import PathLike
from typing import Any

from yeonri.text.words import Tokenized


class Analyser:
    """Kiwi, loaded when first needed."""

    def __init__(self, user_dictionary: str | PathLike[str] | None = None, *, enabled: bool = True) -> None:
        self._user_dictionary = user_dictionary
        self.enabled = enabled

    @cached_property
    def kiwi(self) -> Any:
        from kiwipiepy import Kiwi

        return Kiwi(num_workers=0)

    def columns(self, tokenized: Tokenized) -> dict[str, list[Any]]:
        """The `morpheme_*` fields of `Columns`."""
        return {}
