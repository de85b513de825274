import re
import unicodedata

from hypothesis import example, given
from hypothesis import strategies as st
from wcwidth import wcswidth

from support.handmade import of_heads, of_one_word, refused, sentence, trees
from yeonri.formats.terminal import render

EXAMPLE = sentence(
    """민수가 4 NP_SBJ 민수/NNP+가/JKS
    IBM의 3 NP_MOD IBM/SL+의/JKG
    책을 4 NP_OBJ 책/NNG+을/JKO
    읽었다. 0 VP 읽/VV+었/EP+다/EF+./SF""",
    entities=[("민수", "PS"), ("IBM", "OG")],
    disputed=[2],
)


def test_draws_every_layer():
    assert render(EXAMPLE, colour=False).splitlines() == [
        "민수가 IBM의 책을 읽었다.",
        "  ╭────  민수가   NP_SBJ   [PS 민수]  민수/NNP + 가/JKS",
        "  │ ╭──  IBM의    NP_MOD?  [OG IBM]   IBM/SL + 의/JKG",
        "  ├─┴──  책을     NP_OBJ              책/NNG + 을/JKO",
        "●─┴────  읽었다.  VP                  읽/VV + 었/EP + 다/EF + ./SF",
    ]


def test_words_with_no_space_between_them_have_a_line_and_their_entities_each():
    parsed = sentence("민수가 3 NP_SBJ; ~서울에 3 NP_AJT; ~갔다 0 VP", entities=[("민수", "PS"), ("서울", "PLACE")])
    assert render(parsed, colour=False).splitlines() == [
        "민수가서울에갔다",
        "  ╭──  민수가  NP_SBJ  [PS 민수]",
        "  ├──  서울에  NP_AJT  [PLACE 서울]",
        "●─┴──  갔다    VP",
    ]


def test_colour_adds_nothing_but_colour():
    coloured = render(EXAMPLE, colour=True)
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == render(EXAMPLE, colour=False)


def test_columns_align_whatever_the_width_of_the_characters():
    forms = ["한글", "abc", unicodedata.normalize("NFD", "한글"), "ＡＢ", "漢字", "😀", "e\u0301", "가\u200b나"]
    rows = ";".join(f"{form} {place} REL" for place, form in enumerate(forms))
    lines = render(sentence(rows), colour=False).splitlines()[1:]
    assert len({wcswidth(line[: line.index("REL")]) for line in lines}) == 1


def test_missing_layers_and_refusals():
    assert render(sentence("비가;온다"), colour=False) == "비가 온다\n비가\n온다"
    assert render(refused("긴 글"), colour=False) == "긴 글\nnot parsed: too long"


@given(st.text(st.characters(), min_size=1))
@example("\x1b]0;title\x07\x9b2J\u202eabc\u2066\r\n\ud800")
def test_users_text_cannot_steer_the_terminal(text):
    for drawn in (render(of_one_word(text), colour=False), render(refused(text, text), colour=False)):
        assert drawn.count("\n") == 1
        for character in drawn.replace("\n", ""):
            assert unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
            assert not re.match("LR[EOI]|RL[EOI]|PD[FI]|FSI", unicodedata.bidirectional(character))


def heads_in(drawn):
    """Follow each word's branch to its lane, and the lane to the word that owns it."""
    rows = [line[: line.index("말")] for line in drawn.splitlines()[1:]]
    heads = []
    for row, branch in enumerate(rows):
        x = re.search("[●╭├╰]", branch).start()
        top = row
        while x and rows[top][x] not in "╭┬":
            top -= 1
        heads.append(next(y + 1 for y in range(top, len(rows)) if rows[y][x] in "┬┴┼") if x else 0)
    return heads


@given(trees())
def test_the_tree_can_be_read_back(heads):
    assert heads_in(render(of_heads(heads), colour=False)) == heads


def test_a_chain_of_500_words():
    heads = [*range(2, 501), 0]
    assert heads_in(render(of_heads(heads), colour=False)) == heads
