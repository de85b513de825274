"""Noun phrases and predicates. Each case is one sentence under both schemes, and must give the same answer."""

import pytest

from support.handmade import sentence, summary


def both(rows):
    """Rows of `form sejong-head sejong-relation ud-head ud-relation morphemes`."""
    rows = [row.split() for row in rows.strip().splitlines()]
    return [
        sentence(";".join(" ".join([row[0], *row[at : at + 2], row[5]]) for row in rows), scheme=scheme, start=7)
        for scheme, at in (("sejong", 1), ("ud", 3))
    ]


CASES = {
    "progressive": (
        """민수가 4 NP_SBJ 4 nsubj 민수/NNP+가/JKS
        집에서는 4 NP_AJT 4 dislocated 집/NNG+에서/JKB+는/JX
        밥을 4 NP_OBJ 4 obj 밥/NNG+을/JKO
        먹고 5 VP 0 root 먹/VV+고/EC
        있다 0 VP 4 aux 있/VX+다/EF""",
        ["먹다(subject=민수, object=밥, 집|에서는)"],
        ["민수", "집", "밥"],
    ),
    "inability, with the subject on the auxiliary": (
        """나는 5 NP_SBJ 3 dislocated 나/NP+는/JX
        한자를 3 NP_OBJ 3 obj 한자/NNG+를/JKO
        읽을 4 VP_MOD 0 root 읽/VV+을/ETM
        수 5 NP_SBJ 3 aux 수/NNB
        없다 0 VP 4 fixed 없/VA+다/EF""",
        ["not 읽다(subject=나, object=한자)"],
        ["나", "한자"],
    ),
    "no choice is not a negation": (
        """웃을 2 VP_MOD 0 root 웃/VV+을/ETM
        수밖에 3 NP_SBJ 1 aux 수/NNB+밖에/JX
        없었다 0 VP 2 fixed 없/VA+었/EP+다/EF""",
        ["웃다()"],
        [],
    ),
    "a chain of auxiliaries": (
        """정부는 4 NP_SBJ 2 dislocated 정부/NNG+는/JX
        개입하지 3 VP 0 root 개입/NNG+하/XSV+지/EC
        않을 4 VP_MOD 2 aux 않/VX+을/ETM
        것이다 0 VNP 2 aux 것/NNB+이/VCP+다/EF""",
        ["not 개입하다(subject=정부)"],
        ["정부"],
    ),
    "a plan": (
        """회사는 4 NP_SBJ 3 dislocated 회사/NNG+는/JX
        공장을 3 NP_OBJ 3 obj 공장/NNG+을/JKO
        지을 4 VP_MOD 0 root 짓/VV+을/ETM
        계획이다 0 VNP 3 aux 계획/NNG+이/VCP+다/EF""",
        ["짓다(subject=회사, object=공장)"],
        ["회사", "공장"],
    ),
    "short negation and a contraction": (
        """난 3 NP_SBJ 3 dislocated 나/NP+ㄴ/JX
        안 3 AP 3 advmod 안/MAG
        먹는다 0 VP 0 root 먹/VV+는다/EF""",
        ["not 먹다(subject=나, 안|)"],
        ["나"],
    ),
    "an object as topic": (
        """그 2 DP 2 det 그/MM
        책은 4 NP_OBJ 4 dislocated 책/NNG+은/JX
        내가 4 NP_SBJ 4 nsubj 나/NP+가/JKS
        읽었다 0 VP 0 root 읽/VV+었/EP+다/EF""",
        ["읽다(subject=나, object=그 책)"],
        ["그 책", "나"],
    ),
    "an outer topic": (
        """코끼리는 3 NP_SBJ 3 dislocated 코끼리/NNG+는/JX
        코가 3 NP_SBJ 3 nsubj 코/NNG+가/JKS
        길다 0 VP 0 root 길/VA+다/EF""",
        ["길다(subject=코, topic=코끼리)"],
        ["코끼리", "코"],
    ),
    "a time as topic, and 도 on an object": (
        """오늘은 3 NP_AJT 3 dislocated 오늘/NNG+은/JX
        밥도 3 NP_OBJ 3 advcl 밥/NNG+도/JX
        먹었다 0 VP 0 root 먹/VV+었/EP+다/EF""",
        ["먹다(object=밥, 오늘|은)"],
        ["오늘", "밥"],
    ),
    "coordinated nouns": (
        """민수와 2 NP_CNJ 6 nsubj 민수/NNP+와/JC
        지수가 6 NP_SBJ 1 conj 지수/NNP+가/JKS
        사과 5 NP_CNJ 6 obj 사과/NNG
        및 5 AP 5 cc 및/MAG
        배를 6 NP_OBJ 3 conj 배/NNG+를/JKO
        먹었다 0 VP 0 root 먹/VV+었/EP+다/EF""",
        ["먹다(subject=민수와 지수, object=사과 및 배)"],
        ["민수", "지수", "사과", "배"],
    ),
    "coordinated verbs share the second's subject": (
        """민수는 5 NP_SBJ 5 dislocated 민수/NNP+는/JX
        밥을 3 NP_OBJ 3 obj 밥/NNG+을/JKO
        먹고 5 VP 0 root 먹/VV+고/EC
        책을 5 NP_OBJ 5 obj 책/NNG+을/JKO
        읽었다 0 VP 3 conj 읽/VV+었/EP+다/EF""",
        ["먹다(subject=민수, object=밥)", "읽다(subject=민수, object=책)"],
        ["민수", "밥", "책"],
    ),
    "coordinated verbs share the first's subject": (
        """스티브 2 NP 3 nsubj 스티브/NNP
        잡스가 3 NP_SBJ 1 flat 잡스/NNP+가/JKS
        웃고 4 VP 0 root 웃/VV+고/EC
        떠들었다 0 VP 3 conj 떠들/VV+었/EP+다/EF""",
        ["웃다(subject=스티브 잡스)", "떠들다(subject=스티브 잡스)"],
        ["스티브 잡스"],
    ),
    "a cause keeps its own subject": (
        """비가 2 NP_SBJ 2 nsubj 비/NNG+가/JKS
        와서 3 VP 3 ccomp 오/VV+어서/EC
        늦었다 0 VP 0 root 늦/VV+었/EP+다/EF""",
        ["오다(subject=비)", "늦다(비가 와서|)"],
        ["비"],
    ),
    "relative clauses": (
        """민수가 2 NP_SBJ 2 nsubj 민수/NNP+가/JKS
        만든 3 VP_MOD 3 acl 만들/VV+ㄴ/ETM
        빵을 4 NP_OBJ 4 obj 빵/NNG+을/JKO
        먹은 5 VP_MOD 5 acl 먹/VV+은/ETM
        개가 6 NP_SBJ 6 nsubj 개/NNG+가/JKS
        짖는다 0 VP 0 root 짖/VV+는다/EF""",
        ["만들다(subject=민수, object=빵)", "먹다(subject=개, object=빵)", "짖다(subject=개)"],
        ["민수", "빵", "개"],
    ),
    "a noun that has no part in its clause": (
        """민수가 2 NP_SBJ 2 nsubj 민수/NNP+가/JKS
        읽은 3 VP_MOD 3 acl 읽/VV+은/ETM
        이유 0 NP 0 root 이유/NNG""",
        ["읽다(subject=민수)"],
        ["민수", "이유"],
    ),
    "a clause as object": (
        """비가 2 NP_SBJ 2 nsubj 비/NNG+가/JKS
        오는 3 VP_MOD 3 acl 오/VV+는/ETM
        것을 4 NP_OBJ 4 obj 것/NNB+을/JKO
        알았다 0 VP 0 root 알/VV+었/EP+다/EF""",
        ["오다(subject=비)", "알다(object=비가 오는 것)"],
        ["비"],
    ),
    "the copula and an adjective": (
        """서울은 4 NP_SBJ 4 dislocated 서울/NNP+은/JX
        한국의 4 NP_MOD 4 nmod 한국/NNP+의/JKG
        큰 4 VP_MOD 4 amod 크/VA+ㄴ/ETM
        도시이다 0 VNP 0 root 도시/NNG+이/VCP+다/EF""",
        ["크다(subject=도시)", "이다(subject=서울, complement=한국의 큰 도시)"],
        ["서울", "한국의 큰 도시"],
    ),
    "becoming": (
        """물이 3 NP_SBJ 3 nsubj 물/NNG+이/JKS
        얼음이 3 NP_CMP 3 csubj 얼음/NNG+이/JKC
        되었다 0 VP 0 root 되/VV+었/EP+다/EF""",
        ["되다(subject=물, complement=얼음)"],
        ["물", "얼음"],
    ),
    "a quotation": (
        """그는 4 NP_SBJ 4 dislocated 그/NP+는/JX
        물가가 3 NP_SBJ 3 nsubj 물가/NNG+가/JKS
        높다고 4 VP_CMP 0 root 높/VA+다고/EC
        말했다 0 VP 3 conj 말/NNG+하/XSV+었/EP+다/EF""",
        ["높다(subject=물가)", "말하다(subject=그, complement=물가가 높다고)"],
        ["그", "물가"],
    ),
    "an announcement": (
        """경찰은 4 NP_SBJ 4 dislocated 경찰/NNG+은/JX
        그를 3 NP_OBJ 3 obj 그/NP+를/JKO
        잡았다고 4 VP_AJT 4 ccomp 잡/VV+았/EP+다고/EC
        밝혔다 0 VP 0 root 밝히/VV+었/EP+다/EF""",
        ["잡다(subject=경찰, object=그)", "밝히다(subject=경찰, complement=그를 잡았다고)"],
        ["경찰", "그"],
    ),
    "a clause of time": (
        """그는 5 NP_SBJ 5 dislocated 그/NP+는/JX
        밥을 3 NP_OBJ 3 obj 밥/NNG+을/JKO
        먹은 4 VP_MOD 4 acl 먹/VV+은/ETM
        뒤에 5 NP_AJT 5 obl 뒤/NNG+에/JKB
        잤다 0 VP 0 root 자/VV+었/EP+다/EF""",
        ["먹다(subject=그, object=밥)", "자다(subject=그, 밥을 먹은 뒤|에)"],
        ["그", "밥", "뒤"],
    ),
    "a verb as postposition, and a passive": (
        """법이 4 NP_SBJ 4 nsubj 법/NNG+이/JKS
        국회에 3 NP_AJT 3 obl 국회/NNG+에/JKB
        의해 4 VP 4 ccomp 의하/VV+어/EC
        만들어졌다 0 VP 0 root 만들/VV+어/EC+지/VX+었/EP+다/EF""",
        ["만들어지다(subject=법, 국회에 의해|)"],
        ["법", "국회"],
    ),
    "a headline": (
        """정부 3 NP_SBJ 3 nsubj 정부/NNG
        대책 3 NP_OBJ 3 obj 대책/NNG
        발표 0 NP 0 root 발표/NNG""",
        ["발표(subject=정부, object=대책)"],
        ["정부", "대책", "발표"],
    ),
    "negation stays with its verb": (
        """맛이 2 NP_SBJ 2 nsubj 맛/NNG+이/JKS
        안좋고 4 VP 0 root 안/MAG+좋/VA+고/EC
        값만 4 NP_SBJ 4 advcl 값/NNG+만/JX
        비싸요 0 VP 2 conj 비싸/VA+어요/EF""",
        ["not 좋다(subject=맛, 안|)", "비싸다(subject=값)"],
        ["맛", "값"],
    ),
    "a negator that the tree hangs from the wrong verb": (
        """못 4 AP 4 advmod 못/MAG
        ~자고 4 VP 0 root 자/VV+고/EC
        물을 4 NP_OBJ 4 obj 물/NNG+을/JKO
        마셨다 0 VP 2 conj 마시/VV+었/EP+다/EF""",
        ["not 자다(못|)", "마시다(object=물)"],
        ["물"],
    ),
    "words run together": (
        """국물진하고 2 VP 0 root 국물/NNG+진하/VA+고/EC
        양이많아요 0 VP 1 conj 양/NNG+이/JKS+많/VA+아요/EF""",
        ["진하다(subject=국물)", "많다(subject=양)"],
        ["국물", "양"],
    ),
    "a topic that cannot act": (
        """저녁은 3 NP_SBJ 3 dislocated 저녁/NNG+은/JX
        국수를 3 NP_OBJ 3 obj 국수/NNG+를/JKO
        먹었다 0 VP 0 root 먹/VV+었/EP+다/EF""",
        ["먹다(object=국수, topic=저녁)"],
        ["저녁", "국수"],
    ),
    "a place is no object": (
        """내가 2 NP_SBJ 2 nsubj 나/NP+가/JKS
        먹은 3 VP_MOD 3 acl 먹/VV+은/ETM
        식당 0 NP 0 root 식당/NNG""",
        ["먹다(subject=나)"],
        ["나", "식당"],
    ),
    "an organisation with 에서": (
        """교육부에서 3 NP_AJT 3 advcl 교육부/NNP+에서/JKB
        지침을 3 NP_OBJ 3 obj 지침/NNG+을/JKO
        발표했다 0 VP 0 root 발표/NNG+하/XSV+었/EP+다/EF""",
        ["발표하다(subject=교육부, object=지침)"],
        ["교육부", "지침"],
    ),
    "a verb left out of the first clause": (
        """형은 5 NP_SBJ 5 dislocated 형/NNG+은/JX
        밥을 4 NP_CNJ 5 obj 밥/NNG+을/JKO
        동생은 5 NP_SBJ 2 conj 동생/NNG+은/JX
        빵을 5 NP_OBJ 2 conj 빵/NNG+을/JKO
        먹었다 0 VP 0 root 먹/VV+었/EP+다/EF""",
        ["먹다(subject=형, object=밥)", "먹다(subject=동생, object=빵)"],
        ["형", "밥", "동생", "빵"],
    ),
    "numbering, and verbs that share 하다": (
        """제2조 3 NP 3 compound 제/XPN+2/SN+조/NNB
        ② 3 NP 3 nummod ②/SW
        기관은 5 NP_SBJ 5 dislocated 기관/NNG+은/JX
        자료를 5 NP_OBJ 5 obj 자료/NNG+를/JKO
        수집ㆍ분석한다 0 VP 0 root 수집/NNG+ㆍ/SW+분석/NNG+하/XSV+ㄴ다/EF""",
        ["수집하다(subject=기관, object=자료)", "분석하다(subject=기관, object=자료)"],
        ["기관", "자료"],
    ),
    "an object that Sejong hangs from what it is made into": (
        """법은 4 NP_SBJ 4 dislocated 법/NNG+은/JX
        보호를 3 NP_OBJ 4 obj 보호/NNG+를/JKO
        목적으로 4 NP_AJT 4 advcl 목적/NNG+으로/JKB
        한다 0 VP 0 root 하/VV+ㄴ다/EF""",
        ["하다(subject=법, object=보호, 목적|으로)"],
        ["법", "보호", "목적"],
    ),
    "laughter as the root": (
        """비가 3 NP_SBJ 2 nsubj 비/NNG+가/JKS
        와요 3 VP 0 root 오/VV+어요/EF
        ㅋㅋ 0 NP 2 dep ㅋㅋ/NNG""",
        ["오다(subject=비)"],
        ["비"],
    ),
    "an adjective that the tree gives an object": (
        """포장 2 NP_OBJ 2 obj 포장/NNG
        예뻐요 0 VP 0 root 예쁘/VA+어요/EF""",
        ["예쁘다(subject=포장)"],
        ["포장"],
    ),
    "the auxiliaries of UD since release 2.11": (
        """민수는 2 NP_SBJ 2 dislocated 민수/NNP+는/JX
        가 3 VP 0 root 가/VV+어/EC
        버릴 4 VP_MOD 2 compound 버리/VX+ㄹ/ETM
        수 5 NP_SBJ 2 obl 수/NNB
        없을 6 VP_MOD 4 fixed 없/VA+을/ETM
        것이다 0 VNP 2 advcl 것/NNB+이/VCP+다/EF""",
        ["not 가다(subject=민수)"],
        ["민수"],
    ),
}


@pytest.mark.parametrize(("rows", "predicates", "nouns"), CASES.values(), ids=CASES)
def test_both_schemes_give_the_same_answer(rows, predicates, nouns):
    for parsed in both(rows):
        assert [summary(predicate) for predicate in parsed.predicates] == predicates, parsed.scheme
        assert [phrase.text for phrase in parsed.noun_phrases] == nouns, parsed.scheme


def test_a_predicate_holds_its_auxiliaries_conjuncts_and_noun():
    for parsed in both(CASES["progressive"][0]):
        (eat,) = parsed.predicates
        assert (eat.text, eat.word.form) == ("먹고 있다", "먹고")
        assert (eat.subject.start, eat.subject.end, eat.subject.particle, eat.subject.conjuncts) == (7, 9, "가", ())
    for parsed in both(CASES["coordinated nouns"][0]):
        assert list(map(str, parsed.predicates[0].object.conjuncts)) == ["사과", "배"]
    for parsed in both(CASES["relative clauses"][0]):
        assert [str(predicate.modifies) for predicate in parsed.predicates] == ["빵", "개", "None"]


def test_brackets_stay_only_in_pairs():
    sejong = sentence(
        """“한국(韓國)은 3 NP_SBJ “/SS+한국/NNP+(/SS+韓國/SH+)/SS+은/JX
        '봄'을 3 NP_OBJ '/SS+봄/NNG+'/SS+을/JKO
        기다린다.” 0 VP 기다리/VV+ㄴ다/EF+./SF+”/SS"""
    )
    ud = sentence(
        """“ 2 punct “/SS; ~한국 11 dislocated 한국/NNP; ~( 4 punct (/SS; ~韓國 2 appos 韓國/SH; ~) 4 punct )/SS
        ~은 2 case 은/JX; ' 8 punct '/SS; ~봄 11 obj 봄/NNG; ~' 8 punct '/SS; ~을 8 case 을/JKO
        기다린다 0 root 기다리/VV+ㄴ다/EF; ~. 11 punct ./SF; ~” 11 punct ”/SS""",
        scheme="ud",
    )
    for parsed in (sejong, ud):
        assert list(map(summary, parsed.predicates)) == ["기다리다(subject=한국(韓國), object=봄)"]
        assert list(map(str, parsed.noun_phrases)) == ["한국(韓國)", "봄"]
