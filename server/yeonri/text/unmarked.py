"""Sentence ends that no punctuation marks, as in chat. Spelling settles the plain ones, and Kiwi the rest."""

import re

from yeonri.text import endings
from yeonri.text.morphemes import Analyser

_FLOURISHES = rf"[{endings.FLOURISH}][{endings.FLOURISH};]*"
# A quick look for anything that `SURELY_FINAL` or a flourish could match, which most prose fails.
_hint = re.compile(rf"[다까요죠오음네나냐] |[{endings.FLOURISH}]")
_word_end = re.compile(rf"([가-힣]+)(?:((?: ?{_FLOURISHES})++) ?| )(?=[^ .,?!)\]])")
_laughter = re.compile("[ㅋㅎㅠㅜ]{2}|\\^\\^")
_formal_end = re.compile(r"[가-힣)\]\"'”’][.][\"'”’)]?$")


def unmarked_starts(text: str, analyser: Analyser) -> list[int]:
    """Where sentences other than the first start in a normalised text that has no boundary marked."""
    punctuated = _formal_end.search(text[-3:])
    if punctuated and not _hint.search(text):
        return []
    sure, doubtful = [], []
    for match in _word_end.finditer(text):
        word, flourish, start = match[1], match[2], match.end()
        if flourish and _laughter.search(flourish) and not endings.SURELY_GOES_ON.search(word[-4:]):
            certain = bool(endings.MAYBE_FINAL.search(word[-2:])) or match.start() > 0
        elif not endings.MAYBE_FINAL.search(word[-2:]) or endings.NOT_FINAL.search(word[-3:]):
            continue
        else:
            certain = bool(endings.SURELY_FINAL.search(word[-4:]) or (flourish and text[start - 1] == " "))
        if endings.QUOTING.match(text, start) or endings.MAYBE_QUOTING.match(text, start):
            continue
        if word[-1] == "다" and word[-2:] != "니다" and not flourish:
            if endings.AUXILIARY.match(text, start):
                continue
            certain = certain and not punctuated
        if certain:
            sure.append(start)
        else:
            doubtful.append((match.end(1), start))
    # A writer who ends with a full stop is trusted to have marked the other ends, until one is found unmarked.
    if not doubtful or not analyser.enabled or (punctuated and not sure):
        return sure
    (tokens,) = analyser.tokens([text])
    finals = {token.end for token in tokens if token.tag == "EF"}
    return sorted(sure + [start for end, start in doubtful if end in finals])
