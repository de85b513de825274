"""Morphemes, from Kiwi or from the reader, behind one protocol."""

from typing import Protocol

from yeonri.morphology.dictionary import UserDictionary
from yeonri.options import ANALYSERS, AnalyserName, check_choice
from yeonri.text.tokenized import Morphemes, Tokenized


class Analyser(Protocol):
    def analyse(self, tokenized: Tokenized) -> Morphemes:
        """The morphemes of every word. Safe to call from several threads."""
        ...


def open_analyser(name: AnalyserName, dictionary: UserDictionary | None = None, *, threads: int = 1) -> Analyser:
    """An analyser that loads its model when first used."""
    check_choice("analyser", name, ANALYSERS)
    if name == "fast":
        from yeonri.morphology.reader import ReaderAnalyser

        return ReaderAnalyser(dictionary)
    from yeonri.morphology.kiwi import KiwiAnalyser

    return KiwiAnalyser(dictionary, threads=threads)
