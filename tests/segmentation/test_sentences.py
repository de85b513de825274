import tracemalloc
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.texts import assert_covers, long_texts, texts
from yeonri.options import MAX_CHARACTERS, SPLITS
from yeonri.segmentation.limits import refusal
from yeonri.segmentation.sentences import LONGEST_LINE, Splitter

SPLITTER = Splitter()

# A bar marks each boundary.
SETTLED_BY_RULE = [
    "비가 온다.| 우산을 챙겼니?| 정말 춥다!",
    "정말?!| 몰랐어…| 미안해.",
    "비가 온다.|우산을 챙겨라.|2시에 보자.",
    "비가온다.|우산을챙겨라.",
    "춥다。|집에 가자．| 그래？| 응！",
    "비가 온다.\u200b| 우산을 챙겨라.",
    "나는… 그냥 갔다.",
    "보고서를 발표했다.| 고 김철수 씨의 유족이 참석했다.",
    "서울은 수도이다.[1]| 인구가 많다.[2][3]| 강이 흐른다.",
    "<b>비가 온다.</b>| **춥다.**| 집에 가자.",
    # Quotations and brackets.
    '그는 "간다. 곧 온다."고 했다.| 나는 웃었다.',
    "그는 '간다. 곧 온다.' 하고 말했다.",
    "“비가 온다.”| 그는 우산을 폈다.",
    "“어디 가니?”| “학교에 가요.”",
    "그는 “비가 온다.\n우산을 챙겨라.”라고 말했다.",
    "그는 “그녀가 ‘안 돼. 가지 마.’라고 했다. 정말이다.”라고 썼다.",
    "「비가 온다. 춥다.」라는 문장이다.| 끝이다.",
    "왜 그랬을까? 라는 생각이 들었다.",
    "회사(이하 '갑'이라 한다.) 대표가 서명했다.",
    "비가 왔다.| (우산은 없었다.)| 그래서 젖었다.",
    '그는 "간다고 했다.| 나는 "아니다"라고 했다.',
    "괄호를 (열고 닫지 않았다.| 그래도 끝난다.",
    "McDonald's에 갔다.| Wendy's는 닫았다.",
    "슬프다 :(| 그래도 간다.| 내일은 좋겠지 :)",
    "성은 그때 무너졌다.[주 12][출처 필요]| 터만 남았다.",
    '사장은 “문을 닫겠다"고 했다.| 직원은 놀랐다.| 노조는 "안 된다”고 했다.| 끝이다.',
    '그는 “모두 "간다. 곧 온다"고 했다”고 썼다.| 끝이다.',
    "연극 <왜 떠났니? 돌아와!>의 표를 샀다.| 비쌌다.",
    "a < b 이다.| c > d 이다.",
    "주차는 무료예요 (두 시간까지).| 발렛은 없습니다.",
    "주차는 무료예요 (두 시간까지)| 발렛은 없어요",
    "맛있었다.(웃음)| 또 가야겠다. (내돈내산)|\n끝이다.",
    "잘 쓸게요 >_<| 번창하세요! :D| 또 올게요 T_T",
    # Full stops that end nothing.
    "J. K. 롤링은 Dr. Kim을 만났다.| 기뻐했다.",
    "대법원 2019. 5. 16. 선고 판결을 따른다.| 이상이다.",
    "버전 1.2.3을 example.com에서 받아 보고서.hwp를 연다.",
    "https://ko.wikipedia.org/wiki/가다.오다?x=1 을 보라.",
    "It rained in 2020.| We stayed in, e.g. at home.",
    # Lines.
    "가. 물을 끓인다.|\n나. 면을 넣는다.|\n다. 먹는다.",
    "준비물|\n- 물|\n- 라면|\n• 냄비",
    "1) 물을|\n2) 면을",
    "제1장 총칙|\n이 법은 공포한 날부터 시행한다.",
    "삼성전자, 3분기 영업이익 10조 돌파|\nLG전자, 신제품 출시",
    "정부는 내년부터 청년에게\r\n주거비를 지원한다.|\r\n신청은 온라인으로 받는다.",
    "정부는 내년부터 모든 청년\n가구에 돈을 준다.",
    "정부는 어제 회의를 열고 주거비를 지원한\n다고 밝혔다.",
    "삼성전자가 새 반도체\n공장을 짓는다고 밝혔다.",
    "음... 아... 그렇구나.",
    "사과,\n배, 감을 샀다.",
    "The government said that it\nwould help.",
    "정부는 청년에게|\n \t\n주거비를 준다.",
    "정부는 청년에게|\r\r주거비를 준다.",
    "정부는 청년에게|\u2029주거비를 준다.",
    # Chat.
    "배송 빨라요| 포장도 좋습니다| 또 살게요",
    "너무 웃겨ㅋㅋㅋ|꼭 보세요",
    "재밌어요 ㅎㅎ| 추천해요 ^^",
    "최고예요! 😀👍| 또 올게요.",
    "잘먹었습니다|다음에또올게요",
    "인기 가요 영상에 좋아요 표시를 눌렀다.",
    "ㅋㅋㅋ 진짜 웃기다",
    "감사합니다 라고 적었다.",
    "화면이 밝아졌다 어두워졌다 합니다",
    "진짜 맛있었어용| 또 갈게요",
    "운동을 했다 하면 다친다",
    "주요 도시마다 필요 이상으로 바다 가까이 지었다.",
]
SETTLED_BY_READER = [
    "시간 참 빠르다| 건강하게만 자라다오",
    "하기가 싫구만| 일단 누울게",
    "국물이 조금 짜고..| 그래도 또 갈래요",
    "어제 그 영화 봤어| 진짜 재밌더라| 너도 꼭 봐",
    "오늘 뭐해| 나 심심한데",
    "돈을 벌어 집을 사고 싶어",
    "뭘 먹을까 고민하다가 그냥 잤어",
    "옷이 얇아 겨울에는 못 입겠어요",
    "길이 막혀 약속에 늦었어요",
    "시장 갔다 친구를 만났어요",
    "머리를 자를까 봐요",
    "살까 말까 한참 망설였어요",
    "뭐가 들었나 너무 궁금했어요",
    "너무 귀여워서ㅎㅎ 하나 더 샀어요",
    "디자인 깔끔함| 소음은 좀 있음| 가격은 만족",
    "어제 하루 종일 걸었다| 오늘은 집에서 쉬어야겠다.",
    "안녕하세요 여러분~!| 오늘은 드디어! 벼르던 카페에 다녀왔어요 ✔️| 여기랍니다 (๑˃ᴗ˂)و| 예쁘죠?",
    "가격은 좀 비싼 편..| 그래도 매번 고민만 하고... 결국 또 샀다,,| 후회는 없다",
    "아! 그리고 약간 새콤? 한 맛이 나요.| 와 또 먹고 싶다",
    "색상 예쁨| 마감 깔끔함| 상품 이름 그대로임",
    '엄마가 "밥은 먹었니?" 물어보는데 눈물이 났다;| 엄마가 최고야 진짜',
    "정부, 예산 늘려 청년 지원",
    "오늘 날씨 진짜 좋다| 산책 가자",
    "길에서 만난 고양이|\n오늘은 날씨가 맑고 바람도 없어서 걷기에 아주 좋았다.",
    "박지민이\n어제 부산에서 친구를 만났다.",
    "친구가\n어제 부산에서 올라와 우리 집에서 하루를 묵었다.",
]


def split(splitter, text, mode="auto"):
    return [span.text for span in splitter.split(text, mode)]


def streamed(text, mode, size):
    stream = SPLITTER.stream(mode)
    spans = [span for at in range(0, len(text), size) for span in stream.feed(text[at : at + size])]
    return [*spans, *stream.feed("", last=True)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("marked", SETTLED_BY_RULE + SETTLED_BY_READER)
def test_boundaries(marked, form):
    spelt = unicodedata.normalize(form, marked)
    assert split(SPLITTER, spelt.replace("|", "")) == [part.strip() for part in spelt.split("|")]


def test_edited_prose_asks_the_reader_nothing(monkeypatch):
    monkeypatch.setattr("yeonri.morphology.reader.ReaderAnalyser", None)
    text = "제1장 총칙\n\n바다보다 산이 좋다. 그는 “가자. 어서.”라고 했습니다. 주요 원인은 무엇인가? 모른다."
    assert len(split(SPLITTER, text)) == 5


def test_lines_and_none():
    text = "\ufeff 하나다. 둘이다.\r\n\u200b\n셋\u2028넷 \r다섯\n"
    assert split(SPLITTER, text, "lines") == ["하나다. 둘이다.", "셋\u2028넷", "다섯"]
    assert split(SPLITTER, text, "none") == [text[2:-1]]


def test_a_long_sentence_within_the_limits_stays_whole():
    assert len(split(SPLITTER, "비가 오고 " * 250 + "그쳤다.")) == 1


def test_an_endless_sentence_is_cut_between_clauses():
    pieces = split(SPLITTER, "찬 비가 많이 오고 " * 2000 + "그쳤다.")
    assert len(pieces) > 1
    assert all(piece.endswith("오고") for piece in pieces[:-1])


@pytest.mark.parametrize("unit", ["👨‍👩‍👧", "\u1112\u1161\u11ab"])
def test_cuts_keep_characters_whole(unit):
    assert {piece.replace(unit, "") for piece in split(SPLITTER, unit * 5000)} == {""}


@settings(max_examples=400)
@given(st.one_of(texts, long_texts))
def test_nothing_is_lost_or_refused(text):
    spans = list(SPLITTER.split(text, "auto"))
    assert_covers(text, [(span.start, span.start + len(span.text)) for span in spans])
    for span in spans:
        assert text[span.start :].startswith(span.text)
        assert span.text == span.text.strip()
        assert refusal(span, True) is None
        assert refusal(span, False) is None


@settings(max_examples=600)
@given(texts, st.sampled_from(SPLITS), st.integers(1, 9))
def test_a_stream_splits_as_the_whole_does(text, mode, size):
    assert streamed(text, mode, size) == list(SPLITTER.split(text, mode))


@given(long_texts, st.sampled_from([97, 1000, 4097]))
def test_so_does_a_long_one(text, size):
    assert streamed(text, "auto", size) == list(SPLITTER.split(text, "auto"))


def test_so_do_the_examples():
    text = "\n".join(SETTLED_BY_RULE).replace("|", "")
    assert streamed(text, "auto", 1) == list(SPLITTER.split(text, "auto"))


@pytest.mark.parametrize(
    ("typed", "settled"),
    [
        ("비가 온다.\n", 1),
        ("뭐 해?\n", 1),
        ("좋아요\n", 1),
        ("제목\n", 0),
        ("제목\n\n", 1),
        ("청년에게\n", 0),
        ("온다. 간다!\r", 2),
    ],
)
def test_a_stream_answers_as_soon_as_it_can(typed, settled):
    assert len(list(SPLITTER.stream("auto").feed(typed))) == settled


@pytest.mark.parametrize("mode", SPLITS)
@pytest.mark.parametrize("unit", ["하늘", "비가 오고 ", " ", "(", "\u200b"])
def test_a_stream_holds_little(unit, mode):
    stream, piece = SPLITTER.stream(mode), unit * (50_000 // len(unit))
    if unit == "(":
        piece = "(" + "가" * 49_999
    tracemalloc.start()
    for _ in range(40):
        assert all(len(span.text) <= MAX_CHARACTERS for span in stream.feed("가" + piece))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_a_stream_keeps_the_start_of_a_huge_line():
    text = "가" + " " * LONGEST_LINE + "나\n다"
    assert streamed(text, "lines", 70_000) == [(text[:LONGEST_LINE], 0, None), ("다", len(text) - 1, None)]
