"""What kind of thing a noun names, and what a verb asks of its arguments.

The open classes are counted from a corpus, in `classes/`. The lists here are the closed or very general words.
"""

import re
from functools import cache
from importlib.resources import files

from yeonri.document.grammar.shapes import NO_STEM, NOUNS
from yeonri.document.grammar.units import Unit


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TIMES = _words(
    "오늘 어제 내일 모레 올해 지난해 작년 내년 지금 현재 이제 요즘 요새 최근 오늘날 이번 이날 당시 처음 원래 "
    "때 동안 이후 후 뒤 경우 년 월 이하 오전 오후 평소 예전 이때 그때 한때 나중 첨 간만 오랜만 하루 매일 "
    "평생 내내 직후 이전 그동안 번 번째 째 조금 쯤 씩 시 데"
)
ADVERBIAL_NOUNS = TIMES | _words(
    "진짜 정말 완전 사실 진심 결국 대부분 보통 일단 우선 그냥 나름 조금 약간 시종일관 정도 만큼 대로 채 듯 "
    "순간 대신 역시 전부 모두 다 당장 절대 최소 최대 솔직 걍 넘 짱 개 존나 레알 왕 혼자 머 완젼 진정 계속 "
    "결과 반면 한편 대체 만약 만일 이상"
)
"""Nouns that serve as adverbs when they have no particle."""
CONTENT_NOUNS = TIMES - {"년", "월"} | _words(
    "사실 이유 까닭 방법 방식 과정 결과 목적 가능성 필요 예정 계획 모습 소리 상황 상태 정도 가운데 반면 한편 "
    "다음 날 순간 기회 혐의 점 나머지 채 만큼 대신 전 이래 도중 역할 느낌 기분 생각 기억 경험 장면 내용 "
    "이야기 얘기 재미 맛 냄새 시간 시절 기간 시점 시기 수준 탓 덕분 바람 김 이상 한 취지 우려 의무 권리 능력 "
    "가치 자격 행위 사유 의도 마음 맘 법 셈 편 여부 즉시 중 척 줄 듯 리 수 뿐 지 데 대로 만 때문 터 양 "
    "식 범위 조건 기한 비용 절차 여지 의사 용도 효과 스토리 설정 일 방안 자체"
)
"""Nouns that a clause spells out or dates, without their having a part in it: 그가 떠난 이유."""
_PEOPLE = _words("나 저 너 그 그녀 우리 저희 너희 당신 누구 아무 자기 자신 여러분 이 자 분 씨 님 놈 년 애 장 인 측")
_ANIMALS = _words("개 소 곰 닭 쥐 뱀 돼지 강아지")
_NOT_PEOPLE = _words("적 아 신 원소 둘 새 것 거 상 물 말")
_TITLE = re.compile(
    r".(?:장관|[청원처관국과부회사팀소단서]장|[구청고리]인|[무직위사]원|[당사찰독]관|[련육수습강학]생"
    r"|[^상전과문숫의이투일입글모감피단소분적흑액탁박]자|(?:[수가매]입|[수위]탁|용의|피의)자)$"
)
_BODY = re.compile(
    r"(?:.[청처팀측]|..[부국단]|[회본지공행신송험드조공판]사|위원회|[협의학]회|업체|기관|기업|은행|센터|학교|병원|전자|그룹)$"
)
_ALSO_INTRANSITIVE = _words(
    "맞다 지다 보이다 미치다 들다 내리다 시작하다 넘다 나다 되다 뜨다 울리다 그치다 멈추다 움직이다"
)
_GENERAL_VERBS = _ALSO_INTRANSITIVE | _words(
    "하다 받다 주다 남기다 만들다 가지다 갖다 얻다 이루다 내다 대하다 그러다 살다 맡다 세우다 기록하다 차지하다 "
    "끌다 거두다 펼치다 일으키다 그리다 다루다 담다 알리다 전하다 말하다"
)
"""Things do these too, however seldom a corpus shows it."""
_OF_ANYTHING = _words(
    "좋아하다 싫어하다 사랑하다 원하다 찾다 알다 추천하다 소개하다 고르다 선택하다 예약하다 짓다 세우다 설립하다 "
    "만들다 설계하다 사다 팔다 빌리다 소유하다 관리하다 이용하다 지정하다 정하다 설치하다 꾸미다 지키다 인수하다"
)
"""Verbs whose object can be a place as well as anything else."""


@cache
def word_class(name: str) -> frozenset[str]:
    lines = (files(__package__) / "classes" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_transitive(lemma: str) -> bool:
    if lemma in _ALSO_INTRANSITIVE:
        return False
    return (
        lemma in word_class("transitive")
        or lemma in ("보다", "하다", "모르다", "말다")
        or lemma.endswith(("시키다", "받다"))
    )


def needs_agent(lemma: str) -> bool:
    """Whether only a person or an organisation does it: 먹다, but not 포함하다."""
    return lemma in word_class("agentive") and lemma not in _GENERAL_VERBS


def things_do(lemma: str) -> bool:
    """Whether a thing often does it to another: 포함하다. Many verbs are neither this nor `needs_agent`."""
    return lemma in _GENERAL_VERBS or lemma in word_class("impersonal")


def quotes(lemma: str) -> bool:
    """Whether it takes a quoted clause: 말하다, 여기다."""
    return lemma in word_class("quoting") or lemma.endswith(("하다", "되다", "지다"))


def takes_place(lemma: str) -> bool:
    """Whether a place can be its object: 방문하다, but not 자다."""
    return lemma in _OF_ANYTHING or lemma in word_class("of_places")


def takes_person(lemma: str) -> bool:
    """Whether a person is often its object: 만나다, but not 읽다."""
    return lemma in word_class("of_people") or lemma in ("정하다", "규정하다", "지정하다")


def head_noun(unit: Unit) -> tuple[str, str]:
    """The form and tag of the unit's last noun, past suffixes such as 들 and 등."""
    place = unit.last if unit.stem == NO_STEM else max(unit.stem - 1, 0)
    morphemes, tags = unit.morphemes, unit.tags
    while place and (tags[place] not in NOUNS or morphemes[place].form in ("들", "등", "쯤", "끼리")):
        place -= 1
    if place and (tags[place] == "XSN" or len(morphemes[place].form) == 1) and tags[place - 1] in ("NNG", "NNP"):
        return morphemes[place - 1].form + morphemes[place].form, tags[place]
    return morphemes[place].form, tags[place]


def is_person(unit: Unit) -> bool:
    return _names_person(*head_noun(unit))


def is_organisation(unit: Unit) -> bool:
    return _names_organisation(head_noun(unit)[0])


def is_agent(unit: Unit) -> bool:
    """Whether it can act: a person, an organisation, or a name, which may be either."""
    form, tag = head_noun(unit)
    return tag in ("NNP", "SL") or form in word_class("actors") or _names_person(form, tag) or _names_organisation(form)


def _names_person(form: str, tag: str) -> bool:
    if form in _PEOPLE:
        return form != "년" or tag != "NNB"
    if form in _ANIMALS:
        return tag == "NNG"
    if form in _NOT_PEOPLE:
        return False
    people = word_class("people")
    return form in people or form[-2:] in people or form.endswith(("님", "씨", "놈")) or bool(_TITLE.search(form))


def _names_organisation(form: str) -> bool:
    return form in word_class("organisations") or form == "측" or has_body_suffix(form)


def is_place(unit: Unit) -> bool:
    form, _ = head_noun(unit)
    places = word_class("places")
    return form in places or (len(form) > 2 and (form[-2:] in places or form[-1] in "장관실점원방집"))


def has_body_suffix(name: str) -> bool:
    """Whether it is named as organisations are: 교육부, 기상청, 한국은행."""
    return bool(_BODY.search(name))
