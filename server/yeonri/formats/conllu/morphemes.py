"""Morphemes back out of LEMMA and XPOS. CoNLL-U does not say where each lies in its word, so that is worked out."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate, pairwise, product

from yeonri.document import Morpheme

Places = list[tuple[int, int]]
WIDTH_OF_SEARCH = 4
_form_or_plus = re.compile(r"(\+|[^+]+)(?:\+|$)")
_lone_consonants = {
    unicodedata.lookup(f"HANGUL LETTER {name}"): unicodedata.lookup(f"HANGUL JONGSEONG {name}")
    for name in ("KIYEOK", "NIEUN", "RIEUL", "MIEUM", "PIEUP", "SIOS", "SSANGSIOS", "IEUNG")
}
_SILENT = "\N{HANGUL CHOSEONG IEUNG}"


@lru_cache(1 << 16)
def morphemes_of(word: str, lemma: str, xpos: str, lengths: str = "") -> tuple[Morpheme, ...] | None:
    """The morphemes with offsets in the word, or None if there are not as many forms as tags.

    갔다 with `가+었+다` gives 가 and 었 the first syllable, and 다 the second.
    """
    tags = xpos.split("+")
    forms = next((forms for forms in _readings(lemma, lengths) if len(forms) == len(tags) and all(forms)), None)
    if forms is None:
        return None
    spans = _places(word, forms, tags)
    return tuple(Morpheme(form, tag, *span) for form, tag, span in zip(forms, tags, spans, strict=True))


def _readings(lemma: str, lengths: str) -> list[list[str]]:
    """The ways to cut LEMMA, which differ only where a morpheme holds a `+`."""
    measured, at = [], 0
    for length in re.findall("[0-9]{1,9}", lengths):
        measured.append(lemma[at : at + int(length)])
        at += int(length) + 1
    return [measured] * ("+".join(measured) == lemma) + [lemma.split("+"), [lemma], _form_or_plus.findall(lemma)]


def _places(word: str, forms: list[str], tags: list[str]) -> Places:
    """Each morpheme follows the one before it or shares its last syllable: whichever way most letters match."""
    if "".join(forms) == word:
        return list(pairwise(accumulate(map(len, forms), initial=0)))
    paths: dict[int, tuple[float, Places]] = {0: (0, [])}  # the best way to each end
    for form, tag, following in zip(forms, tags, [*forms[1:], " "], strict=True):
        longer: dict[int, tuple[float, Places]] = {}
        for at, (score, spans) in paths.items():
            if tag == "VCP" and at < len(word) and following[0] not in _lone_consonants:
                # An unwritten copula goes with the ending after it, as in 영화다.
                longer[at] = max(longer.get(at, (score, [])), (score, [*spans, (at, at + 1)]))
            for start, more in product((at, at - 1), (0, -1, 1)):
                end = min(start + len(form) + more, len(word))
                if 0 <= start < end >= at:
                    total = score + _likeness(form, word[start:end], shared=start < at)
                    if end not in longer or total > longer[end][0]:
                        longer[end] = total, [*spans, (start, end)]
        paths = dict(sorted(longer.items(), key=lambda path: -path[1][0])[:WIDTH_OF_SEARCH])
    *spans, (start, _) = max(paths.items(), key=lambda path: path[1][0] - 2 * (len(word) - path[0]))[1][1]
    return [*spans, (start, len(word))]


@lru_cache(1 << 16)
def _likeness(form: str, written: str, *, shared: bool) -> float:
    """The letters that match, less a price for each that does not. Only a vowel or a lone consonant shares cheaply."""
    letters = [unicodedata.normalize("NFD", _lone_consonants.get(syllable, syllable)) for syllable in form]
    score = -1.5 * abs(len(form) - len(written))
    for place, (wanted, syllable) in enumerate(zip(letters, written, strict=False)):
        found = unicodedata.normalize("NFD", syllable)
        if shared and place == 0:
            score += sum(letter in found for letter in wanted.removeprefix(_SILENT))
        else:
            score += sum(1 if letter in found else -0.5 for letter in wanted.removeprefix(_SILENT))
            score += 0.5 if wanted[0] == found[0] or syllable == form[place] else -1
    merges = letters[0][0] == _SILENT or form[0] in _lone_consonants
    return score - shared * (0.25 if merges else 2)
