"""What Universal Dependencies' validator asks of CoNLL-U beyond a tree: auxiliaries' lemmas, and one inner subject."""

from collections.abc import Sequence

from yeonri.document import Word

COPULA = "이"
AUXILIARIES = {"있": "있", "않": "않", "싶": "싶", "이": COPULA} | dict.fromkeys("하한할함합해했", "하")
"""The five lemmas that UD allows Korean's AUX, by the first syllable of a form."""
SUBJECTS = ("nsubj", "csubj")
OUTER_SUBJECT = "Subject=Outer"


def auxiliary_lemma(word: Word) -> str | None:
    """The LEMMA of an AUX, which is its stem alone: 하 for 했지요, and 이 for 라는. Other words have None."""
    if word.upos != "AUX":
        return None
    return COPULA if word.deprel == "cop" else AUXILIARIES.get(word.form[0])


def outer_subjects(words: Sequence[Word]) -> list[int]:
    """The ids of the subjects that another of the same predicate follows, as 코끼리가 in 코끼리가 코가 길다."""
    subjects = [word for word in words if word.deprel in SUBJECTS]
    if len(subjects) < 2:
        return []
    inner = {word.head: word.id for word in subjects}
    return [word.id for word in subjects if inner[word.head] != word.id]
