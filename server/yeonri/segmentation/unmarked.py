"""Sentence ends that no punctuation marks, as in chat. Spelling settles the plain ones, and Kiwi the rest."""

import re
from typing import Any

from yeonri.morphology.kiwi import KiwiAnalyser
from yeonri.segmentation import endings
from yeonri.segmentation.endings import FLOURISH

# A quick look for a polite ending or a flourish within the text, which nearly all edited prose fails.
_hint = re.compile(
    rf"[다까요죠오줘{FLOURISH}](?:(?<=니[다까])[ 가-힣]|(?<=[요죠오줘])[ 가-힣]|(?<=[가-힣 ][{FLOURISH}]))"
)
_word_end = re.compile(
    rf"(?<![가-힣])([가-힣]++)(?:((?: ?[{FLOURISH}][{FLOURISH};]*+)++) ?| )(?=[^ .,:;?!)\]{FLOURISH}])"
)
_FINAL_FORMS = {"ㄴ다", "는다", "ㄴ가", "는가", "은가", "ㄹ까", "을까", "ㄹ게", "을게", "ㄹ래", "을래"}
_FINAL_FORMS |= {"네", "냐", "구나", "잖아", "어라", "어야지"}
_WONDERING = {"고민", "생각", "궁금하", "궁금", "걱정", "모르", "싶", "의문", "의심"}
"""What follows a question that is a part of its sentence."""
_laughter = re.compile(r"[ㅋㅎㅠㅜ]{2}|\^\^")
_formal_end = re.compile(r"(?:(?<!\.)\.|[는인]가\?|까\?)[\"'”’)]*(?:\[\d+\])*$")


def unmarked_starts(text: str, analyser: KiwiAnalyser) -> list[int]:
    """Where sentences other than the first start in a normalised text that has no boundary marked."""
    punctuated = text.endswith("다.") or _formal_end.search(text[-16:])
    if punctuated and not _hint.search(text):
        return []
    sure = [match.end() for match in endings.FINAL_WITHIN_WORD.finditer(text)]
    doubtful = []
    for match in _word_end.finditer(text):
        word, flourish, start = match[1][-4:], match[2], match.end()
        if flourish and _laughter.search(flourish) and not endings.SURELY_GOES_ON.search(word):
            certain = endings.may_be_final(word) or match.start() > 0
        elif endings.may_be_final(word):
            certain = bool(
                endings.SURELY_FINAL.search(word) or (flourish and flourish != " ~" and text[start - 1] == " ")
            )
        else:
            continue
        if endings.QUOTING.match(text, start) or endings.MAYBE_QUOTING.match(text, start):
            continue
        if word[-1] in "다줘" and word[-2:] != "니다" and not flourish:
            if endings.AUXILIARY.match(text, start):
                continue
            certain = certain and not punctuated
        if word in ("가요", "고요") or (word in ("좋아요", "싫어요") and text.endswith("다.") and text[-3] != "니"):
            certain = bool(flourish)  # these are nouns too
        if certain:
            sure.append(start)
        else:
            doubtful.append((match.end(1), start))
    # A writer who ends with a full stop is trusted to have marked the other ends, until one is found unmarked.
    if doubtful and (sure or not punctuated):
        (tokens,) = analyser.tokens([text])
        casual = not punctuated and _ends_casually(tokens)
        finals = {tokens[at].end for at in range(1, len(tokens) - 1) if _is_final(tokens, at, casual)}
        sure += [start for end, start in doubtful if end in finals]
    return sorted(set(sure))


def _ends_casually(tokens: list[Any]) -> bool:
    """Whether the text ends as talk does, and not as prose or a headline."""
    last = next((token for token in reversed(tokens) if token.tag[0] not in "SWZ"), None)
    return last is not None and (last.tag in ("EF", "EC") or last.form == "요") and last.form[-1] != "다"


def _is_final(tokens: list[Any], at: int, casual: bool) -> bool:
    """With no full stop to go by, Kiwi takes many final endings for connectives, so their forms count too."""
    previous, token, following = tokens[at - 1 : at + 2]
    if following.form in _WONDERING and token.form[-1] in "까가나지냐":
        return False
    if token.tag != "EC":
        return token.tag == "EF"
    form, before = token.form, previous.tag[:2]
    if following.tag.startswith("VX") or following.form in ("못", "안"):
        return False
    if form in _FINAL_FORMS or (form == "다" and before in ("VC", "VA", "XS", "EP")):
        return True
    if before in ("EP", "VC"):
        return form in ("어", "니", "나", "야") or (casual and form == "지")
    # 만들어 팔다 and 도착하자 비가 온다 go on, but in casual talk these mostly end a sentence.
    if form == "어":
        return casual and following.tag[0] != "V" and tokens[max(at - 2, 0)].tag != "JKO"
    return casual and form in ("자", "지", "나")
