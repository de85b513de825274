"""Noun phrases and predicates: moods, missing layers, and trees of any shape."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import yeonri
from support.handmade import refused, sentence, summary, trees


@pytest.mark.parametrize(
    ("endings", "mood", "negated"),
    [
        ("었/EP+다/EF", "statement", False),
        ("지/EC+않/VX+았/EP+다/EF", "statement", True),
        ("고/EC+말/VX+았/EP+다/EF", "statement", False),
        ("나요/EF", "question", False),
        ("어요/EF+?/SF", "question", False),
        ("어/EC+주/VX+세요/EF", "command", False),
        ("읍시다/EF", "proposal", False),
        ("고/EC+싶/VX+지/EC+않/VX+다/EF", "wish", True),
        ("으려고/EC+하/VX+ㄴ다/EF", "intention", False),
        ("으면/EC", "condition", False),
        ("어야/EC+하/VX+ㄴ다/EF", "obligation", False),
        ("지/EC+않/VX+으면/EC+안/MAG+되/VV+ㄴ다/EF", "obligation", False),
        ("어서/EC+는/JX+아니/MAG+되/VV+ㄴ다/EF", "prohibition", True),
        ("지/EC+말/VX+세요/EF", "prohibition", True),
        ("을/ETM+수/NNB+없/VA+다/EF", "possibility", True),
        ("은/ETM+것/NNB+같/VA+다/EF", "conjecture", False),
        ("는대요/EF", "report", False),
        ("을/ETM+뻔/NNB+하/XSA+었/EP+다/EF", "unspecified", False),
    ],
)
def test_endings_give_the_mood(endings, mood, negated):
    spelled = "".join(part.partition("/")[0] for part in endings.split("+"))
    (verb,) = sentence(f"먹{spelled} 0 VP 먹/VV+{endings}").predicates
    assert (verb.lemma, verb.mood, verb.negated, verb.asserted) == ("먹다", mood, negated, mood == "statement")


@pytest.mark.parametrize("name", ["noun_phrases", "predicates"])
def test_a_missing_layer_is_named_and_a_refused_sentence_is_empty(name):
    with pytest.raises(yeonri.InputError, match="morphemes=True"):
        getattr(sentence("비가 2 NP_SBJ; 온다 0 VP"), name)
    with pytest.raises(yeonri.InputError, match="trees=True"):
        getattr(sentence("비가; 온다"), name)
    assert getattr(refused("긴 글"), name) == ()


WORDS = [
    *(
        "책을 책/NNG+을/JKO",
        "나는 나/NP+는/JX",
        "수 수/NNB",
        "없다 없/VA+다/EF",
        "먹고 먹/VV+고/EC",
        "있는 있/VX+는/ETM",
    ),
    *(
        "것이다 것/NNB+이/VCP+다/EF",
        "( (/SS",
        ") )/SS",
        "을 을/JKO",
        "및 및/MAG",
        "읽을 읽/VV+을/ETM",
        "이다 이/VCP+다/EF",
    ),
    *("위해 위하/VV+어/EC", "되게 되/VV+게/EC", "때 때/NNG", "도 도/JX", "다 다/EF", "' '/SS", "밥만 밥/NNG+만/JX"),
    *("안 안/MAG", "ㅋㅋ ㅋㅋ/SW", "① ①/SW", "가면 가/VV+면/EC", "싼책 싸/VA+ㄴ/ETM+책/NNG", "% %/SW", "또는 또는/MAG"),
    *("조사 조사/NNG", "한다 하/XSV+ㄴ다/EF", "말이란 말/NNG+이/VCP+란/ETM", "간다고 가/VV+ㄴ다고/EC", ".. ../SE"),
]
RELATIONS = "NP NP_SBJ NP_OBJ NP_CNJ NP_AJT X VP conj flat aux case punct appos dislocated advcl nsubj csubj cop"


@given(trees(), st.data())
def test_any_tree_gives_phrases_that_lie_in_the_text(heads, data):
    rows = []
    for head in heads:
        form, morphemes = data.draw(st.sampled_from(WORDS)).split()
        rows.append(f"{form} {head} {data.draw(st.sampled_from(RELATIONS.split()))} {morphemes}")
    parsed = sentence(";".join(rows))
    phrases, edge = list(parsed.noun_phrases), 0
    for phrase in phrases:
        assert edge <= phrase.start
        edge = phrase.end
    for each in parsed.predicates:
        assert each.text
        phrases += filter(None, [each.subject, each.object, each.complement, each.modifies, *each.adverbials])
    for phrase in phrases:
        assert phrase.words
        assert phrase.text == parsed.text[phrase.start : phrase.end] != ""


@pytest.mark.parametrize("row", ["책 {} NP 책/NNG", "책과 {} NP_CNJ 책/NNG+과/JC", "먹고 {} VP 먹/VV+고/EC"])
def test_a_chain_of_500_words(row):
    parsed = sentence(";".join(row.format(head) for head in [*range(2, 501), 0]))
    assert len(parsed.noun_phrases) + len(parsed.predicates) in (1, 500)


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_triples_from_the_bundled_model(parser, scheme, form):
    text = unicodedata.normalize(form, "학생들이 책을 읽고 있다. 정부는 계획을 발표하지 않았다.")
    found = [summary(predicate) for predicate in parser.parse(text, scheme=scheme).predicates]
    expected = ["읽다(subject=학생들, object=책)", "not 발표하다(subject=정부, object=계획)"]
    assert [unicodedata.normalize("NFC", each) for each in found] == expected
