"""How each clause is put forward, and whether the text presents it as so.

A clause's own endings come first. Where they say nothing, the noun or the clause that it hangs from decides.
"""

from collections.abc import Sequence

from yeonri.document.grammar import endings, lexicon
from yeonri.document.grammar.clauses import Clause
from yeonri.document.grammar.gaps import OCCASIONS
from yeonri.document.grammar.joining import NEGATORS
from yeonri.document.grammar.shapes import NO_STEM
from yeonri.document.grammar.units import NO_HEAD, Passage, Unit
from yeonri.document.results import Mood


def _table(**words: str) -> dict[str, Mood]:
    return {word: mood for mood, listed in words.items() for word in listed.split()}  # type: ignore[misc]


BY_NOUN = _table(
    condition="경우 시 한 조건",
    intention="목적 계획 예정 방침 의도 의향 작정 의사",
    possibility="가능성 우려 염려 위험 여지 능력 권리 자격",
    obligation="필요 의무",
    report="혐의 의혹 소문 주장",
    conjecture="느낌 기분 전망",
    unspecified="척 체 양 방법 법 여부 행위 꿈 상상 듯 대신",
)
"""Nouns that set the mood of the clause before them: 비가 오는 경우."""
BY_VERB = _table(
    wish="바라다 원하다 희망하다 기원하다 빌다 소망하다",
    command="요구하다 요청하다 명하다 명령하다 지시하다 촉구하다 당부하다 부탁하다 부탁드리다 권고하다 권하다",
    prohibition="금지하다 금지되다 금하다",
    conjecture="생각하다 생각되다 믿다 보이다 여기다 "
    "예상하다 예상되다 추정하다 추정되다 전망하다 전망되다 기대하다 기대되다",
    report="알려지다 전해지다",
    intention="결정하다 약속하다 결심하다 합의하다",
    statement="깨닫다 드러나다 밝혀지다 나타나다 확인되다 조사되다 집계되다 발견하다 목격하다 후회하다",
)
"""Verbs that set the mood of a clause that is their argument: 비가 오기를 바란다."""
FACTIVE = frozenset({"알다", "모르다", "보다", "느끼다", "느껴지다", "확인하다"})
WELCOMING = frozenset({"좋다", "감사하다", "고맙다", "바라다", "감사드리다"})
QUESTION_WORDS = frozenset(
    {"언제", "어디", "누구", "왜", "몇", "얼마", "뭐", "무엇", "무슨", "어느", "어떻", "어찌", "어째서"}
)
JOINING = frozenset({"고", "구", "며", "으며", "거나", "면서", "으면서", "어", "아", "어서", "아서", "다가", "어다"})
"""Endings that leave the mood to the next clause: 서명하고 제출하여야 한다."""
DIRECTIVE = frozenset({"command", "proposal", "intention", "obligation", "prohibition", "possibility"})
ENCLOSING = frozenset({"report", "condition"})
"""Moods that cover even a clause of cause or contrast: 비가 와서 늦으면."""
CONCESSIVE = frozenset({"어도", "아도", "여도", "더라도", "든", "든지", "ㄹ지라도", "을지라도"})
_ASKING = frozenset({"어", "어요", "아", "아요", "야", "지", "죠", "지요", "에요", "예요", "세요", "ㄴ데", "는데"})


def find_moods(passage: Passage, clauses: Sequence[Clause]) -> None:
    """Set each clause's `negated`, `mood` and `asserted`."""
    tenses = [_read(passage, clause) for clause in clauses]
    for clause in clauses:
        _suspend_consequence(clause)
    for clause, past in zip(reversed(clauses), reversed(tenses), strict=True):  # a governor lies after its clause
        if clause.mood == "statement":
            unit = clause.unit
            if unit.ending_tag == "ETM":
                _as_modifier(passage, clause, past)
            elif unit.ending_tag == "ETN" and unit.head != NO_HEAD:
                _as_noun(passage, clause)
            elif clause.governor:
                _as_linked(passage, clause, clause.governor, past)
        if clause.mood != "statement":
            clause.asserted = False


def _read(passage: Passage, clause: Clause) -> bool:
    """Read the clause's own words, and say whether it is in the past."""
    unit = clause.unit
    after = passage.after(unit) if unit.ending_tag != "ETM" else ""
    asked = "?" in after and not unit.is_quoted
    if unit.stem == NO_STEM:
        clause.mood = "question" if asked else "statement"
        return False
    closes = (unit.ending_tag == "EF" and unit.case in ("", "JX", "JKQ")) or unit.head == NO_HEAD or asked
    forms = tuple([morpheme.form for morpheme in unit.morphemes[unit.stem + 1 :]])
    mood, negations, past = endings.read(forms, closes=closes, acts=unit.acts or " " in clause.lemma)
    if closes and mood == "statement" and unit.ending_tag == "EC":  # a sentence that trails off: 배송만 빠르면
        mood = endings.read(forms, closes=False, acts=unit.acts).mood
    before = unit if unit.stem == 1 and unit.tags[0] == "MAG" else passage.units[unit.place - 1]
    if before.form in NEGATORS and (before is unit or (before.tags == ("MAG",) and before.head == unit.place)):
        negations += 1
    if asked or (closes and unit.ending in _ASKING and mood != "prohibition" and _asks(passage, unit, after)):
        mood = "question"
    elif unit.is_quoted and (mood == "statement" or unit.ending_tag == "ETM"):
        mood = "report"
    elif mood == "conjecture" and clause.lemma in ("모르다", "알다") and forms[0] == "겠":
        mood = "statement"
    elif mood == "intention" and forms[0] == "겠" and clause.subject and not lexicon.is_agent(clause.subject):
        mood = "conjecture"  # 비가 오겠습니다
    elif mood == "obligation" and negations % 2:  # 가지 않아야 한다
        mood = "prohibition"
    clause.mood, clause.negated = mood, negations % 2 == 1
    return past


def _asks(passage: Passage, unit: Unit, after: str) -> bool:
    """Whether a question word makes a question of it, where no mark says: 언제 와요, but not 뭐든 좋아요."""
    if "." in after or "!" in after:
        return False
    for each in (
        unit,
        *unit.children,
        *(inner for child in unit.children if child.is_noun for inner in child.children),
    ):
        if each.form in QUESTION_WORDS and (each is unit or each.case not in ("JX", "JC")):
            return True
    return False


def _suspend_consequence(clause: Clause) -> None:
    """In 금리를 내리면 집값이 오른다, nothing has risen. In 빠르면 좋겠다, the condition is a wish."""
    main, unit = clause.governor, clause.unit
    if main is None:
        return
    if clause.mood == "condition" and clause.linked and unit.ending not in CONCESSIVE:
        main.asserted = False
        if main.lemma in WELCOMING and main.mood != "statement" and unit.ending.endswith("면") and not main.subject:
            clause.mood = "wish"
    elif clause.modifies and clause.modifies.form == "경우" and clause.modifies.head == main.unit.place:
        main.asserted = False


def _as_modifier(passage: Passage, clause: Clause, past: bool) -> None:
    """A relative clause is taken for granted (어제 산 책), unless its noun or its sentence makes it hypothetical."""
    unit, main = clause.unit, clause.governor
    noun = passage.units[unit.head] if unit.head != NO_HEAD else unit
    name, future = noun.form, unit.ending in ("ㄹ", "을") and not past
    past = past or (unit.acts and unit.ending in ("ㄴ", "은"))
    direct = main is not None and noun.head == main.unit.place
    if name in BY_NOUN and noun.last == 0 and (unit.acts or name == "경우" or future or clause.subject is not noun):
        clause.mood = BY_NOUN[name]
    elif name == "줄":  # 빠를 줄 몰랐다 takes it for granted, but 빠를 줄 알았다 does not
        if not (main and main.lemma == "모르다" and (not future or not unit.acts or clause.subject)):
            clause.mood = "conjecture"
    elif name == "때":
        narrated = main is not None and main.asserted and (past or _is_past(main.unit))
        if not (narrated or (past and noun.particle != "에는" and (main is None or main.mood not in DIRECTIVE))):
            clause.mood = "condition"
    elif name in ("것", "거") and main and direct:
        if noun.particle == "처럼":
            clause.mood = "unspecified"
        elif main.lemma in BY_VERB and not (main.lemma == "보이다" and noun.case != "JKB"):
            _set_by_verb(clause, main)
        elif future or noun.case == "JKB" or (unit.acts and not past and main.lemma not in FACTIVE):
            clause.mood = "conjecture" if future and noun.case == "JKB" else "unspecified"
        clause.asserted &= main.asserted or (past and main.mood not in ENCLOSING)
    elif future:
        clause.mood = "unspecified"
    elif name in OCCASIONS and main and direct:  # as real as what follows: 검토한 후 지정하여야 한다
        clause.asserted &= main.asserted
    elif name in ("한편", "반면", "만큼", "편"):
        return
    elif name == "자" and noun.tags[0] == "NNB":  # whoever does it: 법을 어긴 자
        clause.asserted = False
    elif main and main.unit is not unit:
        denied = not past and (main.lemma in ("없다", "아니다")) != main.negated and (direct or noun is main.unit)
        if denied or main.mood in ENCLOSING or (not main.asserted and not past):
            clause.asserted = False


def _is_past(unit: Unit) -> bool:
    return any(morpheme.form in ("었", "았", "였", "던") for morpheme in unit.morphemes)


def _set_by_verb(clause: Clause, main: Clause) -> None:
    clause.mood = BY_VERB[main.lemma]
    if clause.mood == "prohibition":
        clause.negated = not clause.negated


def _as_noun(passage: Passage, clause: Clause) -> None:
    """읽기 names an act without claiming it, while 읽었음 and 읽었기에 take it for granted."""
    unit, main = clause.unit, clause.governor
    if main and main.unit.place == unit.head and main.lemma in BY_VERB and unit.case:
        _set_by_verb(clause, main)
    elif unit.ending == "기" and not (unit.particle == "에" and (not unit.acts or _is_past(unit))):
        clause.mood = "intention" if unit.particle == "로" else "unspecified"
    elif main and main.mood in ENCLOSING:
        clause.asserted = False


def _as_linked(passage: Passage, clause: Clause, main: Clause, past: bool) -> None:
    unit = clause.unit
    if main.complement is unit or (unit.ending_tag == "EF" and passage.after(unit).lstrip(".!")[:1] in tuple("\"”’'")):
        clause.mood = "report"
    elif unit.ending_tag == "EF" or not clause.linked:
        return
    elif unit.ending in JOINING and not past and not unit.case and _takes_mood(passage, clause, main):
        clause.mood, clause.asserted = main.mood, clause.asserted and main.asserted
        if unit.ending == "거나":  # 먹거나 마시지 않았다 denies both, and 먹거나 마셨다 claims neither
            clause.negated |= main.negated and _negated_by_auxiliary(main)
            if not clause.negated:
                clause.asserted = main.asserted = False
        elif main.mood == "prohibition":  # 술을 마시고 운전하면 안 된다 does not forbid drinking
            clause.mood = "unspecified"
    elif main.mood in ENCLOSING and not (main.mood == "condition" and unit.ending not in JOINING):
        clause.mood = main.mood
    elif unit.ending == "거나":
        clause.asserted = main.asserted = False


def _negated_by_auxiliary(clause: Clause) -> bool:
    return not any(child.form in ("안", "못") for child in clause.unit.children)


def _takes_mood(passage: Passage, clause: Clause, main: Clause) -> bool:
    unit = clause.unit
    if unit.ending == "거나" or main.mood in ENCLOSING:
        return True
    causal = unit.ending in ("어", "아", "어서", "아서")
    apart = clause.subject is not None and clause.subject is not main.subject
    if not unit.acts:  # 재미있어서 또 보고 싶다
        return not causal and (not main.unit.acts or main.mood in ("wish", "question", "conjecture"))
    if causal and (clause.negated or (apart and not lexicon.is_agent(clause.subject or unit))):
        return False  # 비가 와서 가야 한다
    return not (main.mood in DIRECTIVE and apart and main.subject is not None and "," in passage.after(unit))
