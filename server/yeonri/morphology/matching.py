"""Finding a user dictionary's forms in text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from yeonri.morphology.dictionary import Entry
from yeonri.text.tokenized import Tokenized

_END = ""
"""The key under which a node of the trie holds its entry."""
# What may follow a name in its word: suffixes, particles and the copula, as in 님들에게는 or 였는데.
_attached = re.compile(
    r"(?:님|씨|측|들)*+(?:(?:에게|한테|께서?|에서?|서|으?로(?:서|써)?|부터|까지|처럼|보다|마다|조차|마저|밖에|만큼|하고|같은|같이"
    r"|이?랑|이?나|이?든지?|[이가은는을를의와과도만뿐아야요])*(?![가-힣])"
    r"|이?(?:라|란|며|면|고|지만|네요|죠|잖|니까|거든|던)|이[다었에어야지여]|입니|인(?:데|가|지|듯)|[인임일다](?![가-힣])|였|예요|에요|여서)"
)


class Match(NamedTuple):
    start: int
    end: int
    """Characters of `Tokenized`."""
    entry: Entry


class Matcher:
    """The longest form at each place where a word or a mark begins, whatever the case of its Latin letters.

    The text may leave out a form's spaces, and particles may follow: 갤럭시 버즈 is found in 갤럭시버즈를, and 삼성
    is not found in 삼성전자.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._trie: dict[str, Any] = {}
        for entry in entries:
            node = self._trie
            for character in entry.form.replace(" ", ""):
                node = node.setdefault(character.lower(), {})
            node[_END] = entry
        self._firsts = np.array([ord(first) for key in self._trie for first in key + key.upper()], np.int32)

    def find(self, tokenized: Tokenized) -> Iterator[Match]:
        if not self._trie:
            return
        candidates = (tokenized.piece_starts & np.isin(tokenized.codes, self._firsts)).nonzero()[0]
        stops = tokenized.char_offsets[tokenized.char_offsets.searchsorted(candidates, "right")]
        text, taken = "".join(tokenized.texts), 0
        for start, stop in zip(candidates.tolist(), stops.tolist(), strict=True):
            if start >= taken and (match := self._longest(tokenized, text, start, stop)):
                taken = match.end
                yield match

    def _longest(self, tokenized: Tokenized, text: str, start: int, stop: int) -> Match | None:
        node, found = self._trie, None
        typed_spaces: list[int] = []
        letters = 0
        for at in range(start, stop):
            if text[at] == " ":
                typed_spaces += [letters] * int(tokenized.raw_starts[at] < tokenized.raw_ends[at])
                continue
            if not (node := node.get(text[at].lower(), {})):
                break
            letters += 1
            if (entry := node.get(_END)) and _may_end(text, at + 1, stop) and set(typed_spaces) <= _spaces(entry.form):
                found = Match(start, at + 1, entry)
        return found


def _may_end(text: str, end: int, stop: int) -> bool:
    if end < stop and text[end].isalnum() and not "가" <= text[end] <= "힣":
        return not text[end - 1].isalnum()
    return bool(_attached.match(text, end, stop))


def _spaces(form: str) -> set[int]:
    """How many letters lie before each space: {3, 5} for 갤럭시 버즈 프로."""
    return {space.start() - number for number, space in enumerate(re.finditer(" ", form))}
