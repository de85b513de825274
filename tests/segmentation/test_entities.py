import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import yeonri
from yeonri.columns import Span
from yeonri.segmentation.entities import Entities, uncut
from yeonri.segmentation.words import tokenize


def mended(marked):
    """What is left of the entities between ‹ and ›."""
    text, edges = re.sub("[‹›]", "", marked), [at.start() - n for n, at in enumerate(re.finditer("[‹›]", marked))]
    tokenized = tokenize([Span("A1"), Span(text), Span("2B")], split_punctuation=False)
    starts, ends = np.array(edges).reshape(-1, 2).T + 2
    found = uncut(Entities(starts, ends, 0 * starts), tokenized)
    return [text[start - 2 : end - 2] for start, end in zip(found.starts, found.ends, strict=True)]


@pytest.mark.parametrize(
    "marked, expected",
    [
        ("주문 ‹7700›123456‹789›번", []),
        ("‹오전 9:4›5에", ["오전 9:45"]),
        ("‹1,200,0›00원", ["1,200,000"]),
        ("‹02›-555-‹0199›로", []),
        ("‹070-5550-01›99로", ["070-5550-0199"]),
        ("‹1588›-0000", []),
        ("계좌 123-‹45›-67890", []),
        ("‹Micro›soft와 ‹서울 G›rand", ["Microsoft", "서울"]),
        ("‹kim›@mail.example", []),
        ("모델 AB-‹1234›X", []),
        ("‹2015›-‹2016› 시즌 ‹LG›-‹SK› (‹3›-‹1›)", ["2015", "2016", "LG", "SK", "3", "1"]),
        ("‹5›km에 ‹10›", ["5", "10"]),
    ],
)
def test_edges(marked, expected):
    assert mended(marked) == expected


@given(
    st.lists(st.sampled_from([*"0123456789-:., ", "010", "2020", "Kim", "LG", "년", "원", "서울", "시"]), max_size=20)
)
def test_no_entity_cuts_a_number_or_a_latin_word(parser, parts):
    text = "번호는 " + "".join(parts)
    entities = parser.parse(text, morphemes=False, split="none").entities
    edges = [edge for entity in entities for edge in (entity.start, entity.end)]
    assert edges == sorted(edges)
    assert not [edge for edge in edges if re.fullmatch(r"\d\d|[A-Za-z]{2}", text[max(edge - 1, 0) : edge + 1])]


@pytest.fixture(scope="module")
def with_names(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "names.tsv"
    lines = [
        "오늘의집\tentity=OG",
        "갤럭시 버즈 프로\tNNP\t2\tentity=PRODUCT",
        "갤럭시\tentity=BRAND",
        "iPad\tentity=PRODUCT",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
    return yeonri.load(user_dictionary=path, morphemes=False, threads=1)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("오늘의집에서 갤럭시 버즈 프로를 샀다.", [("오늘의집", "OG"), ("갤럭시 버즈 프로", "PRODUCT")]),
        ("갤럭시버즈프로입니다", [("갤럭시버즈프로", "PRODUCT")]),
        ("(갤럭시)와 IPAD예요", [("갤럭시", "BRAND"), ("IPAD", "PRODUCT")]),
    ],
)
def test_the_users_names_win(with_names, text, expected):
    assert [(entity.text, entity.label) for entity in with_names.parse(text).entities] == expected


@pytest.mark.parametrize("text", ["오늘의 집 청소", "갤럭시폴드 극장", "iPadOS", "갤럭시\n\n버즈 프로"])
def test_a_name_is_not_found_in_other_words(with_names, text):
    assert not {entity.text for entity in with_names.parse(text).entities} & {
        "오늘의 집",
        "iPad",
        "갤럭시\n\n버즈 프로",
    }
    assert "갤럭시폴드" not in text or "BRAND" not in {entity.label for entity in with_names.parse(text).entities}
