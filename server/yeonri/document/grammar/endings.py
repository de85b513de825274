"""What a predicate's own endings and auxiliaries say: its mood, its tense and whether it is negated.

The patterns read the morphemes after the stem, each followed by a space: `고 싶 지 않 다 ` for 가고 싶지 않다.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from yeonri.document.results import Mood


class Reading(NamedTuple):
    mood: Mood
    negations: int
    past: bool


def _compiled(*rules: tuple[Mood, str]) -> tuple[tuple[Mood, re.Pattern[str]], ...]:
    return tuple((mood, re.compile(pattern)) for mood, pattern in rules)


_FOCUS = r"(?:(?:는|ㄴ|은|도|만|가|이|를|ㄹ|을|야) )*"
_POLITE = r"(?:요| 요)? $"

_CLOSING = _compiled(
    ("prohibition", r" 지 (?:는 |도 |를 |ㄹ )?(?:말|마) (?!고 |었 )"),  # 가지 마세요
    ("proposal", r" (?:자|자구|자고|[ㅂ읍]시다)" + _POLITE),  # 가자
    ("question", r" 어 (?:주|드리) (?:시 )?(?:[ㄹ을]래|겠 (?:어|습니까|니)|련)" + _POLITE),  # 가 줄래요
    (
        "question",
        r" (?:[ㄴ은는던]가|[ㄹ을]까|[ㅂ습]니까|나|[느으더]?냐|으?니|[ㄴ은는ㄹ을]지|랴|려나)" + _POLITE,
    ),  # 가나요
    ("wish", r" 었 으면 $| 기 (?:를|ㄹ) $| 길 $"),  # 왔으면
    ("obligation", r" 어야(?:지|죠)" + _POLITE),  # 가야지
    ("intention", r" (?:[ㄹ을](?:게|께|래)|으?려고|으?려구|어야 겠 \S+|어야겠\S+)" + _POLITE),  # 갈게요
    ("conjecture", r" [ㄹ을](?:걸|껄|텐데)" + _POLITE),  # 갈걸
    ("report", r" (?:[ㄴ는]?(?:대|다더라|다던데|다네|다면서|다며)|으?래)" + _POLITE),  # 간대요
)
"""For an ending that closes its sentence. 자, 니 and 나 mean other things within one."""
_COMMAND = re.compile(
    r" (?:으?세요|으?셔요|시 어요|으?십시오|[ㅂ읍]시오|으?시오|[어으거]?라|으?렴|으?삼|으?소서"
    r"|[ㄹ을] 것|어 (?:주|보|달) 어)" + _POLITE
)
_LINKING = _compiled(
    ("condition", r" (?:\S*면|거든|더라도|어도|어야|[ㄹ을](?:수록|지라도)|든지?|든가|다가 는|다간|어서 는) (?:\S+ )?$"),
    ("question", r" (?:[ㄴ은는ㄹ을던]지|[ㄴ은는]가|[ㄹ을]까|느?냐) (?:\S+ )?$"),  # 왔는지
    ("intention", r" (?:으?려고?|으?려구|고자|으?러|도록|게끔) $"),  # 가려고
    ("unspecified", r" (?:듯이?|기 (?:는 )?커녕|느니|기 보다(?: 는| ㄴ)?|게) $"),  # 가기는커녕
)
"""For an ending that joins its clause to another."""
_AUXILIARY = _compiled(
    ("obligation", r" (?:않|아니하|없) 으?면 (?:안 되|아니 되|안되|아니되) "),  # 가지 않으면 안 된다
    ("prohibition", rf" (?:으?면|어서|어선) {_FOCUS}(?:안|아니) ?되 | 지 {_FOCUS}(?:말|마) (?!었 )"),  # 가면 안 된다
    ("obligation", rf" 어야(?:지|만)? {_FOCUS}(?:하|되|겠) | 수 밖에 "),  # 가야 한다
    ("wish", rf" 고 {_FOCUS}(?:싶|프) | 었 으면 하 | 으?면 싶 "),  # 가고 싶다
    ("conjecture", rf" (?:것|거) {_FOCUS}같 | 듯| (?:나|[ㄴ은는]가|[ㄹ을]까|려나) (?:보|싶) | [ㄹ을]지 {_FOCUS}모르 "),
    ("conjecture", r" 리 (?:가 |는 )?없 | (?:모양|전망|터) 이 | 법 ?하 "),  # 갈 리 없다
    ("possibility", rf" [ㄹ을] (?:수|만|만하) | (?:어도|으?면) {_FOCUS}되 "),  # 갈 수 있다
    ("intention", rf" (?:으?려고?|고자|도록|기 로) {_FOCUS}하 | 기 {_FOCUS}위하 | (?:예정|계획|방침|생각) 이 | 려는 "),
    ("unspecified", r" (?:뻔|척) ?하? "),  # 갈 뻔했다
    ("conjecture", r" [ㄹ을] (?:것|거) 이 | 겠 | 으?리라 "),  # 갈 것이다
)
_NEGATION = re.compile(
    rf"(?<= )(?:않|아니하|못하|못|안|안되|아니되)(?= )|(?<= )(?:지 {_FOCUS}(?:말|마)|(?:수|적|바|리) {_FOCUS}없)(?= )"
    rf"|(?<= )(?:(?:것|거|어서|어선|으?면) {_FOCUS}아니)(?= )"
)
_SPELLINGS = {"아": "어", "여": "어", "았": "었", "였": "었", "엇": "었", "앗": "었", "겟": "겠"}
_SPELLINGS |= {vowel + rest: "어" + rest for vowel in "아여" for rest in ("야", "서", "도", "라", "요", "야지")}


@lru_cache(maxsize=8192)
def read(forms: tuple[str, ...], *, closes: bool, acts: bool) -> Reading:
    """`forms` follow the stem. `closes` says that they end a sentence, and `acts` that the stem is a verb's."""
    tail = " ".join(["", *(_SPELLINGS.get(form, form) for form in map(_compatible, forms)), ""])
    past = " 었 " in tail or " 던 " in tail
    mood = _first(_CLOSING if closes else _LINKING, tail)
    if mood == "proposal" and not acts:  # 시작이자
        mood = None
    inner = _first(_AUXILIARY, tail)
    if closes and not mood and acts and not past and _COMMAND.search(tail) and inner in (None, "intention"):
        mood = "command"
    if inner == "conjecture" and acts and not past and re.search(r" 겠 습니다 $", tail):
        inner = "intention"
    return Reading(mood or inner or "statement", len(_NEGATION.findall(tail)), past)


def _first(rules: tuple[tuple[Mood, re.Pattern[str]], ...], tail: str) -> Mood | None:
    return next((mood for mood, pattern in rules if pattern.search(tail)), None)


def _compatible(form: str) -> str:
    """Some corpora write the ㄴ of ㄴ다 as a final consonant."""
    first = form[:1]
    return {"ᆫ": "ㄴ", "ᆯ": "ㄹ", "ᆷ": "ㅁ", "ᆸ": "ㅂ"}.get(first, first) + form[1:]
