import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.handmade import sentence
from support.texts import texts
from yeonri import InputError, Sentence
from yeonri.columns import Columns
from yeonri.formats import conllu, saved
from yeonri.formats.conllu import Block

TREEBANK = """\
# newdoc id = a
# sent_id = a-1
# text = 철수는  서울에 산다.
# entities = [[0, 1, "OLD"]]
1\t철수는\told\tX\told\tCase=Nom\t0\troot\t0:root\tGloss=Cheolsu
2\t서울에\told\tX\told\t_\t1\tdep\t1:dep\t_
2.1\t있고\t_\t_\t_\t_\t_\t_\t1:conj\t_
3-4\t산다.\t_\t_\t_\t_\t_\t_\t_\t_
3\t산다\told\tX\told\t_\t1\tdep\t1:dep\t_
4\t.\told\tX\told\t_\t1\tdep\t1:dep\t_
"""


def block_of(text):
    (block,) = conllu.read_blocks(text.split("\n"))
    return block


def comment(block, name):
    return next(line for line in block.comments if line.startswith(f"# {name} = ")).partition(" = ")[2]


def entities_of(block):
    return [(comment(block, "text")[a:b], label) for a, b, label in json.loads(comment(block, "entities"))]


def assert_valid(text, folder, level=2):
    (folder / "out.conllu").write_text(text, encoding="utf-8", newline="")
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ko", f"--level={level}", folder / "out.conllu"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_read_blocks():
    lines = ["\r\n", "# a\r\n", "1-2\tx\r\n", "1\t#\r\n", " \n", "\n", "1.1\ty"]
    assert list(conllu.read_blocks(lines)) == [
        Block(2, ["# a"], [["1-2", "x"], ["1", "#"]]),
        Block(7, [], [["1.1", "y"]]),
    ]


def test_render():
    columns = Columns(
        "ud",
        relation_names=["obl", "root", "punct"],
        entity_names=["LC"],
        word_counts=[3],
        word_starts=[0, 4, 6],
        word_ends=[3, 6, 7],
        heads=[2, 0, 2],
        relations=[0, 1, 2],
        entity_counts=[1],
        entity_starts=[0],
        entity_ends=[2],
        entity_labels=[0],
        morpheme_counts=[2, 2, 1],
        morpheme_forms=["서울", "에", "살", "ㄴ다", "."],
        morpheme_tags=["NNP", "JKB", "VV", "EF", "SF"],
        morpheme_starts=[0, 2, 4, 4, 6],
        morpheme_ends=[2, 3, 5, 6, 7],
    )
    assert conllu.render(Sentence("서울에 산다.", 9, columns, 0), "s1") == (
        '# sent_id = s1\n# text = 서울에 산다.\n# entities = [[0, 2, "LC"]]\n'
        "1\t서울에\t서울+에\t_\tNNP+JKB\t_\t2\tobl\t_\t_\n"
        "2\t산다\t살+ㄴ다\t_\tVV+EF\t_\t0\troot\t_\tSpaceAfter=No\n"
        "3\t.\t.\t_\tSF\t_\t2\tpunct\t_\t_\n\n"
    )


def test_text_is_composed_and_on_one_line(parser):
    text = unicodedata.normalize("NFD", "박지민이\r\n어제\u3000 부\x1b산에서 친구를 만났다.")
    block = block_of(conllu.render(parser.parse(text)[0]))
    assert comment(block, "text") == "박지민이 어제 부산에서 친구를 만났다."
    assert {("박지민", "PS"), ("부산", "LC")} <= set(entities_of(block))


def test_a_refused_sentence_has_no_block(parser):
    assert conllu.render(parser.parse("가 " * 600, split="lines")[0]) == ""


def test_any_text_gives_valid_ud(parser, tmp_path):
    blocks = []

    @settings(max_examples=300)
    @given(st.one_of(texts, st.text(max_size=30)), st.sampled_from(["auto", "none"]))
    def collect(text, split):
        for parsed in parser.parse(text, scheme="ud", split=split):
            blocks.append(conllu.render(parsed, str(len(blocks))))
            spelt = [("".join(conllu.clean(e.text).replace("\ufffd", "□").split()), e.label) for e in parsed.entities]
            assert [("".join(text.split()), label) for text, label in entities_of(block_of(blocks[-1]))] == spelt

    collect()
    assert_valid("".join(blocks), tmp_path)


def test_parsing_again_keeps_what_is_not_predicted(parser, tmp_path):
    old = block_of(TREEBANK)
    (parsed,) = parser.parse_spans([conllu.span_of(old)], scheme="ud")
    assert parsed.text == "철수는  서울에 산다."
    written = conllu.render_into(old, parsed, "unused")
    new = block_of(written)
    assert new.comments[:3] == old.comments[:-1]
    assert ("서울", "LC") in entities_of(new)
    kept = (conllu.ID, conllu.FORM, conllu.FEATS, conllu.DEPS)
    assert [[row[at] for at in kept] for row in new.rows] == [[row[at] for at in kept] for row in old.rows]
    assert [int(row[conllu.HEAD]) for row in new.rows if row[0].isdigit()] == [word.head for word in parsed]
    assert "old" not in written
    assert new.rows[0][conllu.MISC].startswith("Gloss=Cheolsu|Confidence=")
    assert conllu.render_into(new, parsed, "unused") == written
    assert_valid(written, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# a\n1 비 _ _ _ _ _ _ _ _", "2: expected 10 fields"),
        (TREEBANK + "1\t비" + "\t_" * 8, "11: expected word 5"),
        ("# a", "1: .* no words"),
    ],
)
def test_a_broken_block_names_its_line(text, message):
    with pytest.raises(InputError, match=f"^{message}"):
        conllu.span_of(block_of(text))


def test_misc_marks_confidence_disagreement_and_missing_spaces():
    parsed = sentence("가격이 2 NP_SBJ; ~싸고 3 VP; 좋다 0 VP", disputed=[2])
    assert [row[conllu.MISC] for row in block_of(conllu.render(parsed)).rows] == [
        "SpaceAfter=No|Confidence=0.900",
        "Confidence=0.900|Agreed=No",
        "Confidence=0.900",
    ]


def test_a_layer_that_is_off_leaves_the_corrections_alone(parser):
    old = block_of(TREEBANK.replace("Gloss=Cheolsu", "Confidence=0.5"))
    (parsed,) = parser.parse_spans([conllu.span_of(old)], trees=False, entities=False)
    new = block_of(conllu.render_into(old, parsed, "unused"))
    assert new.comments == old.comments
    assert [row[conllu.HEAD :] for row in new.rows] == [row[conllu.HEAD :] for row in old.rows]
    assert new.rows[1][conllu.LEMMA] == "서울+에"


def test_auxiliaries_and_double_subjects_are_written_as_ud_asks(tmp_path):
    parsed = sentence(
        """형이 3 nsubj 형/NNG+이/JKS; 키가 3 nsubj 키/NNG+가/JKS
        크지 0 root 크/VA+지/EC; 않다 3 aux 않/VX+다/EF""",
        scheme="ud",
    )
    parsed._columns.upos_names, parsed._columns.upos = ["NOUN", "ADJ", "AUX"], [0, 0, 1, 2]
    written = conllu.render(parsed)
    assert block_of(written).rows[3][conllu.LEMMA] == "않"
    assert_valid(written, tmp_path, level=5)
    (back,) = saved.read(tmp_path / "out.conllu")
    assert back[3].morphemes == parsed[3].morphemes
    assert conllu.render_into(block_of(written), back, "unused").count("Subject=Outer") == 1
