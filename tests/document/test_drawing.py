from itertools import combinations
from xml.etree import ElementTree

from hypothesis import example, given
from hypothesis import strategies as st

from support.handmade import of_heads, of_one_word, refused, sentence, trees
from yeonri.document.drawing import ENTITY_COLOURS, MUTED
from yeonri.formats.svg import render, render_many

EXAMPLE = sentence(
    """민수가 4 NP_SBJ 민수/NNP+가/JKS
    서울 3 NP 서울/NNP
    시청에 4 NP_AJT 시청/NNG+에/JKB
    갔다. 0 VP 가/VV+었/EP+다/EF+./SF""",
    entities=[("민수", "PS"), ("서울 시청", "LC")],
    disputed=[3],
    start=100,
)


def drawn(parsed):
    return ElementTree.fromstring(render(parsed).encode())


def having(root, name):
    return [element for element in root.iter() if name in element.get("class", "").split()]


def box(rect):
    x, y, width, height = (float(rect.get(name)) for name in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def test_draws_every_layer():
    root = drawn(EXAMPLE)
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert ["".join(form.itertext()) for form in having(root, "form")] == ["민수가", "서울", "시청에", "갔다."]
    arcs = [(arc.get("data-head"), "".join(arc.itertext())) for arc in having(root, "arc")]
    assert arcs == [("4", "NP_SBJ"), ("3", "NP"), ("4", "NP_AJT"), ("0", "VP")]
    assert [arc.get("data-word") for arc in having(root, "disputed")] == ["3"]
    assert [entity.get("data-label") for entity in having(root, "entity")] == ["PS", "LC"]
    assert ["".join(each.itertext()) for each in having(root, "morpheme")][:2] == ["민수 NNP", "가 JKS"]


def test_a_word_is_cut_where_its_entity_ends():
    assert [[part.text for part in form] for form in having(drawn(EXAMPLE), "form")] == [
        ["민수", "가"],
        ["서울"],
        ["시청", "에"],
        ["갔다."],
    ]


def test_a_missing_space_is_marked_but_not_beside_punctuation():
    root = drawn(sentence("가격이 2 NP_SBJ; ~싸고 3 VP; 좋다 0 VP; ~. 3 X"))
    first, second, *_ = (float(form[0].get("x")) for form in having(root, "form"))
    (mark,) = having(root, "unspaced")
    assert first < float(mark[0].get("d")[1:].split()[0]) < second
    assert "no space" in "".join(having(root, "legend")[0].itertext())
    assert not having(drawn(EXAMPLE), "unspaced")


def test_a_type_of_the_users_own_always_has_one_colour():
    colours = [
        having(drawn(sentence(f"{word} 0 NP", entities=[(word, "PRODUCT")])), "entity")[0].get("color")
        for word in ("갤럭시", "아이폰")
    ]
    assert colours[0] == colours[1] not in (MUTED, *ENTITY_COLOURS.values())


def test_missing_layers_and_refusals():
    bare = drawn(sentence("비가;온다"))
    assert len(having(bare, "form")) == 2
    assert not having(bare, "arc") + having(bare, "morpheme") + having(bare, "legend")
    root = drawn(refused("가" * 5000))
    assert having(root, "error")[0].text == "Not parsed: too long"
    assert int(root.get("width")) < 1200


@given(st.text(st.characters(), min_size=1))
@example('"><script>alert(1)</script>]]>&amp;\x00\x0b\ud800\uffff')
def test_any_text_stays_text_and_needs_no_styles(text):
    for root in (drawn(of_one_word(text)), drawn(refused(text, text))):
        for element in root.iter():
            assert element.tag.rpartition("}")[2] in ("svg", "g", "rect", "path", "text", "tspan")
            assert "style" not in element.attrib


@given(trees())
@example([*range(2, 501), 0])
@example([500] * 499 + [0])
def test_labels_lie_inside_the_picture_and_apart(heads):
    root = drawn(of_heads(heads))
    boxes = [box(pill) for pill in having(root, "pill")]
    assert len(boxes) == len(heads)
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= int(root.get("width"))
        assert 0 <= top < bottom <= int(root.get("height"))
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_many_sentences_are_stacked_in_one_file():
    root = ElementTree.fromstring("".join(render_many(iter([EXAMPLE, refused("글"), EXAMPLE]))))
    nested, bottom = having(root, "sentence"), 0
    assert len(nested) == 3
    for each in nested:
        assert int(each.get("y")) == bottom
        assert int(each.get("width")) <= int(root.get("width"))
        bottom += int(each.get("height"))
    assert int(root.get("height")) == bottom
    assert having(ElementTree.fromstring("".join(render_many([]))), "sentence") == []
