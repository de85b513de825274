"""Sentence ends that no punctuation marks, as in chat. Spelling settles the plain ones, and the reader the rest."""

import re
from bisect import bisect_left
from typing import NamedTuple

from yeonri.segmentation import endings
from yeonri.segmentation.doubts import Tagged, morphemes_of
from yeonri.segmentation.endings import ASIDE, DECORATION, EMOTICON, FLOURISH, FOOTNOTE, PAST

# A quick look for an ending or a decoration within the text, which nearly all edited prose fails: 좋아요 또, 좋았다 또.
_hint = re.compile(
    rf"[다까요죠오줘용당음:;,.…{FLOURISH}](?:(?<=니[다까당])[ 가-힣]|(?<=[요죠오줘])[ ;가-힣]|(?<=[{PAST}][당음]) "
    rf"|(?<=[^ 보마에게바]다) |(?<=[어세네]용) |(?<=[가-힣 ][{FLOURISH}])|(?<=[:;])-?[()DP;]|(?<=,),|(?<=\.)\.|(?<=…))"
)
# A word, what trails it, and the space before the next: 좋아요 (강추) ㅎㅎ 또.
_word_end = re.compile(
    rf"(?<![가-힣])(?P<word>[가-힣]++)(?:(?: |(?<=요)|(?<=니다)){ASIDE}(?![가-힣]))?+"
    rf"(?:(?P<trail>(?: ?(?:{DECORATION}|\.\.+|…|(?<=[요다]););*+)++) ?| )"
    rf"(?!{EMOTICON})(?=[^ .,:;?!)\]{FLOURISH}])"
)
_laughter = re.compile(r"[ㅋㅎㅠㅜㄷ]{2}|\^_*\^|[:;]-?[()DP]")  # ㅋㅋ, ^^, :)
_formal_end = re.compile(rf"(?:(?<!\.)\.|[는인]가\?|까\?)[\"'”’)]*(?:{FOOTNOTE})*$")  # 했다.[1], 무엇인가?
_polite_end = re.compile(r"(?:(?<![필중주수소개강])요|니다)[^가-힣]*$")  # 남았어요~
_bare = re.compile(rf"(?:(?<![{PAST}])[어아]|[해워와봐줘돼져지나까]|[갔왔]다)$")
_afterthought = re.compile(  # all that is left after 안녕하세요 or 최고야: 여러분~!, 진짜
    r"(?:여러분들?|[가-힣]{1,5}님들?|(?:진짜|정말|진심)로?|뭐|좀|그냥|완전|제발|아주|너무|역시|다들|모두)?[\W_ㄱ-ㅣ]*$"
)
_counted = re.compile(
    r"(?:표시|버튼|기능|수|개수|숫자)[이가을를은는도에]?(?![가-힣])|\d|[누눌클][르러렀릭]"
)  # after 좋아요: 버튼을
_alternating = re.compile(r"[가-힣]+다 ?[하해했한할함합]")  # after 켜졌다: 꺼졌다 해요
_asks = re.compile(r".*(?:까|[ㄴ는은]가|나|지|냐)")  # the ending of 갈까, 오는가, 오나

_ONLY_FINAL = {"ㄴ다", "는다", "네", "냐", "구나", "구만", "구먼", "잖아", "더라", "어라", "어야지"}
_ONLY_FINAL |= {"ㄹ까", "을까", "ㄹ게", "을게", "ㄹ래", "을래"}
"""Endings that link no clauses, even if the reader says so."""
_WONDERING = {"고민", "생각", "궁금", "걱정", "의문", "의심", "궁리"}
_WONDERING |= {"궁금하", "모르", "싶", "기다리", "망설이", "두렵"}
"""What may follow a question that is a part of its sentence, an adverb or two later."""
_LEANING = {"보", "하", "말", "알", "싶", "두", "못"}
"""What such a question leans on directly: 쉴까 봐요, 갈까 말까."""
_TURNS = {"그런데", "근데", "그래도", "하지만", "그러나", "그렇지만", "아무튼", "암튼"}
"""What opens a new sentence after one that trailed off."""
_QUESTION_WORDS = {"뭐", "왜", "어디", "언제", "누구", "어떻", "어떡하"}
_NEAR = 3
"""Morphemes."""


class Doubt(NamedTuple):
    word: str
    """Its last few syllables."""
    word_end: int
    next_start: int
    trail: str
    """Laughter, an emoticon or emoji between the two."""


def unmarked_starts(text: str) -> list[int]:
    """Where sentences other than the first start in a normalised text that has no boundary marked."""
    punctuated = text.endswith("다.") or bool(_formal_end.search(text[-24:]))
    if punctuated and not _hint.search(text):
        return []
    sure = [match.end() for match in endings.FINAL_WITHIN_WORD.finditer(text)]
    doubts = []
    for match in _word_end.finditer(text):
        word, trail, start = match["word"][-4:], match["trail"] or "", match.end()
        if not (trail or endings.may_be_final(word)) or _goes_on(word, trail, text, start):
            continue
        if _surely_ends(word, trail, text, punctuated):
            sure.append(start)
        else:
            doubts.append(Doubt(word, match.end("word"), start, trail))
    # A writer who ends with a full stop is trusted to have marked the other ends, until one is found unmarked.
    if punctuated and not sure:
        doubts = [doubt for doubt in doubts if doubt.trail or doubt.word[-1] in "다요음줘"]
    # One who writes politely does not end a sentence with a bare 많아 or 갔다.
    if _polite_end.search(text[-24:]):
        doubts = [doubt for doubt in doubts if doubt.trail or not _bare.search(doubt.word)]
    if doubts:
        morphemes = morphemes_of(text)
        starts = [morpheme.start for morpheme in morphemes]
        clipped = any(morpheme.tag in ("ETN", "EF") and morpheme.form in ("ㅁ", "음") for morpheme in morphemes)
        for doubt in doubts:
            at, following = bisect_left(starts, doubt.word_end), bisect_left(starts, doubt.next_start)
            before, after = morphemes[max(at - 2 * _NEAR, 0) : at], morphemes[following : following + _NEAR]
            if clipped and before and before[-1].tag == "NNG" and _is_clipped_adjective(before[-1].form):
                before[-1] = before[-1]._replace(tag="ETN")
            if len(before) > 1 and after and _reads_as_end(before, after, doubt.trail):
                sure.append(doubt.next_start)
    return sorted(set(sure))


def _is_clipped_adjective(noun: str) -> bool:
    """Among notes that end in -음, 빠름 and 예쁨 are sentences too, though the reader takes them for nouns."""
    if noun == "이름" or not (stem := endings.without_m(noun)):
        return False
    return [morpheme.tag for morpheme in morphemes_of(f"아주 {stem}다.")] == ["MAG", "VA", "EF"]


def _goes_on(word: str, trail: str, text: str, start: int) -> bool:
    """Whether the next words need this one: 감사합니다 라고, 하다 보니, 켜졌다 꺼졌다 해요."""
    if endings.QUOTING.match(text, start) or endings.MAYBE_QUOTING.match(text, start):
        return True
    if _afterthought.match(text, start):
        return True
    if trail:
        return bool(endings.SURELY_GOES_ON.search(word)) and not word.endswith("다는")  # 맛있었다는..
    if word in ("가요", "고요") or (word in ("좋아요", "싫어요") and _counted.match(text, start)):
        return True  # these are nouns too
    plain = word[-1] in "다줘" and word[-2:] != "니다"
    return plain and bool(endings.AUXILIARY.match(text, start) or _alternating.match(text, start))


def _surely_ends(word: str, trail: str, text: str, punctuated: bool) -> bool:
    if trail:
        return bool(endings.SURELY_FINAL.search(word) or (word[-1] in "다요" and endings.may_be_final(word)))
    plain = word[-1] in "다줘음" and word[-2:] != "니다"
    return bool(endings.SURELY_FINAL.search(word)) and not (plain and punctuated)


def _reads_as_end(before: list[Tagged], after: list[Tagged], trail: str) -> bool:
    """Whether a sentence ends between these morphemes."""
    previous, last, following = before[-2], before[-1], after[0]
    if following.tag.startswith(("J", "VX", "VC", "NNB", "XS", "E")):
        return False
    if trail and following.tag == "MAJ" and following.form in _TURNS:  # 조금 짜고.. 그래도 맛있어요
        return True
    if last.tag in ("EF", "EC"):
        return _ending_closes(before, after, trail)
    if last.tag == "ETN":  # 포장 꼼꼼함
        return last.form != "기" or bool(trail)
    if last.tag == "JX":  # 별로요, 좋은데요
        return last.form == "요"
    if (last.form, previous.tag) == ("듯", "ETM"):  # 괜찮은 듯, but 미친 듯 달렸다
        return bool(trail) or following.tag.startswith(("N", "SN", "MAJ"))
    if not trail or following.tag[0] == "V":  # 치킨ㅋㅋ 먹으러 가요
        return False
    if last.tag == "ETM":
        return last.form.endswith("다는")
    # 최고ㅋㅋ 또 가요; 비싼 편.. 그래도 맛있어요
    complete = _laughter.search(trail) or previous.tag == "ETM" or following.tag == "MAJ"
    return last.tag.startswith(("N", "XSN", "XR")) and bool(complete)


def _ending_closes(before: list[Tagged], after: list[Tagged], trail: str) -> bool:
    previous, (form, tag, _, _), following = before[-2], before[-1], after[0]
    if _asks.fullmatch(form) and not trail:
        if following.form in _LEANING or any(morpheme.form in _WONDERING for morpheme in after):
            return False
    elif form == "어" and previous.tag != "EP" and following.tag[0] == "V" and not trail:
        return False  # 만들어 팔다
    elif form == "다" and (previous.tag == "VV" or (previous.tag == "XSV" and not trail)):
        return False  # 가끔 가다 한 번
    elif form == "다" and previous.tag in ("VA", "XSA") and following.tag[0] != "V":
        return True  # 참 빠르다 벌써 봄이네, but 좋다 싫다 말이 없다
    if tag == "EF" or form in _ONLY_FINAL:
        return True
    if previous.tag in ("EP", "VCP") and form in ("어", "야", "니"):  # 봤어, 최고야, 갔니
        return previous.form != "시" and (form != "니" or previous.form == "었")
    if form == "어" and any(morpheme.form in _QUESTION_WORDS for morpheme in before[-_NEAR:]):  # 뭐 해
        return True
    return bool(trail) and form in ("어", "다", "지", "자", "나") and (form == "다" or trail.strip(" .…") != "")
