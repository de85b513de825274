"""Morphemes from Kiwi, fitted to our words: each lies in one word and has a Sejong tag, and no text is lost."""

import ctypes
import os
import re
import tempfile
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from yeonri.columns import Labels, Strings
from yeonri.errors import InputError
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.tags import HANGUL, SEJONG_TAG_OF, TAG_NUMBERS, TAGS, tag_by_script
from yeonri.text.tokenized import Morphemes, Tokenized

BEAM_CUTOFF = 4.0
"""Kiwi's own is 8, which takes a fifth longer and is no more accurate."""
NOUN_MARGIN = 2.0
"""A word alone is mostly a query or a heading, so a noun wins if it is this close to the best analysis, in nats."""
_lone_word = re.compile("[가-힣]{2,4}(?<!요)")
_opening_quote = re.compile(r'(?<![^ ])"(?=[^ ])')

Found = tuple[str, str, int, int]
"""A morpheme's form, tag, start and end."""


class KiwiAnalyser:
    """Kiwi, loaded when first needed. Safe to share between threads."""

    def __init__(self, dictionary: UserDictionary | None = None, *, threads: int = 1) -> None:
        self.threads = threads
        """Kiwi holds the GIL, so only its own workers can use more cores."""
        self.dictionary = dictionary
        self._kiwi: Any = None
        self._options = 0
        self._loading = threading.Lock()
        _ANALYSERS.add(self)

    def _after_fork(self) -> None:
        """The child has none of Kiwi's workers. It must neither wait for them, nor join them when it exits."""
        self._loading = threading.Lock()
        if self._kiwi is not None and self.threads > 1:
            self.threads = 1
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._kiwi))

    @property
    def kiwi(self) -> Any:
        if self._kiwi is None:
            with self._loading:
                self._kiwi = self._kiwi or self._load()
        return self._kiwi

    def _load(self) -> Any:
        from kiwipiepy import Kiwi, Match

        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about what 0 workers once meant
            # Multi-word names would only be cut apart again, and they take two thirds of the time to load.
            kiwi = Kiwi(num_workers=self.threads if self.threads > 1 else 0, load_multi_dict=False)
        kiwi.global_config.cutoff_threshold = BEAM_CUTOFF
        if self.dictionary:
            _add_entries(kiwi, self.dictionary)
        kiwi.tokenize("")  # builds its tables
        # Hashtags and mentions are left out, so that the Korean in them is analysed.
        wanted = Match.URL | Match.EMAIL | Match.SERIAL | Match.EMOJI | Match.JOIN_ADV_SUFFIX | Match.COMPATIBLE_JAMO
        self._options = int(wanted)
        return kiwi

    def tokens(self, texts: Sequence[str]) -> Iterable[list[Any]]:
        """Kiwi's own tokens for each normalised text."""
        kiwi = self.kiwi
        if len(texts) > 1 and self.threads > 1 and kiwi.num_workers > 1:
            return kiwi.tokenize(texts, self._options)
        return (kiwi.tokenize(text, self._options) for text in texts)

    def analyse(self, tokenized: Tokenized) -> Morphemes:
        # For each character, where a morpheme that starts on it must end by: its word's end, or a space within it.
        spaces = np.flatnonzero(tokenized.codes == ord(" "))
        stops = np.zeros(len(tokenized.codes) + 1, np.bool_)
        stops[tokenized.word_ends] = stops[spaces] = stops[spaces + 1] = True
        stops[0] = False
        places = stops.nonzero()[0]
        limits = places[stops.cumsum()[:-1]]
        limits[spaces] = spaces

        found: list[Found] = []
        limit_list, texts = limits.tolist(), tokenized.texts
        # Kiwi takes every straight quotation mark for a closing one, and so the word after it for a particle.
        shown = [_opening_quote.sub("“", text) if '"' in text else text for text in texts]
        for text, tokens, shift in zip(texts, self.tokens(shown), tokenized.char_offsets.tolist(), strict=False):
            if len(tokens) > 1 and _lone_word.fullmatch(text):
                tokens = self._as_noun(text) or tokens
            _fit(tokens, text, shift, limit_list, found)
        forms, tags, starts, ends = zip(*found, strict=True) if found else ((), (), (), ())
        numbers = np.array([TAG_NUMBERS[tag] for tag in tags], np.uint8)
        return Morphemes(Strings.of(forms), Labels(numbers, TAGS), np.array(starts, np.int64), np.array(ends, np.int64))

    def _as_noun(self, word: str) -> list[Any] | None:
        analyses = self.kiwi.analyze(word, 3, self._options)
        close = (tokens for tokens, score in analyses if score > analyses[0][1] - NOUN_MARGIN)
        return next((tokens for tokens in close if len(tokens) == 1 and tokens[0].tag == "NNG"), None)


_ANALYSERS: WeakSet[KiwiAnalyser] = WeakSet()


def _leave_workers_behind() -> None:
    for analyser in _ANALYSERS:
        analyser._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_workers_behind)


@cache
def plain_kiwi() -> KiwiAnalyser:
    """The Kiwi that models are trained with, which no user's dictionary has changed."""
    return KiwiAnalyser()


def _add_entries(kiwi: Any, dictionary: UserDictionary) -> None:
    lines = [f"{entry.form}\t{entry.analysis}\t{entry.score}\n" for entry in dictionary.entries]
    with tempfile.TemporaryDirectory() as folder:  # Kiwi reads its full format only from a file
        path = Path(folder, "user.dict")
        path.write_text("".join(lines), encoding="utf-8", newline="\n")
        try:
            kiwi.load_user_dictionary(str(path))
        except Exception as error:  # it raises the base class
            raise InputError(f"Kiwi refuses the user dictionary {dictionary.path}: {error}") from None


def _fit(tokens: list[Any], text: str, shift: int, limits: list[int], found: list[Found]) -> None:
    """Append one sentence's morphemes, in order, with their offsets moved by `shift`."""
    floor = covered = shift
    last = shift + len(text)
    for token in tokens:
        start, end, tag = shift + token.start, shift + token.end, SEJONG_TAG_OF.get(token.tag, "NA")
        if start > covered and text[covered - shift : start - shift] != " ":  # Kiwi skipped something
            found += _cut(text, shift, limits, covered, start, "NA")
            covered = start
        if start == end:  # elided, as 하 is in 생각건대: it shares a character with its neighbour
            start -= start == last or text[start - shift] == " "
            end = start + 1
        if floor <= start < end <= limits[start]:
            found.append((token.form if tag != "SS" else text[start - shift : end - shift], tag, start, end))
            floor = start
        else:
            found += _cut(text, shift, limits, max(start, floor), end, tag)
            floor = found[-1][2] if found else floor
        if end > covered:
            covered = end
    if covered < last:
        found += _cut(text, shift, limits, covered, last, "NA")


def _cut(text: str, shift: int, limits: list[int], start: int, stop: int, tag: str) -> Iterator[Found]:
    """A stretch of text as it is written, cut where its words end."""
    while start < stop:
        end = min(limits[start], stop)
        if form := text[start - shift : end - shift]:
            yield form, tag if tag[0] != "S" and HANGUL.search(form) else tag_by_script(form), start, end
        start = max(end, start + 1)
