"""How a clause is put forward: as a fact, a question, a wish, a duty and so on."""

import re

from yeonri.document.grammar.units import Unit, is_quoted
from yeonri.document.results import Mood

RULES: dict[Mood, str] = {
    "prohibition": r" (어서 는|으?면) (안|아니) 되 | 지 (말|마)",
    "wish": r" 고 싶 | 기 (를 )?바라 ",
    "obligation": r" 어야 (하|되) ",
    "condition": r" (으?면|다면|라면|거든|더라도|어야) $",
    "question": r" ([ㄴ은는]가|[ㄹ을]까|[ㅂ습]니까|나|냐|니)요? $|\?",
    "command": r" (으?세요|으?십시오|어라) $",
    "proposal": r" (자|[ㅂ읍]시다) $",
    "possibility": r" [ㄹ을] 수 ",
    "intention": r" (으?려고|고자|으?러|도록|위하|계획|예정|방침|[ㄹ을]게요?) ",
    "conjecture": r" (것|거) 같 | 듯 | 겠 | [ㄹ을] (것|거) 이 ",
    "unspecified": r" ([ㄹ을]|기) $",
}


def mood_of(unit: Unit) -> Mood:
    """The first mood whose pattern is in the predicate's endings: `고 싶 다` in 가고 싶다 is a wish."""
    endings = " ".join(["", *(morpheme.form for morpheme in unit.morphemes[(unit.stem or 0) + 1 :]), ""])
    found = next((mood for mood, pattern in RULES.items() if re.search(pattern, endings)), None)
    return found or ("report" if is_quoted(unit) else "statement")
